"""Why a server that was never reached is most likely out of reach, and what to do about it."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address

from net.transport.address import Address
from net.transport.ports import internet_source, own_addresses
from net.transport.web_client import WebClient

ASK = "Ask the host to open the game to the internet, and to send the invite again."


def likely_cause(address: Address, calls: Sequence[WebClient]) -> str:
    """Return a sentence or two, or nothing if a server answered and so gave a reason of its own.

    `calls` are the failed calls to the address's endpoints, in their order.
    """
    if any(call.fingerprint for call in calls) or all(call.peer for call in calls):
        return ""
    if all((call.failure or "").startswith("cannot find") for call in calls):
        return "Check the spelling, and your connection to the internet."
    tried = [(_kind(host), call) for (host, _), call in zip(address.endpoints, calls, strict=True)]
    kinds = {kind for kind, _ in tried}
    if any(call.refused for kind, call in tried if kind in ("loopback", "public", "ipv6")):
        return "Nothing listens on that port. The host has probably stopped, or moved to another."
    has_ipv6 = _kind(internet_source(socket.AF_INET6) or "::1") == "ipv6"
    if "nearby" not in kinds and not (has_ipv6 or internet_source(socket.AF_INET)):
        return "This machine has no connection to the internet."
    if "public" in kinds or ("ipv6" in kinds and has_ipv6):
        cause = "The host has stopped, or their router or firewall keeps you out."
        return f"{cause} {ASK}" if address.key else cause
    if "ipv6" in kinds:
        return f"From outside, the host has only IPv6, which your network lacks. {ASK}"
    if "nearby" in kinds:
        return (
            "The address works only on the host's own network. If you are on it, the host has "
            "stopped or their firewall is in the way. If not, ask them to open the game to the "
            "internet, and to send the invite again."
        )
    return f"The address works only on the host's own network. {ASK}"


def _kind(host: str) -> str:
    with suppress(ValueError):
        ip = ip_address(host)
        if ip.is_loopback:
            return "loopback"
        if ip.is_global:
            return "public" if ip.version == 4 else "ipv6"
        return "nearby" if any(ip in own.network for own in own_addresses()) else "private"
    return "public"
