"""The sounds of the play."""

from functools import partial

import numpy as np

from ecs import Array
from render.synth import layered, noise, shaped, tone


def _bounce(pitch: float) -> Array:
    thump = shaped(tone(pitch * 1.7, 0.16, glide_to=pitch * 0.7), decay=6)
    ping = shaped(tone(pitch * 9.3, 0.14), decay=7)
    return layered(0.75 * thump, 0.06 * ping, 0.25 * shaped(noise(300, 2200, 0.03)))


BOUNCES = [partial(_bounce, pitch) for pitch in (92, 101, 110)]


def rim() -> Array:
    """Steel rings at pitches that are no multiples of each other."""
    partials = ((310, 0.3), (587, 0.22), (943, 0.16), (1490, 0.1), (2260, 0.06))
    ring = (level * shaped(tone(pitch, 0.5), decay=4 + pitch / 300) for pitch, level in partials)
    return layered(*ring, 0.25 * shaped(noise(800, 5000, 0.03)))


def board() -> Array:
    knock = shaped(tone(190, 0.2, glide_to=140), decay=7)
    return layered(0.55 * knock, 0.4 * shaped(noise(200, 1400, 0.12), decay=7))


def swish() -> Array:
    return 0.7 * shaped(noise(2200, 8000, 0.34), attack=0.05, decay=3.5)


def whoosh() -> Array:
    return 0.35 * shaped(noise(500, 2000, 0.16), attack=0.05, decay=2)


def catch() -> Array:
    return layered(0.45 * shaped(noise(400, 2600, 0.05)), 0.3 * shaped(tone(210, 0.06)))


def squeak() -> Array:
    return 0.13 * shaped(tone(2100, 0.08, glide_to=2900), attack=0.01, decay=2)


def steal() -> Array:
    return layered(catch(), *(0.25 * shaped(tone(p, 0.14)) for p in (660, 990)), every=0.05)


def lunge() -> Array:
    return 0.3 * shaped(np.tanh(3 * tone(110, 0.2, glide_to=260)), attack=0.08, decay=0.3)


def bump() -> Array:
    return layered(0.5 * shaped(tone(140, 0.12, glide_to=80)), 0.3 * shaped(noise(200, 1200, 0.06)))


def fall() -> Array:
    thud = layered(0.7 * shaped(tone(95, 0.3, glide_to=45)), 0.35 * shaped(noise(90, 700, 0.2)))
    return layered(bump(), thud, every=0.11)


def spin() -> Array:
    return layered(squeak(), 0.8 * whoosh(), squeak(), whoosh(), every=0.08)


def clank() -> Array:
    return layered(0.8 * rim(), 0.2 * shaped(tone(330, 0.45, glide_to=150), decay=2), every=0.08)


def fizzle() -> Array:
    return 0.3 * shaped(noise(3000, 9000, 0.7), attack=0.02, decay=3.5)


def whistle() -> Array:
    return 0.14 * shaped(tone(2750, 0.3) + tone(2790, 0.3), attack=0.015, decay=0.5)


def buzzer() -> Array:
    rasp = np.tanh(4 * (tone(196, 0.9) + tone(247, 0.9)))
    return 0.26 * shaped(rasp, attack=0.01, decay=0.2)


def soar() -> Array:
    rush = 0.4 * shaped(noise(400, 3000, 0.45), attack=0.2, decay=2)
    return layered(squeak(), rush, 0.08 * shaped(tone(260, 0.45, glide_to=700), attack=0.2))


def slam() -> Array:
    boom = shaped(tone(120, 0.45, glide_to=42), decay=4)
    return layered(0.6 * boom, 0.4 * rim(), 0.25 * shaped(noise(150, 2500, 0.12)))


def block() -> Array:
    slap = shaped(noise(600, 5000, 0.09), decay=6)
    return layered(0.55 * slap, 0.45 * shaped(tone(170, 0.22, glide_to=70), decay=5))


def perfect() -> Array:
    return layered(*(0.16 * shaped(tone(pitch, 0.22)) for pitch in (1319, 1976)), every=0.05)


def ignite() -> Array:
    return 0.6 * shaped(noise(120, 1600, 0.9), attack=0.12, decay=2.5)


def count() -> Array:
    return 0.25 * shaped(tone(660, 0.16), attack=0.005, decay=1.5)
