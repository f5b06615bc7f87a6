"""A session outlives its WebSocket, on the simulated network."""

from ipaddress import ip_network

import pytest

from games.pong import PONG
from net.client.session import RECONNECT_TIME
from net.protocol import wire
from net.protocol.handshake import CONNECT_TIMEOUT
from net.protocol.resend import ResendLog
from tests.net.network import ClientEnd, Network, Weather
from tests.net.tally import RATE, Controls

MISHAPS = {
    "reset": lambda player: player.end.cut(reset=True),
    "lost at the client": lambda player: player.end.cut(),
    "a new address": lambda player: player.sockets.move(),
}


def refuse_dials(player):
    def refused(first, now):
        (end := ClientEnd(player.network, player.weather, [])).cut()
        return end

    player.sockets.dial = refused


@pytest.mark.parametrize("mishap", MISHAPS.values(), ids=MISHAPS)
def test_play_goes_on_within_a_second_and_each_line_of_chat_arrives_once(network, mishap):
    friend, player = network.seat(), network.seat()
    seen, epoch = set(), player._model._epoch
    player.each_frame = lambda: seen.add((player.status, *friend.away))
    for number in range(4):
        player.say(f"out {number}")
        friend.say(f"in {number}")
        network.run(0.03 * number)
        mishap(player)
        player.feed(Controls(press=1))
        network.run(1)
        assert network.room_of(player).tick - player.confirmed_tick < 6
        assert network.truth(player, "presses") == number + 1
    assert (seen, player._model._epoch, player.stats.reconnects) == ({("playing",)}, epoch, 4)
    assert list(player.chat) == list(friend.chat)
    assert len({line.text for line in player.chat}) == len(player.chat) == 8
    assert len(network.core.peers) == 2


def test_a_match_goes_on_for_as_long_as_only_datagrams_get_through(network):
    player = network.seat()
    refuse_dials(player)
    player.end.cut(reset=True)
    player.say("later")
    network.run(RECONNECT_TIME + 5)
    assert (player.status, player.stats.late_inputs, list(player.chat)) == ("playing", 0, [])
    del player.sockets.dial
    network.run(1)
    assert [line.text for line in player.chat] == ["later"]


def test_a_paddle_moves_without_the_websocket():
    player = (network := Network(PONG)).seat()
    refuse_dials(player)
    player.end.cut(reset=True)
    before = network.simulation.model.states.copy()
    player.feed(PONG.input(dy=0.05))
    network.run(0.3)
    assert network.simulation.model.states != before


@pytest.mark.parametrize("who", ["the player", "the host"])
def test_either_end_can_end_a_session_that_has_no_websocket(network, who):
    player, lobby = network.seat(), network.core.lobby
    refuse_dials(player)
    player.end.cut(reset=True)
    network.run(0.2)
    player.close() if who == "the player" else lobby.end_room(network.room_of(player), "out", 0)
    network.run(0.2)
    assert (player.reason, lobby.guests) == ("you left" if who == "the player" else "out", {})


def test_a_session_that_has_missed_too_much_starts_afresh_in_its_seat(network):
    friend, player = network.seat(), network.seat()
    refuse_dials(player)
    player.end.cut(reset=True)
    for _ in range(100):
        network.room_of(friend).tell_peers(lambda peer: peer.notice("news"))
    del player.sockets.dial
    network.run(2)
    assert (player.status, player.seat, player.stats.desyncs) == ("playing", 1, 0)
    assert network.room_of(player).tick - player.confirmed_tick < RATE / 4


def test_resuming_takes_the_token_and_passes_the_bans(network):
    player = network.seat()
    resume = wire.Resume(player.session.keys.session, player.session._log.received)
    guesser = network.stranger().greet(token="0" * 32, attempt=9, resume=resume)
    assert guesser.last(wire.Welcome).received is None
    network.core.admission.bans = [ip_network("192.0.2.1")]
    banned = type("Banned", (type(guesser),), {"address": "192.0.2.1"})(network)
    assert banned.greet(token=player.session.token, attempt=9, resume=resume).closed
    network.run(1)
    assert (player.status, player.stats.reconnects) == ("playing", 0)


def test_chat_at_400_ms_and_5_percent_loss_arrives_within_2_seconds(network):
    ada, bo = (network.seat(Weather(lag=0.4, loss=0.05), fps=20) for _ in range(2))
    on_time = 0
    for number in range(40):
        ada.say(str(number))
        network.run(2)
        on_time += bo.chat[-1].text == str(number)
    assert on_time >= 38


def test_a_request_goes_with_the_greeting_once_and_a_change_of_mind_wins(network):
    eager, fickle, gone = players = [network.connect() for _ in range(3)]
    for player in players:
        player.create_room()
    gone.leave()
    network.run(0.04)
    fickle.leave()
    network.run(0.11)
    assert eager.status == "playing"
    network.run(1)
    assert (network.core.counts.rooms_opened, list(network.core.lobby.rooms)) == (2, [eager.room])
    assert (fickle.status, gone.status) == ("lobby", "lobby")


def test_a_first_dial_that_is_never_answered_is_given_up(network):
    player = network.connect(Weather(out_until=100))
    network.run(CONNECT_TIMEOUT - 0.1)
    assert player.status == "connecting"
    network.run(0.2)
    assert (player.status, player.reason) == ("closed", "the server does not answer")


def test_the_log_gives_what_is_missing_or_nothing():
    log = ResendLog(2)
    for message in (b"a", b"b", b"c"):
        log.note_sent(message)
    assert [log.after(count) for count in range(5)] == [None, [b"b", b"c"], [b"c"], [], None]
    log.note_sent(bytes(2000))
    assert (log.after(3), log.after(4)) == (None, [])
