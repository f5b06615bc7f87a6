"""Collision of spheres, boxes, capsules and convex polygons: on plain arrays, and as an ECS system.

A *contact* is two shapes that penetrate, with a normal, a depth and a point. A *query* asks what a
ray, a *sweep* (a moving sphere) or a *probe* (a shape that is not in the set) would meet. A shape
is on a *channel*, and *answers* each other channel with ignore, overlap or block. Shapes meet only
within their *group*, or if one is `SHARED`. A `Space` is a world's colliders, a group to a match.
"""

from systems.collision.columns import CollisionError
from systems.collision.components import Collider, Shape
from systems.collision.events import Hit, OverlapBegin, OverlapEnd, collide
from systems.collision.in_rules import RayHit, Touch, cast_ray, cast_sphere, overlap_shape
from systems.collision.pieces import convex_pieces
from systems.collision.polygons import Polygon
from systems.collision.queries import contacts, overlaps, raycast, raycast_all, sweep
from systems.collision.shapes import BOX, CAPSULE, POLYGON, SHARED, SPHERE, Shapes
from systems.collision.space import Space

__all__ = [  # noqa: RUF022
    # On arrays
    "Shapes", "SPHERE", "BOX", "CAPSULE", "POLYGON", "SHARED",
    "contacts", "overlaps", "raycast", "raycast_all", "sweep", "CollisionError",
    # In a world
    "Shape", "Polygon", "convex_pieces", "Collider", "Space",
    "collide", "Hit", "OverlapBegin", "OverlapEnd",
    # In a rule
    "cast_ray", "cast_sphere", "overlap_shape", "RayHit", "Touch",
]  # fmt: skip
