"""A world's colliders as one set of shapes, and the array layer's queries on entities."""

from collections import deque
from functools import lru_cache
from threading import Lock
from typing import Any, Unpack
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array, World
from ecs.internal import NO_MATCH, Native, address_of, native_call, runtime_of, state_of
from systems.collision.columns import CollisionError, ColumnSpec, read
from systems.collision.components import Shape
from systems.collision.in_rules import SCENE_LINKS
from systems.collision.polygons import Polygon
from systems.collision.queries import HIT, LIMIT, IgnoreList, Rays, Responses, probe_contacts
from systems.collision.shapes import (
    KIND,
    POLYGON,
    POSITION,
    ROTATION,
    SHAPE_KIND,
    SIZE,
    UNROTATED,
    Shapes,
)
from systems.extension import ffi, lib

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
"""By world, where `Space` notes its rays and sweeps for an overlay, as (rays, ends, xyz)."""


@lru_cache(maxsize=8)
def _match_spec(matches: int) -> ColumnSpec:
    """A match's group is its row plus one, which leaves group 0 for what is outside matches."""
    cause = "is not the row of an open match"
    return ColumnSpec("match", 1, NO_MATCH, matches - 1, whole=cause, shift=1)


def _segments(origins: ArrayLike, directions: ArrayLike, reach: ArrayLike) -> Array:
    ways = np.atleast_2d(np.asarray(directions, np.float64))
    lengths = np.sqrt((ways * ways).sum(axis=1))
    ends = np.add(origins, ways * np.divide(reach, lengths)[:, None])
    return np.stack(np.broadcast_arrays(origins, ends), axis=1)


def _refusal(world: World, _message: str) -> CollisionError:
    """Return the error that names the invalid collider which `bc_read_space` has found."""
    space = _SPACES[world]._c
    shape, shapes = space.invalid_shape, space.shapes
    if space.polygon_fault:
        cause = ffi.string(space.polygon_fault).decode()
        return CollisionError(f"Polygon of entity {space.ids[shape]} {cause}")
    values = {
        KIND if world.has(space.ids[shape], Polygon) else SHAPE_KIND: shapes.kind[shape],
        SIZE: ffi.unpack(shapes.size + 3 * shape, 3),
        POSITION: ffi.unpack(shapes.position + 3 * shape, 3),
        ROTATION: ffi.unpack(shapes.rotation + 4 * shape, 4),
    }
    errors = (
        column.refusal(np.array([value]), lambda _: f"entity {space.ids[shape]}")
        for column, value in values.items()
    )
    return next(filter(None, errors))


_READ = native_call(Native(address_of(ffi, lib, "bc_read_space"), SCENE_LINKS, refusal=_refusal))
_SPACES: WeakKeyDictionary[World, "Space"] = WeakKeyDictionary()


class Space:
    """Every collider of a world, as it stood at the last call of `Space.of(world)`.

    Queries name a `match` by its row, or -1 for entities outside matches; scenery is in all.
    They ignore and return entity ids, with 0 for none.
    """

    def __init__(self, world: World) -> None:
        self._run = runtime_of(state_of(world)).run  # It owns the memory of `_c`.
        self._c = lib.bc_space_of(ffi.cast("rule_run *", self._run))
        if not self._c:
            raise MemoryError("no memory for a Space")
        self._lock = Lock()
        """Held in each query, since a query may build part of the index."""
        self._match = _match_spec(0)
        self._casts: deque[Array] | None = None

    @classmethod
    def of(cls, world: World) -> "Space":
        """Read the world's colliders. Call it again after any of them has moved or changed."""
        space = _SPACES.get(world) or _SPACES.setdefault(world, cls(world))
        with space._lock:
            _READ(world)
        space._match = _match_spec(state_of(world).c.match_count)
        space._casts = RECORDED_CASTS.get(world)
        return space

    def _shapes(self) -> Any:
        if not self._c.shapes:
            raise MemoryError("Space.of had no memory to read the colliders")
        return self._c.shapes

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
        with self._lock:
            hits = rays.all_hits(self._shapes(), IgnoreList(ignore, self._c.ids), limit)
            hits = self._with_entities(hits, ENTITY_RAY_HIT)
        if self._casts is not None:
            self._casts.append(_segments(origins, directions, max_distance))
        return hits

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
        """Return each moving sphere's nearest hit: entity (0 for none), distance, point, normal."""
        rays = Rays(origins, directions, max_distance, radius, {self._match: match}, responses)
        with self._lock:
            hits = rays.nearest_hits(self._shapes(), IgnoreList(ignore, self._c.ids))
            hits = self._with_entities(hits, ENTITY_HIT)
        if self._casts is not None:
            reach = np.minimum(hits["distance"], max_distance)
            self._casts.append(_segments(origins, directions, reach))
        return hits

    def overlaps(
        self,
        shape: Shape | Polygon,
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
        given: dict[ColumnSpec, ArrayLike]
        if isinstance(shape, Polygon):
            given, polygon = {KIND: np.full_like(shape.count, POLYGON), SIZE: (0, 0, 0)}, shape
        else:
            given, polygon = {SHAPE_KIND: shape.kind, SIZE: shape.size}, None
        given |= {POSITION: positions, ROTATION: turns, self._match: match}
        probes = Shapes._over(*read(given, responses), polygon)
        with self._lock:
            found = probe_contacts(self._shapes(), probes, IgnoreList(ignore, self._c.ids), limit)
            return self._with_entities(found, ENTITY_CONTACT)

    def _with_entities(self, rows: Array, dtype: np.dtype[Any]) -> Array:
        """Copy rows field by field, with entity ids in place of shapes."""
        named = np.empty(len(rows), dtype)
        # A miss, shape -1, reads the 0 that follows the last id.
        ids = np.frombuffer(ffi.buffer(self._c.ids, 8 * (self._c.shapes.count + 1)), np.int64)
        for old, new in zip(rows.dtype.names or (), dtype.names or (), strict=True):
            named[new] = ids.take(rows[old]) if new == "entity" else rows[old]
        return named
