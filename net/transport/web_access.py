"""Whom a WebSocket's request comes from: the address behind a proxy, and the site of a page."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from urllib.parse import SplitResult, urlsplit

from websockets.datastructures import Headers

from net.errors import NetError

ANY_SITE = "*"
USUAL_PORTS = {"http": 80, "https": 443}
PRIVATE_DOMAINS = (".localhost", ".local", ".lan", ".internal", ".home.arpa", ".test")
"""The domains under which nobody can register a name."""
MOST_VOUCHED = 64
_ORIGIN = re.compile(r"([a-z][a-z0-9+.-]*)://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]+)?/?")


@dataclass
class WebAccess:
    """Who may open a WebSocket, and from where. A reload changes the fields in place."""

    trusted_proxies: Sequence[IPv4Network | IPv6Network] = ()
    origins: Sequence[str] = ()
    """The sites, besides the server's own, whose pages may connect. See `parse_origin`."""
    behind_door: bool = False
    vouched: Sequence[str] = ()
    """The sites of the pages that a front door has sent here, latest first."""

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

    def refused_origin(self, headers: Headers, peer: str, local: tuple[str, int]) -> str | None:
        """Return a page's site unless it is let in. Only browsers name one, and they always do.

        `peer` is the socket's other end, and `local` its own address and port.
        """
        for origin in map(str.lower, headers.get_all("Origin")):
            named = ANY_SITE in self.origins or origin in self.origins or origin in self.vouched
            if not (named or self._is_own(origin, headers, peer, local)):
                return origin
        return None

    def vouch_for(self, origin: str) -> None:
        """Let in a site that the server's front door has let in. Any thread may call it."""
        self.vouched = (origin, *(each for each in self.vouched if each != origin))[:MOST_VOUCHED]

    def _is_own(self, origin: str, headers: Headers, peer: str, local: tuple[str, int]) -> bool:
        """Compare a site with the name by which the server was called. No page can forge either."""
        site = _split(origin)
        if site is None or site.scheme not in USUAL_PORTS:
            return False
        port, proxied = site.port or USUAL_PORTS[site.scheme], "X-Forwarded-For" in headers
        direct = site.scheme == "http" and not proxied and (port == local[1] or self.behind_door)
        if direct and _is_rebound(site.hostname or "", peer, local[0]):
            return False
        names = ",".join(headers.get_all("Host") + headers.get_all("X-Forwarded-Host"))
        for host in filter(None, (_split(f"//{name.strip()}") for name in names.split(","))):
            # Many proxies drop the port, and a worker's page comes from its door's port.
            any_port = self.behind_door or (proxied and not host.port)
            same_port = port == (host.port or USUAL_PORTS[site.scheme])
            if host.hostname == site.hostname and (any_port or same_port):
                return True
        return False


def parse_origin(text: str) -> str:
    """Return a site as a browser names it: in lower case and ASCII, without the usual port."""
    if text == ANY_SITE:
        return text
    if not (found := _ORIGIN.fullmatch(text.lower())):
        raise NetError(f"{text!r} is not a site in ASCII, such as https://play.example.org")
    scheme, host, port = found.groups("")
    return f"{scheme}://{host}{'' if port == f':{USUAL_PORTS.get(scheme)}' else port}"


def _is_rebound(name: str, peer: str, local: str) -> bool:
    """Tell whether a browser on the server's own machine has called it by a name of the internet.

    Any site can point its name at a visitor's machine, and so pass for the server's own page.
    """
    caller = _parse(peer)
    on_this_machine = caller and (caller.is_loopback or caller == _parse(local))
    if not (caller and on_this_machine) or caller.is_global or "." not in name or _parse(name):
        return False
    return not name.endswith(PRIVATE_DOMAINS)


def _split(url: str) -> SplitResult | None:
    with suppress(ValueError):
        parts = urlsplit(url)
        return parts if parts.hostname and parts.port != 0 else None
    return None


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
