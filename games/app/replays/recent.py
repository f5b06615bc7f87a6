"""The list of recent replays."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ecs import Game
from games.app import recordings
from games.app.presenter import sides_of, view_of
from games.app.replays.playback import PlaybackScreen, names_in
from games.duration import format_duration
from net.replay import Replay, ReplayError
from render.menus.menu import Item, Menu
from render.window import Window


class ReplaysMenu(Menu):
    heading = "Recent replays"
    top, width, row_height = 160, 1120, 50
    bottom, pinned = 590, 1

    def __init__(self, window: Window, games: Sequence[Game]) -> None:
        super().__init__(window)
        self._games = {game.name: game for game in games}
        self._rows = [self._row(path) for path in recordings.recent()]
        self._problem = "" if self._rows else f"Your last {recordings.KEPT} matches are kept here."

    def _row(self, path: Path) -> Item:
        watch = partial(self._watch, path)
        try:
            replay, when = Replay(path), time.localtime(path.stat().st_mtime)
            label = self._result(replay)
        except (ReplayError, OSError):
            return Item(path.name, watch, "cannot be read")
        game = replay.game.capitalize() + (" online" if replay.online else "")
        length = format_duration(replay.ticks / replay.tick_rate)
        return Item(label, watch, f"{game}, {time.strftime('%d %b %H:%M', when)}, {length}")

    def _result(self, replay: Replay) -> str:
        """Say who played on each side at the end, and the score."""
        scores = [f"{each:,}" for each in replay.score]
        if (game := self._games.get(replay.game)) is None:
            return "-".join(scores)
        playback = replay.watch(game, replay.ticks)
        names, seats = names_in(playback), sides_of(game, view_of(game), playback.world)
        sides = [" & ".join(names[seat] for seat in side) for side in seats]
        if len(sides) == len(scores) == 2:
            return f"{sides[0]}  {scores[0]}-{scores[1]}  {sides[1]}"
        return ", ".join(map("  ".join, zip(sides, scores, strict=False)))

    def items(self) -> list[Item]:
        return [*self._rows, Item("Back", self.window.pop)]

    def note(self) -> str:
        return self._problem

    def _watch(self, path: Path) -> None:
        try:
            replay = Replay(path)
            game = self._games.get(replay.game)
            if game is None:
                raise ReplayError(f"To watch it, run: backcourt replay {path} --game FILE.py")
            self.window.push(PlaybackScreen(self.window, game, replay, replay.watch(game)))
        except ReplayError as error:
            self._problem = str(error)
