"""Run conditions: a system that takes effect in some matches and not in others.

A system works on whole columns, so it cannot pass over a match. It runs on all matches, and what
it did where its condition was false is then undone: its writes, its events and its commands.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from ecs.errors import EcsError
from ecs.schema.component import Kind, fields_of
from ecs.schema.fields import Array
from ecs.schema.identity import Member, Scenery
from ecs.state import state_of
from ecs.storage.storage import Command, Storage, pick
from ecs.storage.table import Table
from ecs.world import World


def where_to_run(world: World, conditions: Iterable[Callable[[World], ArrayLike]]) -> Array:
    """Return whether all conditions hold, by match row. The rows -2 and -1 stand for no match."""
    access, matches = state_of(world).access, len(world.matches)
    mask = np.ones(matches + 2, np.bool_)
    writes, access.writes = access.writes, frozenset()
    for condition in conditions:
        holds = np.asarray(condition(world))
        if holds.dtype != np.bool_ or (holds.shape != (matches,) and (matches or holds.ndim)):
            raise EcsError(
                f"a condition of system {access.system!r} returned {holds.dtype} of shape "
                f"{holds.shape}; return a bool for each of the {matches} matches, or a single "
                "one in a world that has none"
            )
        mask &= np.append(holds, [False, False]) if holds.ndim else holds
    access.writes = writes
    return mask


def run_where(mask: Array, run: Callable[[World], None], world: World) -> None:
    """Run a system, and keep only what it did where `mask` is true."""
    state = state_of(world)
    storage, events, queue = state.storage, state.events, state.queue
    kept = list(_rows_to_keep(storage, state.access.writes or (), mask))
    sent, queued = events.mark(), len(queue)
    storage.loops.add(run)  # A row that moved could not be put back.
    try:
        run(world)
    finally:
        storage.loops.discard(run)
    for table, kind, rows, records in kept:
        table.write(kind, rows, records)
    events.keep_where(mask, sent)
    narrowed = [_narrowed(storage, command, mask) for command in queue.commands(queued)]
    queue.replace(queued, [command for command in narrowed if len(command.ids)])


def _rows_to_keep(
    storage: Storage, writes: Iterable[Kind], mask: Array
) -> Iterator[tuple[Table, Kind, Array, Array]]:
    """Yield the rows that the system could write but must not, with a copy of them."""
    for kind in writes:
        for table in storage.matching((kind,), (Scenery,)) if fields_of(kind) else ():
            match = table.records(Member)["match"] if table.ordered else np.full(table.count, -1)
            (rows,) = (~mask.take(match)).nonzero()
            if len(rows):
                yield table, kind, rows, table.columns[kind].take(rows)


def _narrowed(storage: Storage, command: Command, mask: Array) -> Command:
    verb, ids, values, serial = command
    living, rows = storage.alive(ids), np.full(len(ids), -1)
    rows[living] = storage.addresses(ids[living])[0]
    (places,) = mask[rows].nonzero()
    return Command(verb, ids[places], pick(values, places), serial)
