"""Players behind a front door, while its workers and the door itself are killed at random.

python -m tests.net.frontdoor.soak --minutes 10
"""

import argparse
import json
import os
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from games.hoops import HOOPS
from games.pong import PONG
from net import Client
from net.replay import Replay
from tests.net.frontdoor.doors import ServedDoor, free_ports, listens, port_of
from tests.net.hosting.served import wait_for
from tests.net.loopback import without_udp

GAMES = {game.name: game for game in (HOOPS, PONG)}
PATIENCE = 60.0
"""Seconds in which a player must be seated, or hear that their room has ended."""


class Cluster:
    """A door and its workers, as a host's service manager would keep them running."""

    def __init__(self, folder, workers, cleanup):
        self.folder, self.size, self.cleanup = folder, workers, cleanup
        self.port, self.doors, self.killed = free_ports(workers + 1), [], set()
        self.start_door()
        self.address = self.doors[0].address

    def start_door(self):
        (own := self.folder / f"door-{len(self.doors)}").mkdir()
        options = ["--data", self.folder, "--port", str(self.port), "--workers", str(self.size)]
        options += ["--game", "hoops", "--game", "pong", "--record", self.folder / "replays"]
        options += ["--keep-replays", "100000", "--limit", "busy=1", "--limit", "silence=30"]
        self.doors.append(self.cleanup(ServedDoor(own, *options)))

    def workers(self):
        return {port: pid for door in self.doors for port, pid in door.workers().items()}

    def kill_door(self):
        self.doors[-1].kill()
        self.start_door()

    def kill_worker(self, dice):
        port, pid = dice.choice(sorted(self.workers().items()))
        self.killed.add(pid)
        os.kill(pid, signal.SIGKILL)
        wait_for(lambda: self.workers()[port] != pid, PATIENCE)

    def await_links(self):
        door = self.doors[-1]
        wait_for(lambda: all(map(listens, self.workers())), PATIENCE)
        wait_for(lambda: door.metric("backcourt_servers") == self.size, PATIENCE)

    def stop(self):
        self.doors[-1].process.terminate()
        assert self.doors[-1].process.wait(PATIENCE) == 0


class Soak:
    """A player is a generator, which takes one turn a tick until it has gone."""

    def __init__(self, cluster, longest_stay, seed):
        self.cluster, self.longest_stay = cluster, longest_stay
        self.dice, self.seen, self.playing = Random(seed), Counter(), {}
        self.rooms = set()
        """Those that were played to the end on a living worker."""

    def player(self, game):
        client = Client(game, self.cluster.address)
        without_udp(client, self.dice.random() < 0.3)
        try:
            if (yield from self.enter(client, game)):
                yield from self.play(client, game)
        finally:
            self.playing.pop(client, None)
            self.seen["checksums_compared"] += client.stats.checksums_compared
            self.seen["desyncs"] += client.stats.desyncs
            client.close()

    def enter(self, client, game):
        """While the door or a worker is down, a newcomer may be turned away, but is told so."""
        codes = [friend.room for friend, its in self.playing.items() if its is game and friend.room]
        requests = [client.quick_match, client.create_room]
        self.dice.choice(requests + [lambda: client.join(self.dice.choice(codes))] * bool(codes))()
        end = time.perf_counter() + PATIENCE
        while client.status != "playing":
            if client.status == "closed" or client.refusal:
                self.seen["turned_away"] += 1
                return False
            assert time.perf_counter() < end, f"a newcomer is still {client.status}"
            client.poll()
            yield
        return True

    def play(self, client, game):
        """A match on a living worker keeps its room, its connection and its ticks."""
        room, port, stats, bots = client.room, port_of(client), client.stats, game.new_bots()
        worker, reconnects = self.cluster.workers()[port], stats.reconnects
        doomed = self.cluster.killed
        self.playing[client], seen_tick = game, stats.confirmed_ticks
        heard_at = now = time.perf_counter()
        end = now + self.dice.uniform(0.2, 1) * self.longest_stay
        while (now := time.perf_counter()) < end and worker not in doomed:
            if game is PONG and client.room not in (room, None):
                self.seen["paired_elsewhere"] += 1  # Two who waited in different rooms.
                return
            if (client.status, client.room, stats.reconnects) != ("playing", room, reconnects):
                self.seen["disturbed"] += 1
                return
            if game is HOOPS:
                client.feed(bots(client.world)[0, client.seat])
            client.poll()
            if stats.confirmed_ticks > seen_tick:
                gap = max(self.seen["longest_gap_ms"], round((now - heard_at) * 1000))
                self.seen["longest_gap_ms"], heard_at, seen_tick = gap, now, stats.confirmed_ticks
            yield
        if worker not in doomed:
            self.seen["played"] += 1
            self.rooms.add(room)
            return
        del self.playing[client]
        while client.status not in ("lobby", "closed"):
            assert time.perf_counter() < now + PATIENCE, "a player never heard that the room ended"
            client.poll()
            yield
        self.seen["ended_with_their_worker"] += 1

    def kill(self, kills, seconds, dice):
        """On a thread of its own, since the players go on meanwhile."""
        victims = ["door", "worker"] * (kills // 2)
        dice.shuffle(victims)
        for victim in victims:
            wait_for(lambda: self.playing, PATIENCE)
            time.sleep(dice.uniform(0, 2) * seconds / kills)
            self.cluster.kill_door() if victim == "door" else self.cluster.kill_worker(dice)
            self.cluster.await_links()
            self.seen[f"{victim}s_killed"] += 1
        played = self.seen["played"]
        wait_for(lambda: self.seen["played"] > played, PATIENCE + self.longest_stay)

    def run(self, players, kills, seconds):
        games = [[HOOPS, PONG][place % 2] for place in range(players)]
        visits = [self.player(game) for game in games]
        with ThreadPoolExecutor(1) as thread:
            killing = thread.submit(self.kill, kills, seconds, Random(self.dice.random()))
            while not killing.done():
                for place, game in enumerate(games):
                    if next(visits[place], "gone"):
                        visits[place] = self.player(game)
                time.sleep(-time.perf_counter() % (1 / HOOPS.tick_rate))
        for visit in visits:
            visit.close()
        killing.result()


def soak(folder, *, seconds, kills, players, workers, longest_stay, seed=0):
    """`seconds` is the time between the kills in all. Recovering from each comes on top."""
    with ExitStack() as stack:
        cluster = Cluster(folder, workers, stack.enter_context)
        (visitors := Soak(cluster, longest_stay, seed)).run(players, kills, seconds)
        cluster.stop()
    paths = list((folder / "replays").glob("worker-*/*"))
    verified = [(replay := Replay(path)).verify(GAMES[replay.game]).verified for path in paths]
    unrecorded = visitors.rooms - {path.stem.rpartition("-")[2] for path in paths}
    replays = {"replays": len(paths), "verified": sum(verified), "unrecorded": len(unrecorded)}
    return {"disturbed": 0, **visitors.seen, **replays}


def passed(report):
    faults = report["disturbed"] + report["desyncs"] + report["unrecorded"]
    return not faults and report["verified"] == report["replays"] > 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    sizes = {"seconds": asked.minutes * 60, "kills": 2 * max(1, round(asked.minutes * 3))}
    with TemporaryDirectory() as scratch:
        os.environ["XDG_DATA_HOME"] = scratch
        found = soak(
            Path(scratch), **sizes, players=12, workers=3, longest_stay=20, seed=asked.seed
        )
    print(json.dumps(found, indent=1))
    raise SystemExit(not passed(found))
