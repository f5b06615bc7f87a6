"""Feedback that plays out by itself: sparks, and words that rise from the court."""

from dataclasses import dataclass

import numpy as np

from render import Canvas, Color, fade, theme

WORD_SECONDS = 1.2
GRAVITY = 170
MOST_WORDS, MOST_SPARKS = 4, 600
"""Effects expire only while they are drawn, so without limits a minimised window piles them up."""


@dataclass
class _Word:
    text: str
    at: complex
    size: float
    color: Color
    age: float = 0


class Effects:
    def __init__(self) -> None:
        self._chance = np.random.default_rng(0)
        self._words: list[_Word] = []
        self._sparks = np.zeros(
            0, [("at", "c8"), ("speed", "c8"), ("life", "f4"), ("rgba", "f4", 4)]
        )

    def say(self, text: str, at: complex, size: float, color: Color) -> None:
        self._words = [*self._words, _Word(text, at, size, color)][-MOST_WORDS:]

    def burst(self, at: complex, count: int, speed: float, color: Color, life: float = 0.9) -> None:
        sparks = np.zeros(count, self._sparks.dtype)
        heading = np.exp(1j * self._chance.uniform(0, 2 * np.pi, count))
        sparks["at"], sparks["rgba"] = at, color
        sparks["speed"] = speed * (heading * self._chance.uniform(0.2, 1, count) - 0.6j)
        sparks["life"] = life * self._chance.uniform(0.5, 1, count)
        self._sparks = np.concatenate([self._sparks, sparks])[-MOST_SPARKS:]

    def draw(self, canvas: Canvas, seconds: float) -> None:
        sparks = self._sparks = self._sparks[self._sparks["life"] > seconds]
        if len(sparks):
            sparks["life"] -= seconds
            sparks["speed"] += (1j * GRAVITY - 1.5 * sparks["speed"]) * seconds
            sparks["at"] += sparks["speed"] * seconds
            color = fade(sparks["rgba"], np.minimum(sparks["life"] * 4, 1))
            at = sparks["at"]
            canvas.box(at.real, at.imag, 2.6, 1.4, color, angle=sparks["life"] * 14)

        self._words = [word for word in self._words if word.age < WORD_SECONDS]
        left, _, right, _ = canvas.bounds
        for word in self._words:
            word.age += seconds
            margin = canvas.measure(word.text, word.size) / 2 + 6
            x = min(max(word.at.real, left + margin), right - margin)
            y = word.at.imag - 16 * (1 - np.exp(-5 * word.age))
            opacity = float(np.clip((WORD_SECONDS - word.age) * 4, 0, 1))
            canvas.text(word.text, x + 0.7, y + 0.9, word.size, fade(theme.INK, opacity * 0.85))
            canvas.text(word.text, x, y, word.size, fade(word.color, opacity))
