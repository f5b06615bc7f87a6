"""A simulation's replays: a file for each room, from its opening to its closing."""

from pathlib import Path
from typing import Protocol

from ecs import Game, World
from net.replay import Recorder
from net.server.rooms import Room


class ReplayStore(Protocol):
    """Where replays go."""

    def name(self, game: Game, code: str) -> Path: ...

    def started(self, path: Path) -> None: ...

    def finished(self, path: Path) -> None: ...

    def failed(self, error: OSError) -> None: ...


class Recording:
    def __init__(self, game: Game, world: World, place: ReplayStore) -> None:
        self.place = place
        self._game = game
        self._recorder = Recorder(game, world, place.failed)
        self._paths: dict[Room, Path] = {}
        self.record = self._recorder.record

    def start(self, room: Room) -> None:
        wanted = self.place.name(self._game, room.code)
        self._paths[room] = path = self._recorder.start(room.match, wanted, room.names)
        self.place.started(path)

    def rename(self, room: Room) -> None:
        self._recorder.rename(room.match, room.names)

    def finish(self, *rooms: Room) -> None:
        """Writing asks the rules for the score, so this raises whatever they do."""
        try:
            self._recorder.finish(*(room.match for room in rooms))
        finally:
            for room in rooms:
                if path := self._paths.pop(room, None):
                    self.place.finished(path)
