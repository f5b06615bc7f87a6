"""What one person is pressing in one frame, whatever the device."""

from collections.abc import Sequence
from dataclasses import dataclass

from pyglet.window import key, mouse

MOUSE_BUTTONS = {mouse.LEFT: "MOUSE_LEFT", mouse.RIGHT: "MOUSE_RIGHT", mouse.MIDDLE: "MOUSE_MIDDLE"}


@dataclass(frozen=True)
class Action:
    """Something that a game lets a player press, with its default bindings.

    `keys` are pyglet's names for the keys at those places on a US keyboard, or MOUSE_LEFT,
    MOUSE_RIGHT and MOUSE_MIDDLE. `buttons` are pyglet's names, such as "a" or "righttrigger".
    With `on_screen`, touch players get a button; one that `latches` stays held from a tap to the
    next, which frees the finger. If every action has `shared`, two people can play at one
    keyboard: `shared` has a key for the person at W A S D, and one for the arrows.
    """

    name: str
    label: str
    keys: tuple[str, ...] = ()
    buttons: tuple[str, ...] = ()
    on_screen: bool = True
    shared: tuple[str, str] | None = None
    latches: bool = False

    def __post_init__(self) -> None:
        for name in (*self.keys, *(self.shared or ())):
            if name not in MOUSE_BUTTONS.values() and not isinstance(getattr(key, name, None), int):
                raise ValueError(f"{name!r} is no key; use a name in pyglet.window.key, as SPACE")


MOVES = (
    Action("up", "Move up", ("W", "UP"), on_screen=False),
    Action("left", "Move left", ("A", "LEFT"), on_screen=False),
    Action("down", "Move down", ("S", "DOWN"), on_screen=False),
    Action("right", "Move right", ("D", "RIGHT"), on_screen=False),
)


def moves(directions: Sequence[str]) -> list[Action]:
    return [move for move in MOVES if move.name in directions]


@dataclass(frozen=True)
class Pad:
    """What one person presses in one frame. Sticks run from -1 to 1, with y downward."""

    move: tuple[float, float] = (0, 0)
    aim: tuple[float, float] = (0, 0)
    """A gamepad's right stick."""
    pointer: tuple[float, float] | None = None
    """The mouse, in pixels from the top left, for a player who has it."""
    drag: tuple[float, float] = (0, 0)
    """How many pixels the mouse has moved since the last frame with a button down."""
    pressed: frozenset[str] = frozenset()
    """The actions that began since the last frame, however briefly."""
    held: frozenset[str] = frozenset()
    seconds: float = 0
    """The time since the last frame."""
    cursor: tuple[float, float] | None = None
    """The pointer in the game's units, which the first `canvas.show` in the view's `draw` sets."""
    wheel: float = 0
    """How many notches the mouse's wheel has turned since the last frame, away from the player."""
