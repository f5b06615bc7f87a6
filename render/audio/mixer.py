"""Adds voices together. `mix` runs on the device's thread, and all else on the game's."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ecs import Array, EcsError
from render.audio.sound import Chunks
from render.synth import RATE

BLOCK = 245
"""Frames that are mixed at once. numpy gives up the GIL for over 500 numbers, and getting it back
from a busy game takes 5 ms each time, which would be heard."""
RAMP = np.arange(1, BLOCK + 1, dtype=np.float32)[:, None] / BLOCK
MOST_VOICES = 32


class Voice:
    """One sound being played. `pan` is from -1, the left, to 1, and may be set at any time."""

    def __init__(self, chunks: Chunks, volume: Callable[[], float], *, loop: bool) -> None:
        self.pan, self.playing = 0.0, True
        self._chunks, self._volume, self._loop = _played(chunks, loop), volume, loop
        self._rest: Array = np.zeros((0, 2), np.float32)
        self._loudness = 0.0
        self._goal = (0.0, math.inf, False)
        """The loudness to fade to, the step towards it in each block, and whether to end there."""
        self._gains: tuple[float, float] | None = None

    def fade(self, loudness: float, seconds: float = 0) -> None:
        """Go steadily to a loudness from 0 to 1. A voice that was told to stop still stops."""
        if not self._goal[2]:
            self._head_for(loudness, seconds, end=False)

    def stop(self, fade_out: float = 0) -> None:
        """End, after fading out over `fade_out` seconds."""
        self._head_for(0, fade_out, end=True)

    def _head_for(self, loudness: float, seconds: float, *, end: bool) -> None:
        if not 0 <= seconds < math.inf:
            raise EcsError(f"a sound cannot fade over {seconds} seconds")
        loudness, blocks = min(max(0.0, float(loudness)), 1), seconds * RATE / BLOCK
        step = abs(loudness - self._loudness) / blocks if blocks else 0
        self._goal = (loudness, step or math.inf, end)

    def _present_gains(self) -> tuple[float, float]:
        gain, pan = self._loudness * self._volume(), max(-1.0, min(float(self.pan), 1.0))
        return gain * min(1 - pan, 1), gain * min(1 + pan, 1)

    def _add_to(self, block: Array) -> None:
        """Add the voice's next samples. A change of gain is spread out, so it does not click."""
        before = self._gains or self._present_gains()
        goal, step, end = self._goal
        gap = goal - self._loudness
        self._loudness = goal if abs(gap) <= step else self._loudness + math.copysign(step, gap)
        self._gains = after = self._present_gains()
        gains = np.array(before, np.float32)
        if after != before:
            gains = gains + RAMP * (np.array(after, np.float32) - gains)
        samples = self._read()
        block[: len(samples)] += samples * (gains[: len(samples)] if gains.ndim > 1 else gains)
        if len(samples) < BLOCK or (end and not self._loudness):
            self.playing = False

    def _read(self) -> Array:
        samples, self._rest = self._rest[:BLOCK], self._rest[BLOCK:]
        while (missing := BLOCK - len(samples)) and (chunk := next(self._chunks, None)) is not None:
            samples, self._rest = np.concatenate([samples, chunk[:missing]]), chunk[missing:]
        return samples


def _played(chunks: Chunks, loop: bool) -> Iterator[Array]:
    while True:
        frames = 0
        for chunk in chunks():
            frames += len(chunk)
            yield chunk
        if not (loop and frames):
            return


class Mixer:
    def __init__(self) -> None:
        self.voices: tuple[Voice, ...] = ()
        """The tuple is only ever replaced whole, by the game's thread, so no lock is needed."""

    def add(self, voice: Voice) -> None:
        """Add a voice. If there are too many, cut off the oldest, sparing loops if possible."""
        voices = [each for each in self.voices if each.playing]
        if len(voices) == MOST_VOICES:
            oldest = min(voices, key=lambda each: each._loop)
            oldest.playing = False
            voices.remove(oldest)
        self.voices = (*voices, voice)

    def mix(self) -> Array:
        """Return the next `BLOCK` frames."""
        block = np.empty((BLOCK, 2), np.float32)  # np.zeros would give up the GIL.
        block.fill(0)
        for voice in self.voices:
            if voice.playing:
                voice._add_to(block)
        np.minimum(np.maximum(block, -1, out=block), 1, out=block)
        return block
