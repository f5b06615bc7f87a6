"""Waiting rooms and pairing, behind a door with two servers."""

from games.pong import PONG
from net import Client
from net.frontdoor.messages import Refer
from tests.net.frontdoor.doors import port_of, seated
from tests.net.loopback import play, poll_until


def test_friends_gather_in_a_waiting_room_and_start_together(backend, door, enter, monkeypatch):
    monkeypatch.setattr("net.server.waiting_room.COUNTDOWN", 0)
    front = door(backend(), backend())
    host = seated(enter(front, name="Ada", votes=True))
    friend = seated(enter(front, "join", host.room, name="Bo", votes=True), host)
    friend.waiting_room.take_seat(2)
    poll_until(lambda: host.names == ["Ada", "", "Bo"], host, friend)
    assert (host.waiting_room.status.stage, host.waiting_room.status.host) == ("waiting", 0)
    for each in (host, friend):
        each.waiting_room.set_ready(True)
    poll_until(lambda: host.match_key == friend.match_key == (host.room, 1, "tally"), host, friend)
    play(host, friend)
    assert (friend.seat, friend.stats.desyncs) == (2, 0)


def test_two_who_wait_on_different_servers_are_brought_together(backend, door, cleanup):
    pair = backend(), backend()
    front = door(*pair)
    first, second = (
        cleanup(Client(PONG, front.server.local_address, name=name)) for name in ("Ada", "Bo")
    )
    for each in (first, second):
        each.create_room(public=True)
        seated(each)
    assert port_of(first) != port_of(second)
    poll_until(lambda: sorted(first.names) == sorted(second.names) == ["Ada", "Bo"], first, second)
    poll_until(lambda: sum(len(each.core.lobby.rooms) for each in pair) == 1, first, second)


def test_a_room_behind_a_door_changes_its_game_and_gives_a_killed_guest_their_seat(
    backend, door, enter
):
    front = door(backend(), backend())
    host = seated(enter(front, name="Ada", votes=True, games=[PONG]))
    host.waiting_room.change_game("pong")
    poll_until(lambda: host.game is PONG and host.status == "playing", host)
    for _ in range(2):
        friend = seated(enter(front, "join", host.room, name="Bo", games=[PONG]), host)
        poll_until(lambda bo=friend: bo.me, host, friend)
        assert (friend.game, friend.names) == (PONG, ["Ada", "Bo"])
        friend._seats.release(void=False)


def test_a_host_who_goes_back_to_the_door_and_returns_is_host_again(backend, door, enter):
    front = door(backend())
    host = seated(enter(front, name="Ada", votes=True))
    friend = seated(enter(front, "join", host.room, name="Bo", votes=True), host)
    host.leave()
    poll_until(lambda: friend.me and friend.me.hosts, host, friend)
    host.join(friend.room)
    poll_until(lambda: host.me, host, friend)
    assert host.me.hosts


def test_two_at_one_machine_follow_a_referral_together(backend, door, enter):
    servers = backend(), backend()
    first = enter(front := door(*servers))
    second = seated(first).add_player("Bo")
    poll_until(lambda: second.me, first)
    stranger = enter(front)
    assert port_of(seated(stranger, first)) != port_of(first)
    (its,) = (each for each in servers if each.server.port == port_of(first))
    its.on_loop(lambda now: its.backend.obey(None, Refer(first.room, stranger.room), now))
    poll_until(lambda: all(stranger.names) and first.room == second.room, first, stranger)
    assert (first.partners, first.room) == ([second], stranger.room)
