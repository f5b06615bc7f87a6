"""Writes seeded random programs over the whole subset, and plays them on extreme values.

    python -m tests.ecs.rules.programs FIRST_SEED SEEDS

is the long form of `test_programs.py`. Each seed is a module of `PROGRAMS` programs.
"""

import importlib.util
import math
import os
import re
import sys
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np

from ecs import RuleError, Schedule, World

PROGRAMS, WORLDS = 25, 12
SMALL_INTS, SMALL_FLOATS = [0, 1, 1, 2, 2, 3, 5, -1, -2, 7], [0.0, 0.1, 0.5, 1.5, -2.5, 3.0, -0.75]
HUGE_INTS = [63, 64, 127, -128, 255, 256, 2**15, 2**31, 2**32, 2**53 + 1, 2**63 - 1, -(2**63)]
HUGE_FLOATS = [-0.0, 5e-324, 1e-45, 2.0**53, 2.0**63, -(2.0**63), 3.5e38, 1e308, math.inf, math.nan]

HEAD = """
import math
from dataclasses import dataclass
from enum import Enum, IntFlag
from typing import Annotated, NamedTuple

import numpy as np

from ecs import *
from systems import atan2, clamp, cos, dot, sin

inf, nan = math.inf, math.nan

class Thing(Component):
    i8: I8
    u8: U8
    i16: I16
    u32: U32
    i64: I64
    u64: U64
    f32: F32
    f64: F64
    on: Bool
    v: Vec3
    counts: Annotated[I32, 3]
    corners: Annotated[Vec3, 2]

class Extra(Component):
    i: I64
    f: F32

class Mark(Component): ...

class Choice(Component):
    number: U16

class Said(Event):
    i: I64
    f: F64
    v: Vec3

class Flag(IntFlag):
    A = 1
    B = 6

class Mood(Enum):
    CALM = "calm"
    CROSS = "cross"

class Pair(NamedTuple):
    i: int
    f: float = 0.25

    def total(self) -> float:
        return self.i + self.f

@dataclass(frozen=True)
class Tuning:
    count: int
    speeds: tuple[float, float]

    @property
    def top(self) -> float:
        return max(self.speeds)

TUNINGS = Tuning(2, (0.5, -3.0)), Tuning(-1, (1e-3, 8.0))
TABLE, WEIGHTS = np.arange(6).reshape(2, 3) * 7, np.float32([0.1, 2.7, -1])
"""

# Each <name> is filled with one of that name's forms. The first list of a name has the forms that
# end there, and the second those that go deeper.
INT_FIELDS = "i8", "u8", "i16", "u32", "i64", "i64", "u64"
# fmt: off
FORMS = {
    "int": (
        ["i", "j", "<whole>", "<whole>", "<thing>.<int_field>", "p.i", "match.tick", "Flag.B",
         "len(match.query(Thing))", "len(match.events(Said))", "TUNINGS[b].count", "t[0]"],
        ["(<int> <int_op> <int>)", "(<int> <int_op> <int>)", "(<int> <int_op> <bool>)", "(-<int>)",
         "(~<int>)", "(+<bool>)", "abs(<int>)", "min(<int>, <int>)", "max(<int>, <int>, <int>)",
         "<rounding>(<float>)", "<rounding>(<int>)", "math.isqrt(abs(<int>))", "math.isqrt(<int>)",
         "math.gcd(<int>, <int>)", "(<int> if <test> else <int>)", "(<int> <logic> <int>)",
         "(<int> << <int> % 5)", "(<int> >> <int>)", "(<int> << <int>)", "<thing>.counts[<index>]",
         "TABLE[<index> % 2, <index>]", "(<int>, <int>, <int>)[<index>]", "<pair>.i",
         "clamp(<int>, <int>, <int>)", "match.seed", "<call_int>", "<call_int>"],
    ),
    "float": (
        ["x", "y", "<real>", "<real>", "<thing>.f32", "<thing>.f64", "v[1]", "p.f", "t[1]",
         "TUNINGS[b].top", "math.pi"],
        ["(<float> <float_op> <float>)", "(<float> <float_op> <float>)", "(-<float>)",
         "(<float> <float_op> <int>)", "(<int> <float_op> <float>)", "(<int> / <int>)",
         "abs(<float>)", "float(<int>)", "min(<float>, <float>)", "max(<int>, <float>)",
         "max(<vector>)", "math.sqrt(abs(<float>))", "math.<of_one>(<float>)",
         "math.<of_two>(<float>, <float>)", "(<float> if <test> else <int>)",
         "(<float> <logic> <float>)", "<vector>[<index>]", "WEIGHTS[<index>]", "<pair>.total()",
         "sin(<float>)", "cos(<float>)", "atan2(<float>, <float>)", "dot(<vector>, <vector>)",
         "clamp(<float>, <float>, <float>)", "match.roll('luck', <int> % 4, <int> % 9)",
         "(<float> if maybe is None else maybe)", "<call_float>", "<call_float>"],
    ),
    "bool": (
        ["b", "<thing>.on", "True", "False", "(maybe is None)", "(mood is Mood.CALM)"],
        ["(<number> <order> <number>)", "(<number> <order> <number>)", "(not <test>)",
         "(<number> <order> <number> <order> <number>)", "(<bool> <logic> <bool>)",
         "(<bool> <bits> <bool>)", "(<int> in (<int>, 2, -1))", "(<int> not in (0, 3))",
         "bool(<number>)", "math.<question>(<float>)", "match.has(<serial>, <kind>)",
         "(<thing> is <thing>)", "(maybe == <float>)", "match.changed(<serial>, Extra)",
         "match.added(<serial>, Extra)"],
    ),
    "vector": (
        ["v", "w", "<thing>.v", "<thing>.corners[b]"],
        ["(<vector> <vector_op> <vector>)", "(<vector> <vector_op> <number>)", "(-<vector>)",
         "(<number> <vector_op> <vector>)", "(<vector> + (<number>, <number>, 1))", "abs(<vector>)",
         "np.array((<number>, <number>, <number>), np.float32)", "<thing>.corners[<index>]",
         "(<vector> if <test> else <vector>)", "np.array((*<vector>[1:], <float>), np.float32)"],
    ),
    "pair": (["p"], ["Pair(<int>, <float>)", "Pair(f=<number>, i=<int>)", "Pair(<int>)"]),
    "thing": (
        ["me", "me", "me", "other"],
        ["me", "match.get(<serial>, Thing)", "match.player(<index>, Thing)"],
    ),
    "statement": (
        ["i = <int>", "j <int_op>= <int>", "x = <number>", "y <float_op>= <number>", "b = <bool>",
         "v = <vector>", "w <vector_op>= <vector>", "p = <pair>", "t = <int>, <float>",
         "i, j = j, <int>", "(i, x), b = t, <bool>", "x, y, _ = <vector>", "i, y = <pair>",
         "x = y = <float>", "maybe = <float> if <test> else None", "other = <thing>",
         "mood = Mood.CALM if <test> else Mood.CROSS", "assert <test> or <test> or <test>",
         "<thing>.<int_field> = <int>", "<thing>.<int_field> <int_op>= <int>",
         "<thing>.f32 = <number>", "<thing>.f64 <float_op>= <number>", "<thing>.on = <bool>",
         "<thing>.v = <vector>", "<thing>.v <vector_op>= <vector>", "<thing>.v = <number>",
         "<thing>.v[<index>] += <number>", "<thing>.counts[<index>] = <int>",
         "<thing>.counts = <int>, <int>, <int>", "<thing>.corners[<index>][<index>] = <float>",
         "me.f32, me.i64 = <float>, <int>", "match.emit(Said(i=<int>, f=<number>, v=<vector>))",
         "match.spawn(Extra(i=<int>, f=<float>))", "match.spawn(Thing(u8=<int>), Mark())",
         "match.despawn(<serial>)", "match.add(<serial>, Extra(i=<int>))",
         "match.remove(<serial>, <kind>)", "match.single(Choice, Match)"],
        ["if <test>:<block>", "if <test>:<block>\nelse:<block>", "if <test>:\n    <leave>",
         "if <test>:<block>\nelif <test>:<block>\nelse:<block>",
         "while turns < 6 and <test>:\n    turns += 1<loop>", "for i in range(<int> % 4):<loop>",
         "for j in range(<int> % 9, <int> % 9, <int> % 5 - 2):<loop>", "for x in <vector>:<loop>",
         "for i, y in enumerate(reversed((<number>, <float>)), <int>):<loop>",
         "for x, j in zip(<vector>, <thing>.counts, strict=True):<loop>",
         "for j, y in zip(range(<int> % 4), WEIGHTS, strict=<literal>):<loop>",
         "for (other,) in match.query(Thing, without=[Mark]):<loop>",
         "for extra, member in match.query(Extra, Member):\n    extra.f += member.serial<loop>",
         "for said in match.events(Said):\n    i, x, v = said.i, said.f, said.v<loop>",
         "for j, gone in match.removed(Extra):\n    x += gone.f<loop>"],
    ),
    "number": ["<int>", "<float>", "<float>"],
    "test": ["<bool>", "<bool>", "<bool>", "<number>", "maybe"],
    "index": ["0", "1", "-1", "-2", "b", "<int> % 2", "<int> % 2", "<int>"],
    "serial": ["1", "2", "3", "<int> % 3 + 1", "<int>"],
    "kind": ["Extra", "Mark", "Thing"],
    "literal": ["True", "False", "False"],
    "int_field": INT_FIELDS,
    "int_op": ["+", "+", "-", "-", "*", "*", "//", "%", "&", "|", "^"],
    "float_op": ["+", "+", "-", "-", "*", "*", "/", "//", "%"],
    "vector_op": ["+", "+", "-", "*", "*", "/"],
    "order": ["<", "<=", ">", ">=", "==", "!="],
    "logic": ["and", "or"],
    "bits": ["&", "|", "^"],
    "rounding": ["int", "round", "math.floor", "math.ceil", "math.trunc"],
    "question": ["isnan", "isinf", "isfinite"],
    "of_one": ["sqrt", "fabs", "radians", "degrees"],
    "of_two": ["copysign", "fmod", "remainder"],
}
# fmt: on
START = """\
j, y, b, turns = me.i16, me.f32, me.on, 0
v, w, other = me.v, me.corners[0], me
p, t, mood = Pair(i, x), (j, y), Mood.CALM
maybe = None if b else x"""
REPORT = "match.emit(Said(i=i ^ j ^ p.i ^ t[0] ^ b, f=x, v=v))\nmatch.emit(Said(f=y, v=w))"


def indented(text):
    return "".join(f"\n    {line}" for line in text.splitlines())


def whole(luck, wild):
    return luck.choice(HUGE_INTS if luck.random() < wild else SMALL_INTS)


def real(luck, wild):
    return luck.choice(HUGE_FLOATS if luck.random() < wild else SMALL_FLOATS)


class Writer:
    def __init__(self, seed):
        self.luck, self.helpers = Random(seed), {"int": [], "float": []}
        self.result, self.in_loop, self.written = "None", False, []

    def fill(self, text, depth):
        return re.sub(r"<(\w+)>", lambda found: self.form(found[1], depth), text)

    def form(self, name, depth):
        luck = self.luck
        if name in ("whole", "real"):
            return f"({(whole if name == 'whole' else real)(luck, 0.12)!r})"
        if name.startswith("call_"):
            names = self.helpers[name[5:]][-2:]
            call = f"{luck.choice(names)}(match, me, <int>, x=<number>)" if names else "<whole>"
            return self.fill(call, depth)
        if name in ("block", "loop"):
            outer, self.in_loop = self.in_loop, self.in_loop or name == "loop"
            lines = [self.form("statement", depth) for _ in range(luck.randint(1, 3))]
            self.in_loop = outer
            return indented("\n".join(lines))
        if name == "leave":
            leave = "return" if self.result == "None" else f"return <{self.result}>"
            return self.fill(luck.choice([leave, *["break", "continue"] * self.in_loop]), 1)
        forms = FORMS[name]
        if not isinstance(forms[0], list):
            return self.fill(luck.choice(forms), depth)
        ends, deeper = forms
        if depth > 0 and luck.random() < (0.35 if name == "statement" else 0.6):
            return self.fill(luck.choice(deeper), depth - 1)
        return self.fill(luck.choice(ends), 2 if name == "statement" else 0)

    def function(self, name, result, statements):
        self.result = result
        body = [self.form("statement", 2) for _ in range(statements)]
        end = REPORT if result == "None" else self.fill(f"return <{result}>", 2)
        head = f"def {name}(match: OneMatch, me: Thing, i: int, x: float) -> {result}:"
        self.written.append(head + indented("\n".join([START, *body, end])))

    def module(self):
        for number in range(PROGRAMS):
            result = self.luck.choice(list(self.helpers))
            self.function(f"helper_{number}", result, self.luck.randint(0, 1))
            self.helpers[result] += [f"helper_{number}"] * (number % 3 == 0 or number < 3)
            self.function(f"program_{number}", "None", self.luck.randint(1, 5))
        calls = (
            f"if match.resource(Choice).number == {n}:\n    program_{n}(match, me, me.i64, me.f64)"
            for n in range(PROGRAMS)
        )
        chosen = "@rule\ndef chosen(match: OneMatch, me: Thing) -> None:"
        return "\n\n".join([HEAD, *self.written, chosen + indented("\n".join(calls))]) + "\n"


def load(seed, folder):
    return imported(Path(folder, f"programs_{seed}.py"), Writer(seed).module())


def imported(path, text):
    path.write_text(text)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def new_world(module, number, seed):
    luck, world = Random(f"{number} {seed}"), World()
    wild = luck.choice([0, 0, 0.05, 0.3])
    match = world.matches.open(luck.getrandbits(64), module.Choice(number=number))
    for others in ([], [module.Extra(i=3)], [module.Mark()]):
        fields = {}
        for name, (dtype, _) in module.Thing.dtype.fields.items():
            pick = real if dtype.base.kind == "f" else whole
            values = np.reshape(
                [pick(luck, wild) for _ in range(6)][: math.prod(dtype.shape)], dtype.shape
            )
            natural = dtype.base.kind == "u" and luck.random() > wild
            with np.errstate(over="ignore"):  # What does not fit wraps, to another extreme.
                fields[name] = (abs(values) if natural else values).astype(dtype.base)
        world.spawn(module.Thing(**fields), *others, match=match)
    return world


def contents(module, world):
    """Every stored value, bit for bit. Processors differ in the NaN that they make."""
    tables = [each for kind in (module.Thing, module.Extra) for (each,) in world.query(kind)]
    columns = [c for each in (*tables, world.events(module.Said)) for c in vars(each).values()]
    return [np.where(c != c, np.nan, c).tobytes() if c.dtype.kind == "f" else c.tobytes()
            for c in columns]  # fmt: skip


def outcomes(module, mode):
    """Play each program for three ticks on each world, and list how that ends."""
    found = []
    with mock.patch.dict(os.environ, BACKCOURT_RULES=mode):
        schedule = Schedule(module.chosen.using())
        assert ("(compiled)" in str(schedule)) == (mode == "c")
        for number in range(PROGRAMS):
            for seed in range(WORLDS):
                world, error = new_world(module, number, seed), None
                try:
                    for _ in range(3):
                        schedule.run(world)
                except RuleError as raised:
                    error = type(raised).__name__, str(raised)
                found.append((number, seed, error, world.checksum(), contents(module, world)))
    return found


def compare(seed, folder):
    """Require the same of a module compiled and interpreted, and count how its runs ended."""
    module = load(seed, folder)
    both = list(zip(outcomes(module, "c"), outcomes(module, "python"), strict=True))
    for compiled, interpreted in both:
        assert compiled == interpreted, f"seed {seed}: {compiled[:4]} != {interpreted[:4]}"
    return Counter(error[0] if error else "finished" for (_, _, error, _, _), _ in both)


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    totals = Counter()
    for each in range(first, first + count):
        with TemporaryDirectory() as scratch:
            totals += compare(each, scratch)
        print(f"{(each - first + 1) * PROGRAMS:,} programs agree: {dict(totals)}", flush=True)
