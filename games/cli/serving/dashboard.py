"""Where a server's log goes: to standard error, and on a terminal above a live status table."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from rich.console import Group, RenderableType
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from games.cli.terminal import console
from net.hosting.stats import ServerStats

RECENT = 10
"""How many of the table's refreshes, one a second, its rates and percentiles cover."""
COLUMNS = ("rooms", "players", "watching", "tick p50", "tick p99", "overruns")


def write_log(lines: str) -> None:
    """Write to standard error, unbuffered: a stuck `sys.stderr` would hold its lock at exit."""
    data = f"{lines}\n".encode(errors="backslashreplace")
    while data:
        data = data[os.write(sys.stderr.fileno(), data) :]


class Dashboard:
    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._live = stack, False
        self._console = console(stderr=True)
        self._recent: deque[ServerStats] = deque(maxlen=RECENT)

    def log(self, lines: str) -> None:
        if self._live:
            self._console.print(lines, soft_wrap=True)
        else:
            write_log(lines)

    def watch(self, stats: Callable[[], ServerStats]) -> None:
        def draw() -> RenderableType:
            latest = stats()
            if not self._recent or latest.taken_at > self._recent[-1].taken_at + 0.5:
                self._recent.append(latest)
            return status(self._recent[0], latest)

        if sys.stderr.isatty():
            live = Live(
                console=self._console,
                get_renderable=draw,
                refresh_per_second=1,
                redirect_stdout=sys.stdout.isatty(),
            )
            self._stack.enter_context(live)
            self._live = True


@contextmanager
def dashboard() -> Iterator[Dashboard]:
    with ExitStack() as stack:
        yield Dashboard(stack)


def status(before: ServerStats, now: ServerStats) -> RenderableType:
    table = Table("game", *(Column(name, justify="right") for name in COLUMNS), box=None)
    for name, game in now.games.items():
        ticks = game.ticks.since(before.games[name].ticks)
        times = (ticks.quantile(share) for share in (0.5, 0.99))
        table.add_row(
            Text(name),
            *map(str, (game.rooms, game.players, game.spectators)),
            *(f"{seconds * 1000:.1f} ms" if seconds else "-" for seconds in times),
            str(game.ticks.overruns),
        )
    counts, seconds = now.counts, max(now.taken_at - before.taken_at, 0.001)
    received = (counts.bytes_in - before.counts.bytes_in) / seconds / 1000
    sent = (counts.bytes_out - before.counts.bytes_out) / seconds / 1000
    servers = "" if now.servers is None else f" {now.servers} servers,"
    return Group(
        table,
        Text(
            f"{servers} {now.connections} connections, {now.busy:.0%} busy, "
            f"{received:.0f} kB/s in, {sent:.0f} kB/s out\n"
            f" {counts.late_inputs} late inputs, {counts.desyncs} desyncs, "
            f"{counts.dropped_datagrams} dropped datagrams, {counts.refusals.total()} refusals"
        ),
        _state(now),
    )


def _state(stats: ServerStats) -> Text:
    if stats.stalled:
        return Text(" Stalled: the tick loop is not running.", "bold red")
    if stats.draining:
        return Text(" Draining: matches are finishing. Ctrl-C again stops at once.", "yellow")
    if stats.overloaded:
        return Text(" Overloaded: newcomers are refused.", "bold red")
    return Text(" Serving. Ctrl-C lets the matches finish, and stops.", "green")
