"""A server among clients that join, leave, vanish and send rubbish. In the end it is killed.

python -m tests.net.hosting.soak --minutes 20
"""

import argparse
import json
import socket
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from games.hoops import HOOPS
from games.pong import PONG
from net import Client
from net.loadtest.crowd import Crowd
from net.loadtest.script import script
from net.loadtest.target import find_target
from net.replay import Replay
from tests.net.hosting.served import Served, wait_for
from tests.net.loopback import play, poll_until, without_udp

KEPT = 50
UPGRADE = (
    b"GET %s HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
RUBBISH = [b"", b"\x16\x03\x01", b"\x08", b"GET /", UPGRADE % b"/play"]


class Soak:
    """Each kind of visitor is a generator, which takes one turn a tick until it has gone."""

    def __init__(self, server, longest_stay, seed):
        self.server, self.dice, self.seen = server, Random(seed), Counter()
        self.longest_stay, self.rooms = longest_stay, []
        self.place = ("127.0.0.1", server.address.port)
        self.target = find_target(HOOPS, server.address, None)
        self.controls = script(HOOPS, self.dice)

    def stay(self):
        end = time.perf_counter() + self.dice.uniform(0.1, 1) * self.longest_stay
        while time.perf_counter() < end:
            yield

    def player(self):
        """A real, predicting client, by either transport."""
        client, bots = Client(HOOPS, self.server.address), HOOPS.new_bots()
        without_udp(client, self.dice.random() < 0.3)
        client.quick_match()
        try:
            for _ in range(3):
                for _ in self.stay():
                    if client.status == "playing":
                        client.feed(bots(client.world)[0, client.seat])
                    client.poll()
                    yield
                assert client.status != "closed", client.reason
        finally:
            self.seen["checksums_compared"] += client.stats.checksums_compared
            self.seen["desyncs"] += client.stats.desyncs
            client.close()

    def guest(self):
        """A light client, which quits, vanishes or breaks the protocol."""
        self.rooms = [each for each in self.rooms[-2:] if not each.failure]
        leader = self.dice.choice([None, *self.rooms])
        crowd = Crowd(HOOPS, self.target, self.controls)
        client = crowd.dial(leader, 0, time.perf_counter())
        self.rooms += [] if leader else [client]
        ending = self.dice.choice(["quit", "vanished", "offended"])
        try:
            for _ in self.stay():
                crowd.turn(time.perf_counter())
                yield
        finally:
            self.seen[ending] += 1
            if ending == "offended":
                client.stream.send(self.dice.randbytes(20))
            if ending == "vanished":
                client.stream.close(time.perf_counter())
                client.sockets.close()
            else:
                crowd.close(time.perf_counter())

    def browser(self):
        """A Pong player that reads or not, and hangs up without a word."""
        reads = self.dice.random() < 0.7
        with socket.create_connection(self.place) as tcp:
            tcp.sendall(UPGRADE % b"/pong")
            tcp.setblocking(False)
            for _ in self.stay():
                with suppress(OSError):
                    tcp.recv(65536 if reads else 1)
                yield

    def vandal(self):
        with socket.socket(type=socket.SOCK_DGRAM) as udp:
            for _ in self.stay():
                if self.dice.random() < 0.2:
                    self.seen["rubbish"] += 1
                    data = self.dice.choice(RUBBISH) + self.dice.randbytes(1300)
                    udp.sendto(data, self.place)
                    with socket.create_connection(self.place) as tcp:
                        tcp.sendall(data[: self.dice.randrange(len(data))])
                yield

    def run(self, seconds, guests):
        """Return the server's memory, in MiB, twenty times along the way."""
        kinds = [self.player] + [self.guest] * guests + [self.browser] * 4 + [self.vandal]
        visits, memory, started = [iter(()) for _ in kinds], [], time.perf_counter()
        while len(memory) < 20:
            for place, kind in enumerate(kinds):
                if next(visits[place], "gone"):
                    self.seen[f"{kind.__name__}s"] += 1
                    visits[place] = kind()
            time.sleep(-time.perf_counter() % (1 / HOOPS.tick_rate))
            if time.perf_counter() > started + seconds * (len(memory) + 1) / 20:
                memory.append(self.server.metric("process_resident_memory_bytes") / 2**20)
        for visit in visits:
            visit.close()
        return memory


def kill_in_mid_match(server, replays):
    """Return what the player is told, once it is shown that the match's replay verifies."""
    with Client(HOOPS, server.address) as client:
        client.create_room()
        play(client, ticks=4 * HOOPS.tick_rate)
        server.process.kill()
        poll_until(lambda: client.status == "closed", client, seconds=60)
        (path,) = replays.glob(f"*-{client.room}.*")
        assert Replay(path).verify(HOOPS).verified
        return client.reason


def soak(folder, seconds, guests, longest_stay, hold, seed=0):
    replays = folder / "replays"
    options = ["--record", replays, "--keep-replays", str(KEPT), "--limit", f"seat_hold={hold}"]
    options += ["--limit", "busy=1", "--limit", "handshake_time=3", "--limit", "silence=3"]
    with ExitStack() as stack:
        server = stack.enter_context(Served(folder, "--game", "hoops", "--game", "pong", *options))
        descriptors = server.metric("process_open_fds")
        visitors = Soak(server, longest_stay, seed)
        memory = visitors.run(seconds, guests)
        for leak in ("backcourt_rooms", "backcourt_connections"):
            wait_for(lambda leak=leak: not server.metric(leak), hold + 30)
        wait_for(lambda: server.metric("process_open_fds") <= descriptors)
        errors = ("rules_errors", "recording_errors", "peer_errors")
        totals = ("rooms_opened", "desyncs", "tick_overruns", *errors)
        report = {f"server_{name}": server.metric(f"backcourt_{name}_total") for name in totals}
        report["server_ticks"] = server.metric("backcourt_tick_seconds_count")
        verdicts = [
            (replay := Replay(path)).verify({"hoops": HOOPS, "pong": PONG}[replay.game]).verified
            for path in replays.iterdir()
        ]
        report |= {"replays": len(verdicts), "replays_verified": sum(verdicts)}
        report["told_after_the_kill"] = kill_in_mid_match(server, replays)
    return report | visitors.seen | {"memory_mib": [round(each, 1) for each in memory]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--guests", type=int, default=16)
    asked = parser.parse_args()
    with TemporaryDirectory() as scratch:
        print(json.dumps(soak(Path(scratch), asked.minutes * 60, asked.guests, 10, 10), indent=1))
