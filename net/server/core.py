"""The whole server but for its sockets and its clock: connections, the lobby, and the ticks."""

from collections.abc import Iterable
from functools import partial
from math import inf

from ecs import Game
from net.backlog import Backlog
from net.counts import Counts
from net.errors import NetError
from net.native.batch import Batch
from net.protocol.sockets import Connection, Receiver
from net.sealed.server import SealedServer
from net.server.admission import Admission
from net.server.config import ServerConfig
from net.server.lobby import Lobby
from net.server.peers.binary_peer import BinaryPeer
from net.server.simulation import Simulation

TIMEOUT_CHECK_INTERVAL = 0.25
"""Seconds between looks for silent peers, idle guests and seats that have been held long enough."""
LOCAL_STALL = 1.0
"""Seconds between two checks for silence beyond which the server itself has stalled."""


class ServerCore:
    """Unless it `plays`, it has no simulation, and its lobby needs a `door`."""

    def __init__(self, games: Iterable[Game], config: ServerConfig, *, plays: bool = True) -> None:
        games = list(games)
        names = [game.name for game in games]
        if not names or len(set(names)) < len(names):
            raise NetError(f"a server needs games of different names, not {names}")
        self.limits = config.limits
        self.counts = Counts()
        self.admission = Admission(config, self.counts)
        self.peers = self.admission.peers
        self.backlog = Backlog()
        self.sealed = SealedServer(config.limits, self.counts, config.entropy)
        self.simulations = {
            game.name: Simulation(game, config, self.counts, self.sealed.sessions, self.backlog)
            for game in games
            if plays
        }
        self.lobby = Lobby(games, self.simulations, self.admission, config, self.counts)
        for simulation in self.simulations.values():
            simulation.end_room = lambda room, why: self.lobby.end_room(room, why, self.lobby.now)
        self._checked_at = -inf

    def accept(self, connection: Connection, now: float) -> Receiver:
        """Speak the protocol of `net.Client` on a new connection."""
        return BinaryPeer(self.lobby, self.sealed, self.backlog, connection, now).start(now)

    def receive_datagrams(self, datagrams: Batch, now: float) -> None:
        """Empty a batch of datagrams from a UDP socket."""
        messages = self.sealed.unseal(datagrams, now)
        for simulation in self.simulations.values():
            simulation.model.receive(messages, now)
        self.sealed.deliver(now)

    def advance(self, now: float) -> float:
        """Do what is due, and return when to be called again."""
        self.sealed.now = self.lobby.now = now
        while self.admission.failed:
            self.admission.failed.popitem()[1](now)
        simulations = self.simulations.values()
        for simulation in simulations:
            if simulation.advance(now):
                self.lobby.after_tick(simulation, now)
        if now >= self._checked_at + TIMEOUT_CHECK_INTERVAL:
            self._check_timeouts(now)
        self.backlog.work(now)
        next_check = self._checked_at + TIMEOUT_CHECK_INTERVAL
        return min([next_check, *(simulation.clock.due for simulation in simulations)])

    def close(self, reason: str, now: float) -> None:
        """Tell every peer why, and close every room."""
        for peer in list(self.peers):
            peer.drop(reason, now)
        self.lobby.close()

    def _check_timeouts(self, now: float) -> None:
        stalled, self._checked_at = now - self._checked_at > LOCAL_STALL, now
        silence = self.limits.silence
        if not stalled:
            reason, since = f"nothing was heard for {silence:g} seconds", now - silence
            for peer in [peer for peer in self.peers if peer.is_silent(since)]:
                self.backlog.do(partial(peer.drop, reason, retry=True), now)
        self.lobby.expire(now)
