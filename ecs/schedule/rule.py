"""Systems that run as C: rules, and natives."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, Self, cast, overload

from ecs.errors import EcsError
from ecs.rules.entry import Entry
from ecs.rules.fused import FusedCall, Stage, program_of
from ecs.rules.native import Native
from ecs.rules.one_match import OneMatch
from ecs.schedule.pickling import Recipe, expose
from ecs.schedule.system import Condition, System, Tuning
from ecs.schema.component import Kind, check_kinds
from ecs.state import state_of
from ecs.world import World

if TYPE_CHECKING:
    from ecs.rules.program import Program


class Rule(System[...]):
    """What `@rule` makes. Its `writes` and `watches` are inferred when they are first read."""

    entry: Entry

    def __init__(self, entry: Entry, name: str, conditions: tuple[Condition, ...] = ()) -> None:
        @wraps(entry.function)
        def run(world: World, /, *args: object, **kwargs: object) -> None:
            tuned = self.using(*args, **kwargs) if args or kwargs else self
            state_of(world).access.check_writes(tuned.writes)
            tuned._alone(world)

        vars(self).update(entry=entry, name=name, conditions=conditions, run=run)

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __repr__(self) -> str:
        return f"<rule {self.name}>"

    @cached_property
    def _program(self) -> "Program":
        return program_of([self.entry])

    @cached_property
    def _alone(self) -> FusedCall:
        return FusedCall(self._program, [Stage(self.entry)])

    @property
    def writes(self) -> frozenset[Kind]:
        return self._program.facts[self.entry].writes

    @property
    def watches(self) -> frozenset[Kind]:
        return self._program.facts[self.entry].watches

    def using(self, *args: object, **kwargs: object) -> Self:
        """Return the rule with its settings filled in. The settings are constants in its C."""
        made = type(self)(self.entry.using(args, kwargs), self.name, self.conditions)
        return self._derived(made, "using", *args, **kwargs)

    def _with(self, conditions: tuple[Condition, ...]) -> Self:
        return type(self)(self.entry, self.name, conditions)

    def _recipe(self) -> Recipe:
        expose(self.entry.function, "entry.function")
        return type(self), (self.entry, self.name, self.conditions)


@overload
def rule(function: Callable[..., None], /) -> System[...]: ...
@overload
def rule(
    *, without: Iterable[Kind] = (), name: str | None = None
) -> Callable[[Callable[..., None]], System[...]]: ...


def rule(function: Any = None, /, *, without: Iterable[Kind] = (), name: str | None = None) -> Any:
    """Make a function for one entity, or for one match, a system that is compiled to C.

    @rule
    def drift(at: Position, velocity: Velocity, dt: float) -> None:
        at.xyz += velocity.xyz * dt
    """
    if not isinstance(without, Iterable):
        raise EcsError(
            f"without= takes a list; write without=[{getattr(without, '__name__', without)}]"
        )
    check_kinds(kinds := tuple(without))

    def declare(function: Any) -> Rule:
        return Rule(Entry(function, "rule", kinds), name or function.__name__)

    return declare if function is None else declare(function)


def takes_one_match(condition: Condition) -> bool:
    """Tell a condition that is compiled as rules are from one that works on columns."""
    hints = getattr(condition, "__annotations__", {})
    first = next((hint for name, hint in hints.items() if name != "return"), None)
    return first is OneMatch or (isinstance(first, str) and first.rpartition(".")[2] == "OneMatch")


@dataclass(frozen=True)
class NativeSystem(System[Tuning]):
    """A system that is written in C. `make` takes its settings."""

    make: Callable[..., Native] = field(kw_only=True)

    def using(self, *args: Tuning.args, **kwargs: Tuning.kwargs) -> "System[[]]":
        make, tuned = self.make, super().using(*args, **kwargs)
        made = replace(cast("NativeSystem[[]]", tuned), make=lambda: make(*args, **kwargs))
        return self._derived(made, "using", *args, **kwargs)


def native_system(
    *, writes: Iterable[Kind]
) -> Callable[[Callable[Tuning, Native]], System[Tuning]]:
    """Make a system of a function that takes its settings and returns a `Native`."""

    def declare(make: Callable[Tuning, Native]) -> System[Tuning]:
        def run(world: World, /, *args: Any, **kwargs: Any) -> None:
            state_of(world).access.check_writes(kinds)
            FusedCall(None, [Stage(make(*args, **kwargs))])(world)

        kinds, run.__doc__ = frozenset(writes), make.__doc__
        return NativeSystem(make.__name__, run, kinds, make=make)

    return declare
