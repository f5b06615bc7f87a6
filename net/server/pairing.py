"""Brings together the players who wait in different public rooms of a game that waits.

A client of the JSON protocol may read its side only once, so players keep theirs where they can.
"""

from collections.abc import Iterable
from itertools import product

from ecs import Game
from net.server.rooms import Guest, Room

GET_READY = 3.0
"""Seconds between finding an opponent and the match, for a client that has asked for them."""


def is_lonely(room: Room, game: Game) -> bool:
    """Tell whether a room's players wait for strangers, and for nobody in particular."""
    return (
        game.empty_seat == "wait"
        and not room.private
        and room.players_seated >= room.party
        and 0 < room.open_seats(game) < game.seats
    )


def may_meet(some: Iterable[Guest], others: Iterable[Guest]) -> bool:
    """Tell whether nobody in one group avoids anybody in the other."""
    return not any(a.number in b.avoids or b.number in a.avoids for a, b in product(some, others))


def find_merger(lonely: list[Room]) -> tuple[Room, Room] | None:
    """Return a room whose players all fit into an older room, and the older room."""
    for place, newer in enumerate(lonely):
        for older in lonely[:place]:
            fits = older.free_seats + newer.free_seats >= len(older.seats)
            if fits and may_meet(older.guests, newer.guests):
                return newer, older
    return None


def seat_to_wait_in(public: Iterable[Room]) -> int:
    """Return the seat in a new room that may soon fall free opposite another player."""
    return next((room.away[0] for room in public if room.away and room.peers), 0)
