"""What a front door costs: to place a player, to the matches behind it, and to someone joining."""

import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from random import Random
from statistics import median

import pytest

from games.cli.serving.placement import place_rooms
from games.hoops import HOOPS
from net import Client
from net.frontdoor.directory import Directory, PoolMember
from net.frontdoor.messages import FROM_SERVER, Report, RoomReport
from net.loadtest.generator import LoadGenerator
from net.loadtest.target import find_target
from net.protocol import wire
from net.server.codes import in_share, random_code
from net.transport.address import Address
from net.transport.impairment import Impairment
from tests.net.frontdoor.doors import ServedDoor
from tests.net.hosting.served import Served, wait_for

KEY, ROOMS_A_SERVER, PLAYERS_A_ROUND = b"the door's secret", 200, 400
ROOMS_PLAYING, ROUND_TRIP = 25, 0.1
OPTIONS = ("--game", "hoops", "--limit", "busy=1", "--limit", "rooms=2000")
linux = pytest.mark.skipif(sys.platform != "linux", reason="reads CPU time from /proc")


class SimulatedServer:
    """It has public rooms of Hoops, and returns its reports as they would come over its link."""

    def __init__(self, share, dice):
        self.entry, self.share, self.dice = PoolMember(Address("127.0.0.1", share)), share, dice
        self.rooms, self.granted, self.filling = {}, 0, None
        for _ in range(ROOMS_A_SERVER):
            self.rooms[self.new_code()] = HOOPS.seats

    def new_code(self):
        codes = (in_share(random_code(self.dice.randbytes), self.share, KEY) for _ in count())
        return next(code for code in codes if code not in self.rooms)

    def seat(self):
        code = self.filling or self.new_code()
        self.rooms[code], self.granted = self.rooms.get(code, 0) + 1, self.granted + 1
        self.filling = code if self.rooms[code] < HOOPS.seats else None
        return self.report([code])

    def close_oldest(self):
        del self.rooms[code := next(iter(self.rooms))]
        return self.report([code])

    def report(self, codes):
        rooms = dict.fromkeys(codes)
        for code in rooms.keys() & self.rooms.keys():
            free = HOOPS.seats - self.rooms[code]
            names = [f"Player {code}{seat}" for seat in range(self.rooms[code])] + [""] * free
            rooms[code] = RoomReport("hoops", wire.Listing(code, names, 0), free)
        granted = {"hoops": self.granted}
        return wire.encode(Report(0, "", self.share, True, 500, len(self.rooms), 0, granted, rooms))


class SimulatedFleet:
    """A real directory. Only the door's own work is timed: decoding, updating and placing."""

    def __init__(self, size):
        self.dice, self.spent = Random(0), 0.0
        self.servers = [SimulatedServer(share, self.dice) for share in range(1, size + 1)]
        self.directory = Directory({"hoops": HOOPS.seats}, KEY, pack=False)
        reports = [server.report(server.rooms) for server in self.servers]
        tracemalloc.start()
        for server, report in zip(self.servers, reports, strict=True):
            self.hear(server, report)
        self.memory = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()

    def timed(self, call, *arguments):
        started = time.perf_counter()
        result = call(*arguments)
        self.spent += time.perf_counter() - started
        return result

    def hear(self, server, report):
        self.timed(self.directory.update, server.entry, self.timed(FROM_SERVER.decode, report), 0)

    def quick_match(self):
        """Each player has a report to themselves, and as one room fills another ends somewhere."""
        server = self.servers[self.timed(self.directory.place, "hoops", 1, 0).address.port - 1]
        self.hear(server, server.seat())
        if not server.filling:
            other = max(self.dice.sample(self.servers, 2), key=lambda each: len(each.rooms))
            self.hear(other, other.close_oldest())

    def code(self):
        server = self.dice.choice(self.servers)
        code = self.dice.choice([*server.rooms])
        assert self.timed(self.directory.find, code) is server.entry
        self.hear(server, server.report([code]))

    def seconds_for_each(self, request):
        self.spent = 0.0
        for _ in range(PLAYERS_A_ROUND):
            getattr(self, request)()
        return self.spent / PLAYERS_A_ROUND


def cpu_seconds(pid):
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e9


@pytest.fixture
def hosts(tmp_path, monkeypatch):
    """A lone server, and a door with two workers.

    Linux shares the CPU out by session, and a worker has its own. So the lone server has one too.
    """
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    for name in ("lone", "door"):
        (tmp_path / name).mkdir()
    with (
        Served(tmp_path / "lone", *OPTIONS, own_session=True) as lone,
        ServedDoor(tmp_path / "door", *OPTIONS, "--workers", "2") as door,
    ):
        yield lone, door


def test_placing_among_many_servers(benchmark, ratio, figure):
    fleets = large, _ = SimulatedFleet(500), SimulatedFleet(5)
    rounds = {"quick_match": [], "code": []}

    def take_turns():
        for request, times in rounds.items():
            times.append([fleet.seconds_for_each(request) for fleet in fleets])

    benchmark.pedantic(take_turns, rounds=30)
    for request, times in rounds.items():
        among_many, among_few = map(min, zip(*times, strict=True))
        work = f"Place by {request.replace('_', ' ')}: 500 servers, 100,000 rooms"
        ratio(work, among_many, "5 servers, 1,000 rooms", among_few, at_least=0.5)
    assert not large.directory.promised
    figure("The directory of 100,000 public rooms", f"{large.memory / 2**20:.0f} MiB")


@linux
def test_players_a_second(benchmark, figure, hosts):
    door, players = hosts[1], 1000
    target, before = find_target(HOOPS, door.address, None), cpu_seconds(door.process.pid)
    placed = benchmark.pedantic(place_rooms, (HOOPS, target, players))
    each = (cpu_seconds(door.process.pid) - before) / players
    assert sum(placed.values()) == players
    memory = door.metric("process_resident_memory_bytes") / 2**20
    text = f"{each * 1e3:.2f} ms of CPU, or {1 / each:,.0f} players a second, in {memory:.0f} MiB"
    figure("A real door: a player's TLS handshake and redirect", text)


@linux
def test_cpu_while_matches_play(benchmark, ratio, figure, hosts):
    """The three servers play at the same time, so the machine's mood falls on all alike."""
    lone, door = hosts
    workers = place_rooms(HOOPS, find_target(HOOPS, door.address, None), 2 * ROOMS_PLAYING)
    targets = [find_target(HOOPS, lone.address, None), *workers]
    pids = [lone.process.pid, *(door.workers()[each.address.port] for each in workers)]
    readings, stopped = [], []

    def read():
        ticks = [generator.totals().ticks for generator in generators]
        readings.append([time.perf_counter(), *map(cpu_seconds, [door.process.pid, *pids]), *ticks])
        time.sleep(4)

    with ExitStack() as stack:
        generators = [LoadGenerator(HOOPS, target, ROOMS_PLAYING, 50) for target in targets]
        for generator in generators:
            stack.enter_context(closing(generator))
        threads = stack.enter_context(ThreadPoolExecutor(len(generators)))
        stack.callback(stopped.append, True)
        for generator in generators:
            threads.submit(generator.run, lambda: stopped)
        wait_for(lambda: all(each.seated == ROOMS_PLAYING * HOOPS.seats for each in generators))
        time.sleep(2)
        benchmark.pedantic(read, rounds=6)
        assert [each.totals().rooms for each in generators] == [ROOMS_PLAYING] * 3
    gains = [last - first for first, last in zip(readings[0], readings[-1], strict=True)]
    seconds, of_door, cpu, ticks = gains[0], gains[1], gains[2:5], gains[5:]
    figure("The door, while 50 matches play on two workers", f"{of_door / seconds:.1%} of a core")
    of_worker, of_lone = sum(cpu[1:]) / sum(ticks[1:]), cpu[0] / ticks[0]
    ratio("A worker's CPU for a client and tick", of_worker, "a lone server", of_lone, 0.91)
    assert of_door / seconds < 0.02


def test_joining(benchmark, figure, hosts):
    def join(host):
        """Return the seconds until the first welcome, and until the seat."""
        started, times = time.perf_counter(), []
        with Client(HOOPS, host.address, impairment=Impairment(lag=ROUND_TRIP)) as client:
            client.quick_match()
            for done in (lambda: client.status != "connecting", lambda: client.status == "playing"):
                while not done():
                    assert time.perf_counter() < started + 20, (client.reason, client.refusal)
                    client.poll()
                    time.sleep(0.001)
                times.append(time.perf_counter() - started)
        return times

    rounds = []
    benchmark.pedantic(lambda: rounds.append([*join(hosts[0]), *join(hosts[1])]), rounds=9)
    set_up, direct, _, through = (median(each) / ROUND_TRIP for each in zip(*rounds, strict=True))
    text = f"{through:.1f} round trips; {direct:.1f} without it, of which {set_up:.1f} to connect"
    figure("From the call to a seat, through the door", text)
    assert through - direct < set_up + 0.5, "that is a round trip more than one connection's set-up"
