"""Gives the parameters of an entry their types, and checks it."""

from typing import Any, NamedTuple

from ecs.errors import EcsError
from ecs.rules.compiler import ir
from ecs.rules.compiler.check.hints import conform, describe
from ecs.rules.compiler.check.match_calls import unreadable
from ecs.rules.compiler.check.statements import Checker
from ecs.rules.compiler.source import Source
from ecs.rules.entry import Entry, Role
from ecs.rules.faults import Fault
from ecs.rules.native import QueryLink
from ecs.rules.one_match import OneMatch
from ecs.rules.types import BOOL, INT, MATCH, NONE, NUMBERS, Copy, Row, Static, Type, type_of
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
}


class Checked(NamedTuple):
    function: ir.Function
    role: Role
    kinds: tuple[Kind, ...]
    """The components that it is handed: an entity's, or a bot's memory."""
    without: tuple[Kind, ...]

    @property
    def query(self) -> QueryLink:
        return QueryLink(self.kinds, self.without)

    @property
    def by_table(self) -> bool:
        """Whether it needs no match, and so runs on entities outside matches too."""
        return MATCH not in self.function.parameters.values()


def check_entry(checker: Checker, entry: Entry) -> Checked:
    source = checker.source(entry.function)
    parameters = _parameters(source, entry)
    kinds = tuple(each.kind for each in parameters.values() if isinstance(each, Row))
    function = checker.check(entry.function, parameters)
    given = [each for each in parameters.values() if not isinstance(each, Static)]
    result = function.result
    if entry.role == "rule":
        fits = bool(given) and result is NONE
        function.reads.update(kinds)
    elif entry.role == "condition":
        fits = given == [MATCH] and result is BOOL
    elif entry.role == "observation":
        fields = fields_of(result.kind).values() if isinstance(result, Copy) else ()
        fits = given == [MATCH, INT] and {field.dtype.name for field in fields} == {"float32"}
    else:
        gives_input = isinstance(result, Copy) and issubclass(result.kind, Input)
        fits = given == [MATCH, INT, *map(Row, kinds[:1])] and gives_input
    if not fits:
        raise source.refusal(source.tree.lineno, _SHAPES[entry.role])
    if entry.role != "rule" and (function.commands or function.writes - set(kinds)):
        raise source.refusal(source.tree.lineno, f"{entry.noun} only reads the match")
    if entry.role == "bot" and not function.reads.isdisjoint(kinds):
        raise source.refusal(source.tree.lineno, "a bot's memory needs a class that no entity has")
    return Checked(function, entry.role, kinds, entry.without)


def _parameters(source: Source, entry: Entry) -> dict[str, Type]:
    types: dict[str, Type] = {}
    positional, named = list(entry.args), dict(entry.kwargs)
    for place, (name, parameter) in enumerate(source.signature.parameters.items()):
        hint, cause = source.hints.get(name), None
        if hint is None or parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            cause = f"{name} must be a plain parameter with an annotation"
        elif hint is OneMatch:
            types[name] = MATCH
        elif entry.role in ("bot", "observation") and place == 1 and hint is int:
            types[name] = INT
        elif isinstance(hint, type) and issubclass(hint, Component) and name not in named:
            twice = Row(hint) in types.values()
            cause = f"it takes {hint.__name__} twice" if twice else unreadable(hint)
            types[name] = Row(hint)
        elif name in named or positional or parameter.default is not parameter.empty:
            value = positional.pop(0) if positional and name not in named else parameter.default
            types[name] = _setting(source, name, named.pop(name, value), hint)
        else:
            cause = f"{name} has no value; write {source.name}.using({name}=...)"
        if cause:
            raise source.refusal(source.tree.lineno, cause)
    for extra in (*named, *positional):
        raise source.refusal(
            source.tree.lineno, f"using() gave {extra!r:.40}, which it does not take"
        )
    return types


def _setting(source: Source, name: str, value: Any, hint: Any) -> Static:
    type_ = conform(type_of(value), hint)
    try:
        if type_ is not None:
            taken = convert(value, type_)
            return Static(taken if type_ in NUMBERS else value)
    except (Fault, EcsError):
        pass
    cause = f"{name} is declared as {describe(hint)}, which cannot hold {value!r:.40}"
    raise source.refusal(source.tree.lineno, cause)
