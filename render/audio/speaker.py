"""Plays sounds that a game synthesises. With no sound device, pyglet's silent driver takes them."""

import io
import wave
from collections import deque
from collections.abc import Callable
from functools import cache

import numpy as np
import pyglet.media

from ecs import Array
from render.synth import RATE

VOICES = 12
Sound = Callable[[], Array]
"""Makes the samples of a sound, from -1 to 1, at `render.synth.RATE` a second."""


@cache
def _source(sound: Sound) -> pyglet.media.Source:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes((np.clip(sound(), -1, 1) * 32767).astype("<i2").tobytes())
    file.seek(0)
    return pyglet.media.load("sound.wav", file=file, streaming=False)


class Speaker:
    """Plays up to 12 sounds at once; one more cuts off the oldest."""

    def __init__(self, volume: Callable[[], float]) -> None:
        self._volume = volume
        self._voices: deque[pyglet.media.Player] = deque()

    def play(self, sound: Sound, loudness: float = 1.0) -> None:
        """Play what a function makes. The function is called only the first time."""
        volume = self._volume() * min(loudness, 1)
        if volume <= 0:
            return
        if len(self._voices) == VOICES:
            self._voices.popleft().delete()
        voice = pyglet.media.Player()
        voice.volume = volume
        voice.queue(_source(sound))
        voice.play()
        self._voices.append(voice)

    def close(self) -> None:
        while self._voices:
            self._voices.popleft().delete()
