"""Faults that players of other rollback games have reported."""

from dataclasses import replace
from itertools import pairwise

import pytest

from ecs import BOT, PERSON, Match
from ecs.internal import state_of
from net import Limits
from net.rollback.timeline import CATCH_UP_TICKS, PREDICTION_WINDOW
from tests.net.network import Network, Weather
from tests.net.tally import RATE, TALLY, Controls, Spark, Walker

WEATHERS = {
    "calm": {},
    "lossy": {"lag": 0.15, "jitter": 0.04, "loss": 0.3},
    "duplicating and reordering": {"jitter": 0.05, "duplication": 0.5},
}


def predicted(player, field):
    return getattr(player.world.grid(Walker)[0], field)[0, player.seat]


@pytest.mark.parametrize("weather", WEATHERS.values(), ids=WEATHERS)
@pytest.mark.parametrize("fps", [8, 60, 240])
def test_each_click_acts_once_at_any_frame_rate(network, weather, fps):
    player = network.seat(Weather(**weather), fps=fps)
    for clicks in range(1, 9):
        player.feed(Controls(press=1, turn=2))
        player.feed(Controls(turn=1))  # A later frame within the same tick.
        network.run(0.41)
        assert predicted(player, "presses") <= clicks
    network.run(1)
    assert network.truth(player, "presses") == predicted(player, "presses") == 8
    assert network.truth(player, "turned") == 24


def test_nobody_predicts_another_players_click_again(network):
    one, other = network.seat(), network.seat(Weather(lag=0.4))
    seen = set()
    other.on_tick = lambda world, *_: seen.add(int(world.grid(Walker)[0].presses[0, one.seat]))
    one.feed(Controls(press=1))
    network.run(1)
    assert seen == {0, 1}


def test_the_server_repeats_held_controls_but_no_click(network):
    player = network.seat()
    player.feed(Controls(steer=4, press=1))
    network.until(lambda: predicted(player, "presses"))
    player.stall(2)
    network.run(0.5)
    before = network.truth(player, "x")
    network.run(1)
    assert network.truth(player, "x") - before == pytest.approx(0.4 * RATE, abs=0.5)
    assert network.truth(player, "presses") == 1


@pytest.mark.parametrize(("outage", "presses"), [(0.3, 1), (2, 0)])
def test_a_late_click_acts_once_unless_it_is_stale(network, outage, presses):
    player = network.seat()
    player.weather.uplink_out = True
    player.feed(Controls(press=1))
    network.run(outage)
    player.weather.uplink_out = False
    network.run(2)
    assert network.truth(player, "presses") == predicted(player, "presses") == presses
    assert player.stats.late_inputs > 0


@pytest.mark.parametrize("seconds", [1.5, 4.5, 20, 100])
def test_a_stalled_client_catches_up_in_short_frames(network, seconds):
    friend, player = network.seat(), network.seat()
    player.stall(seconds)
    network.run(seconds)
    steps = [0]
    player.each_frame = lambda: steps.append(0)
    player.on_tick = lambda *_: steps.append(steps.pop() + 1)
    network.run(1)
    assert player.lead > 0
    network.run(1.5)
    assert (player.status, player.room) == ("playing", friend.room)
    assert 0 < player.lead <= 7
    assert max(steps) <= CATCH_UP_TICKS + 10
    late = player.stats.late_inputs
    network.run(2)
    assert (player.stats.late_inputs, player.stats.desyncs) == (late, 0)


def test_a_client_behind_the_servers_history_gets_the_state():
    network = Network(limits=Limits(history=1))
    player = network.seat()
    player.stall(3)
    network.run(5)
    assert 0 < player.lead <= 7
    assert (player.stats.reconnects, player.stats.desyncs) == (0, 0)


def test_prediction_stops_at_its_window_in_an_outage_and_then_recovers(network):
    player = network.seat()
    player.weather.out_until = network.now + 3
    network.run(2.9)
    assert player.tick - player.confirmed_tick == PREDICTION_WINDOW * RATE
    network.run(1.5)
    assert 0 < player.lead <= 7
    assert player.stats.reconnects == 0


@pytest.mark.parametrize("seconds", [0.4, 0.8, 3])
def test_controls_work_again_soon_after_the_server_stalls(network, seconds):
    player = network.seat()
    network.server_stalled_until = network.now + seconds
    network.run(seconds + 3)
    player.feed(Controls(press=1))
    network.run(0.4)
    assert network.truth(player, "presses") == 1
    network.run(1)
    assert 0 < player.lead <= 7


@pytest.mark.parametrize(("before", "after"), [(0.03, 0.3), (0.3, 0.03), (0.1, 0.8), (0.8, 0.1)])
def test_the_clock_settles_without_overshoot_when_the_round_trip_changes(network, before, after):
    player = network.seat(Weather(lag=before))
    network.run(3)
    room, clock, leads = network.room_of(player), player._model.clock, []

    def measure():
        polled_at = clock._time - player.clock_offset
        server_tick = room.tick + 1 - (network.simulation.clock.due - polled_at) * RATE
        leads.append(clock.tick - server_tick)

    player.each_frame, player.weather.lag = measure, after
    network.run(7)
    low, high = sorted([leads[0], leads[-1]])
    assert leads[-1] - leads[0] == pytest.approx((after - before) / 2 * RATE, abs=0.3)
    assert low - 0.3 < min(leads) <= max(leads) < high + 0.3
    assert max(leads[-60:]) - min(leads[-60:]) < 0.2


@pytest.mark.parametrize("drift", [-0.02, 0.02])
def test_a_drifting_clock_is_stretched_and_skips_no_tick(network, drift):
    player, ticks = network.seat(drift=drift), []
    player.each_frame = lambda: ticks.append(player.tick + player.fraction)
    network.run(15)
    assert player.stats.late_inputs == 0
    assert all(0.5 < later - earlier < 0.85 for earlier, later in pairwise(ticks))


@pytest.mark.parametrize("bits", [8, 16, 31, 32, 48])
def test_no_counter_wraps(bits):
    start = 2**bits - 60

    def setup(world, matches):
        TALLY.setup(world, matches)
        for table in state_of(world).storage.filled(Match):
            table.records(Match)["tick"] = start

    network = Network(replace(TALLY, setup=setup))
    player = network.connect(Weather(loss=0.1))
    player._model._sequence = start
    network.until(lambda: player.end and player.end.receiver)
    relay = player.end.receiver._relay
    relay.c.sequence, relay.c.epoch = start, 2**bits - 1
    network.core.sealed.sessions.c.rows[0].sent = start
    player.quick_match()
    network.run(3)
    player.feed(Controls(press=1))
    network.run(1)
    assert min(player.confirmed_tick, relay.c.sequence, player._model._sequence) > 2**bits + 40
    assert network.truth(player, "presses") == 1
    assert player.stats.checksums_compared > 10
    assert (player.stats.desyncs, player.stats.late_inputs < 4) == (0, True)


@pytest.mark.parametrize("spectate", [False, True])
def test_a_latecomer_gets_all_the_state_whichever_tick_they_come_on(network, spectate):
    host = network.seat()
    host.each_frame = lambda: host.feed(Controls(steer=3, press=host.tick % 4 == 0))
    network.run(0.5)
    for _ in range(8):
        guest = network.connect(Weather(lag=0.02))
        guest.join(host.room, spectate=spectate)
        network.until(lambda guest=guest: guest.status == "playing")
        assert sum(len(spark.age) for (spark,) in guest.world.query(Spark))
        network.run(0.76)
        assert guest.stats.checksums_compared >= 2
        assert guest.stats.desyncs == 0
        guest.close()


def test_a_reconnect_before_the_old_connection_times_out_keeps_the_one_seat(network):
    friend, player = network.seat(name="Ada"), network.seat(name="Bo")
    seat, old, occupant = player.seat, player.end, network.truth(player, "occupant", Controls)
    player.lose_session()
    network.run(1)
    assert old.server_end.closed
    assert (player.status, player.seat, player.stats.reconnects) == ("playing", seat, 1)
    network.run(8)  # Past the time when the old connection would have been given up.
    assert friend.names == ["Ada", "Bo", ""]
    assert (len(network.core.peers), len(network.core.lobby.guests), friend.away) == (2, 2, [])
    assert network.truth(player, "occupant", Controls) == occupant >= PERSON


def test_a_stale_greeting_cannot_displace_a_newer_connection(network):
    player = network.seat()
    player.lose_session()
    network.run(1)
    stale = network.stranger().greet(token=player._router.session.token, attempt=1)
    network.run(1)
    assert stale.closed
    assert (player.status, player.stats.reconnects) == ("playing", 1)


def test_a_bot_plays_on_in_a_held_seat_until_its_player_returns(network):
    friend, player = network.seat(), network.seat()
    player.weather.out_until = network.now + 12
    network.run(8)
    assert (player.status, friend.away) == ("reconnecting", [1])
    assert network.truth(player, "occupant", Controls) == BOT
    assert network.seat().seat == 2
    network.run(5)
    assert (player.status, player.seat, friend.away) == ("playing", 1, [])
    assert network.truth(player, "occupant", Controls) >= PERSON


def test_a_request_that_a_reconnect_swallowed_is_made_again(network):
    player = network.connect()
    network.until(lambda: player.status == "lobby")
    player.create_room()
    player.lose_session()
    network.run(1)
    assert player.status == "playing"
    player.leave()
    player.lose_session()
    network.run(1)
    assert (player.status, network.core.lobby.rooms) == ("lobby", {})


def test_a_client_gives_up_on_a_server_that_stays_away(network):
    player = network.seat()
    player.weather.out_until = 1000
    network.run(50)
    assert (player.status, player.reason) == ("closed", "the server does not answer")


def test_a_window_that_draws_once_a_second_never_falls_far_behind(network):
    player = network.seat()
    player.fps = 1
    for _ in range(45):
        network.run(1)
        assert player.lead > -9 * RATE
    player.fps = 60
    network.run(2)
    assert player.lead > 0
    assert (player.stats.reconnects, player.stats.desyncs) == (0, 0)
