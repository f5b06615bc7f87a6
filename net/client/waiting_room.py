"""A waiting room, as the client knows it."""

from collections.abc import Mapping
from typing import get_args

from net.client.router import Router
from net.errors import NetError
from net.protocol import wire
from net.protocol.handshake import room_password


class ClientWaitingRoom:
    """`status` is the server's last word. A request that it refuses shows in `Client.refusal`."""

    def __init__(self, router: Router, status: wire.RoomStatus) -> None:
        self.status, self._router = status, router

    def set_ready(self, ready: bool) -> None:
        """After a match, this is the vote for a rematch."""
        self._router.session.queue(wire.Ready(ready))

    def take_seat(self, seat: int) -> None:
        self._router.session.queue(wire.TakeSeat(seat))

    def configure(self, settings: Mapping[str, int | float | bool], bots: str | None) -> None:
        """As the host, change settings by name, and choose the bots' level or none."""
        self._router.session.queue(wire.Configure(dict(settings), bots))

    def set_rotation(self, rotation: wire.Rotation) -> None:
        """As the host, choose who makes way for the bench after a match."""
        if rotation not in get_args(wire.Rotation):
            raise NetError(f"a rotation is 'winner' or 'rotate', not {rotation!r:.40}")
        self._router.session.queue(wire.SetRotation(rotation))

    def remove(self, person: wire.Person) -> None:
        """As the host, send away one of `Client.people`."""
        self._router.session.queue(wire.Remove(person.number))

    def set_password(self, password: str | None) -> None:
        """As the host, ask a password of newcomers, or none. Those in the room stay."""
        self._router.session.queue(wire.SetPassword(room_password(password)))

    def change_game(self, name: str) -> None:
        """As the host, take everyone to another of `status.games`. The room's code stays."""
        self._router.session.queue(wire.ChangeGame(name))
