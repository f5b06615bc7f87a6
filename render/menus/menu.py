"""Menus that work by keyboard, gamepad, mouse and touch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ecs import Array
from render import synth, theme
from render.drawing.canvas import Canvas
from render.drawing.color import fade
from render.window import Screen, Window

ACCEPT = ("ENTER", "RETURN", "NUM_ENTER", "SPACE", "ACCEPT")
CANCEL = ("ESCAPE", "BACK")
STEPS = {"UP": -1, "W": -1, "DOWN": 1, "S": 1, "TAB": 1}
TURNS = {"LEFT": -1, "A": -1, "RIGHT": 1, "D": 1}


def click() -> Array:
    return synth.shaped(synth.tone(880, 0.05)) * 0.25


@dataclass(frozen=True)
class Item:
    """A menu's row. Accepting it calls `choose`. Changing its `value` calls `turn` with -1 or 1."""

    label: str
    choose: Callable[[], object] | None = None
    value: str = ""
    turn: Callable[[int], object] | None = None


class Menu(Screen):
    """A column of items under a heading. Subclasses give `items`, which is asked every frame."""

    heading = ""
    x, top, width, row_height = 640.0, 200.0, 520.0, 56.0

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.selected = self._page = 0

    def items(self) -> Sequence[Item]:
        raise NotImplementedError

    def note(self) -> str:
        """Return a few words to show under the items."""
        return ""

    def paged(self, rows: Sequence[Item], most: int) -> Sequence[Item]:
        """Return the rows; or if they are more than `most`, one page, under an item to turn it."""
        pages = math.ceil(len(rows) / most)
        if pages < 2:
            return rows
        page = self._page % pages
        turner = Item("Page", None, f"{page + 1} of {pages}", self._turn_page)
        return [turner, *rows[page * most :][:most]]

    def _turn_page(self, way: int) -> None:
        self._page += way

    def cancel(self) -> None:
        self.window.pop()

    def draw_behind(self, canvas: Canvas) -> None:
        canvas.fill(fade(theme.INK, 0.84))
        canvas.text(self.heading, self.x, self.top - 78, 44, theme.WHITE, fit=1100)

    def draw(self, canvas: Canvas) -> None:
        if not self.on_top:
            return
        canvas.show(*theme.PAGE)
        self.draw_behind(canvas)
        items = self.items()
        self.selected = min(self.selected, len(items) - 1)
        for place, item in enumerate(items):
            self._draw_item(canvas, item, self.top + place * self.row_height, place)
        below = self.top + len(items) * self.row_height
        theme.paragraph(canvas, self.note(), below, theme.WHITE)

    def _draw_item(self, canvas: Canvas, item: Item, y: float, place: int) -> None:
        lit = place == self.selected
        fill, ink = (theme.ACCENT, theme.INK) if lit else (fade(theme.RAISED, 0.9), theme.WHITE)
        canvas.box(self.x, y, self.width, self.row_height - 8, fill, corner=10)
        size, left, right = self.row_height * 0.38, self.x - self.width / 2, self.x + self.width / 2
        if not item.value:
            canvas.text(item.label, self.x, y, size, ink, fit=self.width - 40)
            return
        room = self._value_width()
        canvas.text(item.label, left + 20, y, size, ink, align="left", fit=self.width - room - 30)
        canvas.text(item.value, right - room / 2, y, size, ink, bold=False, fit=room - 70)
        if item.turn:
            for tip, back in ((right - room + 16, 6), (right - 16, -6)):
                canvas.line(tip, y, tip + back, y - 6, 2.5, ink)
                canvas.line(tip, y, tip + back, y + 6, 2.5, ink)

    def _value_width(self) -> float:
        return self.width * 0.46

    def on_key(self, name: str) -> None:
        items = self.items()
        item = items[min(self.selected, len(items) - 1)]
        if name in STEPS:
            self.selected = (self.selected + STEPS[name]) % len(items)
        elif name in TURNS and item.turn:
            item.turn(TURNS[name])
        elif name in CANCEL:
            self.cancel()
        elif name in ACCEPT:
            self._accept(item, 1)
        elif name == "MOUSE_LEFT" and (under := self._under_pointer()):
            self.selected, x = under
            from_right = self.x + self.width / 2 - x
            on_left_arrow = self._value_width() / 2 < from_right < self._value_width()
            self._accept(items[self.selected], -1 if on_left_arrow else 1)
        else:
            return
        self.window.speaker.play(click)

    def _accept(self, item: Item, way: int) -> None:
        if item.choose:
            item.choose()
        elif item.turn:
            item.turn(way)

    def on_pointer(self) -> None:
        if under := self._under_pointer():
            self.selected = under[0]

    def _under_pointer(self) -> tuple[int, float] | None:
        """Return the item under the pointer, and the pointer's x on the page."""
        pointer, canvas = self.window.devices.keyboard.pointer, self.window.canvas
        if pointer is None:
            return None
        canvas.show(*theme.PAGE)
        x, y = canvas.locate(*pointer)
        place = round((y - self.top) / self.row_height)
        inside = abs(x - self.x) < self.width / 2 and 0 <= place < len(self.items())
        return (place, x) if inside else None
