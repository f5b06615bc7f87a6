"""Draining: no match starts, and each room closes once its match has a result."""

from math import inf

from net.log import log_event
from net.server.admission import FINISHED, STOPPED
from net.server.core import ServerCore
from net.server.rooms import Room
from net.server.simulation import Simulation

GRACE = 3.0
"""Seconds for which a result is shown, or a room waits for any of its players to come back."""
REMINDER = 30.0
"""Seconds before the deadline at which players are told again."""


class Drain:
    def __init__(self, core: ServerCore, seconds: float, now: float) -> None:
        self._lobby = core.lobby
        self._deadline = now + seconds
        self._remind_at = self._deadline - REMINDER if seconds > 2 * REMINDER else inf
        self._over_at: dict[Room, float] = {}
        self._played_at: dict[Room, float] = {}
        core.admission.draining = True
        log_event("draining", rooms=len(self._lobby.rooms), seconds=seconds)
        self._announce(seconds)
        for room in self._lobby.rooms.values():
            self._lobby.send_roster(room)

    def advance(self, now: float) -> bool:
        """Close what has ended, and tell whether the server can stop. Call it after every tick."""
        if now >= self._remind_at:
            self._remind_at = inf
            self._announce(REMINDER)
        for simulation in self._lobby.simulations.values():
            for room in simulation.finished_rooms():
                self._over_at.setdefault(room, now)
            for room in list(simulation.rooms):
                self._close_if_ended(simulation, room, now)
        for guest in [guest for guest in self._lobby.guests.values() if guest.room is None]:
            self._lobby.expel(guest, STOPPED, now)
        return not self._lobby.rooms or now >= self._deadline

    def _close_if_ended(self, simulation: Simulation, room: Room, now: float) -> None:
        if room not in self._played_at or any(guest and guest.peer for guest in room.seats):
            self._played_at[room] = now
        if now >= self._over_at.get(room, now) + GRACE:
            self._lobby.end_room(room, FINISHED, now)
        elif now >= self._played_at[room] + GRACE or self._never_starts(simulation, room):
            self._lobby.end_room(room, STOPPED, now)

    def _announce(self, seconds: float) -> None:
        wait = f"{seconds / 60:.0f} minutes" if seconds >= 120 else f"{seconds:.0f} seconds"
        text = f"The server will stop after this match, or in {wait}."
        for room in self._lobby.rooms.values():
            room.tell_peers(lambda peer: peer.notice(text))

    def _never_starts(self, simulation: Simulation, room: Room) -> bool:
        """Nobody new is let in, and no waiting room starts a match."""
        if (waiting := self._lobby.waiting_rooms.get(room)) and waiting.stage != "playing":
            return room not in self._over_at
        waits = simulation.game.empty_seat == "wait" and room not in simulation.bot_levels
        return waits and room.free_seats > 0
