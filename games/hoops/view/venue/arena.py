"""What stands still, painted once for each window size: the stands, and the hosts' floor."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from ecs import Array
from games.hoops.constants import CLASSIC_SHOOTING, COURT
from games.hoops.view.camera import TILT
from games.hoops.view.teams import Matchup
from games.hoops.view.venue.crests import draw_crest
from render import Canvas, Color, fade, mix, rgb

CENTRE = COURT.centre
FAR, NEAR = -COURT.half_depth * TILT, COURT.half_depth * TILT
SLANT = COURT.flare / (NEAR - FAR)
WALL_TOP, WALL_FOOT = FAR - 31, FAR - 13
LINE, NIGHT = rgb("#fffaf0"), rgb("#070a12")
PLANK, TILE, KEY = 4.5, 24, 98


@cache
def painter(matchup: Matchup) -> Callable[[Canvas], None]:
    """Return a matchup's one painting function, by which a canvas knows the picture again."""
    return partial(_paint, matchup)


def baseline(y: Array | float) -> Array:
    """Return the distance from the centre line to the painted baseline, where play ends."""
    return np.vectorize(COURT.baseline)(y) + COURT.apron  # type: ignore[no-any-return]


def _paint(matchup: Matchup, canvas: Canvas) -> None:
    hosts = matchup.hosts
    (pale, dark), surround = map(rgb, hosts.floor), rgb(hosts.surround)
    canvas.fill(NIGHT)
    canvas.box(CENTRE, 0, 640, NEAR - FAR + 8, mix(dark, NIGHT, 0.15))
    SURFACES[hosts.surface](canvas, np.random.default_rng(7), pale, dark)
    _surround(canvas, surround)
    for side, color in zip((-1, 1), matchup.colors, strict=True):
        _end(canvas, side, mix(color, surround, 0.15), mix(dark, NIGHT, 0.4))
    _stroke(canvas, np.array([CENTRE, CENTRE]), np.array([-1.0, 1]) * COURT.half_depth)
    canvas.disc(CENTRE, 0, 34, LINE, squash=TILT)
    canvas.disc(CENTRE, 0, 32.5, mix(surround, dark, 0.12), squash=TILT)
    draw_crest(canvas, hosts.name, CENTRE, 21, mix(matchup.colors[1], pale, 0.45), TILT)
    lamps = CENTRE + np.array([-150.0, 0, 150])
    canvas.disc(lamps, -14, 52, rgb("#ffffff", 0.1), squash=0.6, blur=50)
    _stands(canvas, matchup, surround)


def _planks(canvas: Canvas, chance: np.random.Generator, pale: Color, dark: Color) -> None:
    y = np.arange(FAR + PLANK / 2, NEAR + PLANK, PLANK)[:, None]
    spans = chance.uniform(34, 62, (len(y), 20))
    x = np.cumsum(spans, axis=1) - spans / 2 - 130 - chance.uniform(0, 40, y.shape)
    wood = mix(pale, dark, chance.random(x.shape))
    canvas.box(x, y, spans - 0.3, PLANK - 0.16, wood, shade=mix(wood, dark, 0.25))
    grain_x, grain_y = chance.uniform(-70, 520, 2200), chance.uniform(FAR, NEAR, 2200)
    tint = fade(mix(dark, NIGHT, 0.4), chance.uniform(0.04, 0.16, 2200))
    canvas.box(grain_x, grain_y, chance.uniform(6, 30, 2200), 0.3, tint)


def _parquet(canvas: Canvas, chance: np.random.Generator, pale: Color, dark: Color) -> None:
    """Lay square tiles of four slats each, which run along the court and across it by turns."""
    column, row, slat = np.mgrid[-13:13, :8, :4]
    along, height, offset = (column + row) % 2, (NEAR - FAR) / 8, (slat - 1.5) / 4
    x = CENTRE + (column + 0.5 + offset * (1 - along)) * TILE
    y = FAR + (row + 0.5 + offset * along) * height
    wood = mix(pale, dark, 0.55 * along + 0.45 * chance.random(x.shape))
    size = TILE / np.where(along, 1, 4) - 0.25, height / np.where(along, 4, 1) - 0.2
    canvas.box(x, y, *size, wood)


def _asphalt(canvas: Canvas, chance: np.random.Generator, pale: Color, dark: Color) -> None:
    canvas.box(CENTRE, 0, 640, NEAR - FAR + 2, dark, shade=pale)
    x, y = chance.uniform(-70, 520, 6000), chance.uniform(FAR, NEAR, 6000)
    grit = fade(mix(LINE, NIGHT, chance.random(6000)), 0.22)
    canvas.disc(x, y, chance.uniform(0.2, 0.55, 6000), grit)
    steps = chance.normal(0, 2.5, (14, 9)) + 1j * chance.normal(1.2, 1.6, (14, 9))
    cracks = (x[:14] + 0.8j * y[:14])[:, None] + np.cumsum(steps, axis=1)
    start, end = cracks[:, :-1], cracks[:, 1:]
    canvas.line(start.real, start.imag, end.real, end.imag, 0.45, mix(dark, NIGHT, 0.35))


SURFACES = {"planks": _planks, "parquet": _parquet, "asphalt": _asphalt}


def _stroke(canvas: Canvas, x: Array, y: Array) -> None:
    """Paint a line through points on the floor."""
    canvas.line(x[:-1], y[:-1] * TILT, x[1:], y[1:] * TILT, 1.3, LINE)


def _band(
    canvas: Canvas, side: int, start: float, end: float, half_height: float, color: Color
) -> None:
    """Paint between two lines that lean like the baseline, at distances from the baseline."""
    x = CENTRE + side * (baseline(0) + (start + end) / 2)
    canvas.box(x, 0, end - start, 2 * half_height, color, axes=(1, 0, side * SLANT, 1))


def _end(canvas: Canvas, side: int, color: Color, stain: Color) -> None:
    def end_x(y: Array, inward: Array | float = 0) -> Array:
        return CENTRE + side * (baseline(y) - inward)

    def arc_x(y: Array) -> Array:
        reach = np.sqrt(CLASSIC_SHOOTING.three_point_range**2 - y**2)
        return np.asarray(CENTRE + side * (COURT.hoop_reach - reach))

    rows = np.arange(-COURT.half_depth + 0.25, COURT.half_depth, 0.5)
    arc, end = arc_x(rows), end_x(rows)
    canvas.box((arc + end) / 2, rows * TILT, abs(arc - end), 0.5 * TILT, fade(stain, 0.16))
    _band(canvas, side, 0, 9, NEAR + 0.6, fade(color, 0.6))
    _band(canvas, side, -KEY, 0, 30 * TILT, fade(color, 0.72))

    rows = np.linspace(-COURT.half_depth, COURT.half_depth, 64)
    _stroke(canvas, arc_x(rows), rows)
    key = np.array([-30.0, -30, 30, 30])
    _stroke(canvas, end_x(key, np.array([0, KEY, KEY, 0])), key)
    turn = np.linspace(-np.pi / 2, np.pi / 2, 32)
    across = 24 * np.sin(turn)
    _stroke(canvas, end_x(across, KEY + 24 * np.cos(turn)), across)
    corners = np.array([-1.0, -1, 1, 1]) * COURT.half_depth
    _stroke(canvas, np.array([CENTRE, *end_x(corners[1:3]), CENTRE]), corners)


def _surround(canvas: Canvas, color: Color) -> None:
    left, _, right, bottom = canvas.bounds
    width, gloom = right - left + 4, mix(color, NIGHT, 0.8)
    for side in (-1, 1):
        _band(canvas, side, 0, width, NEAR + 2, color)
    canvas.box(CENTRE, (WALL_FOOT + FAR - 0.6) / 2, width, FAR - 0.6 - WALL_FOOT, color)
    canvas.box(CENTRE, NEAR + 30.6, width, 60, color, shade=gloom)
    if bottom > NEAR + 59:
        canvas.box(CENTRE, (NEAR + 59 + bottom) / 2, width, bottom - NEAR - 58, gloom)


def _stands(canvas: Canvas, matchup: Matchup, surround: Color) -> None:
    """Paint the steps and the wall. The wall has no lettering, since tags and chat pass over it."""
    left, top, right, _ = canvas.bounds
    width = right - left + 4
    steps = np.arange(WALL_TOP - 6, top - 12, -12.0)
    tread = mix(mix(surround, NIGHT, 0.15), NIGHT, np.minimum((WALL_TOP - steps) / 150, 1))
    canvas.box(CENTRE, steps, width, 12, tread, shade=mix(tread, NIGHT, 0.6))
    middle, height = (WALL_TOP + WALL_FOOT) / 2, WALL_FOOT - WALL_TOP
    canvas.box(CENTRE, middle, width, height, mix(surround, NIGHT, 0.45), shade=NIGHT)
    canvas.box(CENTRE, WALL_TOP, width, 1.2, mix(surround, LINE, 0.25))
    canvas.box(CENTRE, WALL_FOOT + 2, width, 4, rgb("#000000", 0.4), shade=rgb("#000000", 0))
    color, count = matchup.colors[1], int(width / 160) + 1
    for x in CENTRE + 80 * np.arange(-count, count + 1):
        canvas.box(x, middle, 76, height - 5, fade(color, 0.1), corner=2)
        draw_crest(canvas, matchup.hosts.name, complex(x, middle), 5, color)
        slashes = np.array([-30, -22, -14, 14, 22, 30])
        glow = fade(color, 0.6 - abs(slashes) / 65)
        canvas.box(x + slashes, middle, 4.5, 8, glow, axes=(1, 0, np.sign(slashes) * -0.5, 1))
