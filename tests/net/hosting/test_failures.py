"""Errors in a game's rules, and disks that fill."""

import errno
import json
import os
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from threading import Event

import pytest

from ecs import Schedule, load_world, system
from games.pong import PONG
from net.hosting.archive import Archive
from net.hosting.crashes import KEPT, save_crash
from net.replay import SUFFIX, Replay
from net.replay.writer import FileWriter
from tests.net.loopback import play, poll_until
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


def test_an_error_ends_its_match_and_saves_what_reproduces_it(tmp_path):
    network = hosted(tmp_path, FRAGILE, TALLY)
    culprit, bystander = network.seat(), network.connect()
    bystander.create_room()
    elsewhere = network.seat(game=TALLY)
    culprit.feed(Controls(turn=13))
    network.run(1)
    reason = "an error in the rules of fragile has ended the match"
    assert (culprit.reason, bystander.status, elsewhere.status) == (reason, "playing", "playing")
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
    for path in old[:2]:
        path.unlink()
    network = Network(replays=Archive(tmp_path, 2))
    staying, player, codes = network.seat(), network.connect(), []
    for _ in range(4):
        player.create_room()
        network.run(1)
        codes.append(player.room)
    left = {path.stem[-5:] for path in tmp_path.iterdir() if path != mine}
    assert left == {staying.room, *codes[1:]}


def test_the_next_start_deletes_what_a_killed_server_left_without_a_tick(tmp_path):
    network = Network(replays=Archive(tmp_path, 10))
    older = network.seat()
    network.run(4)
    network.connect().create_room()
    network.run(1)
    assert len(list(tmp_path.iterdir())) == 2
    Archive(tmp_path, 10)
    (path,) = tmp_path.iterdir()
    assert path.stem.endswith(older.room)
    assert Replay(path).verify(TALLY).verified


def stored_replays(folder, seconds, count, size=1):
    """Make files as if rooms had been open for so long, oldest first."""
    paths = []
    for minute in range(count):
        opened = datetime(2020, 1, 1, 0, minute, tzinfo=UTC)
        paths.append(path := folder / f"g{seconds}-{opened:%Y%m%dT%H%M%SZ}-AAAAA{SUFFIX}")
        path.write_bytes(bytes(size))
        os.utime(path, (opened.timestamp() + seconds,) * 2)
    return paths


def test_rooms_that_are_opened_and_left_push_out_no_real_match(tmp_path):
    real = stored_replays(tmp_path, 300, 2)
    network = Network(replays=Archive(tmp_path, 3))
    player = network.connect()
    for _ in range(22):
        player.create_room()
        network.run(0.5)
    network.core.close("bye", network.now)
    left = set(tmp_path.iterdir())
    assert (len(left), left > set(real)) == (3, True)


def test_the_archive_keeps_within_its_bytes_and_short_replays_go_first(tmp_path):
    real, _ = stored_replays(tmp_path, 300, 3, size=100), stored_replays(tmp_path, 5, 9, size=10)
    archive = Archive(tmp_path, 100, 305)
    assert sorted(tmp_path.iterdir()) == real
    archive.set_limits(100, 299)
    assert sorted(tmp_path.iterdir()) == real[1:]


def test_a_disk_that_another_program_has_filled_costs_no_replay(tmp_path, caplog):
    real, archive = stored_replays(tmp_path, 300, 8), Archive(tmp_path, 100)
    for number in (errno.ENOSPC, errno.EDQUOT):
        archive.failed(OSError(number, "No space left on device"))
    assert sorted(tmp_path.iterdir()) == real
    assert caplog.text.count("recording_failed") == 1


def test_a_server_plays_on_while_its_disk_hangs_and_loses_nothing(
    host, connect, tmp_path, monkeypatch
):
    answers, append = Event(), FileWriter.append
    monkeypatch.setattr(FileWriter, "append", lambda *given: answers.wait() and append(*given))
    server = host(record=tmp_path / "replays").server
    try:
        client = connect(server.local_address)
        client.quick_match()
        play(client, ticks=20)
        client.leave()
        poll_until(lambda: not server._core.lobby.rooms, client)
        assert not any((tmp_path / "replays").iterdir())
    finally:
        answers.set()
    server.stop()
    (replay,) = map(Replay, (tmp_path / "replays").iterdir())
    assert (replay.ticks >= 20, replay.cut_short) == (True, False)
    assert replay.verify(TALLY).verified


def test_only_so_much_waits_for_a_disk_that_has_fallen_behind(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("net.server.recording.MOST_WAITING", 2500)
    jobs = []
    network = Network(replays=Archive(tmp_path, 10), disk_jobs=jobs.append)
    player = network.seat()
    network.run(5)
    for _ in range(3):
        player.create_room()
        network.run(0.5)
    assert (player.status, len(jobs), network.core.counts.recording_errors) == ("playing", 4, 4)
    assert "wait for the disk" in caplog.text
    for job in jobs:
        job()
    (replay,) = map(Replay, tmp_path.iterdir())
    assert (replay.ticks, replay.cut_short, replay.verify(TALLY).verified) == (3 * RATE, True, True)
