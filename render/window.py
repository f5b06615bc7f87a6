"""The window, and the stack of screens that it shows."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from unicodedata import category

import pyglet
from pyglet import gl
from pyglet.window import key, mouse

from ecs.internal import naming_errors
from render import theme
from render.audio.speaker import OnScreen, Speaker
from render.drawing.canvas import Canvas
from render.input import layout
from render.input.devices import Devices
from render.input.native import NativeWindow
from render.input.pad import MOUSE_BUTTONS
from render.preferences import PreferenceFile

FASTEST_FRAME = 1 / 165
REPEAT_AFTER, REPEAT_EVERY = 0.4, 0.06
NOWHERE = (-1e9, -1e9)


class NoDisplayError(Exception):
    """No window can be opened on this machine."""


class Screen:
    """One layer of a window's stack, such as a match or a menu.

    Every screen is updated. The topmost opaque screen and the screens above it are drawn. Only the
    top screen gets `on_key`, with the name of a key or mouse button, or a gamepad's ACCEPT or BACK.
    """

    opaque = False
    hides_cursor = False
    takes_text = False

    def __init__(self, window: "Window") -> None:
        self.window = window

    @property
    def on_top(self) -> bool:
        return self.window.screens[-1:] == [self]

    def pointer(self) -> tuple[float, float]:
        """Return where the pointer is on `theme.PAGE`, which the canvas then shows."""
        canvas = self.window.canvas
        canvas.show(*theme.PAGE)
        return canvas.locate(*self.window.devices.keyboard.pointer or NOWHERE)

    def showing_errors(self) -> AbstractContextManager[object]:
        """Return a context that may catch an error from any screen, while this one is open."""
        return nullcontext()

    def update(self, seconds: float) -> None: ...
    def draw(self, canvas: Canvas) -> None: ...
    def on_key(self, name: str) -> None: ...
    def on_text(self, text: str) -> None: ...
    def on_pointer(self) -> None: ...
    def on_wheel(self, notches: float) -> None: ...

    def on_release(self) -> None:
        """The left mouse button or a finger has been lifted."""

    def on_repeat(self, name: str) -> None:
        """UP or DOWN is still held, on the keyboard or a gamepad."""

    def on_motion(self, motion: int, select: bool) -> None:
        """A key that is one of pyglet's text motions was pressed, or repeats."""

    def on_shortcut(self, letter: str) -> None:
        """A key was pressed with Ctrl, or Command on macOS, in a screen that `takes_text`."""

    def on_away(self) -> None:
        """The window has lost the focus, or been minimised."""

    def question_before_quitting(self) -> "Screen | None":
        """Return what to ask first, if closing the window now would cost other people something."""
        return None

    def on_close(self) -> None:
        """The screen has left the stack."""


class Window:
    def __init__(
        self,
        preferences: PreferenceFile,
        size: tuple[int, int] = (1280, 720),
        name: str = "Backcourt",
    ) -> None:
        self.preferences = preferences
        self.screens: list[Screen] = []
        self.frame_rate = 0.0
        self._hidden = self._leaving = False
        self._screenshot: Path | None = None
        self._question: Screen | None = None
        self._held, self._repeat_in = "", 0.0
        """The UP or DOWN that the top screen was last sent, and the seconds until it repeats."""
        try:
            config = gl.Config(major_version=3, minor_version=3, double_buffer=True, depth_size=24)  # type: ignore[abstract]
            self.native = NativeWindow(*size, name, resizable=True, config=config)
        except Exception as error:  # Each platform and missing library raises its own class.
            raise NoDisplayError(str(error) or type(error).__name__) from error
        self.native.set_minimum_size(320, 180)
        self._read_layout()
        preferences.upgrade(layout.key_with_symbol)
        self.canvas = Canvas()
        self.speaker = Speaker(
            lambda: (preferences.values.volume / 100) ** 2,
            lambda: (preferences.values.music_volume / 100) ** 2,
            lambda: (preferences.values.ambience_volume / 100) ** 2,
        )
        self.on_screen = OnScreen()
        """The match that this frame shows, and its sound. A match's screen sets it in `draw`."""
        self.devices = Devices(self._send_key)
        self.native.push_handlers(self)
        self._cursor_hidden = False
        if preferences.values.full_screen:
            self.native.set_fullscreen(True)

    def run(self) -> None:
        """Show the screens until none is left, or the window is closed."""
        pyglet.clock.schedule_interval(self.frame, FASTEST_FRAME)
        try:
            pyglet.app.run(None)
        finally:
            pyglet.clock.unschedule(self.frame)
            self.close()

    def close(self) -> None:
        self.unwind(0)
        self.speaker.close()
        self.native.close()

    def push(self, screen: Screen) -> None:
        self.screens.append(screen)
        self._held = ""
        self.devices.end_frame()  # So that the new screen does not read the press that opened it.

    def pop(self) -> None:
        self.unwind(len(self.screens) - 1)

    def unwind(self, depth: int) -> None:
        """Close screens from the top until `depth` are left."""
        while len(self.screens) > max(depth, 0):
            self.screens.pop().on_close()
        self.devices.end_frame()

    def quit(self, screenshot: Path | None = None) -> None:
        """End after this frame, which is saved as a PNG if a path is given."""
        self._screenshot = screenshot
        pyglet.app.exit()

    def set_full_screen(self, full: bool) -> None:
        self.preferences.values.full_screen = full
        self.preferences.save()
        self.native.set_fullscreen(full)
        self.devices.keyboard.down.clear()

    def frame(self, seconds: float) -> None:
        if seconds > 0:
            self.frame_rate += (1 / seconds - self.frame_rate) * min(seconds * 3, 1)
        if self._leaving and self.screens:
            self.screens[-1].on_away()
        self._leaving = False
        self._repeat(seconds)
        for screen in list(self.screens):
            if screen in self.screens:  # An earlier screen's update may have closed it.
                with self._showing_errors():
                    screen.update(seconds)
        self.devices.end_frame()
        size = self.native.get_framebuffer_size()
        if not self.screens:
            self.quit()
        elif self._screenshot or (min(size) > 0 and not self._hidden):
            self._draw(size)

    @contextmanager
    def _showing_errors(self) -> Iterator[None]:
        with ExitStack() as contexts:
            for screen in self.screens:
                contexts.enter_context(screen.showing_errors())
            yield

    def _repeat(self, seconds: float) -> None:
        if self._held and self.screens and self.devices.latest.holds(self._held):
            self._repeat_in -= min(seconds, REPEAT_EVERY)
            if self._repeat_in <= 0:
                self._repeat_in = REPEAT_EVERY
                self.screens[-1].on_repeat(self._held)

    def _draw(self, size: tuple[int, int]) -> None:
        self.native.switch_to()
        gl.glViewport(0, 0, *size)
        self.native.clear()
        self.canvas.begin(*size)
        first = max((place for place, each in enumerate(self.screens) if each.opaque), default=0)
        self.on_screen = OnScreen()
        for screen in self.screens[first:]:
            with self._showing_errors():
                screen.draw(self.canvas)
        self.speaker._follow(self.on_screen)
        self.canvas.flush()
        if self._screenshot:
            self.save_screenshot(self._screenshot)
            self._screenshot = None
        if self._cursor_hidden != self.screens[-1].hides_cursor:
            self._cursor_hidden = not self._cursor_hidden
            self.native.set_mouse_visible(not self._cursor_hidden)
        self.native.flip()  # type: ignore[no-untyped-call]

    def save_screenshot(self, path: Path) -> None:
        width, height = self.canvas.pixels
        pixels = (gl.GLubyte * (3 * width * height))()
        gl.glPixelStorei(gl.GL_PACK_ALIGNMENT, 1)
        gl.glReadPixels(0, 0, width, height, gl.GL_RGB, gl.GL_UNSIGNED_BYTE, pixels)
        with naming_errors(path), path.open("wb") as file:
            pyglet.image.ImageData(width, height, "RGB", bytes(pixels)).save("picture.png", file)

    def _read_layout(self) -> None:
        """Read the keyboard's layout, on focus and each key: pyglet has no event for a change."""
        layout.legends = self.native.legends()

    def _send_key(self, name: str) -> None:
        self._held, self._repeat_in = name if name in ("UP", "DOWN") else "", REPEAT_AFTER
        if self.screens:
            with self._showing_errors():
                self.screens[-1].on_key(name)

    def _press(self, name: str) -> None:
        self.devices.latest = self.devices.keyboard
        self.devices.keyboard.press(name)
        self._send_key(name)

    def _point(self, x: float, y: float) -> None:
        width, height = self.native.get_framebuffer_size()
        self.devices.keyboard.pointer = (
            x * width / max(self.native.width, 1),
            height - y * height / max(self.native.height, 1),
        )
        if self.screens:
            self.screens[-1].on_pointer()

    # pyglet's events.

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        self._read_layout()
        name = key.symbol_string(symbol)
        # Windows reports AltGr, which types letters, as Ctrl with Alt.
        accelerated = modifiers & key.MOD_ACCEL and not modifiers & key.MOD_ALT
        shortcut = layout.shortcut_letter(name) if accelerated else ""
        if symbol == key.INSERT:
            shortcut = "V" if modifiers & key.MOD_SHIFT else shortcut and "C"
        if symbol == key.F11:
            self.set_full_screen(not self.native.fullscreen)
        elif shortcut and self.screens and self.screens[-1].takes_text:
            self.screens[-1].on_shortcut(shortcut)
        else:
            self._press(name)
        return True  # Left unhandled, Esc makes pyglet close the window.

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self.devices.keyboard.release(key.symbol_string(symbol))

    def on_text(self, text: str) -> None:
        if self.screens:
            self.screens[-1].on_text("".join(c for c in text if category(c) not in ("Cc", "Cs")))

    def on_text_motion(self, motion: int) -> None:
        if self.screens:
            self.screens[-1].on_motion(motion, False)

    def on_text_motion_select(self, motion: int) -> None:
        if self.screens:
            self.screens[-1].on_motion(motion, True)

    def on_mouse_scroll(self, x: float, y: float, across: float, notches: float) -> None:
        self._point(x, y)
        self.devices.keyboard.wheel += notches
        if self.screens:
            self.screens[-1].on_wheel(notches)

    def on_mouse_motion(self, x: float, y: float, dx: float, dy: float) -> None:
        self._point(x, y)

    def on_mouse_drag(self, x: float, y: float, *_: float) -> None:
        keyboard = self.devices.keyboard
        before = keyboard.pointer
        self._point(x, y)
        if before and keyboard.pointer:
            dx, dy = (now - then for now, then in zip(keyboard.pointer, before, strict=True))
            keyboard.drag = (keyboard.drag[0] + dx, keyboard.drag[1] + dy)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self._point(x, y)
        self._press(MOUSE_BUTTONS.get(button, f"MOUSE_{button}"))

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.devices.keyboard.release(MOUSE_BUTTONS.get(button, f"MOUSE_{button}"))
        if button == mouse.LEFT:
            for screen in list(self.screens):  # A screen may have been covered since the press.
                if screen in self.screens:
                    with self._showing_errors():
                        screen.on_release()

    def on_deactivate(self) -> None:
        self.devices.keyboard.down.clear()
        # On X11, pyglet would swallow the next press of a key that is let go while we are away.
        getattr(self.native, "pressed_keys", set()).clear()
        self._leaving = True

    def on_activate(self) -> None:
        self._leaving = False  # X11 takes the focus away and gives it back as a window opens.
        self._read_layout()

    def on_hide(self) -> None:
        self._hidden = True
        self.on_deactivate()

    def on_show(self) -> None:
        self._hidden = False

    def on_close(self) -> bool:
        questions = (screen.question_before_quitting() for screen in self.screens)
        if self._question not in self.screens and (question := next(filter(None, questions), None)):
            self._question = question
            self.push(question)
        else:
            self.quit()
        return True
