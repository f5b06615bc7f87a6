"""Finds a router that maps a server's ports, renews the leases, and gives them back."""

import asyncio
import random
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from ipaddress import ip_address, ip_network
from itertools import product

from net.portmap import pcp, upnp
from net.portmap.gateway import IPV4, IPV6, Uplink, uplink
from net.portmap.outcome import Opening, Outcome, State
from net.portmap.router import PROTOCOLS, NoAddressError, Router, TakenError
from net.transport.ports import EVERYWHERE

RENEWALS_A_LEASE = 4
SHORTEST_PAUSE = 1.0
"""The fewest seconds between renewals, however short a lease a router grants."""
OTHER_PORTS_TRIED, OTHER_PORTS = 3, range(20_000, 60_000)
RELEASE_SECONDS = 4
PROVIDERS_NETWORK = ip_network("100.64.0.0/10")
"""The addresses that a provider gives to customers who share a public one (RFC 6598)."""


async def keep_open(
    hosts: Sequence[str], ports: Sequence[int], lease: int, report: Callable[[Outcome], object]
) -> None:
    """Report the outcome of each round of asking, until cancelled. Then give everything back."""
    both = [Leases(family, hosts, ports, lease) for family in (IPV4, IPV6)]
    try:
        while True:
            report(Outcome(*await asyncio.gather(*(each.renew() for each in both))))
            shortest = min(each.granted for each in both)
            await asyncio.sleep(max(shortest / RENEWALS_A_LEASE, SHORTEST_PAUSE))
    finally:
        await asyncio.gather(*(each.release() for each in both))


class Leases:
    """The mappings of one address family, which are all held or none.

    The first port may get another number outside, which the invite then names. The others are
    workers', which a front door names by their own numbers.
    """

    def __init__(
        self, family: socket.AddressFamily, hosts: Sequence[str], ports: Sequence[int], lease: int
    ) -> None:
        self._family, self._hosts, self._ports, self._lease = family, hosts, ports, lease
        self.granted = lease
        self._link: Uplink | None = None
        self._router: Router | None = None
        self._outside_port = ports[0]
        self._held: dict[tuple[int, int], int] = {}
        """The outside port that was asked for or granted, by protocol and port."""

    async def renew(self) -> Opening:
        link = await asyncio.to_thread(uplink, self._family)
        if link and link == self._link and self._router:
            with suppress(Exception):  # The router may have restarted: look for it afresh.
                return await self._map_all(self._router, link, self._outside_port)
        await self.release()
        self._link, self.granted = link, self._lease
        if not link or not {link.own, EVERYWHERE[self._family == IPV6]} & {*self._hosts}:
            return Opening("no_route")
        own, here = ip_address(link.own), (link.own, self._ports[0])
        if own.version == 4 and own.is_global:
            return Opening("direct", link.own, here)
        if own.version == 6 and not own.is_global:
            return Opening("no_route")
        shared = own in PROVIDERS_NETWORK
        failures = [self._failure("shared" if shared else "no_router", link)]
        async for router in _routers(link):
            if (opening := await self._open(router, link)).state == "open":
                return opening
            failures.append(opening)
        return max(failures, key=_weight)

    async def release(self) -> None:
        """Forget each mapping only once it is dealt with, so that a cancelled call loses none."""
        with suppress(TimeoutError):
            async with asyncio.timeout(RELEASE_SECONDS):
                for key, outside_port in [*self._held.items()]:
                    assert self._router is not None
                    with suppress(Exception):  # The lease will run out.
                        await self._router.unmap(*key, outside_port)
                    del self._held[key]
        self._held, self._router = {}, None

    async def _open(self, router: Router, link: Uplink) -> Opening:
        """Some routers call every port taken when they mean to refuse."""
        for outside_port in [self._outside_port, *random.sample(OTHER_PORTS, OTHER_PORTS_TRIED)]:
            try:
                return await self._map_all(router, link, outside_port)
            except Exception as error:  # A router's answer can break a parser in any way.
                await self.release()
                private = router.outside and not _is_public(router.outside)
                if link.family == IPV4 and (private or isinstance(error, NoAddressError)):
                    return Opening("shared", link.own)
                if not isinstance(error, TakenError):
                    break
        return self._failure("refused", link, router.outside)

    async def _map_all(self, router: Router, link: Uplink, first: int) -> Opening:
        """Map TCP and UDP under one number, as a client calls both at one."""
        self._router, self.granted = router, self._lease
        for port, protocol in product(self._ports, PROTOCOLS):
            is_first = port == self._ports[0]
            self._held[protocol, port] = wanted = first if is_first else port
            try:
                got, seconds = await router.map(protocol, port, wanted, self._lease)
            except TakenError:
                del self._held[protocol, port]
                raise
            self._held[protocol, port], self.granted = got, min(self.granted, seconds)
            if link.family == IPV4 and not _is_public(router.outside):
                raise NoAddressError
            if is_first and protocol == PROTOCOLS[0] and got:
                first = got
            elif got != wanted:
                raise TakenError
        self._outside_port = first
        return Opening(
            "open", link.own, (router.outside if link.family == IPV4 else link.own, first)
        )

    def _failure(self, state: State, link: Uplink, outside: str = "") -> Opening:
        """A public address is still worth trying: the port may be open by hand, or unfiltered."""
        host = link.own if link.family == IPV6 else outside
        return Opening(state, link.own, (host, self._ports[0]) if host else None)


async def _routers(link: Uplink) -> AsyncIterator[Router]:
    """PCP answers sooner. But for IPv6, only a pinhole of UPnP can always be given back at once."""
    for find in (pcp.find, upnp.find) if link.family == IPV4 else (upnp.find, pcp.find):
        with suppress(Exception):  # What cannot be understood is no router.
            async for router in find(link):
                yield router


def _weight(failure: Opening) -> tuple[bool, ...]:
    """Rank failures by how much they tell.

    A modem's idle service looks `shared`, and PCP only refuses where the address is shared. So a
    refusal that names a public address outweighs `shared`, which outweighs one that names none.
    """
    state, refused = failure.state, failure.state == "refused"
    return refused and bool(failure.public), state == "shared", refused


def _is_public(host: str) -> bool:
    with suppress(ValueError):
        ip = ip_address(host)
        return ip.version == 4 and ip.is_global and not ip.is_multicast
    return False
