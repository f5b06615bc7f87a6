"""Ordinary Python, which `test_ordinary.py` runs as rules and as it is. Each yields its results."""

import bisect
import heapq
import itertools
import math
import operator
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, IntFlag
from functools import reduce
from operator import attrgetter, itemgetter
from typing import NamedTuple, cast

import numpy as np

SAMPLES = []


def sample(function):
    SAMPLES.append(function)
    return function


@sample
def lists(a, b, x):
    items = [a, b, 3]
    items.append(a * b)
    items.extend(range(b % 4))
    items.insert(-1, 9)
    items.insert(0, -9)
    items += (4, 4)
    items[1], items[-1] = items[-1], items[1]
    items[2] *= 3
    yield items.pop() + items.pop(1) + items.count(4) + items.index(9) + (a in items) + len(items)
    items.remove(9)
    items.reverse()
    same, copy = items, items.copy()
    same[0] = 77
    del items[1]
    yield from items + copy[::-2] + [1, 2] * (b % 3) + [*copy[1:3], 5]
    yield (same is items) + 2 * (copy == items) + 4 * (copy < items) + 8 * (not items)
    items.clear()
    yield len(same)


@sample
def slices(a, b, x):
    items = list(range(10))
    for step in (1, 2, -1, -3):
        yield from items[a:b:step] + items[b::step] + items[:a:step]
    items[2:4] = [a, b, a]
    items[::3] = [0] * len(items[::3])
    del items[a:b], items[::4]
    first, *middle, last = items
    yield from (first, last, *middle)
    yield from range(a, 30, 3)[1:5]


@sample
def nested_lists(a, b, x):
    grid = [[row * column for column in range(4) if column != 2] for row in range(3)]
    shared = [[0] * 2] * 2
    grid[a % 3][b % 3] = shared[0][1] = x
    for row in grid + shared:
        row.append(sum(row))
    yield from (cell for row in zip(*grid, strict=True) for cell in row)
    yield from shared[1]


def fill(items, count):
    for each in range(count):
        items.append(each / 2 if each else each)


def squares(count):
    return [n * n for n in range(count)]


@sample
def a_helper_widens_a_list(a, b, x):
    items = []
    for _ in range(2):
        if items:
            yield items[-1] * 3
        fill(items, abs(b) + 1)
    more = squares(4)
    more.append(None)
    yield from (each for each in more + items if each is not None)


@sample
def dicts(a, b, x):
    table = {a: 1, b: 2, 40: 3}
    table[a] += 10
    table.setdefault(41, 4)
    table.update({n: -n for n in range(20, 33)})
    for key in range(20, 33, 2):
        del table[key]
    table[20] = table.get(99, 5) + table.pop(40) + table.pop(98, 0)
    yield from (*table.popitem(), len(table), b in table, 22 in table, table.get(22) is None)
    for key, value in (table | {7: 7}).items():
        yield key * 100 + value
    yield sum(table.values()) + max(table, key=table.get) + (table == dict(table))
    yield from dict(zip((x, 1, 1.0), (1, 2, 3), strict=True)).values()
    yield table[a + 1000 * (a == 5)]


@sample
def a_dict_that_churns(a, b, x):
    table, state = {}, abs(a) + 1
    for turn in range(3000):
        state = state * 48271 % 2147483647
        key = state % 7, state % 11
        if key in table and turn % 3:
            del table[key]
        else:
            table[key] = turn
    for (one, other), value in table.items():
        yield one + 10 * other + 1000 * value


@sample
def a_dict_changes_under_its_loop(a, b, x):
    table = {1: 1, 2: 2}
    for key in table:
        table[key if a > 0 else key + 10] = 0
        yield key


@sample
def counting(a, b, x):
    groups, far = defaultdict(list), defaultdict(lambda: math.inf)
    counts = Counter(n * a % 5 for n in range(12))
    for n in range(9):
        groups[n * b % 4].append(n)
        far[n % 2] = min(far[n % 2], n + 3)
    yield from (key * 100 + sum(group) for key, group in groups.items())
    yield from (value * 10 + count for value, count in counts.most_common(3))
    yield from (counts[77], len(counts), far[0], far[1], far[2])


@sample
def sets(a, b, x):
    one, other = {a, b, 1, 2}, {n for n in range(6) if n != 3}
    one.add(9)
    one.discard(2)
    for each in (one | other, one & other, one - other, one ^ other, set()):
        yield from sorted(each)
    other -= {4}
    other &= {0, 1, 4, 5}
    yield from (len(other), sum(other), max(other), one <= other, other >= {0}, one == set(one))
    other.remove(a)


@sample
def deques(a, b, x):
    queue, last = deque([a, b]), deque(maxlen=3)
    for n in range(200):
        queue.appendleft(n) if n % 3 else queue.append(n)
        if n % 5 < 2:
            last.append(queue.popleft() if n % 2 else queue.pop())
    queue.rotate(a)
    yield from (*queue, *reversed(last), queue[0], queue[-1])
    while queue:
        queue.append(queue.popleft())
        queue.popleft()
    yield queue.pop() if a < 0 else 0


@dataclass(order=True)
class Job:
    cost: float
    name: int = field(compare=False)


class Node(NamedTuple):
    cost: int
    name: int

    def __lt__(self, other):
        return self.cost > other.cost


@sample
def heaps(a, b, x):
    jobs, nodes = [Job(n * a % 3, n) for n in range(12)], []
    heapq.heapify(jobs)
    for n in range(9):
        heapq.heappush(nodes, Node(n * b % 4, n))
    yield heapq.heappushpop(jobs, Job(x, 50)).name + heapq.heapreplace(jobs, Job(1, 60)).name
    yield from (each.name for each in jobs)
    while nodes:
        yield heapq.heappop(nodes).name
    yield from heapq.nlargest(2, (a, b, 4)) + heapq.nsmallest(2, [a, b, 4], key=abs)


@sample
def sorting(a, b, x):
    pairs = [(n * a % 4, n * x % 3) for n in range(21)]
    for ordered in (
        sorted(pairs),
        sorted(pairs, key=itemgetter(0), reverse=b < 0),
        sorted(pairs, key=lambda pair: (-pair[0], pair[1] * b)),
    ):
        yield from (first + second for first, second in ordered)
    jobs = [Job(n % 3, n) for n in range(7)]
    jobs.sort(key=attrgetter("cost"), reverse=True)
    yield from map(attrgetter("name"), jobs)
    levels = [0, 10, 10, 30]
    bisect.insort(levels, a)
    yield from (*levels, bisect.bisect_left(levels, 10), bisect.bisect(levels, 10))


@sample
def reductions(a, b, x):
    items = [n * a % 7 - 3 for n in range(abs(b) - 1)]
    yield sum(items) + sum((x * n for n in items), 0.5) + math.prod(items)
    yield any(n > 0 for n in items) + 2 * all(items)
    yield max(items, default=x) + min(a, b, key=abs) + max(a, x, b) + min((a, b), (b, a))[1]
    yield next((n for n in items if n < 0), 99) + reduce(lambda m, n: m * 3 + n, items, 1)
    yield from filter(None, map(lambda m, n: m * n, items, range(9)))
    yield min(items, key=lambda n: (abs(n), n))


def neighbours(x, y):
    for dx, dy in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
        if 0 <= x + dx < 5 and 0 <= y + dy < len(MAZE) and MAZE[y + dy][x + dx] != "#":
            yield x + dx, y + dy


def steps_from(start: tuple[int, int]) -> dict[tuple[int, int], int]:
    steps, queue = {start: 0}, deque([start])
    while queue:
        here = queue.popleft()
        for there in neighbours(*here):
            if there not in steps:
                steps[there] = steps[here] + 1
                queue.append(there)
    return steps


MAZE = ["..#..", ".##.#", ".....", "#.#.."]


@sample
def a_search(a, b, x):
    for (column, row), steps in steps_from((a % 2, 0)).items():
        yield column + 10 * row + 100 * steps
    yield sum(row.count("#") for row in MAZE) + ord(MAZE[a % 4][b]) + ("#." in MAZE[b][1:])


def fibonacci() -> Iterator[int]:
    low, high = 0, 1
    while True:
        yield low
        low, high = high, low + high


def evens(numbers):
    return (n for n in numbers if n % 2 == 0)


@sample
def generators(a, b, x):
    numbers = fibonacci()
    yield next(numbers) + next(numbers)
    for place, (n, m) in enumerate(zip(numbers, evens(fibonacci()), strict=False), a):
        if n > 50:
            break
        yield place + n + m
    once = (n * b for n in range(4))
    yield sum(once) + sum(once) + next(numbers)
    yield from (m - n for n, m in itertools.pairwise(itertools.accumulate((a, b, 3))))
    yield from itertools.chain([a], (b, x), range(2))
    yield from (n * 10 + m for n, m in itertools.product(range(2), (a, b)))
    yield from (n * m - k for n, m, k in itertools.combinations([a, b, 3, 4], 3))
    yield from (n + m for n, m in zip(range(abs(a)), range(7), strict=True))


@sample
def closures(a, b, x):
    def scaled(n, by=b):
        return n * by + a

    offset = 3
    shift = lambda n: n + offset  # noqa: E731
    yield scaled(2) + scaled(1, by=x) + shift(1)
    yield from [(lambda n, k=k: n * k)(a) for k in range(3)]
    yield from [a for a in range(2)] + [a]  # noqa: C416
    if (half := a // 2) > 1 and (rest := a % 2):
        yield half + rest + (half := 9) + half


class Kind(IntEnum):
    ARCHER = 0
    KNIGHT = 1


class Weather(Enum):
    SUN = 1
    RAIN = 2

    def slows(self):
        return self is Weather.RAIN


@dataclass(frozen=True)
class Stats:
    name: str
    hp: int
    speed: float
    drops: tuple[int, ...] = ()
    upgrade: "Stats | None" = None


KINDS = [Stats("archer", 10, 2, (1, 2)), Stats("knight", 30, 0.5, (3,), Stats("king", 99, 1))]
COINS = ((1, 2, 3), (4,), ())
PRICES = {"archer": 5, "knight": 12.5, "king": 80}
BY_KIND = {Kind.ARCHER: {"name": "bow", "range": 9}, Kind.KNIGHT: {"name": "axe", "range": 1}}
ROWS = [["archer", 1, 0.5], ["knight", 2, 1.5]]
SOLID = frozenset({(0, 0), (1, 2)})
LARGE = np.arange(60).reshape(6, 10) % 7
ACTIONS = abs, math.isqrt


@sample
def constants(a, b, x):
    stats = KINDS[a % 2]
    yield stats.hp * stats.speed + PRICES[stats.name] + (stats.name == "knight") + len(stats.name)
    yield from (*stats.drops, *COINS[b % 3], len(COINS[a % 3]))
    yield stats.upgrade.hp if stats.upgrade else replace(stats, hp=b).hp
    weapon = BY_KIND[Kind(a % 2)]
    name, count, share = ROWS[b % 2]
    yield weapon["range"] + weapon.get("weight", 2) + (weapon["name"] < name) + count * share
    yield ((a % 2, b) in SOLID) + sum(PRICES.values()) + int(LARGE[a % 6, b] + LARGE[1].sum())
    weather = Weather(a % 2 + 1)
    yield weather.value + weather.slows() + sum(each.value for each in Weather) + max(Kind)
    yield ACTIONS[b % 2](abs(a))
    yield Kind(a)


class Point(NamedTuple):
    x: int
    y: int


@sample
def patterns(a, b, x):
    for value in ((a, b), (0, b), (a, a), (1, 2)):
        match value:
            case (0, n) | (n, -2):
                yield n
            case (m, n) if m == n:
                yield 100 + m
            case (1 | 7 as m, _):
                yield 200 + m
            case _:
                yield -1
    match list(range(abs(b) - 1)):
        case []:
            yield 0
        case [only]:
            yield 10 + only
        case [first, *rest]:
            yield 20 + first + len(rest)
    match Point(a, b) if a else None:
        case None:
            yield 1
        case Point(7, y=n):
            yield n
        case Point(x=m):
            yield m
    match Weather(b % 2 + 1), KINDS[a % 2].name:
        case Weather.SUN, "archer":
            yield 1
        case Weather.RAIN, _:
            yield 2


@sample
def tuples(a, b, x):
    pair, path = (a, b), ()
    for n in range(abs(b)):
        path += (n * a,)
    yield from (pair < (a, 3), pair == (7, 2), Point(a, b) >= (x, 0), pair != (a,), path > (0, 1))
    yield from pair * 2 + path[::-1] + (0,) * abs(b) + divmod(a, b) + divmod(x, b)
    yield {path: 1}[tuple(list(path))] + pair.index(b) + Point(a, b)._replace(y=3).y  # noqa: C414


@dataclass(frozen=True)
class Arrow:
    x: float
    y: float

    def __add__(self, other):
        return Arrow(self.x + other.x, self.y + other.y)

    def __rmul__(self, by):
        return Arrow(self.x * by, self.y * by)

    def __abs__(self):
        return math.sqrt(self.x**2 + self.y**2)


class Odd(NamedTuple):
    first: int
    second: int

    def __bool__(self):
        return self.first > 0

    def __len__(self):
        return 9

    def __getitem__(self, index):
        return index + 40

    def __mul__(self, by):
        return self.second * by


@sample
def operators_of_ones_own(a, b, x):
    arrow, odd = Arrow(a, x) + 2 * Arrow(1, b), Odd(a, b)
    first, second = odd
    yield from (abs(arrow), arrow == Arrow(9, 6.5), 1 if odd else 2, len(odd), odd[1], odd * 3)
    yield from (first, second, Odd(1, 2)[0], bool(Odd(0, 0)))


@sample
def types_follow_the_flow(a, b, x):
    n = abs(a) + 987654321
    n = (n * 1103515245 + 12345) % 2147483648
    yield n
    n /= 2147483648
    yield n
    either = 2**53 + 1 if a > 0 else x
    yield from (either + 2, -either, either // 2, max(2**53 + abs(b), 0.5), either > 2.0**53)
    best = math.inf
    for each in (5, 3, 4):
        best = min(best, each)
    yield [0, 1, 2, 30][best] + (a if b > 0 else 0.0) * 0
    yield from (isinstance(either, int), isinstance(a, float | int), 2**b, b**2, 4.0**-b, (-2) ** 3)
    yield from (round(x / 7, 2), round(2.675, 2), round(a * 250, -2), round(x, 0), a.bit_length())


MASK = 2**64 - 1


def splitmix(state):
    state = (state + 0x9E3779B97F4A7C15) & MASK
    z = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9 & MASK
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB % 2**64
    return state, z ^ (z >> 31)


def turned(word, by, bits):
    return (word << by | word >> bits - by) & (1 << bits) - 1


@sample
def hashes(a, b, x):
    state, fnv, xorshift = a, 0x811C9DC5, 2463534242
    for n in range(20):
        state, word = splitmix(state)
        fnv ^= word & 0xFF
        fnv *= 0xD35A2D97
        fnv &= 0xFFFFFFFF
        xorshift ^= xorshift << 13 & 0xFFFFFFFF
        yield from (word % 1000, word >> 40, (word >> 11) / 2**53, word / MASK, fnv, xorshift)
        yield from (turned(word, n + 1, 64) % 997, word * state >> 64 & 0xFFFF, word > x)
        yield from ((word * state * b + a) % (2**61 - 1), pow(word, n, 10**9 + 7), -word % 2**32)
        yield (fnv**5 - (1 << 70 + n)) % b


class Flag(IntFlag):
    ONE = 1
    TWO = 2
    FOUR = 4


class Gappy(IntFlag):
    ONE = 1
    EIGHT = 8


@sample
def flags(a, b, x):
    held = Flag.ONE if a > 0 else Flag.TWO | Flag.FOUR
    yield from (~held, a & ~held, held | b, ~(held ^ Flag.ONE), Flag.TWO in held, ~Flag(abs(a)))
    yield from (~Gappy(abs(a)), Gappy.ONE | b, ~(held + 1))


@sample
def arrays(a, b, x):
    grid, line = np.zeros((3, abs(b) + 2), np.int64), np.full(5, x)
    grid[1, 1] = a
    grid[0] = 4
    grid[:, -1] += 2
    row = grid[2]
    row[0] = 9
    line[1:4] = [1, 2, 3]
    line[1:] = line[:-1]
    line *= 2
    copy = grid.copy()
    copy.fill(1)
    height, width = grid.shape
    yield from (height, width, grid.size, grid.sum(), grid.max(), grid.argmax(), copy.all())
    yield from (*grid[::-1, 0], *line, *grid.tolist()[1], 9 in grid, np.count_nonzero(grid))
    yield grid[a % 5 - 1, 0]


def add_wind(push):
    push[:] += (4, 0, 0)
    push[1] = 2


@sample
def a_helper_changes_a_vector(a, b, x):
    push = np.array((a, b, 0.5), np.float32)
    other = push
    add_wind(push)
    push += other
    yield from other


def ackermann(m, n):
    if m == 0:
        return n + 1
    return ackermann(m - 1, ackermann(m, n - 1) if n else 1)


def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    return n != 0 and is_even(n - 1)


def orders(items):
    if not items:
        return [[]]
    return [[each, *rest] for each in items for rest in orders([n for n in items if n != each])]


@sample
def recursion(a, b, x):
    yield ackermann(2, abs(a)) + is_even(abs(b))
    yield from (n for order in orders([a, 20, 30]) for n in order)


class TooFarError(Exception):
    def __init__(self, text):
        super().__init__(text)


@sample
def loops_and_errors(a, b, x):
    for n in range(abs(a)):
        if n == 5:
            break
    else:
        yield -1
    while b > 0:
        b -= 2
    else:
        yield b
    if a == -7:
        text = f"{a} is too far at {x:.1f}"
        raise TooFarError(text)
    yield from (math.hypot(3, 4), math.dist((0, 0, 0), (a, 0, 0)), math.log(8, 2), math.exp(0))
    yield math.lcm(a, 4) + math.comb(abs(a), 2) + math.factorial(abs(b)) + math.isclose(x, 2.5)


@sample
def modular_powers(a, b, x):
    yield from (pow(a, b, modulus) for modulus in (11, -13, 1))
    yield from (pow(2**62 + a, 2**61, 2**61 - 1), math.perm(abs(a), 3), *math.modf(x))
    yield pow(a, -1, 10)


@sample
def more_itertools(a, b, x):
    yield from itertools.islice(itertools.cycle([a, b, 3]), 1, 9, abs(b))
    numbers = itertools.count(a)
    yield from itertools.islice(numbers, abs(b))
    yield from itertools.takewhile(lambda n: n < 12, numbers)
    yield from itertools.chain.from_iterable(itertools.permutations([a, b, 8, 9], abs(b)))
    yield from itertools.chain.from_iterable(itertools.permutations((a, b, 8)))
    for one, other in itertools.zip_longest(range(a), itertools.repeat(b, 3), fillvalue=-1):
        yield 10 * one + other
    yield from itertools.accumulate(map(operator.neg, (a, b)), operator.mul, initial=x)
    yield reduce(operator.xor, (a, b)) + operator.lt(a, b) + cast("int", a)


LOOT = [("food", 5), ("wood", 3)]


@sample
def tables_of_words(a, b, x):
    names, weights = zip(*LOOT, strict=True)
    yield weights[b % 2] + len(names[a % 2]) + names[a % 2].endswith("ood")
    stock = Counter(dict(food=a, wood=b))  # noqa: C408
    stock.subtract(names)
    yield from stock.values()
    yield from (int(each) for each in "4.07"[b:] if each.isdigit())
    yield int("-120"[b % 2 :]) + int(names[0] if a == 5 else "0")


def doubled(n: "int") -> "map[int] | int":
    twice: OnlyImportedForTypes = 2 * n  # noqa: F821
    return twice


def leaves(depth: "OnlyImportedForTypes"):  # noqa: F821
    return 1 if depth <= 0 else sum(leaves(depth - step) for step in (1, 2))


@sample
def inner_functions_that_call_themselves(a, b, x):
    known = {}

    def ways(stairs, step=1):
        if stairs not in known:
            known[stairs] = b if stairs < 2 else sum(ways(stairs - n) for n in (step, 2))
        return known[stairs]

    yield from (ways(a + 40), len(known), leaves(a), doubled(a))


STEPS, WEIGHTS = np.array([[0, 1], [1, 0], [0, -1]]), np.array([0.5, 1.5, 4])


@sample
def a_small_constant_array_is_no_tuple(a, b, x):
    yield from STEPS[b % 3] * 2 + STEPS[0] + (a, b)
    yield from WEIGHTS + WEIGHTS * x
    yield from (-LARGE[b] // 2)[:3]
    dx, dy = STEPS[b % 3] if a else (7, 7)
    yield dx - dy


@sample
def whole_arrays(a, b, x):
    grid = np.array([[a, b, 0], [1, 0, a]])
    chosen = same = grid > 0
    chosen |= ~(grid != b)
    grid[same] = 9
    grid += (1, 2, 3)
    grid //= 2
    grid[np.logical_and(grid, grid < 4)] += 20
    grid[same] = grid[same][::-1] - 1
    yield from (grid.T * x - np.arange(2)).flatten()
    yield from np.argwhere(grid % 2).flat
    yield from (grid[index] for index in np.ndindex(grid.shape))
    yield from (same.sum(), grid.mean(), np.array_equal(grid, grid.T), np.argmax([a, b]))
    tenths = np.full((2, 2), 0.1, np.float32)
    yield from ((tenths == 0.1).all(), *(tenths * 0.3).flat, *(abs(grid[0]) / 2).astype(int))
    yield from grid[0] + np.arange(3 + (a == 5))


@sample
def functions_of_numpy(a, b, x):
    yield from (np.clip(a, 0, 3), np.clip(a, b, x + 9), np.minimum(a, x), np.maximum(a, b))
    yield from (np.sign(a), np.sign(x), np.floor(x), np.ceil(x), np.round(x), np.mod(x, b))
    yield from (np.sqrt(np.abs(x)), np.hypot(3 * a, 4 * a), np.cos(0), np.deg2rad(x))
    yield from np.clip(np.array((x, a, 0.1), np.float32), 0.2, None)


def route(a, b):
    if a < 0:
        return False
    if b < 0:
        return "blocked"
    return None if a == 5 else [a, b]


@sample
def values_of_several_types(a, b, x):
    found = route(a, b)
    yield from (bool(found), found is False, found == "blocked", found != [7, 2], found is None)
    yield isinstance(found, list | bool)
    if isinstance(found, list):
        found.append(x)
        yield from (*found, len(found), found[0])
    unit = {"hp": a, "name": "archer", "cell": (b, 2), "bag": []}
    unit["hp"] += 3
    unit["bag"].append(a)
    column, row = unit["cell"]
    yield from (unit["hp"] * 2, len(unit["name"]), column + row, sum(unit["bag"]))
    board = [["" for _ in range(3)] for _ in range(2)]
    board[a % 2][1] = b
    yield from (board[0] == board[1], board[1].count(""), len({*board[0], 7}))
    best = -1
    for each in range(abs(b) - 1):
        best = each, x
    yield from (best == -1, best[1] if best != -1 else best)
    yield best + 1
