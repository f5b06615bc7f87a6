"""Errors in a game's rules, and disks that fill."""

import errno
import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from ecs import Schedule, load_world, system
from games.pong import PONG
from net.hosting.archive import Archive
from net.hosting.crashes import KEPT, save_crash
from net.replay import SUFFIX, Replay
from tests.net.network import Network
from tests.net.tally import RATE, TALLY, Controls, Walker, burn, walk


@system(writes=[Walker])
def fragile(world):
    (controls,) = world.grid(Controls)
    for (walker,) in world.query(Walker):
        walker.points += 1
        if (controls.turn == 13).any():
            raise ZeroDivisionError("unlucky")


FRAGILE = replace(TALLY, name="fragile", schedule=Schedule(walk, burn, fragile))


def broken(*_):
    raise ValueError("broken \ud800")  # No UTF-8 holds this.


def hosted(folder, *games):
    save = partial(save_crash, folder / "crashes")
    return Network(*games, replays=Archive(folder / "replays", 10), on_failure=save)


def test_an_error_ends_that_games_matches_and_saves_what_reproduces_it(tmp_path):
    network = hosted(tmp_path, FRAGILE, TALLY)
    culprit, bystander = network.seat(), network.connect()
    bystander.create_room()
    elsewhere = network.seat(game=TALLY)
    culprit._model.simulate = lambda: None  # It would meet the error too.
    culprit.feed(Controls(turn=13))
    network.run(1)
    reason = "an error in the rules of fragile has ended the match"
    assert (culprit.reason, bystander.reason, elsewhere.status) == (reason, reason, "playing")
    assert network.core.counts.rules_errors == 1
    assert network.seat().stats.desyncs == 0

    (crash,) = (tmp_path / "crashes").iterdir()
    assert "unlucky" in (crash / "traceback.txt").read_text()
    inputs = FRAGILE.input(**json.loads((crash / "tick.json").read_text())["inputs"])
    with pytest.raises(ZeroDivisionError):
        FRAGILE.step(load_world(crash / "world.bcw", FRAGILE), inputs)
    (path,) = (tmp_path / "replays").glob(f"*-{culprit.room}{SUFFIX}")
    assert Replay(path).verify(FRAGILE).verified


@pytest.mark.parametrize("part", ["setup", "bots"])
def test_only_the_newest_crashes_are_kept(tmp_path, part):
    game = replace(TALLY, **{part: (lambda level: broken) if part == "bots" else broken})
    network = hosted(tmp_path, game)
    for _ in range(KEPT + 1):
        player = network.connect(game=TALLY)
        player.create_room()
        network.run(0.3)
        player.close()
        network.run(0.4)
    assert network.core.counts.rules_errors == KEPT + 1
    traces = [(each / "traceback.txt").read_text() for each in (tmp_path / "crashes").iterdir()]
    assert [trace.endswith("broken \\ud800\n") for trace in traces] == [True] * KEPT
    assert (network.core.lobby.rooms, len(network.simulation.world.matches)) == ({}, 0)


def test_an_error_in_a_broadcast_state_ends_its_matches():
    network = Network(replace(PONG, broadcast=replace(PONG.broadcast, state=broken)))
    player = network.connect(game=PONG)
    player.quick_match()
    network.run(1)
    assert "an error in the rules of pong" in player.reason


def test_a_full_disk_stops_recording_and_not_play(tmp_path, monkeypatch, caplog):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    network = Network(replays=Archive(tmp_path, 10))
    player = network.seat()
    network.run(2)
    with monkeypatch.context() as disk:
        disk.setattr(Path, "open", full)
        unrecorded = network.connect()
        unrecorded.create_room()
        network.run(4)
        assert (player.status, unrecorded.status) == ("playing", "playing")
    assert (network.core.counts.recording_errors, caplog.text.count("No space left")) == (2, 1)
    unrecorded.create_room()
    network.run(1)
    network.core.close("bye", network.now)
    lengths = sorted(Replay(path).ticks for path in tmp_path.iterdir())
    assert lengths == [pytest.approx(RATE, abs=5), 3 * RATE]


def test_only_the_newest_replays_are_kept_and_no_other_file_is_touched(tmp_path):
    old = [tmp_path / f"{n}-2020010{5 - i}T000000Z-AAAAA{SUFFIX}" for i, n in enumerate("abc")]
    for path in [*old, mine := tmp_path / f"my best game{SUFFIX}"]:
        path.write_text("x")
    Archive(tmp_path, 2)
    assert set(tmp_path.iterdir()) == {mine, *old[:2]}
    network = Network(replays=Archive(tmp_path, 2))
    staying, player, codes = network.seat(), network.connect(), []
    for _ in range(4):
        player.create_room()
        network.run(1)
        codes.append(player.room)
    left = {path.stem[-5:] for path in tmp_path.iterdir() if path != mine}
    assert left == {staying.room, *codes[1:]}
