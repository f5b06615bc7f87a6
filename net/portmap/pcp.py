"""PCP (RFC 6887), and NAT-PMP (RFC 6886) which it replaced. No maintained library speaks either."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address
from struct import Struct

from net.portmap.gateway import IPV4, Uplink
from net.portmap.router import NoAddressError, Router

PORT = 5351
WAITS = (0.25, 0.5, 1.0)
"""Seconds to wait for an answer after each sending of a request."""
LARGEST_ANSWER = 1100
_ANSWER = 0x80
_PCP, _ANNOUNCE, _MAP, _PCP_NETWORK_FAILURE = 2, 0, 1, 7
_PCP_REQUEST = Struct("!BB2xI16s")  # Version, opcode, lease, own address.
_PCP_ANSWER = Struct("!3xBI16x")  # Result, lease.
_PCP_MAPPING = Struct("!12sB3xHH16s")  # Nonce, protocol, port, outside port and address.
_PMP, _PMP_ADDRESS, _PMP_NETWORK_FAILURE = 0, 0, 3
_PMP_OPCODES: dict[int, int] = {socket.IPPROTO_UDP: 1, socket.IPPROTO_TCP: 2}
_PMP_REQUEST = Struct("!BB2xHHI")  # Version, opcode, port, outside port, lease.
_PMP_ANSWER = Struct("!10xHI")  # Outside port, lease.


async def find(link: Uplink) -> AsyncIterator[Router]:
    """Yield the gateway if it speaks either protocol. It answers in the version that it knows."""
    with suppress(OSError):
        hello = _PCP_REQUEST.pack(_PCP, _ANNOUNCE, 0, _packed(link.own))
        version = (await _ask(link, hello, bool))[0] if link.gateway else None
        if version == _PCP:
            yield Pcp(link)
        if version in (_PCP, _PMP) and link.family == IPV4:  # It tells more of why PCP failed.
            yield NatPmp(link)


class Pcp:
    def __init__(self, link: Uplink) -> None:
        self._link, self._nonce, self.outside = link, os.urandom(12), ""

    async def map(self, protocol: int, port: int, outside_port: int, lease: int) -> tuple[int, int]:
        link = self._link
        anywhere = _packed("0.0.0.0" if link.family == IPV4 else "::")
        request = _PCP_REQUEST.pack(_PCP, _MAP, lease, _packed(link.own))
        request += _PCP_MAPPING.pack(self._nonce, protocol, port, outside_port, anywhere)
        echoed = slice(_PCP_REQUEST.size, _PCP_REQUEST.size + 18)  # Nonce, protocol and port.
        answer = await _ask(link, request, lambda answer: answer[echoed] == request[echoed])
        result, granted = _PCP_ANSWER.unpack_from(answer)
        if result:
            raise NoAddressError if result == _PCP_NETWORK_FAILURE else PermissionError(result)
        *_, outside_port, outside = _PCP_MAPPING.unpack_from(answer, _PCP_ANSWER.size)
        self.outside = str(IPv6Address(outside).ipv4_mapped or "")
        return outside_port, granted

    async def unmap(self, protocol: int, port: int, outside_port: int) -> None:
        try:
            await self.map(protocol, port, 0, 0)
        except PermissionError:
            if self._link.family != IPV4:  # miniupnpd on nftables only lets a pinhole run out.
                await self.map(protocol, port, port, 1)


class NatPmp:
    def __init__(self, link: Uplink) -> None:
        self._link, self.outside = link, ""

    async def map(self, protocol: int, port: int, outside_port: int, lease: int) -> tuple[int, int]:
        answer = await self._ask(bytes([_PMP, _PMP_ADDRESS]))
        self.outside = str(IPv4Address(answer[8:12]))
        return await self._lease(protocol, port, outside_port, lease)

    async def unmap(self, protocol: int, port: int, outside_port: int) -> None:
        await self._lease(protocol, port, 0, 0)

    async def _lease(self, protocol: int, port: int, outside: int, lease: int) -> tuple[int, int]:
        request = _PMP_REQUEST.pack(_PMP, _PMP_OPCODES[protocol], port, outside, lease)
        outside, granted = _PMP_ANSWER.unpack_from(await self._ask(request))
        return outside, granted

    async def _ask(self, request: bytes) -> bytes:
        answer = await _ask(self._link, request, lambda got: got[1] == _ANSWER | request[1])
        if result := int.from_bytes(answer[2:4]):
            raise NoAddressError if result == _PMP_NETWORK_FAILURE else PermissionError(result)
        return answer


async def _ask(link: Uplink, request: bytes, fits: Callable[[bytes], bool]) -> bytes:
    """Send until the gateway gives an answer that fits. A connected socket hears nobody else."""
    loop = asyncio.get_running_loop()
    with socket.socket(link.family, socket.SOCK_DGRAM) as udp:
        udp.setblocking(False)
        udp.bind((link.own, 0))
        udp.connect((link.gateway, PORT, *(() if link.family == IPV4 else (0, link.interface))))
        for wait in WAITS:
            udp.send(request)
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    while True:
                        answer = await loop.sock_recv(udp, LARGEST_ANSWER)
                        if len(answer) >= 4 and answer[1] & _ANSWER and fits(answer):
                            return answer
                        await asyncio.sleep(0)  # A flood must not keep the timeout from running.
    raise TimeoutError


def _packed(host: str) -> bytes:
    return IPv6Address(host if ":" in host else f"::ffff:{host}").packed
