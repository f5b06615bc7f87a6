"""A door's servers as one: it keeps a link to each in the pool, and the directory up to date."""

import logging
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from itertools import count
from math import inf
from typing import Any

from net.errors import NetError
from net.frontdoor.directory import Directory, PoolMember
from net.frontdoor.link import ServerLink
from net.frontdoor.messages import Answer, BanHistory, Bans, Command, FromDoor, Report
from net.frontdoor.pool import Pool
from net.hosting.stats import ServerStats, combined, totals_only
from net.log import log_event
from net.protocol.wire import PROTOCOL
from net.transport.address import Address

REFERRAL_INTERVAL = 1.0
Target = str | Callable[[Address], str]
"""A command's argument, which may differ by server."""


class Servers:
    """Only the door's loop calls it. `digests` has the door's own `rules_digest` of each game."""

    def __init__(
        self, pool: Pool, directory: Directory, secret: bytes, digests: Mapping[str, str]
    ) -> None:
        self.pool, self.directory = pool, directory
        self.entries: dict[Address, PoolMember] = {}
        self.linked: set[Address] = set()
        self.on_link: list[Callable[[Address], object]] = []
        """Called for each new link, once the server's first report is in."""
        self.on_bans: Callable[[BanHistory], object] = lambda history: None
        self._secret, self._digests = secret, digests
        self._links: dict[Address, ServerLink] = {}
        self._members: Mapping[Address, bool] = {}
        self._stats: dict[Address, tuple[int, ServerStats]] = {}
        """Each server's latest figures, with the time at which its process started."""
        self._departed: list[ServerStats] = []
        """The totals of processes that have ended, so that no counter ever falls."""
        self._numbers = count()
        self._refer_at = -inf
        self._asked: dict[int, tuple[Address, Future[Any]]] = {}

    @property
    def all_linked(self) -> bool:
        return self.pool.known and len(self.linked) == len(self.pool.servers)

    def advance(self, now: float) -> None:
        if (members := self.pool.servers) is not self._members:
            self._follow(members, now)
        arrived = [(to, each) for to, link in self._links.items() for each in link.receive(now)]
        for address, event in arrived:
            entry = self.entries[address]
            match event:
                case Report():
                    self._take_report(entry, event, now)
                case Answer():
                    self._take_answer(event)
                case Bans():
                    self.on_bans(event.history)
                case None:
                    self._lose(entry)
        if now >= self._refer_at:
            self._refer_at = now + REFERRAL_INTERVAL
            for source, order in self.directory.referrals():
                self._links[source.address].send(order)

    def stats(self) -> list[ServerStats]:
        return [*self._departed, *(stats for _, stats in self._stats.values())]

    def ask(
        self, name: str, target: Target = "", of: Iterable[Address] | None = None
    ) -> dict[Address, Future[Any]]:
        """Send a command to some servers, or to all. An answer may never come."""
        answers: dict[Address, Future[Any]] = {}
        for address in self.entries if of is None else of:
            number, answers[address] = next(self._numbers), Future()
            if address in self.linked:
                self._asked[number] = address, answers[address]
                argument = target if isinstance(target, str) else target(address)
                self._links[address].send(Command(number, name, argument))
            else:
                answers[address].set_exception(NetError("its link is down"))
        return answers

    def send(self, order: FromDoor, to: Iterable[Address] | None = None) -> None:
        for address in self.linked if to is None else to:
            self._links[address].send(order)

    def close(self) -> None:
        for link in self._links.values():
            link.close()

    def _follow(self, members: Mapping[Address, bool], now: float) -> None:
        self._members = members
        for address in self.entries.keys() - members.keys():
            self._links.pop(address).close()
            self._lose(self.entries.pop(address), logging.INFO)
        for address in self._stats.keys() - members.keys() - self.pool.reserves:
            self._depart(address)
        for address, retired in members.items():
            if address not in self.entries:
                self.entries[address] = PoolMember(address)
                self._links[address] = ServerLink(address, self._secret, now)
            self.entries[address].retired = retired

    def _take_report(self, entry: PoolMember, report: Report, now: float) -> None:
        address = entry.address
        if report.stats:
            if address in self._stats and self._stats[address][0] != report.started:
                self._depart(address)
            self._stats[address] = report.started, report.stats
        if address not in self.linked and (difference := self._difference(report)):
            entry.difference = difference
            log_event("server_refused", logging.ERROR, server=address.endpoint, cause=difference)
        if conflict := self.directory.update(entry, report, now):
            self._links[conflict[0].address].send(conflict[1])
        if address not in self.linked:
            self.linked.add(address)
            log_event("server_linked", server=address.endpoint, rooms=report.open_rooms)
            for tell in self.on_link:
                tell(address)

    def _difference(self, report: Report) -> str | None:
        if report.protocol != PROTOCOL:
            return f"it speaks protocol version {report.protocol}, and the front door {PROTOCOL}"
        for name, digest in report.digests.items():
            if digest != self._digests.get(name, digest):
                return (
                    f"its rules of {name} differ from the front door's; after a change to a game, "
                    "restart the door and its servers"
                )
        return None

    def _take_answer(self, answer: Answer) -> None:
        if asked := self._asked.pop(answer.number, None):
            if answer.error is None:
                asked[1].set_result(answer.result)
            else:
                asked[1].set_exception(NetError(answer.error))

    def _lose(self, entry: PoolMember, level: int = logging.WARNING) -> None:
        address = entry.address
        if address not in self.linked:
            return
        expected = entry.report and not entry.report.accepting
        log_event("server_lost", logging.INFO if expected else level, server=address.endpoint)
        self.linked.remove(address)
        self.directory.forget(entry)
        if address in self._stats:
            started, stats = self._stats[address]
            self._stats[address] = started, totals_only(stats)
        for number in [number for number, asked in self._asked.items() if asked[0] == address]:
            self._asked.pop(number)[1].set_exception(NetError("its link was lost"))

    def _depart(self, address: Address) -> None:
        last = totals_only(self._stats.pop(address)[1])
        self._departed = [combined(last, self._departed)]
