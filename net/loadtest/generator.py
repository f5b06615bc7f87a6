"""Full rooms of light clients, driven by one loop."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from ecs import Game
from net.client.client import Client
from net.errors import NetError
from net.loadtest.client import LightClient, Target, script
from net.protocol.text import plain
from net.transport.address import Address
from net.transport.dialer import RacingConnection

MOMENTS = 12
"""The clients take their turns at so many moments in each tick."""
SCRIPTS = 16
CALLING = 24
"""The most clients that are on their way to a seat at once."""


@dataclass
class LoadTotals:
    """The first two and `failures` are as things stand. The others are totals."""

    rooms: int = 0
    """Those with every seat still playing."""
    clients: int = 0
    ticks: int = 0
    inputs: int = 0
    late_inputs: int = 0
    turns: int = 0
    missed_turns: int = 0
    """Those for which the crowd itself had no time."""
    failures: Counter[str] = field(default_factory=Counter)


def find_target(game: Game, address: Address, password: str | None) -> Target:
    """Call once as a real client does, which checks the certificate, the game and the password."""
    with Client(game, address, name="Load", password=password) as client:
        while client.status == "connecting":
            client.poll()
            time.sleep(0.005)
        if not isinstance(call := client._connection, RacingConnection):
            raise NetError(client.reason)
        (winner,) = call._racers
        if winner.transport != "quic":
            raise NetError(f"{address.endpoint} does not answer over UDP, which a load test needs")
        return Target(
            winner._socket.family, winner._socket.getpeername(), winner.fingerprint, password
        )


class LoadGenerator:
    def __init__(self, game: Game, target: Target, rooms: int, calls_a_second: float) -> None:
        self._game, self._target, self._gap = game, target, 1 / calls_a_second
        self._wanted = rooms * game.seats
        self._random = Random(0)
        self._scripts = [script(game, self._random) for _ in range(SCRIPTS)]
        self._clients: list[LightClient] = []
        self._call_at = self._due = time.monotonic()
        self._turns = self._missed = 0

    @property
    def seated(self) -> int:
        """How many clients are playing or have failed."""
        return sum(1 for client in self._clients if client.playing or client.failure)

    def run(self, done: Callable[[], bool]) -> None:
        """Play until `done`, which is asked once a tick."""
        step = 1 / self._game.tick_rate / MOMENTS
        while not done():
            for moment in range(MOMENTS):
                self._due += step
                time.sleep(max(0.0, self._due - time.monotonic()))
                now = time.monotonic()
                for client in self._clients[moment::MOMENTS]:
                    client.turn(now)
                if len(self._clients) < self._wanted and self._may_call(now):
                    self._call(now)
            missed = max(0, int((time.monotonic() - self._due) * self._game.tick_rate))
            self._due += missed / self._game.tick_rate
            self._turns, self._missed = self._turns + 1 + missed, self._missed + missed

    def totals(self) -> LoadTotals:
        clients, seats = self._clients, self._game.seats
        well = [client.playing and not client.failure for client in clients]
        return LoadTotals(
            rooms=sum(sum(well[i : i + seats]) == seats for i in range(0, len(well), seats)),
            clients=sum(well),
            ticks=sum(client.ticks for client in clients),
            inputs=sum(client.inputs for client in clients),
            late_inputs=sum(client.late for client in clients),
            turns=self._turns,
            missed_turns=self._missed,
            failures=Counter(plain(client.failure) for client in clients if client.failure),
        )

    def close(self) -> None:
        while self._clients:
            self._clients.pop().quit(time.monotonic())

    def _may_call(self, now: float) -> bool:
        """A server that is slow to answer gets no pile of handshakes on top."""
        earlier = self._clients[-CALLING : 1 - CALLING]
        return now >= self._call_at and all(each.playing or each.failure for each in earlier)

    def _call(self, now: float) -> None:
        self._call_at = now + self._gap
        place = len(self._clients) % self._game.seats
        controls = self._random.choice(self._scripts)
        start = self._random.randrange(len(controls))
        leader = self._clients[-place] if place else None
        try:
            self._clients.append(
                LightClient(
                    self._game, self._target, controls[start:] + controls[:start], leader, now
                )
            )
        except OSError as error:
            raise NetError(f"cannot open another client: {error.strerror}") from None
