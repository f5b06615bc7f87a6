"""Keeps a door's `bans.json` in step with its servers, the other doors and the fleet's store.

They all exchange a history, which has each network's latest change. The door keeps its copy in a
file, so that after a restart it can tell a host's edit of `bans.json` from news that it has missed.
"""

import logging
import time
from collections import deque
from ipaddress import ip_network
from threading import Event, RLock, Thread

from msgspec import field

from net.errors import NetError
from net.frontdoor.messages import BanHistory, Bans, banned_in, merged
from net.frontdoor.servers import Servers
from net.hosting.bans import BANS_FILE
from net.hosting.host import Host
from net.log import log_event
from net.stored import VersionedFile, data_folder, read_stored, write_stored
from net.transport.address import Address

VERSION = 1
HISTORY_FILE = "ban_history.json"
STORE_INTERVAL = 5.0
"""Seconds between exchanges with the fleet's store."""


class _File(VersionedFile):
    history: BanHistory = field(default_factory=dict)

    def __post_init__(self) -> None:
        list(map(ip_network, self.history))


class SharedBans:
    def __init__(self, host: Host, servers: Servers) -> None:
        self._host, self._servers, folder = host, servers, data_folder(host.settings.data)
        self._path, self._lock = folder / HISTORY_FILE, RLock()
        self._heard: deque[BanHistory] = deque()
        self._history: BanHistory = {}
        self._sent = self._saved = self._history
        """The history as the servers and the file last had it."""
        self._enforced: object = None
        self._store_failure, self._stopped = "", Event()
        if (folder / BANS_FILE).exists():
            self._history = read_stored(self._path, _File, VERSION).history
            self._sync((folder / BANS_FILE).stat().st_mtime)
        servers.on_bans = self._heard.append
        servers.on_link.append(self._greet)
        host.watchers.append(self._sync)
        host.each_turn.append(self._spread)
        if servers.pool.store_bans:
            self._store()
            host.services.callback(self._stopped.set)
            Thread(target=self._keep_stored, name="backcourt bans", daemon=True).start()

    def publish(self) -> dict[str, str]:
        """Pass on a change that the admin has just made. Return `not_saved` if it may be lost."""
        self._sync()
        self._host.on_loop(self._spread)
        self._store()
        return {"not_saved": self._store_failure} if self._store_failure else {}

    def _sync(self, edited_at: float | None = None) -> None:
        """Add the changes to `bans.json` to the history, and write what has been heard to both."""
        with self._lock:
            if self._enforced is self._host.core.admission.bans and not self._heard:
                return
            self._enforced = self._host.core.admission.bans
            own, before = {*map(str, self._host.bans.networks)}, self._history
            history = before | {
                key: (max(edited_at or time.time(), before.get(key, (0,))[0] + 0.001), key in own)
                for key in sorted(own.symmetric_difference(banned_in(before)))
            }
            while self._heard:
                history = merged(history, self._heard.popleft())
            if history != before:
                self._history = history
            if self._history is not self._saved:
                self._save(own.symmetric_difference(banned_in(history)))

    def _save(self, news: set[str]) -> None:
        """`bans.json` goes first: a ban that only the history had would read as lifted by hand."""
        self._saved = history = self._history
        try:
            if cause := self._host.bans.change({ip_network(key): history[key][1] for key in news}):
                raise OSError(cause)
            write_stored(self._path, _File(VERSION, history))
        except OSError as error:
            log_event("bans_not_saved", logging.ERROR, cause=error)

    def _greet(self, server: Address) -> None:
        """A server that has restarted may have let a banned player in before its door called."""
        self._servers.send(Bans(self._history), [server])
        self._servers.ask("remove_banned", "", [server])

    def _spread(self, now: float) -> None:
        if self._sent is not (history := self._history):
            self._sent = history
            self._servers.send(Bans(history))

    def _keep_stored(self) -> None:
        while not self._stopped.wait(STORE_INTERVAL):
            self._store()

    def _store(self) -> None:
        """Exchange bans with the pool's store, if it has one."""
        try:
            if store := self._servers.pool.store_bans:
                self._heard.append(store(self._history))
                self._sync()
            self._store_failure = ""
        except NetError as error:
            if str(error) != self._store_failure:
                log_event("kubernetes_failed", logging.WARNING, call="bans", cause=error)
            self._store_failure = str(error)
