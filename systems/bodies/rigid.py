"""The `simulate` system, its events, and the ways for a rule to push a body."""

import math

from ecs import F32, I64, Entity, Event, Vec3, Vec4
from ecs.internal import Links, Native, QueryLink, address_of, check_layout, native_system
from systems.bodies.components import Body, Spin, Weight
from systems.bodies.joints import Joint, JointBreak
from systems.bodies.natives import ENTITY_LINKS, BodyError, refusal, tick_links
from systems.collision.events import Contact
from systems.collision.in_rules import PointLike
from systems.extension import ffi, lib
from systems.movement import Position, Rotation, Velocity
from systems.transforms import Local

__tracebackhide__ = True
SUBSTEPS_A_SECOND, MOST_SUBSTEPS = 480, 1000
MOST_LANES = 8
"""The widest vectors, in floats, that the solver may use. Every width gives the same bits."""


class Impact(Contact):
    """A hit that `simulate` has answered: its impulse, and how fast the two met."""

    impulse: F32
    speed: F32


class WarmStart(Event):
    """A contact's points and impulses. `simulate` sends these to itself, for the next tick.

    `x`, `y`, `z` and `normal` have a number for each of the contact's four points.
    """

    a: I64
    b: I64
    x: Vec4
    y: Vec4
    z: Vec4
    normal: Vec4
    friction: Vec3
    angular: Vec3


@native_system(
    writes=[Position, Rotation, Velocity, Spin, Body, Joint, Impact, WarmStart, JointBreak]
)
def simulate(
    dt: float, gravity: PointLike = (0, 0, 0), substeps: int | None = None, sleep: bool = True
) -> Native:
    """Move the bodies by `dt` seconds, as contacts and joints allow, and send their events."""
    tick = tick_links(dt, gravity)
    if substeps is None:
        substeps = max(math.ceil(tick[0] * SUBSTEPS_A_SECOND - 1e-3), 1)
    if substeps not in range(1, MOST_SUBSTEPS + 1):
        raise BodyError(f"substeps must be from 1 to {MOST_SUBSTEPS}, not {substeps!r:.60}")
    links: Links = (
        *ENTITY_LINKS, *tick, int(substeps), bool(sleep), MOST_LANES, QueryLink((Joint, Entity)),
        Local, Weight, Joint, WarmStart, Impact, JointBreak,
    )  # fmt: skip
    return Native(address_of(ffi, lib, "bodies_simulate"), links, refusal=refusal)


def _moment(arm: PointLike, push: PointLike) -> tuple[float, float, float]:
    (x, y, z), (u, v, w) = arm, push
    return y * w - z * v, z * u - x * w, x * v - y * u


def apply_force(body: Body, force: PointLike, arm: PointLike = (0, 0, 0)) -> None:
    """Push a body throughout the next `simulate`, at a point that is `arm` from its centre."""
    body.force += force
    body.torque += _moment(arm, force)


def apply_impulse(body: Body, impulse: PointLike, arm: PointLike = (0, 0, 0)) -> None:
    """Strike a body as the next `simulate` begins, at a point that is `arm` from its centre."""
    body.impulse += impulse
    body.angular_impulse += _moment(arm, impulse)


check_layout(ffi, "impact", Impact)
check_layout(ffi, "warm_start", WarmStart)
