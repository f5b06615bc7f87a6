"""Which kind of host the settings ask for: a server, or a front door and its pool."""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from subprocess import DEVNULL, PIPE, Popen
from threading import Thread
from typing import IO

from ecs import Component, Game
from games.cli.serving.dashboard import Dashboard
from net import Address
from net.frontdoor.backend import Backend
from net.frontdoor.door import Door
from net.frontdoor.fleet import Fleet
from net.frontdoor.kubernetes import Kubernetes
from net.frontdoor.pool import Pool
from net.frontdoor.supervisor import Supervisor
from net.hosting.host import Host
from net.hosting.settings import Settings


def make_host(
    games: list[Game],
    settings: Settings,
    game_settings: Mapping[str, Component],
    reread: Callable[[], Settings],
    board: Dashboard,
) -> Host:
    is_door = bool(settings.workers or settings.servers or settings.fleet)
    host = Host(games, settings, game_settings, reread, plays=not is_door)
    with host.starting():
        if settings.workers:
            Supervisor(host, partial(_launch, board))
        elif (secret := settings.door_secret) and settings.fleet:
            Door(host, Fleet(Kubernetes.from_pod(settings.fleet)), secret)
        elif secret and settings.servers:
            Door(host, Pool([*map(Address.parse, settings.servers)]), secret)
        elif secret:
            Backend(host)
    return host


def ports_notice(ports: list[int]) -> str:
    if len(ports) == 1:
        return f"port {ports[0]}"
    if ports == [*range(ports[0], ports[0] + len(ports))]:
        return f"ports {ports[0]} to {ports[-1]}"
    return f"ports {', '.join(map(str, ports))}"


def _launch(board: Dashboard, number: int, settings: str) -> Popen[bytes]:
    """Start a worker. It logs by itself, to outlast the door, unless a live table must print."""
    command = [sys.executable, "-P", "-m", "games.cli.serving.worker", str(number)]
    log = PIPE if sys.stderr.isatty() else None
    process = Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=log, start_new_session=True)
    assert process.stdin is not None
    with suppress(OSError), process.stdin:  # The exit status will show a dead worker.
        process.stdin.write(settings.encode())
    if process.stderr:
        Thread(target=_relay, args=(process.stderr, board), daemon=True).start()
    return process


def _relay(log: IO[bytes], board: Dashboard) -> None:
    with log:
        for line in log:
            board.log(line.decode(errors="replace").rstrip(os.linesep))
