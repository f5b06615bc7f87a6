"""Paints Towers' pictures and synthesises its sounds, into assets/. Maps are edited in Tiled."""

import math
import random
import wave
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from ecs import Array
from render.synth import RATE, layered, noise, shaped, tone

ASSETS = Path(__file__).with_name("assets")
SIZE, FINE = 64, 4
"""A frame's side in pixels, and how many times larger it is painted, to smooth its edges."""
INK, SHADOW, GOLD = "#2a2030", "#10182048", "#ffd34d"


class Sketch:
    """One frame. Coordinates are in pixels from its centre, and whatever turns faces right."""

    def __init__(self, background: str = "#00000000", size: int = SIZE) -> None:
        self.size, self.picture = size, Image.new("RGBA", (size * FINE,) * 2, background)
        self.pen = ImageDraw.Draw(self.picture)

    def fine(self, *coordinates: float) -> list[float]:
        return [(each + self.size / 2) * FINE for each in coordinates]

    def oval(self, x: float, y: float, rx: float, ry: float, fill: str, edge: str = "") -> None:
        self.pen.ellipse(self.fine(x - rx, y - ry, x + rx, y + ry), fill, edge or None, 2 * FINE)

    def disc(self, x: float, y: float, radius: float, fill: str, edge: str = "") -> None:
        self.oval(x, y, radius, radius, fill, edge)

    def box(self, corners: tuple[float, ...], round_: float, fill: str, edge: str = "") -> None:
        self.pen.rounded_rectangle(self.fine(*corners), round_ * FINE, fill, edge or None, 2 * FINE)

    def line(self, width: float, fill: str, *points: float) -> None:
        self.pen.line(self.fine(*points), fill, round(width * FINE), "curve")

    def polygon(self, fill: str, *points: float) -> None:
        self.pen.polygon(self.fine(*points), fill, INK, 2 * FINE)


def ring(count: int, radius: float, turn: float = 0) -> list[tuple[float, float]]:
    angles = [turn + math.tau * each / count for each in range(count)]
    return [(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]


def grounds() -> Iterator[Sketch]:
    """Yield four tiles for each level: two shades of a chequer, bare and then with plants."""
    for light, dark, stalk, petal in [
        ("#8fcb5e", "#86c257", "#69a845", "#ffffff"),
        ("#6fae7c", "#68a675", "#4d8a60", "#e6b8ff"),
        ("#efd496", "#e8cb8a", "#cfae6c", "#c99a62"),
    ]:
        for number, shade in enumerate([light, dark] * 2):
            sketch = Sketch(shade)
            for x, y in [(-12, 12), (14, -8)] if number == 2 else []:
                for lean in (-5, 0, 5):
                    sketch.line(2, stalk, x + lean / 3, y, x + lean, y - 9 + abs(lean) / 2)
            for x, y in [(-10, -12), (12, 10)] if number == 3 else []:
                for dx, dy in ring(5, 3.4):
                    sketch.disc(x + dx, y + dy, 2.4, petal)
                sketch.disc(x, y, 2, GOLD)
            yield sketch


def props() -> Iterator[Sketch]:
    """Yield a bush, a rock, a toadstool and a cactus."""
    bush, rock, toadstool, cactus = sketches = [Sketch() for _ in range(4)]
    for each in sketches:
        each.oval(2, 14, 29, 17, SHADOW)
    for radius, color, lift in [(14, "#24522f", 0), (12, "#37783e", 0), (7, "#4c9649", 4)]:
        for x, y in [*ring(7, 16, 0.3), (0, 0)]:
            bush.disc(x - lift / 2, y - lift, radius, color)
    for x, y in ring(3, 13, 1):
        bush.disc(x, y, 2.5, "#ff6b6b")
    rock.polygon("#8b8fa3", -27, 10, -20, -14, -2, -25, 19, -18, 28, 6, 18, 24, -14, 25)
    rock.polygon("#b4b8c8", -20, -14, -2, -25, 19, -18, 17, 2, -10, 6)
    toadstool.box((-8, 0, 8, 26), 6, "#f4ead2", INK)
    toadstool.oval(0, -7, 27, 19, "#d9484f", INK)
    for x, y, radius in [(-13, -8, 5), (4, -15, 4), (13, -3, 5), (-2, 2, 3)]:
        toadstool.disc(x, y, radius, "#fff4e6")
    for limb in [(-24, -4, 24, 9), (-25, -18, -13, 7), (13, -23, 25, 7), (-9, -29, 9, 25)]:
        cactus.box(limb, 6, "#4fa566", "#24522f")
    cactus.line(2, "#7fcb8a", -2, -21, -2, 18)
    yield from sketches


def pools(fill: str, edge: str, ripple: str) -> Iterator[Sketch]:
    """Yield 16 tiles. A tile's bits tell whether the pool goes on left, up, right and down."""
    for joins in range(16):
        sketch = Sketch()
        sides = [sign * (64 if joins >> n & 1 else 32) for n, sign in enumerate((-1, -1, 1, 1))]
        sketch.box(tuple(sides), 22, edge)
        sketch.box(tuple(side - math.copysign(4, side) for side in sides), 18, fill)
        for x, y in [(-14, -9), (3, 11)]:
            sketch.line(2, ripple, x, y, x + 4, y + 2, x + 8, y, x + 12, y + 2)
        yield sketch


def landmarks() -> Iterator[Sketch]:
    """Yield a nest, and a square of the blanket."""
    nest, blanket = Sketch(), Sketch("#fff6ea")
    for radius, color in [(31, "#7a5232"), (27, "#a5744a"), (19, "#5a3a26"), (15, "#1c1216")]:
        nest.disc(0, 0, radius, color)
    for left, top, color in [(-32, -32, "#e8605c"), (0, -32, "#f6b0a6"), (-32, 0, "#f6b0a6")]:
        blanket.box((left, top, left + 32, top + 32), 0, color)
    yield from (nest, blanket)


def cake(slices: int) -> Sketch:
    sketch = Sketch(size=128)
    sketch.disc(3, 5, 58, SHADOW)
    sketch.disc(0, 0, 58, "#f6f8ff", "#8d9ac0")
    sketch.disc(0, 0, 48, "#e3e8f8")
    for n, (x, y) in enumerate(ring(8, 33, math.tau / 16)[:slices]):
        for radius, color in [(47, "#6b3a2a"), (42, "#ffb3cf")]:
            bounds = sketch.fine(-radius, -radius, radius, radius)
            sketch.pen.pieslice(bounds, 45 * n, 45 * n + 45, color, "#d9789f", FINE)
        sketch.disc(x, y, 8, "#ffffff")
        sketch.disc(x, y, 5, "#e02848")
    return sketch


def bug(breed: int, frame: int) -> Sketch:
    """Paint an ant, a spider or a beetle. Frames 0 to 3 are a stride, and 4 to 7 a chilled one."""
    sketch, swing = Sketch(), (0, 5, 0, -5)[frame % 4]
    shell = "#c8f2ff" if frame >= 4 else ("#d04a2d", "#8d55cf", "#2f6fd0")[breed]
    legs, span = [(3, 17), (4, 27), (3, 26)][breed]
    for side in (-1, 1):
        for leg in range(legs):
            x, y = (leg - (legs - 1) / 2) * 14 + swing * side * (-1) ** leg, side * span
            sketch.line(3, INK, x / 4, 0, x * 0.8 + 3, y * 0.7, x + 2, y)
        sketch.line(2.5, INK, 18, side * 2, 25, side * 5, 29, side * 11)
    if breed == 0:
        for x, rx, ry in [(0, 8, 6), (-16, 13, 10), (14, 9, 8)]:
            sketch.oval(x, 0, rx, ry, shell, INK)
        sketch.oval(-17, -3, 6, 2.5, "#f08a5d")
    elif breed == 1:
        sketch.disc(11, 0, 10, "#6a3fa0", INK)
        sketch.oval(-9, 0, 16, 14, shell, INK)
        sketch.line(3, GOLD, -16, -6, -8, 0, -16, 6)
    else:
        sketch.disc(15, 0, 10, "#2c3f66", INK)
        sketch.oval(-5, 0, 24, 19, shell, INK)
        sketch.line(2, INK, -28, 0, 18, 0)
        sketch.oval(-6, -9, 12, 3.5, "#8fd0ff")
    for side in (-1, 1):
        sketch.disc(17, side * 4, 2.4, "#ffffff")
    return sketch


def base(rank: int) -> Sketch:
    """Paint a tower's foot in greys, so that a tint gives it its seat's colour."""
    sketch = Sketch()
    sketch.box((-28, -26, 32, 32), 10, SHADOW)
    sketch.box((-30, -30, 30, 30), 9, "#a9a9a9", INK)
    sketch.box((-27, -27, 27, 20), 7, "#ffffff")
    for n in range(rank):
        sketch.disc(21 - 42 * n, 22, 7, "#ffffff", INK)
    return sketch


def turret(kind: int, rank: int) -> Sketch:
    """Paint the top of a wall, a peashooter, a cannon or frost. Kinds 4 and 5 are icons."""
    sketch, trim = Sketch(), ("#c9cfdd", "#ffffff", GOLD)[rank]
    if kind == 0:
        for corners in [(-25, -25, 6, -3), (6, -25, 25, -3), (-25, -3, -6, 19), (-6, -3, 25, 19)]:
            sketch.box(corners, 4, "#cfc8bd", "#6f6a70")
    elif kind == 1:
        for barrel in range(rank + 1):
            y = (barrel - rank / 2) * 9
            sketch.box((0, y - 5, 30, y + 5), 3, trim, INK)
        sketch.polygon("#3fae62", -19, -16, 6, -14, 15, 0, 6, 14, -19, 16, -12, 0)
    elif kind == 2:
        sketch.disc(-4, 0, 17 + rank, "#4a4f66", INK)
        sketch.box((-8, -8 - rank, 26, 8 + rank), 5, "#6b7290", INK)
        sketch.box((21, -10 - rank, 30, 10 + rank), 3, trim, INK)
        sketch.disc(-8, 0, 6, trim, INK)
    elif kind == 3:
        points = zip(ring(6, 21 + 3 * rank), ring(6, 12, math.tau / 12), strict=True)
        sketch.polygon("#9fe8ff", *(each for tip, dip in points for each in (*tip, *dip)))
        sketch.disc(0, 0, 7, trim, "#3f8fc0")
    elif kind == 4:
        sketch.polygon("#5fe08f", 0, -26, 23, 2, 10, 2, 10, 24, -10, 24, -10, 2, -23, 2)
    else:
        sketch.disc(0, 0, 23, GOLD, INK)
        sketch.disc(0, 0, 15, "#ffe99a", "#d9a22b")
    return sketch


def shot(kind: int, frame: int) -> Sketch:
    """Paint a pea, a cannonball or a snowball in frame 0, and its blast in frames 1 to 7."""
    sketch, rough = Sketch(), random.Random(kind)
    if frame == 0 and kind == 1:
        sketch.disc(0, 0, 6, "#fff6c0", "#24522f")
    elif frame == 0:
        sketch.disc(0, 0, 6, "#3a3d50" if kind == 2 else "#e8fbff", INK if kind == 2 else "")
    else:
        fire = ("#ffffff", "#fff2a0", "#ffc84a", "#ff8a3c", "#d9584a", "#7a6468", "#6a6470")
        color = ("#fff6c0", fire[frame - 1], "#d8f6ff")[kind - 1] + f"{255 - 26 * frame:02x}"
        for x, y in ring(11, 7 + 2.8 * frame):
            far, size = rough.uniform(0.7, 1), (9 if kind == 2 else 4.5) * (1 - frame / 10)
            sketch.disc(x * far, y * far, size, color)
        sketch.disc(0, 0, max(16 - 4 * frame, 0), color)
    return sketch


def save_sheet(name: str, frames: list[Sketch], columns: int) -> None:
    size = frames[0].size
    sheet = Image.new("RGBA", (size * columns, size * math.ceil(len(frames) / columns)))
    for number, frame in enumerate(frames):
        row, column = divmod(number, columns)
        sheet.paste(frame.picture.reduce(FINE), (column * size, row * size))
    sheet.save(ASSETS / f"{name}.png", optimize=True)


def pluck(semitones: float, seconds: float) -> Array:
    """Return a note like a marimba's, so many semitones above middle C."""
    pitch = 261.6 * 2 ** (semitones / 12)
    return shaped(tone(pitch, seconds)) + 0.3 * shaped(tone(4 * pitch, seconds), decay=16)


def music() -> Array:
    """Four bars of a march, whose last notes ring on into the first."""
    eighth, roots = 0.25, (0, 5, -3, -5)
    tune = [
        7, None, 4, 7, 12, None, 7, None, 9, None, 5, 9, 12, 14, 12, None,
        9, None, 4, 9, 12, None, 16, 14, 11, None, 7, 11, 14, None, 2, None,
    ]  # fmt: skip
    beats = []
    for beat, note in enumerate(tune):
        bass = pluck(roots[beat // 8] - 12 - 5 * (beat % 4 == 2), 0.4) * (beat % 2 == 0)
        snare = shaped(noise(2000, 5000, 0.06)) * (0.25 if beat % 2 else 0)
        beats.append(layered(bass, snare, pluck(note or 0, 0.5) * 0.6 * (note is not None)))
    loop, tail = np.split(layered(*beats, every=eighth), [len(beats) * int(eighth * RATE)])
    return layered(loop, tail)


def save_sound(name: str, samples: Array, peak: float) -> None:
    """Save at a quarter of the synthesiser's rate, which is enough for pitches under 5 kHz."""
    samples = np.fft.irfft(np.fft.rfft(samples)[: len(samples) // 8 + 1], len(samples) // 4)
    with wave.open(str(ASSETS / f"{name}.wav"), "wb") as file:
        file.setparams((1, 2, RATE // 4, 0, "NONE", ""))
        file.writeframes((samples / np.abs(samples).max() * peak * 32767).astype("<i2").tobytes())


if __name__ == "__main__":
    water, mud = pools("#4fa8e0", "#bfe8f5", "#8fd0f5"), pools("#8f7350", "#a58a60", "#755a3c")
    save_sheet("tiles", [*grounds(), *props(), *water, *mud, *landmarks()], 10)
    save_sheet("cake", [cake(slices) for slices in range(9)], 9)
    save_sheet("bugs", [bug(breed, frame) for breed in range(3) for frame in range(8)], 8)
    save_sheet("bases", [base(rank) for rank in range(3)], 3)
    save_sheet("turrets", [turret(kind, rank) for kind in range(6) for rank in range(3)], 3)
    save_sheet("shots", [shot(kind, frame) for kind in (1, 2, 3) for frame in range(8)], 8)
    save_sound("build", layered(pluck(-5, 0.12), pluck(7, 0.2), every=0.05), 0.4)
    save_sound("sell", layered(pluck(19, 0.1), pluck(24, 0.25), every=0.07), 0.3)
    save_sound("pea", shaped(noise(1800, 4500, 0.04)), 0.06)
    save_sound("boom", shaped(noise(50, 500, 0.3) + tone(100, 0.3, glide_to=40)), 0.25)
    save_sound("frost", shaped(tone(2400, 0.2, glide_to=3200) + noise(3000, 5000, 0.2)), 0.05)
    save_sound("bite", layered(*[shaped(noise(300, 1800, 0.06))] * 2, every=0.08), 0.3)
    save_sound("wave", layered(*(pluck(note, 0.5) for note in (-12, -5, 0, 0)), every=0.14), 0.5)
    save_sound("refused", shaped(np.tanh(4 * tone(130, 0.15, glide_to=100))), 0.2)
    save_sound("music", music(), 0.22)
