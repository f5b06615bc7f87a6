"""Deltas: the confirmed inputs of one tick, as their changes from the tick before.

Each packet repeats a round trip's worth of deltas, so they are packed to the bit. For each seat,
one bit says whether anything changed. If so, one bit for each field says whether it did, and the
new values of those fields follow, each as wide as its declared range needs. A field with two
values needs no more than its bit, and neither does a stamp that goes back to UNSTAMPED.

A delta is padded to whole bytes. On every `CHECKSUM_TICKS`th tick, the match's checksum follows.

In a game with orders, a delta starts with one more bit. If that is set, the tick's orders come
last: their size in two bytes, and a MessagePack list of `PlayedOrder`.
"""

from math import ceil, floor, inf
from typing import Any, NamedTuple

import numpy as np

from ecs.internal import Field
from net.errors import NetError, WireError
from net.native import ffi, lib
from net.protocol import wire
from net.protocol.controls import InputLayout, storable_range, wire_type
from net.protocol.wire import CHECKSUM_TICKS, DATAGRAM_PAYLOAD

CHECKSUM_BYTES = 8
ORDERS_SIZE_BYTES = 2
_KINDS = {"u": lib.BN_UNSIGNED, "i": lib.BN_SIGNED, "f": lib.BN_FLOAT}
_MODES = {"one-shot": lib.BN_ONE_SHOT, "summed": lib.BN_SUMMED}


class TickInputs(NamedTuple):
    """A tick's records, the checksum after it if it has one, and its orders."""

    records: bytes
    checksum: int | None
    orders: tuple[wire.PlayedOrder, ...] = ()


class _Code(NamedTuple):
    """How a field is sent: as `width` bits of its value less `low`. A float goes as its bits."""

    name: str
    low: int
    width: int
    type: np.dtype[np.generic]
    high: float | None
    """The largest value allowed, or None for a float, whose bits do not show its order."""


def _code(field: Field) -> _Code:
    kind = wire_type(field)
    if kind.kind == "f" or field.within is None:
        bits, high = 8 * kind.itemsize, None if kind.kind == "f" else inf
        return _Code(field.name, 0, bits, np.dtype(f"<u{kind.itemsize}"), high)
    low, high = ceil(field.within[0]), floor(field.within[1])
    return _Code(field.name, low, max(1, (high - low).bit_length()), kind, high)


def _c_field(layout: InputLayout, code: _Code) -> dict[str, Any]:
    field = next(field for field in layout.fields if field.name == code.name)
    kind, (low, high) = wire_type(field), storable_range(field)
    return {
        "offset": layout.dtype.fields[code.name][1],  # type: ignore[index]
        "size": kind.itemsize,
        "kind": _KINDS[kind.kind],
        "mode": _MODES.get(field.mode or "", lib.BN_HELD),
        "width": code.width,
        "lowest": code.low % 2**64,
        "highest": int(high) % 2**64,
        "low": low,
        "high": high,
    }


class DeltaCodec:
    def __init__(self, layout: InputLayout) -> None:
        self._layout = layout
        self._codes = codes = [_code(field) for field in layout.fields]
        self._integers = np.dtype([(code.name, code.type) for code in codes])
        bits = 1 + len(codes) + sum(code.width for code in codes if code.width > 1)
        self._longest = ceil((layout.has_orders + layout.seats * bits) / 8)
        self._fields = ffi.new("bn_field[]", [_c_field(layout, code) for code in codes])
        self.c_layout = ffi.new(
            "bn_layout *",
            (layout.seats, layout.dtype.itemsize, len(codes), self._fields, layout.has_orders),
        )
        """Valid for as long as this codec is."""
        if self._longest + CHECKSUM_BYTES > DATAGRAM_PAYLOAD:
            raise NetError(
                f"one tick of {layout.seats} seats' {layout.kind.__name__} can take "
                f"{self._longest + CHECKSUM_BYTES} bytes, and a packet holds {DATAGRAM_PAYLOAD}; "
                "use fewer seats or narrower controls"
            )

    def decode(self, data: bytes, last: int, count: int, before: bytes) -> list[TickInputs]:
        """Return the `count` ticks up to `last`, oldest first, from deltas sent newest first.

        `before` is the records of the tick before those. Older deltas in `data` are not read.
        """
        start, parsed = 0, []
        for tick in range(last, last - count, -1):
            changes, length = self._parse(data[start : start + self._longest])
            ordered = self._layout.has_orders and int.from_bytes(data[start : start + 1]) & 1
            start += length
            checksum = None
            orders: tuple[wire.PlayedOrder, ...] = ()
            if tick % CHECKSUM_TICKS == 0:
                checksum = int.from_bytes(data[start : start + CHECKSUM_BYTES], "little")
                start += CHECKSUM_BYTES
            if ordered:
                first = start + ORDERS_SIZE_BYTES
                start = first + int.from_bytes(data[start:first], "little")
                orders = wire.decode(wire.PLAYED_ORDERS, data[first:start])
            if start > len(data):
                raise WireError("confirmed inputs are cut short")
            parsed.append((changes, checksum, orders))

        records, deltas = np.frombuffer(before, self._integers).copy(), []
        for changes, checksum, orders in reversed(parsed):
            records["stamp"] = 0
            for seat, code, value in changes:
                column = records[code.name]
                if code.width == 1:
                    value = int(column[seat]) == code.low
                if code.high is not None and code.low + value > code.high:
                    raise WireError("a confirmed input is out of range")
                column[seat] = code.low + value
            deltas.append(TickInputs(records.tobytes(), checksum, orders))
            if any(code.high is None for _, code, _ in changes):
                self.check(deltas[-1].records)
        return deltas

    def check(self, records: bytes) -> None:
        if self._layout.out_of_range(np.frombuffer(records, self._layout.dtype)).any():
            raise WireError("a confirmed input is out of range")

    def _parse(self, data: bytes) -> tuple[list[tuple[int, _Code, int]], int]:
        """Return the first delta's changes, as seat, field and value, and its length in bytes."""
        bits, used, changes = int.from_bytes(data, "little"), int(self._layout.has_orders), []
        for seat in range(self._layout.seats):
            used += 1
            if bits >> (used - 1) & 1:
                changed = bits >> used
                used += len(self._codes)
                for index, code in enumerate(self._codes):
                    if changed >> index & 1:
                        changes.append((seat, code, bits >> used & ((1 << code.width) - 1)))
                        used += code.width if code.width > 1 else 0
        return changes, (used + 7) // 8
