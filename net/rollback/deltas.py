"""Deltas: the confirmed inputs of one tick, as their changes from the tick before.

Each packet repeats a round trip's worth of deltas, so they are packed to the bit. For each seat,
one bit says whether anything changed. If so, one bit for each field says whether it did, and the
new values of those fields follow, each as wide as its declared range needs. A field with two
values needs no more than its bit, and neither does a stamp that goes back to UNSTAMPED.

A delta is padded to whole bytes. On every `CHECKSUM_TICKS`th tick, the match's checksum follows.
"""

from math import ceil, floor, inf
from typing import NamedTuple

import numpy as np

from ecs import Array
from ecs.internal import Field
from net.errors import NetError, WireError
from net.protocol.controls import InputLayout, wire_type
from net.protocol.wire import CHECKSUM_TICKS, DATAGRAM_PAYLOAD

CHECKSUM_BYTES = 8


class TickInputs(NamedTuple):
    """A tick's records, and the checksum after it, if it has one."""

    records: bytes
    checksum: int | None


class _Code(NamedTuple):
    """How a field is sent: as `width` bits of its value less `low`. A float goes as its bits."""

    name: str
    low: int
    width: int
    type: np.dtype[np.generic]
    high: float | None
    """None where the bits do not show whether a value is in range."""


def _code(field: Field) -> _Code:
    kind = wire_type(field)
    if kind.kind == "f" or field.within is None:
        bits, high = 8 * kind.itemsize, None if kind.kind == "f" else inf
        return _Code(field.name, 0, bits, np.dtype(f"<u{kind.itemsize}"), high)
    low, high = ceil(field.within[0]), floor(field.within[1])
    return _Code(field.name, low, max(1, (high - low).bit_length()), kind, high)


class DeltaCodec:
    def __init__(self, layout: InputLayout) -> None:
        self._layout = layout
        self._codes = codes = [_code(field) for field in layout.fields]
        self._integers = np.dtype([(code.name, code.type) for code in codes])
        self._stamp = [code.name for code in codes].index("stamp")
        # For each bit of a seat's values: which field it belongs to, and which bit of that it is.
        wide = [(i, bit) for i, c in enumerate(codes) if c.width > 1 for bit in range(c.width)]
        self._owners = np.array([index for index, _ in wide])
        # Values are held in 64 bits each. These are the bytes in use, and each bit's place in them.
        used = sorted({8 * index + bit // 8 for index, bit in wide})
        self._used_bytes = np.array(used)
        self._places = np.array([8 * used.index(8 * i + bit // 8) + bit % 8 for i, bit in wide])
        self._lows = np.array([code.low for code in codes], np.int64)
        self._longest = ceil(layout.seats * (1 + len(codes) + len(wide)) / 8)
        if self._longest + CHECKSUM_BYTES > DATAGRAM_PAYLOAD:
            raise NetError(
                f"one tick of {layout.seats} seats' {layout.kind.__name__} can take "
                f"{self._longest + CHECKSUM_BYTES} bytes, and a packet holds {DATAGRAM_PAYLOAD}; "
                "use fewer seats or narrower controls"
            )

    def encode(self, before: Array, records: Array) -> list[bytes]:
        """Return a delta for each room, given records of shape (rooms, seats) for two ticks."""
        old, new = self._values(before), self._values(records)
        old[..., self._stamp] = 0
        changed = old != new
        any_changed = changed.any(axis=2, keepdims=True)
        used = new.view(np.uint8).take(self._used_bytes, axis=2)
        values = np.unpackbits(used, axis=2, bitorder="little").view(np.bool_)
        bits = np.concatenate([any_changed, changed, values.take(self._places, axis=2)], axis=2)
        sent: Array = np.empty(bits.shape, np.bool_)
        sent[..., 0] = True
        sent[..., 1 : 1 + len(self._codes)] = any_changed
        sent[..., 1 + len(self._codes) :] = changed.take(self._owners, axis=2)

        bits, sent = bits.reshape(len(bits), -1), sent.reshape(len(sent), -1)
        lengths = sent.sum(axis=1)
        padding = np.arange(7) < (-lengths % 8)[:, None]
        bits, sent = np.hstack([bits, np.zeros_like(padding)]), np.hstack([sent, padding])
        data = np.packbits(bits[sent], bitorder="little").tobytes()
        ends = ((lengths + 7) // 8).cumsum().tolist()
        return [data[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    def decode(self, data: bytes, last: int, count: int, before: bytes) -> list[TickInputs]:
        """Return the `count` ticks up to `last`, oldest first, from deltas sent newest first.

        `before` is the records of the tick before those. Older deltas in `data` are not read.
        """
        start, parsed = 0, []
        for tick in range(last, last - count, -1):
            changes, length = self._parse(data[start : start + self._longest])
            start += length
            checksum = None
            if tick % CHECKSUM_TICKS == 0:
                checksum = int.from_bytes(data[start : start + CHECKSUM_BYTES], "little")
                start += CHECKSUM_BYTES
            if start > len(data):
                raise WireError("confirmed inputs are cut short")
            parsed.append((changes, checksum))

        records, deltas = np.frombuffer(before, self._integers).copy(), []
        for changes, checksum in reversed(parsed):
            records["stamp"] = 0
            for seat, code, value in changes:
                column = records[code.name]
                if code.width == 1:
                    value = int(column[seat]) == code.low
                if code.high is not None and code.low + value > code.high:
                    raise WireError("a confirmed input is out of range")
                column[seat] = code.low + value
            deltas.append(TickInputs(records.tobytes(), checksum))
            if any(code.high is None for _, code, _ in changes):
                self.check(deltas[-1].records)
        return deltas

    def check(self, records: bytes) -> None:
        if self._layout.out_of_range(np.frombuffer(records, self._layout.dtype)).any():
            raise WireError("a confirmed input is out of range")

    def _values(self, records: Array) -> Array:
        integers = records.view(self._integers)
        values = np.empty((*records.shape, len(self._codes)), "<i8")
        for index, code in enumerate(self._codes):
            values[..., index] = integers[code.name]
        values -= self._lows
        return values

    def _parse(self, data: bytes) -> tuple[list[tuple[int, _Code, int]], int]:
        """Return the first delta's changes, as seat, field and value, and its length in bytes."""
        bits, used, changes = int.from_bytes(data, "little"), 0, []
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
