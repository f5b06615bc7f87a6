"""The digest changes with whatever changes a tick, and with nothing else."""

import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from ecs.internal import rules_digest
from games.catalog import find_game

HELPERS = """
from ecs import Component, F32, I32, default

BOOST = 3


class Cart(Component):
    x: F32
    laps: I32 = default(0)


class Parked(Component): ...


def eased(x):
    return x * 0.5


def cached(function):
    def wrapper(*arguments):
        return function(*arguments)

    return wrapper
"""
GAME = '''
import numpy as np

import digest_helpers
from digest_helpers import Cart, Parked, cached, eased
from ecs import Game, Input, OneMatch, Results, Schedule, rule, system
from systems import cos, move, sin

DRAG = 0.9
GEARS = np.array([1, 2])
MEMO = {}
FILE = __file__
calls = 0


class Controls(Input): ...


def limited(x: float) -> float:
    return min(x, 100)


def is_early(match: OneMatch) -> bool:
    return match.tick < 50


@rule(without=[Parked])
def roll(cart: Cart, speed: float) -> None:
    cart.x = limited(cart.x + speed + sin(cart.x))


@rule
def count_laps(cart: Cart) -> None:
    cart.laps += 1


@cached
def grip(x):
    return x + 7


@system(writes=[Cart])
def brake(world, table, factor=1):
    """Slow down."""
    global calls
    calls += 1
    MEMO[FILE] = calls
    for (cart,) in world.query(Cart):
        cart.x = grip(eased(cart.x)) * DRAG * GEARS[0] * digest_helpers.BOOST * table[0] * factor


def set_up(world, matches):
    world.spawn_batch(len(matches), Cart(x=1), match=matches)


GAME = Game(
    name="carts",
    rules_version=1,
    tick_rate=30,
    seats=1,
    input=Controls,
    setup=set_up,
    schedule=Schedule(
        roll.using(0.25).when(is_early),
        count_laps,
        brake.using([1.5], factor=2).when(lambda world: world.matches.ids > 0),
        move.using(0.125),
    ),
    results=lambda world: Results(np.zeros((1, 1)), np.zeros(1, bool), np.zeros(1)),
    bots=lambda level: lambda world: GAME.blank_inputs(world, 1),
)
'''


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """Load the game from a new folder, with a piece of its text replaced."""
    numbers = count()

    def load(old="", new=""):
        assert old in GAME + HELPERS
        (folder := tmp_path / str(next(numbers))).mkdir()
        (folder / "digest_helpers.py").write_text(HELPERS.replace(old, new))
        (folder / "carts.py").write_text(GAME.replace(old, new))
        monkeypatch.syspath_prepend(folder)
        try:
            return find_game(str(folder / "carts.py"))
        finally:
            del sys.modules["digest_helpers"]

    return load


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("cart.x + speed", "cart.x - speed"),
        ("min(x, 100)", "min(x, 101)"),
        ("using(0.25)", "using(0.26)"),
        ("tick < 50", "tick < 51"),
        ("+ sin(", "+ cos("),
        ("without=[Parked]", "without=[]"),
        (".when(is_early),\n        count_laps", ",\n        count_laps.when(is_early)"),
        ("        count_laps,\n", ""),
        ("using(0.125)", "using(0.126)"),
        ("laps: I32 = default(0)", "laps: I32 = default(1)"),
        ("* DRAG", "/ DRAG"),
        ("DRAG = 0.9", "DRAG = 0.8"),
        ("array([1, 2])", "array([2, 2])"),
        ("BOOST = 3", "BOOST = 4"),
        ("x * 0.5", "x * 0.6"),
        ("x + 7", "x + 8"),
        ("[1.5]", "[1.6]"),
        ("factor=2", "factor=3"),
        ("factor=1", "factor=3"),
        ("ids > 0", "ids > 1"),
        ("rules_version=1", "rules_version=2"),
    ],
)
def test_a_change_to_a_tick_changes_the_digest(edited, old, new):
    assert rules_digest(edited(old, new)) != rules_digest(edited())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n\n\n", "\n\n\n# A comment.\n\n"),
        ("\n", "\r\n"),
        ("Slow down.", "Other words."),
        ("def eased(x):", "def eased(x: object) -> object:"),
        ("blank_inputs(world, 1)", "blank_inputs(world, 0)"),
        ("Cart(x=1)", "Cart(x=2)"),
    ],
)
def test_comments_folders_bots_and_set_up_change_nothing(edited, old, new):
    assert rules_digest(edited(old, new)) == rules_digest(edited())


def test_having_played_changes_nothing(edited):
    game = edited()
    world = game.new_world()
    game.open(world, 1)
    game.step_offline(world, game.new_bots())
    assert rules_digest(game) == rules_digest(edited())


def test_another_process_with_no_compiler_finds_the_same_digests(edited, tmp_path):
    names = ["hoops", "breaker", str(Path(__file__).parents[3] / "examples" / "particles.py")]
    games = [edited(), *map(find_game, names)]
    code = (
        "from ecs.internal import rules_digest; from games.catalog import find_game;"
        f"print(*(rules_digest(find_game(name)) for name in {['carts.py', *names]}))"
    )
    bare = os.environ | {"PATH": "", "BACKCOURT_RULES": "python", "PYTHONHASHSEED": "5"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path / "0", env=bare)
    assert printed.decode().split() == [*map(rules_digest, games)]
