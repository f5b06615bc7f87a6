"""What a door knows of its servers, and where it places a player. It has no socket and no clock.

No answer walks the servers or the rooms. Servers that can open a room are kept sorted, and those
with open seats are indexed by game and by how many seats a room has free.
"""

import secrets
from bisect import bisect_left, insort
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from net.frontdoor.messages import ChangeShare, Refer, Report, RoomReport
from net.protocol.wire import Listing
from net.server.codes import SHARES, share_of
from net.transport.address import Address

PROMISE_TIME = 5.0
"""Seconds for which a place is counted as taken, if its player does not arrive."""
Vacancy = tuple[str, int]
"""A game, and how many seats a room of it has open."""


class Promise(NamedTuple):
    until: float
    game: str
    party: int | None
    """How many seats a quick match wants free. None is a private room."""
    caller: str


@dataclass(eq=False, slots=True)
class PoolMember:
    """What a door knows of one server."""

    address: Address
    retired: bool = False
    """Whether the server gets no newcomers. Its rooms can still be joined by code."""
    difference: str | None = None
    """Why the server would refuse the door's players, if it would. It then gets no newcomers."""
    report: Report | None = None
    """The server's latest report, or None while its link is down."""
    rooms: dict[str, RoomReport] = field(default_factory=dict)
    promises: deque[Promise] = field(default_factory=deque)
    reported: Counter[Vacancy] = field(default_factory=Counter)
    vacancies: Counter[Vacancy] = field(default_factory=Counter)
    free_rooms: int = 0
    """`vacancies` and `free_rooms` count promises as kept, and are nil if it takes no newcomer."""


class Directory:
    """With `pack`, a new room goes to the fullest server, and otherwise to the emptiest."""

    def __init__(self, seats: Mapping[str, int], code_key: bytes, *, pack: bool) -> None:
        self.free_rooms = 0
        """On all the servers that take newcomers."""
        self.promised: Counter[str] = Counter()
        """How many promises each caller holds."""
        self._seats, self._code_key, self._order = seats, code_key, 1 if pack else -1
        self._by_share: dict[int, PoolMember] = {}
        self._by_code: dict[str, PoolMember] = {}
        self._ranking: defaultdict[str, list[int]] = defaultdict(list)
        """By game: the ranks of the servers that can open a room, best first."""
        self._with_vacancy: defaultdict[Vacancy, dict[PoolMember, None]] = defaultdict(dict)
        self._listings: defaultdict[tuple[str, bool], dict[str, Listing]] = defaultdict(dict)
        """The public rooms, by game and by whether a seat is free."""
        self._lonely: dict[str, RoomReport] = {}
        self._lonely_before: set[str] = set()

    def update(
        self, entry: PoolMember, report: Report, now: float
    ) -> tuple[PoolMember, ChangeShare] | None:
        """Take a report. If two servers have one share, return the order for one of them."""
        self._withdraw(entry)
        if entry.report and entry.promises:
            self._release(_settle(entry.promises, entry.report, report, now))
        entry.report = report
        for code, room in report.rooms.items():
            self._forget_room(entry, code)
            if room:
                self._learn_room(entry, code, room)
        report.rooms = {}
        rival = self._by_share.get(report.share)
        if rival is None or rival.report is None:
            self._offer(entry)
            return None
        if _claim(report) > _claim(rival.report):
            self._withdraw(rival)
            self._offer(entry)
            entry = rival
        unused = [share for share in range(1, SHARES) if share not in self._by_share]
        return (entry, ChangeShare(report.share, secrets.choice(unused))) if unused else None

    def forget(self, entry: PoolMember) -> None:
        """The link is down. The server's first report on the next one will tell all again."""
        self._withdraw(entry)
        for code in list(entry.rooms):
            self._forget_room(entry, code)
        entry.report = entry.difference = None
        self._release(entry.promises)
        entry.promises.clear()

    def find(self, code: str) -> PoolMember | None:
        """Return the server that has the room, if any has."""
        return self._by_code.get(code) or self._by_share.get(share_of(code, self._code_key))

    def listings(self, game: str, most: int) -> list[Listing]:
        rooms = chain(self._listings[game, True].values(), self._listings[game, False].values())
        return list(islice(rooms, most))

    def place(
        self, game: str, party: int | None, now: float, caller: str = ""
    ) -> PoolMember | None:
        """Promise a quick match, or with no party a private room, and return its server."""
        entry = self._with_seats(game, party) if party else None
        if entry is None and (ranking := self._ranking[game]):
            entry = self._by_share[ranking[0] % SHARES]
        if entry:
            self._unlist(entry)
            entry.promises.append(promise := Promise(now + PROMISE_TIME, game, party, caller))
            self.promised[caller] += 1
            self._keep(entry, promise)
            self._list(entry)
        return entry

    def referrals(self) -> list[tuple[PoolMember, Refer]]:
        """Pair the rooms on different servers that have been lonely since the last call.

        They go by code, so that two doors never send two players past each other. A player who has
        asked for another opponent is served before the one they left, and stays if the other can
        come: only their own server knows whom they avoid.
        """
        lonely = self._lonely
        codes = sorted(self._lonely_before & lonely.keys(), key=lambda c: (lonely[c].seeking, c))
        self._lonely_before = {*lonely}
        orders = []
        while codes:
            code = codes.pop()
            pairs = (pair for other in codes for pair in ((other, code), (code, other)))
            if pair := next(filter(self._can_refer, pairs), None):
                orders.append((self._by_code[pair[0]], Refer(*pair)))
                codes = [each for each in codes if each not in pair]
        return orders

    def _can_refer(self, codes: tuple[str, str]) -> bool:
        (room, to), (source, target) = map(self._lonely.__getitem__, codes), map(self.find, codes)
        fits = room.open_seats + to.open_seats >= self._seats.get(room.game, 0)
        welcome = target and target.report and target.report.accepting and not target.difference
        return bool(room.game == to.game and room.follows and fits and welcome) and source != target

    def _release(self, promises: Iterable[Promise]) -> None:
        for promise in promises:
            self.promised[promise.caller] -= 1
            if not self.promised[promise.caller]:
                del self.promised[promise.caller]

    def _with_seats(self, game: str, party: int) -> PoolMember | None:
        for seats in range(party, self._seats[game] + 1):
            for entry in self._with_vacancy[game, seats]:
                return entry
        return None

    def _keep(self, entry: PoolMember, promise: Promise) -> None:
        """Do to the entry's figures what the server will do: take an open seat, or open a room."""
        game, vacancies = promise.game, entry.vacancies
        if promise.party is None:
            entry.free_rooms -= 1
            return
        most = self._seats[game]
        seats = next((n for n in range(promise.party, most + 1) if vacancies[game, n]), None)
        if seats is None:
            seats, entry.free_rooms = most, entry.free_rooms - 1
        else:
            vacancies[game, seats] -= 1
        if seats > 1:
            vacancies[game, seats - 1] += 1

    def _offer(self, entry: PoolMember) -> None:
        report = entry.report
        assert report is not None
        self._by_share[report.share] = entry
        if report.accepting and not (entry.retired or entry.difference):
            entry.vacancies = +entry.reported
            entry.free_rooms = report.capacity - report.open_rooms
            for promise in entry.promises:
                self._keep(entry, promise)
            self._list(entry)

    def _withdraw(self, entry: PoolMember) -> None:
        if entry.report and self._by_share.get(entry.report.share) is entry:
            self._unlist(entry)
            entry.vacancies, entry.free_rooms = Counter(), 0
            del self._by_share[entry.report.share]

    def _list(self, entry: PoolMember) -> None:
        for vacancy, rooms in entry.vacancies.items():
            if rooms:
                self._with_vacancy[vacancy][entry] = None
        if entry.report and entry.free_rooms > 0:
            rank = self._rank(entry, entry.report)
            for game in entry.report.quick_matches:
                insort(self._ranking[game], rank)
            self.free_rooms += entry.free_rooms

    def _unlist(self, entry: PoolMember) -> None:
        for vacancy in entry.vacancies:
            self._with_vacancy[vacancy].pop(entry, None)
        if entry.report and entry.free_rooms > 0:
            rank = self._rank(entry, entry.report)
            for game in entry.report.quick_matches:
                del self._ranking[game][bisect_left(self._ranking[game], rank)]
            self.free_rooms -= entry.free_rooms

    def _rank(self, entry: PoolMember, report: Report) -> int:
        """Ties go by share, so two people who come to different doors still meet."""
        return self._order * entry.free_rooms * SHARES + report.share

    def _learn_room(self, entry: PoolMember, code: str, room: RoomReport) -> None:
        entry.rooms[code], self._by_code[code] = room, entry
        if room.lonely:
            self._lonely[code] = room
        if room.listing:
            self._listings[room.game, "" in room.listing.names][code] = room.listing
        if room.open_seats:
            entry.reported[room.game, room.open_seats] += 1

    def _forget_room(self, entry: PoolMember, code: str) -> None:
        if room := entry.rooms.pop(code, None):
            self._by_code.pop(code, None)
            self._lonely.pop(code, None)
            if room.listing:
                self._listings[room.game, "" in room.listing.names].pop(code, None)
            if room.open_seats:
                entry.reported[room.game, room.open_seats] -= 1


def _claim(report: Report) -> tuple[bool, int]:
    """A share stays with a server that has rooms, or else with the older."""
    return report.open_rooms > 0, -report.started


def _settle(promises: deque[Promise], before: Report, after: Report, now: float) -> list[Promise]:
    """Take out the oldest promise of its kind for each arrival, and those that nobody came for.

    Nothing marks a player as sent by this door, so one from elsewhere may end a promise early. The
    server then refuses whoever is one too many, and their client asks the door again.
    """
    arrived: Counter[str | None] = Counter({None: after.created - before.created})
    for game, total in after.quick_matches.items():
        arrived[game] = total - before.quick_matches.get(game, 0)
    ended = []
    for _ in range(len(promises)):
        promise = promises.popleft()
        if arrived[kind := promise.game if promise.party else None] > 0:
            arrived[kind] -= 1
        elif promise.until > now:
            promises.append(promise)
            continue
        ended.append(promise)
    return ended
