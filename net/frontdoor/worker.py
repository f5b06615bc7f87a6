"""One process of `serve --workers`. Its door gives it its settings, so the two never disagree."""

import os
from collections.abc import Iterable, Mapping
from math import inf
from typing import Any

from msgspec import json

from ecs import Component, Game
from net.frontdoor.backend import Backend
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


class Worker(Backend):
    """Its door speaks for it to the admin, and tells it when to reload, drain and stop."""

    def __init__(
        self,
        games: Iterable[Game],
        settings: Settings,
        game_settings: Mapping[str, Component],
        number: int,
    ) -> None:
        self._given, self._door_seen_at = settings, inf
        super().__init__(games, settings, game_settings, lambda: self._given, share=number)

    def _serve_admin(self) -> None:
        """Offer no channel of its own."""

    def _hung(self) -> None:
        """Free the port for a new worker, as a door cannot kill a worker that it has adopted."""
        os._exit(1)

    def _submit(self, command: str, target: str) -> Any:
        match command:
            case "drain":
                return self.drain()
            case "stop":
                return self.server.stop()
            case "reload" | "configure" if target:
                before, self._given = self._given, decode_settings(target)
                return self.reload() if command == "reload" or self._given != before else None
        return super()._submit(command, target)

    def _after_turn(self, now: float, ticked: bool) -> None:
        super()._after_turn(now, ticked)
        if self._doors or self._door_seen_at > now:
            self._door_seen_at = now
        elif now > self._door_seen_at + ORPHAN_TIME and not self._core.lobby.rooms:
            self.server.stop()
