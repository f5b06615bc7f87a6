"""The server trusts no client."""

import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack

from net import Limits, NetError
from net.protocol import wire
from tests.net.network import Network
from tests.net.tally import Controls, Walker


def controls(steer=0, press=0, turn=0.0):
    return struct.pack("<bBf", steer, press, turn)


def seated(network):
    return network.stranger().greet().say(wire.Quick())


def inputs(network, data, ahead=1, **changes):
    tick = network.simulation.rooms[0].tick
    fields = {"epoch": 1, "sequence": 1, "ack": tick, "newest": tick + ahead, "controls": data}
    return wire.Inputs(**fields | changes)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"protocol": 9}, "the server speaks protocol version 2, and the client 9"),
        ({"rules": 4}, "the server has rules version 3 of tally, and the client 4"),
        ({"layout": 1}, "its orders, controls, seats or tick rate differ"),
        ({"digest": ""}, "both sides have rules version 3 of tally, but its rules differ"),
        ({"game": "chess"}, "the server has no game 'chess'; it has: tally"),
        ({"name": "n" * 21}, "a name has at most 20 characters"),
    ],
)
def test_a_wrong_greeting_is_refused_with_its_cause(network, changes, reason):
    peer = network.stranger().greet(**changes)
    assert reason in peer.last(wire.Bye).reason
    assert (peer.closed, network.core.lobby.guests) == (True, {})


def test_a_greeting_of_any_later_form_is_told_both_versions(network):
    peer = network.stranger().say(msgpack.encode([0, 3, {"new": [1]}]))
    assert "version 2, and the client 3" in peer.last(wire.Bye).reason


MISDEEDS = {
    "rubbish": (lambda n: b"\xc1rubbish", "malformed"),
    "nothing": (lambda n: b"", "malformed"),
    "a server's message": (lambda n: wire.Left(), "malformed"),
    "oversized": (lambda n: bytes(2049), "over 2048 bytes"),
    "half a record": (lambda n: inputs(n, b"abc"), "wrong size"),
    "too much stick": (lambda n: inputs(n, controls(steer=5)), "out of range"),
    "a double click": (lambda n: inputs(n, controls(press=2)), "out of range"),
    "not a number": (lambda n: inputs(n, controls(turn=float("nan"))), "out of range"),
    "late and NaN": (lambda n: inputs(n, controls(0, 1, float("nan")) * 3), "out of range"),
    "a false ack": (lambda n: inputs(n, b"", ack=10**6), "never sent"),
    "a false epoch": (lambda n: inputs(n, b"", epoch=2), "never sent"),
}


@pytest.mark.parametrize(("misdeed", "reason"), MISDEEDS.values(), ids=MISDEEDS)
def test_a_misbehaving_peer_is_dropped_with_a_reason_and_the_room_plays_on(
    network, misdeed, reason
):
    honest = network.seat()
    peer = seated(network)
    peer.say(misdeed(network))
    network.run(1)
    assert reason in peer.last(wire.Bye).reason
    assert peer.closed
    assert (honest.status, honest.stats.desyncs, honest.stats.late_inputs) == ("playing", 0, 0)
    assert network.simulation.world.grid(Walker)[0].turned[0, 1] == 0


def test_a_flood_is_dropped(network):
    peer = seated(network)
    for number in range(600):
        peer.say(wire.Ping(number))
    assert peer.last(wire.Bye).reason == "more than 200 messages a second"


def test_a_spectator_cannot_play(network):
    peer = network.stranger().greet().say(wire.Join(network.seat().room, spectate=True))
    peer.say(inputs(network, controls(press=1)))
    assert "spectator" in peer.last(wire.Bye).reason


def test_inputs_move_only_the_senders_seat_and_each_tick_is_taken_once(network):
    network.seat()
    peer = seated(network)
    peer.say(inputs(network, controls(turn=1)))
    peer.say(inputs(network, controls(turn=50), sequence=2))
    network.run(0.5)
    assert network.simulation.world.grid(Walker)[0].turned.tolist() == [[0, 1, 0]]


@pytest.mark.parametrize("ahead", [21, 2**61, -21])
def test_inputs_outside_the_window_are_not_kept(network, ahead):
    network.seat()
    peer = seated(network)
    peer.say(inputs(network, controls(press=1), ahead))
    network.run(1)
    assert network.simulation.world.grid(Walker)[0].presses[0, 1] == 0


def test_asking_for_the_state_again_and_again_gets_it_once_a_second(network):
    peer = seated(network)
    for number in range(100):
        peer.say(wire.Heal()).say(inputs(network, b"", sequence=number + 1))
        network.run(0.025)
    assert sum(isinstance(message, wire.State) for message in peer.heard) == 1 + 3


def test_a_token_is_never_shown_to_others_and_a_wrong_one_gets_no_seat(network):
    player = network.seat()
    peer = network.stranger().greet(token="0" * 32).say(wire.Quick()).say(wire.ListRooms())
    network.run(0.5)
    assert not peer.last(wire.Welcome).in_room
    assert player._router.session.token not in repr(peer.heard)


def test_chat_from_a_changed_client_is_cleaned_or_refused(network):
    peer = seated(network).say(wire.Say("a\x1b[2J\nb")).say(wire.Say("x" * 201))
    assert peer.last(wire.Said).text == "a[2J b"
    assert "at most 200" in peer.last(wire.Refused).reason


def test_a_limit_must_be_positive():
    with pytest.raises(NetError, match="silence"):
        Limits(silence=0)


NUMBERS = st.integers(0, 30) | st.integers(0, 2**62 - 1)
MESSAGES = st.one_of(
    st.builds(
        wire.Inputs,
        st.integers(0, 2),
        NUMBERS,
        st.just(0),
        NUMBERS,
        st.binary(min_size=12, max_size=12),
    ),
    st.builds(
        wire.Inputs, st.just(1), NUMBERS, st.just(0), NUMBERS, st.just(controls(1, 1, 99) * 4)
    ),
    st.builds(wire.Join, st.just("own") | st.text(max_size=6), st.booleans()),
    st.builds(wire.Say, st.text()),
    st.sampled_from([wire.Quick(), wire.Create(), wire.Leave(), wire.Heal(), wire.ListRooms()]),
    st.sampled_from([wire.Quit(), "again"]),
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 1), MESSAGES), max_size=25))
def test_no_run_of_well_formed_messages_breaks_the_server(script):
    network = Network(limits=Limits(seat_hold=0.1))
    peers, lobby = [seated(network), seated(network)], network.core.lobby
    for who, message in script:
        if message == "again":
            peers[who] = network.stranger().greet(token=peers[who].last(wire.Welcome).token)
        elif isinstance(message, wire.Join) and message.code == "own":
            peers[who].say(wire.Join(next(iter(lobby.rooms), "AAAAA"), message.spectate))
        else:
            peers[who].say(message)
        network.run(0.03)
        placed = [guest for room in lobby.rooms.values() for guest in room.guests]
        assert sorted(map(id, placed)) == sorted(id(g) for g in lobby.guests.values() if g.room)
        assert len(lobby.rooms) == len(network.simulation.world.matches)
        if lobby.rooms:
            network.simulation.world.grid(Controls)[0].check()
    network.core.close("done", network.now)
    assert (lobby.rooms, lobby.guests) == ({}, {})


def test_a_flood_of_desyncs_does_not_flood_the_log(network, caplog):
    peer = seated(network).say(wire.Heal())
    assert not caplog.messages
    for tick in range(50):
        peer.say(wire.Heal(tick))
    assert sum(line.startswith("desync ") for line in caplog.messages) == 4
