"""Feedback that plays out by itself: sparks, rings, and words that rise from the court."""

from dataclasses import dataclass

import numpy as np

from games.hoops.view.layout import GAP, Box
from render import Canvas, Color, fade, theme

WORD_SECONDS, RING_SECONDS = 1.2, 0.35
WORD_RISE = 10
GRAVITY = 170
MOST_WORDS, MOST_RINGS, MOST_SPARKS = 4, 4, 600
"""Limits, since effects expire only while drawn and a minimised window would pile them up."""


@dataclass
class _Word:
    text: str
    at: complex
    size: float
    color: Color
    age: float = 0


@dataclass
class _Ring:
    at: complex
    radius: float
    color: Color
    squash: float
    age: float = 0


class Effects:
    def __init__(self) -> None:
        self._chance = np.random.default_rng(0)
        self._words: list[_Word] = []
        self._rings: list[_Ring] = []
        self._sparks = np.zeros(
            0, [("at", "c8"), ("speed", "c8"), ("life", "f4"), ("rgba", "f4", 4)]
        )

    def say(self, text: str, at: complex, size: float, color: Color) -> None:
        self._words = [*self._words, _Word(text, at, size, color)][-MOST_WORDS:]

    def ring(self, at: complex, radius: float, color: Color, squash: float = 1) -> None:
        self._rings = [*self._rings, _Ring(at, radius, color, squash)][-MOST_RINGS:]

    def burst(self, at: complex, count: int, speed: float, color: Color, life: float = 0.9) -> None:
        sparks = np.zeros(count, self._sparks.dtype)
        heading = np.exp(1j * self._chance.uniform(0, 2 * np.pi, count))
        sparks["at"], sparks["rgba"] = at, color
        sparks["speed"] = speed * (heading * self._chance.uniform(0.2, 1, count) - 0.6j)
        sparks["life"] = life * self._chance.uniform(0.5, 1, count)
        self._sparks = np.concatenate([self._sparks, sparks])[-MOST_SPARKS:]

    def draw(self, canvas: Canvas, seconds: float) -> None:
        if len(self._sparks):
            sparks = self._sparks = self._sparks[self._sparks["life"] > seconds]
            sparks["life"] -= seconds
            sparks["speed"] += (1j * GRAVITY - 1.5 * sparks["speed"]) * seconds
            sparks["at"] += sparks["speed"] * seconds
            color = fade(sparks["rgba"], np.minimum(sparks["life"] * 4, 1))
            at = sparks["at"]
            canvas.box(at.real, at.imag, 2.6, 1.4, color, angle=sparks["life"] * 14)

        self._rings = [ring for ring in self._rings if ring.age < RING_SECONDS]
        for ring in self._rings:
            ring.age += seconds
            fresh = max(1 - ring.age / RING_SECONDS, 0)
            radius, tint = ring.radius * (1.05 - fresh**2), fade(ring.color, fresh)
            x, y = ring.at.real, ring.at.imag
            canvas.disc(x, y, radius, tint, squash=ring.squash, stroke=0.5 + 2.5 * fresh)

    def draw_words(self, canvas: Canvas, top: float, bottom: float, seconds: float) -> list[Box]:
        """Draw the words between two ys, clear of each other, and return the room they take."""
        self._words = [word for word in self._words if word.age < WORD_SECONDS]
        (left, _, right, _), rooms = canvas.bounds, list[Box]()
        for word in self._words:
            word.age += seconds
            width, height = canvas.measure(word.text, word.size), word.size + WORD_RISE
            x = min(max(word.at.real, left + width / 2 + 6), right - width / 2 - 6)
            wanted = min(max(word.at.imag + word.size / 2, top + height), bottom)
            beside = [y for each in rooms for y in (each.top - GAP, each.bottom + height + GAP)]
            for y in sorted([wanted, *beside], key=lambda y: abs(y - wanted)):
                room = Box(x, y, width, height)
                if top + height <= y <= bottom and not any(map(room.overlaps, rooms)):
                    break
            else:
                continue
            rooms.append(room)
            word.at = complex(word.at.real, room.bottom - word.size / 2)
            y = word.at.imag - WORD_RISE * (1 - np.exp(-5 * word.age))
            opacity = float(np.clip((WORD_SECONDS - word.age) * 4, 0, 1))
            canvas.text(word.text, x + 0.7, y + 0.9, word.size, fade(theme.INK, opacity * 0.85))
            canvas.text(word.text, x, y, word.size, fade(word.color, opacity))
        return rooms
