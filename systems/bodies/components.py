"""What makes a collider a rigid body or a character. `c/bodies.h` has the same records."""

import math
from enum import IntFlag

from ecs import F32, I64, U8, U32, Bool, Component, Vec3, Vec4, default
from ecs.internal import check_layout
from systems.extension import ffi


class Lock(IntFlag):
    """The world's axes along which a body cannot move, or about which it cannot turn."""

    X = 1
    Y = 2
    Z = 4
    SPIN_X = 8
    SPIN_Y = 16
    SPIN_Z = 32
    SPIN = SPIN_X | SPIN_Y | SPIN_Z
    PLANE = Z | SPIN_X | SPIN_Y


class Spin(Component):
    """Angular velocity: radians a second about each of the world's axes."""

    xyz: Vec3


class Body(Component):
    """A rigid body's mass and material, its pending pushes, and its sleep. It needs a collider.

    A `mass` of 0 stands for `density` times the shape's volume. `simulate` applies and clears the
    force, the torque and the two impulses. Only `simulate` writes `rest`, the seconds for which the
    body has been slow, and `surroundings`, a hash of its neighbours as it fell asleep.
    """

    _moves_its_entity = True

    mass: F32
    density: F32 = default(1)
    friction: F32 = default(0.5)
    bounce: F32
    rolling_resistance: F32 = default(0.005)
    damping: F32
    angular_damping: F32
    gravity_scale: F32 = default(1)
    force: Vec3
    torque: Vec3
    impulse: Vec3
    angular_impulse: Vec3
    rest: F32
    surroundings: U32
    locked: U8
    kinematic: Bool
    asleep: Bool


class Mover(Component):
    """A character's limits, and what its last move found. It needs a collider.

    `ground` and `wall` are serials, or ids outside matches, and -1 for none. The normals point
    toward the character.
    """

    _moves_its_entity = True

    max_step: F32
    max_slope: F32 = default(math.radians(45))
    push: F32 = default(1000)
    standing: Bool
    ground: I64 = default(-1)
    wall: I64 = default(-1)
    ground_normal: Vec3
    wall_normal: Vec3
    ground_position: Vec3
    ground_rotation: Vec4 = default((0, 0, 0, 1))
    """With `ground_position`, how the ground last stood, so that the character can follow it."""


class Part(Component):
    """Makes a child's collider a part of its parent's body. Its `Local` says where on the body.

    A `density` of 0 stands for the body's.
    """

    _yields_its_name = True

    density: F32


class Weight(Component):
    """A character's mass, with which it weighs on the body that it stands on."""

    _yields_its_name = True

    mass: F32


class OneWay(Component):
    """A platform that stops only the characters and bodies which come from one side of it.

    `normal` points to the solid side, and turns with the entity. Left at zero, it is up: against
    gravity.
    """

    _yields_its_name = True

    normal: Vec3 = default(0, within=(-1e15, 1e15))


class DropThrough(Component):
    """While it is `active`, no `OneWay` platform stops this character or body."""

    _yields_its_name = True

    active: Bool


check_layout(ffi, "float[3]", Spin)
check_layout(ffi, "float[3]", OneWay)
check_layout(ffi, "body_record", Body)
check_layout(ffi, "mover_record", Mover)
