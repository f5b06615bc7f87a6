"""The list of recent replays."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ecs import Game
from games.app import recordings
from games.app.replays.playback import PlaybackScreen
from games.duration import format_duration
from net.replay import Replay, ReplayError
from render.menus.menu import Item, Menu
from render.window import Window


class ReplaysMenu(Menu):
    heading = "Recent replays"
    top, width, row_height = 160, 760, 50
    bottom, pinned = 590, 1

    def __init__(self, window: Window, games: Sequence[Game]) -> None:
        super().__init__(window)
        self._games = {game.name: game for game in games}
        self._rows = [self._row(path) for path in recordings.recent()]
        self._problem = "" if self._rows else f"Your last {recordings.KEPT} matches are kept here."

    def _row(self, path: Path) -> Item:
        try:
            replay, when = Replay(path), time.localtime(path.stat().st_mtime)
        except (ReplayError, OSError):
            return Item(path.name, partial(self._watch, path), "cannot be read")
        game = replay.game.capitalize() + (" online" if replay.online else "")
        label = f"{game}, {time.strftime('%d %b %H:%M', when)}"
        score = "-".join(map(str, replay.score))
        value = f"{score} in {format_duration(replay.ticks / replay.tick_rate)}"
        return Item(label, partial(self._watch, path), value)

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
