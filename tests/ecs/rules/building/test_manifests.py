"""Rules that came compiled are not checked again, unless anything that they depend on differs."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from ecs import RuleError
from ecs.internal import build_libraries, plan_of, rules_digest
from ecs.rules.compiler import build
from ecs.rules.manifests import fingerprint
from games.catalog import installed

GAME = """\
import math
from ecs import *
import tuned
from tuned import Items, helper

class Count(Component):
    n: I32 = default(tuned.START)
    small: U8

class Moves(Input):
    go: I8 = held(0, 9)

class Spent(Exception): ...

@rule
def count(match: OneMatch, of: Count, me: Member, step: int) -> None:
    items: Items = []
    items.append(tuned.PACE.doubled + tuned.TABLE[match.tick % 2] + tuned.GRID[0, 1])
    of.n += items[0] + helper(step) + tuned.Mask.B + tuned.LEVEL(tuned.BOX) + tuned.BOX.area()
    of.n += match.changed(me.serial, Count) + round(math.sin(match.tick))
    if match.tick == 3 and match.seed == 1:
        of.small = of.n * 1000
    if match.tick == 3 and match.seed == 2:
        raise Spent(f"at {match.tick}")
    if match.tick == 3 and match.seed == 3:
        items.index(-5)

@bot
def go(match: OneMatch, seat: int, pace: int) -> Moves:
    return Moves(go=pace)

def set_up(world, matches):
    world.spawn_batch(len(matches), Count(), match=matches)

GAME = Game(
    name="counting", rules_version=1, tick_rate=60, seats=1, input=Moves, setup=set_up,
    schedule=Schedule(count.using(tuned.STEP)), results=lambda world: None,
    bots=go.using_one_of({"easy": 1, "normal": 2, "hard": 3, "secret": 4}),
)
"""
TUNED = """\
import os
from dataclasses import dataclass
from enum import IntFlag
from operator import attrgetter
from typing import NamedTuple
import numpy as np
import deeper

START, STEP, TABLE, GRID = 1, 2, [3, 4], np.array([[5, 6]])
Items = deeper.Items
OUTSIDE = int(os.environ.get("OUTSIDE", 7))

class Mask(IntFlag):
    A, B = 1, 8

class Pace(NamedTuple):
    speed: int

    @property
    def doubled(self) -> int:
        return self.speed * deeper.TWO

@dataclass(frozen=True)
class Box:
    side: int
    level: int = 9

    def area(self) -> int:
        return deeper.square(self.side)

PACE, BOX, LEVEL = Pace(10), Box(11), attrgetter("level")

def helper(n: int, more: int = deeper.MORE) -> int:
    return n + more + OUTSIDE
"""
DEEPER = """\
TWO, MORE, UNUSED = 2, 12, 0
Items = list[int]

def square(n: int) -> int:
    return n * n
"""


class Project:
    def __init__(self, folder):
        self.folder = folder
        for name, text in {"game": GAME, "tuned": TUNED, "deeper": DEEPER}.items():
            (folder / f"{name}.py").write_text(text)

    def edit(self, name, old, new):
        file = self.folder / f"{name}.py"
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def load(self, change=""):
        for name in ("tuned", "deeper"):
            sys.modules.pop(name, None)
        exec(f"import tuned\n{change}", {})
        return runpy.run_path(str(self.folder / "game.py"), run_name="game")["GAME"]


@pytest.fixture(scope="module")
def prebuilt(tmp_path_factory):
    """Prebuild the game in a folder other than those that the tests load it from."""
    home, libraries = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("prebuilt")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BACKCOURT_RULES", "c")
        patch.syspath_prepend(home)
        build_libraries(Project(home).load(), libraries)
    return libraries


@pytest.fixture
def project(prebuilt, tmp_path, monkeypatch):
    monkeypatch.setenv("BACKCOURT_RULES", "c")
    monkeypatch.setattr(build, "PREBUILT", prebuilt)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    yield Project(tmp_path)
    for name in ("tuned", "deeper"):
        sys.modules.pop(name, None)


def was_checked(game):
    return "checked" in vars(plan_of(game.schedule).program)


def played(game, seed):
    world, bots = game.new_world(), game.new_bots()
    game.open(world, seed)
    try:
        for _ in range(5):
            game.step_offline(world, bots)
    except RuleError as error:
        return str(error), [each.__name__ for each in type(error).__mro__]
    return world.checksum()


def test_an_unchecked_game_has_the_checked_ones_results_errors_and_digest(project, monkeypatch):
    def facts(game):
        return [played(game, seed) for seed in range(4)], str(game.schedule), rules_digest(game)

    quick = project.load()
    found = facts(quick)
    assert not was_checked(quick)
    assert f"{project.folder / 'game.py'}:22: in count, match 0" in found[0][1][0]
    monkeypatch.setattr(build, "PREBUILT", project.folder)
    assert facts(slow := project.load()) == found
    assert was_checked(slow)


def test_every_setting_of_a_bot_comes_compiled(project):
    game = project.load()
    world, bots = game.new_world(), game.bots("secret")
    game.open(world, 0)
    assert bots(world).go.tolist() == [[4]]
    assert "checked" not in vars(bots.brain.program)


@pytest.mark.parametrize(
    "edit",
    [
        ("game", "of.n += items", "of.n -= items"),
        ("game", "import math", "\nimport math"),
        ("deeper", "n * n", "n + n"),
        ("deeper", "2, 12", "3, 12"),
        ("deeper", "2, 12", "2, 13"),
    ],
    ids=["rule", "line numbers", "helper of a method", "in a property", "default"],
)
def test_an_edit_in_any_file_is_noticed(project, edit):
    project.edit(*edit)
    assert was_checked(project.load())


def digest(project, change=""):
    return fingerprint.fingerprint_of([project.load(change).schedule.systems[0].entry]).digest


@pytest.mark.parametrize(
    "change",
    [
        "tuned.START = 0",
        "tuned.STEP = 3",
        "tuned.TABLE[1] = 0",
        "tuned.GRID[0, 1] = 0",
        "tuned.PACE = tuned.Pace(1)",
        "tuned.BOX = tuned.Box(11, 0)",
        "tuned.LEVEL = tuned.attrgetter('side')",
        "tuned.Mask = tuned.IntFlag('Mask', 'A B')",
        "tuned.Box.area = tuned.deeper.square",
        "tuned.Box.__bool__ = tuned.helper",
        "tuned.Box.__dataclass_params__.order = True",
        "tuned.deeper.TWO = 2.0",
        "tuned.Items = list[float]",
    ],
)
def test_a_value_that_differs_with_no_edit_to_a_rules_file_is_noticed(project, change):
    before = digest(project)
    assert digest(project, "pass") == before
    assert digest(project, change) != before


def test_a_constant_from_the_environment_counts_by_its_value(project, monkeypatch):
    monkeypatch.setenv("OUTSIDE", "7")
    assert not was_checked(project.load())
    monkeypatch.setenv("OUTSIDE", "8")
    assert was_checked(project.load())


@pytest.mark.parametrize(
    "value", ["int(os.getenv('N', 2))", "int(open('n').read())", "deeper.Path('n').stat().st_size"]
)
def test_a_property_that_could_read_the_outside_world_leaves_no_fingerprint(project, value):
    project.edit("deeper", "Items =", "from pathlib import Path\nItems =")
    project.edit("tuned", "deeper.TWO", value)
    assert fingerprint.fingerprint_of([project.load().schedule.systems[0].entry]) is None


@pytest.mark.parametrize("file", ["rules/compiler/check/loops.py", "rules/c/library/dict.h"])
def test_an_edit_to_the_compiler_or_a_header_is_noticed(project, monkeypatch, file):
    def edited(read, more):
        return lambda path, *args: read(path, *args) + more * (path == fingerprint.ENGINE / file)

    monkeypatch.setattr(Path, "read_bytes", edited(Path.read_bytes, b" "))
    monkeypatch.setattr(Path, "read_text", edited(Path.read_text, " "))
    monkeypatch.setattr(fingerprint, "_engine_source", fingerprint._engine_source.__wrapped__)
    monkeypatch.setattr(build, "_environment", build._environment.__wrapped__)
    assert was_checked(project.load())


@pytest.mark.parametrize("damage", ["manifest", "library"])
def test_a_cut_manifest_or_a_missing_library_is_done_without(
    project, prebuilt, monkeypatch, damage
):
    (copy := project.folder / "copy").mkdir()
    for each in prebuilt.glob("*.json"):
        (copy / each.name).write_bytes(each.read_bytes()[: 50 if damage == "manifest" else None])
    monkeypatch.setattr(build, "PREBUILT", copy)
    assert was_checked(project.load())


def test_the_interpreter_is_still_chosen(project, monkeypatch):
    compiled = played(project.load(), 0)
    monkeypatch.setenv("BACKCOURT_RULES", "python")
    assert played(game := project.load(), 0) == compiled
    assert not plan_of(game.schedule).compiled


WRITE = """
import json, sys
from ecs.internal import libraries_of, manifests_of
from games.catalog import find_game
game = find_game(sys.argv[1])
print(json.dumps(libraries_of(game) | manifests_of(game)))
"""
START = """
import pathlib, sys
from ecs.internal import programs_of, rules_digest
from ecs.rules.compiler import build
from games.catalog import find_game
build.PREBUILT = pathlib.Path(sys.argv[2])
game = find_game(sys.argv[1])
print(rules_digest(game))
str(programs_of(game))
getattr(game.results, "args", [game])[0].results.program  # Also if the catalog has wrapped it.
if game.name == "hoops":
    from games.hoops.bots import LADDER
    [game.bots(rung.team) for rung in LADDER]
print([name for name in sys.modules if name.startswith("ecs.rules.compiler.check")])
"""


@pytest.mark.parametrize("name", [*installed(), "examples/arena/arena.py"])
def test_a_built_in_game_starts_in_another_process_without_importing_the_checker(name, tmp_path):
    def python(program, hash_seed):
        variables = os.environ | {"PYTHONHASHSEED": hash_seed, "BACKCOURT_RULES": "c"}
        command = [sys.executable, "-c", program, name, tmp_path]
        return subprocess.check_output(command, cwd=fingerprint.ENGINE.parent, env=variables)

    checked_digest = python(START, "1").split()[0]
    for file, text in json.loads(python(WRITE, "1")).items():
        (tmp_path / file).write_text(text)  # No library is loaded, so its C can stand in for it.
    assert python(START, "2").split() == [checked_digest, b"[]"]
