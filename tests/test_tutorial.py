"""The tutorial's game works with every command, and the particles run in a window."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ecs import EcsError, load_world, save_world
from ecs.internal import classes_by_name
from games.catalog import find_game
from games.cli import main
from games.cli.analysis.sim import simulate
from net import Server
from net.protocol.state import StateDecoder, encode_state
from net.replay import Replay
from systems import Position, Velocity

ROOT = Path(__file__).parent.parent
COINS = str(ROOT / "examples" / "coins.py")
OLD_COINS = ROOT / "tests" / "release" / "samples" / "examples" / "coins.py"
"""Coins with its set-up and results on columns."""
PARTICLES = str(ROOT / "examples" / "particles.py")
BACKCOURT = [sys.executable, "-c", "from games.cli import main; main()"]
TWO_INPUTS = "return lambda world: Controls(x=[1, 2])  # "
ONE_RESULT = "ecs.Results(runner.coins[:1], over[:1], over[:1] * 1)"


def test_the_tutorials_blocks_are_the_example():
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    pasted = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    example = ast.parse(Path(COINS).read_text("utf-8"))
    del example.body[0]  # Its docstring.
    assert ast.dump(ast.parse(pasted)) == ast.dump(example)


@pytest.mark.parametrize("file", [COINS, ROOT / "games/cli/shipping/project-template/starter.py"])
def test_a_first_game_needs_no_numpy(file):
    assert not re.search(r"numpy|\bnp\.", Path(file).read_text("utf-8"))


def test_it_simulates_syncs_profiles_and_replays(tmp_path, capsys):
    assert main(["sim", COINS, "--matches", "3", "--record", str(tmp_path), "--json"]) == 0
    assert all(max(m["score"]) == 10 for m in json.loads(capsys.readouterr().out)["matches"])
    assert main(["synctest", COINS, "--ticks", "200"]) == 0
    assert main(["profile", COINS, "--ticks", "50"]) == 0
    assert main(["replay", str(tmp_path / "coins-seed-1.replay"), "--game", COINS, "--verify"]) == 0


def test_it_is_played_online_under_rollback():
    with Server([find_game(COINS)], hosts=["127.0.0.1"], port=0).start() as server:
        command = [*BACKCOURT, "bot"]
        options = ["--game", COINS, "--players", "2", "--ticks", "120", "--lag", "80", "--json"]
        out = subprocess.check_output([*command, str(server.local_address), *options], timeout=120)
    for player in json.loads(out)["players"]:
        assert player["rollbacks"] > 0 == player["desyncs"]


def test_it_is_played_in_a_window(window, desk):
    from games.app.local.match import LocalMatch

    match = LocalMatch(window, find_game(COINS), {0: None}, seed=0)
    window.push(match)
    desk.xdotool("keydown", "a")
    desk.wait(80)
    desk.xdotool("keyup", "a")
    _, at = match.world.grid(classes_by_name(match.game)["Runner"], Position)
    assert at.xyz[0, 0, 0] < 120
    assert match.game.results(match.world).score.any()


def test_100000_particles_collide_and_are_drawn(window, desk):
    from games.app.local.match import LocalMatch

    match = LocalMatch(window, find_game(PARTICLES), {}, seed=0)
    window.push(match)
    ((velocity,),) = match.world.query(Velocity)
    before = velocity.xyz.astype(float)
    desk.wait(2, seconds=0.1)
    assert (velocity.xyz[:, 1] != before[:, 1]).sum() > 10_000
    assert (velocity.xyz.astype(float) ** 2).sum() == pytest.approx((before**2).sum(), rel=1e-4)
    assert desk.picture()[..., 2].mean() > 10


def test_a_view_without_controls_says_to_watch():
    with pytest.raises(EcsError, match=r"ParticlesView has no controls.*--watch"):
        find_game(PARTICLES).view().controls(None, 0, None)


@pytest.mark.parametrize(
    ("command", "right", "wrong", "cause"),
    [
        ("sim", "coins.copy()", "coins[0]", r"mine.py:\d+: .*score must be an array of shape"),
        ("sim", "return ecs.Results", "return ", "must return an ecs.Results"),
        ("sim", "    return ecs.Results(", f"    return {ONE_RESULT}  # ", "cover 1 of 3 matches"),
        ("sim", "return chase.using(", "return lambda world: dict(", "bots must return Controls"),
        ("sim", "return chase.using(", TWO_INPUTS, r"bots must return .* here \(3, 4\)"),
        (
            "sim",
            "runner.coins += 1",
            "runner.coins += 1.5",
            r"mine.py:\d+: in collect: .*whole",
        ),
        ("play", 'return Controls(x=x, y=y, dash="dash"', 'return ("dash"', "controls.. must"),
    ],
)
def test_what_a_game_wrongly_returns_is_named(display, tmp_path, command, right, wrong, cause):
    source = OLD_COINS.read_text("utf-8")
    (tmp_path / "mine.py").write_text(source.replace(right, wrong))
    options = ["--matches", "3"] if command == "sim" else []
    line = [*BACKCOURT, command, str(tmp_path / "mine.py"), "--ticks", "2", *options]
    done = subprocess.run(line, capture_output=True, text=True, timeout=60)
    error, *quoted = done.stderr.splitlines()
    assert re.search(cause, error)
    assert all(each.strip() == wrong for each in quoted)


MARKS = "match.spawn(Mark(), Position())\n        match.emit("


@pytest.fixture
def marking(tmp_path):
    """Coins, changed to spawn a class in mid-match that set-up does not name."""
    source = Path(COINS).read_text("utf-8").replace("match.emit(", MARKS)
    path = tmp_path / "marking.py"
    path.write_text(source.replace("class Round(", "class Mark(Component): ...\nclass Round("))
    return find_game(str(path))


def test_what_is_first_spawned_in_mid_match_reaches_a_late_joiner_and_a_save(marking, tmp_path):
    world, bots = marking.new_world(), marking.new_bots()
    (match,) = marking.open(world, 0).tolist()
    for _ in range(100):
        marking.step_offline(world, bots)
    assert any("Mark" in table.name for table in world.tables())
    joined = marking.new_world()
    copy = joined.matches.adopt(
        StateDecoder(marking).decode(encode_state(world.matches.export(match)), 100)
    )
    assert joined.matches.checksum(copy) == world.matches.checksum(match)
    save_world(world, tmp_path / "saved")
    assert load_world(tmp_path / "saved", marking).checksum() == world.checksum()


def test_a_replay_takes_no_unknown_entity_for_a_known_one(marking, tmp_path):
    simulate(marking, range(1), 200, record=tmp_path)
    coins = find_game(COINS)
    playback = Replay(tmp_path / "coins-seed-0.replay").watch(coins)
    playback.seek(200)
    assert sum(table.rows for table in playback.world.tables() if "Coin" in table.name) == 1
