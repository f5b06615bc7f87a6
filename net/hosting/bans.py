"""`bans.json`, which several servers may share and a host may edit while they run."""

import logging
from collections.abc import Callable
from ipaddress import ip_network
from pathlib import Path
from threading import RLock

from filelock import FileLock
from msgspec import field

from net.errors import NetError
from net.log import log_event
from net.server.config import Network
from net.stored import VersionedFile, read_stored, write_stored

VERSION = 1
BANS_FILE = "bans.json"
LOCK_TIMEOUT = 3.0


class _File(VersionedFile, forbid_unknown_fields=True):
    """An unknown key is refused, since a misspelt `banned` would ban nobody."""

    banned: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.networks()

    def networks(self) -> list[Network]:
        return [ip_network(each.strip(), strict=False) for each in self.banned]


def read_bans(path: Path) -> list[Network]:
    return read_stored(path, _File, VERSION).networks()


class BanList:
    """The file's bans, and over them the changes that could not be saved. Any thread may use it.

    `enforce` is given the list whenever it may have changed.
    """

    def __init__(self, path: Path, enforce: Callable[[list[Network]], object]) -> None:
        self._path, self._enforce = path, enforce
        self._lock = RLock()
        self._unsaved: dict[Network, bool] = {}
        """Whether each network is banned."""
        self._saved: list[Network] = []
        self._stamp: tuple[int, ...] = ()
        self.read()

    @property
    def networks(self) -> list[Network]:
        with self._lock:
            bans = dict.fromkeys(self._saved, True) | self._unsaved
        return [network for network, banned in bans.items() if banned]

    def read(self) -> None:
        """Take up the file, or raise `NetError` and change nothing."""
        with self._lock:
            self._stamp = _stamp(self._path)
            self._saved = read_bans(self._path)
            self._enforce(self.networks)

    def refresh(self) -> None:
        """Read the file if it has changed. A bad one is logged once."""
        try:
            if _stamp(self._path) != self._stamp:
                self.read()
        except NetError as error:
            log_event("reload_failed", logging.ERROR, cause=error)

    def change(self, changes: dict[Network, bool]) -> str | None:
        """Ban or unban some networks at once. Return why that was not saved, or None if it was."""
        with self._lock:
            self._unsaved |= changes
            self._enforce(self.networks)
            try:
                self._save()
            except OSError as error:
                return f"cannot write {self._path}: {error.strerror or error}"
            except NetError as error:
                return str(error)
        return None

    def _save(self) -> None:
        """Start from the file, under a lock, so that no other server's change is lost."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._path.with_suffix(".lock"), LOCK_TIMEOUT, mode=0o600):
            self.read()
            bans = self.networks
            write_stored(self._path, _File(VERSION, [*map(str, bans)]))
            self._saved, self._unsaved = bans, {}


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        found = path.stat()
    except OSError:
        return ()
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
