"""Whole matches through every kind of bad network. The long form is run by hand:

python -m tests.net.storm tally --matches 20 --minutes 5 --seed 1
python -m tests.net.storm hoops --matches 2 --crowd 4 --seed 1
python -m tests.net.storm ledger --matches 4 --minutes 5 --seed 1
"""

import argparse
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from ecs import PERSON, Broadcast, Match, Schedule, system
from games.catalog import find_game
from tests.ecs.ledger import LEDGER, Book, Build, random_order, words
from tests.net.network import Network, Weather
from tests.net.tally import TALLY

COUNTS = ("confirmed_ticks", "rollbacks", "checksums_compared", "desyncs", "reconnects")
MISHAPS = ("weather", "outages", "stalls", "cuts", "moves", "turnover", "new ports", "filters")
OUTAGE = 3.0
CALM = 10.0
ORDERS_A_SECOND = 6
SHOWN_LEDGER = replace(
    LEDGER, broadcast=Broadcast(state=lambda world: {"count": world.grid(Book)[0].count})
)
GAMES = {"tally": TALLY, "ledger": LEDGER, "shown-ledger": SHOWN_LEDGER}


class Storm:
    """One room, with two clients or more. In any second, something may befall one of them."""

    def __init__(self, network, mishaps_a_second, crowd):
        self.network, self.game, self.random = network, network.game, network.random
        self.rate, self.crowd = mishaps_a_second, crowd
        self.counts, self.everyone, self.ordering = Counter(), [], Build in self.game.orders
        self.sent = defaultdict(list)
        """The orders that each occupant has sent."""
        self.founder = self.arrive()
        self.founder.create_room()
        network.until(lambda: self.founder.room, 60)
        self.room = network.room_of(self.founder)
        self.arrive().join(self.room.code)

    @property
    def present(self):
        return [player for player in self.everyone if player.status != "closed"]

    def arrive(self):
        pick = self.random
        player = self.network.connect(
            Weather(udp=pick.random() < 0.85),
            fps=pick.choice([15, 20, 30, 60]),
            drift=pick.uniform(-0.01, 0.01),
        )
        self.change_weather(player)
        bots, decided = self.game.new_bots(), [None]

        def play():
            if player.status == "playing" and player.seat is not None and decided != [player.tick]:
                decided[0] = player.tick
                player.feed(bots(player.world)[0, player.seat])
            orders = self.ordering and player.seat is not None and player.status != "closed"
            if orders and pick.random() < ORDERS_A_SECOND / player.fps:
                player.occupant = getattr(player, "occupant", 0) or player._model._entered.occupant
                player.send(order := random_order(pick))
                self.sent[player.occupant].append(words(order))

        player.each_frame = play
        self.everyone.append(player)
        self.counts["joins"] += 1
        return player

    def change_weather(self, player):
        pick, weather = self.random, player.weather
        weather.lag, weather.jitter = pick.uniform(0.01, 0.3), pick.uniform(0, 0.06)
        weather.loss, weather.burst = pick.choice([0, 0.05, 0.15, 0.3]), pick.choice([0, 0.7])
        weather.duplication = pick.choice([0, 0.1])

    def blow(self):
        if self.random.random() > self.rate:
            return
        player, now = self.random.choice(self.present), self.network.now
        mishap = self.random.choice(MISHAPS)
        self.counts[mishap] += 1
        if mishap == "weather":
            self.change_weather(player)
        elif mishap == "outages":
            player.weather.out_until = now + OUTAGE
        elif mishap == "stalls":
            player.stall(self.random.uniform(0.2, 7))
        elif mishap == "new ports":
            player.weather.port += 1
        elif mishap == "filters":
            player.weather.blocks_sealed = self.random.choice(["", "", "up", "down"])
        elif mishap == "cuts":
            if player.stats.transport:
                player.end.cut(reset=self.random.random() < 0.5)
        elif mishap == "moves":
            if player.stats.transport:
                player.sockets.move()
        else:
            if len(self.present) >= self.crowd:
                self.random.choice(self.present[1:]).close()
            watches = self.random.random() < 0.3 or not self.room.free_seats
            self.arrive().join(self.room.code, spectate=watches)

    def compare_orders(self, played):
        """Each player's orders were played once, whole and in order: all, or until they left."""
        staying = {getattr(player, "occupant", 0) for player in self.present}
        for occupant, sent in self.sent.items():
            got = played.pop((self.room.seed, occupant), [])
            assert got == (sent if occupant in staying else sent[: len(got)])
            self.counts["orders"] += len(got)
            self.counts["orders_left_behind"] += len(sent) - len(got)

    def compare(self):
        """With the server stopped, every client's last confirmed state must be the server's."""
        truth = self.room.tick, self.network.simulation.world.matches.checksum(self.room.match)
        assert self.founder.room
        for player in self.present:
            if (
                player.room and not self.game.broadcast
            ):  # A latecomer may have been told that the room is full.
                timeline = player._model.timeline
                timeline.settle()
                assert (timeline.tick, player.world.matches.checksum(timeline._match)) == truth
        assert {player.reason for player in self.everyone} <= {"", "you left"}
        self.counts["ticks"] = self.room.tick
        for player in self.everyone:
            self.counts.update({name: getattr(player.stats, name) for name in COUNTS})
        return self.counts


def witnessed(game, played, on_server):
    """Return a game that notes each person's orders, as its systems see them on the server."""

    @system(writes=[])
    def witness(world):
        for kind in game.orders if on_server(world) else ():
            orders, (inputs,), (match,) = (
                world.events(kind),
                world.grid(game.input),
                world.per_match(Match),
            )
            for n, (row, seat) in enumerate(zip(orders.match, orders.seat, strict=True)):
                if (occupant := inputs.occupant[row, seat]) >= PERSON:
                    order = kind(**{name: column[n] for name, column in vars(orders).items()})
                    played[match.seed[row], occupant].append(words(order))

    return replace(game, schedule=Schedule(*game.schedule.systems, witness))


def weather_matches(game, seed, matches=1, seconds=None, *, mishaps_a_second=0.15, crowd=2):
    """Play rooms on one server for so long, or else until each has had a result. Return counts."""
    played = defaultdict(list)
    if Build in game.orders:
        game = witnessed(game, played, lambda world: world is network.simulation.world)
    network = Network(game, seed=seed)
    total = Counter()
    network.tap = lambda packet, address, up: total.update(["sealed_datagrams"])
    storms = [Storm(network, mishaps_a_second, crowd) for _ in range(matches)]
    end, finished = network.now + (seconds or 0), np.zeros(matches, np.bool_)
    while network.now < end if seconds else not finished.all():
        network.run(1)
        finished |= game.results(network.simulation.world).over
        for storm in storms:
            storm.blow()
    for storm in storms:
        storm.ordering = False
        for player in storm.present:
            player.weather.loss = player.weather.jitter = 0
    network.run(CALM)
    network.server_stalled_until = float("inf")
    network.run(1)
    for storm in storms:
        storm.compare_orders(played)
        total.update(storm.compare())
    assert not played
    return total


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("game")
    parser.add_argument("--matches", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=0, help="by default, to each one's result")
    parser.add_argument("--crowd", type=int, default=2, help="the most clients in a room")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    chosen = GAMES.get(asked.game) or find_game(asked.game)
    counts = weather_matches(
        chosen, asked.seed, asked.matches, asked.minutes * 60, crowd=asked.crowd
    )
    print(dict(counts))
    raise SystemExit(bool(counts["desyncs"]))
