"""What is kept of a checksum mismatch: both states, and the first place where they differ."""

from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import json

from ecs import Game, MatchState, Member
from ecs.fields import Array

DUMPS_KEPT = 20
Row = dict[str, dict[str, Any]]
"""An entity's or an event's values, by component and field."""


@dataclass(frozen=True)
class Difference:
    where: str
    """An entity by its serial, or an event by its place."""
    component: str
    field: str | None
    """None if one side has no such component there."""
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
    """None if the states had come together again by `tick`."""
    client: dict[str, Row]
    server: dict[str, Row]

    @classmethod
    def between(
        cls, game: Game, room: str, mismatch: int, tick: int, ours: MatchState, theirs: MatchState
    ) -> "Desync":
        client, server = _rows(ours), _rows(theirs)
        first = _first_difference(client, server)
        return cls(game.name, game.rules_version, room, mismatch, tick, first, client, server)

    def __str__(self) -> str:
        start, first = (
            f"desync in room {self.room} by tick {self.mismatch_tick}",
            self.first_difference,
        )
        if first is None:
            return f"{start}, gone by tick {self.tick}"
        label = ".".join(filter(None, (first.component, first.field)))
        return f"{start}: {label} of {first.where} is {first.client}; the server has {first.server}"

    def dump(self, folder: Path) -> Path:
        """Write this as JSON. The folder keeps its newest `DUMPS_KEPT` dumps."""
        folder.mkdir(parents=True, exist_ok=True)
        older = sorted(folder.glob("desync-*.json"), key=lambda path: path.stat().st_mtime)
        for path in older[: 1 - DUMPS_KEPT]:
            path.unlink(missing_ok=True)
        path = folder / f"desync-{self.room}-{self.tick}.json"
        path.write_bytes(json.format(json.encode(self)))
        return path


def _rows(state: MatchState) -> dict[str, Row]:
    entities: dict[int, Row] = {}
    for values in state._tables:
        kinds = sorted(values.keys() - {Member}, key=lambda kind: kind.__name__)
        for row, serial in enumerate(values[Member]["serial"].tolist()):
            entities[serial] = {kind.__name__: _values(values[kind], row) for kind in kinds}
    rows = {f"entity {serial}": entities[serial] for serial in sorted(entities)}
    counts: dict[str, int] = {}
    for kind, (_, records) in sorted(state._events, key=lambda each: each[0].__name__):
        name = kind.__name__
        for row in range(len(records)):
            counts[name] = counts.get(name, 0) + 1
            fields = _values(records, row)
            del fields["match"]
            rows[f"{name} event {counts[name]}"] = {name: fields}
    return rows


def _values(records: Array, row: int) -> dict[str, Any]:
    return {name: records[name][row].tolist() for name in records.dtype.names or ()}


def _first_difference(client: dict[str, Row], server: dict[str, Row]) -> Difference | None:
    in_order = (where for pair in zip_longest(server, client) for where in pair if where)
    for where in dict.fromkeys(in_order):
        ours, theirs = client.get(where, {}), server.get(where, {})
        for name in sorted(ours.keys() | theirs.keys()):
            if name not in ours or name not in theirs:
                return Difference(where, name, None, ours.get(name), theirs.get(name))
            for field, value in ours[name].items():
                if not np.array_equal(value, theirs[name][field], equal_nan=True):
                    return Difference(where, name, field, value, theirs[name][field])
    return None
