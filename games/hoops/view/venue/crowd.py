"""The spectators, who rise with the tension, and jump when their team scores."""

import numpy as np

from ecs import Array
from games.hoops.view.venue.arena import CENTRE, WALL_TOP
from render import Canvas, mix, rgb

ROWS, SEATS, SPACING = 14, 121, 9.0
SKINS = np.array([rgb(code) for code in ("#f2c6a0", "#d9a06f", "#a86b42", "#6e4428")])
DARK = rgb("#090d18")
ARMS = np.array([[-3.6], [3.6]])


class Crowd:
    def __init__(self, colors: Array) -> None:
        chance = np.random.default_rng(3)
        row, seat = (each.ravel() for each in np.mgrid[ROWS - 1 : -1 : -1, :SEATS])
        there = (chance.random(len(row)) < 0.86) & (seat % 15 != 7)
        row, seat = row[there], seat[there] - SEATS // 2
        count = len(row)
        self._x = CENTRE + seat * SPACING + chance.uniform(-1.6, 1.6, count)
        self._y = WALL_TOP - 4.5 - row * 12 + chance.uniform(-0.6, 0.6, count)
        self._team = (seat + chance.normal(0, 16, count) > 0).astype(int)
        self._beat = chance.uniform(0, 2 * np.pi, count)
        gloom = np.minimum(0.48 + row * 0.055 + chance.uniform(0, 0.1, count), 0.97)
        plain = mix(rgb("#e8e8f0"), rgb("#39466a"), chance.random(count))
        shirts = mix(colors[self._team], plain, chance.random(count) ** 0.7)
        self._shirts = np.asarray(mix(shirts, DARK, gloom))
        self._skins = np.asarray(mix(SKINS[chance.integers(0, len(SKINS), count)], DARK, gloom))
        self._joy = np.zeros(2)
        self._time = self._tension = 0.0

    def cheer(self, team: int, joy: float = 1) -> None:
        self._joy[team] = joy

    def draw(self, canvas: Canvas, tension: float, seconds: float) -> None:
        self._tension += (tension - self._tension) * min(seconds * 5, 1)
        self._time += seconds
        self._joy = np.maximum(self._joy - seconds / 2.2, 0)
        left, top, right, _ = canvas.bounds
        seen = (self._x > left - 5) & (self._x < right + 5) & (self._y > top - 5)
        x, beat, joy = self._x[seen], self._beat[seen], np.minimum(self._joy, 1)[self._team[seen]]
        risen = np.clip(self._tension * 9 - 2 - beat, 0, 1)  # The keenest stand up first.
        y = self._y[seen] - 2.5 * risen - joy * 4 * abs(np.sin(self._time * 7 + beat))
        shirts, skins = self._shirts.compress(seen, 0), self._skins.compress(seen, 0)
        canvas.box(x, y, 6.8, 7, shirts, corner=2.6)
        nod = 0.35 * np.sin(self._time * 1.7 + beat)
        canvas.disc(x + nod, y - 5.2, 2.3, skins)
        if (up := (joy > 0.3) | ((risen == 1) & (beat < 2))).any():
            canvas.box(x[up] + ARMS, y[up] - 5.5, 1.4, 6, skins[up], corner=1)
