"""The example of bodies: its rules, online under rollback, and in a window."""

from pathlib import Path

import numpy as np
import pytest

from ecs import PERSON, synctest
from games.catalog import find_game
from systems import Position
from systems.bodies import Body
from tests.net.network import Network, Weather

FILE = Path(__file__).parent.parent / "examples" / "topple.py"


@pytest.fixture(scope="module")
def topple():
    return find_game(str(FILE))


def test_the_stacks_sleep_until_a_shot_which_scores_for_its_seat(topple):
    world = topple.new_world()
    topple.open(world, 0)

    def play(ticks, **controls):
        for _ in range(ticks):
            inputs = topple.blank_inputs(world, PERSON)
            for name, value in controls.items():
                getattr(inputs, name)[0, 1] = value
            topple.step(world, inputs)
        return topple.results(world).score[0].tolist()

    assert play(240) == [0, 0]
    assert np.concatenate([body.asleep for (body,) in world.query(Body)]).tolist() == [True] * (
        32 + 8 + 1
    )
    play(4, x=6)
    play(1, fire=1)
    first, second = play(180)
    assert first == 0 < second <= 10


def test_the_bridges_sag_and_the_wrecking_ball_scores_for_who_swung_it(topple):
    world = topple.new_world()
    topple.open(world, 0)
    for tick in range(400):
        inputs = topple.blank_inputs(world, PERSON)
        inputs.x[0, 1], inputs.fire[0, 1] = -8 * (tick < 38), tick == 200
        topple.step(world, inputs)
        if tick == 199:
            places = np.concatenate([at.xyz for at, _ in world.query(Position, Body)])
            assert 1.6 < places[:, 1].min() < 1.85
    first, second = topple.results(world).score[0]
    assert first == 0 < second


def test_bots_finish_a_match_and_a_rematch_follows(topple):
    world, bots, scores = topple.new_world(), topple.new_bots(), []
    topple.open(world, 0)
    while not scores or max(scores) < 40 or scores[-1]:
        topple.step_offline(world, bots)
        scores.append(topple.results(world).score.max())
        assert len(scores) < 9000
    assert synctest(topple, ticks=300) is None


def test_it_plays_online_at_150_ms_with_no_desync(topple):
    network = Network(topple)

    def arrive(**options):
        player = network.seat(Weather(lag=0.15, jitter=0.02, loss=0.05), **options)
        if player.seat is not None:
            bots = topple.new_bots()
            player.each_frame = lambda: player.feed(bots(player.world)[0, player.seat])
        return player

    host = arrive()
    guest = arrive(room=host.room)
    network.run(10)
    assert topple.results(network.simulation.world).score.min() >= 3
    watcher = arrive(room=host.room, spectate=True)  # It is sent the state in mid-tumble.
    network.run(15)
    assert min(host.stats.rollbacks, guest.stats.rollbacks) > 50
    for player in (host, guest, watcher):
        assert player.stats.checksums_compared > 5
        assert player.stats.desyncs == 0


def test_a_player_aims_fires_and_hears_the_crates_fall(window, desk, topple, monkeypatch):
    from games.app.local.match import LocalMatch

    heard = []
    monkeypatch.setattr(window.speaker, "play", lambda sound, volume: heard.append(volume))
    window.push(match := LocalMatch(window, topple, {0: None, 1: None}, seed=0))
    red, green, blue = desk.picture()[80:170].astype(int).T
    assert ((red > green) & (green > blue + 30)).mean() > 0.1  # Crates.
    desk.xdotool("keydown", "a")
    desk.wait(2)
    desk.xdotool("keyup", "a")
    desk.tap("space")
    desk.wait(20, seconds=0.1)
    assert topple.results(match.world).score[0, 0] > 0
    assert 0.1 < max(heard) <= 1
