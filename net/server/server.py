"""`net.Server`: a server that a program makes from a few arguments."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ecs import Game
from net.limits import Limits
from net.server.config import ServerConfig
from net.server.core import ServerCore
from net.server.loop import ServerLoop
from net.transport.address import DEFAULT_PORT
from net.transport.certificate import Certificate
from net.transport.ports import EVERYWHERE
from net.transport.web_access import WebAccess, parse_origin


class Server(ServerLoop):
    """Listens from the moment that it is made. `run` serves here, and `start` in the background.

    with Server([game], hosts=["127.0.0.1"], port=0).start() as server:
        client = Client(game, server.local_address)
    """

    def __init__(
        self,
        games: Iterable[Game],
        *,
        hosts: Sequence[str] = EVERYWHERE,
        port: int = DEFAULT_PORT,
        password: str | None = None,
        certificate: Path | None = None,
        key: Path | None = None,
        limits: Limits | None = None,
        folder: Path | None = None,
        origins: Iterable[str] = (),
    ) -> None:
        core = ServerCore(games, ServerConfig(limits=limits or Limits(), password=password))
        addresses = [hosts] if isinstance(hosts, str) else hosts
        sites = [origins] if isinstance(origins, str) else origins
        access = WebAccess(origins=[*map(parse_origin, sites)])
        identity = Certificate(certificate, key, folder)
        super().__init__(core, identity, addresses, port, web_access=access)
