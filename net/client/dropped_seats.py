"""What lets a client that was killed take its place back: a file for each place that is held.

A living client holds its file's lock, which the system frees when the process dies. So a second
client on one machine finds only the places of the dead.
"""

import logging
import secrets
import time
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

from net.errors import NetError
from net.stored import VersionedFile, read_stored, write_stored
from net.transport.invite_code import FINGERPRINT_BYTES

log = logging.getLogger("backcourt.net")
VERSION = 1
STALE_SECONDS = 7 * 24 * 3600
"""The age at which a dead client's file is deleted, if nobody has come back for it."""


class HeldSeat(VersionedFile):
    server: str = ""
    """As much of the server's fingerprint as an invite has."""
    room: str = ""
    token: str = ""
    names: tuple[str, ...] = ()
    """The name that the client was made with, and the one that it had last."""


class DroppedSeats:
    """One client's use of the folder. It has at most one file: its own, or one that it claims."""

    def __init__(self, data_folder: Path, name: str) -> None:
        self._folder, self._first_name = data_folder / "seats", name
        self._lock: BaseFileLock | None = None
        self._kept: tuple[str | None, str, str] | None = None

    def any_kept(self) -> bool:
        return any(self._folder.glob("*.json"))

    def claim(self, fingerprint: str, room: str | None, name: str) -> HeldSeat | None:
        """Return a dead namesake's place, in a room or in any. The last claim is taken as spent."""
        self.release(void=True)
        for path in self._folder.glob("*.json"):
            with suppress(OSError, NetError):  # A lock that is held raises an `OSError` too.
                stale = time.time() - path.stat().st_mtime > STALE_SECONDS
                seat = read_stored(path, HeldSeat, VERSION)
                there = seat.server == _server(fingerprint) and room in (None, seat.room)
                if there and name in seat.names:
                    self._take(path)
                    return seat
                if stale:
                    self._take(path)
                    self.release(void=True)
        return None

    def keep(self, fingerprint: str, room: str | None, token: str, name: str) -> None:
        """Note where the client has a place, if anywhere. It costs nothing unless that is new."""
        if self._kept == (room, token, name):
            return
        self.release(void=True)
        self._kept = room, token, name
        if room:
            seat = HeldSeat(VERSION, _server(fingerprint), room, token, (self._first_name, name))
            try:
                self._take(path := self._folder / f"{secrets.token_hex(8)}.json")
                write_stored(path, seat)
            except OSError as error:
                log.warning("the seat cannot be taken back after a crash: %s", error)

    def release(self, *, void: bool) -> None:
        """Let go of the file. If it is `void`, delete it."""
        lock, self._lock, self._kept = self._lock, None, None
        if lock:
            with suppress(OSError):
                if void:
                    Path(lock.lock_file).with_suffix(".json").unlink(missing_ok=True)
            lock.release()
            with suppress(OSError):
                if void:
                    Path(lock.lock_file).unlink()

    def _take(self, path: Path) -> None:
        lock = FileLock(path.with_suffix(".lock"), timeout=0, thread_local=False)
        lock.acquire()
        self._lock = lock


def _server(fingerprint: str) -> str:
    return fingerprint[: 2 * FINGERPRINT_BYTES]
