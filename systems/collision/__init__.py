"""Collision of spheres, oriented boxes and capsules: on plain arrays, and as an ECS system."""

from systems.collision.columns import CollisionError
from systems.collision.components import Collider, Shape
from systems.collision.events import Hit, OverlapBegin, OverlapEnd, collide
from systems.collision.queries import contacts, overlaps, raycast, raycast_all, sweep
from systems.collision.shapes import BOX, CAPSULE, SHARED, SPHERE, Shapes
from systems.collision.space import Space

__all__ = [  # noqa: RUF022
    # On arrays
    "Shapes", "SPHERE", "BOX", "CAPSULE", "SHARED",
    "contacts", "overlaps", "raycast", "raycast_all", "sweep", "CollisionError",
    # In a world
    "Shape", "Collider", "Space", "collide", "Hit", "OverlapBegin", "OverlapEnd",
]  # fmt: skip
