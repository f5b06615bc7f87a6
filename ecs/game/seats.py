"""Hands a tick's inputs to C, which checks them and copies them to the seats' entities."""

from typing import Any
from weakref import WeakKeyDictionary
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


class Seats:
    """A game's input, described to C once for each world."""

    def __init__(self, kind: type[Input], count: int) -> None:
        self._kind, self._count = kind, count
        controls = [
            (
                offset_of(kind, each.name),
                each.dtype.itemsize,
                each.dtype.kind.encode(),
                *(each.within or ()),
            )
            for each in controls_of(kind)
        ]
        self._controls = ffi.new("rule_control[]", controls)
        self._described: WeakKeyDictionary[WorldState, Any] = WeakKeyDictionary()

    def described(self, state: WorldState) -> Any:
        """Return the `rule_seats` for a world."""
        if (found := self._described.get(state)) is None:
            query = runtime_of(state).words([QueryLink((self._kind,))])[0].pointer
            fields = [query, self._count, len(self._controls), self._controls]
            found = self._described[state] = ffi.new("rule_seats *", fields)
        return found


def stamps(state: WorldState) -> Array:
    """Return a column with a hash of each match's seed and tick, which is never UNSTAMPED."""
    words = np.empty((state.c.match_count, 1), np.uint32)
    if lib.rule_stamps(runtime_of(state).run, _STAMP, ffi.from_buffer("uint32_t[]", words)):
        raise MemoryError
    return words
