"""Placement, with no socket and no clock."""

from collections import Counter
from itertools import permutations
from random import Random

from net import Address
from net.frontdoor.directory import PROMISE_TIME, Directory, PoolMember
from net.frontdoor.messages import Refer, RoomReport
from net.protocol.text import room_code
from net.server.codes import SHARES, in_share, random_code, share_of
from tests.net.frontdoor.doors import public_room, report

KEY = b"key"


def directory_of(*reports, pack=False):
    directory = Directory({"tally": 3, "pong": 2}, KEY, pack=pack)
    entries = [PoolMember(Address("server", port)) for port in range(1, len(reports) + 1)]
    for entry, each in zip(entries, reports, strict=True):
        assert directory.update(entry, each, 0) is None
    return directory, *entries


def test_a_code_shows_its_share_only_to_those_with_the_key():
    dice = Random(1)
    for share in range(SHARES):
        code = in_share(random_code(dice.randbytes), share, KEY)
        assert (room_code(code), share_of(code, KEY)) == (code, share)
    beginnings = {in_share(random_code(dice.randbytes), 7, KEY)[:2] for _ in range(1000)}
    assert len(beginnings) > SHARES / 2


def test_those_who_arrive_together_fill_one_room_before_any_report():
    directory, first, second = directory_of(report(1), report(2))
    assert [directory.place("tally", 1, 0) for _ in range(6)] == [first] * 3 + [second] * 3


def test_quick_match_takes_the_fullest_room_that_fits_the_party():
    directory, _, roomy, tight = directory_of(
        report(1),
        report(2, open_rooms=1, rooms=public_room("AAAAA", "Ada", "", "")),
        report(3, open_rooms=10, rooms=public_room("BBBBB", "Bo", "Cy", "")),
    )
    assert directory.place("tally", 2, 0) is roomy
    assert {directory.place("tally", 1, 0), directory.place("tally", 1, 0)} == {roomy, tight}
    assert directory.free_rooms == 19


def test_rooms_are_spread_or_packed_and_never_overbooked():
    for pack, order in [(False, [2, 2, 1, 2, 1, 2]), (True, [1, 1, 2, 2, 2, 2])]:
        directory, *_ = directory_of(report(1, open_rooms=8), report(2, open_rooms=6), pack=pack)
        assert [directory.place("tally", None, 0).address.port for _ in order] == order
        assert directory.place("tally", None, 0) is None


def test_a_promise_ends_when_its_player_arrives_or_never_comes():
    directory, entry = directory_of(report(1))
    for _ in range(3):
        directory.place("tally", None, 0)
    directory.update(entry, report(1, open_rooms=1, created=1), 1)
    assert directory.free_rooms == 7
    directory.update(entry, report(1, open_rooms=1, created=1), PROMISE_TIME)
    assert directory.free_rooms == 9


def test_servers_that_are_retired_closed_or_without_the_game_are_passed_by():
    code = in_share("AAAAA", 1, KEY)
    directory, retired, _, other = directory_of(
        report(1), report(2, accepting=False), report(3, quick_matches={"pong": 0})
    )
    retired.retired = True
    directory.update(retired, report(1, open_rooms=1, rooms=public_room(code, "Ada", "", "")), 0)
    assert directory.place("tally", 1, 0) is None
    assert directory.place("pong", 1, 0) is other
    assert directory.find(code) is retired


def test_a_share_stays_with_the_server_that_has_rooms_and_older_codes_still_lead_home():
    directory, idle = directory_of(report(5))
    busy = PoolMember(Address("busy"))
    loser, order = directory.update(busy, report(5, open_rooms=1, started=9), 0)
    assert (loser, order.old) == (idle, 5)
    assert directory.find(in_share("AAAAA", 5, KEY)) is busy
    old = in_share("BBBBB", 5, KEY)
    directory.update(idle, report(order.new, rooms={old: RoomReport("tally", None, 0)}), 0)
    assert directory.find(old) is directory.find(in_share("AAAAA", order.new, KEY)) is idle
    assert directory.listings("tally", 10) == []


def test_the_list_has_free_seats_first_and_forgets_a_lost_server():
    directory, full, _ = directory_of(
        report(1, rooms=public_room("AAAAA", "Ada", "Bo", "Cy")),
        report(2, rooms=public_room("BBBBB", "Di", "", "")),
    )
    assert [room.code for room in directory.listings("tally", 10)] == ["BBBBB", "AAAAA"]
    directory.forget(full)
    assert [room.code for room in directory.listings("tally", 10)] == ["BBBBB"]


def test_the_indexes_agree_with_the_entries_whatever_happens():
    dice = Random(2)
    directory, *entries = directory_of(*map(report, range(1, 7)), pack=True)
    granted = Counter()
    for step in range(3000):
        share, now = dice.randrange(1, 7), step / 10
        entry, choice = entries[share - 1], dice.random()
        if choice < 0.5:
            free, party = directory.free_rooms, dice.choice([None, 1, 2])
            assert directory.place("tally", party, now) or not free
        elif choice < 0.95:
            granted[share] += dice.randrange(2)
            code = in_share(dice.choice(["AAAAA", "BBBBB"]), share, KEY)
            rooms = dice.choice(
                [{code: None}, public_room(code, "Ada", dice.choice(["", "B"]), "")]
            )
            figures = {"open_rooms": dice.randrange(12), "accepting": dice.random() < 0.8}
            directory.update(
                entry, report(share, rooms=rooms, quick=granted[share], **figures), now
            )
        else:
            directory.forget(entry)
        assert directory.free_rooms == sum(max(0, each.free_rooms) for each in entries)
        assert directory.promised.total() == sum(len(each.promises) for each in entries)
        assert len(directory.listings("tally", 100)) == sum(len(each.rooms) for each in entries)


def test_one_who_seeks_another_opponent_is_sent_whoever_waits_before_the_one_they_left():
    for left, seeker, third in permutations(["AAAAA", "BBBBB", "CCCCC"]):
        lonely = {"game": "pong", "listing": None, "open_seats": 1, "lonely": True, "follows": True}
        parted = {left: RoomReport(**lonely), seeker: RoomReport(**lonely, seeking=True)}
        reports = report(1, rooms=parted), report(2, rooms={third: RoomReport(**lonely)})
        directory, _, other = directory_of(*reports)
        assert directory.referrals() == []
        assert directory.referrals() == [(other, Refer(third, seeker))]
