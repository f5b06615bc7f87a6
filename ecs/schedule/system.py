"""Systems: named functions of the world that declare what they write."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Concatenate, Generic, ParamSpec, Self, cast

from numpy.typing import ArrayLike

from ecs.errors import EcsError
from ecs.queries.changes import seen
from ecs.rules.one_match import OneMatch
from ecs.schedule.pickling import Declared, Recipe, expose
from ecs.schema.component import Kind, check_kinds
from ecs.schema.event import Event
from ecs.schema.identity import ENGINE_OWNED
from ecs.world import World

Tuning = ParamSpec("Tuning")
Condition = Callable[[World], ArrayLike] | Callable[[OneMatch], bool]


@dataclass(frozen=True)
class System(Declared, Generic[Tuning]):
    """A named function of the world, with the components and events that it writes."""

    name: str
    run: Callable[Concatenate[World, Tuning], None]
    writes: frozenset[Kind]
    """The components and events that it writes, with a `Seen` event for each that it watches."""
    watches: frozenset[Kind] = frozenset()
    conditions: tuple[Condition, ...] = ()

    def using(self, *args: Tuning.args, **kwargs: Tuning.kwargs) -> "System[[]]":
        """Return the system with its further arguments filled in, ready for a schedule."""
        run = self.run
        tuned = wraps(run)(lambda world: run(world, *args, **kwargs))
        made = cast("System[[]]", replace(self, run=tuned))  # type: ignore[arg-type]
        return self._derived(made, "using", *args, **kwargs)

    def when(self, condition: Condition) -> "System[Tuning]":
        """Return the system with a run condition: a function from the world to a bool per match,
        or from a `OneMatch` to a bool.

        The system then changes only the matches in which all of its conditions hold.
        """
        if not callable(condition):
            raise EcsError(f"when() takes a function of the world, but got {condition!r:.60}")
        return self._derived(self._with((*self.conditions, condition)), "when", condition)

    def _with(self, conditions: tuple[Condition, ...]) -> Self:
        return replace(self, conditions=conditions)

    def _recipe(self) -> Recipe:
        expose(self.run, "run")
        return super()._recipe()


def system(
    *, writes: Iterable[Kind] = (), watches: Iterable[Kind] = (), name: str | None = None
) -> Callable[[Callable[Concatenate[World, Tuning], None]], System[Tuning]]:
    """Make a function a system. While it runs, every other component is read-only.

    Of the components that it `watches`, it can ask what was added, changed or removed.

    @system(writes=[Position])
    def move(world: World) -> None: ...
    """
    kinds, watched = frozenset(writes), frozenset(watches)
    check_kinds(kinds | watched)
    for kind in watched:
        if issubclass(kind, Event) or kind in ENGINE_OWNED:
            raise EcsError(f"{kind.__name__} cannot be watched; watch a component of your own")

    def declare(run: Callable[Concatenate[World, Tuning], None]) -> System[Tuning]:
        return System(name or run.__name__, run, kinds.union(map(seen, watched)), watched)

    return declare
