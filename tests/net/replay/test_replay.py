import json
import tracemalloc
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from msgspec import Raw, msgpack

from ecs import F32, I8, U16, Component, Event, Game, Input, Match, Results, Schedule, held, system
from games.catalog import find_game
from games.cli import main
from games.cli.analysis.sim import simulate
from games.hoops import HOOPS
from games.pong import PONG
from net.replay import Recorder, Replay, ReplayError, blocks
from systems import Position
from systems.basketball.components import Player, Scoreboard
from systems.basketball.events import Basket

SAMPLES = Path(__file__).parent / "samples"


def record(game, folder, seeds, ticks):
    matches = simulate(game, seeds, ticks, record=folder)["matches"]
    return [(folder / f"{game.name}-seed-{match['seed']}.replay", match) for match in matches]


@pytest.fixture(scope="module")
def hoops(tmp_path_factory):
    return record(HOOPS, tmp_path_factory.mktemp("replays") / "made", range(3), 700)[1]


def test_a_simulated_match_verifies_with_the_checksum_that_sim_printed(hoops, capsys):
    path, match = hoops
    assert main(["replay", str(path), "--verify", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["verified"] is True
    assert all(report[key] == match[key] for key in ("ticks", "score", "checksum"))


@pytest.mark.parametrize("name", ["hoops", "breaker"])
def test_the_track_shows_each_tick_in_any_order(name, tmp_path):
    game = find_game(name)
    path, _ = record(game, tmp_path, range(4, 6), 500)[1]
    world, bots, truth = game.new_world(), game.new_bots(), []
    game.open(world, 5)

    def seen(world):
        places = np.concatenate([at.xyz for (at,) in world.query(Position)])
        return np.sort(places, axis=0), game.results(world).score.tolist()

    for _ in range(500):
        game.step_offline(world, bots)
        truth.append(seen(world))
    playback = Replay(path).watch(game)
    for tick in [500, 1, 120, 121, 360, *np.random.default_rng(0).integers(1, 501, 40)]:
        playback.seek(tick)
        places, score = seen(playback.world)
        assert playback.world.per_match(Match)[0].tick == tick
        assert score == truth[tick - 1][1]
        np.testing.assert_allclose(places, truth[tick - 1][0], rtol=1e-4, atol=1e-30)


def test_three_minutes_of_hoops_is_under_a_megabyte(tmp_path):
    world, bots = HOOPS.new_world(), HOOPS.new_bots()
    (match,) = HOOPS.open(world, 0, HOOPS.settings(winning_score=99)).tolist()
    recorder = Recorder(HOOPS, world)
    path = recorder.start(match, tmp_path / "long.replay")
    for _ in range(3 * 60 * 40):
        recorder.record(HOOPS.step_offline(world, bots))
    recorder.close()
    assert path.stat().st_size < 1_000_000
    assert Replay(path).verify(HOOPS).verified, "with its own settings"


def test_other_rules_cannot_check_it_and_changed_rules_are_caught(hoops):
    replay = Replay(hoops[0])
    verdict = replay.verify(replace(HOOPS, rules_version=HOOPS.rules_version + 1))
    assert not verdict.verified
    assert "cannot be checked" in verdict.reason
    unannounced = replace(HOOPS, schedule=Schedule(*HOOPS.schedule.systems[3:]))
    assert replay.verify(unannounced) == (
        False,
        "the match comes out differently in ticks 1 to 120",
    )


def test_a_recording_cut_anywhere_plays_up_to_there(hoops, tmp_path):
    whole, cut, lengths = hoops[0].read_bytes(), tmp_path / "cut.replay", set()
    for end in range(len(whole) // 3, len(whole), 997):
        cut.write_bytes(whole[:end])
        replay = Replay(cut)
        replay.watch(HOOPS).seek(replay.ticks)
        lengths.add(replay.ticks)
    assert lengths >= {240, 360, 480, 600}
    assert replay.verify(HOOPS).verified


def test_zeros_from_any_byte_on_cost_only_the_blocks_that_they_reach(hoops, tmp_path):
    whole, zeroed, cut = hoops[0].read_bytes(), tmp_path / "zeroed.replay", tmp_path / "cut.replay"
    last_block = len(whole) - len(blocks.split(whole)[0][-1].packed) - 16
    for end in [*range(len(whole) // 3, len(whole), 997), *range(last_block, last_block + 18)]:
        zeroed.write_bytes(whole[:end].ljust(len(whole), b"\0"))
        cut.write_bytes(whole[:end])
        assert (Replay(zeroed).ticks, Replay(zeroed).cut_short) == (Replay(cut).ticks, True)
    zeroed.write_bytes(whole[:-1000] + bytes(1000))
    assert (Replay(zeroed).ticks, Replay(zeroed).verify(HOOPS).verified) == (600, True)
    zeroed.write_bytes(whole + bytes(4096))
    assert (Replay(zeroed).ticks, Replay(zeroed).cut_short) == (700, True)


def started(path, on_error=None):
    """Return a recorder of one match, and a function that plays and records some ticks."""
    world = PONG.new_world()
    recorder = Recorder(PONG, world, on_error)
    recorder.start(PONG.open(world, 0).item(), path)

    def play(ticks):
        for _ in range(ticks):
            recorder.record(PONG.step_offline(world, PONG.blank_inputs))

    return recorder, play


@pytest.mark.parametrize("ticks", [360, 400], ids=["at a block's end", "inside a block"])
def test_a_recording_is_cut_short_until_it_is_finished(ticks, tmp_path):
    """A process that is killed leaves the file as it stands."""
    recorder, play = started(path := tmp_path / "a.replay")
    play(ticks)
    assert (Replay(path).ticks, Replay(path).cut_short) == (360, True)
    recorder.close()
    assert (Replay(path).ticks, Replay(path).cut_short) == (ticks, False)


@pytest.mark.parametrize("room", [0, 0.5, 1], ids=["for nothing", "for half", "for just a block"])
def test_a_failed_write_leaves_a_recording_that_is_cut_short(room, tmp_path):
    resource, sizes = pytest.importorskip("resource"), []
    _, play = started(trial := tmp_path / "trial.replay")
    for _ in range(2):
        play(180)
        sizes.append(trial.stat().st_size - len(blocks.UNFINISHED))
    recorder, play = started(path := tmp_path / "a.replay", (errors := []).append)
    play(180)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(np.interp(room, (0, 1), sizes)), usual[1]))
    try:
        play(200)
        recorder.close()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert (len(errors), Replay(path).ticks, Replay(path).cut_short) == (1, 180, True)


def test_a_recording_that_reaches_the_largest_size_is_cut_short(tmp_path, monkeypatch):
    recorder, play = started(path := tmp_path / "a.replay", (errors := []).append)
    play(180)
    monkeypatch.setattr(blocks, "LARGEST_FILE", path.stat().st_size)
    play(200)
    recorder.close()
    assert (len(errors), Replay(path).ticks, Replay(path).cut_short) == (1, 180, True)


def test_any_changed_byte_is_refused(hoops, tmp_path):
    whole, bad = hoops[0].read_bytes(), tmp_path / "bad.replay"
    for place in [*range(60), *range(60, len(whole), 211)]:
        bad.write_bytes(whole[:place] + bytes([whole[place] ^ 0x40]) + whole[place + 1 :])
        with pytest.raises(ReplayError, match=r"bad\.replay"):
            Replay(bad)


def forged(game_name):
    header, first = blocks.split((SAMPLES / "hoops-1.replay").read_bytes())[0][:2]
    changed = header.header()
    changed.game = game_name
    return blocks.opening(changed) + blocks.pack(first.chunk(), first.ticks)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "not a Backcourt replay"),
        (lambda: b"\x89PNG\r\n\x1a\n" + bytes(99), "not a Backcourt replay"),
        (lambda: b"BCREPLAY\4\0\0\0", "version 4, from a newer"),
        (lambda: b"BCREPLAY\1\0\0\0", "before its first ticks"),
        (lambda: forged("trap.py"), "not installed"),
        (None, "over the limit"),
    ],
)
def test_a_bad_file_gets_one_line(tmp_path, capsys, monkeypatch, content, cause):
    monkeypatch.chdir(tmp_path)
    Path("trap.py").write_text("raise SystemExit('a replay ran code')")
    with Path("given.replay").open("wb") as file:
        file.write(content()) if content else file.truncate(blocks.LARGEST_FILE + 1)
    assert main(["replay", "given.replay", "--verify"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "given.replay" in line
    assert cause in line


def claiming(path, **sheets):
    """Write a Hoops replay of one tick, with sheets that hold what they like."""
    header, first = blocks.split((SAMPLES / "hoops-1.replay").read_bytes())[0][:2]
    chunk = first.chunk()
    chunk.tables = chunk.events = []
    for name, each in sheets.items():
        setattr(chunk, name, [Raw(msgpack.encode(sheet)) for sheet in each])
    path.write_bytes(blocks.opening(header.header()) + blocks.pack(chunk, 1))
    return path


SERIALS = {"Member": [("serial", "<i4", ())]}
CLAIMS = {
    "claims over 4,194,304 rows": {"tables": [({"Member": []}, [4_000_000], b"")] * 200},
    "claims over": {"events": [({"Basket": []}, [4_000_000], b"")] * 200},
    "wrong size": {"tables": [(SERIALS, [4_000_000], b"")] * 200},
    "no members": {"tables": [({"Member": [], "Player": []}, [4_000_000], b"")]},
    "does not cover": {"events": [({"Basket": []}, [1] * 10_000, b"")] * 200},
    "too many tables": {"events": [({"Basket": [("x", "|u1", (0,))] * 1000}, [1], b"")] * 1100},
}


@pytest.mark.parametrize("cause", CLAIMS)
def test_a_small_file_that_claims_much_gets_one_line(cause, tmp_path, capsys):
    path = claiming(tmp_path / "small.replay", **CLAIMS[cause])
    assert path.stat().st_size < 100_000
    assert main(["replay", str(path)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_rows_of_defaults_are_counted_before_they_are_made(tmp_path):
    class Mural(Event):
        pixels: Annotated[F32, 1000]

    path = claiming(tmp_path / "small.replay", events=[({"Mural": []}, [100_000], b"")])
    tracemalloc.start()
    try:
        with pytest.raises(ReplayError, match="would take over 268,435,456 bytes"):
            Replay(path).watch(replace(HOOPS, classes=[Mural]))
        assert tracemalloc.get_traced_memory()[1] < 50 * 2**20
    finally:
        tracemalloc.stop()


def test_a_recording_overwrites_nothing_and_a_failed_write_ends_only_itself(tmp_path):
    world, errors = HOOPS.new_world(), []
    recorder = Recorder(HOOPS, world, errors.append)
    lost, kept = (
        recorder.start(m, tmp_path / "a.replay") for m in HOOPS.open(world, [1, 2]).tolist()
    )
    assert kept.name == "a-2.replay"
    lost.unlink()
    for _ in range(250):
        recorder.record(HOOPS.step_offline(world, HOOPS.blank_inputs))
    recorder.close()
    assert (len(errors), Replay(kept).ticks) == (1, 250)


def test_a_failed_write_that_raises_leaves_no_gap_in_the_other_recordings(tmp_path):
    world, bots = HOOPS.new_world(), HOOPS.new_bots()
    recorder, matches = Recorder(HOOPS, world), HOOPS.open(world, range(3)).tolist()
    first, lost, last = (recorder.start(match, tmp_path / "a.replay") for match in matches)
    lost.unlink()
    for tick in range(1, 251):
        with pytest.raises(FileNotFoundError) if tick == 120 else nullcontext():
            recorder.record(HOOPS.step_offline(world, bots))
    recorder.close()
    for replay in map(Replay, (first, last)):
        assert (replay.ticks, replay.verify(HOOPS).verified) == (250, True)


def test_the_stored_hoops_replay_of_version_1_still_plays():
    """It is never recorded again, whatever becomes of the rules."""
    replay = Replay(SAMPLES / "hoops-1.replay")
    playback, baskets = replay.watch(HOOPS), []
    for tick in range(1, replay.ticks + 1):
        playback.seek(tick)
        baskets += playback.world.events(Basket).points.tolist()
    assert (replay.ticks, replay.score, baskets) == (400, [0, 3], [3])
    assert playback.world.per_match(Scoreboard)[0].score[0].tolist() == replay.score
    assert playback.world.grid(Player)[0].seat.tolist() == [[0, 1, 2, 3]]
    assert replay.verify(HOOPS).verified == (HOOPS.rules_version == 1)


def drifting(version):
    """A game whose later version has gained a field and a component, and lost one of each."""

    class Steer(Input):
        push: I8 = held(-1, 1)

    class Pinged(Event): ...

    if version == 1:

        class Puck(Component):
            x: F32
            dropped: F32

        class Extra(Component): ...

    else:

        class Puck(Component):
            size: U16 = 7
            x: F32

        class Extra(Component):
            paint: U16

        Extra.__name__ = "Paint"

    @system(writes=[Puck, Pinged])
    def drift(world):
        world.per_match(Puck)[0].x += version
        world.emit(Pinged(match=0))

    extra = Extra() if version == 1 else Extra(paint=3)
    game = Game(
        name="drift",
        rules_version=version,
        tick_rate=10,
        seats=1,
        input=Steer,
        setup=lambda world, ids: world.spawn_batch(len(ids), Puck(), extra, match=ids),
        schedule=Schedule(drift),
        results=lambda world: Results(np.zeros((1, 2), int), np.zeros(1, bool), np.zeros(1, int)),
    )
    return game, Puck, Extra, Pinged


def test_it_plays_from_its_track_after_the_games_components_have_changed(tmp_path):
    ((path, _),) = record(drifting(1)[0], tmp_path, range(1), 50)
    game, puck_kind, paint_kind, pinged = drifting(2)
    playback = Replay(path).watch(game)
    playback.seek(41)
    puck, paint = playback.world.per_match(puck_kind, paint_kind)
    assert (puck.x[0], puck.size[0], paint.paint[0]) == (41, 7, 3)
    assert len(playback.world.events(pinged)) == 1


def test_a_file_is_the_same_whatever_other_matches_come_and_go(tmp_path):
    ((alone, _),) = record(HOOPS, tmp_path, range(7, 8), 300)
    world, bots = HOOPS.new_world(), HOOPS.new_bots()
    recorder, (unrecorded, earlier) = Recorder(HOOPS, world), HOOPS.open(world, [1, 2]).tolist()
    recorder.start(earlier, tmp_path / "earlier.replay")
    for tick in range(-50, 300):
        if tick == 0:
            among = recorder.start(HOOPS.open(world, 7).item(), tmp_path / "among.replay")
        elif tick == 30:  # The rows shift, and there are as many as before.
            world.matches.close(unrecorded)
            HOOPS.open(world, 3)
        elif tick == 150:  # The tables move in memory.
            HOOPS.open(world, np.arange(40))
        recorder.record(HOOPS.step_offline(world, bots))
    recorder.close()

    def contents(path):
        chunks = [block.chunk() for block in blocks.split(path.read_bytes())[0][1:]]
        return [(c.checksum, c.inputs, sorted(map(repr, c.tables + c.events))) for c in chunks]

    assert contents(among) == contents(alone)


def test_recordings_that_start_apart_are_each_written_in_their_turn(tmp_path):
    world, bots = HOOPS.new_world(), HOOPS.new_bots()
    recorder, paths = Recorder(HOOPS, world), []
    for tick in range(400):
        if tick in (0, 5, 10, 15, 70):
            paths.append(recorder.start(HOOPS.open(world, tick).item(), tmp_path / "a.replay"))
        recorder.capture(HOOPS.step_offline(world, bots))
        recorder.write_chunks()
    recorder.close()
    lengths = [[each.ticks for each in blocks.split(path.read_bytes())[0][1:3]] for path in paths]
    assert lengths == [[120, 120]] * 5
    assert all(Replay(path).verify(HOOPS).verified for path in paths)
