"""Building blocks for sounds, as arrays of samples."""

import numpy as np

from ecs import Array

__all__ = ["RATE", "layered", "noise", "shaped", "tone"]

RATE = 44_100


def times(seconds: float) -> Array:
    return np.arange(int(seconds * RATE)) / RATE


def tone(pitch: float, seconds: float, *, glide_to: float | None = None) -> Array:
    """Return a sine wave, whose pitch in hertz may glide to another."""
    pitches = np.geomspace(pitch, glide_to or pitch, len(times(seconds)))
    wave: Array = np.sin(2 * np.pi * np.cumsum(pitches) / RATE)
    return wave


def noise(low: float, high: float, seconds: float) -> Array:
    """Return a hiss between two pitches, peaking at 1."""
    count = len(times(seconds))
    pitches = np.fft.rfftfreq(count, 1 / RATE) + 1
    band = 1 / (1 + (low / pitches) ** 4) / (1 + (pitches / high) ** 4)
    hiss = np.fft.irfft(np.fft.rfft(np.random.default_rng(0).normal(size=count)) * band, count)
    peak: float = np.abs(hiss).max()
    return hiss / peak


def shaped(samples: Array, *, attack: float = 0.002, decay: float = 5) -> Array:
    """Fade in over `attack` seconds, and die away to silence. A larger `decay` dies faster."""
    through = np.linspace(0, 1, len(samples))
    rise = np.minimum(np.arange(len(samples)) / RATE / attack, 1)
    fall = np.exp(-decay * through) * np.minimum((1 - through) * 8, 1)
    return np.asarray(samples * rise * fall)


def layered(*parts: Array, every: float = 0) -> Array:
    """Add sounds together, each starting `every` seconds after the one before."""
    step = int(every * RATE)
    total = np.zeros(max(place * step + len(part) for place, part in enumerate(parts)))
    for place, part in enumerate(parts):
        total[place * step : place * step + len(part)] += part
    return total
