"""A game's panel during a match, which takes its own clicks and keys and leaves the others."""

from render import Pad, Panel
from render.input.bindings import Bindings
from render.input.devices import Device, Gamepad
from render.menus.keys import CANCEL
from render.menus.panel import PanelMenu
from render.window import Window

DIRECTIONS = ("up", "left", "down", "right")


class MatchPanel(PanelMenu):
    """One seat's panel. It is not on the window's stack: the match's presenter drives it."""

    on_top = True

    def __init__(self, window: Window, panel: Panel) -> None:
        super().__init__(window)
        self.show(panel)
        self.focused = False
        """Whether the seat's keys or gamepad work the panel, and not the game."""
        self.last_key = ""
        """The window's latest key, if this panel took it. Only such a key repeats here."""
        self.pressed = False
        """Whether the mouse button went down on the panel, and is still down."""

    def cancel(self) -> None:
        self.focused = False

    def take_click(self, name: str) -> bool:
        """Act on a mouse button if it is over the panel, and tell whether it is."""
        if not self.under_pointer:
            return False
        self.pressed |= name == "MOUSE_LEFT"
        self.on_key(name)
        return True

    def on_release(self) -> None:
        self.pressed = False
        super().on_release()

    def take_key(self, name: str, device: Device, bindings: Bindings) -> bool:
        """Act on a key if it is from the panel's own person, and tell whether it is."""
        sender = self.window.devices.latest
        if not self.focused:
            return False
        if isinstance(sender, Gamepad) or isinstance(device, Gamepad):
            if sender is device:
                self.on_key(name)
            return sender is device
        action = next((action for action, keys in bindings.items() if name in keys), None)
        if action == self.panel.action:
            self.cancel()
        elif action in DIRECTIONS:
            self.on_key(action.upper())
        elif device is sender or name in CANCEL:
            self.on_key(name)
        elif action:  # Half of a keyboard has no Enter of its own.
            self.on_key("ACCEPT")
        else:
            return False
        return True

    def filtered(self, pad: Pad) -> Pad:
        """Return what the game gets of its seat's pad. The panel's action moves the focus."""
        if self.panel.action in pad.pressed:
            self.focused = not self.focused
        elif not self.focused:
            return pad
        return Pad(pointer=pad.pointer, seconds=pad.seconds)
