"""The tutorial's game works with every command, and the particles run in a window."""

import ast
import importlib
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from games.cli import main
from games.cli.catalog import find_game
from net import Server

ROOT = Path(__file__).parent.parent
COINS = str(ROOT / "examples" / "coins.py")
PARTICLES = str(ROOT / "examples" / "particles.py")


def test_the_tutorials_blocks_are_the_example():
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    pasted = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    example = ast.parse(Path(COINS).read_text("utf-8"))
    del example.body[0]  # Its docstring.
    assert ast.dump(ast.parse(pasted)) == ast.dump(example)


@pytest.mark.parametrize("path", [COINS, PARTICLES])
def test_the_games_use_only_public_names(path):
    for node in ast.walk(ast.parse(Path(path).read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module != "enum":
            public = importlib.import_module(node.module).__all__
            assert {alias.name for alias in node.names} <= set(public)


def test_it_simulates_syncs_profiles_and_replays(tmp_path, capsys):
    assert main(["sim", COINS, "--matches", "3", "--record", str(tmp_path), "--json"]) == 0
    assert all(max(m["score"]) == 10 for m in json.loads(capsys.readouterr().out)["matches"])
    assert main(["synctest", COINS, "--ticks", "200"]) == 0
    assert main(["profile", COINS, "--ticks", "50"]) == 0
    assert main(["replay", str(tmp_path / "coins-seed-1.replay"), "--game", COINS, "--verify"]) == 0


def test_it_is_played_online_under_rollback():
    with Server([find_game(COINS)], hosts=["127.0.0.1"], port=0).start() as server:
        command = [sys.executable, "-c", "from games.cli import main; main()", "bot"]
        options = ["--game", COINS, "--players", "2", "--ticks", "120", "--lag", "80", "--json"]
        out = subprocess.check_output([*command, str(server.local_address), *options], timeout=120)
    for player in json.loads(out)["players"]:
        assert player["rollbacks"] > 0 == player["desyncs"]


def test_it_is_played_in_a_window(window, desk):
    from games.cli.screens.local import LocalMatch

    match = LocalMatch(window, find_game(COINS), {0: None}, seed=0)
    window.push(match)
    desk.xdotool("keydown", "a")
    desk.wait(80)
    desk.xdotool("keyup", "a")
    assert match.stage.view.pose(match.world)[0, 0] < 120
    assert match.game.results(match.world).score.any()


def test_100000_particles_collide_and_are_drawn(window, desk):
    from games.cli.screens.local import LocalMatch
    from systems import Velocity

    match = LocalMatch(window, find_game(PARTICLES), {}, seed=0)
    window.push(match)
    ((velocity,),) = match.world.query(Velocity)
    before = velocity.xyz.astype(float)
    desk.wait(2, seconds=0.1)
    assert (velocity.xyz[:, 1] != before[:, 1]).sum() > 10_000
    assert (velocity.xyz.astype(float) ** 2).sum() == pytest.approx((before**2).sum(), rel=1e-4)
    assert desk.picture()[..., 2].mean() > 10
