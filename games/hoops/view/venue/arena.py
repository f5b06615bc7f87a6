"""What stands still, painted once for each window size: the stands and the wooden floor."""

import numpy as np

from ecs import Array
from games.hoops.constants import CLASSIC_SHOOTING, COURT
from games.hoops.view.camera import TILT
from games.hoops.view.teams import TEAM_COLORS
from render import Canvas, Color, fade, mix, rgb, theme

CENTRE = COURT.centre
FAR, NEAR = -COURT.half_depth * TILT, COURT.half_depth * TILT
SLANT = COURT.flare / (NEAR - FAR)
WALL_TOP, WALL_FOOT = FAR - 31, FAR - 13
PALE_WOOD, DARK_WOOD = rgb("#ecc48a"), rgb("#d7a465")
SURROUND = rgb("#1a2744")
LINE = rgb("#fffaf0")
PLANK = 4.5


def paint(canvas: Canvas) -> None:
    canvas.fill(rgb("#070a12"))
    _planks(canvas)
    for side, team in ((-1, 0), (1, 1)):
        _end(canvas, side, TEAM_COLORS[team])
    _centre(canvas)
    _surround(canvas)
    _stands(canvas)


def _planks(canvas: Canvas) -> None:
    chance = np.random.default_rng(7)
    y = np.arange(FAR + PLANK / 2, NEAR + PLANK, PLANK)[:, None]
    spans = chance.uniform(34, 62, (len(y), 20))
    x = np.cumsum(spans, axis=1) - spans / 2 - 130 - chance.uniform(0, 40, y.shape)
    canvas.box(CENTRE, 0, 640, NEAR - FAR + 8, rgb("#b9864d"))
    wood = mix(PALE_WOOD, DARK_WOOD, chance.random(x.shape))
    canvas.box(x, y, spans - 0.3, PLANK - 0.16, wood, shade=mix(wood, DARK_WOOD, 0.25))
    grain_x, grain_y = chance.uniform(-70, 520, 2200), chance.uniform(FAR, NEAR, 2200)
    tint = fade(rgb("#8a5526"), chance.uniform(0.04, 0.16, 2200))
    canvas.box(grain_x, grain_y, chance.uniform(6, 30, 2200), 0.3, tint)


def _stroke(canvas: Canvas, x: Array, y: Array) -> None:
    """Paint a line through points on the floor."""
    canvas.line(x[:-1], y[:-1] * TILT, x[1:], y[1:] * TILT, 1.3, LINE)


def _band(
    canvas: Canvas, side: int, start: float, end: float, half_height: float, color: Color
) -> None:
    """Paint between two lines that lean like the baseline, at distances from the centre line."""
    x = CENTRE + side * (start + end) / 2
    canvas.box(x, 0, end - start, 2 * half_height, color, axes=(1, 0, side * SLANT, 1))


def _end(canvas: Canvas, side: int, color: Color) -> None:
    def baseline(y: Array) -> Array:
        return np.array([CENTRE + side * COURT.baseline(each) for each in y])

    end = COURT.baseline(0)
    hoop, reach = CENTRE + side * COURT.hoop_reach, CLASSIC_SHOOTING.three_point_range
    rows = np.arange(-COURT.half_depth + 0.25, COURT.half_depth, 0.5)
    arc_x = hoop - side * np.sqrt(reach**2 - rows**2)
    inside = ((arc_x + baseline(rows)) / 2, rows * TILT, abs(arc_x - baseline(rows)), 0.5 * TILT)
    canvas.box(*inside, fade(rgb("#9a5a24"), 0.26))
    _band(canvas, side, end, end + COURT.apron, NEAR, fade(mix(color, SURROUND, 0.55), 0.88))
    _band(canvas, side, end - 58, end, 30 * TILT, fade(mix(color, SURROUND, 0.12), 0.8))

    rows = np.linspace(-COURT.half_depth, COURT.half_depth, 64)
    _stroke(canvas, hoop - side * np.sqrt(reach**2 - rows**2), rows)
    _stroke(canvas, baseline(rows), rows)
    key = np.array([-30.0, -30, 30, 30])
    _stroke(canvas, baseline(key) - side * np.array([0, 58, 58, 0]), key)
    turn = np.linspace(-np.pi / 2, np.pi / 2, 32)
    across = 24 * np.sin(turn)
    _stroke(canvas, baseline(across) - side * (58 + 24 * np.cos(turn)), across)
    edges = np.array([-1.0, 1]) * COURT.half_depth
    for y, x in zip(edges, baseline(edges), strict=True):
        _stroke(canvas, np.array([CENTRE, x]), np.array([y, y]))


def _centre(canvas: Canvas) -> None:
    _stroke(canvas, np.array([CENTRE, CENTRE]), np.array([-1.0, 1]) * COURT.half_depth)
    canvas.disc(CENTRE, 0, 32, LINE, squash=TILT)
    canvas.disc(CENTRE, 0, 30.5, mix(SURROUND, DARK_WOOD, 0.12), squash=TILT)
    # The crest: a ball, drawn as a ring and its seams.
    gold = mix(DARK_WOOD, SURROUND, 0.25)
    canvas.disc(CENTRE, 0, 19, gold, squash=TILT, stroke=1.6)
    canvas.line(CENTRE - 18, 0, CENTRE + 18, 0, 1.1, gold)
    canvas.line(CENTRE, -18 * TILT, CENTRE, 18 * TILT, 1.3, gold)
    turn = np.linspace(-0.78, 0.78, 14)
    for side in (-1, 1):
        x, y = CENTRE + side * (26 - 19 * np.cos(turn)), 19 * np.sin(turn) * TILT
        canvas.line(x[:-1], y[:-1], x[1:], y[1:], 1.3, gold)
    lamps = CENTRE + np.array([-150.0, 0, 150])
    canvas.disc(lamps, -14, 52, rgb("#ffffff", 0.1), squash=0.6, blur=50)


def _surround(canvas: Canvas) -> None:
    left, _, right, bottom = canvas.bounds
    width, edge = right - left + 4, COURT.baseline(0) + COURT.apron
    for side in (-1, 1):
        _band(canvas, side, edge, edge + width, NEAR + 2, SURROUND)
    canvas.box(CENTRE, (WALL_FOOT + FAR - 0.6) / 2, width, FAR - 0.6 - WALL_FOOT, SURROUND)
    canvas.box(CENTRE, NEAR + 30.6, width, 60, SURROUND, shade=rgb("#0a0f1c"))
    if bottom > NEAR + 59:
        canvas.box(CENTRE, (NEAR + 59 + bottom) / 2, width, bottom - NEAR - 58, rgb("#0a0f1c"))


def _stands(canvas: Canvas) -> None:
    left, top, right, _ = canvas.bounds
    width = right - left + 4
    steps = np.arange(WALL_TOP - 6, top - 12, -12.0)
    tread = mix(rgb("#1b2338"), rgb("#070a12"), np.minimum((WALL_TOP - steps) / 150, 1))
    canvas.box(CENTRE, steps, width, 12, tread, shade=mix(tread, rgb("#05070d"), 0.6))
    middle, height = (WALL_TOP + WALL_FOOT) / 2, WALL_FOOT - WALL_TOP
    canvas.box(CENTRE, middle, width, height, rgb("#111a30"), shade=rgb("#0a1020"))
    canvas.box(CENTRE, WALL_TOP, width, 1.2, rgb("#46567c"))
    canvas.box(CENTRE, WALL_FOOT + 2, width, 4, rgb("#000000", 0.4), shade=rgb("#000000", 0))
    boards = ("BACKCOURT", "TWO ON TWO", "HOOPS")
    count = int(width / 250) + 1
    for place in range(-count, count + 1):
        x, lit = CENTRE + place * 125, place % 3 == 0
        color = theme.ACCENT if lit else rgb("#5f74a6")
        canvas.box(x, middle, 119, height - 5, fade(color, 0.1), corner=2)
        canvas.text(boards[place % 3], x, middle, 9.5, color)
