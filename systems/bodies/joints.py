"""Joints: entities that hold two bodies together. `c/bodies.h` has the same records."""

import math
from enum import IntEnum
from typing import Annotated, Any, Self

import numpy as np

from ecs import F32, I64, U8, Bool, Component, Event, Vec3, Vec4, default
from ecs.internal import check_layout, in_rules
from systems.arithmetic import dot
from systems.collision.in_rules import PointLike
from systems.extension import ffi

Limits = tuple[float, float]
UNLIMITED: Limits = (-math.inf, math.inf)


class JointKind(IntEnum):
    HINGE = 0
    BALL = 1
    SLIDER = 2
    WELD = 3
    DISTANCE = 4


def _span_of_one(at_a: PointLike, at_b: PointLike) -> float:
    x, y, z = [float(at_b[k]) - float(at_a[k]) for k in range(3)]
    return math.sqrt(x * x + y * y + z * z)


@in_rules(_span_of_one)
def _span(at_a: PointLike, at_b: PointLike) -> Any:
    between = np.subtract(at_b, at_a, dtype=float)
    return np.sqrt(dot(between, between))


def _if_one_rod(frequency: float, motor_force: float, yes: float, no: float) -> float:
    return yes if frequency == 0 and motor_force == 0 else no


@in_rules(_if_one_rod)
def _if_rod(frequency: float, motor_force: float, yes: float, no: float) -> Any:
    return np.where(np.logical_or(frequency, motor_force), no, yes)


class Joint(Component):
    """A joint between the entities `a` and `b`: serials, or ids outside matches.

    Points and axes are in the world, as the two stand when the joint is first simulated. Its
    `position` is how far b has since turned about the axis, or slid along it; a distance joint's is
    its length. The limits, the spring's `target` and `motor_speed` are in the units of `position`.

    `simulate` writes `position` and `force`. It remembers how the two stood in `anchor_a`,
    `anchor_b`, `axis_a`, `rest`, `impulses` and `placed`. Clear `placed` to join the two anew.
    """

    _yields_its_name = True

    a: I64 = default(-1)
    b: I64 = default(-1)
    at_a: Vec3
    at_b: Vec3
    axis: Vec3 = default((0, 0, 1))
    lower: F32 = default(-math.inf)
    upper: F32 = default(math.inf)
    swing: F32 = default(math.inf)
    motor_speed: F32
    motor_force: F32
    frequency: F32
    damping_ratio: F32
    target: F32
    break_force: F32 = default(math.inf)
    anchor_a: Vec3
    anchor_b: Vec3
    axis_a: Vec3
    rest: Vec4
    position: F32
    force: F32
    impulses: Annotated[F32, 11]
    kind: U8
    collide: Bool
    placed: Bool

    # fmt: off
    @classmethod
    def hinge(
        cls, a: int, b: int, at: PointLike, axis: PointLike = (0, 0, 1), *,
        limits: Limits = UNLIMITED, motor_speed: float = 0, motor_force: float = 0,
        frequency: float = 0, damping_ratio: float = 0, target: float = 0,
        break_force: float = math.inf, collide: bool = False,
    ) -> Self:
        """Let b turn about one axis, like a door or a wheel."""
        return cls(
            kind=JointKind.HINGE, a=a, b=b, at_a=at, at_b=at, axis=axis,
            lower=limits[0], upper=limits[1], motor_speed=motor_speed, motor_force=motor_force,
            frequency=frequency, damping_ratio=damping_ratio, target=target,
            break_force=break_force, collide=collide,
        )

    @classmethod
    def ball(
        cls, a: int, b: int, at: PointLike, *, axis: PointLike = (0, 0, 1), swing: float = math.inf,
        limits: Limits = UNLIMITED, motor_speed: float = 0, motor_force: float = 0,
        frequency: float = 0, damping_ratio: float = 0, target: float = 0,
        break_force: float = math.inf, collide: bool = False,
    ) -> Self:
        """Let b turn every way about a point, like a shoulder. `swing` limits the axis' lean."""
        return cls(
            kind=JointKind.BALL, a=a, b=b, at_a=at, at_b=at, axis=axis, swing=swing,
            lower=limits[0], upper=limits[1], motor_speed=motor_speed, motor_force=motor_force,
            frequency=frequency, damping_ratio=damping_ratio, target=target,
            break_force=break_force, collide=collide,
        )

    @classmethod
    def slider(
        cls, a: int, b: int, at: PointLike, axis: PointLike, *,
        limits: Limits = UNLIMITED, motor_speed: float = 0, motor_force: float = 0,
        frequency: float = 0, damping_ratio: float = 0, target: float = 0,
        break_force: float = math.inf, collide: bool = False,
    ) -> Self:
        """Let b slide along one axis and not turn, like a piston."""
        return cls(
            kind=JointKind.SLIDER, a=a, b=b, at_a=at, at_b=at, axis=axis,
            lower=limits[0], upper=limits[1], motor_speed=motor_speed, motor_force=motor_force,
            frequency=frequency, damping_ratio=damping_ratio, target=target,
            break_force=break_force, collide=collide,
        )

    @classmethod
    def weld(
        cls, a: int, b: int, at: PointLike, *, break_force: float = math.inf, collide: bool = False
    ) -> Self:
        """Hold b to a as it stands."""
        return cls(
            kind=JointKind.WELD, a=a, b=b, at_a=at, at_b=at, break_force=break_force,
            collide=collide,
        )

    @classmethod
    def distance(
        cls, a: int, b: int, at_a: PointLike, at_b: PointLike, *, length: float | None = None,
        rope: bool = False, limits: Limits | None = None, motor_speed: float = 0,
        motor_force: float = 0, frequency: float = 0, damping_ratio: float = 0,
        break_force: float = math.inf, collide: bool = True,
    ) -> Self:
        """Keep two points `length` apart, which is as they stand unless it is given.

        It is a rod, unless it has limits, a spring or a motor. A rope may also be shorter.
        """
        span = _span(at_a, at_b) if length is None else length
        lower = 0.0 if rope else _if_rod(frequency, motor_force, span, 0.0)
        upper = span if rope else _if_rod(frequency, motor_force, span, math.inf)
        return cls(
            kind=JointKind.DISTANCE, a=a, b=b, at_a=at_a, at_b=at_b, target=span,
            lower=lower if limits is None else limits[0],
            upper=upper if limits is None else limits[1],
            motor_speed=motor_speed, motor_force=motor_force, frequency=frequency,
            damping_ratio=damping_ratio, break_force=break_force, collide=collide,
        )
    # fmt: on


class JointBreak(Event):
    """A joint has borne more than its `break_force`. It is despawned at the end of the tick."""

    joint: I64
    a: I64
    b: I64
    force: F32


check_layout(ffi, "joint_record", Joint)
check_layout(ffi, "joint_break", JointBreak)
