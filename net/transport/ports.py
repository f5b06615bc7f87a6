"""Binds one port number for TCP and UDP on each address, and finds the addresses to share."""

import errno
import os
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from ipaddress import IPv4Interface, IPv6Interface, ip_address, ip_interface
from typing import Any

import ifaddr

from net.errors import NetError

EVERYWHERE = ("0.0.0.0", "::")
_FREE_PORT_TRIES = 20
_BACKLOG = 512
INTERNET = {socket.AF_INET: "192.0.2.1", socket.AF_INET6: "2001:db8::1"}
"""Addresses that are reserved for documentation, and so take the default route."""
_STABLE_SOURCE = {"linux": (72, 2), "darwin": (63, 0)}.get(sys.platform)
"""The IPv6 option that passes over temporary addresses: RFC 5014's, or IPV6_PREFER_TEMPADDR."""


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
                taken = error.errno == errno.EADDRINUSE  # Windows' own words for it are obscure.
                cause = "it is already in use" if taken else error.strerror
                raise NetError(f"cannot listen on {where}: {cause}") from None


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


def source_toward(family: int, sockaddr: Any, *, stable: bool = False) -> str | None:
    """Return the address from which this machine would call another, or None. Nothing is sent."""
    with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        if stable and family == socket.AF_INET6 and _STABLE_SOURCE:
            probe.setsockopt(socket.IPPROTO_IPV6, *_STABLE_SOURCE)
        probe.connect(sockaddr)
        source = str(probe.getsockname()[0])
        if stable and family == socket.AF_INET6 and not _STABLE_SOURCE:
            # Windows lists a temporary address as a /128, and the stable one with its network.
            lasting = (own.ip for own in own_addresses() if ip_address(source) in own.network)
            return str(next(lasting, source)) if ip_address(source).is_global else source
        return source
    return None


def internet_source(family: socket.AddressFamily) -> str | None:
    """Return this machine's lasting address on its default route, or None if it has no route."""
    return source_toward(family, (INTERNET[family], 9), stable=True)


def reachable_at(bound: Sequence[str]) -> list[str]:
    """Replace each wildcard with this machine's address toward the internet.

    With no default route, use its address on each network; and with no network, loopback.
    """
    found = [host for host in bound if host not in EVERYWHERE]
    neighbours = [str(own.network[1 + (own.ip == own.network[1])]) for own in own_addresses()]
    for wildcard, family in zip(EVERYWHERE, INTERNET, strict=True):
        for remotes in ([INTERNET[family]], neighbours) if wildcard in bound else ():
            sources = (source_toward(family, (remote, 9), stable=True) for remote in remotes)
            if own := dict.fromkeys(filter(None, sources)):
                found += own
                break
    return found or ["127.0.0.1" if "0.0.0.0" in bound else "::1"]


def own_addresses() -> Iterator[IPv4Interface | IPv6Interface]:
    """Yield this machine's addresses on networks that have room for neighbours."""
    with suppress(OSError):  # A sandbox may forbid listing the networks.
        for ip in (ip for adapter in ifaddr.get_adapters() for ip in adapter.ips):
            own = ip_interface((ip.ip if isinstance(ip.ip, str) else ip.ip[0], ip.network_prefix))
            if own.network.num_addresses > 2 and not own.ip.is_loopback:
                yield own
