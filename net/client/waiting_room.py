"""A waiting room, as the client knows it."""

from collections.abc import Mapping

from net.client.router import Router
from net.protocol import wire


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
