"""A server's CPU for each client and tick, beside that of a bare qh3 loop with the same packets.

Both sides run in a process of their own, over loopback and encrypted, against the same light
clients. They take turns, so that a change in the machine's mood falls on both. A server that needs
its whole core falls behind and reads more packets at once, which flatters its ratio: so there is a
lighter load too, and each side's share of a core is shown.
"""

import os
import socket
import sys
import time
from contextlib import closing, contextmanager
from multiprocessing import get_context
from statistics import median

import pytest

from games.hoops import HOOPS
from net.hosting.metrics import MetricsSample
from net.loadtest.generator import LoadGenerator
from net.loadtest.target import Target, find_target
from net.transport.connections import Endpoint
from perf.test_capacity_bare import bare_loop
from tests.net.hosting.served import Served, fetch

SECONDS, ROUNDS = 4, 5
DELTA_BYTES = 9
"""What Hoops' `Confirmed` holds on average under this load. The bytes are compared below."""
TARGET = 1.6


@contextmanager
def apart(process):
    """Give a process one core, and this one the others. Linux likes to put the two together."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(process.pid, {max(cores)})
    os.sched_setaffinity(0, cores - {max(cores)} or cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def under_load(process, target, read, rooms):
    """Return the CPU time and bytes in and out that `read` gains, for each client and tick."""

    def play(seconds):
        end = time.perf_counter() + seconds
        generator.run(lambda: time.perf_counter() > end)

    clients = rooms * HOOPS.seats
    with (
        apart(process),
        closing(LoadGenerator(HOOPS, target, rooms, dials_a_second=150)) as generator,
    ):
        generator.run(lambda: generator.seated == clients)
        play(1.5)
        before = read()
        play(SECONDS)
        after = read()
        assert generator.totals().rooms == rooms, generator.totals().failures
        process.kill()
    cpu, ticks, received, sent = (new - old for old, new in zip(before, after, strict=True))
    return [each / ticks / clients for each in (cpu, received, sent)]


def served(folder, rooms):
    with Served(folder, "--game", "hoops", "--limit", "busy=1") as server:

        def read():
            reading = MetricsSample.parse(fetch(server.metrics_port, "/metrics")[1], "hoops")
            names = ("cpu_seconds_total", "tick_seconds_count")
            return [reading.values[n] for n in (*names, "received_bytes_total", "sent_bytes_total")]

        target = find_target(HOOPS, server.address, None)
        return under_load(server.process, target, read, rooms)


def bare(folder, rooms):
    context = get_context("fork")
    figures, (ours, theirs) = context.RawArray("d", 4), context.Pipe()
    arguments = (theirs, folder, HOOPS.tick_rate, DELTA_BYTES, figures)
    process = context.Process(target=bare_loop, args=arguments, daemon=True)
    process.start()
    try:
        place, fingerprint = ours.recv()
        target = Target(Endpoint(socket.AF_INET, place), fingerprint, None)
        return under_load(process, target, lambda: list(figures), rooms)
    finally:
        process.kill()
        process.join()


@pytest.mark.skipif(sys.platform != "linux", reason="pins processes to cores")
@pytest.mark.parametrize("rooms", [40, 100])
def test_the_server_beside_a_bare_qh3_loop(benchmark, figure, tmp_path, monkeypatch, rooms):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    clients, rounds = rooms * HOOPS.seats, []
    benchmark.pedantic(
        lambda: rounds.append((served(tmp_path, rooms), bare(tmp_path, rooms))), rounds=ROUNDS
    )
    ours, theirs = ([*map(median, zip(*side, strict=True))] for side in zip(*rounds, strict=True))
    ratios = sorted(server[0] / loop[0] for server, loop in rounds)
    benchmark.extra_info["cpu"] = {"server": ours[0], "bare": theirs[0], "ratios": ratios}
    for name, (cpu, received, sent) in (("Server", ours), ("Bare qh3 loop", theirs)):
        text = f"{cpu * 1e6:.1f} µs of CPU, {received:.0f} bytes in, {sent:.0f} out"
        core = f"all need {cpu * clients * HOOPS.tick_rate:.0%} of a core"
        figure(f"{name}, each of {clients} clients, each tick", f"{text}; {core}")
    spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}; the target is {TARGET}"
    figure(f"Server over bare loop, {clients} clients", f"{median(ratios):.2f}x ({spread})")
    assert theirs[1:] == pytest.approx(ours[1:], rel=0.25), "a side has run out of time"
