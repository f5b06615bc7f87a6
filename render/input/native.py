"""The system's window, whose key events name keys by position. macOS names them by their label."""

import sys
from typing import Any

import pyglet.window
from pyglet.window import key

from render.input import layout
from render.input.layout import NAMES, Legend

CANCEL_TERMINATION, TERMINATE_NOW = 0, 1
"""Cocoa's NSApplicationTerminateReply."""


def answer_quit_request() -> int:
    """Treat macOS's Quit as a click on each window's close button, which may ask a question.

    Left alone, Cocoa would end the process at once, and no screen would be closed.
    """
    windows = list(pyglet.app.windows)
    for window in windows:
        window.dispatch_event("on_close")
    return CANCEL_TERMINATION if windows else TERMINATE_NOW


if sys.platform == "win32":
    from pyglet.libs.win32 import _user32
    from pyglet.libs.win32.winkey import chmap, keymap

    SCAN_CODE_TO_KEY, KEY_TO_CHARACTER = 1, 2

    class NativeWindow(pyglet.window.Window):
        def legends(self) -> dict[str, Legend]:
            return {name: self._legend(code) for code, name in NAMES.items()}

        def _legend(self, scan_code: int) -> Legend:
            virtual = _user32.MapVirtualKeyW(scan_code, SCAN_CODE_TO_KEY)
            character = _user32.MapVirtualKeyW(virtual, KEY_TO_CHARACTER)
            symbol = keymap.get(virtual) or chmap.get(character) or key.user_key(virtual)
            return Legend(key.symbol_string(symbol), chr(character & 0xFFFF).strip("\0"))

        def dispatch_event(self, event: str, *details: Any) -> None:
            if event in ("on_key_press", "on_key_release"):
                name = layout.key_with_symbol(key.symbol_string(details[0]))
                details = (getattr(key, name, details[0]), *details[1:])
            super().dispatch_event(event, *details)

elif sys.platform == "darwin":
    from pyglet.app.cocoa import _AppDelegate_Implementation

    @_AppDelegate_Implementation._AppDelegate.method("Q@")
    def applicationShouldTerminate_(delegate: object, sender: object) -> int:  # noqa: N802
        return answer_quit_request()

    class NativeWindow(pyglet.window.Window):
        def legends(self) -> dict[str, Legend]:
            return {}

else:
    from render.input.x11 import NativeWindow

__all__ = ["NativeWindow"]
