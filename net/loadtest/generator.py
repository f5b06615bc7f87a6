"""Full rooms of light clients, driven by one loop."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from ecs import Game
from net.loadtest.client import LightClient
from net.loadtest.crowd import Crowd
from net.loadtest.script import script
from net.loadtest.target import Target
from net.protocol.text import plain

SLOTS = 12
"""The clients take their turns at so many evenly spaced times in each tick."""
MAX_CONNECTING = 48
"""The most clients that are on their way to a seat at once."""


@dataclass
class LoadTotals:
    """`rooms`, `clients` and `failures` are as things stand. The other fields are totals."""

    rooms: int = 0
    """The rooms in which every seat is still playing."""
    clients: int = 0
    ticks: int = 0
    inputs: int = 0
    late_inputs: int = 0
    turns: int = 0
    missed_turns: int = 0
    """The turns for which the generator itself had no time."""
    failures: Counter[str] = field(default_factory=Counter)


class LoadGenerator:
    def __init__(self, game: Game, target: Target, rooms: int, dials_a_second: float) -> None:
        self._game, self._gap = game, 1 / dials_a_second
        self._wanted = rooms * game.seats
        self._random = Random(0)
        controls = script(game, self._random)
        self._crowds = [Crowd(game, target, controls) for _ in range(SLOTS)]
        self._clients: list[LightClient] = []
        self._dial_at = self._due = time.perf_counter()
        self._turns = self._missed = 0

    @property
    def seated(self) -> int:
        """How many clients are playing or have failed."""
        return sum(1 for client in self._clients if client.playing or client.failure)

    def run(self, done: Callable[[], bool]) -> None:
        """Play until `done`, which is asked once a tick."""
        step = 1 / self._game.tick_rate / SLOTS
        while not done():
            for crowd in self._crowds:
                self._due += step
                time.sleep(max(0.0, self._due - time.perf_counter()))
                now = time.perf_counter()
                crowd.turn(now)
                if len(self._clients) < self._wanted and self._may_dial(now):
                    self._dial(now)
            missed = max(0, int((time.perf_counter() - self._due) * self._game.tick_rate))
            self._due += missed / self._game.tick_rate
            self._turns, self._missed = self._turns + 1 + missed, self._missed + missed

    def totals(self) -> LoadTotals:
        clients, seats = self._clients, self._game.seats
        lights = [light for crowd in self._crowds for light in crowd.lights]
        well = [client.playing and not client.failure for client in clients]
        return LoadTotals(
            rooms=sum(sum(well[i : i + seats]) == seats for i in range(0, len(well), seats)),
            clients=sum(well),
            ticks=sum(light.ticks for light in lights),
            inputs=sum(light.inputs for light in lights),
            late_inputs=sum(light.late for light in lights),
            turns=self._turns,
            missed_turns=self._missed,
            failures=Counter(plain(client.failure) for client in clients if client.failure),
        )

    def close(self) -> None:
        self._clients.clear()
        for crowd in self._crowds:
            crowd.close(time.perf_counter())

    def _may_dial(self, now: float) -> bool:
        """Keep to the rate, and wait for a server that is slow to seat the earlier clients."""
        earlier = self._clients[-MAX_CONNECTING : 1 - MAX_CONNECTING]
        return now >= self._dial_at and all(each.playing or each.failure for each in earlier)

    def _dial(self, now: float) -> None:
        self._dial_at = now + self._gap
        seat = len(self._clients) % self._game.seats
        leader = self._clients[-seat] if seat else None
        crowd = self._crowds[len(self._clients) % SLOTS]
        self._clients.append(crowd.dial(leader, self._random.getrandbits(31), now))
