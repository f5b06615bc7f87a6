"""The admin's commands at a door, which cover its own lobby and all its servers."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import wait
from typing import Any

from net.frontdoor.servers import Servers, Target
from net.hosting.moderation import Moderation, OnLoop, find_player, parse_network
from net.hosting.stats import STALL
from net.transport.address import Address

Answers = dict[Address, Any]


class DoorModeration:
    """For the admin's thread. `share_bans` sends the door's bans on, and is for the loop."""

    def __init__(
        self, own: Moderation, servers: Servers, on_loop: OnLoop, share_bans: Callable[[], None]
    ) -> None:
        self._own, self._servers = own, servers
        self._on_loop, self._share_bans = on_loop, share_bans

    def run(self, command: str, target: str) -> Any:
        """An answer has `unreached` if some servers failed: the cause, by server."""
        match command:
            case "rooms":
                return self._rooms()
            case "kick":
                return self._kick(target)
            case "ban":
                return self._ban(target)
        answer = self._own.run(command, target)
        self._on_loop(lambda now: self._share_bans())
        return answer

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
        (answers, failures), merged = self.ask("rooms"), self._own.run("rooms", "")
        for server, answer in answers.items():
            merged["rooms"] += [room | {"server": server.endpoint} for room in answer["rooms"]]
            merged["lobby"] += answer["lobby"]
        return {**merged, **failures}

    def _find(self, target: str) -> dict[str, Any]:
        answers = [(None, self._own.run("rooms", "")), *self.ask("rooms")[0].items()]
        players = [each | {"at": at} for at, its in answers for each in _players(its)]
        return find_player(players, target)

    def _kick(self, target: str) -> Any:
        player = self._find(target)
        if player["at"] is None:
            return self._own.run("kick", str(player["number"]))
        answers, failures = self.ask("kick", str(player["number"]), [player["at"]])
        return {"removed": _removed(answers), **failures}

    def _ban(self, target: str) -> Any:
        address = target if parse_network(target) else self._find(target)["address"]
        answer = self._own.run("ban", address)
        self._on_loop(lambda now: self._share_bans())
        answers, failures = self.ask("remove_banned")
        return answer | {"removed": answer["removed"] + _removed(answers), **failures}


def _players(listing: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield from listing["lobby"]
    for room in listing["rooms"]:
        yield from room["guests"]


def _removed(answers: Answers) -> list[dict[str, Any]]:
    return [guest for answer in answers.values() for guest in answer["removed"]]
