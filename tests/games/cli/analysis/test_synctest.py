"""`backcourt synctest`."""

import sys

import pytest

from games.cli import main

FAULTY = """
from dataclasses import replace
from itertools import count

from ecs import Schedule, system
from tests.ecs import tiny

calls = count()

@system(writes=[tiny.Runner])
def tire(world):
    (runner,) = world.grid(tiny.Runner)
    runner.points[:, 1] = {}

GAME = replace(tiny.GAME, schedule=Schedule(tire, *tiny.GAME.schedule.systems))
"""


def test_hoops_passes_both_checks(capsys):
    assert main(["synctest", "hoops", "--ticks", "40"]) == 0
    assert "after every rollback, and in a batch" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("next(calls)", "0 at first, and 1 after a rollback"),
        ("len(world.matches)", "1 alone, and 4 among other matches"),
    ],
)
def test_a_fault_is_named_in_one_line(tmp_path, capsys, monkeypatch, value, words):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "faulty.py").write_text(FAULTY.format(value))
    assert main(["synctest", str(tmp_path / "faulty.py"), "--ticks", "20"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"tick 1, system tire: Runner.points of the entity with serial 5 was {words}" in line
