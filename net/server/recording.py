"""One game's replays: a file for each room, from its opening to its closing, or for each match
of a waiting room.

No method raises, and none waits for the disk. A file that cannot be written ends that room's
recording, and so does a disk that has fallen too far behind. Any other error ends all of this
game's recordings where they are. Play goes on either way, and each new room is recorded again.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ecs import Game, Input, World
from net.counts import Counts
from net.replay import Recorder
from net.replay.writer import FileWriter
from net.server.config import DiskJobs, ReplayStore
from net.server.rooms import Room

MOST_WAITING = 64 * 2**20
"""Bytes of one game's replays that may wait for the disk."""
JOB_BYTES = 1024
"""What a waiting job counts for, besides its data."""


class Disk:
    """Hands jobs to the thread that may wait for the disk, and hears of their errors."""

    def __init__(self, store: ReplayStore, submit: DiskJobs, counts: Counts) -> None:
        self.store, self._submit, self._counts = store, submit, counts
        self._submitted = self._done = 0
        """The bytes of the jobs that were submitted and done. Only one thread writes each count."""

    @property
    def is_behind(self) -> bool:
        return self._submitted - self._done > MOST_WAITING

    def do(self, job: Callable[[], object], size: int = 0) -> None:
        self._submitted += JOB_BYTES + size
        self._submit(partial(self._run, job, JOB_BYTES + size))

    def report(self, error: Exception) -> None:
        self._counts.recording_errors += 1
        self.store.failed(error)

    def _run(self, job: Callable[[], object], size: int) -> None:
        try:
            job()
        except Exception as error:
            self.report(error)
        finally:
            self._done += size


class _RoomWriter:
    """A `Writer` whose work is done in jobs."""

    def __init__(self, disk: Disk, path: Path) -> None:
        self._disk, self._file = disk, FileWriter(path, disk.report)
        self._started = self._dropped = False

    @property
    def failed(self) -> bool:
        return self._dropped or self._file.failed

    def append(self, data: bytes) -> None:
        disk, file = self._disk, self._file
        if disk.is_behind:
            self._dropped = True
            disk.report(OSError(f"over {MOST_WAITING >> 20} MiB of replays wait for the disk"))
            return
        disk.do(partial(file.append, data), len(data))
        if not self._started:
            self._started = True
            disk.do(lambda: disk.store.started(file.path))

    def finish(self) -> None:
        if not self._dropped:
            self._disk.do(self._file.finish)

    def hand_over(self) -> None:
        """Give the store the file, whether it is finished or cut short."""
        if self._started:
            self._disk.do(lambda: self._disk.store.finished(self._file.path))


class Recording:
    def __init__(self, game: Game, world: World, disk: Disk) -> None:
        self._game, self._world, self._disk = game, world, disk
        self._recorder = Recorder(game, world)
        self._writers: dict[Room, _RoomWriter] = {}

    def start(self, room: Room) -> None:
        self._contain(self._start, room)

    def rename(self, room: Room) -> None:
        self._recorder.rename(room.match, room.names)

    def capture(self, inputs: Input) -> None:
        self._contain(self._recorder.capture, inputs)

    def write_chunks(self) -> None:
        self._contain(self._recorder.write_chunks)

    def finish(self, *rooms: Room) -> None:
        self._contain(self._recorder.finish, *(room.match for room in rooms))
        self._hand_over(*rooms)

    def abandon(self) -> None:
        """End every recording with what its file already holds, and read the world no more."""
        self._recorder = Recorder(self._game, self._world)
        self._hand_over(*self._writers)

    def _start(self, room: Room) -> None:
        path = self._disk.store.name(self._game, room.code)
        self._writers[room] = writer = _RoomWriter(self._disk, path)
        self._recorder.start_with(room.match, writer, room.names)

    def _hand_over(self, *rooms: Room) -> None:
        for room in rooms:
            if writer := self._writers.pop(room, None):
                writer.hand_over()

    def _contain(self, action: Callable[..., object], *arguments: object) -> None:
        try:
            action(*arguments)
        except Exception as error:
            self._disk.report(error)
            self.abandon()
