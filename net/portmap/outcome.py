"""What came of asking the router, and how the host is told."""

from typing import Literal

from msgspec import Struct

from net.transport.address import Address

State = Literal["open", "direct", "refused", "shared", "no_router", "no_route", "failed"]
"""`direct` is a public address with no router to ask. `shared` is a router with no public one."""


class Opening(Struct, frozen=True):
    """The result for IPv4, or for IPv6."""

    state: State
    own: str = ""
    public: tuple[str, int] | None = None
    """Where guests from outside would call, if that is known. Only `open` says that they get in."""


class Outcome(Struct, frozen=True):
    ipv4: Opening
    ipv6: Opening

    @property
    def is_open(self) -> bool:
        return self.ipv4.state in ("open", "direct") or self.ipv6.state == "open"

    @property
    def endpoints(self) -> list[tuple[str, int]]:
        return [each.public for each in (self.ipv4, self.ipv6) if each.public]

    def sentence(self, ports: str) -> str:
        """`ports` names the server's, as in "port 7777"."""
        ipv4, ipv6 = self.ipv4, self.ipv6
        forward = f"forward UDP and TCP {ports} to {ipv4.own}"
        if not ipv4.public:
            forward += " and add your public address to the invite"
        where = Address(*ipv4.public).endpoint if ipv4.public else ""
        match ipv4.state:
            case "open":
                return f"Open to the internet, at {where}."
            case "direct":
                return f"Open to the internet, at {where}, if your firewall lets {ports} in."
            case "no_route" if ipv6.state == "open":
                return "Open to the internet, but only for friends who have IPv6."
            case "no_route" if ipv6.public:
                return f"You have only IPv6, and no router opened {ports}. Allow it in yours."
            case "no_route":
                return "The server is on no network that leads to the internet."
            case "failed":
                return "The process that asks your router has stopped, so its ports will close."
            case "refused":
                said = f"Your router refuses to open {ports}. Allow UPnP in it, or {forward}."
            case "no_router":
                said = f"No router answered. Turn on UPnP in yours, or {forward}."
            case "shared":
                said = (
                    "Your provider shares its address, or a second router is in the way, so no "
                    "port can be opened. Let a friend host, or use a VPN or a rented server."
                )
        return said + (" Friends who have IPv6 can join." if ipv6.state == "open" else "")
