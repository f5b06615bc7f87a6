"""A local match that loads its game file again when that is saved, and outlasts its errors."""

import os
import sys
import traceback
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pyglet import gl

from ecs import Component, Game, Snapshot, World
from games.app.local.choosing import Choosing
from games.app.local.together import DropInMatch
from games.app.menus.problem import Choices, ProblemScreen
from games.app.presenter import MatchPresenter, Players
from games.app.reloading.carry_over import (
    IncompatibleError,
    Progress,
    carried_orders,
    carried_settings,
    carry_over,
    contents_of,
)
from games.app.reloading.watcher import GameFileWatcher
from games.policies.lineup import with_bots
from render import Canvas, fade, theme

NOTICE_SECONDS = 3


class ReloadingMatch(DropInMatch):
    """A local match that is carried over to each new version of its game file.

    The match is carried from the last version that played and drew a tick. So a typing mistake that
    renames a field, and then fails, does not lose the field's values.
    """

    def __init__(self, file: str, *args: Any, bots: Sequence[str] = (), **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._lineup, self._latest_choosing = bots, super()._choosing([])
        self._name, self._watcher = Path(file).name, GameFileWatcher(file)
        self.problem: ProblemScreen | None = None
        self.notice, self._notice_left = "", 0.0

    def _begin(self, players: Players, seed: int) -> None:
        super()._begin(players, seed)
        self._start = contents_of(self.world)
        self._proven: Progress | None = None

    def _show(self, world: World, presenter: MatchPresenter) -> None:
        super()._show(world, presenter)
        self._snapshot: Snapshot | None = None
        self._view_failed = self._ticked = False

    def update(self, seconds: float) -> None:
        self._notice_left -= seconds
        if self._watcher.saved(seconds):
            self._reload()
        super().update(seconds)

    def _tick(self, quiet: bool) -> None:
        self._snapshot = self.world.snapshot(self._snapshot)
        orders = {seat: waiting.copy() for seat, waiting in self._orders.items()}
        try:
            super()._tick(quiet)
        except (Exception, SystemExit):
            self.recorder.close()  # The replay may hold the tick that is being undone.
            self.world.restore(self._snapshot)
            self._orders |= orders  # The mended rules get the order that the faulty ones failed on.
            raise
        self._ticked = True

    def draw(self, canvas: Canvas, *, hud: bool | None = None) -> None:
        if not self._view_failed:
            self._view_failed = True
            with self.showing_errors():
                super().draw(canvas, hud=hud)
                self._view_failed = False
                self._proven = None if self._ticked else self._proven
        if self._view_failed:  # The view may have failed halfway through a backdrop or a scene.
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)
        elif self._notice_left > 0:
            canvas.show(*theme.PAGE)
            width = min(canvas.measure(self.notice, 16), 1100)
            theme.panel(canvas, theme.MIDDLE, 640, width + 40, 36)
            color = fade(theme.GOOD, min(self._notice_left, 1))
            canvas.text(self.notice, theme.MIDDLE, 640, 16, color, fit=1100)

    def _reload(self) -> None:
        self._dismiss()
        old = self._proven or Progress(self.game, self.world, self._start)
        keep = {"Play on with the last version": self._play_on}
        with self.showing_errors(f"{self._name} was not loaded", keep):
            game = with_bots(self._watcher.load(), self._lineup)
            settings, fresh = carried_settings(self.settings, game), game.new_world()
            game.open(fresh, self.seed, settings)
            new = Progress(game, fresh, contents_of(fresh))
            game.new_bots(self._bot_level or "normal")
            try:
                world, dropped = carry_over(old, new)
            except IncompatibleError as error:
                anew = {"Start a new match": partial(self._start_anew, game, settings)}
                text = f"{self._name} is loaded, but {error}."
                self._show_problem("This match cannot go on", text, keep | anew)
                return
            presenter = MatchPresenter(self.window, game, world, self.presenter.players)
            self.recorder.close()  # A replay holds one version of the rules, so it ends here.
            self.game, self.settings, self._start, self._proven = game, settings, new.start, old
            self._show(world, presenter)
            self._carry_choices()
            without = f", without {', '.join(dropped)}" if dropped else ""
            self.notice, self._notice_left = f"Reloaded {self._name}{without}", NOTICE_SECONDS
            print(self.notice, file=sys.stderr)
        self._watcher.watch_modules()

    def _choosing(self, seats: list[int]) -> Choosing:
        self._latest_choosing = super()._choosing(seats)
        return self._latest_choosing

    def _carry_choices(self) -> None:
        """Make unplayed orders, and an open screen's choices, into the present game's classes."""
        choosing = self._latest_choosing
        choosing.settings = carried_settings(choosing.settings, self.game)
        self.brought, self._opening, choosing.brought = (
            {seat: new for seat, old in each.items() for new in carried_orders([old], self.game)}
            for each in (self.brought, self._opening, choosing.brought)
        )
        for seat, waiting in self._orders.items():
            self._orders[seat] = deque(carried_orders(waiting, self.game))

    def _start_anew(self, game: Game, settings: Component) -> None:
        self._play_on()
        players = {seat: each for seat, each in self.presenter.players.items() if seat < game.seats}
        before = self.game, self.settings
        with self.showing_errors():
            self.recorder.close()
            self.game, self.settings = game, settings
            self._carry_choices()
            try:
                self._begin(players, self.seed)
            except (Exception, SystemExit):
                self.game, self.settings = before
                self._carry_choices()
                raise

    def _play_on(self) -> None:
        self._view_failed = False

    @contextmanager
    def showing_errors(self, heading: str = "", choices: Choices | None = None) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:  # A game that is being written can raise anything.
            if os.environ.get("BACKCOURT_TRACEBACK"):
                traceback.print_exception(error)
            if self.problem not in self.window.screens:
                anew = partial(self._start_anew, self.game, self.settings)
                usual: Choices = {"Try again": self._play_on, "Start a new match": anew}
                text = self._watcher.describe(error)
                self._show_problem(heading or f"{self._name} has failed", text, choices or usual)

    def _show_problem(self, heading: str, text: str, choices: Choices) -> None:
        print(f"backcourt: {text}", file=sys.stderr)
        note = "The match is kept as it was. Save the file, and it is loaded again."
        self.problem = ProblemScreen(self.window, heading, text, choices, note)
        self.window.push(self.problem)

    def _dismiss(self) -> None:
        if self.problem in self.window.screens:
            self.window.unwind(self.window.screens.index(self.problem))
