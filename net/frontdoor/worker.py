"""One process of `serve --workers`. Its door gives it its settings, so the two never disagree."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from math import inf

from msgspec import json

from ecs import Component, Game
from net.frontdoor.backend import Backend
from net.hosting.host import Host
from net.hosting.settings import KEYS, Settings

ORPHAN_TIME = 60.0
"""Seconds that a worker waits for a new door. After that, it stops once it has no room."""


def encode_settings(settings: Settings) -> str:
    usual = Settings()
    changed = {
        key: value for key in KEYS if (value := getattr(settings, key)) != getattr(usual, key)
    }
    return json.encode(changed, enc_hook=str).decode()


def decode_settings(text: str) -> Settings:
    return json.decode(text, type=Settings, dec_hook=lambda kind, value: kind(value))


class Worker:
    """A host with no admin channel. Its door tells it when to reload, drain and stop."""

    def __init__(
        self,
        games: Iterable[Game],
        settings: Settings,
        game_settings: Mapping[str, Component],
        number: int,
    ) -> None:
        self._given, self._door_seen_at = settings, inf
        self.host = host = Host(games, settings, game_settings, lambda: self._given, admin=False)
        self._backend = Backend(host, number)
        host.commands |= {
            "drain": lambda _: host.drain(),
            "stop": lambda _: host.server.stop(),
            "reload": partial(self._configure, always=True),
            "configure": self._configure,
        }
        host.each_turn.append(self._stop_if_orphaned)
        # A door cannot kill a worker that it has adopted, so a hung one frees its own port.
        host.watchdog.on_hung = lambda: os._exit(1)

    def _configure(self, settings: str, *, always: bool = False) -> object:
        before, self._given = self._given, decode_settings(settings) if settings else self._given
        return self.host.reload() if always or self._given != before else None

    def _stop_if_orphaned(self, now: float) -> None:
        if self._backend.doors or self._door_seen_at > now:
            self._door_seen_at = now
        elif now > self._door_seen_at + ORPHAN_TIME and not self.host.core.lobby.rooms:
            self.host.server.stop()
