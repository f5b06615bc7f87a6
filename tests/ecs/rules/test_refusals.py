"""A mistake in a rule is a plain message with its line, before anything has run."""

import runpy
from textwrap import indent

import pytest

from ecs import EcsError, RuleError, Schedule, World, rule

HEAD = """\
import functools, math, random
import numpy as np
from dataclasses import dataclass
from enum import IntFlag
from typing import Annotated, NamedTuple
from ecs import *

class Unit(Component):
    hp: I16
    xyz: Vec3
class Land(Component):
    tiles: Annotated[U8, 20]
    cell: Annotated[I16, 2]
class Owned(Component):
    by: Id
class Hurt(Event):
    amount: I16
@dataclass
class Loose:
    speed: float = 1
class Odd(NamedTuple):
    n: int
    def __lt__(self, other): return self.n > other.n
class Flag(IntFlag):
    A = 1
LIST, LOOSE, NAMES, STEPS = [1, 2], Loose(), ("a", "b"), np.arange(2)
MIXTURE, UP = {"speed": 1, "name": "a"}, np.float32([0, 1, 0])
@functools.cache
def cached(n: int) -> int: return n
def blow(push: Array) -> int:
    push += 1
    return 0
def whole(n: int) -> int: return n
def again(n): return again((n,))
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
        ("x = np.roll(unit.xyz, 1)", "cannot call numpy.roll: write a helper"),
        ("x = np.random.rand()", "use match.roll"),
        ("x = random.Random(1)", "use match.roll"),
        ("x = np.linalg.norm(unit.xyz)", "use math.hypot(*vector)"),
        ("x = sorted(LIST, cmp=1)", ": sorted(): got an unexpected keyword"),
        ("x = [1]; x.push(2)", "no attribute 'push'; it has: append, clear"),
        ("x = [[1]]; y = x[0, 0]", "write a[i][j]"),
        ("x = math.hypot(*[1, 2])", "unpack it first"),
        ("f = lambda: x; x = 1", "set it before the function that uses it"),
        ("x = np.arange(3); y = x[[0, 1]]", "write a comprehension"),
        ("if np.arange(3) == 1: pass", "(a == 0).any()"),
        ("x = np.array([1 if unit.hp else 0.5])", "give a dtype"),
        ("x = (1, unit.hp) * 0.5", "with float in this way; to compute on each item, call np."),
        ("x = STEPS; x += 1", "read-only"),
        ("x = match.single(Land).tiles * 2", "could be an array's or a tuple's; call np.array()"),
        ("c = match.single(Land).cell; x = c + (1, 0)", "could be an array's or a tuple's"),
        ("c = match.single(Land).cell; x = c[:1] * 2", "could be an array's or a tuple's"),
        ("x = (match.single(Land).cell if unit.hp else (0, 0)) * 2", "could be an array's"),
        ("x = random.random()", "use match.roll"),
        ("x = roll(match.seed, match.tick, 'a')", "use match.roll"),
        ("x = nowhere", "'nowhere' is not defined"),
        ("x = whole(0.5)", "n of whole is declared as int, but gets float; use int()"),
        ("x = whole()", "missing a required argument"),
        ("if unit.hp: x = 1\nunit.hp = x", "x may have no value yet"),
        ("if unit.xyz: pass", "neither true nor false"),
        ("x = unit.xyz == unit.xyz", "compare their items"),
        ("a, b = unit.xyz", "2 names for the 3 items"),
        ("x = unit.xyz[0.5]", "an integer is needed here"),
        ("try: pass\nfinally: pass", "no try"),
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
        ("t = 1, unit.hp; t[0] = 2", "never changes, so make a new one"),
        ("x = 2**200 + unit.hp", "does not fit 192 bits"),
        ("x = 'a' + NAMES[unit.hp]", "cannot make text"),
        ("LIST[0] = 1", "is a constant; change a copy"),
        ("LIST.append(1)", "is a constant; change a copy"),
        ("LOOSE.speed = 2", "cannot change a Loose"),
        ("x = MIXTURE[unit.hp]", "differ in type, so only a constant can pick one"),
        ("x = MIXTURE['width']", "there is no key 'width'"),
        (
            "x = [1]; x.append(unit.xyz)",
            "the items of a list[int] must have one type, and this is vector",
        ),
        ("x = []; x.append(x)", "must have one type"),
        ("x = {[1]: 2}", "list[int] cannot be in a set or be a dict's key"),
        ("for n in {1, unit.hp}: pass", "loop over sorted(the set)"),
        ("x = min({1, unit.hp}, key=abs)", "loop over sorted(the set)"),
        ("x = sum({0.5, unit.xyz[0]})", "sum sorted(the set)"),
        ("x = sorted([Odd(1), Odd(unit.hp)])", "give key="),
        ("x = (Odd(1),) == (Odd(unit.hp),)", "cannot compare Odd"),
        ("x = [lambda: 1]", "cannot hold a function"),
        ("x = 1 if unit.hp else unit.xyz", "must have one type, not int and vector"),
        (
            "x = 1; f = lambda: x; x = 2; f()",
            "x changes after a lambda or a generator has captured",
        ),
        ("v = unit.xyz; w = v; v += 1; unit.xyz = w", "holds the vector that line"),
        ("v = UP; v *= 2", "also a constant's or a collection's vector"),
        ("v = unit.xyz; vs = [v]; v *= 2", "also a constant's or a collection's vector"),
        ("vs = [unit.xyz] * 2; vs[0] += 1", "write a[i] = a[i] + ..."),
        ("x = np.zeros(30).sum()", "sum(array.flat)"),
        ("x = ~(Flag.A if unit.hp else 0)", "differs for an int and an IntFlag"),
        ("x = yield 1", "yield stands on a line of its own"),
        ("x = cached(1)", "take its decorator off"),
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
    ("helper", "words"),
    [
        ("again(unit.hp)", "calling itself with ever new types"),
        ("sometimes(unit.hp)", "can end without a return"),
        ("blow(unit.xyz)", "push is also its caller's vector"),
    ],
)
def test_a_mistake_in_a_helper_is_shown_there(tmp_path, helper, words):
    _, names = load(tmp_path, f"{HEAD}    unit.hp = {helper}\n")
    with pytest.raises(RuleError, match=f"in {helper.partition('(')[0]}: .*{words}"):
        Schedule(names["mistaken"]).run(World())


@pytest.mark.parametrize(
    ("signature", "settings", "words"),
    [
        ("(unit: Unit, dt: float) -> None", {}, "write f.using(dt=...)"),
        ("(unit: Unit, n: int) -> None", {"n": 0.5}, "n is declared as int, which cannot hold 0.5"),
        ("(unit: Unit) -> None", {"dt": 1}, "using() gave 'dt'"),
        ("(unit) -> None", {}, "with an annotation"),
        ("(unit: 'Unti') -> None", {}, "name 'Unti' is not defined"),
        ("(a: Unit, b: Unit) -> None", {}, "takes Unit twice"),
        ("() -> None", {}, "a rule takes a OneMatch, or the components"),
    ],
)
def test_a_wrong_signature_is_refused(tmp_path, signature, settings, words):
    _, names = load(tmp_path, f"{HEAD}    pass\n@rule\ndef f{signature}: pass\n")
    with pytest.raises(RuleError) as caught:
        Schedule(names["f"].using(**settings)).run(World())
    assert words in str(caught.value)


def test_every_mistake_is_found_in_one_run_and_none_that_follows_from_another(tmp_path):
    body = """\
    x = unit.health
    unit.hp = x + 1
    if nowhere:
        unit.hp = 0.5
    for n in 5:
        unit.hp = n + sometimes(n)
    unit.hp = sometimes(1)
@rule
def other(unit: Unit, dt: float) -> None: pass
"""
    path, names = load(tmp_path, HEAD + body)
    with pytest.raises(RuleError) as caught:
        Schedule(names["mistaken"], names["other"]).run(World())
    places = [line.split(": ")[:2] for line in str(caught.value).splitlines()[::2]]
    assert places == [
        *([f"{path}:{FIRST_LINE + n}", "in mistaken"] for n in (0, 2, 3, 4)),
        [f"{path}:{FIRST_LINE - 5}", "in sometimes"],
        [f"{path}:{FIRST_LINE + 8}", "in other"],
    ]


def test_a_file_that_is_not_utf_8_is_named_as_such(tmp_path):
    path = tmp_path / "game.py"
    path.write_text(f"{HEAD}    pass  # é\n", "cp1252")
    with pytest.raises(RuleError, match="not in UTF-8"):
        Schedule(runpy.run_path(str(path))["mistaken"]).run(World())


def test_what_was_imported_runs_though_its_files_are_saved_before_the_first_tick(
    tmp_path, monkeypatch
):
    helper = tmp_path / "saved_later.py"
    helper.write_text("def gain(): return 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    path, names = load(
        tmp_path,
        f"{HEAD}    unit.hp = gain() + 10\n".replace(
            "@rule", "from saved_later import gain\n@rule"
        ),
    )
    helper.write_text("def gain(): return 22\n")
    path.write_text(path.read_text().replace("+ 10", "+ 300"))
    world = World()
    unit = world.spawn(names["Unit"](), match=world.matches.open(0))
    Schedule(names["mistaken"]).run(world)
    assert world.get(unit, names["Unit"]).hp == 11


def test_a_function_whose_text_is_gone_before_it_becomes_a_rule_is_refused(tmp_path):
    path, names = load(tmp_path, HEAD.replace("@rule", "") + "    unit.hp = 1\n")
    path.write_text(path.read_text().replace("hp = 1", "hp = 22"))
    with pytest.raises(RuleError, match="changed since it was imported"):
        Schedule(rule(names["mistaken"])).run(World())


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
