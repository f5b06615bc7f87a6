"""Rays, sweeps and overlaps for rules. They see the rule's match and the scenery, as they stand."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ecs import F32, I64, Array, Component, Entity, OneMatch, Vec3, World
from ecs.internal import QueryLink, address_of, check_layout, native, runtime_of, state_of
from systems.collision.columns import LARGEST
from systems.collision.components import Collider, Shape
from systems.collision.polygons import Polygon
from systems.extension import ffi, lib
from systems.movement import Position, Rotation

__tracebackhide__ = True
Point = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
if TYPE_CHECKING:
    PointLike = Point | Array
    QuaternionLike = Quaternion | Array
else:  # A rule's vectors already pass for tuples, and `Array` would let any value through.
    PointLike, QuaternionLike = Point, Quaternion

SCENE_LINKS = (
    QueryLink((Position, Shape, Collider, Entity), without=(Polygon, Rotation)),
    QueryLink((Position, Shape, Collider, Entity, Rotation), without=(Polygon,)),
    QueryLink((Position, Polygon, Collider, Entity), without=(Rotation,)),
    QueryLink((Position, Polygon, Collider, Entity, Rotation)),
    LARGEST,
)
SCENE_READS = Position, Rotation, Shape, Polygon, Collider
_ONLY_IN_RULES = "only a rule can ask this; a column system asks Space.of(world)"


class RayHit(Component):
    """What a ray or a moving sphere meets first: how far it gets, and where the two touch."""

    serial: I64
    distance: F32
    point: Vec3
    normal: Vec3


class Touch(Component):
    """A collider that a shape penetrates. Moving it by normal * depth separates the two."""

    serial: I64
    normal: Vec3
    depth: F32
    point: Vec3


# fmt: off
@native(address_of(ffi, lib, "bc_rule_cast"), SCENE_LINKS, reads=SCENE_READS)
def _cast(
    match: OneMatch, origin: PointLike, direction: PointLike, max_distance: float, radius: float,
    ignore: int, channel: int, overlap: int, block: int,
) -> Sequence[RayHit]:
    raise TypeError(_ONLY_IN_RULES)


def cast_ray(
    match: OneMatch, origin: PointLike, direction: PointLike, max_distance: float,
    *, ignore: int = -1, channel: int = 0, overlap: int = 0, block: int = 0,
) -> RayHit | None:
    """Return a ray's nearest hit. `ignore` is a serial. With no mask, it finds everything."""
    hits = _cast(match, origin, direction, max_distance, 0, ignore, channel, overlap, block)
    return hits[0] if len(hits) > 0 else None


def cast_sphere(
    match: OneMatch, origin: PointLike, direction: PointLike, max_distance: float, radius: float,
    *, ignore: int = -1, channel: int = 0, overlap: int = 0, block: int = 0,
) -> RayHit | None:
    """Return a moving sphere's nearest hit. `ignore` and the masks are as for `cast_ray`."""
    hits = _cast(match, origin, direction, max_distance, radius, ignore, channel, overlap, block)
    return hits[0] if len(hits) > 0 else None


@native(address_of(ffi, lib, "bc_rule_overlap"), SCENE_LINKS, reads=SCENE_READS)
def _overlap(
    match: OneMatch, shape: Shape, position: PointLike, rotation: QuaternionLike,
    ignore: int, channel: int, overlap: int, block: int,
) -> Sequence[Touch]:
    raise TypeError(_ONLY_IN_RULES)


@native(address_of(ffi, lib, "bc_rule_overlap_polygon"), SCENE_LINKS, reads=SCENE_READS)
def _overlap_polygon(
    match: OneMatch, polygon: Polygon, position: PointLike, rotation: QuaternionLike,
    ignore: int, channel: int, overlap: int, block: int,
) -> Sequence[Touch]:
    raise TypeError(_ONLY_IN_RULES)


def overlap_shape(
    match: OneMatch, shape: Shape | Polygon, position: PointLike,
    rotation: QuaternionLike = (0, 0, 0, 1),
    *, ignore: int = -1, channel: int = 0, overlap: int = 0, block: int = 0,
) -> Sequence[Touch]:
    """Return what a shape would touch, by serial. `ignore` and the masks are as for `cast_ray`."""
    if isinstance(shape, Polygon):
        return _overlap_polygon(match, shape, position, rotation, ignore, channel, overlap, block)
    return _overlap(match, shape, position, rotation, ignore, channel, overlap, block)
# fmt: on


def take_casts(world: World) -> Array:
    """Return the latest rays and sweeps of rules since the last call, as (rays, ends, xyz)."""
    trails = np.empty((lib.BC_TRAILS, 2, 3), np.float32)
    run = ffi.cast("rule_run *", runtime_of(state_of(world)).run)
    return trails[: lib.bc_take_trails(run, ffi.from_buffer("bc_trail[]", trails))]


check_layout(ffi, "ray_hit_record", RayHit)
check_layout(ffi, "touch_record", Touch)
