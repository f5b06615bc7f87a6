"""A server that a player starts from the menu.

It has a process of its own: on a thread, drawing would hold the interpreter and delay its ticks.
"""

import secrets
import signal
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from multiprocessing import get_context
from typing import Any

from ecs import Game
from games.catalog import find_game
from net import Address, NetError, Server
from net.portmap.gateway import Neighbours
from net.protocol.controls import InputLayout
from net.transport.invite_code import KEY_BYTES
from net.transport.ports import EVERYWHERE

STOP_SECONDS = 3
COUNT_INTERVAL = 0.05
COUNTS_A_REFRESH = 100
"""How often the guests are counted between two looks at the networks of this machine."""


class HostedServer:
    """A server in a child process, which ends when it is stopped or when this process ends.

    From outside this machine's own networks, it lets in only those who have its invite.
    """

    def __init__(
        self, game: str, name: str, hosts: Sequence[str] = EVERYWHERE, others: Sequence[str] = ()
    ) -> None:
        """Start the server. `name` is how the menus of the local network list it.

        The host may change to any of the `others` among the games.
        """
        self.hosts = hosts
        context = get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._people = context.RawValue("i")
        arguments = [game, *others], name, hosts, theirs, self._people
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        self._process.start()
        theirs.close()

    def addresses(self) -> list[Address] | None:
        """Return the server's local address and its invite, once, as soon as it listens."""
        try:
            if not self._pipe.poll():  # On Windows, this raises once the child has ended.
                return None
            problem, *addresses = self._pipe.recv_bytes().decode().split("\n")
        except (EOFError, ConnectionError):
            raise NetError("the server did not start") from None
        if problem:
            raise NetError(problem)
        return [Address.parse(each) for each in addresses]

    @property
    def guests(self) -> int:
        """How many people are on the server besides its host."""
        return max(int(self._people.value) - 1, 0)

    def stop(self) -> None:
        self._pipe.close()
        self._process.join(STOP_SECONDS)
        self._process.kill()


def _serve(names: list[str], name: str, hosts: Sequence[str], pipe: Any, people: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    first, *others = map(find_game, dict.fromkeys(names))
    games = [first, *filter(_plays_online, others)]
    with suppress(EOFError, ConnectionError):
        try:
            server = _listen(games, hosts)
        except NetError as error:
            pipe.send_bytes(" ".join(str(error).split()).encode())
            return
        key, neighbours = secrets.token_bytes(KEY_BYTES), Neighbours()
        server.invite_only(key, neighbours.__contains__)
        with server.start():
            server.announce(name, hosted=True)
            addresses = [server.local_address, replace(Address.merged(server.invites()), key=key)]
            pipe.send_bytes("\n".join(["", *map(str, addresses)]).encode())
            counted = count(1)
            while not pipe.poll(COUNT_INTERVAL):
                people.value = server.guests
                if next(counted) % COUNTS_A_REFRESH == 0:
                    neighbours.refresh()


def _plays_online(game: Game) -> bool:
    """An installed game that no server takes must not keep the others from being hosted."""
    try:
        InputLayout(game)
    except NetError:
        return False
    return game.seats > 1


def _listen(games: list[Game], hosts: Sequence[str]) -> Server:
    """Listen on the default port, or else on any free one, which the invite then names."""
    try:
        return Server(games, hosts=hosts)
    except NetError:
        return Server(games, hosts=hosts, port=0)
