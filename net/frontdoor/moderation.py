"""The admin's commands at a door, which cover its own lobby and all its servers."""

from collections.abc import Iterable, Iterator
from concurrent.futures import wait
from typing import Any

from net.frontdoor.bans import SharedBans
from net.frontdoor.servers import Servers, Target
from net.hosting.host import Host
from net.hosting.moderation import find_player, parse_network
from net.hosting.stats import STALL
from net.transport.address import Address

Answers = dict[Address, Any]


class DoorModeration:
    """For the admin's thread. An answer has `unreached` if servers failed, with each cause."""

    def __init__(self, host: Host, servers: Servers, bans: SharedBans) -> None:
        self.reload_argument: Target = ""
        """What the servers are sent with `reload`. With none, each reads its own files."""
        self._own, self._on_loop = dict(host.commands), host.on_loop
        self._servers, self._bans = servers, bans
        host.commands |= {
            "rooms": lambda _: self._rooms(),
            "kick": self._kick,
            "ban": self._ban,
            "unban": lambda target: self._own["unban"](target) | bans.publish(),
            "reload": lambda _: host.reload() | self.ask("reload", self.reload_argument)[1],
        }

    def ask(
        self, command: str, target: Target = "", of: Iterable[Address] | None = None
    ) -> tuple[Answers, dict[str, Any]]:
        """Return the servers' answers, and what to tell the admin of those that gave none."""
        asked = self._on_loop(lambda now: self._servers.ask(command, target, of))
        wait(asked.values(), STALL)
        answers, failures = {}, {}
        for server, answer in asked.items():
            if not answer.done() or answer.exception():
                cause = answer.exception() if answer.done() else "it does not answer"
                failures[server.endpoint] = str(cause)
            else:
                answers[server] = answer.result()
        return answers, {"unreached": failures} if failures else {}

    def _rooms(self) -> dict[str, Any]:
        (answers, failures), merged = self.ask("rooms"), self._own["rooms"]("")
        for server, answer in answers.items():
            merged["rooms"] += [room | {"server": server.endpoint} for room in answer["rooms"]]
            merged["lobby"] += answer["lobby"]
        return {**merged, **failures}

    def _find(self, target: str) -> dict[str, Any]:
        answers = [(None, self._own["rooms"]("")), *self.ask("rooms")[0].items()]
        players = [each | {"at": at} for at, its in answers for each in _players(its)]
        return find_player(players, target)

    def _kick(self, target: str) -> Any:
        player = self._find(target)
        if player["at"] is None:
            return self._own["kick"](str(player["number"]))
        answers, failures = self.ask("kick", str(player["number"]), [player["at"]])
        return {"removed": _removed(answers), **failures}

    def _ban(self, target: str) -> Any:
        address = target if parse_network(target) else self._find(target)["address"]
        answer = self._own["ban"](address) | self._bans.publish()
        answers, failures = self.ask("remove_banned")
        return answer | {"removed": answer["removed"] + _removed(answers), **failures}


def _players(listing: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield from listing["lobby"]
    for room in listing["rooms"]:
        yield from room["guests"]


def _removed(answers: Answers) -> list[dict[str, Any]]:
    return [guest for answer in answers.values() for guest in answer["removed"]]
