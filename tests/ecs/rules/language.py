"""Writes seeded random programs in the ordinary Python of rules, for `three_ways.py` to run.

Each name always holds one kind of value. A number from numpy is made Python's at once, and a field
with a shape is kept in a variable only to be assigned to, so plain Python means what a rule does.
"""

import re
from random import Random

from tests.ecs.rules.programs import indented, real, whole

PROGRAMS = 12

HEAD = """
import bisect, heapq, itertools, math
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, IntFlag
from functools import reduce
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from tests.ecs.rules.three_ways import say

inf, nan = math.inf, math.nan

class Flag(IntFlag):
    A = 1
    B = 2
    C = 8

class Kind(IntEnum):
    ARCHER = 0
    KNIGHT = 1

class Mood(Enum):
    CALM = 1
    CROSS = 2

class Point(NamedTuple):
    x: int
    y: int

@dataclass(frozen=True, order=True)
class Job:
    cost: int
    tag: int = field(compare=False)

@dataclass(frozen=True)
class Stats:
    name: str
    hp: int
    speed: float
    drops: tuple[int, ...] = ()

class GameError(Exception): ...

KINDS = [Stats("archer", 10, 2, (1, 2)), Stats("knight", 30, 0.5, (3,)), Stats("king", 9, 1.5)]
COINS, LEVELS = ((1, 2, 3), (4,), ()), [[5, 0], [1, 7, 2], [3]]
PRICES, NEXT = {"archer": 5, "knight": 12, "king": 80}, {0: 2, 1: 5, 2: -1, 3: 3}
SOLID, MAZE = frozenset({(0, 0), (1, 2), (2, 1)}), ("..#", "#..", ".##")
TABLE, ACTIONS = np.arange(24).reshape(6, 4) % 7, (abs, int, math.isqrt)

def bump(thing):
    thing.i32 += 1
    return thing.i32

def push(items, item):
    if len(items) < 12:
        items.append(item)
    return len(items)

def poke(array, place, item):
    array[place % len(array)] = item
    return place

def shove(vector, by):
    vector[:] += by

def apply(function, item):
    return function(item)

def adder(by):
    return lambda n: n + by

def counted(match, count):
    for n in range(count % 5):
        yield say(match, n * n)

def halves(items):
    for n in items:
        if n % 2 == 0:
            yield n // 2

def hailstones(n, left):
    return [n] if n < 2 or not left else [n, *hailstones(n * 3 + 1 if n % 2 else n // 2, left - 1)]

def show(match, numbers):
    for each in numbers:
        say(match, each)
    say(match, -99)
"""

# Each variable's first value, and what shows its last.
# fmt: off
VARIABLES = {
    "j": ("me.i32", "say(match, j)"),
    "x": ("me.f64", "say(match, x)"),
    "m": ("me.i32 if me.on else me.f32", "say(match, m)"),
    "b": ("other.on", "say(match, b)"),
    "h": ("me.u64", "say(match, h)"),
    "maybe": ("None if me.on else other.i32", "say(match, -7 if maybe is None else maybe)"),
    "ys": ("[other.i32, 4, me.u8]", "show(match, ys)"),
    "ms": ("[me.u8, 2]", "show(match, ms)"),
    "ps": ("[(me.u8, 1), (2, other.i32)]", "show(match, (n for pair in ps for n in pair))"),
    "rows": ("[[1, me.i32], [], [other.u8]]", "for row in rows:\n    show(match, row)"),
    "d": ("{1: me.i32, other.u8: 5, 2: 0}", "show(match, d)\nshow(match, d.values())"),
    "groups": ("defaultdict(list)", "for t, row in groups.items():\n    show(match, [*t, *row])"),
    "tally": ("Counter([1, me.u8])", "show(match, tally)\nshow(match, tally.values())"),
    "s": ("{1, me.u8, other.i32}", "show(match, sorted(s))"),
    "q": ("deque([me.u8, 3, 5], other.u8 + 3 if me.on else None)", "show(match, q)"),
    "jobs": ("[Job(me.u8, 0), Job(9, 1)]", "show(match, (job.cost * 9 + job.tag for job in jobs))"),
    "t": ("me.u8, other.i32", "show(match, t)"),
    "path": ("()", "show(match, path)"),
    "line": ("np.full(me.u8 % 3 + 3, 2)", "show(match, line)"),
    "grid": ("np.zeros((3, 4), np.int64)", "show(match, grid.flat)"),
    "v": ("me.v * 2", "show(match, v)"),
    "w": ("np.zeros(3, np.float32)", "show(match, w)"),
    "it": ("counted(match, me.u8 + 2)", "show(match, it)"),
    "unit": ("KINDS[me.u8 % 3]", "say(match, unit.hp)"),
    "flags": ("Flag(me.u8 % 4)", "say(match, flags)"),
    "mood": ("Mood.CALM", "say(match, mood.value)"),
    "turns": ("0", ""),
}

# Each <name> is filled with one of that name's forms. The first list of a name has the forms that
# end there, and the second those that go deeper. In <name n>, the variable n can be used too.
FORMS = {
    "int": (
        ["i", "i", "j", "<whole>", "<whole>", "<local>", "<local>", "<local>", "<thing>.u8",
         "<thing>.i32", "<thing>.i64", "len(xs)", "t[0]", "unit.hp", "bump(me)", "Kind.KNIGHT"],
        ["(<int> <int_op> <int>)", "(<int> <int_op> <int>)", "(<int> + <bool>)", "(-<int>)",
         "(~+<int>)", "abs(<int>)", "<extreme>(<int>, <int>)", "(<int> if <test> else <int>)",
         "(<int> <logic> <int>)", "(<int> ** (<int> % 4))", "divmod(<int>, <divisor>)[b]",
         "say(match, <int>)", "say(match, <int>)", "push(<named>, <int>)", "<rounding>(<number>)",
         "round(<int>, -1)", "<int_value>.bit_length()", "math.gcd(<int>, <int>)",
         "(<hash> % 1000)", "(<hash> >> 40 & 255)", "(<wide> % <divisor>)", "(<wide> & 0xFFFFFFFF)",
         "pow(<int>, <int> % 99, 1000003)", "int(~<flags>)", "int(<flags>)", "<mood>.value",
         "<list>[<index>]", "<named>.pop()", "<named>.pop(<index>)", "<list>.count(<int>)",
         "<list>.index(<int>)", "len(<sized>)", "sum(<ints>)", "sum(<ints>, <int>)", "sum(<set>)",
         "<extreme>(<ints>, default=<int>)", "<extreme>(<ints>, key=<function>, default=0)",
         "<extreme>(<set>, default=0)", "next(<iterator>, <int>)", "next(it, -1)",
         "reduce(lambda n, k: <int n k> % 99, <ints>, <int>)", "math.prod(<list>[:2])",
         "<dict>[<key>]", "<dict>.get(<key>, <int>)", "d.pop(<key>, <int>)", "tally[<key>]",
         "d.setdefault(<key>, <int>)", "len(groups[<pair>])", "q[<index>]", "q.popleft()",
         "<pair>[<index>]", "<tuple>[<index>]", "Point(*<pair>).y", "<unit>.hp",
         "PRICES[<unit>.name]", "ord(MAZE[<int> % 3][<index>])", "<unit>.name.count('k')",
         "int(<array>[<index>])", "int(<table>[<index>, <index>])", "int(<array>.<summary>())",
         "int(<thing>.counts[<index>])", "poke(<writable>, <int>, <int>)", "(maybe or <int>)",
         "(<int> if maybe is None else maybe)", "apply(<function>, <int>)", "(<function>)(<int>)",
         "ACTIONS[<int> % 3](<int> % 50)", "heapq.heappushpop(xs, <int>)", "Kind(<int> % 2)",
         "bisect.bisect(<list>, <int>)", "<helper_int>", "<helper_int>", "<helper_int>"],
    ),
    "hash": (
        ["h", "<thing>.u64", "0x9E3779B97F4A7C15"],
        ["(<wide> & (2**64 - 1))", "(<wide> % 2**64)", "(<wide> % (2**61 - 1))",
         "(<hash> ^ <hash> >> <int> % 70)", "((<hash> << 7 | <hash> >> 57) & 0xFFFFFFFFFFFFFFFF)",
         "(<wide> & (1 << <int> % 65) - 1)", "(<hash> * <hash> >> 64)", "(<hash> // <divisor>)"],
    ),
    "wide": (
        ["<int> * 0xD35A2D97", "<hash> * 0xBF58476D1CE4E5B9"],
        ["(<wide> + <int>)", "(<wide> * <hash>)", "(<int> - <wide>)", "(<int> << <int> % 90)",
         "(<int> ** (<int> % 40))", "(-(<wide>))", "(<hash> ^ <int> * 31)"],
    ),
    "float": (
        ["x", "x", "<real>", "<real>", "<thing>.f32", "<thing>.f64"],
        ["(<float> <float_op> <number>)", "(<number> <float_op> <float>)", "(-<float>)",
         "(<int> / <divisor>)", "(<hash> / 2**64)", "float(<number>)", "math.sqrt(abs(<number>))",
         "<extreme>(<float>, <float>)", "(<float> if <test> else <float>)", "round(<float>, 1)",
         "float(<vector>[<index>])", "say(match, <float>)", "divmod(<float>, <number>)[b]"],
    ),
    "number": (
        ["<int>", "<int>", "<float>", "<float>", "m", "m", "unit.speed"],
        ["<int>", "<float>", "(<number> <float_op> <number>)", "(<int> if <test> else <float>)",
         "<extreme>(<number>, <number>)", "(<number> <logic> <number>)", "abs(<number>)",
         "(-<number>)", "ms[<index>]", "<extreme>(ms)", "<extreme>(n * 2 for n in ms)",
         "<extreme>((<number n> for n in <ints>), default=0)", "(2 ** (<int> % 5 - 2))"],
    ),
    "bool": (
        ["b", "<thing>.on", "True", "(maybe is None)", "(i > j)", "(mood is Mood.CALM)"],
        ["(<number> <order> <number>)", "(<int> <order> <int> <order> <int>)", "(not <test>)",
         "(<bool> <logic> <bool>)", "(<hash> <order> <int>)", "(<list> <order> <list>)",
         "(<tuple> <order> <tuple>)", "(<set> <order> <set>)", "(<dict> == <dict>)",
         "((<number>, <int>) <order> (<number>, <int>))", "(<int> in <sized>)", "(<number> in ms)",
         "(<int> not in <ints>)", "(<pair> in <pairs>)", "(<pair> in SOLID)", "(xs is ys)",
         "<quantifier>(<test n> for n in <ints>)", "<quantifier>(<ints>)", "(maybe == <int>)",
         "isinstance(<number>, int)", "(Flag.B in <flags>)", "(<unit>.name <order> 'king')",
         "(<job> <order> <job>)", "<set>.isdisjoint(<ints>)", "(maybe is not None and maybe > 1)"],
    ),
    "named": ["xs", "xs", "ys", "rows[<int> % 2]", "groups[<pair>]"],
    "list": (
        ["xs", "xs", "ys", "[<int>, <int>, <int>]", "rows[0]"],
        ["[<int n> for n in <ints>]", "[<int n> for n in <ints> if <test n>]", "list(<ints>)",
         "[<int n k> for n in <list>[:3] for k in range(n % 3)]", "<list>[<slice>]",
         "[<int n k> for n, k in <pairs>]", "(<list> + <list>)[:9]", "([<int>] * (<int> % 4))",
         "[*<ints>, <int>][-9:]", "sorted(<ints>)", "sorted(<set>)", "<list>.copy()",
         "sorted(<ints>, key=<pure>, reverse=<bool>)", "(<list> if <test> else <list>)",
         "(<list> or <list>)", "LEVELS[<int> % 3][:]", "<array>.tolist()", "<rows>[<index>]",
         "heapq.nsmallest(2, <ints>)", "hailstones(<int> % 9, 5)", "<helper_list>",
         "<helper_list>"],
    ),
    "rows": (
        ["rows"],
        ["[<list n> for n in range(<int> % 2 + 2)]", "([<list>] * 2)", "sorted(<rows>)",
         "[row[::-1] for row in <rows>]", "<table>.tolist()", "sorted(<rows>, key=len)"],
    ),
    "iterator": (
        ["iter(xs)", "reversed(ys)", "counted(match, i)"],
        ["(<int n> for n in <ints>)", "(<int n> for n in <ints> if <test n>)", "halves(<ints>)",
         "map(<function>, <ints>)", "filter(<function>, <ints>)", "reversed(<list>)",
         "itertools.chain(<ints>, <ints>)", "itertools.accumulate(<list>)", "iter(<ints>)",
         "itertools.islice(<ints>, <int> % 3, <int> % 5)",
         "itertools.takewhile(<function>, <ints>)",
         "itertools.chain.from_iterable(sorted(<rows>))", "itertools.repeat(<int>, <int> % 3)",
         "(n - k for n, k in <pairs>)", "<helper_iterator>", "<helper_iterator>"],
    ),
    "ints": (
        ["xs", "ys", "range(3)", "range(i % 4)", "t", "path", "q", "d", "it"],
        ["<list>", "<list>", "<iterator>", "<iterator>", "<iterator>", "<tuple>", "<dict>.values()",
         "range(<int> % 7, <int> % 7, <step>)", "range(9)[<slice>]", "COINS[<int> % 3]",
         "<unit>.drops", "map(int, <line>)", "<dict>.keys()"],
    ),
    "pair": (
        ["t", "(i, 1)", "(1, 2)"],
        ["(<int>, <int>)", "(<key>, <key>)", "Point(<int>, <int>)", "ps[<index>]",
         "<extreme>(<pairs>, default=t)", "divmod(<int>, <divisor>)", "<pair>[::-1]"],
    ),
    "pairs": (
        ["ps", "d.items()", "enumerate(xs)"],
        ["zip(<ints>, <ints>)", "zip(<ints>, <ints>, strict=<bool>)", "enumerate(<ints>, <int>)",
         "[<pair n> for n in <ints>]", "sorted(<pairs>)", "sorted(<pairs>, key=itemgetter(1))",
         "itertools.pairwise(<ints>)", "itertools.product(<list>[:2], <pair>)", "<dict>.items()",
         "itertools.combinations(<list>[:3], 2)", "tally.most_common(<int> % 3)",
         "itertools.zip_longest(<list>, <ints>, fillvalue=0)"],
    ),
    "tuple": (
        ["path", "t", "()"],
        ["<pair>", "tuple(<ints>)", "(<tuple> + <tuple>)[:9]", "(<tuple> * (<int> % 3))",
         "<tuple>[<slice>]", "(*<pair>, <int>)", "(<tuple> if <test> else <tuple>)"],
    ),
    "dict": (
        ["d", "d", "NEXT"],
        ["{<key n>: <int n> for n in <ints>}", "dict(<pairs>)", "(<dict> | <dict>)",
         "{**<dict>, <key>: <int>}", "<dict>.copy()", "dict.fromkeys(<ints>, <int>)"],
    ),
    "set": (
        ["s", "s", "{1, i}"],
        ["{<key n> for n in <ints>}", "set(<ints>)", "(<set> <set_op> <set>)",
         "<set>.union(<ints>)", "<set>.difference(<ints>)"],
    ),
    "line": (
        ["line", "grid[1]"],
        ["<line>[<slice>]", "grid[:, <index>]", "<array>.copy()", "(<array> % 9 - <int> % 9)",
         "np.maximum(<array>, <int> % 9)", "np.arange(<int> % 5)"],
    ),
    "array": (
        ["line", "<thing>.cells", "TABLE[2]"],
        ["<line>", "<array>[<slice>]", "<table>[<index>]", "np.array(<list>, np.int64)"],
    ),
    "writable": ["line", "grid[<index>]", "grid[:, 1]", "<thing>.cells", "<thing>.counts",
                 "<thing>.board[<index>]", "<thing>.cells[2::3]", "line[::-1]"],
    "table": ["grid", "grid", "<thing>.board", "TABLE", "grid[::-1, 1:]"],
    "vector": (
        ["(v * 1)", "(-w)", "(<thing>.v + w)"],
        ["(<vector> <vector_op> <vector>)", "(<vector> <vector_op> <float>)", "(<vector> / 3)",
         "(<int> % 9 * <vector>)", "np.array((<float>, <float>, 1), np.float32)", "abs(<vector>)",
         "(<thing>.corners[<index>] - v)", "(<vector> if <test> else <vector>)"],
    ),
    "unit": (["unit"], ["KINDS[<index>]", "replace(unit, hp=<int>)", "max(KINDS, key=hp_of)"]),
    "job": ["Job(<key>, <int> % 9)", "jobs[0]"],
    "flags": (["flags", "Flag.C"], ["(<flags> <bits> <flags>)", "(~<flags>)", "Flag(<int> % 16)"]),
    "mood": (["mood"], ["Mood(<int> % 2 + 1)", "(Mood.CALM if <test> else Mood.CROSS)"]),
    "function": ["lambda n: <int n>", "lambda n: <int n>", "abs", "adder(<int>)", "<pure>"],
    "pure": ["lambda n: n % 3", "lambda n, k=i: n * k % 5", "abs", "lambda n: -n"],
    "statement": (
        ["i = <int>", "j <int_op>= <int>", "x = <float>", "m = <number>", "b = <bool>",
         "m <float_op>= <number>", "h = <hash>", "h *= <hash>\nh &= 2**64 - 1", "i, j = j, <int>",
         "j = j * 1103515245 + <int>\nj %= 2147483648", "maybe = <int> if <test> else None",
         "maybe = <dict>.get(<key>)", "say(match, <int>)", "say(match, <number>)",
         "say(match, <bool>)", "say(match, (j := <int>) + j)", "show(match, <ints>)",
         "say(match, math.<of_one>(<number>), True)", "say(match, abs(<float>) ** <number>, True)",
         "say(match, math.<of_two>(<number>, <number>), True)", "say(match, sum(ms[:2]))",
         "say(match, math.dist((<float>, 1), (2, <int>)), True)", "xs = <list>", "ys = <list>",
         "xs, ys = ys, xs", "<named>.append(<int>)", "<named>.insert(<index>, <int>)",
         "<named>.extend(list(<ints>)[:3])", "<named>[<index>] = <int>", "<named>.reverse()",
         "<named>[<index>] <int_op>= <int>", "<named>[<slice>] = <list>[:3]", "xs += <pair>",
         "del <named>[<slice>]", "del <named>[<index>]", "<named>.remove(<int>)", "ys.clear()",
         "<named>.sort(reverse=<bool>)", "<named>.sort(key=<pure>)", "i, *ys = <list>",
         "*xs, i, j = <ints>", "xs[0], xs[-1] = xs[-1], <int>", "i, xs[i % 2] = <pair>",
         "bisect.insort(xs, <int>)", "heapq.heapify(xs)", "heapq.heappush(xs, <int>)",
         "heapq.heappush(jobs, <job>)", "say(match, heapq.heappop(jobs).tag)",
         "jobs.sort(key=attrgetter('tag'))", "ms.append(<number>)", "ms[<index>] = <number>",
         "ms.sort()", "ms = [<number n> for n in <ints>]", "ps.append(<pair>)", "ps.sort()",
         "ps = list(<pairs>)", "rows = <rows>", "rows.append(<list>)", "d[<key>] = <int>",
         "d[<key>] += <int>", "del d[<key>]", "d.update(list(<pairs>))", "d = dict(<dict>)",
         "t = d.popitem()", "tally[<key>] += <int>", "tally.update(<list>)", "s.add(<key>)",
         "s.discard(<key>)", "s.remove(<key>)", "s <set_op>= <set>", "s = <set>",
         "q.append(<int>)", "q.appendleft(<int>)", "q.rotate(<int>)", "q.extend(<list>)",
         "q.extendleft(<pair>)", "q[<index>] = q.pop()", "t = <pair>", "(i, j), b = <pair>, <bool>",
         "path = <tuple>", "path += (<int>,)", "unit = <unit>", "flags = <flags>", "mood = <mood>",
         "flags <bits>= <flags>", "<writable>[<index>] = <int>", "<writable>[<slice>] = <int>",
         "<writable>.fill(<int>)", "<writable>[:] += <int> % 9", "line[1:] = line[:-1]",
         "grid[<index>, <index>] = <int>", "grid[<index>] = <table>[<index>][-1]",
         "grid[:2] = grid[1], grid[0]", "grid[1] = <thing>.board[<index>]", "line = <line>",
         "line[line > <int> % 4] = <int>", "show(match, line[line % 2 == 0])",
         "show(match, <array> == <int> % 3)",
         "<thing>.cells = <int>", "<thing>.cells[2:] = <thing>.cells[:-2]",
         "<thing>.board = <thing>.board[::-1]", "<thing>.counts += <thing>.counts",
         "mine = <writable>\nmine[0] = <int>\nsay(match, int(mine[-1]))",
         "<thing>.counts = <int>, <int>, <int>", "<thing>.u8 = <int> % 300", "<thing>.i64 = <int>",
         "<thing>.i32 <int_op>= <int>", "<thing>.u64 = <hash>", "<thing>.f32 = <number>",
         "<thing>.f64 <float_op>= <number>", "<thing>.on = <bool>", "<thing>.v = <vector>",
         "<thing>.v <vector_op>= <vector>", "<thing>.corners[<index>][<index>] = <float>",
         "v = <vector>", "w <vector_op>= <vector>", "v[<index>] = <float>", "w = v",
         "shove(<shoved>, <vector>)", "me, other = other, me", "assert <test> or <test> or <test>",
         "def inner(n, k=<int>):\n    return <int n k>\nsay(match, inner(<int>) + inner(1, k=2))",
         "lazy = <iterator>\n<named>.append(<int>)\nshow(match, lazy)", "<yield>", "<yield>",
         "<yield>", "<yield>", "<yield>", "<yield>"],
        ["if <test>:<block>", "if <test>:<block>\nelse:<block>", "if <test>:\n    <leave>",
         "if <test>:<block>\nelif <test>:<block>\nelse:<block>", "if <test>:\n    <leave>",
         "if maybe is not None:\n    i += maybe<block>", "if (j := <int>) > <int>:<block>",
         "while <test>:<loop>", "while <test>:<loop>\nelse:<block>", "while True:<loop>",
         "while maybe is not None:\n    maybe = NEXT.get(maybe)<loop>", "for j in <ints>:<loop>",
         "for j in <ints>:<loop>", "for j in <ints>:<loop>\nelse:<block>", "for m in ms:<loop>",
         "for i, j in <pairs>:<loop>", "for t in <pairs>:<loop>", "for ys in <rows>:<loop>",
         "for unit in KINDS:<loop>", "for mood in Mood:<loop>",
         "for mine in <thing>.board:\n    mine[<index>] = <int><loop>",
         "match <int>:\n    case 0:<case>\n    case 1 | 2 if <test>:<case>\n    case j:<case>",
         "match <pair>:\n    case (0, j) | (j, 1):<case>\n    case (i, j) if <test>:<case>",
         "match <list>:\n    case []:<case>\n    case [j, 4, *_]:<case>\n    case [j, *ys]:<case>",
         "match <tuple>:\n    case (j,):<case>\n    case (_, *ys, j):<case>\n    case _:<case>",
         "match <mood>, maybe:\n    case Mood.CALM, None:<case>\n    case _, int(j):<case>",
         "match <unit>:\n    case Stats('king', j):<case>\n    case Stats(hp=10):<case>",
         "match <number>:\n    case int(m):<case>\n    case 0.5:<case>"],
    ),
    "test": ["<bool>", "<bool>", "<bool>", "<number>", "maybe", "<sized>"],
    "sized": ["<list>", "<dict>", "<set>", "<tuple>", "q", "range(<int> % 4)"],
    "index": ["0", "0", "1", "-1", "-1", "<int> % 2", "<int> % 2 - 1", "<int> % 5 - 1"],
    "key": ["1", "1", "2", "<int> % 3", "<int> % 3", "<int>"],
    "slice": ["<bound>:<bound>", "<bound>:<bound>", "<bound>:<bound>:<step>"],
    "bound": ["", "", "1", "-1", "maybe", "<int> % 7 - 3", "<int>"],
    "step": ["1", "2", "-1", "-2", "(<int> % 5 - 2 or 3)"],
    "divisor": ["3", "-7", "1000003", "(<int> or 1)", "<int>"],
    "int_value": ["i", "(+<int>)", "<hash>"],
    "thing": ["me", "me", "other"],
    "shoved": ["v", "w", "<thing>.v", "<thing>.corners[<index>]"],
    "int_op": ["+", "+", "+", "-", "-", "*", "*", "//", "%", "&", "|", "^"],
    "float_op": ["+", "+", "+", "-", "-", "*", "*", "/", "//", "%"],
    "vector_op": ["+", "-", "*"],
    "set_op": ["|", "&", "-", "^"],
    "order": ["<", "<=", ">", ">=", "==", "!="],
    "logic": ["and", "or"],
    "bits": ["&", "|", "^"],
    "extreme": ["min", "max"],
    "quantifier": ["any", "all"],
    "summary": ["min", "max", "argmax", "any"],
    "rounding": ["int", "round", "math.floor", "math.ceil"],
    "of_one": ["sin", "cos", "tan", "exp", "log"],
    "of_two": ["atan2", "hypot", "pow"],
    "raise": ["raise GameError", "raise KeyError('lost')", "raise ValueError(f'{i} of {x:.2f}')"],
}
# fmt: on
HELPERS = {"int": "return <int>", "list": "return <list>", "iterator": "yield <int>"}
GUARD = "turns += 1\nif turns > 12:\n    break"
"""Ends every loop, and with it the growth of collections."""


class Writer:
    def __init__(self, seed):
        self.luck, self.written = Random(seed), [HEAD, "hp_of = attrgetter('hp')"]
        self.helpers, self.locals = {}, []
        self.kind, self.in_loop = None, False

    def fill(self, text, depth):
        def one(found):
            name, *names = found[1].split()
            outer, self.locals = self.locals, self.locals + names
            made = self.form(name, depth)
            self.locals = outer
            return made

        return re.sub(r"<(\w+(?: \w)*)>", one, text)

    def form(self, name, depth):
        luck = self.luck
        if name in ("whole", "real"):
            return f"({(whole if name == 'whole' else real)(luck, 0.03)!r})"
        if name == "local":
            return luck.choice(self.locals or ["i"])
        if name.startswith("helper_"):
            return self.fill(self.call(name.removeprefix("helper_")), depth)
        if name in ("block", "loop", "case"):
            outer, self.in_loop = self.in_loop, self.in_loop or name == "loop"
            count = luck.randint(1, 1 if name == "case" else 2)
            lines = [GUARD] * (name == "loop") + [
                self.form("statement", depth) for _ in range(count)
            ]
            self.in_loop, text = outer, indented("\n".join(lines))
            return indented(text[1:]) if name == "case" else text
        if name == "leave":
            end = HELPERS[self.kind] if self.kind in ("int", "list") else "return"
            return self.fill(
                luck.choice([end, "<raise>", *["break", "continue"] * 2 * self.in_loop]), 1
            )
        if name == "yield":
            forms = ["yield <int>", "yield from <ints>"] * (self.kind == "iterator")
            return self.fill(luck.choice(forms or ["<statement>"]), depth if forms else 0)
        forms = FORMS[name]
        if not isinstance(forms[0], list):
            return self.fill(luck.choice(forms), depth)
        ends, deeper = forms
        if depth > 0 and luck.random() < (0.35 if name == "statement" else 0.65):
            return self.fill(luck.choice(deeper), depth - 1)
        return self.fill(luck.choice(ends), 2 if name == "statement" else 0)

    def call(self, kind):
        """A helper may call itself, two levels deep. A generator may not."""
        plain = f"<{kind}>"
        if kind not in self.helpers or kind == self.kind == "iterator":
            return plain
        call = f"{self.helpers[kind]}(match, me, other, <int>, <named>, depth - 1)"
        return f"({call} if depth > 0 else {plain})" if kind == self.kind else call

    def function(self, head, first, statements, last):
        body = "\n".join(self.form("statement", 2) for _ in range(statements))
        last = self.fill(last, 2)
        used = [name for name in VARIABLES if re.search(rf"\b{name}\b", f"{body} {last}")]
        starts = [f"{name} = {VARIABLES[name][0]}" for name in used]
        shows = [VARIABLES[name][1] for name in used] * (self.kind is None)
        self.written.append(head + indented("\n".join([first, *starts, body, *shows, last])))

    def module(self):
        for number in range(PROGRAMS):
            self.kind, name = self.luck.choice([*HELPERS]), f"helper_{number}"
            self.helpers = {self.kind: name}
            head = f"def {name}(match, me, other, i, xs, depth):"
            self.function(head, "", self.luck.randint(1, 2), HELPERS[self.kind])
            shown = "say" if self.kind == "int" else "show"
            last, self.kind = f"{shown}(match, <helper_{self.kind}>)\nshow(match, [i, *xs])", None
            first = "i, xs, depth = me.i64, [me.i32, 1, other.u8, 2], 3"
            head = f"def program_{number}(match, me, other):"
            self.function(head, first, self.luck.randint(2, 4), last)
        return "\n\n".join(self.written) + "\n"
