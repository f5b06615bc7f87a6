"""An arena: all rooms of one game, stepped together in one world. It never rolls back."""

from collections.abc import Callable
from math import ceil

import numpy as np

from ecs import Game, Match
from ecs.fields import Array
from net.controls import HEADER, Layout
from net.frames import CHECKSUM_BYTES, FrameCodec
from net.inbox import Inbox
from net.limits import Limits
from net.rooms import Guest, Recorder, Room
from net.wire import CHECKSUM_TICKS

Entropy = Callable[[int], bytes]
"""Returns so many unguessable bytes."""
Record = Callable[[Game, Room], Recorder | None]
"""Called as each room opens."""

MAX_CATCH_UP = 0.25
"""Seconds. An arena that is further behind lets the time go, rather than rush its matches."""


class Arena:
    def __init__(
        self, game: Game, limits: Limits, entropy: Entropy, record: Record | None = None
    ) -> None:
        self.game = game
        self.layout = Layout(game)
        self.world = game.new_world()
        self.rooms: list[Room] = []
        """In the order of the world's match rows."""
        self.due = float("inf")
        """When the next tick is to be played."""
        self.seat_hold = limits.seat_hold
        self._limits = limits
        self._entropy = entropy
        self._record = record
        self._codec = FrameCodec(self.layout)
        self._bots = game.new_bots()
        self._records: Array = np.zeros((0, game.seats), self.layout.dtype)

    def open_room(self, code: str, private: bool, now: float) -> Room:
        seed = int.from_bytes(self._entropy(7))
        (match,) = self.game.open(self.world, seed).tolist()
        room = Room(code, private, seed, match, [None] * self.game.seats)
        room.tick = int(self.world.get(match, Match).tick)
        if not self.rooms:
            self.due = now + 1 / self.game.tick_rate
        self.rooms.append(room)
        self._records = np.vstack([self._records, np.zeros(self.game.seats, self.layout.dtype)])
        room.recorder = self._record(self.game, room) if self._record else None
        return room

    def close_room(self, room: Room) -> None:
        if room.recorder:
            room.recorder.closed()
        self._records = np.delete(self._records, self.rooms.index(room), axis=0)
        self.rooms.remove(room)
        self.world.matches.close(room.match)
        if not self.rooms:
            self.due = float("inf")

    def new_inbox(self) -> Inbox:
        limits = self._limits
        return Inbox(self.layout, self._ticks(limits.input_lead), self._ticks(limits.input_grace))

    def last_inputs(self, room: Room) -> bytes:
        return bytes(self._records[self.rooms.index(room)].tobytes())

    def position(self, room: Room, now: float) -> float:
        """Return a room's tick, plus the part of the next that has passed."""
        return room.tick + min(2.0, 1 - (self.due - now) * self.game.tick_rate)

    def advance(self, now: float) -> None:
        """Play the next tick, if it is due, and tell every peer."""
        if now < self.due:
            return
        self.due = (now if now - self.due > MAX_CATCH_UP else self.due) + 1 / self.game.tick_rate
        records, offenders = self._gather()
        self._step(records)
        self._confirm(records)
        for room in self.rooms:
            for guest in room.guests:
                if guest.peer:
                    guest.peer.ticked(room, now)
        for guest in offenders:
            if guest.peer:
                guest.peer.drop("an input is out of range", now)

    def _gather(self) -> tuple[Array, list[Guest]]:
        """Return the people's inputs, and those people whose inputs were not acceptable."""
        layout, seats = self.layout, self.game.seats
        players, places, occupants, controls = [], [], [], []
        for row, room in enumerate(self.rooms):
            for seat, guest in enumerate(room.seats):
                if guest and guest.inbox:
                    players.append(guest)
                    places.append(row * seats + seat)
                    occupants.append(guest.occupant)
                    controls.append(guest.inbox.take(room.tick + 1))
        records = np.zeros(len(self.rooms) * seats, layout.dtype)
        octets, where = records.view(np.uint8).reshape(len(records), -1), np.array(places, np.intp)
        sent = np.frombuffer(b"".join(controls), np.uint8)
        octets[where, HEADER:] = sent.reshape(len(players), layout.size)
        records["occupant"][where] = occupants
        bad = layout.out_of_range(records)
        octets[bad, HEADER:] = 0
        return records.reshape(-1, seats), [players[i] for i in np.flatnonzero(bad[where])]

    def _step(self, records: Array) -> None:
        inputs = self.layout.inputs(records)
        self.game.seat_bots(self.world, inputs, self._bots)
        acting = self.layout.acting(records)
        stamps = np.frombuffer(self._entropy(4 * int(acting.sum())), "<u4")
        records["stamp"] = 0
        records["stamp"][acting] = stamps | 1
        self.game.step(self.world, inputs)

    def _confirm(self, records: Array) -> None:
        frames = self._codec.encode(self._records, records)
        self._records = records
        kept, summed = self._ticks(self._limits.history), []
        for row, room in enumerate(self.rooms):
            room.tick += 1
            room.frames.append(frames[row])
            if room.tick % CHECKSUM_TICKS == 0:
                summed.append(room)
                del room.frames[:-kept]
            if room.recorder:
                room.recorder.ticked(self.layout.inputs(records[row : row + 1]))
        if summed:
            sums = self.world.matches.checksum([room.match for room in summed])
            for room, checksum in zip(summed, sums, strict=True):
                room.frames[-1] += checksum.to_bytes(CHECKSUM_BYTES, "little")

    def _ticks(self, seconds: float) -> int:
        return ceil(seconds * self.game.tick_rate)
