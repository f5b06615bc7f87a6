"""A world's colliders as one set of shapes, and the array layer's queries on entities."""

from collections import deque
from functools import lru_cache
from typing import Any, Unpack
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array, Entity, Member, Scenery, World
from ecs.internal import NO_MATCH, Kind
from systems.collision.columns import LARGEST, ColumnSpec, read
from systems.collision.components import Collider, Shape
from systems.collision.queries import HIT, LIMIT, IgnoreList, Rays, Responses, probe_contacts
from systems.collision.shapes import (
    KIND,
    POSITION,
    ROTATION,
    SHARED,
    SIZE,
    UNROTATED,
    Shapes,
)
from systems.extension import ffi, lib
from systems.movement import Position, Rotation

ENTITY_HIT = np.dtype([("entity", "i8"), *HIT.descr[1:]])
ENTITY_RAY_HIT = np.dtype([("ray", "i4"), *ENTITY_HIT.descr])
ENTITY_CONTACT = np.dtype(
    [
        ("probe", "i4"),
        ("entity", "i8"),
        ("normal", "f4", 3),
        ("depth", "f4"),
        ("point", "f4", 3),
    ]
)


RECORDED_CASTS: WeakKeyDictionary[World, deque[Array]] = WeakKeyDictionary()
"""The rays and sweeps of each world that an overlay has put in here, as (rays, ends, xyz)."""


@lru_cache(maxsize=8)
def _match_spec(matches: int) -> ColumnSpec:
    """A match's group is its row plus one, which leaves group 0 for what is outside matches."""
    cause = "is not the row of an open match"
    return ColumnSpec("match", 1, NO_MATCH, matches - 1, whole=cause, shift=1)


def _identify(columns: dict[Kind, Array]) -> tuple[ArrayLike, Array, Array]:
    """Return a table's groups, serials and ids. Outside matches, the id serves as the serial."""
    ids = columns[Entity]["id"]
    if Member in columns:
        return columns[Member]["match"] + 1, columns[Member]["serial"], ids
    if Scenery in columns:
        return SHARED, columns[Scenery]["serial"], ids
    return 0, ids, ids


def _segments(origins: ArrayLike, directions: ArrayLike, reach: ArrayLike) -> Array:
    ways = np.atleast_2d(np.asarray(directions, np.float64))
    lengths = np.sqrt((ways * ways).sum(axis=1))
    ends = np.add(origins, ways * np.divide(reach, lengths)[:, None])
    return np.stack(np.broadcast_arrays(origins, ends), axis=1)


class Space:
    """Every collider of a world, as it stands now. Get it with `Space.of(world)`.

    Queries name a `match` by its row, or -1 for entities outside matches; scenery is in all.
    They ignore and return entity ids, with 0 for none.
    """

    def __init__(self, world: World) -> None:
        self._tables = world.query(Position, Shape, Collider).records()
        self._match = _match_spec(len(world.matches))
        self._casts: deque[Array] | None = None
        count = sum(len(columns[Entity]) for columns in self._tables)
        group, serials, ids = np.empty((3, count), np.int64)
        self._slots = np.empty(count, np.int32)
        slots = ffi.from_buffer("int32_t[]", self._slots)
        self._c = ffi.new("bc_table[]", len(self._tables))
        end = 0
        for index, columns in enumerate(self._tables):
            first, end = end, end + len(columns[Entity])
            group[first:end], serials[first:end], ids[first:end] = _identify(columns)
            self._c[index] = [end - first, slots + first] + [
                ffi.from_buffer(columns[kind]) if kind in columns else ffi.NULL
                for kind in (Shape, Collider, Position, Rotation)
            ]
        # Shapes are in order of match and age, so that the order of results is that too.
        order = np.lexsort((serials, group))
        self._slots[order] = np.arange(count)
        self._ids = np.zeros(count + 1, np.int64)  # A miss, shape -1, reads the last: entity 0.
        self._ids[:count] = ids[order]
        self._names = ffi.from_buffer("int64_t[]", self._ids)
        groups = ffi.from_buffer("int32_t[]", group[order].astype(np.int32))
        vectors = [ffi.new("float[]", count * width) for width in (3, 3, 4)]
        self._shapes = Shapes._over(
            count,
            [ffi.new("int32_t[]", count), *vectors, groups],
            ffi.new("bc_filter[]", count),
        )

    @classmethod
    def of(cls, world: World) -> "Space":
        """Read the world's colliders. Call it again after any of them has moved or changed."""
        space = world.derived(cls)
        space._casts = RECORDED_CASTS.get(world)
        if lib.bc_gather(space._c, len(space._tables), LARGEST, space._shapes._c):
            space._refuse()
        return space

    def _refuse(self) -> None:
        kinds, *vectors = (ffi.buffer(column) for column in self._shapes._columns[:4])
        given = np.frombuffer(kinds, np.int32).copy()
        given[self._slots] = np.concatenate([columns[Shape]["kind"] for columns in self._tables])
        # Whoever still holds this space must not reach the bad row.
        np.frombuffer(kinds, np.int32)[:] = lib.BC_DISABLED
        rows = [np.frombuffer(each, np.float32).reshape(len(given), -1) for each in vectors]
        for column, values in zip((KIND, SIZE, POSITION, ROTATION), (given, *rows), strict=True):
            column.check(values, lambda row: f"entity {self._ids[row]}")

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
            origins,
            directions,
            max_distance,
            0,
            match=match,
            ignore=ignore,
            **responses,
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
        rays = Rays(origins, directions, max_distance, 0, {self._match: match}, responses)
        hits = rays.all_hits(self._shapes, IgnoreList(ignore, self._names), limit)
        if self._casts is not None:
            self._casts.append(_segments(origins, directions, max_distance))
        return self._with_entities(hits, ENTITY_RAY_HIT)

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
        rays = Rays(origins, directions, max_distance, radius, {self._match: match}, responses)
        hits = rays.nearest_hits(self._shapes, IgnoreList(ignore, self._names))
        if self._casts is not None:
            reach = np.minimum(hits["distance"], max_distance)
            self._casts.append(_segments(origins, directions, reach))
        return self._with_entities(hits, ENTITY_HIT)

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
        turns = UNROTATED if rotations is None else rotations
        given = {
            KIND: shape.kind,
            SIZE: shape.size,
            POSITION: positions,
            ROTATION: turns,
        }
        probes = Shapes._over(*read(given | {self._match: match}, responses))
        found = probe_contacts(self._shapes, probes, IgnoreList(ignore, self._names), limit)
        return self._with_entities(found, ENTITY_CONTACT)

    def _with_entities(self, rows: Array, dtype: np.dtype[Any]) -> Array:
        """Copy rows field by field, with entity ids in place of shapes."""
        named = np.empty(len(rows), dtype)
        for old, new in zip(rows.dtype.names or (), dtype.names or (), strict=True):
            named[new] = self._ids.take(rows[old]) if new == "entity" else rows[old]
        return named
