"""Hands a tick's inputs to C, which checks them and copies them to the seats' entities."""

from typing import Any
from zlib import crc32

import numpy as np

from ecs.extension import ffi, lib
from ecs.rules.native import QueryLink
from ecs.rules.runtime import runtime_of
from ecs.schema.component import offset_of
from ecs.schema.fields import Array
from ecs.schema.inputs import Input, controls_of
from ecs.state import WorldState

_STAMP = crc32(b"stamp")


def seats_of(state: WorldState, kind: type[Input], count: int) -> Any:
    """Return the `rule_seats` that describes a game's input in a world."""
    if kept := state.seats.get((kind, count)):
        return kept[0]
    controls = [
        (offset_of(kind, c.name), c.dtype.itemsize, c.dtype.kind.encode(), *(c.within or ()))
        for c in controls_of(kind)
    ]
    listed = ffi.new("rule_control[]", controls)
    query = runtime_of(state).words([QueryLink((kind,))])[0].pointer
    seats = ffi.new("rule_seats *", [query, count, len(listed), listed])
    state.seats[kind, count] = seats, listed
    return seats


def stamps(state: WorldState) -> Array:
    """Return a column with a hash of each match's seed and tick, which is never UNSTAMPED."""
    run = runtime_of(state).run
    with state.storage.sealed:
        words = np.empty((state.c.match_count, 1), np.uint32)
        if lib.rule_stamps(run, _STAMP, ffi.from_buffer("uint32_t[]", words)):
            raise MemoryError
    return words
