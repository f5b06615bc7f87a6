"""Loads a server on one core with `backcourt loadtest` on the others.

    python -m perf.load 300 400 500

prints a row of the table in docs/hosting.md for each number of Hoops rooms. It needs Linux, and two
quiet cores.
"""

import argparse
import os
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from games.hoops import HOOPS
from tests.release.installs import ROOT, Install

NO_LIMITS = ("busy=1", "rooms=1000", "connections=4000", "connections_per_address=4000")
SAMPLE_AGE = 0.25
"""Seconds by which a server's metrics may be out of date."""


class Load(NamedTuple):
    """What `loadtest --json` said."""

    rooms: int
    report: dict

    @property
    def server(self):
        return self.report["server"]

    @property
    def clients(self):
        return self.rooms * HOOPS.seats

    @property
    def on_time(self):
        """The share of the ticks. One that was skipped is not on time."""
        played = self.server["ticks"]
        due = max(played, (self.report["seconds"] - 2 * SAMPLE_AGE) * HOOPS.tick_rate)
        return (played - self.server["overruns"]) / due

    @property
    def is_whole(self):
        """Whether every room stayed, and the clients had time for their turns."""
        return self.report["rooms_held"] == self.rooms and self.report["driver_behind"] <= 0.01

    def each(self, rate):
        """Return one of the server's rates for a client and a tick that was played."""
        return self.server[rate] * self.report["seconds"] / self.server["ticks"] / self.clients

    def row(self):
        server = self.server
        cells = [
            self.rooms,
            f"{self.clients:,}",
            *(f"{server['tick_ms'][share]:.1f} ms" for share in ("p50", "p99")),
            f"{self.on_time:.1%}",
            self.report["late_inputs"],
            f"{server['cpu']:.0%}",
            f"{server['memory_bytes'] / 2**20:.0f} MiB",
        ]
        return f"| {' | '.join(map(str, cells))} |"


@contextmanager
def apart(server):
    """Start a server on one core, and keep to the others. Linux likes to put the two together."""
    import resource

    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    cores = os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, {max(cores)})
        with server() as started:
            os.sched_setaffinity(0, cores - {max(cores)} or cores)
            yield started
    finally:
        os.sched_setaffinity(0, cores)


def load(install, rooms, seconds, *flags):
    limits = [word for limit in NO_LIMITS for word in ("--limit", limit)]
    with apart(lambda: install.serve("--game", "hoops", *limits, *flags)) as served:
        metrics = f"127.0.0.1:{served['metrics_port']}"
        sizes = ["--rooms", rooms, "--seconds", seconds]
        address = f"{served['address']}#{served['fingerprint']}"
        return Load(rooms, install.json("loadtest", address, *sizes, "--metrics", metrics))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("rooms", type=int, nargs="+", help="in rising order, up to 1,000")
    parser.add_argument("--seconds", type=int, default=10)
    asked = parser.parse_args()
    for rooms in asked.rooms:
        with TemporaryDirectory() as home:
            found = load(Install(ROOT, Path(home)), rooms, asked.seconds)
        fault = "" if found.is_whole else "; void: clients failed or fell behind"
        print(found.row(), f"{found.each('cpu') * 1e6:.1f} µs a client and tick{fault}", flush=True)
        if found.on_time < 0.9:
            break
