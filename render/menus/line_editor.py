"""One line of text with a cursor and a selection, which move by whole graphemes."""

import regex
from pyglet.window import key

GRAPHEME = regex.compile(r"\X")
WORD = regex.compile(r"(?=\w)\X(?:(?=\w)\X)*|\X")


class LineEditor:
    """The selection runs from `anchor` to `cursor`, which are indexes in `text` between graphemes.

    `longest` counts code points, as `len` does.
    """

    def __init__(self, text: str, longest: int) -> None:
        self.text, self.longest = text, longest
        self.cursor = self.anchor = len(text)

    @property
    def stops(self) -> list[int]:
        """The places where the cursor can be."""
        return [0, *(each.end() for each in GRAPHEME.finditer(self.text))]

    @property
    def selection(self) -> slice:
        return slice(*sorted((self.anchor, self.cursor)))

    def place(self, cursor: int, *, select: bool = False) -> None:
        self.cursor = cursor
        if not select:
            self.anchor = cursor

    def select_all(self) -> None:
        self.anchor, self.cursor = 0, len(self.text)

    def select_word(self) -> None:
        for word in WORD.finditer(self.text):
            if word.end() > self.cursor or word.end() == len(self.text):
                self.anchor, self.cursor = word.span()
                return

    def insert(self, text: str) -> None:
        """Replace the selection with as many of a text's graphemes as there is room for."""
        before, after = self.text[: self.selection.start], self.text[self.selection.stop :]
        room = max(self.longest - len(before) - len(after), 0)
        ends = (each.end() for each in GRAPHEME.finditer(text[: room + 1]))
        before += text[: max((end for end in ends if end <= room), default=0)]
        self.text = before + after
        self.place(next(stop for stop in self.stops if stop >= len(before)))

    def erase(self, motion: int) -> None:
        """Delete the selection; or if there is none, the text that a motion passes."""
        if self.anchor == self.cursor:
            self.move(motion, select=True)
        self.insert("")

    def move(self, motion: int, *, select: bool = False) -> None:
        """Follow one of pyglet's text motions."""
        cursor, end = self.cursor, len(self.text)
        collapses = self.anchor != cursor and not select
        words = [each for each in WORD.finditer(self.text) if each[0][0].isalnum()]
        match motion:
            case key.MOTION_BACKSPACE:
                return self.erase(key.MOTION_LEFT)
            case key.MOTION_DELETE:
                return self.erase(key.MOTION_RIGHT)
            case key.MOTION_LEFT if collapses:
                cursor = self.selection.start
            case key.MOTION_RIGHT if collapses:
                cursor = self.selection.stop
            case key.MOTION_LEFT:
                cursor = max((stop for stop in self.stops if stop < cursor), default=0)
            case key.MOTION_RIGHT:
                cursor = min((stop for stop in self.stops if stop > cursor), default=end)
            case key.MOTION_PREVIOUS_WORD:
                cursor = max((each.start() for each in words if each.start() < cursor), default=0)
            case key.MOTION_NEXT_WORD:
                cursor = min((each.end() for each in words if each.end() > cursor), default=end)
            case key.MOTION_BEGINNING_OF_LINE | key.MOTION_BEGINNING_OF_FILE:
                cursor = 0
            case key.MOTION_END_OF_LINE | key.MOTION_END_OF_FILE:
                cursor = end
            case _:
                return None
        return self.place(cursor, select=select)
