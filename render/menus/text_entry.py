"""Typing a line of text."""

from collections.abc import Callable

from render import theme
from render.drawing.canvas import Canvas
from render.drawing.color import fade
from render.menus.menu import CANCEL
from render.window import Screen, Window

SUBMIT = ("ENTER", "RETURN", "NUM_ENTER", "ACCEPT")


class TextEntry(Screen):
    """A screen that closes and then calls `submit` with the text. On `refusal`, it opens again."""

    takes_text = True
    x, y, width, size = 640.0, 340.0, 900.0, 24.0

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
        self.prompt, self.text, self.problem = prompt, text, ""
        self._submit, self._longest, self._refusal, self._secret = submit, longest, refusal, secret
        self._time = 0.0

    def on_text(self, text: str) -> None:
        self.text = (self.text + text).lstrip()[: self._longest]

    def on_key(self, name: str) -> None:
        if name == "ERASE":
            self.text = self.text[:-1]
        elif name in CANCEL:
            self.window.pop()
        elif name in SUBMIT:
            self.window.pop()
            try:
                self._submit(self.text.strip())
            except self._refusal as error:
                self.problem = str(error)
                self.window.push(self)

    def update(self, seconds: float) -> None:
        self._time += seconds

    def draw(self, canvas: Canvas) -> None:
        canvas.show(*theme.PAGE)
        canvas.fill(fade(theme.INK, 0.84))
        canvas.text(self.prompt, self.x, self.y - 76, 34, theme.WHITE, fit=1200)
        self.draw_field(canvas)
        theme.prompts(canvas, [("Enter", "Accept"), ("Ctrl V", "Paste"), ("Esc", "Back")], 410)
        theme.paragraph(canvas, self.problem, 470, theme.BAD)

    def draw_field(self, canvas: Canvas) -> None:
        height, left = self.size * 2.2, self.x - self.width / 2 + 16
        canvas.box(self.x, self.y, self.width, height, theme.RAISED, corner=10)
        canvas.box(self.x, self.y, self.width, height, theme.ACCENT, corner=10, stroke=2)
        shown = "•" * len(self.text) if self._secret else self.text
        while canvas.measure(shown, self.size, bold=False) > self.width - 40:
            shown = shown[max(len(shown) // 16, 1) :]
        width = canvas.text(shown, left, self.y, self.size, theme.WHITE, align="left", bold=False)
        if self._time % 1 < 0.6:
            canvas.box(left + width + 3, self.y, 2, self.size * 1.2, theme.WHITE)
