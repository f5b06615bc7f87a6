"""What a server is given when it is made: its settings, and the hooks of whoever hosts it."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network
from operator import call
from pathlib import Path
from typing import NamedTuple, Protocol

from ecs import Component, Game, Input, World
from net.limits import Limits

Network = IPv4Network | IPv6Network
DiskJobs = Callable[[Callable[[], None]], object]
"""Takes a job that may wait for the disk. It does them in order, on whatever thread it likes."""


class GameFailure(NamedTuple):
    """An error in a game's rules, with what reproduces it."""

    game: Game
    error: Exception
    world: World
    """The world before the tick, with the faulty match alone. It lasts only for the call."""
    inputs: Input | None
    """The tick's inputs, or None if the error came outside a tick, or from the bots."""
    seeds: list[int]
    """The seeds of the matches in `world`, or the seed of the match that failed to open."""


class ReplayStore(Protocol):
    """Names the files of a server's replays, and hears what becomes of them.

    Only `started`, `finished`, and `failed` for a full disk may touch the disk.
    """

    def name(self, game: Game, code: str) -> Path: ...

    def started(self, path: Path) -> None: ...

    def finished(self, path: Path) -> None: ...

    def failed(self, error: Exception) -> None: ...


@dataclass(frozen=True, kw_only=True)
class ServerConfig:
    limits: Limits = field(default_factory=Limits)
    password: str | None = field(default=None, repr=False)
    bans: Sequence[Network] = ()
    """The bans at the server's start."""
    game_settings: Mapping[str, Component] = field(default_factory=dict)
    """Each game's settings, by its name. A game that has none here gets its defaults."""
    replays: ReplayStore | None = None
    """Where replays go. With None, nothing is recorded."""
    disk_jobs: DiskJobs = call
    on_failure: Callable[[GameFailure], object] | None = None
    entropy: Callable[[int], bytes] = os.urandom
    """Returns so many unguessable bytes, for tokens, room codes, seeds and stamps."""
