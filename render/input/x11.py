"""pyglet's window on X11, with keys by position and a clipboard that cannot hang it."""

import time
from ctypes import byref, c_int, c_ubyte, create_string_buffer, string_at

from pyglet.libs.x11 import xlib
from pyglet.window import key
from pyglet.window.xlib import XlibWindow

from render.input.layout import NAMES, Legend

FIRST_KEYCODE = 8
"""What X11 adds to the kernel's keycode, which for the keys in `NAMES` is the scan code."""
GROUP_SHIFT = 13
"""The first bit, in a key event's state, of the XKB group: the number of the layout in use."""
USE_CORE_KEYBOARD = 0x100
CLIPBOARD_SECONDS = 1.0
LONGEST_PASTE = 4096


class NativeWindow(XlibWindow):
    def legends(self) -> dict[str, Legend]:
        state = (c_ubyte * 32)()  # An XkbStateRec, whose first byte is the group.
        xlib._lib.XkbGetState(self._x_display, USE_CORE_KEYBOARD, state)
        return {name: self._legend(code + FIRST_KEYCODE, state[0]) for code, name in NAMES.items()}

    def _legend(self, keycode: int, group: int) -> Legend:
        press = xlib.XKeyEvent(
            type=xlib.KeyPress, display=self._x_display, keycode=keycode, state=group << GROUP_SHIFT
        )
        text, symbol = create_string_buffer(32), xlib.KeySym()
        if self._x_ic:
            xlib.Xutf8LookupString(self._x_ic, press, text, len(text) - 1, byref(symbol), c_int())
        else:  # pyglet makes an input context only in a UTF-8 locale.
            xlib.XLookupString(press, text, len(text) - 1, byref(symbol), None)
        known = symbol.value if symbol.value in key._key_names else key.user_key(keycode)
        return Legend(key.symbol_string(known), text.value.decode(errors="replace"))

    def _event_text_symbol(self, ev: xlib.XEvent) -> tuple[str | None, int]:
        text, symbol = super()._event_text_symbol(ev)
        name = NAMES.get(ev.xkey.keycode - FIRST_KEYCODE)
        return text, getattr(key, name) if name else symbol

    def get_clipboard_text(self) -> str:
        """Ask the clipboard's owner, which is another program, and give up if it is silent."""
        display, window, clipboard = self._x_display, self._window, self._clipboard_atom
        assert window is not None
        if xlib.XGetSelectionOwner(display, clipboard) == window:
            return self._clipboard_str or ""
        answer = xlib.XEvent()

        def answered() -> bool:
            return bool(xlib.XCheckTypedWindowEvent(display, window, xlib.SelectionNotify, answer))

        while answered():  # Drop the answers that came too late for an earlier paste.
            pass
        xlib.XConvertSelection(
            display, clipboard, self._utf8_atom, clipboard, window, xlib.CurrentTime
        )
        deadline = time.perf_counter() + CLIPBOARD_SECONDS
        while not answered():
            if time.perf_counter() > deadline:
                return ""
            time.sleep(0.002)
        if not answer.xselection.property:
            return ""
        data, size, kind = self.get_single_property(window, clipboard, self._utf8_atom)
        text = string_at(data, min(size, LONGEST_PASTE)) if kind == self._utf8_atom else b""
        xlib.XFree(data)
        return text.decode(errors="ignore")
