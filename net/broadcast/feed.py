"""The server's half of a broadcast for one `net.Client`: its moves in, the room's state out."""

from net.broadcast.server import BroadcastArena
from net.protocol import wire
from net.protocol.link import Link
from net.server.rooms import Guest, Room


class Feed:
    def __init__(self, link: Link, guest: Guest) -> None:
        assert isinstance(guest.simulation, BroadcastArena)
        self._link, self._guest, self._simulation = link, guest, guest.simulation

    def start(self, room: Room, now: float) -> None:
        """There is nothing to catch up on: the next tick says it all."""

    def take(self, message: wire.Move) -> None:
        if self._guest.inbox:
            self._guest.inbox.add(message.controls)

    def send(self, room: Room, now: float) -> None:
        state = self._simulation.states[room]
        message = wire.encode(wire.Shown(room.code, room.tick, bytes(state)))
        if len(state) <= wire.DATAGRAM_PAYLOAD:
            self._link.send_latest(message)
        else:
            self._link.send(message)
