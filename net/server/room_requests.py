"""What the people in a waiting room may ask of it, and what only its host may."""

from net.errors import NetError
from net.limits import address_group
from net.log import log_event
from net.protocol import wire
from net.protocol.text import plain
from net.server.lobby import Lobby
from net.server.rooms import Guest, Room

BAR_TIME = 300.0
"""Seconds for which a removed person's address is kept out of the room."""


def arrange(lobby: Lobby, guest: Guest, request: wire.WaitingRequest, now: float) -> None:
    """Do what a guest asks. A refusal raises `NetError`, and changes nothing."""
    if not ((room := guest.room) and (waiting := lobby.waiting_rooms.get(room))):
        raise NetError("that is for those in a waiting room")
    if isinstance(request, wire.HostRequest) and guest is not waiting.host:
        raise NetError("only the host can do that")
    match request:
        case wire.Ready():
            waiting.set_ready(guest, request.ready)
        case wire.TakeSeat():
            moved = waiting.take_seat(guest, request.seat)
            lobby.simulations[guest.game.name].seats_changed(room)
            room.reenter(moved, now)
        case wire.Configure():
            waiting.configure(request)
        case wire.SetRotation():
            waiting.rotation = request.rotation
        case wire.SetPassword():
            room.password = request.password
        case wire.Remove():
            _remove(lobby, room, guest, request.number, now)
        case wire.ChangeGame() if waiting.stage == "playing":
            raise NetError("the game changes only between matches")
        case wire.ChangeGame():
            _change_game(lobby, room, request.game, now)
            return
    lobby.send_roster(room)


def _remove(lobby: Lobby, room: Room, host: Guest, number: int, now: float) -> None:
    """Someone who stands in for a host who has dropped, or who watches, cannot remove them."""
    newer = room.guests[room.guests.index(host) + 1 :]
    if not (guest := next((each for each in newer if each.number == number), None)):
        raise NetError("the host can remove only someone who came into the room after them")
    room.barred = {group: until for group, until in room.barred.items() if until > now}
    room.barred[address_group(guest.address)] = now + BAR_TIME
    log_event("removed", player=guest.number, room=room.code)
    lobby.expel(guest, f"the host has removed you from room {room.code}", now)


def _change_game(lobby: Lobby, room: Room, name: str, now: float) -> None:
    if name not in lobby.simulations:
        raise NetError(f"the server has no game {plain(name)[:40]!r}")
    if name == room.game.name:
        return
    if unable := next((guest for guest in room.guests if name not in guest.games), None):
        raise NetError(f"{unable.name} cannot play {name}; remove them, to change the game")
    lobby.admission.check_new_guest()
    lobby.change_game(room, lobby.simulations[name], now)
