"""Gives a new version's scenery serials that fit a match which is under way.

Any field may hold a serial, so neither the match's entities nor the scenery that is still there can
be renumbered. New pieces take serials as the match's spawns do, and so come after its entities.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from ecs import Entity, Game, Scenery, World
from ecs.internal import Table, Values, set_budget, state_of, to_records


class Piece(NamedTuple):
    serial: int
    classes: str
    contents: bytes


_LIKENESSES: list[Callable[[Piece], Hashable]] = [
    lambda piece: (piece.classes, piece.contents),
    lambda piece: piece.classes,
    lambda _: None,
]
"""What makes a new piece the heir of an old piece's serial, from the best reason to the worst."""


def world_to_go_on_in(game: Game, old: World, next_serial: int) -> tuple[World, int]:
    """Return a new world of a game for the match in `old`, and the match's next serial there."""
    world = game.new_world()
    before, after = _pieces(old), _pieces(world)
    serials = np.full(len(after), -1)
    for likeness in _LIKENESSES:
        vacant: dict[Hashable, deque[int]] = defaultdict(deque)
        taken = set(serials.tolist())
        for piece in before:
            if piece.serial not in taken:
                vacant[likeness(piece)].append(piece.serial)
        for piece in after:
            if serials[piece.serial] < 0 and (alike := vacant.get(likeness(piece))):
                serials[piece.serial] = alike.popleft()
    (added,) = (serials < 0).nonzero()
    serials[added] = next_serial + np.arange(len(added))
    if np.array_equal(serials, np.arange(len(after))):
        return world, next_serial

    renumbered = World()
    set_budget(renumbered, game.match_time)
    for table in state_of(world).storage.filled():
        values = _values(table)
        if Scenery in values:  # A table of scenery is sorted by serial.
            values[Scenery] = to_records(Scenery(serial=serials[values[Scenery]["serial"]]))
            order = np.argsort(values[Scenery]["serial"])
            values = {kind: records[order] for kind, records in values.items()}
        state_of(renumbered).storage.spawn(table.count, values)
    return renumbered, next_serial + len(added)


def _values(table: Table) -> Values:
    return {
        kind: table.records(kind) if kind in table.columns else np.zeros(table.count, kind.dtype)
        for kind in table.kinds - {Entity}
    }


def _pieces(world: World) -> list[Piece]:
    """Return a world's scenery in order of serial."""
    pieces = []
    for table in state_of(world).storage.filled(Scenery):
        columns = [
            table.records(kind).view(np.uint8).reshape(table.count, -1)
            for kind in table.columns
            if kind not in (Entity, Scenery)
        ]
        rows = np.hstack([np.zeros((table.count, 0), np.uint8), *columns])
        serials = table.records(Scenery)["serial"].tolist()
        pieces += [
            Piece(n, table.name, row.tobytes()) for n, row in zip(serials, rows, strict=True)
        ]
    return sorted(pieces)
