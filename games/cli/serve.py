"""`backcourt serve`: the dedicated server."""

import logging
import signal
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from games.cli.catalog import find_game, installed
from games.cli.errors import UsageError
from net import Address, NetError, Server
from net.address import DEFAULT_PORT
from net.ports import EVERYWHERE

Repeated = Annotated[list[str] | None, Parameter(negative=())]


def serve(
    *,
    host: Repeated = None,
    port: int = DEFAULT_PORT,
    game: Repeated = None,
    password: str | None = None,
    certificate: Path | None = None,
    key: Path | None = None,
) -> None:
    """Run a dedicated server.

    Args:
        host: An address to listen on; may be repeated. By default, all of IPv4 and IPv6.
        port: The port, for both UDP and TCP. 0 takes any free one.
        game: An installed game's name or a Python file; may be repeated. By default, all installed.
        password: What players must give to connect.
        certificate: Your own certificate chain, in PEM. By default, one is made once and kept.
        key: Its private key, if that is in a file of its own.
    """
    games = [find_game(name) for name in dict.fromkeys(game or installed())]
    try:
        server = Server(
            games,
            hosts=host or EVERYWHERE,
            port=port,
            password=password,
            certificate=certificate,
            key=key,
        )
    except NetError as error:
        raise UsageError(str(error)) from None
    log, lines = logging.getLogger("backcourt"), logging.StreamHandler()
    lines.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(lines)
    log.setLevel(logging.INFO)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: server.stop())
    names = ", ".join(each.name for each in games)
    print(f"Serving {names} on port {server.port}, UDP and TCP.", flush=True)
    print(announcement(server.invites()), flush=True)
    server.run()


def announcement(invites: list[Address]) -> str:
    """Return the addresses to share, each with how far it reaches."""
    lines, local = [], None
    for invite in invites:
        host = ip_address(invite.host)
        if host.is_loopback:
            lines.append("Address for this machine only:")
        elif host.is_global:
            lines.append(f"Address to share (your firewall must let port {invite.port} in):")
        else:
            lines.append("Address to share, on your local network only:")
            local = local or (invite if host.version == 4 else None)
        lines.append(f"  {invite}")
    if local:
        lines.append(
            f"For players on the internet, forward UDP and TCP port {local.port} on your router to "
            f"{local.host}, and share the address with your public IP in its place."
        )
    return "\n".join(lines)
