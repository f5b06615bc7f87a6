"""Matches whose state is far larger than a peer's queue."""

from dataclasses import replace

import pytest

from ecs import F32, Component, Schedule, system
from net import Client, Limits, Server
from net.protocol import wire
from tests.net.loopback import play, poll_until, without_udp
from tests.net.network import Network, Weather
from tests.net.tally import TALLY, Controls, burn, walk

TOO_LARGE = "this match is too large to play online: its state is"


class Dust(Component):
    x: F32


def dusty(count):
    """A press adds as much dust again."""

    def setup(world, matches):
        TALLY.setup(world, matches)
        world.spawn_batch(len(matches) * count, Dust(), match=matches.repeat(count))

    @system(writes=[Dust])
    def stir(world):
        (controls,) = world.grid(Controls)
        for match in world.matches.ids[(controls.turn > 0).any(axis=1)]:
            world.commands.spawn_batch(count, Dust(), match=int(match))

    return replace(TALLY, setup=setup, schedule=Schedule(walk, burn, stir))


@pytest.mark.parametrize("udp", [True, False])
def test_its_creator_and_a_latecomer_get_in_over_real_sockets(cleanup, udp):
    game, limits = dusty(90_000), Limits(queue_bytes=20_000, match_time=5)
    server = cleanup(Server([game], hosts=["127.0.0.1"], port=0, limits=limits).start())
    first, late = (without_udp(cleanup(Client(game, server.local_address)), not udp) for _ in "ab")
    first.create_room()
    poll_until(lambda: first.room, first, late)
    for _ in range(3):  # Each asks for another state, while one is on its way.
        late.join(first.room)
    play(first, late)
    assert server._core.counts.bytes_out > 50 * limits.queue_bytes
    assert [(each.stats.reconnects, each.stats.desyncs) for each in (first, late)] == [(0, 0)] * 2


def test_a_state_that_takes_longer_than_the_history_to_arrive_is_sent_once():
    network = Network(dusty(5000), limits=Limits(history=2))
    player = network.connect(Weather(bytes_a_second=6000))
    player.quick_match()
    network.until(lambda: player.status == "playing")
    assert network.now > 7
    network.run(3)
    assert (player._model._epoch, player.stats.reconnects) == (1, 0)
    assert 0 < player.lead <= 7


def test_past_the_stated_size_a_room_is_refused_once(monkeypatch, caplog):
    monkeypatch.setattr(wire, "STATE_BYTES", 10_000)
    player = (network := Network(dusty(5000))).connect()
    player.quick_match()
    network.run(3)
    assert player.refusal.startswith(TOO_LARGE)
    assert (player.status, player.stats.reconnects, network.simulation.rooms) == ("lobby", 0, [])
    assert caplog.text.count("state_too_large") == 1


def test_a_match_that_outgrows_the_size_plays_on_for_those_who_have_it(monkeypatch):
    network = Network(dusty(1000))
    stays, returns = network.seat(), network.seat()
    monkeypatch.setattr(
        wire, "STATE_BYTES", len(network.simulation.model.encoded(network.room_of(stays))) + 999
    )
    stays.feed(Controls(turn=1))
    network.run(1)
    friend, stranger = network.connect(), network.connect()
    friend.join(stays.room)
    stranger.quick_match()
    returns.lose_session()
    network.run(2)
    assert friend.refusal.startswith(TOO_LARGE)
    assert (returns.status, returns.reason.startswith(TOO_LARGE)) == ("closed", True)
    assert (stays.status, stays.away, stranger.status) == ("playing", [], "playing")
