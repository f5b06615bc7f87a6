from dataclasses import replace

import pytest

from ecs import BOT, EMPTY, PERSON
from net import Limits, NetError
from tests.net.network import Network, Weather
from tests.net.tally import TALLY, Controls


def occupants(network, row=0):
    return network.simulation.world.grid(Controls)[0].occupant[row].tolist()


def test_one_person_starts_at_once_among_bots_and_a_newcomer_takes_a_bots_seat(network):
    first = network.seat(name="Ada")
    assert occupants(network) == [PERSON, BOT, BOT]
    second = network.seat(name="Bo")
    assert (second.room, second.seat, first.names) == (first.room, 1, ["Ada", "Bo", ""])
    assert occupants(network) == [PERSON, PERSON + 1, BOT]


def test_a_game_that_waits_sees_empty_seats():
    network = Network(replace(TALLY, empty_seat="wait"))
    network.seat()
    assert occupants(network) == [PERSON, EMPTY, EMPTY]


def test_quick_match_fills_a_room_before_it_opens_the_next(network):
    players = [network.seat() for _ in range(4)]
    assert [player.room == players[0].room for player in players] == [True, True, True, False]
    party = network.connect()
    party.quick_match(party=3)
    network.run(1)
    assert party.room not in (None, players[0].room, players[3].room)


def test_a_private_room_is_reached_by_its_code_alone(network):
    host = network.connect()
    host.create_room()
    public = network.seat(name="Ada")
    public.list_rooms()
    guest = network.seat(room=f" {host.room.lower()} ")
    assert guest.room == host.room != public.room
    assert [(room.code, room.names) for room in public.rooms] == [(public.room, ["Ada", "", ""])]


def test_a_refused_request_leaves_the_player_where_they_were(network):
    full = [network.seat() for _ in range(3)][-1].room
    player = network.seat()
    home = player.room
    for code, why in [
        (full, f"room {full} is full; you can spectate, or wait"),
        ("AAAA1", "no room AAAA1"),
    ]:
        player.join(code)
        network.run(0.5)
        assert why in player.refusal
        assert (player.status, player.room) == ("playing", home)


def test_a_room_of_another_game_says_which():
    other = replace(TALLY, name="other")
    network = Network(TALLY, other)
    player = network.connect(game=other)
    player.join(network.seat().room)
    network.run(1)
    assert player.refusal.endswith("plays tally, not other")


def test_a_spectator_can_take_a_seat_and_a_player_can_stand_up(network):
    player = network.seat(name="Ada")
    for spectate, seat, watching in [(True, None, ["Ada"]), (False, 0, []), (False, 0, [])]:
        player.join(player.room, spectate=spectate)
        network.run(1)
        assert (player.status, player.seat, player.spectators) == ("playing", seat, watching)


def test_rooms_spectators_and_connections_are_limited():
    network = Network(limits=Limits(rooms=1, spectators=1, connections=3, address_share=1))
    host = network.seat()
    network.seat(room=host.room, spectate=True)
    third = network.connect()
    third.create_room()
    network.run(1)
    assert third.refusal == "the server is full: all 1 rooms are in use"
    third.join(host.room, spectate=True)
    fourth = network.connect()
    network.run(1)
    assert third.refusal.endswith("has its 1 spectators")
    assert (fourth.status, fourth.reason) == (
        "closed",
        "the server is full: it takes 3 connections",
    )


def test_leaving_frees_the_seat_at_once_and_the_last_to_go_closes_the_room(network):
    stays, leaves, quits = (network.seat(name=name) for name in "ABC")
    leaves.leave()
    quits.close()
    network.run(1)
    assert (stays.names, leaves.status, leaves.room) == (["A", "", ""], "lobby", None)
    stays.leave()
    network.run(10)
    assert (len(network.simulation.world.matches), stays.status) == (0, "lobby")
    assert stays.stats.reconnects == 0


def test_leaving_before_the_answer_comes_leaves(network):
    player = network.connect()
    network.run(0.5)
    player.quick_match()
    player.leave()
    network.run(1)
    assert (player.status, player.room, network.core.lobby.rooms) == ("lobby", None, {})


def test_nothing_is_left_of_a_player_who_never_returns():
    network = Network(limits=Limits(seat_hold=3))
    player = network.seat()
    player.stall(12)
    network.run(7)
    lobby = network.core.lobby
    assert len(lobby.rooms) == 1
    network.run(2)
    assert (lobby.rooms, lobby.guests, network.core.peers) == ({}, {}, {})
    network.run(5)
    assert (player.status, player.room) == ("lobby", None)
    assert "there is no room" in player.refusal


def test_chat_reaches_the_room_alone_and_stays_text(network):
    player, outsider = network.seat(name="\x1b[31m<b>Zoë\u202e"), network.connect()
    watcher = network.seat(room=player.room, spectate=True)
    player.say("good\r\ngame \x07👩\u200d🚀")
    outsider.say("hello?")
    network.run(1)
    assert list(watcher.chat) == list(player.chat) == [(1, "[31m<b>Zoë", "good game 👩\u200d🚀")]
    assert (list(outsider.chat), outsider.refusal) == ([], "chat is for those in a room")


def test_chat_is_limited_in_rate(network):
    player = network.seat()
    for number in range(9):
        player.say(str(number))
    network.run(0.5)
    assert [line.text for line in player.chat] == list("01234")
    assert (player.status, player.refusal) == ("playing", "too much at once; wait a moment")


def test_the_client_refuses_what_is_too_long_before_it_is_sent(network):
    with pytest.raises(NetError, match="a name has at most 20 characters; this one has 21"):
        network.connect(name="n" * 21)
    with pytest.raises(NetError, match="at most 200"):
        network.connect().say("x" * 201)
    with pytest.raises(NetError, match="not a room code"):
        network.connect().join("../x")


@pytest.mark.parametrize(
    ("given", "reason"),
    [("sésame", ""), ("x", "wrong password"), (None, "this server needs a password")],
)
def test_a_password_is_checked_at_the_handshake(given, reason):
    network = Network(password="sésame")
    player = network.connect(password=given)
    network.run(1)
    assert (player.status, player.reason) == ("closed" if reason else "lobby", reason)


def test_the_round_trip_is_known_in_the_lobby(network):
    player = network.connect(Weather(lag=0.4))
    network.run(2)
    assert player.stats.round_trip == pytest.approx(0.41, abs=0.015)
