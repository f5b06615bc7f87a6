"""Names, the bench, the host's powers and a change of game, on the simulated network."""

import logging
from dataclasses import replace
from itertools import pairwise

import pytest

from games.pong import PONG
from net import Limits, NetError
from net.protocol import wire
from net.server.room_requests import BAR_TIME
from net.server.waiting_room import RESULT_TIME
from tests.net.network import Network, ServerEnd, Weather, hello
from tests.net.server.test_waiting_room import DUEL, refusal, status
from tests.net.tally import Controls, Walker

GAMES = [DUEL, PONG]


@pytest.fixture(autouse=True)
def _no_countdown(monkeypatch):
    monkeypatch.setattr("net.server.waiting_room.COUNTDOWN", 0.1)


@pytest.fixture
def network():
    return Network(*GAMES)


def come(network, name, **options):
    return network.connect(Weather(lag=0.02), name=name, votes=True, fps=20, **options)


def gather(network, names, **options):
    """Return the people of a new waiting room. DUEL seats three, and the third always wins."""
    people = []
    for name in names:
        people.append(person := come(network, name, **{"games": GAMES} | options))
        person.join(people[0].room, wait=True) if people[1:] else person.create_room(public=True)
        network.until(lambda: people[-1].me)
    network.run(0.1)
    return people


def bench(client):
    return "".join(p.name for p in sorted(client.people, key=lambda p: p.bench) if p.bench)


def play(network, people):
    for each in people:
        if each.me.plays_next:
            each.waiting_room.set_ready(True)
    network.until(lambda: status(people[0]).stage == "playing")
    network.until(lambda: all(status(each).stage == "voting" for each in people))


def test_a_new_name_reaches_the_room_and_outlasts_a_reconnect(network):
    ada, bo = gather(network, "AB")
    bo.rename(" Bo\x1b ")
    network.until(lambda: ada.names == ["A", "Bo", ""])
    bo.lose_session()
    network.until(lambda: bo.stats.reconnects and bo.status == "playing")
    assert (bo.name, ada.names[1]) == ("Bo", "Bo")
    with pytest.raises(NetError, match="at most 20"):
        bo.rename("n" * 21)


@pytest.mark.parametrize(
    ("rotation", "line_ups"), [("winner", ["DEC", "ABC"]), ("rotate", ["DEC", "BEA"])]
)
def test_the_bench_takes_turns(network, rotation, line_ups):
    people = ada, *_ = gather(network, "ABCDE")
    ada.waiting_room.set_rotation(rotation)
    assert bench(ada) == "DE"
    for before, line_up in pairwise(["ABC", *line_ups]):
        play(network, people)
        assert "".join(ada.names) == before
        assert {each.name for each in ada.people if each.plays_next} == set(line_up)
    network.run(RESULT_TIME + 0.2)
    assert ("".join(ada.names), status(ada).series) == (line_ups[-1], [])
    assert [each.wins for each in ada.people] == [0, 0, 2, 0, 0]
    assert ada.me.hosts
    assert [each.stats.desyncs for each in people] == [0] * 5


def test_a_free_seat_goes_to_the_first_on_the_bench_who_is_there(network):
    ada, bo, _, dee, eve = gather(network, "ABCDE")
    dee.waiting_room.set_ready(True)
    assert "no vote" in refusal(network, dee)
    dee.stall(7)
    network.until(lambda: ada.people[3].away)
    bo.leave()
    network.until(lambda: eve.seat == 1)
    network.until(lambda: not ada.people[2].away)
    assert (bench(ada), dee.me.bench) == ("D", 1)


def test_a_hosted_server_sends_a_quick_match_to_the_host_or_says_why_not(network):
    network.core.lobby.hosted = True
    late = come(network, "Z", game=PONG, games=GAMES)
    late.quick_match()
    assert "no public room" in refusal(network, late)
    ada, *_ = gather(network, "ABC")
    late.quick_match()
    assert "is full; you can spectate, or wait" in refusal(network, late)
    assert (late.obstacle.kind, [*network.core.lobby.rooms]) == ("full", [ada.room])
    late.join(late.obstacle.room, wait=True)
    network.until(lambda: late.status == "playing")
    assert (late.game, bench(ada)) == (DUEL, "Z")


def test_a_client_changes_to_the_game_that_a_server_has():
    network = Network(PONG)
    guest = come(network, "A", game=DUEL, games=GAMES)
    guest.list_rooms()
    guest.quick_match()
    network.until(lambda: guest.status == "playing" and guest.rooms is not None)
    assert (guest.game, guest.names, len(network.core.lobby.guests)) == (PONG, ["A", ""], 1)


def test_only_the_host_has_its_powers_and_none_over_an_earlier_host(network):
    ada, bo, cy = gather(network, "ABC")
    for power, argument in [
        ("remove", cy.me),
        ("set_password", "x"),
        ("change_game", "pong"),
        ("set_rotation", "rotate"),
    ]:
        getattr(bo.waiting_room, power)(argument)
        assert "only the host" in refusal(network, bo)
    ada.stall(7)
    network.until(lambda: bo.me.hosts)
    bo.waiting_room.remove(ada.me)
    assert "after them" in refusal(network, bo)
    network.until(lambda: bo.people[0].hosts)


def test_a_host_who_leaves_and_comes_back_is_host_again_and_needs_no_password(network):
    def after(*steps):
        for step in steps:
            step()
            network.run(0.5)
        return "".join(each.name for each in dee.people), [p.name for p in dee.people if p.hosts]

    ada, bo, cy, dee = gather(network, "ABCD")
    room = ada.room
    assert after(cy.leave, lambda: cy.join(room, wait=True)) == ("ABDC", ["A"])
    assert after(ada.leave, bo.leave) == ("DC", ["D"])
    after(lambda: dee.waiting_room.set_password("x"), lambda: dee.waiting_room.change_game("pong"))
    assert after(lambda: ada.join(room, wait=True)) == ("ADC", ["A"])
    bo.join(room, wait=True)
    assert "password" in refusal(network, bo), "Bo only stood in"


def test_someone_who_is_removed_stays_out_for_a_while(network, monkeypatch):
    (ada,) = gather(network, "A")
    monkeypatch.setattr(ServerEnd, "address", "192.0.2.7")
    eve = network.seat(room=ada.room)
    ada.waiting_room.remove(eve.me)
    network.until(lambda: eve.status == "closed" and len(ada.people) == 1)
    assert eve.reason == f"the host has removed you from room {ada.room}"
    (again := come(network, "Not Eve")).join(ada.room, spectate=True)
    assert "removed you" in refusal(network, again)
    assert network.seat().room != ada.room, "a quick match is no way back in"
    network.room_of(ada).barred["192.0.2.7"] -= BAR_TIME
    again.join(ada.room)
    network.until(lambda: again.status == "playing")


def test_a_rooms_password_keeps_newcomers_out_and_is_told_to_nobody(caplog):
    caplog.set_level(logging.DEBUG)
    network = Network(*GAMES, limits=Limits(password_burst=2, password_rate=0.5))
    ada, bo = gather(network, "AB")
    ada.waiting_room.set_password("sésame")
    network.until(lambda: status(bo).has_password)
    bo.lose_session()
    eve = come(network, "E")
    eve.list_rooms()
    for given, why in [(None, "needs a"), ("a", "wrong"), ("b", "wrong"), ("sésame", "too many")]:
        eve.join(ada.room, password=given)
        assert why in refusal(network, eve)
        assert eve.obstacle == wire.Obstacle("password", ada.room)
    assert eve.rooms == []
    assert network.seat().room != ada.room
    friend = network.stranger().greet(password="sésame".encode()).say(wire.Join(ada.room))
    assert friend.last(wire.Entered).seat == 2
    assert (bo.status, bo.seat) == ("playing", 1)
    assert "same" not in f"{friend.heard} {caplog.text} {network.room_of(ada)}"


def test_a_servers_password_is_no_wrong_guess_at_a_rooms():
    network = Network(*GAMES, password="server")
    (ada,) = gather(network, "A", password="server")
    ada.waiting_room.set_password("room")
    network.until(lambda: status(ada).has_password)
    (bo := come(network, "B", password="server")).join(ada.room)
    assert refusal(network, bo) == f"room {ada.room} needs a password"


def test_a_token_stands_for_the_invite_to_its_own_guest_alone(network):
    token = network.stranger().greet().say(wire.Quick()).last(wire.Welcome).token
    network.core.admission.invite_key = b"12345678"
    another = network.stranger().say(hello(PONG, token=token))
    assert "needs its invite" in another.last(wire.Bye).reason
    assert network.stranger().greet(token=token).last(wire.Welcome).in_room


def test_a_change_of_game_takes_everyone_along_and_back(network):
    people = ada, bo, _, _ = gather(network, "ABCD")
    code, key = ada.room, ada.match_key
    people.append(network.seat(room=code, spectate=True, name="W", games=GAMES))
    ada.waiting_room.set_password("x")
    network.core.admission.invite_key = b"12345678"  # Nobody here has it, or needs it.
    bo.stall(1)
    bo.lose_session()
    for game, names, waiting in [(PONG, ["A", "B"], "CD"), (DUEL, ["A", "B", "C"], "D")]:
        ada.waiting_room.change_game(game.name)
        network.until(lambda g=game: all(p.game is g and p.status == "playing" for p in people))
        network.run(0.1)
        assert (ada.room, ada.names, bench(ada), ada.spectators[-1]) == (code, names, waiting, "W")
        assert (ada.me.hosts, status(ada).has_password) == (True, True)
        assert ada.match_key != key
        key = ada.match_key
    assert [len(each.rooms) for each in network.core.simulations.values()] == [1, 0]


def test_a_game_does_not_change_under_someone_who_lacks_it_or_in_a_match(network):
    (ada,) = gather(network, "A")
    network.seat(room=ada.room, name="Old")
    for name, why in [("pong", "Old cannot play pong"), ("chess", "no game 'chess'")]:
        ada.waiting_room.change_game(name)
        assert why in refusal(network, ada)
    ada.waiting_room.set_ready(True)
    network.until(lambda: status(ada).stage == "playing")
    ada.waiting_room.change_game("pong")
    assert "between matches" in refusal(network, ada)


def test_a_game_that_cannot_open_leaves_the_room_as_it_was():
    broken = replace(DUEL, name="broken", setup=lambda world, matches: 1 / 0)
    network = Network(DUEL, broken)
    (ada,) = gather(network, "A", games=[broken])
    ada.waiting_room.change_game("broken")
    assert "an error in the rules of broken" in refusal(network, ada)
    assert (ada.status, ada.game) == ("playing", DUEL)


@pytest.mark.parametrize("first_watches", [False, True])
def test_a_second_player_at_a_machine_sees_their_moves_at_once(network, first_watches):
    host = network.seat()
    first = network.seat(Weather(lag=0.4), room=host.room, spectate=first_watches)
    second = network.connect(first.weather)
    second.stall(60)  # The first client polls it.
    first._add_partner(second)
    network.run(4)
    second.feed(Controls(turn=1))
    network.run(0.1)
    assert first.world.grid(Walker)[0].turned[0, second.seat] > 0 == network.truth(second, "turned")
    first.leave()
    network.until(lambda: len(host.people) == 1)
    assert (second.status, first.stats.desyncs) == ("closed", 0)


def test_a_second_player_stays_until_a_broadcasts_first_state_comes():
    network = Network(PONG)
    first = network.seat(fps=1000)
    second = network.connect(first.weather)
    second.stall(60)  # The first client polls it.
    first._add_partner(second)
    network.until(lambda: second.status == "playing", 2)
    assert first.partners == [second]


def test_the_first_player_hears_why_the_server_turns_a_second_away():
    network = Network(PONG, limits=Limits(connections_per_address=1))
    first = network.seat()
    second = network.connect(first.weather, name="Bo")
    second.stall(60)  # The first client polls it.
    first._add_partner(second)
    network.until(lambda: not first.partners)
    assert first.refusal == "Bo: the server takes 1 connections from one address"
