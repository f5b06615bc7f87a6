"""What the host can do to guests: list, kick and ban them. Bans are kept in a file."""

from ipaddress import ip_network
from pathlib import Path
from typing import Any

from msgspec import field

from net.errors import NetError
from net.log import log_event
from net.server.admission import BANNED, address_group
from net.server.config import Network
from net.server.core import ServerCore
from net.server.rooms import Guest
from net.stored import VersionedFile, read_stored, write_stored

VERSION = 1
KICKED = "the host has removed you from the server"


class _File(VersionedFile):
    banned: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.networks()

    def networks(self) -> list[Network]:
        return [ip_network(each, strict=False) for each in self.banned]


def read_bans(path: Path) -> list[Network]:
    return read_stored(path, _File, VERSION).networks()


class Moderation:
    """Each method runs on the server's loop, and returns what JSON can hold."""

    def __init__(self, core: ServerCore, bans: Path) -> None:
        self._core, self._lobby, self._path = core, core.lobby, bans

    def run(self, command: str, target: str, now: float) -> dict[str, Any]:
        match command:
            case "rooms":
                return self._rooms()
            case "kick":
                return {"removed": self._remove([self._find(target)], KICKED, now)}
            case "ban":
                return self._ban(target, now)
            case "unban":
                return self._unban(target)
            case "bans":
                return {"banned": [*map(str, self._core.admission.bans)]}
        raise NetError(f"there is no command {command!r}")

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
        """A number wins over a name, so that nobody can hide behind another's number."""
        guests = self._lobby.guests.values()
        if target.isdecimal():
            found = [guest for guest in guests if str(guest.number) == target]
        else:
            found = [guest for guest in guests if guest.name == target]
        if not found:
            raise NetError(f"there is no player {target!r}; `backcourt admin rooms` lists them")
        if len(found) > 1:
            numbers = ", ".join(str(guest.number) for guest in found[:10])
            raise NetError(f"{len(found)} players are named {target!r}; give a number: {numbers}")
        return found[0]

    def _remove(self, guests: list[Guest], reason: str, now: float) -> list[dict[str, Any]]:
        removed = [*map(_described, guests)]
        for guest in guests:
            log_event("kicked", player=guest.number, name=guest.name, address=guest.address)
            self._lobby.expel(guest, reason, now)
        return removed

    def _ban(self, target: str, now: float) -> dict[str, Any]:
        admission = self._core.admission
        network = _network(target) or ip_network(address_group(self._find(target).address))
        self._save([*dict.fromkeys([*read_bans(self._path), network])])
        log_event("banned", address=network)
        guests = [
            guest for guest in self._lobby.guests.values() if admission.is_banned(guest.address)
        ]
        removed = self._remove(guests, BANNED, now)
        for peer in [peer for peer in self._core.peers if admission.is_banned(peer.address)]:
            peer.drop(BANNED, now)
        return {"banned": str(network), "removed": removed}

    def _unban(self, target: str) -> dict[str, Any]:
        network, bans = _network(target), read_bans(self._path)
        if network not in bans + self._core.admission.bans:
            raise NetError(f"{target!r} is not banned; `backcourt admin bans` lists what is")
        self._save([each for each in bans if each != network])
        log_event("unbanned", address=network)
        return {"unbanned": str(network)}

    def _save(self, bans: list[Network]) -> None:
        """Servers may share the file, so a change starts from the file and not from memory."""
        try:
            write_stored(self._path, _File(VERSION, [*map(str, bans)]))
        except OSError as error:
            raise NetError(f"cannot write {self._path}: {error.strerror}") from None
        self._core.admission.bans = bans


def _network(text: str) -> Network | None:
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
