"""Physics that answers collision: characters that slide, and rigid bodies that stack.

A *character* is a collider that goes where it is told, as far as what blocks it allows. The *mover*
is what takes it there. A *body* goes where gravity, forces and contacts send it, unless it is
*kinematic*. A *manifold* is the points at which two solids touch, and a *warm start* the impulses
that they had a moment before. An *island* is bodies that are near each other, and sleeps as one.
"""

from systems.bodies.components import Body, DropThrough, Lock, Mover, OneWay, Part, Spin, Weight
from systems.bodies.joints import Joint, JointBreak, JointKind
from systems.bodies.mover import move_and_slide, move_characters
from systems.bodies.natives import BodyError
from systems.bodies.rigid import Impact, WarmStart, apply_force, apply_impulse, simulate

__all__ = [  # noqa: RUF022
    # Characters
    "Mover", "move_characters", "move_and_slide", "Weight",
    # Rigid bodies
    "Body", "Spin", "Lock", "simulate", "Impact", "WarmStart", "apply_force", "apply_impulse",
    "Part", "Joint", "JointKind", "JointBreak",
    # Both
    "OneWay", "DropThrough", "BodyError",
]  # fmt: skip
