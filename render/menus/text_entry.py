"""Typing a line of text."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from unicodedata import bidirectional

from pyglet.window import key

from render import theme
from render.drawing.canvas import Canvas
from render.drawing.color import fade
from render.input.devices import Gamepad
from render.menus import virtual_keyboard
from render.menus.keys import CANCEL, STEPS, SUBMIT, TURNS
from render.menus.line_editor import GRAPHEME, LineEditor
from render.window import Screen, Window

MARGIN = 16
DOUBLE_CLICK_SECONDS = 0.4
MOTIONS = {"Left": key.MOTION_LEFT, "Right": key.MOTION_RIGHT, "Erase": key.MOTION_BACKSPACE}


class TextEntry(Screen):
    """A screen that closes and then calls `submit` with the text. On `refusal`, it opens again."""

    takes_text = True
    x, y, width, size = 640.0, 300.0, 900.0, 24.0

    def __init__(
        self,
        window: Window,
        prompt: str,
        submit: Callable[[str], object],
        *,
        text: str = "",
        longest: int = 400,
        refusal: type[Exception] = ValueError,
        secret: bool = False,
    ) -> None:
        super().__init__(window)
        self.prompt, self.line, self.problem = prompt, LineEditor(text, longest), ""
        self._submit, self._refusal, self._secret = submit, refusal, secret
        self._time, self._clicked = 0.0, (-math.inf, 0)
        """The screen's age in seconds; and the age and the cursor at the last click on the text."""
        self._first = 0
        """The index of the first character in view."""
        self._dragging = False
        self._keys = virtual_keyboard.VirtualKeyboard()
        self._keys_asked = window.preferences.values.touch_controls

    @property
    def text(self) -> str:
        return self.line.text

    @property
    def _by_gamepad(self) -> bool:
        return isinstance(self.window.devices.latest, Gamepad)

    @property
    def _keys_shown(self) -> bool:
        return self._keys_asked or self._by_gamepad

    def on_text(self, text: str) -> None:
        if text := text if self.line.selection.start else text.lstrip():
            self.line.insert(text)

    def on_motion(self, motion: int, select: bool) -> None:
        self.line.move(motion, select=select)

    def on_shortcut(self, letter: str) -> None:
        line, native = self.line, self.window.native
        if letter == "A":
            line.select_all()
        elif letter == "V":
            self.window.on_text(" ".join(native.get_clipboard_text().split()))
        elif letter == "BACKSPACE":
            line.erase(key.MOTION_PREVIOUS_WORD)
        elif letter in ("C", "X") and self.text[line.selection] and not self._secret:
            native.set_clipboard_text(self.text[line.selection])
            if letter == "X":
                line.insert("")

    def on_key(self, name: str) -> None:
        if name in CANCEL:
            self.window.pop()
        elif name == "MOUSE_LEFT":
            self._click()
        elif name == "ACCEPT":
            self._press(self._keys.selected)
        elif self._by_gamepad:
            self._keys.step(TURNS.get(name, 0), STEPS.get(name, 0))
        elif name in SUBMIT:
            self._accept()

    def _press(self, label: str) -> None:
        """Act on a key of the keyboard on the screen."""
        if label in MOTIONS:
            self.line.move(MOTIONS[label])
        elif label == "Shift":
            self._keys.shifted = not self._keys.shifted
        elif label == "Cancel":
            self.window.pop()
        elif label == "Done":
            self._accept()
        else:
            self.on_text(" " if label == "Space" else label)

    def _accept(self) -> None:
        self.window.pop()
        try:
            self._submit(self.text.strip())
        except self._refusal as error:
            self.problem = str(error)
            self.window.push(self)

    def _click(self) -> None:
        x, y = self.pointer()
        if self._keys_shown and self._keys.select_at(x, y):
            self._press(self._keys.selected)
        elif abs(x - self.x) > self.width / 2 or abs(y - self.y) > self.size * 1.1:
            return
        elif x > self._left + self._room + MARGIN / 2:
            self._keys_asked = not self._keys_asked
        else:
            shifted = not self.window.devices.keyboard.down.isdisjoint(("LSHIFT", "RSHIFT"))
            self.line.place(self._stop_at(x), select=shifted)
            (when, where), self._clicked = self._clicked, (self._time, self.line.cursor)
            self._dragging = where != self.line.cursor or self._time > when + DOUBLE_CLICK_SECONDS
            if not self._dragging:
                self.line.select_word()

    def on_pointer(self) -> None:
        if self._dragging:
            self.line.place(self._stop_at(self.pointer()[0]), select=True)
        elif self._keys_shown:
            self._keys.select_at(*self.pointer())

    def on_release(self) -> None:
        self._dragging = False

    def update(self, seconds: float) -> None:
        self._time += seconds

    @property
    def _left(self) -> float:
        return self.x - self.width / 2 + MARGIN

    @property
    def _room(self) -> float:
        """The width for text, which ends before the button that shows the keyboard."""
        return self.width - 2 * MARGIN - self.size * 1.8

    def _shown(self, start: int, stop: int) -> str:
        part = self.text[start:stop]
        return "•" * len(GRAPHEME.findall(part)) if self._secret else part

    def _measure(self, start: int, stop: int) -> float:
        return self.window.canvas.measure(self._shown(start, stop), self.size, bold=False)

    @property
    def _right_to_left(self) -> bool:
        kinds = set(map(bidirectional, self._shown(0, len(self.text))))
        return "L" not in kinds and not kinds.isdisjoint(("R", "AL"))

    def _x_of(self, stop: int) -> float:
        along = self._measure(self._first, stop) - self._measure(stop, self._first)
        return self._left + (self._room - along if self._right_to_left else along)

    def _stop_at(self, x: float) -> int:
        stops, way = self.line.stops, -1 if self._right_to_left else 1
        after = bisect_left(stops, x * way, key=lambda stop: self._x_of(stop) * way)
        return min(stops[max(after - 1, 0) : after + 1], key=lambda stop: abs(self._x_of(stop) - x))

    def _scroll(self) -> int:
        """Bring the cursor into view, and return the index after the last character in view."""
        stops, cursor, room = self.line.stops, self.line.cursor, self._room

        def first_to_show(end: int) -> int:
            return bisect_left(stops, -room, key=lambda start: -self._measure(start, end))

        first = min(bisect_left(stops, min(self._first, cursor)), first_to_show(len(self.text)))
        self._first = start = stops[max(first, first_to_show(cursor))]
        return stops[bisect_right(stops, room, key=lambda end: self._measure(start, end)) - 1]

    def draw(self, canvas: Canvas) -> None:
        canvas.show(*theme.PAGE)
        canvas.fill(fade(theme.INK, 0.84))
        canvas.text(self.prompt, self.x, self.y - 76, 34, theme.WHITE, fit=1200)
        if not self._keys_shown:
            keys = [("Enter", "Accept"), ("Ctrl V", "Paste"), ("Esc", "Back")]
            theme.prompts(canvas, keys, self.y + 170)
        theme.paragraph(canvas, self.problem, self.y + 54, theme.BAD)
        self.draw_field(canvas)

    def draw_field(self, canvas: Canvas) -> None:
        y, size, height = self.y, self.size, self.size * 2.2
        canvas.box(self.x, y, self.width, height, theme.RAISED, corner=10)
        canvas.box(self.x, y, self.width, height, theme.ACCENT, corner=10, stroke=2)
        last, selection = self._scroll(), self.line.selection
        if self.text[selection]:
            a, b = map(self._x_of, (max(selection.start, self._first), min(selection.stop, last)))
            canvas.box((a + b) / 2, y, abs(b - a), size * 1.4, fade(theme.ACCENT, 0.5))
        left, shown = min(map(self._x_of, (self._first, last))), self._shown(self._first, last)
        canvas.text(shown, left, y, size, theme.WHITE, align="left", bold=False)
        if self._time % 1 < 0.7:
            canvas.box(self._x_of(self.line.cursor), y, 2, size * 1.2, theme.WHITE)
        x = self.x + self.width / 2 - size * 1.3
        canvas.box(x, y, size * 1.4, size, theme.MUTED, corner=3, stroke=1.5)
        for dot in (-0.35, 0, 0.35):
            canvas.disc(x + dot * size, y - size * 0.15, size * 0.08, theme.MUTED)
        canvas.box(x, y + size * 0.2, size * 0.8, size * 0.1, theme.MUTED)
        if self._keys_shown:
            self._keys.top = 450 if y < 400 else y - 50 - virtual_keyboard.HEIGHT
            self._keys.draw(canvas)
