"""Gives the parameters of a program's entries their types, and checks them."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from ecs.errors import EcsError, RuleError
from ecs.matches.results import Results
from ecs.rules.compiler import ir
from ecs.rules.compiler.check.built_ins import stat_names
from ecs.rules.compiler.check.functions import Checker, mistakes_in
from ecs.rules.compiler.check.match_calls import unreadable
from ecs.rules.compiler.hints import describe, fits_hint
from ecs.rules.compiler.library.primitives import BEGIN
from ecs.rules.compiler.source import Source
from ecs.rules.entry import Entry, EntryFacts, ResultsLayout, Role
from ecs.rules.native import QueryLink
from ecs.rules.one_match import OneMatch
from ecs.rules.types.definitions import (
    BIG,
    BOOL,
    FLOAT,
    INT,
    MATCH,
    NEVER,
    NONE,
    Copy,
    Row,
    Static,
    Tuple,
    Type,
)
from ecs.rules.types.traits import is_integer, is_number
from ecs.rules.values import convert
from ecs.schema.component import Component, Kind, fields_of
from ecs.schema.inputs import Input

_SHAPES = {
    "rule": "a rule takes a OneMatch, or the components of one entity, or both; it returns None",
    "condition": "a condition takes a OneMatch, and returns a bool",
    "bot": "a bot takes a OneMatch, then seat: int, and perhaps one component as its memory; "
    "it returns a new value of the game's input",
    "observation": "an observation takes a OneMatch, then seat: int; "
    "it returns a new component whose fields all hold F32s",
    "setup": "a set-up takes a OneMatch, and returns None",
    "results": "a results function takes a OneMatch, and returns Results(...), "
    "with the same number of sides wherever it returns",
    "reward": "a reward takes a OneMatch, then seat: int; it returns a number",
    "unmirror": "unmirror takes self, a OneMatch, then seat: int; it returns None",
}
_FOR_A_SEAT = "bot", "observation", "reward", "unmirror"


class Checked(NamedTuple):
    function: ir.Function
    role: Role
    kinds: tuple[Kind, ...]
    """The components that it is handed: an entity's, a bot's memory, or an action."""
    without: tuple[Kind, ...]

    @property
    def query(self) -> QueryLink:
        return QueryLink(self.kinds, self.without)

    @property
    def by_table(self) -> bool:
        """Whether it needs no match, and so runs on entities outside matches too."""
        return MATCH not in self.function.parameters.values()

    @property
    def results(self) -> ResultsLayout:
        layout = _layout_of(self.function.result)
        assert layout
        return layout

    @property
    def facts(self) -> EntryFacts:
        function, source, result = self.function, self.function.source, self.function.result
        return EntryFacts(
            frozenset(function.reads),
            frozenset(function.writes),
            frozenset(function.watches),
            frozenset(function.creates),
            self.kinds,
            result.kind if isinstance(result, Copy) else None,
            _layout_of(result),
            source.site(source.line),
        )


def _layout_of(result: Type) -> ResultsLayout | None:
    if not (isinstance(result, Tuple) and result.cls is Results):
        return None
    score, _, _, stats = result.items
    if not (isinstance(score, Tuple) and isinstance(stats, Tuple)):
        return None
    scores = [not all(map(is_integer, score.items))] * len(score.items)
    real = (False, False, *scores, *(not is_integer(each) for each in stats.items))
    return ResultsLayout(len(scores), stat_names(stats) or (), real)


def check_entries(entries: Sequence[Entry], *, debugging: bool) -> dict[Entry, Checked]:
    """Raise one error for all the mistakes in some entries, if they have any."""
    checker = Checker(debugging=debugging)
    found = checker.in_rounds(lambda: list(map(partial(_check, checker), entries)))
    if mistakes := mistakes_in([c.function if isinstance(c, Checked) else c for c in found]):
        mistakes[0].args = ("\n".join(map(str, mistakes)),)
        raise mistakes[0]
    checked = {
        entry: each for entry, each in zip(entries, found, strict=True) if isinstance(each, Checked)
    }
    for function in {
        each.function for each in checked.values() if "memory" in each.function.traits
    }:
        site, nothing = function.source.site(function.source.line), ir.Local(NONE, "0")
        function.body.insert(0, ir.Assign(site, None, nothing, ir.Apply(NONE, BEGIN, ())))
    return checked


def _check(checker: Checker, entry: Entry) -> Checked | RuleError:
    try:
        source = checker.source(entry.function)
        parameters = _parameters(checker, source, entry)
        kinds = tuple(each.kind for each in parameters.values() if isinstance(each, Row))
        checked = Checked(
            checker.check_entry(source, parameters, entry.role), entry.role, kinds, entry.without
        )
        if not checked.function.refusals:
            _check_role(entry, checked)
    except RuleError as refusal:
        return refusal
    return checked


def _check_role(entry: Entry, checked: Checked) -> None:
    function, kinds, source = checked.function, checked.kinds, checked.function.source
    if function.result is NEVER:  # It always raises, or never ends.
        hint = source.hints.get("return")
        made = isinstance(hint, type) and issubclass(hint, Component)
        plain = FLOAT if entry.role == "reward" else BOOL if hint is bool else NONE
        function.result = Copy(hint) if made else plain  # type: ignore[arg-type]
    given = [each for each in function.parameters.values() if not isinstance(each, Static)]
    result = function.result
    if entry.role == "rule":
        fits = bool(given) and result is NONE
        function.reads.update(kinds)
    elif entry.role == "condition":
        fits = given == [MATCH] and result is BOOL
    elif entry.role == "observation":
        fields = fields_of(result.kind).values() if isinstance(result, Copy) else ()
        fits = given == [MATCH, INT] and {field.dtype.name for field in fields} == {"float32"}
    elif entry.role == "setup":
        fits = given == [MATCH] and result is NONE
    elif entry.role == "results":
        fits = given == [MATCH] and _layout_of(result) is not None
    elif entry.role == "reward":
        fits = given == [MATCH, INT] and is_number(result) and result is not BIG
    elif entry.role == "unmirror":
        fits = given == [*map(Row, kinds[:1]), MATCH, INT] and result is NONE
    else:
        gives_input = isinstance(result, Copy) and issubclass(result.kind, Input)
        fits = given == [MATCH, INT, *map(Row, kinds[:1])] and gives_input
    if source.yields or not fits:
        raise source.refusal(source.line, _SHAPES[entry.role])
    if entry.role == "setup" and function.watches:
        raise source.refusal(source.line, "a set-up runs once, so it has no changes to watch")
    if "orders" in function.traits and entry.role != "bot":
        raise source.refusal(source.line, "only a bot has a seat to send() for; a rule can emit()")
    changes = function.commands or function.writes - set(kinds)
    if changes and entry.role not in ("rule", "setup"):
        raise source.refusal(source.line, f"{entry.noun} only reads the match")
    if entry.role == "bot" and not function.reads.isdisjoint(kinds):
        raise source.refusal(source.line, "a bot's memory needs a class that no entity has")


def _parameters(checker: Checker, source: Source, entry: Entry) -> dict[str, Type]:
    types: dict[str, Type] = {}
    positional, named = list(entry.args), dict(entry.kwargs)
    for place, (name, parameter) in enumerate(source.signature.parameters.items()):
        hint, cause = source.hints.get(name), None
        hint = entry.owner if entry.owner and place == 0 else hint
        if hint is None or parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            cause = source.undefined or f"{name} must be a plain parameter with an annotation"
        elif hint is OneMatch:
            types[name] = MATCH
        elif entry.role in _FOR_A_SEAT and place == 1 + bool(entry.owner) and hint is int:
            types[name] = INT
        elif isinstance(hint, type) and issubclass(hint, Component) and name not in named:
            twice = Row(hint) in types.values()
            cause = f"it takes {hint.__name__} twice" if twice else unreadable(hint)
            types[name] = Row(hint)
        elif name in named or positional or parameter.default is not parameter.empty:
            value = positional.pop(0) if positional and name not in named else parameter.default
            types[name] = Static(value := named.pop(name, value))
            if not _can_be(checker.constants.type_of(value), value, hint):
                cause = f"{name} is declared as {describe(hint)}, which cannot hold {value!r:.40}"
        else:
            cause = f"{name} has no value; write {source.name}.using({name}=...)"
        if cause:
            raise source.refusal(source.line, cause)
    for extra in (*named, *positional):
        raise source.refusal(source.line, f"using() gave {extra!r:.40}, which it does not take")
    return types


def _can_be(type_: Type, value: object, hint: Any) -> bool:
    try:
        convert(value, type_) if isinstance(type_, Copy) else None
    except EcsError:
        return False
    return fits_hint(type_, hint)
