"""The keyboard, mouse and gamepads. Presses are kept until a frame has read them."""

import math
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

import pyglet
from pyglet.math import Vec2

from render.input.bindings import Bindings, Side
from render.input.layout import key_label
from render.input.pad import Action, Pad

if TYPE_CHECKING:
    from pyglet.input import Controller

DEAD_ZONE = 0.2
PRESS_THRESHOLD = 0.5
"""How far a trigger or a stick must go to count as a press."""
MENU_BUTTONS = {"a": "ACCEPT", "b": "BACK", "start": "ESCAPE"}


class Device:
    """Named buttons that go down and up."""

    label = ""
    side: Side = ""

    def __init__(self) -> None:
        self.down: set[str] = set()
        self.just_pressed: set[str] = set()

    def press(self, name: str) -> None:
        self.down.add(name)
        self.just_pressed.add(name)

    def release(self, name: str) -> None:
        self.down.discard(name)

    def end_frame(self) -> None:
        self.just_pressed.clear()

    def pad(self, actions: Sequence[Action], bindings: Bindings, seconds: float) -> Pad:
        raise NotImplementedError

    def prompt(self, action: Action, bindings: Bindings) -> str:
        """Name what to press for an action."""
        keys = bindings.get(action.name, action.keys)
        return key_label(keys[0]) if keys else "unbound"

    def holds(self, menu_key: str) -> bool:
        return menu_key in self.down

    def _actions(self, bound: Bindings) -> tuple[frozenset[str], frozenset[str]]:
        """Return the actions just pressed, and the actions held. The second includes the first."""
        pressed = frozenset(
            name for name, keys in bound.items() if self.just_pressed.intersection(keys)
        )
        return pressed, pressed | {name for name, keys in bound.items() if self.down & set(keys)}


class Keyboard(Device):
    """The keyboard and the mouse, which one person uses together."""

    label = "Keyboard and mouse"

    def __init__(self) -> None:
        super().__init__()
        self.pointer: tuple[float, float] | None = None
        self.drag, self.wheel = (0.0, 0.0), 0.0
        self._clicked_at: tuple[float, float] | None = None

    def press(self, name: str) -> None:
        super().press(name)
        if name.startswith("MOUSE_"):
            self._clicked_at = self.pointer

    @property
    def aimed_at(self) -> tuple[float, float] | None:
        """The pointer; or in the frame of a click, where it was then, as it may have moved on."""
        clicked = any(name.startswith("MOUSE_") for name in self.just_pressed)
        return self._clicked_at if clicked and self._clicked_at else self.pointer

    def end_frame(self) -> None:
        super().end_frame()
        self.drag, self.wheel = (0.0, 0.0), 0.0

    def pad(self, actions: Sequence[Action], bindings: Bindings, seconds: float) -> Pad:
        pressed, held = self._actions({a.name: bindings.get(a.name, a.keys) for a in actions})
        move = _move(held)
        return Pad(move, (0, 0), self.aimed_at, self.drag, pressed, held, seconds, wheel=self.wheel)


class LetterKeys(Keyboard):
    """The left half of a shared keyboard. It has the mouse too, unless actions have `shared`."""

    label, side = "Letter keys", "/left"

    def __init__(self, keyboard: Keyboard) -> None:
        super().__init__()
        self._keyboard = keyboard
        self.down, self.just_pressed = keyboard.down, keyboard.just_pressed

    def pad(self, actions: Sequence[Action], bindings: Bindings, seconds: float) -> Pad:
        whole = self._keyboard
        self.pointer, self.drag, self.wheel = whole.aimed_at, whole.drag, whole.wheel
        if any(action.shared for action in actions):
            self.pointer = None
        return super().pad(actions, bindings, seconds)


class ArrowKeys(Device):
    """The right half of a shared keyboard."""

    label, side = "Arrow keys", "/right"

    def __init__(self, keyboard: Keyboard) -> None:
        super().__init__()
        self.down, self.just_pressed = keyboard.down, keyboard.just_pressed

    def pad(self, actions: Sequence[Action], bindings: Bindings, seconds: float) -> Pad:
        pressed, held = self._actions(bindings)
        return Pad(_move(held), pressed=pressed, held=held, seconds=seconds)


def _move(held: frozenset[str]) -> tuple[float, float]:
    return ("right" in held) - ("left" in held), ("down" in held) - ("up" in held)


class Gamepad(Device):
    """Handles the events of one of pyglet's controllers. `on_menu` gets its menu keys."""

    def __init__(self, label: str, on_menu: Callable[["Gamepad", str], None]) -> None:
        super().__init__()
        self.label = label
        self._on_menu = on_menu
        self._sticks = {"leftstick": (0.0, 0.0), "rightstick": (0.0, 0.0), "dpad": (0.0, 0.0)}
        self._menu_direction = ""

    def on_button_press(self, _: object, button: str) -> None:
        self.press(button)
        self._on_menu(self, MENU_BUTTONS.get(button, ""))

    def on_button_release(self, _: object, button: str) -> None:
        self.release(button)

    def on_trigger_motion(self, source: object, trigger: str, value: float) -> None:
        if value < PRESS_THRESHOLD:
            self.release(trigger)
        elif trigger not in self.down:
            self.on_button_press(source, trigger)

    def on_dpad_motion(self, source: object, vector: Vec2) -> None:
        self.on_stick_motion(source, "dpad", vector)

    def on_stick_motion(self, _: object, stick: str, vector: Vec2) -> None:
        x, y = vector.x, -vector.y
        power = math.hypot(x, y)
        scale = max(0, min(power, 1) - DEAD_ZONE) / (1 - DEAD_ZONE) / (power or 1)
        self._sticks[stick] = (x * scale, y * scale)
        if stick != "rightstick":
            way = ("LEFT", "RIGHT")[x > 0] if abs(x) > abs(y) else ("UP", "DOWN")[y > 0]
            leaning = way if power > PRESS_THRESHOLD else ""
            if leaning and leaning != self._menu_direction:
                self._on_menu(self, leaning)
            self._menu_direction = leaning

    def pad(self, actions: Sequence[Action], bindings: Bindings, seconds: float) -> Pad:
        pressed, held = self._actions({action.name: action.buttons for action in actions})
        move = self._sticks["dpad" if any(self._sticks["dpad"]) else "leftstick"]
        return Pad(move, self._sticks["rightstick"], None, (0, 0), pressed, held, seconds)

    def prompt(self, action: Action, bindings: Bindings) -> str:
        return action.buttons[0].capitalize() if action.buttons else "unbound"

    def holds(self, menu_key: str) -> bool:
        return menu_key == self._menu_direction


@cache
def _say_once(problem: str) -> None:
    print(f"backcourt: {problem}", file=sys.stderr)


class Devices:
    """The keyboard and every gamepad that is plugged in. `latest` is the device used last."""

    def __init__(self, on_menu: Callable[[str], None]) -> None:
        self.keyboard = Keyboard()
        self.halves = (LetterKeys(self.keyboard), ArrowKeys(self.keyboard))
        self.gamepads: dict[object, Gamepad] = {}
        self.latest: Device = self.keyboard
        self._on_menu = on_menu
        try:
            self._watcher = pyglet.input.ControllerManager()  # This imports the system's library.
            controllers = self._watcher.get_controllers()
        except Exception as error:  # Each platform and library raises its own class.
            if getattr(error, "filename", None) != "/dev/input":  # Linux, with no devices at all.
                _say_once(f"gamepads will not work: {str(error) or type(error).__name__}")
            return
        self._watcher.push_handlers(on_connect=self.plug_in, on_disconnect=self.unplug)
        for controller in controllers:
            self.plug_in(controller)

    @property
    def all(self) -> list[Device]:
        return [self.keyboard, *self.halves, *self.gamepads.values()]

    def plug_in(self, controller: "Controller") -> None:
        try:
            controller.open()
        except (pyglet.input.DeviceException, OSError):  # No permission, or it is gone again.
            return
        self.gamepads[controller] = gamepad = Gamepad(controller.name or "Gamepad", self._used)
        controller.push_handlers(gamepad)

    def unplug(self, controller: "Controller") -> None:
        if self.gamepads.pop(controller, None) is self.latest:
            self.latest = self.keyboard

    def end_frame(self) -> None:
        for device in self.all:
            device.end_frame()

    def _used(self, gamepad: Gamepad, menu_key: str) -> None:
        self.latest = gamepad
        if menu_key:
            self._on_menu(menu_key)
