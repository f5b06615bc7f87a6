"""A mistake in a rule is a plain message with its line, before anything has run."""

import runpy
from textwrap import indent

import pytest

from ecs import EcsError, RuleError, Schedule, World, rule

HEAD = """\
import math, random
import numpy as np
from dataclasses import dataclass
from ecs import *

class Unit(Component):
    hp: I16
    xyz: Vec3
class Owned(Component):
    by: Id
class Hurt(Event):
    amount: I16
@dataclass
class Loose:
    speed: float = 1
LIST, LOOSE = [1, 2], Loose()
def bare(x): return x
def whole(n: int) -> int: return n
def again(n: int) -> int: return again(n)
def sometimes(n: int) -> int:
    if n: return 1

@rule
def mistaken(match: OneMatch, unit: Unit) -> None:
"""
FIRST_LINE = HEAD.count("\n") + 1


def load(tmp_path, text):
    path = tmp_path / "game.py"
    path.write_text(text, "utf-8")
    return path, runpy.run_path(str(path))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("unit.hp = 1.5", "Unit.hp holds whole numbers; use int()"),
        ("unit.hp /= 2", "Unit.hp holds whole numbers"),
        ("unit.health = 1", "Unit has no attribute 'health'; it has: hp, xyz"),
        ("unit.xyz = (1, 2)", "takes numbers in the shape (3,)"),
        ("unit.xyz[:2] = 0", "assigns only to variables and to components' fields"),
        ("v = unit.xyz; v[0] = 1", "never changes, so make a new one"),
        ("unit.hp = unit.hp ** 2", "write x * x"),
        ("x = math.sin(unit.hp)", "use systems.sin"),
        ("x = np.cos(unit.hp)", "use systems.cos"),
        ("x = math.hypot(1, unit.hp)", "write math.sqrt(x * x + y * y)"),
        ("x = random.random()", "use match.roll"),
        ("x = roll(match.seed, match.tick, 'a')", "use match.roll"),
        ("x = sum((1, unit.hp))", "write a for loop"),
        ("x = [n for n in range(3)]", "write a for loop"),
        ("x = []", "no lists"),
        ("x = f'{unit.hp}'", "cannot make text"),
        ("x = LIST[unit.hp]", "could change; make the constant a tuple"),
        ("x = LOOSE.speed", "could change; keep constants in a frozen dataclass"),
        ("x = nowhere", "'nowhere' is not defined"),
        ("x = 2**64", "does not fit 64 bits"),
        ("x = bare(1)", "only if its parameters and result are annotated"),
        ("x = whole(0.5)", "n of whole is declared as int, but gets float; use int()"),
        ("x = whole()", "missing a required argument"),
        ("x = round(1.5, unit.hp)", "round takes exactly 1"),
        ("x = 1; x = unit", "x holds int elsewhere, and Unit here"),
        ("if unit.hp: x = 1\nunit.hp = x", "x may have no value yet"),
        ("if unit.xyz: pass", "neither true nor false"),
        ("x = unit.xyz == unit.xyz", "compare their items"),
        ("a, b = unit.xyz", "2 names for the 3 items"),
        ("x = unit.xyz[0.5]", "an integer is needed here"),
        ("try: pass\nfinally: pass", "no try"),
        ("raise ValueError", "use assert"),
        ("global LIST", "keeps what lasts in components"),
        ("print(unit.hp)", "set BACKCOURT_RULES=python"),
        ("match.kill(1)", "OneMatch has no method 'kill'"),
        ("match.query(Entity)", "use Member.serial"),
        ("match.query(Hurt)", "read it with match.events()"),
        ("x = match.single(Member).match", "differs from world to world"),
        ("match.single(Match).tick = 0", "written by the engine alone"),
        ("for hurt in match.events(Hurt): hurt.amount = 0", "read-only"),
        ("match.emit(Hurt(match=0))", "leave match= out"),
        ("match.emit(Unit())", "emit() takes an event"),
        ("match.spawn(Unit)", "takes values, such as Position()"),
        ("match.spawn(Unit(), Unit())", "given twice"),
        ("match.spawn(Unit(health=1))", "no field 'health'"),
        ("match.spawn(Owned())", "means nothing in another world"),
        ("match.despawn(unit)", "an integer is needed here, not Unit"),
        ("match.roll(unit.hp)", "a constant string"),
        ("return 1", "declared as None, but gets int"),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_a_cure(tmp_path, body, words):
    path, names = load(tmp_path, HEAD + indent(body, "    ") + "\n")
    with pytest.raises(RuleError) as caught:
        Schedule(names["mistaken"]).run(World())
    line = FIRST_LINE + body.endswith("= x")
    assert str(caught.value).startswith(f"{path}:{line}: in mistaken: ")
    assert words in str(caught.value)
    assert str(caught.value).endswith("\n    " + body.splitlines()[line - FIRST_LINE])


@pytest.mark.parametrize(
    ("helper", "words"), [("again", "calling itself"), ("sometimes", "can end without a return")]
)
def test_a_mistake_in_a_helper_is_shown_there(tmp_path, helper, words):
    _, names = load(tmp_path, f"{HEAD}    unit.hp = {helper}(unit.hp)\n")
    with pytest.raises(RuleError, match=f"in {helper}: .*{words}"):
        Schedule(names["mistaken"]).run(World())


@pytest.mark.parametrize(
    ("signature", "settings", "words"),
    [
        ("(unit: Unit, dt: float) -> None", {}, "write f.using(dt=...)"),
        ("(unit: Unit, n: int) -> None", {"n": 0.5}, "n is declared as int, which cannot hold 0.5"),
        ("(unit: Unit) -> None", {"dt": 1}, "using() gave 'dt'"),
        ("(unit) -> None", {}, "with an annotation"),
        ("(a: Unit, b: Unit) -> None", {}, "takes Unit twice"),
        ("() -> None", {}, "a rule takes a OneMatch, or the components"),
    ],
)
def test_a_wrong_signature_is_refused(tmp_path, signature, settings, words):
    _, names = load(tmp_path, f"{HEAD}    pass\n@rule\ndef f{signature}: pass\n")
    with pytest.raises(RuleError) as caught:
        Schedule(names["f"].using(**settings)).run(World())
    assert words in str(caught.value)


def test_a_condition_may_not_write(tmp_path):
    text = "def bad(match: OneMatch) -> bool:\n    match.single(Unit).hp = 0\n    return True\n"
    _, names = load(tmp_path, f"{HEAD}    pass\n{text}")
    with pytest.raises(RuleError, match="a condition only reads the match"):
        Schedule(names["mistaken"].when(names["bad"])).run(World())


def test_a_function_without_a_file_is_refused():
    names = {}
    exec("from ecs import OneMatch\ndef typed(match: OneMatch) -> None: pass", names)
    with pytest.raises(RuleError, match=r"save it in a \.py file"):
        Schedule(rule(names["typed"])).run(World())


def test_the_interpreter_lets_a_rule_print(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("BACKCOURT_RULES", "python")
    _, names = load(tmp_path, HEAD + "    print(f'tick {match.tick}:', unit)\n")
    world = World()
    world.spawn(names["Unit"](hp=3), match=world.matches.open(0))
    Schedule(names["mistaken"]).run(world)
    assert capsys.readouterr().out == "tick 0: Unit(hp=3, xyz=(0.0, 0.0, 0.0))\n"


def test_an_unknown_mode_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("BACKCOURT_RULES", "pyhton")
    _, names = load(tmp_path, HEAD + "    pass\n")
    with pytest.raises(EcsError, match="set it to c or to python"):
        Schedule(names["mistaken"]).run(World())
