"""A game's inputs as bytes.

A *record* is one seat's input with no padding, little-endian: occupant and stamp, then the
*controls*, which are all that a client may send.
"""

from math import ceil, floor
from zlib import crc32

import numpy as np

from ecs import Array, Game, Input
from ecs.internal import Field, controls_of, fields_of, from_fields, payload_of
from net.protocol.wire import DATAGRAM_PAYLOAD

RESEND_TIME = 1.5
"""Seconds of unacknowledged controls that a client repeats. Older ones would be stale."""
HEADER = 8
"""The bytes of a record that come before its controls."""


def wire_type(field: Field) -> np.dtype[np.generic]:
    """Return a field's type on the wire. A Bool is a byte there, so that it can be checked."""
    return np.dtype(np.uint8) if field.dtype.kind == "b" else field.dtype.newbyteorder("<")


def storable_range(field: Field) -> tuple[float, float]:
    """Return a control's range rounded inward, so that a value limited to it stays so if stored."""
    kind, (low, high) = wire_type(field), field.within or (0, 0)
    if kind.kind != "f":
        return ceil(low), floor(high)
    ends = np.array([low, high], kind)
    outside = [float(ends[0]) < low, float(ends[1]) > high]
    low, high = np.where(outside, np.nextafter(ends, ends[::-1]), ends).tolist()
    return low, high


class InputLayout:
    """How one game's inputs lie in a record, and what can be done to records as bytes."""

    def __init__(self, game: Game) -> None:
        self.kind = game.input
        self.seats = game.seats
        self.fields = list(fields_of(game.input).values())
        self.controls = controls_of(game.input)
        self.dtype = np.dtype([(field.name, wire_type(field)) for field in self.fields])
        self.size = self.dtype.itemsize - HEADER
        """The bytes of one seat's controls."""
        fitting = DATAGRAM_PAYLOAD // max(1, self.size)
        self.most_resent = min(round(RESEND_TIME * game.tick_rate), fitting)
        """The most ticks of controls in one packet."""
        self.has_orders = bool(game.orders)
        self.rest = bytes(self.size)
        lasting = b"".join(
            (b"\xff" if field.mode == "held" else b"\0") * field.dtype.itemsize
            for field in self.controls
        )
        self._held = int.from_bytes(lasting)
        self._lasting = int.from_bytes((b"\xff" * 4 + b"\0" * 4 + lasting) * game.seats)
        declared = [
            (field.name, wire_type(field).str, field.mode, *map(float, field.within or ()))
            for field in self.controls
        ]
        orders = [
            [
                kind.__name__,
                *((f.name, wire_type(f).str, f.shape, f.within) for f in payload_of(kind)),
            ]
            for kind in game.orders
        ]
        self.hash = crc32(repr((game.tick_rate, game.seats, declared, *orders)).encode())

    def inputs(self, records: Array) -> Input:
        return from_fields(self.kind, {field.name: records[field.name] for field in self.fields})

    def pack(self, inputs: Input) -> bytes:
        """Return the controls of a single input."""
        record = np.zeros(1, self.dtype)
        for field in self.controls:
            record[field.name] = getattr(inputs, field.name).item()
        return record.tobytes()[HEADER:]

    def unpack(self, controls: bytes) -> Input:
        return self.inputs(np.frombuffer(bytes(HEADER) + controls, self.dtype).reshape(()))

    def held(self, controls: bytes) -> bytes:
        """Do what `Input.repeated` does, to one seat's controls."""
        return (int.from_bytes(controls) & self._held).to_bytes(self.size)

    def repeated(self, records: bytes) -> bytes:
        """Do what `Input.repeated` does, to the records of all seats."""
        return (int.from_bytes(records) & self._lasting).to_bytes(len(records))

    def out_of_range(self, records: Array) -> Array:
        """Tell which records have a control outside its range. NaN is outside every range."""
        fine = np.ones(records.shape, np.bool_)
        for field in self.controls:
            low, high = field.within or (0, 0)
            values = records[field.name]
            if values.dtype.kind == "f":
                with np.errstate(invalid="ignore"):
                    values = values.astype(np.float64)
            fine &= (values >= low) & (values <= high)
        return ~fine

    def acting(self, records: Array) -> Array:
        """Tell which records hold a one-shot action."""
        acts = np.zeros(records.shape, np.bool_)
        for field in self.controls:
            if field.mode == "one-shot":
                acts |= records[field.name] != 0
        return acts
