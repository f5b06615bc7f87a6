"""What is kept of a checksum mismatch: both states, and the first place where they differ."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import json

from ecs import Game
from ecs.internal import Holder, Picture, first_difference, write_whole

DUMPS_KEPT = 20
Components = dict[str, dict[str, Any]]
"""An entity's or an event's values, by component and field."""


@dataclass(frozen=True)
class Difference:
    where: str
    """An entity by its serial, or an event by its place."""
    component: str
    field: str | None
    """The field that differs, or None if only one side has the component: the values say which."""
    client: object
    server: object


@dataclass(frozen=True)
class Desync:
    game: str
    rules_version: int
    room: str
    mismatch_tick: int
    """The first tick whose checksums differed."""
    tick: int
    """The tick of both states: where the server stood when it heard of the mismatch."""
    first_difference: Difference | None
    """Where the states first differ, or None if they had come together again by `tick`."""
    client: dict[str, Components]
    server: dict[str, Components]

    @classmethod
    def between(
        cls, game: Game, room: str, mismatch: int, tick: int, ours: Picture, theirs: Picture
    ) -> "Desync":
        first, client, server = None, _rows(ours), _rows(theirs)
        if found := first_difference(ours, theirs):
            where = _where(found.holder, found.number, found.component)
            first = Difference(where, found.component, found.field or None, *found.values)
        return cls(game.name, game.rules_version, room, mismatch, tick, first, client, server)

    def __str__(self) -> str:
        start = f"desync in room {self.room} by tick {self.mismatch_tick}"
        first = self.first_difference
        if first is None:
            return f"{start}, gone by tick {self.tick}"
        if first.field is None:
            side = "client" if first.client else "server"
            return f"{start}: only the {side} has {first.component} at {first.where}"
        label = f"{first.component}.{first.field}"
        return f"{start}: {label} of {first.where} is {first.client}; the server has {first.server}"

    def dump(self, folder: Path) -> Path:
        """Write this as JSON. The folder keeps its newest `DUMPS_KEPT` dumps."""
        folder.mkdir(parents=True, exist_ok=True)
        older = sorted(folder.glob("desync-*.json"), key=lambda path: path.stat().st_mtime)
        path = folder / f"desync-{self.room}-{self.tick}.json"
        write_whole(path, json.format(json.encode(self)))
        for each in set(older[: 1 - DUMPS_KEPT]) - {path}:  # Only now, as the disk may be full.
            each.unlink(missing_ok=True)
        return path


def _where(holder: Holder, number: int, component: str) -> str:
    return f"{component} event {number + 1}" if holder == "event" else f"entity {number}"


def _rows(picture: Picture) -> dict[str, Components]:
    rows: dict[str, Components] = {}
    for (holder, number, component), fields in picture.items():
        row = rows.setdefault(_where(holder, number, component), {})
        row[component] = {name: value.tolist() for name, value in fields.items()}
    return rows
