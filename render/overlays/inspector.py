"""Lists a world's tables, and the components of the entity that was clicked."""

import numpy as np

from ecs import Array, Entity, World
from render import theme
from render.drawing.canvas import Canvas
from render.drawing.color import Color
from render.view import View
from systems import Position

TOP, ROW = 104, 16
MOST_TABLES, MOST_LINES = 14, 34
WIDTH = 290


def _shown(values: Array) -> str:
    numbers = np.ravel(values).tolist()
    text = " ".join(f"{n:.5g}" if isinstance(n, float) else str(n) for n in numbers[:6])
    return text + " …" * (len(numbers) > 6)


class Inspector:
    """A click picks the nearest entity with a position, or on a listed table, its next row."""

    def __init__(self, world: World, view: View) -> None:
        self._world, self._view = world, view
        self.click: tuple[float, float] | None = None
        self.entity = 0

    def close(self) -> None:
        self.entity = 0

    def draw(self, canvas: Canvas, seconds: float) -> None:
        world = self._world
        if self.click:
            self._pick(canvas, self.click)
            self.click = None
        alive = world.alive(self.entity)
        if alive and world.has(self.entity, Position):
            x, y = self._view.project(canvas, world.get(self.entity, Position).xyz[None])
            canvas.disc(x, y, 16 / canvas.scale, theme.ACCENT, stroke=3 / canvas.scale)
        canvas.show(*theme.PAGE)
        self._draw_tables(canvas)
        self._draw_lines(
            canvas, self._describe() if alive else [("Click an entity or a table", "")]
        )

    def _pick(self, canvas: Canvas, pointer: tuple[float, float]) -> None:
        canvas.show(*theme.PAGE)
        x, y = canvas.locate(*pointer)
        tables = [entity.id for (entity,) in self._world.query(Entity)][:MOST_TABLES]
        place = int((y - TOP + ROW / 2) // (2 * ROW))
        if x < 16 + WIDTH and 0 <= place < len(tables):
            ids = tables[place]
            after = np.flatnonzero(ids == self.entity) + 1
            self.entity = int(ids[after[0] % len(ids) if len(after) else 0])
            return
        least = np.inf
        for entity, at in self._world.query(Entity, Position).on_level():
            xs, ys = self._view.project(canvas, at.xyz)
            x, y = canvas.locate(*pointer)
            away = np.hypot(xs - x, ys - y)
            if away.min() < least:
                least, self.entity = away.min(), int(entity.id[away.argmin()])

    def _draw_tables(self, canvas: Canvas) -> None:
        tables = [table for table in self._world.tables() if table.rows][:MOST_TABLES]
        height = 2 * ROW * len(tables)
        theme.panel(canvas, 16 + WIDTH / 2, TOP + (height - ROW) / 2, WIDTH, height + 16, 0.9)
        for place, table in enumerate(tables):
            y, size = TOP + 2 * ROW * place, f"rows {table.rows:,}, bytes {table.bytes_used:,}"
            name = table.name.replace("Member+", "")
            self._text(canvas, name[:44] + "…" * (len(name) > 44), 28, y, theme.WHITE)
            self._text(canvas, size, 28, y + ROW - 2, theme.MUTED)

    def _describe(self) -> list[tuple[str, str]]:
        lines: list[tuple[str, str]] = []
        for component in self._world.components(self.entity):
            fields = [f"{name} {_shown(value)}" for name, value in vars(component).items()]
            pairs = [", ".join(fields[first : first + 2]) for first in range(0, len(fields), 2)]
            heads = [type(component).__name__, *[""] * len(pairs)]
            lines += zip(heads, pairs or [""], strict=False)
        return lines[:MOST_LINES]

    def _draw_lines(self, canvas: Canvas, lines: list[tuple[str, str]]) -> None:
        left, height = 1264 - WIDTH, ROW * len(lines)
        theme.panel(canvas, left + WIDTH / 2, TOP + (height - ROW) / 2, WIDTH, height + 16, 0.9)
        for place, (name, values) in enumerate(lines):
            y = TOP + ROW * place
            self._text(canvas, name, left + 12, y, theme.ACCENT, 68 if values else WIDTH)
            self._text(canvas, values, left + 84, y, theme.WHITE, WIDTH - 94)

    def _text(
        self, canvas: Canvas, text: str, x: float, y: float, color: Color, fit: float = WIDTH - 24
    ) -> None:
        canvas.text(text, x, y, 12, color, align="left", bold=False, fit=fit)
