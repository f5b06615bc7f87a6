"""The sounds of Pong. Each side has its own pitch."""

from functools import partial

from ecs import Array
from render import synth


def _blip(pitch: float, seconds: float) -> Array:
    """Three odd harmonics: a square wave with its edges taken off."""
    wave = synth.layered(*(synth.tone(pitch * n, seconds) / n for n in (1, 3, 5)))
    return 0.3 * synth.shaped(wave, decay=4)


def _knock(pitch: float) -> Array:
    return synth.layered(_blip(pitch, 0.11), 0.2 * synth.shaped(synth.noise(900, 4000, 0.02)))


def _tune(*pitches: float) -> Array:
    return synth.layered(*(0.8 * _blip(pitch, 0.3) for pitch in pitches), every=0.11)


PADDLES = [partial(_knock, 440), partial(_knock, 523)]
wall = partial(_blip, 262, 0.07)
scored = partial(_tune, 523, 784)
conceded = partial(_tune, 262, 175)
won = partial(_tune, 523, 659, 784, 1047, 784, 1047)
lost = partial(_tune, 392, 330, 262, 196)


def serve() -> Array:
    return 0.2 * synth.shaped(synth.tone(300, 0.1, glide_to=700), attack=0.02, decay=2)
