"""Draining: no match starts, and each room closes once its match has a result."""

from net.log import log_event
from net.server.core import ServerCore
from net.server.rooms import Room
from net.server.simulation import Simulation

STOPPED = "the server has stopped"
FINISHED = "the match is over, and the server has stopped"
GRACE = 3.0
"""Seconds for which a result is shown, or a room waits for any of its players to come back."""
REMINDER = 30.0
"""Seconds before the deadline at which players are told again."""


class Drain:
    def __init__(self, core: ServerCore, seconds: float, now: float) -> None:
        self._lobby = core.lobby
        self._deadline = now + seconds
        self._call_at = self._deadline - REMINDER if seconds > 2 * REMINDER else float("inf")
        self._over_at: dict[Room, float] = {}
        self._played_at: dict[Room, float] = {}
        self._lobby.admission.draining = True
        log_event("draining", rooms=len(self._lobby.rooms), seconds=seconds)
        self._tell(seconds)

    def advance(self, now: float) -> bool:
        """Close what has ended, and tell whether the server can stop. Call it after every tick."""
        if now >= self._call_at:
            self._call_at = float("inf")
            self._tell(REMINDER)
        for simulation in self._lobby.simulations.values():
            for room, over in zip(list(simulation.rooms), simulation.over(), strict=True):
                self._watch(simulation, room, over, now)
        for guest in [guest for guest in self._lobby.guests.values() if guest.room is None]:
            self._lobby.expel(guest, STOPPED, now)
        return not self._lobby.rooms or now >= self._deadline

    def _watch(self, simulation: Simulation, room: Room, over: bool, now: float) -> None:
        if over:
            self._over_at.setdefault(room, now)
        if room not in self._played_at or any(guest and guest.peer for guest in room.seats):
            self._played_at[room] = now
        if now >= self._over_at.get(room, now) + GRACE:
            self._lobby.end_room(room, FINISHED, now)
        elif now >= self._played_at[room] + GRACE or _never_starts(simulation, room):
            self._lobby.end_room(room, STOPPED, now)

    def _tell(self, seconds: float) -> None:
        wait = f"{seconds / 60:.0f} minutes" if seconds >= 120 else f"{seconds:.0f} seconds"
        text = f"The server will stop after this match, or in {wait}."
        for room in self._lobby.rooms.values():
            for peer in room.peers:
                peer.notified(text)


def _never_starts(simulation: Simulation, room: Room) -> bool:
    """Nobody new is let in, so a match that waits for a player would wait for ever."""
    return simulation.game.empty_seat == "wait" and room.free_seats > 0
