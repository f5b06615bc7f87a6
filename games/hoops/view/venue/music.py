"""Hoops' two tunes, played by a small step sequencer: one for the match, and one for match point.

A bar has 16 steps. In a pattern, a dot is a rest and a dash holds the note before it. Any other
character is a note: as a digit in base 36, the semitones above the bar's root.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ecs import Array
from render.synth import RATE, layered, noise, shaped, tone

STEPS = 16
LOW_E = 41.2
SWING = 0.12
"""How late every second step is, as a share of a step."""
PEAK = 0.5


def _harmonics(pitch: float, seconds: float, levels: Sequence[float]) -> Array:
    phase = 2 * np.pi * pitch / RATE * np.arange(int(seconds * RATE), dtype=np.float32)
    return np.asarray(sum(level * np.sin(phase * n) for n, level in enumerate(levels, 1) if level))


def _kick(pitch: float, seconds: float) -> Array:
    return shaped(tone(150, 0.2, glide_to=40), decay=4)


def _snare(pitch: float, seconds: float) -> Array:
    return layered(shaped(noise(900, 7000, 0.16)), 0.5 * shaped(tone(190, 0.08)))


def _hat(pitch: float, seconds: float) -> Array:
    return shaped(noise(7000, 13000, seconds * 0.5))


def _bass(pitch: float, seconds: float) -> Array:
    return shaped(_harmonics(2 * pitch, seconds, (1, 0.55, 0.3, 0.15)), attack=0.005, decay=1.4)


def _chord(pitch: float, seconds: float) -> Array:
    """Play a suspended seventh, which has no third, and so fits every root of the minor key."""
    notes = (_harmonics(4 * pitch * 2 ** (n / 12), seconds, (1, 0.3)) for n in (7, 10, 12, 17))
    return shaped(layered(*notes), attack=0.004, decay=2.5)


def _organ(pitch: float, seconds: float) -> Array:
    drawbars = _harmonics(8 * pitch, seconds, (1, 0.7, 0.5, 0.35, 0, 0.2))
    return shaped(drawbars * (1 + 0.15 * tone(6.5, seconds)), attack=0.008, decay=0.6)


class Part(NamedTuple):
    instrument: Callable[[float, float], Array]
    level: float
    pan: float
    bars: Sequence[str]
    """A pattern for each bar. They repeat if the tune is longer."""
    follows_roots: bool = False


def _played(beats_a_minute: float, roots: Sequence[int], parts: Sequence[Part]) -> Array:
    """Return a tune in stereo, with a bar for each root. A note that outlasts it wraps around."""
    step = 60 / beats_a_minute / 4
    length = round(len(roots) * STEPS * step * RATE)
    tune = np.zeros((2, length + RATE), np.float32)

    @cache
    def sound(part: Part, semitones: int, steps: int) -> Array:
        samples = part.instrument(LOW_E * 2 ** (semitones / 12), steps * step) * part.level
        return np.outer((1 - part.pan, 1 + part.pan), samples).astype(np.float32)

    for part in parts:
        for bar, root in enumerate(roots):
            for note in re.finditer(r"\w-*", part.bars[bar % len(part.bars)]):
                semitones = int(note[0][0], 36) + root * part.follows_roots
                samples, place = sound(part, semitones, len(note[0])), note.start()
                start = round((bar * STEPS + place + SWING * (place % 2)) * step * RATE)
                tune[:, start : start + samples.shape[1]] += samples
    tune[:, :RATE] += tune[:, length:]
    return np.asarray(tune[:, :length].T * (PEAK / abs(tune).max()))


def groove() -> Array:
    tune = ("7-a-c---..a-c-f-", "e---c-a-7-----..", "5-8-a-c---a-8-5-", "7---..5-3-5-7---")
    answer = ("c-..c-f-h---f-c-", "f-e-c---a---7-a-", "c---a-8-5---8-a-", "7-----..3-2-0---")
    parts = [
        Part(_kick, 0.9, 0, ("0......0..0.....", "0.0....0..0...0.")),
        Part(_snare, 0.55, 0, ("....0.......0...",) * 3 + ("....0.......0.00",)),
        Part(_hat, 0.2, 0.4, ("0.0.0.000.0.0-0.",)),
        Part(_bass, 0.36, 0, ("0--..0c..07-a-c.", "0--..0c..a7-5-7."), follows_roots=True),
        Part(_chord, 0.075, -0.4, ("..0-..0...0---..",), follows_roots=True),
        Part(_organ, 0.085, 0.2, ("",) * 8 + tune + answer),
    ]
    return _played(102, (0, 0, 5, 7) * 4, parts)


def match_point() -> Array:
    climb = ("0-7-0-7-0-7-a-7-", "0-7-0-7-c-a-7-a-", "5-c-5-c-5-c-f-c-", "7-e-7-e-j---h-e-")
    parts = [
        Part(_kick, 0.9, 0, ("0...0...0...0...",)),
        Part(_snare, 0.55, 0, ("....0.......0...",) * 3 + ("....0...0.0.0000",)),
        Part(_hat, 0.2, 0.4, ("000-000-000-000-",)),
        Part(_bass, 0.36, 0, ("0-0c0-0c0-0c0-ac",), follows_roots=True),
        Part(_chord, 0.075, -0.4, ("0-.0-.0-..0-..0-",), follows_roots=True),
        Part(_organ, 0.085, 0.2, ("",) * 4 + climb),
    ]
    return _played(128, (0, 0, 5, 7) * 2, parts)
