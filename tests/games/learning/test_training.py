"""The example, in a short form on Pong."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from games.cli import main

TRAIN = Path(__file__).parents[3] / "examples" / "learning" / "train.py"


def test_ppo_gets_better_at_pong_and_its_result_takes_a_seat(tmp_path, capsys):
    if not find_spec("stable_baselines3"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("it needs the extra named training")
    command = [sys.executable, TRAIN, "pong", tmp_path, "--steps", "400000", "--checks", "1"]
    subprocess.run(command, check=True, timeout=600)
    before, after = json.loads((tmp_path / "curve.json").read_text())
    assert after["lead"] > before["lead"] + 5
    assert (tmp_path / "curve.png").stat().st_size

    words = ["--bots", f"2={tmp_path / 'policy.py'}", "--matches", "20", "--ticks", "3000"]
    assert main(["sim", "pong", *words, "--json"]) == 0
    bots, ours = json.loads(capsys.readouterr().out)["sides"]
    assert ours["mean_score"] - bots["mean_score"] > before["lead"] + 5
