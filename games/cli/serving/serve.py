"""`backcourt serve`: the dedicated server."""

import gc
import logging
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ecs import Game
from games.catalog import find_game, installed
from games.cli.arguments import Flag
from games.cli.serving.check import check_settings, password_notice
from games.cli.serving.dashboard import dashboard
from games.cli.serving.hosts import make_host, ports_notice
from games.errors import UsageError
from games.policies.lineup import with_bots
from net import Address, NetError
from net.hosting.agones import PORT_VARIABLE
from net.hosting.host import Host
from net.hosting.logs import logging_to
from net.hosting.settings import LogFormat, Settings, config_file, load
from net.log import log_event
from net.portmap.opener import PortOpener

Repeated = Annotated[list[str] | None, Parameter(negative=())]
SPARE_FILES = 1024


def serve(
    *,
    config: Path | None = None,
    host: Repeated = None,
    port: int | None = None,
    game: Repeated = None,
    bots: Repeated = None,
    set: Repeated = None,
    password: str | None = None,
    password_file: Path | None = None,
    certificate: Path | None = None,
    key: Path | None = None,
    trusted_proxy: Repeated = None,
    origin: Repeated = None,
    data: Path | None = None,
    record: Path | None = None,
    keep_replays: int | None = None,
    keep_bytes: int | None = None,
    log_format: LogFormat | None = None,
    metrics_host: str | None = None,
    metrics_port: int | None = None,
    drain_seconds: float | None = None,
    limit: Repeated = None,
    workers: str | None = None,
    server: Repeated = None,
    fleet: str | None = None,
    door_secret: str | None = None,
    announce: bool | None = None,
    open_port: bool | None = None,
    check: Flag = False,
) -> None:
    """Run a dedicated server. A flag wins over a BACKCOURT_ variable, and that over the file.

    Args:
        config: A TOML file of settings.
        host: An address to listen on; may be repeated. By default, all of IPv4 and IPv6.
        port: The port, for both UDP and TCP. By default 7777; 0 takes any free one.
        game: An installed game's name or a Python file; may be repeated. By default, all installed.
        bots: With one --game, [SIDE=]FILE.py or a level for its free seats; may be repeated.
        set: A game's setting, such as hoops.winning_score=21; may be repeated.
        password: What players must give to connect.
        password_file: A file that holds it, which other users of the machine cannot see.
        certificate: Your own certificate chain, in PEM. By default, one is made once and kept.
        key: Its private key, if that is in a file of its own.
        trusted_proxy: An address or network whose X-Forwarded-For is believed; may be repeated.
        origin: A site whose pages may connect; may be repeated. By default, only its own.
        data: The folder for the made certificate, bans and crashes. By default, the user's.
        record: A folder in which to record every room.
        keep_replays: How many replays to keep there. By default, 1000.
        keep_bytes: How many bytes they may take. By default, 10 GiB.
        log_format: How events are written to standard error. By default, plain.
        metrics_host: The address of /metrics and /healthz. By default, 127.0.0.1.
        metrics_port: Their port. By default, they are not served.
        drain_seconds: How long matches may go on after SIGTERM or Ctrl-C. By default, 540.
        limit: A limit, such as rooms=100; may be repeated.
        workers: How many servers to run behind this one address, or auto for one on each core.
        server: Be a front door to this server, as host:port; may be repeated.
        fleet: Be a front door to the Agones fleet of this name.
        door_secret: What a front door and its servers share, of 16 characters or more.
        announce: Whether to appear in the menus of the local network. By default, yes.
        open_port: Ask your router to open the ports to the internet. By default, no.
        check: Check the settings and their files, print what would hold, and serve nothing.
    """
    flags = {
        "hosts": host,
        "port": port,
        "games": game,
        "bots": bots,
        "settings": set,
        "password": password,
        "password_file": password_file,
        "certificate": certificate,
        "key": key,
        "trusted_proxies": trusted_proxy,
        "origins": origin,
        "data": data,
        "record": record,
        "keep_replays": keep_replays,
        "keep_bytes": keep_bytes,
        "log_format": log_format,
        "metrics_host": metrics_host,
        "metrics_port": metrics_port,
        "drain_seconds": drain_seconds,
        "limits": limit,
        "workers": workers,
        "servers": server,
        "fleet": fleet,
        "door_secret": door_secret,
        "announce": announce,
        "open_port": open_port,
    }
    read = partial(load, config, os.environ, flags)
    if check:
        settings = read()
        print(check_settings(settings, served_games(settings), installed()))
        return
    _run(read(), partial(_reread, read, config_file(config, os.environ)))


def _reread(read: Callable[[], Settings], config: Path | None) -> Settings:
    if config and config.exists() and not config.is_file():  # A pipe cannot be read twice.
        raise NetError(f"{config} is not a file that can be read again")
    settings = read()
    allow_files(settings.limits.connections)
    return settings


def _run(settings: Settings, reread: Callable[[], Settings]) -> None:
    games, sidecar_port = served_games(settings), _sidecar_port()
    if sidecar_port and (settings.workers or settings.servers or settings.fleet):
        raise NetError(f"{PORT_VARIABLE} is set, but a game server of Agones is no front door")
    game_settings = settings.game_settings(games, installed())
    names = ", ".join(each.name for each in games)
    allow_files(settings.limits.connections)
    with dashboard() as board, logging_to(board.log, settings.log_format):
        host = make_host(games, settings, game_settings, reread, board)
        server = host.server
        _handle_signals(host)
        ports = ports_notice(host.ports)
        print(f"Serving {names} on {ports}, UDP and TCP.", flush=True)
        if sidecar_port:
            host.report_to_agones(sidecar_port, _announce_public)
        else:
            behind_door = settings.door_secret and host.core.simulations
            if settings.announce and not (settings.fleet or behind_door):
                server.announce(socket.gethostname())
            paged = [each.name for each in games if each.broadcast and each.broadcast.page]
            page = next(iter(paged), None)
            if name := host.certificate.trusted_name():
                print(_named_announcement(Address(name, server.port), page, ports), flush=True)
            else:
                print(
                    announcement(server.invites(), page, ports, opening=settings.open_port),
                    flush=True,
                )
        if settings.open_port:
            _open_ports(host)
        print(password_notice(bool(settings.password)), flush=True)
        metrics = {} if host.metrics_port is None else {"metrics_port": host.metrics_port}
        log_event(
            "started",
            games=names,
            port=server.port,
            fingerprint=server.fingerprint,
            password=bool(settings.password),
            **metrics,
        )
        board.watch(lambda: host.stats)
        host.watchdog.guard_process(os.environ.get("NOTIFY_SOCKET"))
        gc.freeze()  # A full collection that walked every imported module would cost a tick.
        server.run()
        log_event("stopped")


def served_games(settings: Settings) -> list[Game]:
    try:
        games = [find_game(name) for name in dict.fromkeys(settings.games or installed())]
    except UsageError as error:
        if "games" not in settings.sources:
            raise
        raise settings.sources["games"].error(error) from None
    if not settings.bots:
        return games
    given = settings.sources["bots"]
    if len(games) > 1:
        raise given.error("they play one game; name it with --game")
    if games[0].empty_seat == "wait":
        raise given.error(f"a server of {games[0].name} seats none; use `backcourt bot --bots`")
    return [with_bots(games[0], settings.bots)]


def _sidecar_port() -> int | None:
    text = os.environ.get(PORT_VARIABLE)
    if text and not (text.isdecimal() and 0 < int(text) <= 65535):
        raise NetError(f"{PORT_VARIABLE}: a port is 1 to 65535, not {text!r}")
    return int(text) if text else None


def allow_files(sockets: int) -> None:
    """Raise the limit on descriptors, which is usually only 1,024. Each player takes one."""
    with suppress(ImportError, OSError, ValueError):
        import resource

        count = sockets + SPARE_FILES
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (min(count, hard) if hard > 0 else count, hard)
            )


def _handle_signals(host: Host) -> None:
    def handle(*_: object) -> None:
        if not host.drain_asked:
            host.drain()
        elif host.stats.stalled:  # A stalled loop cannot stop by itself.
            raise SystemExit(1)
        else:
            host.server.stop()

    def hang_up(*_: object) -> None:
        if terminals and not any(map(os.isatty, terminals)):  # The server's terminal has closed.
            host.drain()
        else:
            host.ask_reload()

    terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, hang_up)


def _open_ports(host: Host) -> None:
    """Print the router's answer and the invite when they come, and whenever they change."""
    opener = PortOpener(host.server.hosts, host.ports)
    opener.poll()

    def watch() -> None:
        if opener.poll() and (outcome := opener.outcome):
            level = logging.INFO if outcome.is_open else logging.WARNING
            log_event("open_port", level, ipv4=outcome.ipv4.state, ipv6=outcome.ipv6.state)
            invite = Address.merged(host.server.invites()).also_at(outcome.endpoints)
            sentence = outcome.sentence(ports_notice(host.ports))
            with suppress(OSError):  # A closed terminal must not end the other watchers.
                print(f"{sentence}\nInvite to share:\n  {invite}", flush=True)

    host.watchers.append(watch)
    host.services.callback(opener.close)
    print("Asking your router to open the ports.", flush=True)


def _announce_public(address: Address) -> None:
    log_event("public_address", address=address)
    print(f"Address to share:\n  {address}", flush=True)


def _named_announcement(invite: Address, page: str | None, ports: str) -> str:
    """Announce a server by name, with no fingerprint: renewing the certificate would change it."""
    lines = [f"Address to share (your firewall must let {ports} in):", f"  {invite}"]
    if page:
        lines.append(f"  https://{invite.endpoint}/ plays {page} in a browser")
    return "\n".join(lines)


def announcement(
    invites: list[Address], page: str | None = None, ports: str = "", *, opening: bool = False
) -> str:
    """Return the addresses to share, each with how far it reaches. `page` is the game at `/`."""
    lines, local, ports = [], None, ports or f"port {invites[0].port}"
    for invite in invites:
        host = ip_address(invite.host)
        if host.is_loopback:
            lines.append("Address for this machine only:")
        elif host.is_global:
            lines.append(f"Address to share (your firewall must let {ports} in):")
        else:
            lines.append("Address to share, on your local network only:")
            local = local or (invite if host.version == 4 else None)
        lines.append(f"  {invite}")
        if page:
            lines.append(f"  http://{invite.endpoint}/ plays {page} in a browser")
    if len(invites) > 1 and not opening:
        lines.append(f"One invite for all of these:\n  {Address.merged(invites)}")
    if local and not opening:
        lines.append(
            f"For players on the internet, add --open-port. Or forward UDP and TCP {ports} on "
            f"your router to {local.host}, and share the address with your public IP in its place."
        )
    return "\n".join(lines)
