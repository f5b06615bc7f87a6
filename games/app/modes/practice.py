"""Hoops' practice court on screen."""

from dataclasses import replace

import numpy as np

from ecs import Input, World
from games.app.local.match import LocalMatch
from games.app.presenter import MatchPresenter, Players
from games.hoops import HOOPS
from games.hoops.practice import LESSONS, MATE, RIVAL, SETTINGS, Practice
from games.hoops.view import HoopsView
from games.hoops.view.hud.score import panel_top
from games.hoops.view.venue import sounds
from render import Canvas, Setup, theme
from render.window import Window

PANEL_Y, PANEL_WIDTH = 50, 1000
SKIP = "switch"
"""The action that turns to the next lesson, since there is no team to switch to."""


class PracticeView(HoopsView):
    keeps_score = False
    actions = tuple(replace(a, label="Skip") if a.name == SKIP else a for a in HoopsView.actions)

    def brings(self, seat: int) -> None:
        """The lessons are timed for the average character, whom a person is without a pick."""

    def before_match(self, setup: Setup) -> None:
        """There is nothing to choose."""


class PracticeCourt(LocalMatch):
    recorded = False

    def __init__(self, window: Window) -> None:
        game = replace(HOOPS, bots=lambda _: self.practice.partners, view=PracticeView)
        super().__init__(window, game, {0: None}, seed=1, settings=SETTINGS)

    def _show(self, world: World, presenter: MatchPresenter) -> None:
        super()._show(world, presenter)
        self.practice = Practice(world)

    def _names(self, players: Players) -> list[str]:
        places = self.practice.lesson.places
        return ["You", "Mate" * (MATE in places), "Coach" * (RIVAL in places), ""]

    def _take_controls(self, seat: int) -> Input:
        pressed = super()._take_controls(seat)
        if not getattr(pressed, SKIP):
            return pressed
        self.practice.turn_to(self.practice.number + 1)
        return pressed.repeated()

    def _tick(self, quiet: bool) -> None:
        super()._tick(quiet)
        practice, passed = self.practice, self.practice.passed
        practice.review()
        if practice.passed and not passed:
            self.window.speaker.play(sounds.perfect)
        self.names = self._names(self.presenter.players)

    def draw(self, canvas: Canvas, *, hud: bool | None = None) -> None:
        super().draw(canvas, hud=hud)
        if not self.on_top:
            return
        practice, lesson = self.practice, self.practice.lesson
        canvas.show(*theme.PAGE)
        y = panel_top(canvas.bounds) + PANEL_Y
        theme.panel(canvas, theme.MIDDLE, y, PANEL_WIDTH, 80)
        color = theme.GOOD if practice.passed else theme.ACCENT
        canvas.text(lesson.title + ": done!" * practice.passed, theme.MIDDLE, y - 17, 25, color)
        advice = lesson.advice.format_map(self.presenter.keys(0))
        canvas.text(advice, theme.MIDDLE, y + 18, 18, theme.WHITE, bold=False, fit=PANEL_WIDTH - 40)
        steps = np.arange(len(LESSONS) - 1)
        x, done = theme.MIDDLE - PANEL_WIDTH / 2 + 28 + 16 * steps, steps < practice.number
        canvas.disc(x, y - 17, 5, theme.RAISED)
        canvas.disc(x[done], y - 17, 5, theme.MUTED)
        canvas.disc(x[steps == practice.number], y - 17, 6, color)
