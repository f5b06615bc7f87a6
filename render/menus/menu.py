"""Menus that work by keyboard, gamepad, mouse and touch."""

from collections.abc import Sequence
from dataclasses import dataclass

from ecs import Array
from render import synth, theme
from render.drawing.canvas import Canvas
from render.drawing.color import Color, fade
from render.menus.items import Item
from render.menus.keys import ACCEPT, CANCEL, STEPS, TURNS
from render.menus.text_entry import TextEntry
from render.window import Screen, Window

__all__ = ["Item", "Menu"]

BAR_ROOM = 16
"""The width, to the right of the rows, that belongs to the scroll bar."""


def click() -> Array:
    return synth.shaped(synth.tone(880, 0.05)) * 0.25


@dataclass
class Press:
    """The mouse button or a finger, while it is down on a menu."""

    place: int | None
    """The item that a release will choose. None once the press has become a drag."""
    y: float
    scroll: float
    on_bar: bool


class Menu(Screen):
    """A column of items under a heading. Subclasses give `items`, which is asked every frame.

    `top` is the middle of the first row. If the rows would pass `bottom`, they scroll, but for the
    last `pinned`, which stay in view.
    """

    heading = ""
    x, top, bottom, width, row_height = 640.0, 200.0, 690.0, 520.0, 56.0
    pinned = 0
    lit = True
    """Whether the selected row is highlighted."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.selected = self._followed = 0
        self._scroll = 0.0
        """How many rows are hidden above the first."""
        self._press: Press | None = None

    def items(self) -> Sequence[Item]:
        raise NotImplementedError

    def note(self) -> str:
        """Return a few words to show under the items."""
        return ""

    def cancel(self) -> None:
        self.window.pop()

    def _span(self, count: int) -> tuple[int, int]:
        """Return how many of `count` items can scroll, and how many of those are in view."""
        fitting = int((self.bottom - self.top) / self.row_height + 0.5)
        loose = max(count - self.pinned, 0)
        return loose, min(max(fitting - self.pinned, 1), loose)

    def _in_view(self, count: int) -> list[int]:
        """Return the places of the items in view. A newly selected item is scrolled to."""
        loose, seen = self._span(count)
        self.selected = max(min(self.selected, count - 1), 0)
        if self._followed != self.selected and self.selected < loose:
            self._scroll = min(max(self._scroll, self.selected - seen + 1), self.selected)
        self._scroll = min(max(self._scroll, 0), loose - seen)
        first = round(self._scroll)
        if self.selected < loose:
            self.selected = min(max(self.selected, first), first + seen - 1)
        self._followed = self.selected
        return [*range(first, first + seen), *range(loose, count)]

    def draw_behind(self, canvas: Canvas) -> None:
        canvas.fill(fade(theme.INK, 0.84))
        canvas.text(self.heading, self.x, self.top - 78, 44, theme.WHITE, fit=1100)

    def draw_note(self, canvas: Canvas, note: str, y: float) -> None:
        theme.paragraph(canvas, note, y, theme.WHITE)

    def draw(self, canvas: Canvas) -> None:
        if not self.on_top:
            return
        canvas.show(*theme.PAGE)
        self.draw_behind(canvas)
        items = self.items()
        places = self._in_view(len(items))
        for row, place in enumerate(places):
            lit = self.lit and place == self.selected
            self._draw_item(canvas, items[place], self.top + row * self.row_height, lit)
        self._draw_bar(canvas, *self._span(len(items)))
        hint = items[self.selected].hint if items and self.lit else ""
        self.draw_note(canvas, hint or self.note(), self.top + len(places) * self.row_height)

    def _draw_item(self, canvas: Canvas, item: Item, y: float, lit: bool) -> None:
        ink: Color
        fill, ink = (theme.ACCENT, theme.INK) if lit else (fade(theme.RAISED, 0.9), theme.WHITE)
        if not item.enabled:
            fill, ink = fade(theme.RAISED, 1 if lit else 0.4), fade(theme.MUTED, 1 if lit else 0.7)
        height = self.row_height - 8
        canvas.box(self.x, y, self.width, height, fill, corner=10)
        if item.marked:
            outline = theme.WHITE if lit else theme.ACCENT
            canvas.box(self.x, y, self.width, height, outline, corner=10, stroke=3)
        size, left, right = self.row_height * 0.38, self.x - self.width / 2, self.x + self.width / 2
        if item.icon:
            x, opacity = left + 8 + height / 2, 1 if item.enabled else 0.4
            width = (height - 6) * min(item.icon.size[0] / item.icon.size[1], 1)
            canvas.sprite(item.icon, x, y, width, frame=item.frame, opacity=opacity)
            left += height - 8
        elif not (item.value or item.retype):
            canvas.text(item.label, self.x, y, size, ink, fit=self.width - 40)
            return
        room = self._value_width()
        if item.turn:
            fit, end = room - min(70, room / 2), right - room
            canvas.text(item.value, right - room / 2, y, size, ink, bold=False, fit=fit)
        else:
            end = right - 14
            end -= canvas.text(item.value, end, y, size, ink, align="right", bold=False, fit=room)
        canvas.text(item.label, left + 16, y, size, ink, align="left", fit=max(end - left - 26, 1))
        if item.turn:
            for tip, back in ((right - room + 16, 6), (right - 16, -6)):
                canvas.line(tip, y, tip + back, y - 6, 2.5, ink)
                canvas.line(tip, y, tip + back, y + 6, 2.5, ink)

    def _draw_bar(self, canvas: Canvas, loose: int, seen: int) -> None:
        if seen < loose:
            x, start = self.x + (self.width + BAR_ROOM) / 2, self.top - self.row_height / 2 + 4
            track = seen * self.row_height - 8
            thumb = max(track * seen / loose, 20)
            y = start + thumb / 2 + (track - thumb) * self._scroll / (loose - seen)
            canvas.box(x, start + track / 2, 6, track, theme.RAISED, corner=3)
            canvas.box(x, y, 6, thumb, theme.MUTED, corner=3)

    def _value_width(self) -> float:
        return self.width * 0.46

    def on_key(self, name: str) -> None:
        items = self.items()
        count = len(items)
        self._in_view(count)
        page = self._span(count)[1]
        leaps = {"PAGEUP": -page, "PAGEDOWN": page, "HOME": -count, "END": count}
        if name in CANCEL:
            self.cancel()
        elif not items:
            return
        elif name in STEPS:
            self.selected = (self.selected + STEPS[name]) % count
        elif name in leaps:
            self.selected = min(max(self.selected + leaps[name], 0), count - 1)
        elif name in TURNS and (item := items[self.selected]).turn and item.enabled:
            item.turn(TURNS[name])
        elif name in ACCEPT:
            self._accept(items[self.selected], 1)
            return
        else:
            if name == "MOUSE_LEFT":
                self._begin_press(count)
            return
        self.window.speaker.play(click)

    def on_repeat(self, name: str) -> None:
        if 0 <= self.selected + STEPS[name] < len(self.items()):
            self.on_key(name)

    def _accept(self, item: Item, way: int) -> None:
        if not item.enabled:
            return
        self.window.speaker.play(click)
        if item.choose:
            item.choose()
        elif item.turn:
            item.turn(way)
        elif item.retype:
            window = self.window
            window.push(
                TextEntry(window, item.label, item.retype, text=item.value, longest=item.longest)
            )

    def _begin_press(self, count: int) -> None:
        x, y = self.pointer()
        loose, seen = self._span(count)
        beside = 0 <= x - self.x - self.width / 2 < BAR_ROOM
        on_bar = seen < loose and beside and 0 <= (y - self.top) / self.row_height + 0.5 < seen
        place = self._under_pointer()
        if on_bar or place is not None:
            self._press = Press(place, y, self._scroll, on_bar)
            self.on_pointer()

    def on_pointer(self) -> None:
        if press := self._press:
            y, (loose, seen) = self.pointer()[1], self._span(len(self.items()))
            rows = (press.y - y) / self.row_height
            if press.on_bar:
                self._scroll = ((y - self.top) / self.row_height + 0.5) / seen * loose - seen / 2
            elif seen < loose and (press.place is None or abs(rows) > 0.4):
                press.place, self._scroll = None, press.scroll + rows
        if (place := self._under_pointer()) is not None:
            self.selected = self._followed = place

    def on_release(self) -> None:
        press, self._press = self._press, None
        if not (press and self.on_top):
            return
        if press.place is not None and press.place == self._under_pointer():
            from_right = self.x + self.width / 2 - self.pointer()[0]
            on_left_arrow = self._value_width() / 2 < from_right < self._value_width()
            self._accept(self.items()[press.place], -1 if on_left_arrow else 1)

    def on_wheel(self, notches: float) -> None:
        self._scroll -= notches
        self.on_pointer()

    def _under_pointer(self) -> int | None:
        """Return the place of the item under the pointer."""
        (x, y), places = self.pointer(), self._in_view(len(self.items()))
        row = round((y - self.top) / self.row_height)
        return places[row] if abs(x - self.x) < self.width / 2 and 0 <= row < len(places) else None
