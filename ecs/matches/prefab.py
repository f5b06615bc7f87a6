"""Prefabs: an entity and its children, described once and spawned in any number."""

from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs.errors import EcsError
from ecs.schema.component import Component, to_records
from ecs.schema.identity import ChildOf
from ecs.state import BaseWorld, state_of
from ecs.storage.access import match_for_each, match_rows
from ecs.storage.ids import as_ids
from ecs.storage.storage import Command, check_portable


class Prefab:
    """Component values, and the prefabs of children. It never changes, and belongs to no world.

    GOBLIN = Prefab(Position(), Health(points=3), children=[Prefab(Sword())])
    GOBLIN.but(Health(points=[9, 12])).spawn(world, 2)
    """

    def __init__(self, *components: Component, children: Iterable["Prefab"] = ()) -> None:
        self._components = {type(component): component for component in components}
        self._children = tuple(children)
        for component in components:
            to_records(component)
            if self._components[type(component)] is not component:
                raise EcsError(
                    f"{type(component).__name__} is given twice; use but() to replace it"
                )
        for child in self._children:
            if not isinstance(child, Prefab) or ChildOf in child._components:
                raise EcsError(
                    f"a prefab's children are prefabs without ChildOf, not {child!r:.60}"
                )

    def __iter__(self) -> Iterator[Component]:
        """Yield the root's components, as in `world.add(ids, *prefab)`."""
        return iter(self._components.values())

    def but(self, *components: Component, children: Iterable["Prefab"] = ()) -> Self:
        """Return a variant, with components replaced or added, and with further children."""
        kinds = set(map(type, components))
        kept = [component for component in self if type(component) not in kinds]
        return type(self)(*kept, *components, children=(*self._children, *children))

    def spawn(
        self, world: BaseWorld, count: int = 1, *, match: ArrayLike | None = None
    ) -> NDArray[np.int64]:
        """Spawn `count` copies, and return the roots' ids. `match` is one id, or one for each."""
        commands = self._commands(world, count, match)
        if match is not None:
            match_rows(state_of(world).storage, as_ids(match))
        if not count:
            return np.empty(0, np.int64)
        storage = state_of(world).storage
        lineage: list[NDArray[np.int64]] = []  # The ids that were last spawned at each depth.
        with storage.holding:
            for verb, match_ids, values, _ in commands:
                depth = values[ChildOf]["parent"].item() if verb == "spawn child" else 0
                if depth:
                    values[ChildOf] = storage.addresses(lineage[depth - 1])[1].view(ChildOf.dtype)
                lineage[depth:] = [storage.spawn(count, values, match_ids)]
        return lineage[0]

    def queue(self, world: BaseWorld, count: int = 1, *, match: ArrayLike | None = None) -> None:
        """Spawn `count` copies at the end of the tick, as `world.commands` does."""
        with state_of(world).storage.holding:
            for command in self._commands(world, count, match):
                state_of(world).queue.push(command)

    def _commands(self, world: BaseWorld, count: int, match: ArrayLike | None) -> list[Command]:
        """Check the whole tree, so that a fault in a child leaves no parent behind."""
        nodes = [
            (depth, state_of(world).access.values(each, count)) for depth, each in self._walk(0)
        ]
        match_ids = np.zeros(count, np.int64) if match is None else match_for_each(match, count)
        for _, values in nodes if match is not None else ():
            check_portable(values)
        return [
            Command("spawn child" if depth else "spawn", match_ids, each) for depth, each in nodes
        ]

    def _walk(self, depth: int) -> Iterator[tuple[int, list[Component]]]:
        yield depth, [*self, ChildOf(parent=depth)] if depth else [*self]
        for child in self._children:
            yield from child._walk(depth + 1)


def children_of(prefab: Prefab) -> tuple[Prefab, ...]:
    return prefab._children
