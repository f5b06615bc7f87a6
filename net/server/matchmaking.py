"""Finding a guest the place that they ask for. A refusal raises `NetError`."""

from net.errors import NetError
from net.protocol import wire
from net.server import pairing
from net.server.lobby import Lobby, too_large
from net.server.rooms import EntryError, Guest, Room

ROOMS_LISTED = 100


def listings(lobby: Lobby, guest: Guest) -> list[wire.Listing]:
    """Return the public rooms of a guest's game, with those that have a free seat first."""
    if lobby.door:
        return lobby.door.listings(guest.game.name, ROOMS_LISTED)
    rooms = lobby.rooms.values() if lobby.hosted else lobby.simulation_of(guest).rooms
    public = sorted((room for room in rooms if room.listed), key=lambda r: not r.free_seats)
    return [room.listing for room in public[:ROOMS_LISTED]]


def place(lobby: Lobby, guest: Guest, request: wire.RoomRequest, now: float) -> None:
    if lobby.door:
        lobby.door.ask(guest, request, now)
    elif isinstance(request, wire.Join):
        _join(lobby, guest, request, now)
    elif isinstance(request, wire.Create):
        room = lobby.open_room(guest, now, private=not request.public, waits=guest.votes)
        lobby.enter(guest, room, now)
        lobby.rooms_created += 1
    elif not lobby.hosted:
        _quick_match(lobby, guest, now, request.party)
    elif hosts := lobby.hosts_room:
        _join(lobby, guest, wire.Join(hosts.code), now)
    else:
        raise NetError("the host has no public room open; ask them for an invite")


def find_another(lobby: Lobby, guest: Guest, now: float) -> None:
    """Move a player to another public room, and keep them apart from those whom they leave."""
    seats = guest.room.seats if guest.room else []
    others = [each.number for each in seats if each and each is not guest]
    guest.avoids = others or guest.avoids
    place(lobby, guest, wire.Quick(), now)


def reclaim(lobby: Lobby, caller: Guest, token: str, now: float) -> Guest:
    """Return the guest whom a killed client's token names, now on the caller's connection.

    The caller is no more, and the old token is void.
    """
    guest = lobby.guests.get(token)
    if caller.room or not (guest and guest.room):
        raise NetError("that place is no longer held")
    if _switches(caller, guest.room):
        return caller
    lobby.guests[caller.token] = lobby.guests.pop(token)
    guest.token, guest.attempt, guest.votes = caller.token, caller.attempt, caller.votes
    guest.games, guest.password = caller.games, caller.password
    guest.orders.count_afresh(caller.orders.brought)
    assert caller.peer is not None
    return lobby.admit(caller.peer, guest.game, guest.name, now, guest.token, guest.attempt)


def _quick_match(lobby: Lobby, guest: Guest, now: float, party: int) -> None:
    """Seat a guest in the public room that has the most people and enough free seats."""
    party = min(party, guest.game.seats)
    fitting = [
        room
        for room in _public_rooms(lobby, guest)
        if room.free_seats
        and room.open_seats(guest.game) >= party
        and room is not guest.room
        and pairing.may_meet([guest], room.guests)
        and not (room.barred and room.bar_left(guest.address, now))
    ]
    room = max(fitting, default=None, key=_people_playing)
    seat = 0
    if room is None or too_large(lobby.simulation_of(guest), room):
        if guest.game.empty_seat == "wait":
            seat = pairing.seat_to_wait_in(_public_rooms(lobby, guest))
        room = lobby.open_room(guest, now, private=False)
        room.party = party
    lobby.enter(guest, room, now, seat=seat)
    lobby.quick_matches[guest.game.name] += 1


def _join(lobby: Lobby, guest: Guest, request: wire.Join, now: float) -> None:
    room = lobby.rooms.get(code := request.code)
    if room is None:
        if lobby.kept_codes.game_of(code, now) is not guest.game or request.spectate:
            raise NetError(f"there is no room {code}")
        lobby.enter(guest, lobby.open_room(guest, now, private=True, code=code), now)
        return
    if guest.room is not room:
        _check_entry(lobby, guest, room, request, now)
    sits = not request.spectate and (room.free_seats > 0 or guest in room.seats)
    if not (sits or request.spectate or request.wait):
        way_on = "; you can spectate, or wait" if guest.can_spectate else ""
        raise EntryError(f"room {code} is full{way_on}", wire.Obstacle("full", code))
    if not sits and len(set(room.spectators) - {guest}) >= lobby.limits.spectators:
        raise NetError(f"room {code} has its {lobby.limits.spectators} spectators")
    if _switches(guest, room):
        return
    if refusal := too_large(lobby.simulation_of(guest), room):
        raise refusal
    waits = not (sits or request.spectate)
    if guest.room is room and (sits, waits) == (guest in room.seats, guest in room.bench):
        lobby.resume(guest, now)
    else:
        lobby.enter(guest, room, now, seat=0 if sits else None, wait=waits, earlier=request.earlier)


def _check_entry(lobby: Lobby, guest: Guest, room: Room, request: wire.Join, now: float) -> None:
    assert guest.peer is not None
    if (request.earlier or guest.token) in room.former_hosts:
        return
    lobby.admission.check_bar(guest.peer, room, now)
    if (partner := lobby.guests.get(request.beside)) and partner.room is room:
        return
    given = request.password or guest.password
    if given == lobby.admission.password != room.password:
        given = b""  # The server's password is no wrong guess at the room's.
    try:
        lobby.admission.check_password(guest.peer, given, now, room)
    except NetError as error:
        obstacle = wire.Obstacle("password", room.code, request.spectate)
        raise EntryError(str(error), obstacle) from None


def _switches(guest: Guest, room: Room) -> bool:
    """If a room plays another game, have the guest's client ask again with that game."""
    if (name := room.game.name) == guest.game.name:
        return False
    if not (guest.peer and name in guest.games):
        raise NetError(f"room {room.code} plays {name}, not {guest.game.name}")
    guest.peer.switch(name, held=False)
    return True


def _public_rooms(lobby: Lobby, guest: Guest) -> list[Room]:
    return [room for room in lobby.simulation_of(guest).rooms if room.listed]


def _people_playing(room: Room) -> int:
    return sum(1 for guest in room.seats if guest and guest.peer)
