"""Binds one port number for TCP and UDP on each address, and finds the addresses to share."""

import errno
import os
import socket
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any

from net.errors import NetError

EVERYWHERE = ("0.0.0.0", "::")
_FREE_PORT_TRIES = 20
_BACKLOG = 512
# Addresses reserved for documentation. Choosing a route to one sends nothing.
_ROUTE_PROBES = {"0.0.0.0": (socket.AF_INET, "192.0.2.1"), "::": (socket.AF_INET6, "2001:db8::1")}


def bind(hosts: Sequence[str], port: int) -> list[tuple[socket.socket, socket.socket]]:
    """Return a TCP and a UDP socket for each address. Port 0 takes any that is free on all."""
    if not 0 <= port <= 65535:
        raise NetError(f"a port is 0 to 65535, not {port}")
    sockaddrs = resolve(hosts)
    tries = 1 if port else _FREE_PORT_TRIES
    while True:
        try:
            return _bind_all(sockaddrs, port)
        except OSError as error:
            tries -= 1
            if error.errno != errno.EADDRINUSE or not tries:
                where = f"port {port} ({', '.join(hosts)})"
                raise NetError(f"cannot listen on {where}: {error.strerror}") from None


def resolve(hosts: Sequence[str]) -> dict[Any, socket.AddressFamily]:
    sockaddrs: dict[Any, socket.AddressFamily] = {}
    for host in hosts:
        try:
            found = socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise NetError(f"cannot listen on {host!r}: {error}") from None
        sockaddrs |= {sockaddr: family for family, _, _, _, sockaddr in found}
    return sockaddrs


def _bind_all(
    sockaddrs: dict[Any, socket.AddressFamily], port: int
) -> list[tuple[socket.socket, socket.socket]]:
    pairs = []
    with ExitStack() as opened:
        missing = OSError(errno.EINVAL, "no address was given")
        for sockaddr, family in sockaddrs.items():
            try:
                tcp = opened.enter_context(_bound(family, socket.SOCK_STREAM, sockaddr, port))
            except OSError as error:
                no_ipv6 = error.errno in (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL)
                if not (no_ipv6 and sockaddr[0] in ("::", "::1")):
                    raise
                missing = error
                continue
            port = tcp.getsockname()[1]
            pairs.append(
                (tcp, opened.enter_context(_bound(family, socket.SOCK_DGRAM, sockaddr, port)))
            )
            tcp.listen(_BACKLOG)
        if not pairs:
            raise missing
        opened.pop_all()
    return pairs


def _bound(family: socket.AddressFamily, kind: int, sockaddr: Any, port: int) -> socket.socket:
    with ExitStack() as opened:
        made = opened.enter_context(socket.socket(family, kind))
        if family == socket.AF_INET6:
            made.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
        if kind == socket.SOCK_STREAM and os.name == "posix":  # So that a restart need not wait.
            made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        made.bind((sockaddr[0], port, *sockaddr[2:]))
        made.setblocking(False)
        opened.pop_all()
    return made


def reachable_at(bound: Sequence[str]) -> list[str]:
    """Replace each wildcard with the address that this machine sends from, or with loopback."""
    found = []
    for host in bound:
        if host not in _ROUTE_PROBES:
            found.append(host)
            continue
        family, remote = _ROUTE_PROBES[host]
        with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect((remote, 9))
            found.append(probe.getsockname()[0])
    return found or ["127.0.0.1" if "0.0.0.0" in bound else "::1"]
