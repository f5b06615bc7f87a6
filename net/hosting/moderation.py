"""What the host can do to guests: list, kick and ban them."""

import logging
from collections.abc import Callable
from functools import partial
from ipaddress import ip_network
from typing import Any

from net.errors import NetError
from net.hosting.bans import BanList
from net.limits import address_group
from net.log import log_event
from net.server.admission import BANNED
from net.server.config import Network
from net.server.core import ServerCore
from net.server.rooms import Guest

KICKED = "the host has removed you from the server"
OnLoop = Callable[[Callable[[float], Any]], Any]
"""Has the server's loop call a function with the time, and returns the result."""
Commands = dict[str, Callable[[str], Any]]
"""By name. Each takes an argument, and returns an answer that JSON can hold."""


class Moderation:
    """`commands` are for the admin's thread, which waits for the disk so that the loop need not."""

    def __init__(self, core: ServerCore, bans: BanList, on_loop: OnLoop) -> None:
        self._core, self._lobby, self._bans, self._on_loop = core, core.lobby, bans, on_loop
        self.commands: Commands = {
            "rooms": lambda _: on_loop(lambda now: self._rooms()),
            "kick": lambda target: {"removed": on_loop(partial(self._kick, target))},
            "ban": self._ban,
            "remove_banned": lambda _: {"removed": on_loop(self._remove_banned)},
            "unban": self._unban,
            "bans": self._list_bans,
        }

    def _list_bans(self, _: str) -> dict[str, Any]:
        self._bans.refresh()
        return {"banned": [*map(str, self._bans.networks)]}

    def _rooms(self) -> dict[str, Any]:
        rooms = [
            {
                "code": room.code,
                "game": name,
                "private": room.private,
                "seconds": room.tick // simulation.game.tick_rate,
                "guests": [*map(_described, room.guests)],
            }
            for name, simulation in self._lobby.simulations.items()
            for room in simulation.rooms
        ]
        waiting = [_described(guest) for guest in self._lobby.guests.values() if not guest.room]
        return {"rooms": rooms, "lobby": waiting}

    def _find(self, target: str) -> Guest:
        guests = {guest.number: guest for guest in self._lobby.guests.values()}
        return guests[find_player([*map(_described, guests.values())], target)["number"]]

    def _remove(self, guests: list[Guest], reason: str, now: float) -> list[dict[str, Any]]:
        removed = [*map(_described, guests)]
        for guest in guests:
            log_event("kicked", player=guest.number, name=guest.name, address=guest.address)
            self._lobby.expel(guest, reason, now)
        return removed

    def _kick(self, target: str, now: float) -> list[dict[str, Any]]:
        return self._remove([self._find(target)], KICKED, now)

    def _ban(self, target: str) -> dict[str, Any]:
        network = self._on_loop(
            lambda now: (
                parse_network(target) or ip_network(address_group(self._find(target).address))
            )
        )
        saving = self._change("banned", network)
        return {"banned": str(network), "removed": self._on_loop(self._remove_banned), **saving}

    def _remove_banned(self, now: float) -> list[dict[str, Any]]:
        is_banned = self._core.admission.is_banned
        guests = [guest for guest in self._lobby.guests.values() if is_banned(guest.address)]
        removed = self._remove(guests, BANNED, now)
        for peer in [peer for peer in self._core.peers if is_banned(peer.address)]:
            peer.drop(BANNED, now)
        return removed

    def _unban(self, target: str) -> dict[str, Any]:
        network, enforced = parse_network(target), self._bans.networks
        self._bans.refresh()
        if network is None or network not in enforced + self._bans.networks:
            raise NetError(f"{target!r} is not banned; `backcourt admin bans` lists what is")
        return {"unbanned": str(network), **self._change("unbanned", network)}

    def _change(self, event: str, network: Network) -> dict[str, str]:
        cause = self._bans.change({network: event == "banned"})
        saving = {"not_saved": cause} if cause else {}
        log_event(event, logging.ERROR if cause else logging.INFO, address=network, **saving)
        return saving


def find_player(players: list[dict[str, Any]], target: str) -> dict[str, Any]:
    """A number wins over a name, so that nobody can hide behind another's number."""
    key = "number" if target.isdecimal() else "name"
    found = [player for player in players if str(player[key]) == target]
    if not found:
        raise NetError(f"there is no player {target!r}; `backcourt admin rooms` lists them")
    if len(found) > 1:
        numbers = ", ".join(str(player["number"]) for player in found[:10])
        raise NetError(f"{len(found)} players are named {target!r}; give a number: {numbers}")
    return found[0]


def parse_network(text: str) -> Network | None:
    try:
        return ip_network(text if "/" in text else address_group(text), strict=False)
    except ValueError:
        return None


def _described(guest: Guest) -> dict[str, Any]:
    return {
        "number": guest.number,
        "name": guest.name,
        "address": guest.address,
        "seat": guest.seat,
        "connected": guest.peer is not None,
    }
