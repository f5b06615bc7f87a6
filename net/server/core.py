"""The whole server but for its sockets and its clock: connections, the lobby, and the ticks."""

import os
from collections.abc import Iterable
from typing import Protocol, TypeVar

from ecs import Game
from net.errors import NetError
from net.limits import Limits
from net.log import log_event
from net.protocol.link import Link, Receiver
from net.server.binary_peer import BinaryPeer
from net.server.lobby import Lobby
from net.server.simulation import Entropy, ReplayStore

SWEEP = 0.25
"""Seconds between looks for silent peers and for seats that have been held long enough."""


class Connected(Receiver, Protocol):
    heard_at: float

    @property
    def link(self) -> Link: ...


ConnectedT = TypeVar("ConnectedT", bound=Connected)


class ServerCore:
    def __init__(
        self,
        games: Iterable[Game],
        limits: Limits,
        *,
        password: str | None = None,
        entropy: Entropy = os.urandom,
        record: ReplayStore | None = None,
    ) -> None:
        self.limits = limits
        self.lobby = Lobby(games, limits, entropy, password, record)
        self.counts = self.lobby.counts
        self.peers: dict[Connected, str] = {}
        """Each with its address."""
        self._swept_at = float("-inf")

    def accept(self, link: Link, now: float) -> Receiver:
        """Speak the rollback protocol on a new link."""
        return self.register(BinaryPeer(self, link, now), now)

    def register(self, peer: ConnectedT, now: float) -> ConnectedT:
        """Hold a peer of any protocol to the bans, and the limits on connections and silence."""
        self.peers[peer] = address = peer.link.address
        try:
            self.lobby.admission.enter(address)
        except NetError as error:
            peer.drop(str(error), now)
        return peer

    def forget(self, peer: Connected, reason: str) -> None:
        self.lobby.admission.leave(self.peers.pop(peer))
        log_event("left", address=peer.link.address, reason=reason)

    def advance(self, now: float) -> float:
        """Do what is due, and return when to be called again."""
        simulations = self.lobby.simulations.values()
        for simulation in simulations:
            simulation.advance(now)
        if now >= self._swept_at + SWEEP:
            # If the server itself has been stopped, its peers' packets may be waiting unread.
            stalled, self._swept_at = now - self._swept_at > 4 * SWEEP, now
            silence = self.limits.silence
            for peer in [peer for peer in self.peers if now - peer.heard_at > silence]:
                if not stalled:
                    peer.drop(f"nothing was heard for {silence:g} seconds", now, retry=True)
            self.lobby.expire(now)
        return min([self._swept_at + SWEEP, *(simulation.due for simulation in simulations)])

    def close(self, reason: str, now: float) -> None:
        """Tell every peer why, and close every room."""
        for peer in list(self.peers):
            peer.drop(reason, now)
        self.lobby.close()
