"""`backcourt loadtest`: light clients, for a host who sizes their own server."""

import os
import signal
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from math import ceil
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter, validators

from ecs import Game
from games.catalog import find_game
from games.cli.arguments import Count, Flag
from games.cli.serving.orphans import is_orphan
from games.cli.serving.placement import place_rooms
from games.cli.serving.serve import allow_files
from games.cli.terminal import print_json, progress
from games.errors import UsageError
from net import Address, NetError
from net.hosting.admin import running
from net.hosting.metrics import MetricsSample
from net.hosting.settings import load
from net.loadtest.generator import LoadGenerator, LoadTotals
from net.loadtest.target import Target, find_target
from net.stored import data_folder

MOST_CLIENTS = 10_000
CLIENTS_A_PROCESS = 2000
BROADCAST_CLIENTS_A_PROCESS = 600
"""The most clients of a broadcast game in one process: each takes its own turn in Python."""
CONNECTIONS_A_SECOND = 150
SETTLE = 1.5
"""Seconds between the last client's seating and the start of the measurement."""
SEATING, MEASURING, STOPPING = range(3)
Seconds = Annotated[float, Parameter(validator=validators.Number(gte=1, lte=86400))]
Gauge = Callable[[], MetricsSample]


def loadtest(
    address: str,
    /,
    *,
    rooms: Count = 10,
    seconds: Seconds = 10,
    game: str = "hoops",
    password: str | None = None,
    metrics: str | None = None,
    data: Path | None = None,
    json: Flag = False,
) -> None:
    """Load your own server with light clients, and report how it holds up.

    Args:
        address: The server or front door, as `host[:port][#fingerprint]`.
        rooms: How many rooms to fill.
        seconds: How long to measure, once they are full.
        game: An installed game's name, or a Python file.
        password: The server's password.
        metrics: Its metrics, as host:port. A server of this user on this machine needs none.
        data: The data folder of such a server, if it is not the user's.
        json: Print one JSON object.
    """
    chosen = find_game(game)
    if rooms * chosen.seats > MOST_CLIENTS:
        raise UsageError(f"--rooms takes at most {MOST_CLIENTS // chosen.seats} for {chosen.name}")
    server = Address.parse(address)
    if server.room:
        raise NetError("a load test opens its own rooms; leave the room out of the address")
    target = find_target(chosen, server, password)
    gauge = _remote(metrics, chosen) if metrics else _local(target, data, chosen)
    report = _run(game, chosen, place_rooms(chosen, target, rooms), seconds, gauge)
    if json:
        print_json(report)
    else:
        print(describe(report))


def _local(target: Target, data: Path | None, game: Game) -> Gauge | None:
    folder = data_folder(load(None, os.environ, {"data": data}).data)
    for key in running(folder, target.address.port):
        if key.fingerprint == target.address.fingerprint:
            return lambda: MetricsSample.parse(key.ask("metrics"), game.name)
    return None


def _remote(endpoint: str, game: Game) -> Gauge:
    place = Address.parse(endpoint.removeprefix("http://").removesuffix("/metrics"))

    def read() -> MetricsSample:
        try:
            with closing(HTTPConnection(place.host, place.port, timeout=10)) as call:
                call.request("GET", "/metrics")
                text = call.getresponse().read(2**20).decode(errors="replace")
        except (OSError, HTTPException) as error:
            raise NetError(f"cannot read the metrics at {place.endpoint}: {error}") from None
        return MetricsSample.parse(text, game.name)

    read()
    return read


def _run(
    name: str, game: Game, placed: dict[Target, int], seconds: float, gauge: Gauge | None
) -> dict[str, Any]:
    context, rooms = get_context("spawn"), sum(placed.values())
    parts = [part for target, its in placed.items() for part in _divide(game, target, its)]
    clients, workers = rooms * game.seats, len(parts)
    phase, seated = context.RawValue("i", SEATING), context.RawArray("i", workers)
    with ProcessPoolExecutor(workers, context, _start_worker, (phase, seated)) as pool:
        jobs = [pool.submit(_drive, name, *part, each, workers) for each, part in enumerate(parts)]
        try:
            _wait("Seating", lambda: sum(seated), clients, jobs)
            time.sleep(SETTLE)
            before, started = gauge and gauge(), time.perf_counter()
            phase.value = MEASURING
            _wait("Measuring", lambda: time.perf_counter() - started, seconds, jobs)
            after = gauge and gauge()
        finally:
            phase.value = STOPPING
    report = {"game": game.name, "rooms": rooms, "seconds": seconds}
    return report | _of_clients([job.result() for job in jobs]) | _of_server(before, after)


def _divide(game: Game, target: Target, rooms: int) -> list[tuple[Target, int]]:
    """Share one server's rooms out among processes."""
    most = BROADCAST_CLIENTS_A_PROCESS if game.broadcast else CLIENTS_A_PROCESS
    workers = min(rooms, ceil(rooms * game.seats / most))
    return [(target, len(range(each, rooms, workers))) for each in range(workers)]


def _wait(label: str, done: Callable[[], float], goal: float, jobs: list[Future[Any]]) -> None:
    with progress(label, goal) as show:
        while (so_far := done()) < goal:
            show(so_far)
            for job in filter(Future.done, jobs):
                job.result()
            time.sleep(0.05)


_phase: Any
_seated: Any


def _start_worker(phase: Any, seated: Any) -> None:
    global _phase, _seated
    _phase, _seated = phase, seated
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C, and stops us.


def _drive(
    name: str, target: Target, rooms: int, number: int, of: int
) -> tuple[LoadTotals, LoadTotals]:
    """Return how the generator stood as the measurement started, and as it ended."""
    allow_files(2 * CLIENTS_A_PROCESS)

    def past(phase: int) -> bool:
        if phase == SEATING:
            _seated[number] = generator.seated
        return bool(_phase.value > phase) or is_orphan()

    with closing(
        LoadGenerator(find_game(name), target, rooms, CONNECTIONS_A_SECOND / of)
    ) as generator:
        generator.run(lambda: past(SEATING))
        before = generator.totals()
        generator.run(lambda: past(MEASURING))
        after = generator.totals()
    if is_orphan():  # The parent was killed, so it cannot stop us.
        os._exit(1)
    return before, after


def _of_clients(totals: list[tuple[LoadTotals, LoadTotals]]) -> dict[str, Any]:
    def gained(name: str) -> int:
        return sum(getattr(after, name) - getattr(before, name) for before, after in totals)

    return {
        "rooms_held": sum(after.rooms for _, after in totals),
        "clients": sum(after.clients for _, after in totals),
        "failures": dict(sum((after.failures for _, after in totals), Counter[str]())),
        "confirmed_ticks": gained("ticks"),
        "inputs": gained("inputs"),
        "late_inputs": gained("late_inputs"),
        "driver_behind": round(gained("missed_turns") / max(1, gained("turns")), 4),
    }


def _of_server(before: MetricsSample | None, after: MetricsSample | None) -> dict[str, Any]:
    if not (before and after):
        return {"server": None}
    ticks, seconds = after.ticks.since(before.ticks), after.taken_at - before.taken_at

    def gained(name: str) -> float:
        return after.values[f"{name}_total"] - before.values[f"{name}_total"]

    server = {
        "ticks": sum(ticks.buckets),
        "overruns": ticks.overruns,
        "tick_ms": {f"p{n}": round(ticks.quantile(n / 100) * 1000, 2) for n in (50, 90, 99)},
        "cpu": round(gained("cpu_seconds") / seconds, 4),
        "memory_bytes": int(after.values.get("process_resident_memory_bytes", 0)) or None,
        "received_bytes_a_second": round(gained("received_bytes") / seconds),
        "sent_bytes_a_second": round(gained("sent_bytes") / seconds),
        "dropped_datagrams": int(gained("dropped_datagrams")),
    }
    return {"server": server}


def describe(report: dict[str, Any]) -> str:
    rows = [
        ("Rooms held", "{rooms_held} of {rooms}, with {clients} clients".format_map(report)),
        *(("Failed", f"{count} clients: {why}") for why, count in report["failures"].items()),
        ("Late inputs", "{late_inputs} of {inputs}".format_map(report)),
    ]
    if server := report["server"]:
        memory = server["memory_bytes"]
        received, sent = (server[f"{way}_bytes_a_second"] / 1000 for way in ("received", "sent"))
        rows += [
            ("Tick time", ", ".join(f"{n} {ms:.1f} ms" for n, ms in server["tick_ms"].items())),
            ("Overruns", "{overruns} of {ticks} ticks".format_map(server)),
            ("CPU", f"{server['cpu']:.0%} of one core"),
            ("Memory", f"{memory / 2**20:.0f} MiB" if memory else "known only on Linux"),
            ("Traffic", f"{received:.0f} kB/s in, {sent:.0f} kB/s out"),
        ]
    else:
        rows.append(("Server", "for tick time, CPU and memory, give --metrics HOST:PORT"))
    if report["driver_behind"] > 0.01:
        behind = f"this machine missed {report['driver_behind']:.0%} of its clients' turns"
        rows.append(("Warning", f"{behind}, so the load was too light"))
    return "\n".join(f"{label:<12} {text}" for label, text in rows)
