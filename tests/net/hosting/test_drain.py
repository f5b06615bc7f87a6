from dataclasses import replace

import numpy as np

from ecs import Match, Results
from games.pong import PONG
from net.hosting.drain import FINISHED, GRACE, STOPPED, Drain
from tests.net.network import Network
from tests.net.tally import RATE, TALLY


def briefly_over(world):
    """Like a game with rematches, it shows its result for a moment and plays on."""
    (match,) = world.per_match(Match)
    return Results(TALLY.results(world).score, match.tick == 10 * RATE, np.zeros(len(match.tick)))


def drained(network, drain):
    """Return how long it took."""
    started = network.now
    while not drain.advance(network.now):
        network.run(1 / RATE / 2)
    seconds = network.now - started
    network.run(0.5)
    return seconds


def test_an_idle_server_is_drained_at_once(network):
    waiting = network.connect()
    network.run(1)
    assert drained(network, Drain(network.core, 100, network.now)) == 0
    assert waiting.reason == STOPPED


def test_a_running_match_is_told_and_plays_to_its_result():
    network = Network(replace(TALLY, results=briefly_over))
    player = network.seat()
    drain, newcomer = Drain(network.core, 540, network.now), network.connect()
    player.create_room()
    network.run(1)
    assert player.chat[-1].text == "The server will stop after this match, or in 9 minutes."
    assert "starts no new match" in player.refusal
    assert "starts no new match" in newcomer.reason
    player.end.cut()
    drained(network, drain)
    assert (player.reason, player.stats.reconnects) == (FINISHED, 1)
    assert abs(player.confirmed_tick - (10 + GRACE) * RATE) < 10


def test_the_deadline_ends_a_match_that_does_not(network):
    player = network.seat()
    drain = Drain(network.core, 100, network.now)
    assert not drain.advance(network.now + 99)
    network.run(0.5)
    assert player.chat[-1].text.endswith("or in 30 seconds.")
    assert drain.advance(network.now + 100)


def test_a_room_whose_players_have_all_gone_is_not_waited_for(network):
    player = network.seat()
    player.stall(1000)
    network.run(6)
    assert drained(network, Drain(network.core, 100, network.now)) < GRACE + 1


def test_a_player_who_waits_for_an_opponent_is_not_waited_for():
    network = Network(PONG)
    player = network.seat()
    assert drained(network, Drain(network.core, 100, network.now)) == 0
    assert player.reason == STOPPED
