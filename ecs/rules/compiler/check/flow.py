"""What the checker knows of the variables at each point of a function, and how paths meet.

A name's type follows the flow: it is that of the last value assigned. Where paths meet, each
converts the name to the narrowest type that holds them all. A test that is settled when compiling
has only one path, and the other is not checked.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, NoReturn

from ecs.errors import RuleError
from ecs.rules.compiler import ir
from ecs.rules.compiler.constants import Constants
from ecs.rules.compiler.library.sequences import Range
from ecs.rules.types.definitions import (
    BOOL,
    NONE,
    Closure,
    Generator,
    Row,
    Span,
    Static,
    Type,
    Vector,
)
from ecs.rules.types.traits import choices_of, is_number, parts_of
from ecs.rules.types.unification import Collection, is_newly_mixed, join_all

ELSEWHERE = "<>"
"""The origin of a vector that a constant or a collection holds. A caller's is `<parameter>`."""
FIELD = "<.>"
"""The origin of a vector that is a copy of a field, to which an item's assignment would not go."""
_UNMIXED = "a name is made an Either only once it is known to be used as one"
Step = Callable[[], ir.Expr | None]


class UnreachableError(Exception):
    """The path ends here, in the middle of a statement."""


class RecheckError(Exception):
    """Something has shown that changes the meaning of earlier lines of the function."""


class FollowOnError(RuleError):
    """A refusal that only follows from another, and is not reported."""


class Binding(NamedTuple):
    storage: ir.Local
    value: ir.Expr
    """The storage; or what more is known of it, such as a constant."""


Names = dict[str, Binding | str]
"""Text says why a name cannot be used. It is empty if the statement that set it was refused."""


@dataclass
class Variables:
    names: Names
    aliases: frozenset[tuple[str, str]] = frozenset()
    """Pairs of a variable, and an origin of a vector that it holds or a name that it captures."""

    def given(self, facts: Names) -> "Variables":
        return Variables(self.names | facts, self.aliases)


class Path(NamedTuple):
    variables: Variables
    block: ir.Block
    """Where statements can be added at its end."""
    value: ir.Expr | None = None


class Test(NamedTuple):
    """A bool, and what is known of variables when it is true and when it is false."""

    value: ir.Expr
    yes: Names = {}  # noqa: RUF012
    no: Names = {}  # noqa: RUF012


def holds(type_: Type, *kinds: type) -> bool:
    return any(isinstance(each, kinds) for each in parts_of(type_))


class Flow(ABC):
    def __init__(self, function: ir.Function, constants: Constants) -> None:
        self.function, self.source, self.constants = function, function.source, constants
        self.variables = Variables({})
        self.reached = True
        self.block = function.body
        self.line = self.source.line
        self.site = self.source.site(self.line)
        self.subject: ir.Expr | None = None
        self._count = 0
        self._origins: dict[str, set[str]] = {}

    @abstractmethod
    def convert(self, value: ir.Expr, type_: Type) -> ir.Expr:
        """Return a value as a wider type holds it; or as a narrower one, failing if it cannot."""

    def refuse(self, cause: str) -> NoReturn:
        raise self.source.refusal(self.line, cause)

    def constant(self, value: Any) -> ir.Constant:
        value = Range(value.start, value.stop, value.step) if type(value) is range else value
        return ir.Constant(self.constants.type_of(value), value)

    def known(self, value: ir.Expr) -> ir.Expr:
        """Return a value as a constant, if its type has only that one."""
        if value.type is NONE or isinstance(value.type, Static):
            return self.constant(getattr(value.type, "value", None))
        return value

    def emit(self, kind: type[ir.Statement], *fields: Any) -> Any:
        self.block.append(made := kind(self.site, self.subject, *fields))
        return made

    def temporary(self, type_: Type, *, once: bool = False) -> ir.Local:
        self._count += 1
        return ir.Local(type_, str(self._count), once)

    def let(self, value: ir.Expr, *, once: bool = True) -> ir.Local:
        """Work a value out now. One that must outlast its block or a yield is not set `once`."""
        made = self.temporary(value.type, once=once)
        self._origins[made.name] = self.origins(value)
        self.emit(ir.Assign, made, value)
        return made

    def stop(self) -> None:
        """End a path on which the last statement cannot succeed."""
        if self.reached:
            self.emit(ir.Unreachable)
        self.reached = False

    # Variables.

    def read(self, name: str) -> ir.Expr:
        found = self.variables.names.get(name)
        if isinstance(found, Binding):
            return found.value
        if found == "":
            raise FollowOnError
        if found == _UNMIXED:
            self.source.mixed.add(name)
            raise RecheckError
        self.refuse(found or f"{name} may have no value yet; give it one before the branch or loop")

    def write(self, name: str, value: ir.Expr) -> None:
        origins = self.origins(value) - {name}
        for holder, origin in self.variables.aliases:
            if origin == name and self._holds(holder, Closure, Generator):
                cause = f"{name} changes after a lambda or a generator has captured it"
                self.variables.names[holder] = f"{cause}; make that anew, or make a list"
        kept = {pair for pair in self.variables.aliases if name not in pair}
        self.variables.aliases = frozenset(kept | {(name, each) for each in origins})
        storage = ir.Local(value.type, name)
        self.emit(ir.Assign, storage, value)
        fixed = isinstance(value, ir.Constant)
        self.variables.names[name] = Binding(storage, value if fixed else self.known(storage))

    def _holds(self, name: str, *kinds: type) -> bool:
        found = self.variables.names.get(name)
        return isinstance(found, Binding) and holds(found.value.type, *kinds)

    # A vector is an object in Python and a value in C. The two agree until one is changed in place
    # while something else holds it, so the checker follows where each came from.

    def origins(self, value: ir.Expr) -> set[str]:
        """Return what else may hold a value's vectors, and the names that its closures capture."""
        if not holds(value.type, Vector, Closure, Generator):
            return set()
        parts: Iterable[ir.Expr] = ()
        more: Iterable[str] = ()
        match value:
            case ir.Local(name=name) if name in self._origins:
                more = self._origins[name]
            case ir.Local(name=name):
                pairs = (pair for pair in self.variables.aliases if name in pair)
                more = (name, *(each for pair in pairs for each in pair))
            case ir.Item(value=whole):
                parts = [whole]
            case ir.Choice(yes=yes, no=no):
                parts = yes, no
            case ir.Pack(args=args) | ir.Start(args=args):
                parts = args
            case ir.Call(function=function, args=args):
                given = zip(function.parameters, args, strict=True)
                parts = [each for name, each in given if f"<{name}>" in function.origins]
                more = function.origins & {ELSEWHERE, FIELD}
            case ir.Apply(args=[first, *_]) if not isinstance(first.type, Collection | Span):
                computes = isinstance(first.type, Vector) or is_number(first.type)
                parts = [] if computes and isinstance(value.type, Vector) else [first]
            case ir.Apply() | ir.Constant() | ir.Resume():
                more = [ELSEWHERE]
            case ir.Load():
                more = [FIELD]
            case _:
                raise ir.unknown(value)
        return {*more, *(each for part in parts for each in self.origins(part))}

    def borrowing(self, value: ir.Expr, origins: Iterable[str]) -> ir.Local:
        """Return a temporary that has some more origins than its expression shows."""
        made = value if isinstance(value, ir.Local) and value.once else self.let(value)
        self._origins[made.name].update(origins)
        return made

    def give_away(self, value: ir.Expr) -> None:
        """Note that a value goes where the checker does not follow it."""
        self.variables.aliases |= {(name, ELSEWHERE) for name in self.origins(value)}

    def change_in_place(self, name: str, vector: ir.Expr) -> None:
        others = self.origins(vector) - {name, FIELD}
        cure = f"for a new vector, write {name} = {name} + ..."
        if outside := sorted(each for each in others if each.startswith("<")):
            whose = "its caller's" if outside != [ELSEWHERE] else "a constant's or a collection's"
            both = f", or to change the caller's, {name}[:] += ..." * (outside != [ELSEWHERE])
            self.refuse(f"{name} is also {whose} vector; {cure}{both}")
        for other in others:
            holder = "the head of this loop" if other.isdigit() else other
            cause = f"{holder} holds the vector that line {self.line} changes in place"
            self.variables.names[other] = f"{cause}; {cure} there"

    # Branches.

    def follow(self, variables: Variables, step: Step) -> tuple[Path, bool]:
        """Check something into a block of its own. Return its path, and whether that goes on."""
        outer, self.block, self.variables, self.reached = self.block, [], variables, True
        value = None
        try:
            value = step()
        except UnreachableError:
            self.stop()
        finally:
            block, self.block = self.block, outer
        return Path(self.variables, block, value), self.reached

    def branch(self, test: ir.Expr | Test, yes: Step, no: Step) -> ir.Expr:
        """Check two ways on, and return the value of whichever is taken."""
        holds_, *facts = test if isinstance(test, Test) else Test(test)
        if isinstance(holds_, ir.Constant):
            self.variables.names |= facts[not holds_.value]
            return (yes if holds_.value else no)() or self.constant(None)
        start = self.variables
        first, first_goes_on = self.follow(start.given(facts[0]), yes)
        second, self.reached = self.follow(start.given(facts[1]), no)
        if not (first_goes_on and self.reached):
            last = first if first_goes_on else second
            self.emit(ir.If, holds_, *([[], second.block] if first_goes_on else [first.block, []]))
            self.block += last.block
            self.variables, self.reached = last.variables, first_goes_on or self.reached
            if not self.reached:
                raise UnreachableError
            return last.value or self.constant(None)
        type_ = self.joined(
            [each.value or self.constant(None) for each in (first, second)], "both sides"
        )
        values = [
            self.at_end(each, each.value or self.constant(None), type_) for each in (first, second)
        ]
        result: ir.Expr = ir.Choice(type_, holds_, *values)
        self.variables = self.common([first.variables, second.variables])
        if first.block or second.block or not (is_number(type_) or isinstance(type_, Row)):
            origins, result = self.origins(result), self.temporary(type_)
            self._origins[result.name] = origins
            for path, value in zip((first, second), values, strict=True):
                path.block.extend([ir.Assign(self.site, None, result, value)] * (type_ is not NONE))
        for path in (first, second):
            self.adapt(path, self.variables)
        if first.block or second.block:
            self.emit(ir.If, holds_, first.block, second.block)
        return self.known(result)

    def combine(self, first: Test, rest: Callable[[], Test], *, conjunction: bool) -> Test:
        """`first and rest`, or else `first or rest`."""
        facts: Names = {}

        def go_on() -> ir.Expr:
            second = rest()
            facts.update(self.variables.names | (second.yes if conjunction else second.no))
            return second.value

        steps = go_on, lambda: self.constant(not conjunction)
        value = self.branch(first, *(steps if conjunction else steps[::-1]))
        if isinstance(value, ir.Choice) and all(
            isinstance(each, ir.Constant) and each.value != conjunction
            for each in (value.yes, value.no)
        ):
            value = self.constant(not conjunction)
        now = self.variables.names
        facts = {n: b for n, b in facts.items() if b is not now.get(n) and _agree(b, now.get(n))}
        return Test(value, facts, {}) if conjunction else Test(value, {}, facts)

    def all_of(
        self, tests: Sequence[Callable[[], ir.Expr]], *, conjunction: bool = True
    ) -> ir.Expr:
        """Work out bools until one is false; or without `conjunction`, until one is true."""
        if len(tests) <= 1:
            return tests[0]() if tests else self.constant(conjunction)
        return self.combine(
            Test(tests[0]()),
            lambda: Test(self.all_of(tests[1:], conjunction=conjunction)),
            conjunction=conjunction,
        ).value

    def unknown_test(self) -> Test:
        return Test(self.temporary(BOOL))

    def join(self, values: Sequence[ir.Expr]) -> Type | None:
        type_ = join_all(each.type for each in values)
        if type_ is None and any(choices_of(each.type) for each in values):
            return join_all(
                Static(v.value) if isinstance(v, ir.Constant) else v.type for v in values
            )
        return type_

    def joined(self, values: Sequence[ir.Expr], what: str) -> Type:
        return self.join(values) or self.refuse(f"{what} must have one type, not {_listed(values)}")

    def at_end(self, path: Path, value: ir.Expr, type_: Type) -> ir.Expr:
        """Convert a value at the end of a path."""
        now = self.block, self.variables, self.reached
        self.block, self.variables, self.reached = path.block, path.variables, True
        try:
            return self.convert(value, type_)
        finally:
            self.block, self.variables, self.reached = now

    def common(self, all_: Sequence[Variables]) -> Variables:
        """Return what holds at the end of each of some paths, once they have been adapted."""
        names: Names = {}
        for name, first in all_[0].names.items():
            found = [each.names.get(name) for each in all_]
            bindings = [each for each in found if isinstance(each, Binding)]
            if all(each is first for each in found):
                names[name] = first
            elif len(bindings) == len(found):
                names[name] = self._common_binding(name, bindings)
            elif None not in found:
                names[name] = next(each for each in found if isinstance(each, str))
        names |= {
            n: "" for each in all_ for n, b in each.names.items() if b == "" and n not in names
        }
        aliases = (pair for each in all_ for pair in each.aliases)
        # A loop's own variables have new numbers in each pass over it, and are forgotten after it.
        kept = (pair for pair in aliases if all(n in names or not n.isdigit() for n in pair))
        return Variables(names, frozenset(kept))

    def _common_binding(self, name: str, bindings: list[Binding]) -> Binding | str:
        values, first = [each.value for each in bindings], bindings[0]
        type_ = self.join(values)
        if type_ is None:
            return f"{name} holds {_listed(values)}, depending on the path here; use two names"
        if name not in self.source.mixed and is_newly_mixed(type_, *(v.type for v in values)):
            return _UNMIXED
        if type_ == first.storage.type and (first.value is first.storage or type_ is NONE):
            return first
        if type_ == first.storage.type and isinstance(type_, Static):
            return first
        return Binding(storage := ir.Local(type_, name), self.known(storage))

    def adapt(self, path: Path, wanted: Variables) -> None:
        """Convert the variables at the end of a path to the types that they have from there on."""
        for name, binding in wanted.names.items():
            had = path.variables.names.get(name)
            if (
                isinstance(binding, Binding)
                and isinstance(had, Binding)
                and not _agree(had, binding)
            ):
                value = self.at_end(path, had.value, binding.storage.type)
                if not (isinstance(value, ir.Local) and value.name == name):
                    path.block.append(ir.Assign(self.site, None, binding.storage, value))

    def meet(self, paths: Sequence[Path]) -> None:
        self.reached = bool(paths)
        if paths:
            self.variables = self.common([each.variables for each in paths])
        for each in paths:
            self.adapt(each, self.variables)


def retyped(value: ir.Expr, type_: Type) -> ir.Expr:
    """Give a value another type that is stored in the same way."""
    return replace(value, type=type_)


def _agree(one: Binding | str, other: Binding | str | None) -> bool:
    both = isinstance(one, Binding) and isinstance(other, Binding)
    return not both or one[0].type == other[0].type  # type: ignore[union-attr, index]


def _listed(values: Sequence[ir.Expr]) -> str:
    return " and ".join(dict.fromkeys(str(each.type) for each in values))
