"""A world's colliders as one set of shapes, and the array layer's questions asked of entities."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from ecs import Entity, Member, Scenery, World
from ecs.component import Kind
from ecs.events import NO_MATCH
from ecs.fields import Array
from systems.collision import queries
from systems.collision._native import ffi, lib
from systems.collision.checks import LARGEST, integers, numbers
from systems.collision.components import Collider, Shape
from systems.collision.queries import LIMIT, Responses
from systems.collision.shapes import SHARED, Shapes, checked_geometry, pointer
from systems.physics import Position, Rotation


def _identify(columns: dict[Kind, Array]) -> Array:
    """Return a table's groups, serials and ids. Outside matches, the id serves as the serial."""
    ids = columns[Entity]["id"]
    if Member in columns:
        return np.stack([columns[Member]["match"] + 1, columns[Member]["serial"], ids])
    if Scenery in columns:
        return np.stack([np.full_like(ids, SHARED), columns[Scenery]["serial"], ids])
    return np.stack([np.zeros_like(ids), ids, ids])


class Space:
    """Every collider of a world, as it stands now. Get it with `Space.of(world)`.

    Queries name a `match` by its row, or -1 for entities outside matches; scenery is in all.
    They ignore and return entity ids, with 0 for none.
    """

    def __init__(self, world: World) -> None:
        self._tables = world.query(Position, Shape, Collider).records()
        self._match_count = len(world.matches)
        identity = np.concatenate(
            [np.empty((3, 0), np.int64), *map(_identify, self._tables)], axis=1
        )
        # Shapes are in order of match and age, so that the order of contacts is that too.
        order = np.lexsort((identity[1], identity[0]))
        group, self._serials, self._ids = identity[:, order]
        self._matches = group - 1
        count = len(order)
        self._slots = np.empty(count, np.int32)
        self._slots[order] = np.arange(count)
        self._geometry = (
            np.empty(count, np.int32),
            *(np.empty((count, width), np.float32) for width in (3, 3, 4)),
        )
        self._filters = np.empty((count, 3), np.uint32)
        self._shapes = Shapes.__new__(Shapes)
        kind, size, position, rotation = self._geometry
        self._shapes._bind(kind, size, position, rotation, group.astype(np.int32), self._filters)
        self._c = ffi.new("bc_table[]", len(self._tables))
        first = 0
        for index, columns in enumerate(self._tables):
            rows = len(columns[Entity])
            sources = [columns.get(each) for each in (Shape, Collider, Position, Rotation)]
            self._c[index] = [rows, pointer(self._slots[first:]), *map(pointer, sources)]
            first += rows

    @classmethod
    def of(cls, world: World) -> "Space":
        """Read the world's colliders. Call it again after any of them has moved or changed."""
        space = world.derived(cls)
        if lib.bc_gather(space._c, len(space._tables), LARGEST, space._shapes._c):
            space._refuse()
        return space

    def _refuse(self) -> None:
        kind, size, position, rotation = self._geometry
        given = np.empty_like(kind)
        given[self._slots] = np.concatenate([columns[Shape]["kind"] for columns in self._tables])
        kind[:] = lib.BC_DISABLED  # Whoever still holds this space must not reach the bad row.
        checked_geometry(given, size, position, rotation, lambda row: f"entity {self._ids[row]}")

    def raycast(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike,
        *,
        match: ArrayLike = NO_MATCH,
        ignore: ArrayLike | None = None,
        **responses: Unpack[Responses],
    ) -> Array:
        """Return each ray's nearest hit: entity (0 for none), distance, point and normal."""
        return self.sweep(
            origins, directions, max_distance, 0, match=match, ignore=ignore, **responses
        )

    def raycast_all(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike,
        *,
        match: ArrayLike = NO_MATCH,
        ignore: ArrayLike | None = None,
        limit: int = LIMIT,
        **responses: Unpack[Responses],
    ) -> Array:
        """Return all hits, by ray and then by distance: ray, entity, distance, point and normal."""
        hits = queries.raycast_all(
            self._shapes, origins, directions, max_distance,
            group=self._groups(match), ignore=self._indices(ignore), limit=limit, **responses,
        )  # fmt: skip
        return self._with_entities(hits, "shape")

    def sweep(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike,
        radius: ArrayLike,
        *,
        match: ArrayLike = NO_MATCH,
        ignore: ArrayLike | None = None,
        **responses: Unpack[Responses],
    ) -> Array:
        """Like `raycast`, for moving spheres."""
        hits = queries.sweep(
            self._shapes, origins, directions, max_distance, radius,
            group=self._groups(match), ignore=self._indices(ignore), **responses,
        )  # fmt: skip
        return self._with_entities(hits, "shape")

    def overlaps(
        self,
        shape: Shape,
        positions: ArrayLike,
        rotations: ArrayLike | None = None,
        *,
        match: ArrayLike = NO_MATCH,
        ignore: ArrayLike | None = None,
        limit: int = LIMIT,
        **responses: Unpack[Responses],
    ) -> Array:
        """Return what a shape would touch at each position: probe, entity, normal, depth, point."""
        probes = Shapes(
            shape.kind, shape.size, positions, rotations, group=self._groups(match), **responses
        )
        found = queries.overlaps(self._shapes, probes, ignore=self._indices(ignore), limit=limit)
        return self._with_entities(found, "b")

    def _groups(self, match: ArrayLike) -> Array:
        rows = numbers("match", match)
        cause = "is not the row of an open match"
        checked = integers("match", rows, NO_MATCH, self._match_count - 1, cause) + 1
        return checked if np.ndim(match) else checked.reshape(())

    def _indices(self, ids: ArrayLike | None) -> Array | None:
        """Return the shape of each entity, or -1 for one that has no collider."""
        if ids is None or not len(self._ids):
            return None
        by_id = np.argsort(self._ids, kind="stable")
        places = by_id.take(np.searchsorted(self._ids, ids, sorter=by_id), mode="clip")
        return np.where(self._ids[places] == ids, places, -1)

    def _with_entities(self, rows: Array, column: str) -> Array:
        """Put entity ids in place of a column of shapes."""
        names = {name: "probe" if name == "a" else name for name in rows.dtype.names or ()}
        names[column] = "entity"
        named = np.empty(
            len(rows),
            [(new, np.int64 if old == column else rows.dtype[old]) for old, new in names.items()],
        )
        for old, new in names.items():
            named[new] = np.append(self._ids, 0)[rows[old]] if old == column else rows[old]
        return named
