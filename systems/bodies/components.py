"""What makes a collider a character."""

import math

from ecs import F32, I64, Bool, Component, Vec3, Vec4, default


class Mover(Component):
    """A character's limits, and what its last move found. It goes beside a collider.

    `ground` and `wall` are serials, or ids outside matches, and -1 for none. The normals point
    toward the character.
    """

    max_step: F32
    max_slope: F32 = default(math.radians(45))
    standing: Bool
    ground: I64 = default(-1)
    wall: I64 = default(-1)
    ground_normal: Vec3
    wall_normal: Vec3
    ground_position: Vec3
    ground_rotation: Vec4 = default((0, 0, 0, 1))
    """Where the ground was, so that the character can follow it however it is moved."""
