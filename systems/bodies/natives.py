"""What the mover and `simulate` share: their links, their settings and their error."""

import numpy as np

from ecs import World
from ecs.internal import Links
from systems.bodies.components import Body, DropThrough, Mover, OneWay, Part, Spin
from systems.collision import Collider, CollisionError, Polygon, Shape
from systems.collision.in_rules import SCENE_LINKS, PointLike
from systems.movement import Position, Rotation, Velocity

ENTITY_LINKS: Links = (
    *SCENE_LINKS, Position, Shape, Collider, Velocity, Rotation, Spin, Mover, Body,
    Polygon, OneWay, DropThrough, Part,
)  # fmt: skip
"""The links that each native of bodies starts with, in the order of `c/entities.h`."""
SHORTEST_TICK, LONGEST_TICK, STRONGEST_GRAVITY = 1e-5, 1, 1e6


class BodyError(CollisionError):
    """A setting or an entity was refused, and nothing has moved."""


def refusal(_world: World, message: str) -> BodyError:
    return BodyError(message)


def tick_links(dt: float, gravity: PointLike) -> tuple[float, ...]:
    """Return dt and the three numbers of gravity, checked."""
    if not isinstance(dt, int | float | np.number) or not SHORTEST_TICK <= dt <= LONGEST_TICK:
        raise BodyError(f"dt must be from {SHORTEST_TICK:g} to {LONGEST_TICK}, not {dt!r:.60}")
    try:
        x, y, z = map(float, gravity)
    except (TypeError, ValueError):
        x = y = z = np.nan
    if not all(abs(each) <= STRONGEST_GRAVITY for each in (x, y, z)):
        raise BodyError(
            f"gravity must be three numbers within ±{STRONGEST_GRAVITY:g}, not {gravity!r:.60}"
        )
    return float(dt), x, y, z
