"""The sounds of Breaker. A streak of bricks climbs a pentatonic scale."""

from functools import partial

from ecs import Array
from render import synth

SCALE = [440 * 2 ** (semitones / 12) for semitones in (3, 5, 7, 10, 12, 15, 17, 19, 22, 24)]


def _bell(pitch: float, seconds: float = 0.3) -> Array:
    overtone = synth.shaped(synth.tone(pitch * 2.76, seconds / 2), decay=7)
    return synth.layered(0.3 * synth.shaped(synth.tone(pitch, seconds)), 0.07 * overtone)


def _brick(pitch: float) -> Array:
    return synth.layered(_bell(pitch), 0.3 * synth.shaped(synth.noise(1500, 7000, 0.11), decay=7))


BRICKS = [partial(_brick, pitch) for pitch in SCALE]


def paddle() -> Array:
    thump = synth.shaped(synth.tone(300, 0.14, glide_to=180), decay=6)
    return synth.layered(0.6 * thump, 0.15 * synth.shaped(synth.noise(500, 2500, 0.03)))


def wall() -> Array:
    return 0.3 * synth.shaped(synth.tone(392, 0.07, glide_to=330), decay=7)


def serve() -> Array:
    return 0.25 * synth.shaped(synth.tone(330, 0.14, glide_to=880), attack=0.02, decay=2)


def recall() -> Array:
    return synth.layered(_bell(784), _bell(587), every=0.09)


def miss() -> Array:
    fall = synth.shaped(synth.tone(260, 0.55, glide_to=55), decay=2.5)
    return synth.layered(0.5 * fall, 0.3 * synth.shaped(synth.noise(80, 700, 0.4)))


def cleared() -> Array:
    return synth.layered(*(_bell(SCALE[step], 0.5) for step in (0, 2, 3, 5)), every=0.09)


def won() -> Array:
    return synth.layered(*(_bell(SCALE[step], 0.8) for step in (0, 2, 3, 5, 3, 5, 7)), every=0.13)


def lost() -> Array:
    return synth.layered(*(_bell(pitch, 0.8) for pitch in (392, 349, 311, 262)), every=0.24)
