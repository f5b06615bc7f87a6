"""This machine's place on its home network: its own address, its router's, and its neighbours'."""

import re
import socket
import subprocess
import sys
from contextlib import suppress
from ipaddress import IPv4Interface, IPv6Interface, ip_address
from typing import NamedTuple

import ifaddr

from net.transport.ports import INTERNET, internet_source, own_addresses

IPV4, IPV6 = socket.AF_INET, socket.AF_INET6
_COMMANDS = {
    ("linux", IPV4): (f"ip route get {INTERNET[IPV4]}", r"via ([\d.]+)"),
    ("linux", IPV6): (f"ip route get {INTERNET[IPV6]}", r"via ([\da-f:]+)"),
    ("darwin", IPV4): ("/sbin/route -n get default", r"gateway: ([\d.]+)"),
    ("darwin", IPV6): ("/sbin/route -n get -inet6 default", r"gateway: ([\da-f:]+)"),
    ("win32", IPV4): ("route print -4", r"0\.0\.0\.0 +0\.0\.0\.0 +([\d.]+) +OWN "),
    ("win32", IPV6): ("route print -6", r"INDEX +\d+ ::/0 +([\da-f]*:[\da-f:]+)"),
}
"""Each system's command that prints the default route, and where the router stands in its answer.

The libraries that read routes have no wheels for the newest Python, or none that do so on Windows.
"""


class Uplink(NamedTuple):
    """The way to the internet, for IPv4 or for IPv6."""

    family: socket.AddressFamily
    own: str
    gateway: str | None
    """The router's address, unless the route has none or the system does not tell."""
    interface: int


def uplink(family: socket.AddressFamily) -> Uplink | None:
    """Return None if there is no default route. Nothing is sent."""
    if not (own := internet_source(family)):
        return None
    gateway, index = None, 0
    with suppress(OSError, KeyError, ValueError, subprocess.SubprocessError):
        for adapter in ifaddr.get_adapters():
            if any(own == (ip.ip if ip.is_IPv4 else ip.ip[0]) for ip in adapter.ips):
                index = adapter.index or 0
        command, pattern = _COMMANDS[sys.platform, family]
        hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        said = subprocess.run(command.split(), capture_output=True, timeout=5, creationflags=hidden)
        pattern = pattern.replace("OWN", re.escape(own)).replace("INDEX", rf"\b{index}")
        if found := re.search(pattern, said.stdout.decode(errors="replace")):
            gateway = str(ip_address(found[1]))
    return Uplink(family, own, gateway, index)


class Neighbours:
    """The addresses on this machine's own networks. `refresh` may wait, and `in` does not.

    The router is no neighbour: some put their own address on what they forward from outside. Nor
    are those who share a public IPv4 network, as a provider's customers do.
    """

    def __init__(self) -> None:
        self._own: list[IPv4Interface | IPv6Interface] = []
        self._routers: list[str | None] = []
        self.refresh()

    def refresh(self) -> None:
        own = [each for each in own_addresses() if each.version == 6 or each.ip.is_private]
        if own != self._own:
            self._routers = [link.gateway for link in map(uplink, (IPV4, IPV6)) if link]
            self._own = own

    def __contains__(self, address: str) -> bool:
        ip = ip_address(address.partition("%")[0])
        on_link = any(ip in own.network for own in self._own)
        return ip.is_loopback or (on_link and str(ip) not in self._routers)
