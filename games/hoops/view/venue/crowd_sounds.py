"""What the crowd sounds like: loops that swell with the play, and its cries."""

import numpy as np

from ecs import Array
from render.synth import RATE, layered, noise, shaped, tone

LOOP_SECONDS, CLAP_SECONDS = 4, 0.234
Vowel = tuple[float, float]
AH: Vowel = (750, 1200)
OO: Vowel = (330, 800)
"""A vowel is the pitches of its two formants."""


def _voices(vowel: Vowel, seconds: float, pitch: float, rise: float = 1) -> Array:
    """Return many people holding a vowel, at pitches about one that goes up by a factor `rise`."""
    chance, count = np.random.default_rng(int(pitch)), int(seconds * RATE)
    turns = np.cumsum(np.geomspace(pitch, pitch * rise, count) / RATE, dtype=np.float32)
    throats = sum(turns * ratio % 1 - 0.5 for ratio in chance.uniform(0.6, 1.7, 20).tolist())
    pitches = np.fft.rfftfreq(count, 1 / RATE)
    mouth = sum(1 / (1 + ((pitches - formant) / 160) ** 2) for formant in vowel)
    sung = np.fft.irfft(np.fft.rfft(throats) * mouth, count)
    return np.asarray(0.6 * sung / abs(sung).max() + 0.5 * noise(250, vowel[1] * 1.5, seconds))


def _wide(samples: Array) -> Array:
    """Spread a loop across both ears, by starting it at another place for the right one."""
    return np.column_stack([samples, np.roll(samples, len(samples) // 3)])


def murmur() -> Array:
    """Talk: bands of hiss, each coming and going at the rate of syllables. Every part loops."""
    bands = ((180, 420, 5), (400, 800, 6.5), (750, 1500, 8))
    talk = (noise(a, b, LOOP_SECONDS) * (1 + noise(1, rate, LOOP_SECONDS)) for a, b, rate in bands)
    return _wide(0.09 * layered(*talk))


def roar() -> Array:
    held, count = _voices(AH, LOOP_SECONDS + 1, 230), LOOP_SECONDS * RATE
    join = np.linspace(0, np.pi / 2, RATE)
    held[:RATE] = held[:RATE] * np.sin(join) + held[count:] * np.cos(join)
    return _wide(0.4 * held[:count])


def _clap() -> Array:
    hands = shaped(noise(900, 3500, 0.07))
    return layered(*(level * hands for level in (0.3, 0.6, 0.8, 0.6, 0.4, 0.2)), every=0.011)


def clapping() -> Array:
    """Clap in time: two slow and three quick."""
    beats = layered(*(_clap() * int(hit) for hit in "10101110"), every=CLAP_SECONDS)
    return layered(0.6 * beats, np.zeros(int(8 * CLAP_SECONDS * RATE)))


def cheer() -> Array:
    whistle = 0.04 * shaped(tone(1900, 0.5, glide_to=2900), attack=0.2, decay=0.5)
    cry = shaped(_voices(AH, 2, 250, 1.25) + 0.2 * noise(1500, 3800, 2), attack=0.2, decay=2.2)
    return layered(0.7 * cry, whistle, whistle, every=0.35)


def gasp() -> Array:
    return 0.55 * shaped(_voices(OO, 1, 200, 1.5), attack=0.12, decay=2)


def groan() -> Array:
    return 0.4 * shaped(_voices(OO, 1, 210, 0.6), attack=0.2, decay=2.5)
