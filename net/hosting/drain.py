"""Draining: no match starts, and each room closes once its match has a result."""

from net.log import note
from net.server.core import Hub
from net.server.rooms import Room
from net.server.simulation import Arena

STOPPED = "the server has stopped"
FINISHED = "the match is over, and the server has stopped"
GRACE = 3.0
"""Seconds for which a result is shown, or a room waits for any of its players to come back."""
LAST_CALL = 30.0
"""Seconds before the deadline at which players are told again."""


class Drain:
    def __init__(self, hub: Hub, seconds: float, now: float) -> None:
        self._lobby = hub.lobby
        self._deadline = now + seconds
        self._call_at = self._deadline - LAST_CALL if seconds > 2 * LAST_CALL else float("inf")
        self._over_at: dict[Room, float] = {}
        self._played_at: dict[Room, float] = {}
        self._lobby.door.draining = True
        note("draining", rooms=len(self._lobby.rooms), seconds=seconds)
        self._tell(seconds)

    def advance(self, now: float) -> bool:
        """Close what has ended, and tell whether the server can stop. Call it after every tick."""
        if now >= self._call_at:
            self._call_at = float("inf")
            self._tell(LAST_CALL)
        for arena in self._lobby.arenas.values():
            for room, over in zip(list(arena.rooms), arena.over(), strict=True):
                self._watch(arena, room, over, now)
        for guest in [guest for guest in self._lobby.guests.values() if guest.room is None]:
            self._lobby.expel(guest, STOPPED, now)
        return not self._lobby.rooms or now >= self._deadline

    def _watch(self, arena: Arena, room: Room, over: bool, now: float) -> None:
        if over:
            self._over_at.setdefault(room, now)
        if room not in self._played_at or any(guest and guest.peer for guest in room.seats):
            self._played_at[room] = now
        if now >= self._over_at.get(room, now) + GRACE:
            self._lobby.end_room(room, FINISHED, now)
        elif now >= self._played_at[room] + GRACE or _never_starts(arena, room):
            self._lobby.end_room(room, STOPPED, now)

    def _tell(self, seconds: float) -> None:
        wait = f"{seconds / 60:.0f} minutes" if seconds >= 120 else f"{seconds:.0f} seconds"
        text = f"The server will stop after this match, or in {wait}."
        for room in self._lobby.rooms.values():
            for peer in room.peers:
                peer.notified(text)


def _never_starts(arena: Arena, room: Room) -> bool:
    """Nobody new is let in, so a match that waits for a player would wait for ever."""
    return arena.game.empty_seat == "wait" and room.free_seats > 0
