"""Hands a tick's inputs to C, which checks them and copies them to the seats' entities."""

from collections.abc import Sequence
from typing import Any
from zlib import crc32

import numpy as np

from ecs.errors import EcsError
from ecs.extension import ffi, lib
from ecs.rules.native import QueryLink
from ecs.rules.runtime import runtime_of
from ecs.schema.component import offset_of, records_under, to_records
from ecs.schema.fields import Array
from ecs.schema.inputs import Input, controls_of, put_orders
from ecs.schema.order import Order, checked_order
from ecs.state import WorldState

STAMP = crc32(b"stamp")
_WORD, _WORDS = np.dtype(np.uint32), ffi.typeof("uint32_t[]")


def seats_of(state: WorldState, kind: type[Input], count: int) -> tuple[Any, Any]:
    """Return the `rule_seats` that describes a game's input in a world, and what it points to."""
    controls = [
        (offset_of(kind, c.name), c.dtype.itemsize, c.dtype.kind.encode(), *(c.within or ()))
        for c in controls_of(kind)
    ]
    listed = ffi.new("rule_control[]", controls)
    query = runtime_of(state).words([QueryLink((kind,))])[0].pointer
    return ffi.new("rule_seats *", [query, count, len(listed), listed]), listed


def stamps(state: WorldState) -> Array:
    """Return a column with a hash of each match's seed and tick, which is never UNSTAMPED."""
    run = runtime_of(state).run
    with state.storage.sealed:
        words = np.empty((state.c.match_count, 1), _WORD)
        if lib.rule_stamps(run, STAMP, ffi.from_buffer(_WORDS, words)):
            raise MemoryError
    return words


def copy_seats(source: Input, target: Input, seats: Sequence[int]) -> None:
    """Copy some seats of every match as bytes, since numpy copies named fields one by one."""
    ours, theirs = records_under(source), records_under(target)
    assert ours is not None
    assert theirs is not None
    whole = np.dtype((np.void, ours.itemsize))
    for seat in seats:
        theirs.view(whole)[:, seat] = ours.view(whole)[:, seat]
    if source.has_carried_orders:
        put_orders(target, np.s_[:, seats], source, np.s_[:, seats])


def emit_orders(state: WorldState, kinds: Sequence[type[Order]], inputs: Input) -> None:
    """Send the inputs' orders as events for the next tick; or if anything is amiss, none."""
    if not (orders := inputs.get_orders()):
        return
    state.check_ready()
    inputs.check()
    events = []
    for (row, seat), order in orders.items():
        try:
            record = to_records(checked_order(kinds, order)).copy()
        except EcsError as error:
            vars(error)["match"] = row
            raise
        record["match"], record["seat"] = row, seat
        events.append((type(order), record))
    for kind, record in events:
        state.events.add(kind, record)
