"""Finds the first value in which two worlds, or two copies of a match, differ.

It runs once, after checksums have disagreed, so it is written for clarity and goes row by row.
"""

from collections import Counter
from typing import Any, Literal, NamedTuple

import numpy as np

from ecs.schema.component import fields_of
from ecs.schema.event import NO_MATCH
from ecs.schema.fields import Array
from ecs.schema.identity import Entity, Member, Scenery
from ecs.state import state_of
from ecs.storage.inspection import by_name
from ecs.world import World

Holder = Literal["serial", "entity", "event", "command", "world"]
"""What holds a value: an entity in a match or outside, the nth event or command, or the world."""
_HOLDERS = ("serial", "entity", "event", "command", "world")

Picture = dict[tuple[Holder, int, str], dict[str, Any]]
"""Each field's value, by holder, the holder's number and the name of the component."""


class Difference(NamedTuple):
    """A value that differs between two pictures.

    With no `field`, only one side has the component, and `values` tell whether each side has it.
    """

    holder: Holder
    number: int
    component: str
    field: str
    values: tuple[Any, Any]


def _fields(records: Array, row: int, but: str = "") -> dict[str, Any]:
    names = [name for name in records.dtype.names or () if name != but]
    return {name: records[name][row].copy() for name in names}


def picture(world: World, match_row: int, *, outside: bool) -> Picture:
    """Copy out a match in terms that fit every world; with `outside`, also what is in no match."""
    storage, wanted = state_of(world).storage, [match_row, NO_MATCH] if outside else [match_row]
    found: Picture = {}
    for table in storage.filled():
        rows, serials = storage.addresses(table.ids)
        holder: Holder = "serial" if table.ordered else "entity"
        for row in (
            np.isin(rows, wanted).nonzero()[0].tolist() if Scenery not in table.kinds else ()
        ):
            for kind in by_name(table):
                if kind not in (Entity, Member):
                    values = _fields(table.records(kind), row) if fields_of(kind) else {}
                    found[holder, int(serials[row]), kind.__name__] = values
    for event, _, records in state_of(world).events.sent():
        for number, row in enumerate(np.isin(records["match"], wanted).nonzero()[0].tolist()):
            found["event", number, event.__name__] = _fields(records, row, but="match")
    counts: Counter[str] = Counter()
    for verb, ids, records_by_kind, _ in state_of(world).queue.commands():
        living = storage.alive(ids)
        rows, serials = np.full(len(ids), NO_MATCH), ids.copy()
        rows[living], serials[living] = storage.addresses(ids[living])
        for row in np.isin(rows, wanted).nonzero()[0].tolist():
            found["command", counts[verb], verb] = {"target": serials[row]}
            for kind, records in records_by_kind.items():
                values = _fields(records, min(row, len(records) - 1))
                found["command", counts[verb], f"{verb} {kind.__name__}"] = values
            counts[verb] += 1
    if outside:
        ids, free, generation = storage.index()
        counters = {"used": len(ids), "free_count": len(free), "generation": generation}
        found["world", 0, "ids"] = {name: np.array(value) for name, value in counters.items()}
    return found


def first_difference(one: Picture, other: Picture) -> Difference | None:
    """Find the first difference. As in a checksum, both zeros are equal, and so are all NaNs."""
    for key in sorted(one.keys() | other.keys(), key=lambda k: (_HOLDERS.index(k[0]), *k[1:])):
        if key not in one or key not in other:
            return Difference(*key, "", (key in one, key in other))
        for name, value in one[key].items():
            if not np.array_equal(value, other[key][name], equal_nan=True):
                return Difference(*key, name, (value.tolist(), other[key][name].tolist()))
    return None
