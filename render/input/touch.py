"""An on-screen stick and buttons, worked through the pointer. A touch screen gives one pointer."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from render import theme
from render.drawing.canvas import Bounds, Canvas
from render.drawing.color import fade
from render.input.devices import Keyboard
from render.input.pad import Action, Pad

STICK_RADIUS = 78
BUTTON_RADIUS = 46
FINGER = "MOUSE_LEFT"


class TouchControls:
    def __init__(self, offered: Callable[[], Sequence[Action]], *, has_stick: bool) -> None:
        """`offered` returns the view's actions, which may depend on the match that it shows."""
        self._offered, self._has_stick = offered, has_stick
        self._places: dict[str, tuple[float, float, float]] = {}
        """Where the stick, named "", and each button were last drawn: x, y and radius in pixels."""
        self._touched: str | None = None
        self._latched: set[str] = set()
        self._lean = (0.0, 0.0)

    @property
    def _actions(self) -> list[Action]:
        return [action for action in self._offered() if action.on_screen]

    @property
    def leaves_pointer(self) -> bool:
        """Whether the finger is the game's mouse: there is no stick, and it is on no button."""
        return not self._has_stick and self._touched is None

    @property
    def _down(self) -> set[str]:
        return self._latched | ({self._touched} if self._touched else set())

    def apply(self, pad: Pad, keyboard: Keyboard) -> Pad:
        """Add the touched stick or button to a pad that was read without the mouse buttons."""
        x, y = keyboard.aimed_at or (-math.inf, 0)
        pressed = pad.pressed
        if FINGER in keyboard.just_pressed:
            under = (
                name for name, (cx, cy, r) in self._places.items() if math.hypot(x - cx, y - cy) < r
            )
            self._touched = next(under, None)
            pressed |= {self._touched} if self._touched else set()
            self._latched ^= {
                a.name for a in self._actions if a.latches and a.name == self._touched
            }
        elif FINGER not in keyboard.down:
            self._touched = None
        self._lean = (0.0, 0.0)
        if self._touched == "":
            cx, cy, radius = self._places[""]
            reach = max(math.hypot(x - cx, y - cy), radius * 0.6)
            self._lean = ((x - cx) / reach, (y - cy) / reach)
        return replace(
            pad,
            move=self._lean if self._touched == "" else pad.move,
            pointer=None,
            drag=pad.drag if self._touched is None else (0, 0),
            pressed=pressed,
            held=pad.held | pressed | self._down,
        )

    def draw(self, canvas: Canvas) -> None:
        canvas.show(*theme.PAGE)
        left, _, right, bottom = canvas.bounds
        if self._has_stick:
            x, y, reach = left + 116, bottom - 116, STICK_RADIUS * 0.6
            self._circle(canvas, "", x, y, STICK_RADIUS)
            knob = (x + self._lean[0] * reach, y + self._lean[1] * reach)
            canvas.disc(*knob, 32, fade(theme.WHITE, 0.5))
        for place, action in enumerate(self._actions):
            x, y = right - 76 - place % 2 * 108, bottom - 76 - place // 2 * 108
            self._circle(canvas, action.name, x, y, BUTTON_RADIUS)
            canvas.text(action.label.split()[0], x, y, 17, theme.WHITE, fit=BUTTON_RADIUS * 1.7)

    def covers(self, page: Bounds) -> list[Bounds]:
        """Return the corners of the page that the stick and the buttons lie in."""
        left, _, right, bottom = page
        across, up = min(len(self._actions), 2) * 108, math.ceil(len(self._actions) / 2) * 108
        stick = Bounds(left, bottom - 120 - STICK_RADIUS, left + 120 + STICK_RADIUS, bottom)
        buttons = Bounds(right - 20 - across, bottom - 20 - up, right, bottom)
        return [stick] * self._has_stick + [buttons] * bool(self._actions)

    def _circle(self, canvas: Canvas, name: str, x: float, y: float, radius: float) -> None:
        canvas.disc(x, y, radius, fade(theme.ACCENT if name in self._down else theme.INK, 0.5))
        canvas.disc(x, y, radius, fade(theme.WHITE, 0.45), stroke=2)
        left, top, _, _ = canvas.bounds
        scale = canvas.scale
        self._places[name] = ((x - left) * scale, (y - top) * scale, radius * scale * 1.15)
