"""The mover, as a system and for rules."""

from collections.abc import Sequence

from ecs import Array, OneMatch
from ecs.internal import Links, Native, address_of, native, native_system
from systems.bodies.components import Body, DropThrough, Mover, OneWay
from systems.bodies.natives import ENTITY_LINKS, refusal, tick_links
from systems.collision.in_rules import SCENE_READS, PointLike
from systems.extension import ffi, lib
from systems.movement import Position, Velocity

_WRITES = Position, Velocity, Mover, Body


@native_system(writes=_WRITES)
def move_characters(dt: float, gravity: PointLike = (0, 0, 0)) -> Native:
    """Move each `Mover` by its `Velocity`, and take from that what walls and the ground stop."""
    links: Links = *ENTITY_LINKS, *tick_links(dt, gravity)
    return Native(address_of(ffi, lib, "bodies_move_characters"), links, refusal=refusal)


@native(
    address_of(ffi, lib, "bodies_move_and_slide"),
    ENTITY_LINKS,
    reads=(*SCENE_READS, OneWay, DropThrough),
    writes=_WRITES,
)
def _move(
    match: OneMatch, serial: int, velocity: PointLike, dt: float, gravity: PointLike
) -> Sequence[Velocity]:
    raise TypeError("only a rule can call this; put move_characters in the schedule instead")


def move_and_slide(
    match: OneMatch, serial: int, velocity: PointLike, dt: float, gravity: PointLike = (0, 0, 0)
) -> Array:
    """Move one `Mover` now, as `move_characters` would, and return what is left of the velocity."""
    left: Array = _move(match, serial, velocity, dt, gravity)[0].xyz
    return left
