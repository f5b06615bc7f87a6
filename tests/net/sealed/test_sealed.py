"""Sealed datagrams on the simulated network, with a tap on the wire and bad datagrams put in."""

from collections import Counter
from itertools import pairwise

import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from net import Limits
from net.native import ffi, lib
from net.native.batch import Batch
from net.protocol import wire
from net.sealed.sessions import CONTROL, PATIENCE, PROBE, Sessions
from tests.net.network import Network, Weather
from tests.net.tally import Controls

ELSEWHERE = (99, 0)
"""An address at which no client is."""


class Tap:
    def __init__(self, network):
        self.up, self.down = [], []
        network.tap = lambda packet, at, up: (self.up if up else self.down).append((packet, at))

    def bytes_to(self, address):
        return sum(len(packet) for packet, at in self.down if at == address)


class Insider:
    """A client that has keys, and seals whatever a test wants."""

    def __init__(self, network):
        self.network, self.peer = network, network.stranger().greet()
        self.sessions = Sessions(is_server=False)
        self.sessions.open(self.peer.last(wire.Welcome).keys)

    def seal(self, message):
        self.sessions.outgoing.add(0, message if type(message) is bytes else wire.encode(message))
        self.sessions.seal(datagrams := Batch())
        return datagrams.take()[0][1]

    def send(self, message, source=ELSEWHERE):
        self.network.inject(self.seal(message), source)

    def read(self, packet):
        (datagrams := Batch()).add(0, packet)
        self.sessions.unseal(datagrams, 0)
        return (self.sessions.controls.take() + self.sessions.messages.take())[0][1]


def all_state(network):
    """Return every byte of the sessions and the relays."""
    tables = network.core.sealed.sessions.c, network.simulation.model.c
    return [ffi.buffer(t.rows, t.row_limit * ffi.sizeof(t.rows[0]))[:] for t in tables]


def assert_all_dropped(network, packets):
    tap, counts, before = Tap(network), network.core.counts, all_state(network)
    for source in ((0, 0), ELSEWHERE):
        dropped = counts.dropped_datagrams
        for packet in packets:
            network.inject(packet, source)
        assert counts.dropped_datagrams - dropped == len(packets) > 0
    assert all_state(network) == before
    assert tap.down == []


def held_back(network, player):
    """Return a datagram that the player has sealed, and that has not reached the server."""
    player.session.send_latest(wire.encode(wire.Ping(7)))
    player.session._sealed.seal(datagrams := Batch())
    return datagrams.take()[0][1]


def assert_plays(network, player):
    presses = network.truth(player, "presses")
    player.feed(Controls(press=1))
    network.run(1)
    assert network.truth(player, "presses") == presses + 1
    assert (player.stats.desyncs, player.stats.reconnects) == (0, 0)


def test_each_ticks_messages_go_sealed_and_show_nothing_on_the_wire(network):
    player, tap = network.seat(), Tap(network)
    streamed = player.end.up.last_reliable, player.end.down.last_reliable
    network.run(2)
    assert len(tap.down) == pytest.approx(80, abs=3)
    assert (player.end.up.last_reliable, player.end.down.last_reliable) == streamed
    assert {packet[0] for packet, _ in tap.up + tap.down} == {lib.BN_TO_SERVER, lib.BN_TO_CLIENT}
    assert len({packet[13:15] for packet, _ in tap.down}) > 70  # In the clear, these never change.


def test_another_library_reads_a_datagram_as_the_manual_describes_it(network):
    insider, tap = Insider(network), Tap(network)
    keys = insider.peer.last(wire.Welcome).keys
    nonce = keys.session.to_bytes(4, "little") + (1).to_bytes(8, "little")
    packet = b"\x08" + nonce + ChaCha20Poly1305(keys.to_server).encrypt(nonce, PROBE, None)
    assert insider.seal(PROBE) == packet
    network.inject(packet, ELSEWHERE)
    ((answer, _),) = tap.down
    assert answer[:13] == b"\x09" + nonce
    assert ChaCha20Poly1305(keys.to_client).decrypt(nonce, answer[13:], None)[:1] == CONTROL


def test_a_datagram_with_any_bit_changed_is_dropped(network):
    player = network.seat()
    packet = held_back(network, player)
    forged = [
        packet[:at] + bytes([packet[at] ^ 1 << bit]) + packet[at + 1 :]
        for at in range(len(packet))
        for bit in range(8)
    ]
    assert_all_dropped(network, forged)
    assert_plays(network, player)


def test_a_datagram_of_any_other_length_is_dropped(network):
    player = network.seat()
    packet = held_back(network, player)
    longer = [packet + bytes(more) for more in (1, 16, 1200, 2000)]
    assert_all_dropped(network, [packet[:size] for size in range(len(packet))] + longer)
    assert_plays(network, player)


def test_replayed_and_reflected_datagrams_are_dropped(network):
    tap = Tap(network)
    player = network.seat()
    network.run(2)
    turned = [bytes([lib.BN_TO_SERVER]) + packet[1:] for packet, _ in tap.down]
    assert_all_dropped(network, [packet for packet, _ in tap.up + tap.down] + turned)
    assert_plays(network, player)


def test_a_client_drops_its_own_datagrams_and_the_servers_old_ones(network):
    tap = Tap(network)
    player = network.seat(Weather(lag=0))
    player.poll(player.clock_offset + network.now)
    turned = [bytes([lib.BN_TO_CLIENT]) + packet[1:] for packet, _ in tap.up]
    packets = [packet for packet, _ in tap.up + tap.down[:-1]] + turned
    datagrams = Batch()
    for packet in packets:
        datagrams.add(0, packet)
    assert player.session._sealed.unseal(datagrams, 0) == len(packets)


def test_datagrams_of_an_ended_session_do_not_reach_the_one_that_takes_its_row(network):
    player = network.seat()
    old = [held_back(network, player) for _ in range(3)]
    player.lose_session()
    network.until(lambda: player.stats.reconnects)
    network.run(1)
    network.seat()
    assert sorted(network.core.sealed.by_row) == [0, 1]
    assert_all_dropped(network, old)


def test_one_session_cannot_speak_under_anothers_id(network):
    player, insider = network.seat(), Insider(network)
    for _ in range(500):
        packet = insider.seal(wire.Quit())
    assert_all_dropped(network, [held_back(network, player)[:5] + packet[5:]])


def test_reordered_datagrams_count_once_inside_the_window_and_move_no_address(network):
    insider, counts = Insider(network), network.core.counts
    packets = [insider.seal(PROBE) for _ in range(100)]
    tap = Tap(network)
    network.inject(packets[-1], (50, 0))
    for packet in packets[-lib.BN_WINDOW : -1]:
        network.inject(packet, ELSEWHERE)
    assert {at for _, at in tap.down} == {(50, 0)}
    assert_all_dropped(network, packets)
    assert counts.peer_errors == 0


def test_twins_in_one_batch_count_once(network):
    insider, datagrams = Insider(network), Batch()
    packet = insider.seal(wire.Say("hello"))
    for _ in range(3):
        datagrams.add(0, packet)
    network.core.receive_datagrams(datagrams, network.now)
    assert network.core.counts.dropped_datagrams == 2
    assert sum(type(message) is wire.Refused for message in insider.peer.heard) == 1


def test_no_key_is_used_twice_with_one_nonce(network, monkeypatch):
    keys, start = [], network.core.sealed.sessions.open
    monkeypatch.setattr(
        network.core.sealed.sessions, "open", lambda k: (keys.append(k), start(k))[1]
    )
    tap = Tap(network)
    players = [network.seat(Weather(loss=0.1)) for _ in range(2)]
    for player in players * 2:
        player.weather.port += 1
        network.run(1)
        player.end.cut()
        network.run(1)
        player.lose_session()
        network.run(2)
    assert len({key for each in keys for key in (each.to_server, each.to_client)}) == 12
    assert max(Counter(packet[:13] for packet, _ in tap.up + tap.down).values()) == 1


def test_a_counter_that_has_run_out_seals_nothing_more(network):
    player, tap = network.seat(), Tap(network)
    network.core.sealed.sessions.c.rows[0].sent = 2**64 - 3
    network.run(3 * PATIENCE)
    counters = [int.from_bytes(packet[5:13], "little") for packet, _ in tap.down]
    assert counters == [2**64 - 2, 2**64 - 1]
    assert_plays(network, player)


def test_an_unproven_address_gets_at_most_three_times_what_came_from_it(network):
    insider, tap = Insider(network), Tap(network)
    insider.peer.say(wire.Quick())
    for _ in range(8):
        insider.send(wire.Ping(1))
        insider.send(CONTROL + b"a guess!")
        network.run(0.4)
        assert 0 < tap.bytes_to(ELSEWHERE) <= 3 * sum(len(packet) for packet, _ in tap.up)
    assert not network.core.sealed.sessions.c.rows[0].proven


def test_a_challenge_proves_only_the_address_that_it_was_sent_to(network):
    insider, tap = Insider(network), Tap(network)
    session = network.core.sealed.sessions.c.rows[0]
    insider.send(PROBE, (50, 0))
    insider.send(insider.read(tap.down[-1][0]), ELSEWHERE)
    assert not session.proven
    insider.send(insider.read(tap.down[-1][0]), ELSEWHERE)
    assert session.proven


def test_a_port_may_change_any_number_of_times_at_no_cost_in_inputs(network):
    player = network.seat()
    late = player.stats.late_inputs
    for _ in range(10):
        player.weather.port += 1
        assert_plays(network, player)
    assert player.stats.late_inputs == late


@pytest.mark.parametrize("way", ["up", "down"])
def test_where_sealed_datagrams_are_filtered_play_goes_on_by_websocket_and_comes_back(network, way):
    player = network.seat(Weather(blocks_sealed=way))
    for blocked, then in pairwise([way, "", way, ""]):
        assert player.stats.transport == ("websocket" if blocked else "udp")
        assert_plays(network, player)
        player.weather.blocks_sealed = then
        network.run(4 * PATIENCE)


@pytest.mark.parametrize("message", [PROBE, wire.Ping(1), wire.Inputs(1, 1, 0, 1, b"")])
def test_sealed_messages_count_against_the_same_rate_as_the_others(message):
    network = Network(limits=Limits(message_burst=50))
    insider = Insider(network)
    insider.peer.say(wire.Quick())
    for _ in range(25):
        insider.peer.say(wire.Ping(1))
    for _ in range(20):
        insider.send(message)
    assert not insider.peer.closed
    for _ in range(10):
        insider.send(message)
    assert insider.peer.last(wire.Bye).reason == "more than 200 messages a second"


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (wire.Inputs(1, 1, 999, 1, b""), "never sent"),
        (wire.Inputs(1, 1, 0, 1, b"x"), "wrong size"),
        (wire.Inputs(1, 1, 0, 1, bytes([99, 0, 0, 0, 0, 0])), "out of range"),
        (b"\x96\x01rubbish", "malformed"),
    ],
)
def test_a_bad_message_drops_its_sender_though_it_is_sealed(network, message, reason):
    insider = Insider(network)
    insider.peer.say(wire.Quick())
    insider.send(message)
    network.run(0.1)
    assert reason in insider.peer.last(wire.Bye).reason
    assert network.core.sealed.by_row == {}
