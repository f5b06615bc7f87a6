"""One game's replays: a file for each room, from its opening to its closing.

No method raises. A file that cannot be written ends that room's recording. Any other error, such
as one in the `results` that give a replay its score, ends all of this game's recordings where they
are. Play goes on either way, and each new room is recorded again.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ecs import Game, Input, World
from net.counts import Counts
from net.replay import Recorder
from net.server.config import ReplayStore
from net.server.rooms import Room


class Recording:
    def __init__(self, game: Game, world: World, store: ReplayStore, counts: Counts) -> None:
        self._game, self._world, self._store, self._counts = game, world, store, counts
        self._recorder = Recorder(game, world, self._report)
        self._paths: dict[Room, Path] = {}

    def start(self, room: Room) -> None:
        with self._contained():
            wanted = self._store.name(self._game, room.code)
            self._paths[room] = path = self._recorder.start(room.match, wanted, room.names)
            self._store.started(path)

    def rename(self, room: Room) -> None:
        with self._contained():
            self._recorder.rename(room.match, room.names)

    def record(self, inputs: Input) -> None:
        with self._contained():
            self._recorder.record(inputs)

    def finish(self, *rooms: Room) -> None:
        with self._contained():
            self._recorder.finish(*(room.match for room in rooms))
        self._hand_over(*rooms)

    def abandon(self) -> None:
        """End every recording with what its file already holds, and read the world no more."""
        self._recorder = Recorder(self._game, self._world, self._report)
        self._hand_over(*self._paths)

    def _hand_over(self, *rooms: Room) -> None:
        for room in rooms:
            if path := self._paths.pop(room, None):
                try:
                    self._store.finished(path)
                except Exception as error:
                    self._report(error)

    @contextmanager
    def _contained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._report(error)
            self.abandon()

    def _report(self, error: Exception) -> None:
        self._counts.recording_errors += 1
        self._store.failed(error)
