"""Waiting rooms and pairing, behind a door with two servers."""

from games.pong import PONG
from net import Client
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
