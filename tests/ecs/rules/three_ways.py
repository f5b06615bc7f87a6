"""Runs programs three ways: compiled, interpreted, and as plain undecorated Python.

    python -m tests.ecs.rules.three_ways FIRST_SEED SEEDS

is the long form of `test_programs.py`, on the programs of `language.py`. A program is a function
`(match, me, other)` of a match and two `Thing`s, which shows its results with `say`. Plain Python
gives it objects whose fields are Python's numbers and numpy's arrays.
"""

import ast
import math
import os
import sys
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple
from unittest import mock

import numpy as np

from ecs import (
    F32,
    F64,
    I32,
    I64,
    U8,
    U64,
    Bool,
    Component,
    Event,
    OneMatch,
    RuleError,
    Schedule,
    Vec3,
    World,
    rule,
)
from ecs.rules.compiler.entries import check_entries
from ecs.rules.entry import Entry
from ecs.rules.native import in_rules
from tests.ecs.rules import language
from tests.ecs.rules.programs import imported, real, whole

WORLDS = 8
PAST_64_BITS = "an integer does not fit 64 bits"
DIFFERENCES = {
    PAST_64_BITS: "an integer past 64 bits",
    "does not fit": "a value that does not fit its field or array",
    "these cannot be compared": "an order that hangs on a NaN",
    "an integer is needed": "a float where an int is needed",
    "keys were added or removed": "keys that change under a loop, though their number does not",
}
"""The errors that a rule may raise where Python goes on, by some words of their causes."""


class Thing(Component):
    u8: U8
    i32: I32
    i64: I64
    u64: U64
    f32: F32
    f64: F64
    on: Bool
    v: Vec3
    counts: Annotated[I32, 3]
    corners: Annotated[Vec3, 2]
    cells: Annotated[I64, 20]
    board: Annotated[I64, (5, 4)]


class Choice(Component):
    number: I64


class Said(Event):
    is_whole: Bool
    low: U64
    high: I64
    real: F64
    roughly: Bool


def _emit(match, value, roughly=False):
    if isinstance(value, int):
        match.emit(Said(is_whole=True, low=value & 2**64 - 1, high=(value >> 64) % 2**62))
    else:
        match.emit(Said(real=value, roughly=roughly))
    return value


@in_rules(_emit)
def say(match, value, roughly=False):
    """Show a number, and return it. With `roughly`, its last place may differ from Python's."""
    is_whole = isinstance(value, int | np.integer | np.bool_)
    match.append(int(value) % 2**126 if is_whole else float(value))
    return value


class PlainThing:
    """A `Thing` in plain Python. A field keeps its type, and refuses what does not fit."""

    def __init__(self, fields):
        for name, value in fields.items():
            vars(self)[name] = value.copy() if value.shape else value.item()

    def __setattr__(self, name, value):
        dtype = Thing.dtype[name]
        if dtype.shape:
            getattr(self, name)[...] = value
        else:
            vars(self)[name] = dtype.type(value).item()


class Outcome(NamedTuple):
    said: list
    fields: list
    error: Exception | None


def _values(things):
    return [repr(np.array(getattr(t, name)).tolist()) for t in things for name in Thing.dtype.names]


def new_fields(seed):
    luck = Random(seed)
    wild = luck.choice([0, 0, 0, 0.05, 0.3])

    def field(dtype):
        pick = real if dtype.base.kind == "f" else whole
        values = np.reshape([pick(luck, wild) for _ in range(math.prod(dtype.shape))], dtype.shape)
        with np.errstate(over="ignore"):  # What does not fit wraps, to another extreme.
            return np.array(abs(values) if dtype == np.uint8 else values).astype(dtype.base)

    return [{name: field(Thing.dtype[name]) for name in Thing.dtype.names} for _ in range(2)]


def plainly(function, fields):
    said, things, error = [], list(map(PlainThing, fields)), None
    try:
        with np.errstate(all="ignore"):
            function(said, *things)
    except Exception as raised:
        error = raised
    return Outcome(said, _values(things), error)


def as_a_rule(schedule, number, fields):
    """Return the outcome, and for each thing that was said, whether that was only roughly."""
    world, error = World(), None
    match = world.matches.open(0, Choice(number=number))
    ids = [world.spawn(Thing(**each), match=match) for each in fields]
    try:
        schedule.run(world)
    except RuleError as raised:
        error = raised
    sent = world.events(Said)
    rows = zip(*(c.tolist() for c in (sent.is_whole, sent.low, sent.high, sent.real)), strict=True)
    said = [high << 64 | low if is_whole else x for is_whole, low, high, x in rows]
    return Outcome(said, _values([world.get(each, Thing) for each in ids]), error), sent.roughly


def _rule_for(number, function):
    def play(match: OneMatch, choice: Choice) -> None:
        if choice.number == number:
            function(match, match.player(0, Thing), match.player(1, Thing))

    return play


def _schedule(functions, mode):
    with mock.patch.dict(os.environ, BACKCOURT_RULES=mode):
        made = Schedule(*(rule(name=f.__name__)(_rule_for(n, f)) for n, f in enumerate(functions)))
        assert ("(compiled)" in str(made)) == (mode == "c"), "the C does not compile"
    return made


def refusal_of(function):
    try:
        check_entries([Entry(_rule_for(0, function), "rule")], debugging=False)
    except RuleError as refusal:
        return refusal
    return None


class _Watcher(ast.NodeTransformer):
    """Runs a module again with an eye on its integers, to see that one does grow large."""

    def __init__(self, file):
        tree = ast.fix_missing_locations(self.visit(ast.parse(Path(file).read_text())))
        self._names, self._large = {"_seen": self._seen, "__name__": __name__}, False
        exec(compile(tree, file, "exec"), self._names)

    def _watch(self, node):
        self.generic_visit(node)
        reads = not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        return ast.Call(ast.Name("_seen", ast.Load()), [node], []) if reads else node

    visit_BinOp = visit_Call = visit_Name = _watch  # noqa: N815

    def visit_match_case(self, node):
        node.body = list(map(self.visit, node.body))
        return node

    def _seen(self, value):
        if isinstance(value, int | float) and not abs(value) < 2**31:
            self._large = True
            if isinstance(value, int) and value.bit_length() > 10_000:
                raise OverflowError("Python would go on until its memory was full")
        return value

    def play(self, function, fields):
        self._large = any(
            abs(float(n)) >= 2**31 for f in fields for v in f.values() for n in v.flat
        )
        return plainly(self._names[function.__name__], fields), self._large


def _shown(outcome):
    return repr(outcome.said), outcome.fields, type(outcome.error), str(outcome.error)


def _ending(function, fields, ruled, roughly, watchers):
    """Hold a rule's outcome to plain Python's, and say how it ended."""
    error, file = ruled.error, function.__code__.co_filename
    if error and error.cause == PAST_64_BITS:
        watchers[file] = watchers.get(file) or _Watcher(file)
        plain, large = watchers[file].play(function, fields)
        assert large, f"no number is large, yet {error}"
    else:
        plain = plainly(function, fields)
    for got, wanted, rough in zip(ruled.said, plain.said, roughly, strict=False):
        near = rough and abs(got - wanted) <= math.ulp(wanted)
        assert near or repr(got) == repr(wanted), f"{ruled.said} is not Python's {plain.said}"
    alike = isinstance(error, type(plain.error)) and len(ruled.said) == len(plain.said)
    if alike and not error:
        assert ruled.fields == plain.fields, set(ruled.fields) ^ set(plain.fields)
        return "finished"
    if alike:
        return type(error).__name__
    told = f"{ruled.said} and {error!r}, where Python has {plain.said} and {plain.error!r}"
    assert error, told
    if plain.error and {"&", "%"} & {*str(error).splitlines()[-1]}:
        return "differs: the order of errors under a mask"
    assert len(ruled.said) <= len(plain.said), told
    found = [name for words, name in DIFFERENCES.items() if words in error.cause]
    assert found, told
    return f"differs: {found[0]}"


def compare(functions, worlds=WORLDS):
    """Require the same of some programs in all three ways, and count how their runs ended."""
    schedules, endings, watchers = [_schedule(functions, m) for m in ("c", "python")], Counter(), {}
    for number, function in enumerate(functions):
        for seed in range(worlds):
            fields, code = new_fields(f"{number} {seed}"), function.__code__
            try:
                (ruled, roughly), (again, _) = (as_a_rule(s, number, fields) for s in schedules)
                assert _shown(ruled) == _shown(again), f"{_shown(ruled)} != {_shown(again)}"
                endings[_ending(function, fields, ruled, roughly, watchers)] += 1
            except Exception as error:
                error.add_note(f"{code.co_filename}:{code.co_firstlineno}, in world {seed}")
                raise
    return endings


def compare_seed(seed, folder):
    """Return how many of a seed's programs are refused, and how the runs of the others ended."""
    module = imported(Path(folder, f"language_{seed}.py"), language.Writer(seed).module())
    programs = [getattr(module, f"program_{number}") for number in range(language.PROGRAMS)]
    accepted = [each for each in programs if not refusal_of(each)]
    return len(programs) - len(accepted), compare(accepted)


def main(first, count):
    refused, totals = 0, Counter()
    for done, seed in enumerate(range(first, first + count), 1):
        with TemporaryDirectory() as scratch:
            more, endings = compare_seed(seed, scratch)
        refused, totals = refused + more, totals + endings
        programs = done * language.PROGRAMS - refused
        print(f"{programs:,} programs agree in {totals.total():,} runs; {refused:,} are refused")
        print(f"    {dict(totals.most_common())}", flush=True)


if __name__ == "__main__":
    from tests.ecs.rules import three_ways  # The programs import their classes from this copy.

    three_ways.main(*map(int, sys.argv[1:]))
