"""A client's own recordings of online matches."""

from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from ecs import Match, Results
from games.pong import PONG
from games.pong.components import Ball
from net.replay import Replay
from net.replay.online import TAIL_SECONDS, OnlineRecorder
from tests.net.network import Network, Weather
from tests.net.tally import RATE, TALLY, Paid, Walker


def record(player, folder):
    numbers = count()
    recorder = OnlineRecorder(player.game, lambda: folder / f"{next(numbers)}.replay")
    player.on_tick = lambda world, tick, final: recorder.note(world, tick)
    player.each_frame = lambda: recorder.confirm(player.confirmed_tick, player.names)
    return recorder


def replays(folder):
    return [Replay(path) for path in sorted(folder.glob("*.replay"))]


def seen(world):
    points = world.grid(Walker)[0].points[0].tolist()
    return int(world.per_match(Match)[0].tick[0]), points, world.events(Paid).points.tolist()


def test_a_late_joiner_records_what_the_server_played_and_no_prediction(network, tmp_path):
    network.seat()
    player, truth = network.seat(Weather(lag=0.2, loss=0.1), name="Ada"), []
    for tick in range(9 * RATE):
        if tick == RATE:  # What the client confirms first, the server played a while ago.
            recorder = record(player, tmp_path)
        player.feed(TALLY.input(press=len(truth) % 9 == 0))
        network.run(1 / RATE)
        truth.append(seen(network.simulation.world))
    recorder.finish()
    (replay,) = replays(tmp_path)
    playback = replay.watch(TALLY)
    assert player.stats.rollbacks > 10
    assert replay.ticks > 7 * RATE
    for tick in range(1, replay.ticks + 1):
        playback.seek(tick)
        assert seen(playback.world) in truth
    assert playback.names == ["Player", "Ada", ""]
    assert "only a server's replay" in replay.verify(TALLY).reason


def test_each_match_of_a_room_gets_a_file_that_ends_with_its_score(tmp_path):
    def results(world):
        tick = world.per_match(Match)[0].tick.astype(np.int64)
        over = (tick % 400 >= 200) & (tick < 400) | (tick % 400 >= 390)
        return Results(np.stack([tick // 400, over], axis=1), over, over * 1)

    network = Network(replace(TALLY, results=results))
    recorder = record(player := network.seat(), tmp_path)
    network.until(lambda: player.confirmed_tick > 850, 30)
    recorder.finish()
    first, second, third = replays(tmp_path)
    assert [each.score for each in (first, second, third)] == [[0, 1], [1, 1], [2, 0]]
    assert second.ticks == 400
    playback = first.watch(TALLY)
    playback.seek(first.ticks)
    assert seen(playback.world)[0] == 199 + TAIL_SECONDS * RATE


def test_a_broadcast_game_is_recorded_up_to_the_change_of_opponent(tmp_path):
    network = Network(PONG)
    player, other = network.seat(), network.seat()
    recorder = record(player, tmp_path)
    network.until(lambda: PONG.results(player.world).score.sum() == 2)
    other.leave()
    network.run(1)
    recorder.finish()
    replay = replays(tmp_path)[0]
    playback, places = replay.watch(PONG), set()
    for tick in range(replay.ticks):
        playback.seek(tick)
        places.add(float(playback.world.per_match(Ball)[0].x[0]))
    assert sum(replay.score) == 2
    assert len(places) > 10


def test_the_stored_replay_of_version_2_still_plays():
    path = Path(__file__).with_name("samples") / "pong-2.replay"
    replay = Replay(path)
    playback = replay.watch(PONG)
    playback.seek(replay.ticks)
    assert path.read_bytes().startswith(b"BCREPLAY\2\0\0\0")
    assert replay.online
    assert PONG.results(playback.world).score[0].tolist() == replay.score != [0, 0]
