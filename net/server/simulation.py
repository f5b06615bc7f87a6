"""A simulation: all rooms of one game, stepped together in one world. It never rolls back."""

import logging
from collections.abc import Callable
from contextlib import suppress
from math import ceil
from traceback import clear_frames
from typing import NamedTuple

import numpy as np

from ecs import Array, Component, Game, Input, Match, World
from net.counts import Counts, TickTimes
from net.errors import NetError
from net.limits import Limits
from net.log import log_event
from net.protocol.controls import HEADER, InputLayout
from net.protocol.wire import CHECKSUM_TICKS
from net.rollback.deltas import CHECKSUM_BYTES, DeltaCodec
from net.rollback.input_buffer import Inbox
from net.server.recording import Recording
from net.server.recording import ReplayStore as ReplayStore
from net.server.rooms import Guest, Room

Entropy = Callable[[int], bytes]
"""Returns so many unguessable bytes."""

MAX_CATCH_UP = 0.25
"""Seconds. A simulation that is further behind lets the time go, rather than rush its matches."""


class GameFailure(NamedTuple):
    """An error in a game's rules, with what reproduces it."""

    game: Game
    error: Exception
    world: World
    """As it stood before the tick."""
    inputs: Input | None
    """Those of the tick, or None if the error came outside one."""
    seeds: list[int]
    """Of the rooms, by row; or of the one that failed to open."""


class Simulation:
    def __init__(
        self, game: Game, limits: Limits, entropy: Entropy, record: ReplayStore | None = None
    ) -> None:
        self.game = game
        self.layout = InputLayout(game)
        self.world = game.new_world()
        self.rooms: list[Room] = []
        """In the order of the world's match rows."""
        self.due = float("inf")
        """When the next tick is to be played."""
        self.seat_hold = limits.seat_hold
        self.settings: Component | None = None
        """Of the matches that open from now on."""
        self.counts, self.times = Counts(), TickTimes()
        self.on_failure: Callable[[GameFailure], object] = lambda failure: None
        self.end_room: Callable[[Room, str, float], object] = lambda room, reason, now: None
        """The lobby's way to send a room's guests away."""
        self._limits = limits
        self._entropy = entropy
        self._before = self.world.snapshot()
        self._error: Exception | None = None
        self.record_to(record)
        self._codec = DeltaCodec(self.layout)
        self._bots = game.new_bots()
        self._records: Array = np.zeros((0, game.seats), self.layout.dtype)

    def record_to(self, place: ReplayStore | None) -> None:
        self.recording = place and Recording(self.game, self.world, place)

    def open_room(self, code: str, private: bool, now: float) -> Room:
        seed = int.from_bytes(self._entropy(7))
        try:
            (match,) = self.game.open(self.world, seed, self.settings).tolist()
        except Exception as error:
            self._report(GameFailure(self.game, error, self.world, None, [seed]))
            raise NetError(f"an error in the rules of {self.game.name} stopped the room") from None
        room = Room(code, private, seed, match, [None] * self.game.seats)
        room.tick = int(self.world.get(match, Match).tick)
        if not self.rooms:
            self.due = now + 1 / self.game.tick_rate
        self.rooms.append(room)
        self._records = np.vstack([self._records, np.zeros(self.game.seats, self.layout.dtype)])
        if self.recording:
            self.recording.start(room)
        return room

    def close_room(self, room: Room) -> None:
        try:
            if self.recording:
                self.recording.finish(room)
        except Exception as error:  # The lobby is in the middle of a move, so it has to wait.
            self._error = error
        self._records = np.delete(self._records, self.rooms.index(room), axis=0)
        self.rooms.remove(room)
        self.world.matches.close(room.match)
        if not self.rooms:
            self.due = float("inf")

    def new_inbox(self) -> Inbox:
        limits = self._limits
        lead, grace = self._ticks(limits.input_lead), self._ticks(limits.input_grace)
        return Inbox(self.layout, lead, grace, self.counts)

    def last_inputs(self, room: Room) -> bytes:
        return bytes(self._records[self.rooms.index(room)].tobytes())

    def position(self, room: Room, now: float) -> float:
        """Return a room's tick, plus the part of the next that has passed."""
        passed = 1 - (self.due - now) * self.game.tick_rate
        return room.tick + (passed if passed < 2 else 2)

    def over(self) -> list[bool]:
        """Tell which rooms' matches have a result."""
        try:
            return list(self.game.results(self.world).over.tolist()) if self.rooms else []
        except Exception as error:
            self._error = error
            return [False] * len(self.rooms)

    def advance(self, now: float) -> None:
        """Play the next tick, if it is due, and tell every peer."""
        if self._error:
            self._fail(self._error, None, now)
        if now < self.due:
            return
        self.due = (now if now - self.due > MAX_CATCH_UP else self.due) + 1 / self.game.tick_rate
        records, offenders = self._gather()
        self.world.snapshot(self._before)
        try:
            self._step(records)
            self._confirm(records)
            if self.recording:
                self.recording.record(self.layout.inputs(records))
        except Exception as error:
            clear_frames(error.__traceback__)  # A query that was left half way locks the world.
            self.world.restore(self._before)
            self._fail(error, self.layout.inputs(records), now)
            return
        for room in self.rooms:
            for guest in room.guests:
                if guest.peer:
                    guest.peer.ticked(room, now)
        for guest in offenders:
            if guest.peer:
                guest.peer.drop("an input is out of range", now)

    def _fail(self, error: Exception, inputs: Input | None, now: float) -> None:
        """End all of this game's matches: they share a world, and any may be the cause."""
        self._report(
            GameFailure(self.game, error, self.world, inputs, [r.seed for r in self.rooms])
        )
        if self.recording:
            with suppress(Exception):  # The same error may cost the replays their last seconds.
                self.recording.finish(*self.rooms)
            self.record_to(self.recording.place)
        reason = f"an error in the rules of {self.game.name} has ended the match"
        for room in list(self.rooms):
            self.end_room(room, reason, now)
        self._bots, self._error = self.game.new_bots(), None

    def _report(self, failure: GameFailure) -> None:
        self.counts.rules_errors += 1
        log_event(
            "rules_error", logging.ERROR, game=self.game.name, error=f"{failure.error!r:.300}"
        )
        self.on_failure(failure)

    def _gather(self) -> tuple[Array, list[Guest]]:
        """Return the people's inputs, and those people whose inputs were not acceptable."""
        layout, seats = self.layout, self.game.seats
        data, nobody = bytearray(), bytes(layout.dtype.itemsize)
        for room in self.rooms:
            tick = room.tick + 1
            for guest in room.seats:
                if guest and guest.inbox:
                    data += guest.occupant.to_bytes(HEADER, "little")  # With no stamp yet.
                    data += guest.inbox.take(tick)
                else:
                    data += nobody
        records = np.frombuffer(data, layout.dtype).reshape(-1, seats)
        bad = np.argwhere(layout.out_of_range(records)).tolist()
        for row, seat in bad:
            records[row, seat, None].view(np.uint8)[HEADER:] = 0
        return records, [guest for row, seat in bad if (guest := self.rooms[row].seats[seat])]

    def _step(self, records: Array) -> None:
        inputs = self.layout.inputs(records)
        self.game.seat_bots(self.world, inputs, self._bots)
        acting = self.layout.acting(records)
        stamps = np.frombuffer(self._entropy(4 * int(acting.sum())), "<u4")
        records["stamp"] = 0
        records["stamp"][acting] = stamps | 1
        self.game.step(self.world, inputs)

    def _confirm(self, records: Array) -> None:
        deltas = self._codec.encode(self._records, records)
        self._records = records
        kept, summed = self._ticks(self._limits.history), []
        for row, room in enumerate(self.rooms):
            room.tick += 1
            room.deltas.append(deltas[row])
            if room.tick % CHECKSUM_TICKS == 0:
                summed.append(room)
                del room.deltas[:-kept]
        if summed:
            sums = self.world.matches.checksum([room.match for room in summed])
            for room, checksum in zip(summed, sums, strict=True):
                room.deltas[-1] += checksum.to_bytes(CHECKSUM_BYTES, "little")

    def _ticks(self, seconds: float) -> int:
        return ceil(seconds * self.game.tick_rate)
