"""Physics that answers collision: characters that slide.

A *character* is a collider that goes where it is told, as far as what blocks it allows. The *mover*
is what takes it there.
"""

from systems.bodies.components import Mover
from systems.bodies.mover import move_and_slide, move_characters
from systems.bodies.natives import BodyError

__all__ = ["BodyError", "Mover", "move_and_slide", "move_characters"]
