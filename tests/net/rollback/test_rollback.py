import json

import pytest

from ecs import UNSTAMPED, Match
from net import NetError
from net.protocol import wire
from net.rollback.desync import DUMPS_KEPT
from tests.net.network import Weather
from tests.net.tally import RATE, Controls, Paid, Walker


def corrupt(player):
    """Change a confirmed state, as a rule that is not deterministic would."""

    def change(world, tick, final):
        if final:
            world.grid(Walker)[0].points[0, 2] += 7
            player.on_tick = lambda *_: None

    player.on_tick = change


def test_ones_own_move_shows_on_the_next_tick(network):
    player = network.seat(Weather(lag=0.3))
    before, tick = float(player.world.grid(Walker)[0].x[0, 0]), player.tick
    player.feed(Controls(steer=4))
    while player.tick == tick:
        network.run(0.001)
    assert player.world.grid(Walker)[0].x[0, 0] == pytest.approx(before + 0.4)


def test_few_inputs_are_late_at_150_ms_with_jitter_and_loss(network):
    players = [network.seat(Weather(lag=0.15, jitter=0.02, loss=0.05)) for _ in range(2)]
    network.run(20)
    for stats in (player.stats for player in players):
        assert stats.late_inputs < 0.01 * stats.confirmed_ticks
        assert stats.rollbacks > 20
        assert stats.round_trip == pytest.approx(0.16, abs=0.025)
        assert 0.01 <= stats.loss <= 0.12
        assert 6 <= stats.rollback_depth <= 12


def test_right_predictions_need_no_rollback(network):
    players = [network.seat() for _ in range(3)]
    players[0].feed(Controls(steer=2))
    network.run(1)
    before = [player.stats.rollbacks for player in players]
    network.run(2)
    assert [player.stats.rollbacks for player in players] == before


def test_a_spectator_sees_only_confirmed_ticks(network):
    watcher = network.seat(Weather(jitter=0.01), room=network.seat().room, spectate=True)
    finals = []
    watcher.on_tick = lambda world, tick, final: finals.append(final)
    network.run(3)
    assert len(finals) == pytest.approx(3 * RATE, abs=8)
    assert all(finals)


def test_the_hook_lets_a_view_collect_exactly_the_events_that_the_server_had(network):
    player, seen, truth = network.seat(Weather(lag=0.2, loss=0.1)), {}, {}
    room = network.room_of(player)

    def collect(world, tick, final):
        assert tick == world.per_match(Match)[0].tick[0] >= player.confirmed_tick
        seen[tick] = world.events(Paid).points.tolist()

    player.on_tick, first = collect, player.tick + 1
    for step in range(200):
        player.feed(Controls(press=step % 20 == 0))
        network.run(1 / RATE)
        truth[room.tick] = network.simulation.world.events(Paid).points.tolist()
    ticks = range(first, player.confirmed_tick + 1)
    assert [seen[tick] for tick in ticks] == [truth[tick] for tick in ticks]
    assert sum(map(bool, truth.values())) > 10


def test_only_the_server_stamps_and_only_actions(network):
    player, stamps = network.seat(), {True: set(), False: set()}

    def look(world, tick, final):
        (inputs,) = world.grid(Controls)
        assert ((inputs.stamp != UNSTAMPED) == ((inputs.press == 1) & final)).all()
        stamps[final].add(int(inputs.stamp[0, 0]))

    player.on_tick = look
    for _ in range(5):
        player.feed(Controls(press=1, steer=1))
        network.run(0.5)
    assert len(stamps[True] - {UNSTAMPED}) == 5


def test_a_corrupted_client_is_detected_healed_and_explained(network, tmp_path):
    friend, player = network.seat(), network.seat(Weather(lag=0.15, loss=0.2))
    world = player.world
    corrupt(player)
    network.run(4)
    compared = player.stats.checksums_compared
    network.run(2)
    assert (player.stats.desyncs, friend.stats.desyncs, player.stats.reconnects) == (1, 0, 0)
    assert player.stats.checksums_compared > compared
    assert player.world is world
    (desync,) = player._desyncs
    dump = json.loads(desync.dump(tmp_path).read_text())
    first = dump["first_difference"]
    assert (first["component"], first["field"]) == ("Walker", "points")
    assert first["client"] == first["server"] + 7
    assert dump["server"][first["where"]]["Walker"]["points"] == first["server"]
    assert "Walker.points of entity" in str(desync)
    for desync.__dict__["tick"] in range(DUMPS_KEPT + 5):
        desync.dump(tmp_path)
    assert len(list(tmp_path.glob("*.json"))) == DUMPS_KEPT


def test_rooms_open_and_close_without_disturbing_the_others(network):
    first, player = network.connect(), network.connect()
    first.create_room()
    network.run(0.5)
    player.create_room()
    for _ in range(5):
        network.run(0.4)
        first.create_room()
    first.close()
    network.run(1)
    assert len(network.simulation.world.matches) == 1
    assert player.stats.checksums_compared > 9
    assert (player.stats.desyncs, player.stats.late_inputs) == (0, 0)


def test_no_datagram_outgrows_what_any_path_carries_after_an_outage(network):
    players = [network.seat() for _ in range(3)]
    for player in players:
        player.each_frame = lambda p=player: p.feed(Controls(press=1, turn=network.random.random()))
    players[0].sockets.down.sizes.clear()
    players[0].weather.out_until = network.now + 3
    network.run(5)
    assert wire.DATAGRAM_PAYLOAD - 50 < max(players[0].sockets.down.sizes) < 1200
    assert max(players[0].sockets.up.sizes) < 1200
    assert 0 < players[0].lead <= 7


def test_the_server_backs_off_from_a_silent_client(network):
    player = network.seat()
    player.stall(4)
    network.run(1)
    player.sockets.down.sizes.clear()
    network.run(2)
    assert len(player.sockets.down.sizes) == 10


@pytest.mark.parametrize("wrong", [Walker(), Controls(steer=[1, 2]), None])
def test_feeding_anything_but_one_seats_controls_is_refused(network, wrong):
    with pytest.raises(NetError, match="one seat's Controls"):
        network.connect().feed(wrong)


def test_the_lead_grows_to_cover_a_slow_machines_frames(network):
    player = network.seat(Weather(lag=0.15, jitter=0.02), fps=5)
    late = player.stats.late_inputs
    network.run(10)
    assert player.stats.late_inputs - late < 4
