"""Whom a WebSocket's request comes from: the address behind a proxy, and the site of a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from websockets.datastructures import Headers


@dataclass
class WebAccess:
    """A reload changes the fields of a running server's own."""

    trusted_proxies: Sequence[IPv4Network | IPv6Network] = ()
    origins: Sequence[str] = ()
    """As browsers write them. If there are none, any site's pages may connect."""

    def client_address(self, peer: str, headers: Headers) -> str:
        """Follow `X-Forwarded-For` from its end, for as long as a trusted proxy is speaking.

        Each proxy appends the address that called it, so the rest is whatever the client claims.
        """
        hops = ",".join(headers.get_all("X-Forwarded-For")).split(",")
        address = _parse(peer)
        while hops and address and any(address in each for each in self.trusted_proxies):
            if address := _parse(hops.pop()):
                peer = str(address)
        return peer

    def refused_origin(self, headers: Headers) -> str | None:
        """Return a page's site if it is not listed. Only browsers name one, and they always do."""
        named = headers.get_all("Origin") if self.origins else []
        return next((origin for origin in named if origin.lower() not in self.origins), None)


def _parse(text: str) -> IPv4Address | IPv6Address | None:
    """Some proxies add the port, and some write IPv4 within IPv6."""
    text = text.strip()
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
