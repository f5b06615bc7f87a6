"""Paints Arena's pictures and synthesises its sounds, into assets/. The map is edited in Tiled."""

import math
import wave
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from ecs import Array
from render.synth import RATE, layered, noise, shaped, tone

PictureAndPen = tuple[Image.Image, ImageDraw.ImageDraw]
ASSETS = Path(__file__).with_name("assets")
PALETTE = {
    " ": "#00000000", "#": "#141622", "d": "#9498a6", "m": "#d8dae2", "l": "#ffffff",
    "k": "#2b2f42", "r": "#e8404a", "g": "#5fe08f", "s": "#00000050",
}  # fmt: skip
"""A robot is grey, so that a tint gives it its seat's colour."""
BODY = """
       ##       |
      #ll#      |
    ########    |
   #lllllllm#   |
  #lm#######m#  |
  #lm#kllkll##  |
  #mm#kllkll##  |
  #mmm######d#  |
   #mmmmmmdd#   |
   ##########   |
  #m#lllmmm#d#  |
  #m#lmmmmd#d#  |
   ##mmdddd##   |
    ########    |
"""
FOOT = """
#md# |
#mmd#|
 ### |
"""
BLASTER = """
                   #######     |
                  #mlllllm#####|
                  #dmmmmmd#lll#|
                   #k##########|
                   ###         |
"""
KIT = """
    ####    |
   #dkkd#   |
 ########## |
#llllllllll#|
#llllgglllm#|
#lllggggllm#|
#lllggggllm#|
#llllgglllm#|
#mmmmmmmmmm#|
 ########## |
"""


def drawn(text: str) -> Image.Image:
    rows = [line.removesuffix("|") for line in text.strip("\n").splitlines()]
    picture = Image.new("RGBA", (len(rows[0]), len(rows)))
    for y, row in enumerate(rows):
        for x, letter in enumerate(row):
            ImageDraw.Draw(picture).point((x, y), PALETTE[letter])
    return picture


def blank(width: int, height: int, color: str = "#00000000") -> PictureAndPen:
    picture = Image.new("RGBA", (width, height), color)
    return picture, ImageDraw.Draw(picture)


def robot(frame: int) -> Image.Image:
    """Paint one frame of the robot. Frame 0 stands, and the four frames make one stride."""
    picture, pen = blank(20, 20)
    pen.ellipse((3, 15, 16, 19), PALETTE["s"])
    stride = (0, 1, 0, -1)[frame]
    picture.alpha_composite(drawn(FOOT), (6 - stride, 15 - (stride > 0)))
    picture.alpha_composite(drawn(FOOT), (10 + stride, 15 - (stride < 0)))
    picture.alpha_composite(drawn(BODY), (2, 2 - abs(stride)))
    return picture


def kit(frame: int) -> Image.Image:
    picture, pen = blank(16, 16)
    rise = (0, 1, 2, 1)[frame]
    pen.ellipse((2 + rise, 12, 13 - rise, 15), PALETTE["s"])
    picture.alpha_composite(drawn(KIT), (2, 3 - rise))
    return picture


def bolt(frame: int) -> Image.Image:
    picture, pen = blank(12, 5)
    pen.line((2 * frame, 2, 11, 2), "#ffffff90")
    pen.rounded_rectangle((4 + frame, 0, 11, 4), 2, "#ffffff70")
    pen.rectangle((6, 1, 10, 3), "#ffffff")
    return picture


def blast(frame: int) -> Image.Image:
    """A ball of fire that breaks into smoke."""
    picture, pen = blank(40, 40)
    colors = (
        "#ffffff",
        "#fff2a0",
        "#ffc84a",
        "#ff8a3c",
        "#e8404a",
        "#6e5560",
        "#4a4658",
        "#3a3a4c",
    )
    for puff in range(9):
        way, far = puff * math.tau / 9 + puff % 2 * 0.3, 2 + frame * (1.6 + puff % 3 * 0.25)
        centre = 20 + far * math.cos(way), 20 + far * math.sin(way)
        pen.circle(centre, (5, 7, 7, 6, 5, 4, 3, 1)[frame] - puff % 2, colors[frame])
    if frame < 4:
        pen.circle((20, 20), (5, 8, 7, 4)[frame], colors[max(frame - 2, 0)])
    return picture


def plate() -> PictureAndPen:
    picture, pen = blank(16, 16, "#2e3550")
    pen.line((0, 15, 0, 0, 15, 0), "#353d5b")
    pen.line((0, 15, 15, 15, 15, 0), "#272d45")
    return picture, pen


def tiles() -> Iterator[Image.Image]:
    """Yield the tiles in the order in which the map numbers them."""
    yield plate()[0]

    riveted, pen = plate()
    pen.point([(x, y) for x in (2, 13) for y in (2, 13)], "#454f73")
    yield riveted

    grille, pen = plate()
    for y in range(3, 13, 3):
        pen.line((3, y, 12, y), "#1e2336")
        pen.line((3, y + 1, 12, y + 1), "#3a4363")
    yield grille

    shadow, pen = blank(16, 16)
    pen.rectangle((0, 0, 15, 3), "#0a0c1860")
    yield shadow

    wall, pen = blank(16, 16, "#535e86")
    pen.rectangle((0, 0, 15, 15), outline="#606c98")
    pen.line((0, 15, 15, 15, 15, 0), "#475074")
    yield wall.copy()

    pen.rectangle((0, 9, 15, 15), "#363e60")
    pen.line((0, 8, 15, 8), "#8693c0")
    pen.line((0, 15, 15, 15), "#1e2336")
    pen.rectangle((4, 11, 11, 12), "#ffb454")
    yield wall

    crate, pen = blank(16, 16, "#a8703c")
    pen.line((2, 2, 13, 10), "#7c4f2a")
    pen.line((2, 10, 13, 2), "#7c4f2a")
    pen.rectangle((1, 1, 14, 11), outline="#d09a58")
    pen.rectangle((0, 12, 15, 15), "#6a4226")
    pen.rectangle((0, 0, 15, 15), outline="#2c1c14")
    yield crate

    pad, pen = plate()
    pen.ellipse((1, 1, 14, 14), "#252b42", "#ffb454")
    yield pad

    for glow in ("#2c6e58", "#3f9f70", "#5fe08f", "#3f9f70"):
        beacon, pen = plate()
        pen.rounded_rectangle((0, 0, 15, 15), 3, "#232f40", glow)
        yield beacon


def save_sheet(name: str, frames: list[Image.Image], columns: int = 0) -> None:
    columns, (width, height) = columns or len(frames), frames[0].size
    sheet, _ = blank(width * columns, height * len(frames) // columns)
    for number, frame in enumerate(frames):
        row, column = divmod(number, columns)
        sheet.paste(frame, (column * width, row * height))
    sheet.save(ASSETS / name, optimize=True)


def square(pitch: float, seconds: float, glide_to: float | None = None) -> Array:
    return np.tanh(3 * tone(pitch, seconds, glide_to=glide_to))


def music() -> Array:
    """Four bars of A minor, F, C and G, whose last notes ring on into the first."""
    eighth, bars = 0.24, [(0, 3, 7), (-4, 0, 3), (3, 7, 10), (-2, 2, 5)]
    beats = []
    for chord in bars:
        for beat in range(8):
            bass = shaped(square(55 * 2 ** (chord[0] / 12 + beat % 2), eighth), decay=3)
            pluck = shaped(tone(440 * 2 ** (chord[(0, 1, 2, 1)[beat % 4]] / 12), 2 * eighth))
            drum = shaped(noise(1500, 4000, 0.1) if beat % 4 == 2 else tone(130, 0.1, glide_to=45))
            beats.append(layered(0.5 * bass, 0.35 * pluck, drum * (beat % 2 == 0)))
    loop, tail = np.split(layered(*beats, every=eighth), [len(beats) * int(eighth * RATE)])
    return layered(loop, tail)


def save_sound(name: str, samples: Array, peak: float, rate: int = RATE // 2) -> None:
    count = len(samples) * rate // RATE
    samples = np.fft.irfft(np.fft.rfft(samples)[: count // 2 + 1], count)
    with wave.open(str(ASSETS / name), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((samples / np.abs(samples).max() * peak * 32767).astype("<i2").tobytes())


if __name__ == "__main__":
    save_sheet("robot.png", [robot(frame) for frame in range(4)])
    save_sheet("blaster.png", [drawn(BLASTER)])
    save_sheet("bolt.png", [bolt(frame) for frame in range(2)])
    save_sheet("kit.png", [kit(frame) for frame in range(4)])
    save_sheet("blast.png", [blast(frame) for frame in range(8)])
    save_sheet("tiles.png", list(tiles()), columns=4)
    save_sound("shot.wav", shaped(square(1100, 0.14, glide_to=220)), 0.2)
    save_sound("hit.wav", shaped(noise(600, 3000, 0.1) + tone(200, 0.1, glide_to=110)), 0.4)
    save_sound("kill.wav", shaped(noise(40, 700, 0.6) + 0.6 * tone(110, 0.6, glide_to=35)), 0.7)
    notes = (shaped(square(pitch, 0.16)) for pitch in (523, 659, 784, 1047))
    save_sound("heal.wav", layered(*notes, every=0.05), 0.3)
    save_sound("music.wav", music(), 0.25, RATE // 4)
