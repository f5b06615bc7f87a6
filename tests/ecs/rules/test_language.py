"""A rule means what its Python means: each function here is also called as plain Python."""

import math
import signal
import threading
from dataclasses import dataclass
from enum import Enum, IntFlag
from typing import Annotated, NamedTuple

import numpy as np
import pytest

from ecs import (
    F32,
    F64,
    I64,
    U8,
    U64,
    Array,
    Bool,
    Component,
    Event,
    OneMatch,
    RuleError,
    Schedule,
    Vec3,
    World,
    default,
    rule,
)

pytestmark = pytest.mark.usefixtures("rules_mode")


class Sum(Component):
    a: I64
    b: I64
    x: F64
    answer: F64


class Flag(IntFlag):
    ONE = 1
    TWO = 2
    FOUR = 4


class Mood(Enum):
    CALM = "calm"
    CROSS = "cross"


@dataclass(frozen=True)
class Court:
    length: float
    marks: tuple[tuple[float, float], ...]
    name: str = "home"

    @property
    def centre(self) -> float:
        return self.length / 2

    def mark(self, team: int, *, flip: bool = False) -> float:
        x, y = self.marks[team]
        return -x if flip else x + y


class Best(NamedTuple):
    index: int
    value: float = 0.5

    def twice(self) -> float:
        return 2 * self.value


COURTS = (Court(450, ((80, -14.5), (370, 14))), Court(3, ((1, 2), (3, 4))))
TABLE = np.arange(12).reshape(3, 4) * 3


def floored(a: int, b: int, x: float) -> float:
    return a // b * 1000 + a % b + x // b * 7 + x % b + a / b


def rounded(a: int, b: int, x: float) -> float:
    return round(x) * 1000 + int(x) * 100 + math.floor(x) * 10 + math.ceil(x) + round(a / 2)


def chained(a: int, b: int, x: float) -> float:
    return (a < b <= x) + 2 * (a != b == 2) + 4 * (not a > x) + 8 * (a in (7, -7)) + (a > 0 and b)


def short_circuit(a: int, b: int, x: float) -> float:
    return (b == 2 or a // (b - 2) > 0) + (a - 7 or x) + (x / (a - 7) if a != 7 else 0)


def bits(a: int, b: int, x: float) -> float:
    return (a << 3 | b & 6) ^ (a >> 1) ^ ~b ^ (a & int(~Flag.TWO)) ^ -a


def loops(a: int, b: int, x: float) -> float:
    total = 0
    for place, (n, m) in enumerate(zip(range(a, -a, -b), reversed((1, 2.5, 3)), strict=False), 1):
        if n == 5:
            continue
        total += place * n * m
    while True:
        a -= 3
        if a < 0:
            break
    return total + a


def records(a: int, b: int, x: float) -> float:
    best = None
    for index, value in enumerate((a, x, b)):
        if best is None or value > best.value:
            best = Best(value=value, index=index)
    assert best is not None
    index, _ = best
    maybe = x if a > 0 else None
    pair = (0.0 if maybe is None else maybe), (maybe if maybe is not None else 1.0)
    if np.array(pair, np.float32)[1] == 1:
        index += 1
    return index + best.twice() + Best(a).value


def constants(a: int, b: int, x: float) -> float:
    court = COURTS[a > 0]
    mood = Mood.CALM if b > 0 else Mood.CROSS
    from_table = TABLE[a % 3, b] + TABLE[1][-1] + len(TABLE)
    return court.centre + court.mark(b % 2, flip=mood is Mood.CALM) + from_table


def library(a: int, b: int, x: float) -> float:
    pair = a, b
    exact = math.sqrt(abs(x)) + math.copysign(b, x) + math.fmod(a, b) + math.remainder(x, b)
    whole = math.gcd(*pair) + math.isqrt(abs(a)) + max(pair) + min(a, x, b) + math.isfinite(x)
    return exact + whole + math.radians(a) + min(float("inf"), 2**10)


def swapped(a: int, b: int, x: float) -> float:
    a, b = b, a
    first = second = (a, (b, x))
    _, (c, d) = second
    return first[0] * 100 + c * 10 + d + (a, b, x)[1:][0]


CASES = [(7, 2, 2.5), (-7, 2, -2.5), (7, -2, 3.5), (-7, -3, -0.5), (0, 3, 0.0), (5, 1, 1e9 + 0.5)]


@pytest.mark.parametrize(
    "function",
    [floored, rounded, chained, short_circuit, bits, loops, records, constants, library, swapped],
)
def test_a_function_gives_what_python_gives(function):
    @rule
    def work(of: Sum) -> None:
        of.answer = function(of.a, of.b, of.x)

    world = World()
    a, b, x = zip(*CASES, strict=True)
    ids = world.spawn_batch(len(CASES), Sum(a=a, b=b, x=x))
    Schedule(work).run(world)
    assert world.get(ids, Sum).answer.tolist() == [function(*case) for case in CASES]


def test_large_integers_divide_and_compare_exactly():
    @rule
    def work(of: Sum) -> None:
        of.answer = of.a / of.b
        of.b = (of.a == of.x) + 2 * (of.a > of.x) + 4 * (of.x > of.a)

    rng = np.random.default_rng(3)
    a = [2**53 + 1, 2**63 - 1, -(2**63), *rng.integers(-(2**63), 2**63, 200).tolist()]
    b = [3, 2**63 - 2, -1, *(rng.integers(1, 2**63, 200) >> rng.integers(0, 50, 200)).tolist()]
    world = World()
    ids = world.spawn_batch(len(a), Sum(a=a, b=b, x=list(map(float, a))))
    Schedule(work).run(world)
    assert world.get(ids, Sum).answer.tolist() == [n / m for n, m in zip(a, b, strict=True)]
    order = [(n == float(n)) + 2 * (n > float(n)) + 4 * (float(n) > n) for n in a]
    assert world.get(ids, Sum).b.tolist() == order


def test_a_choice_that_looks_like_min_and_max_is_not_taken_for_them():
    @rule
    def work(of: Sum, body: Body) -> None:
        of.b = 1 if of.a < 1 else body.score[0] if of.a > body.score[0] else of.a

    world = World()
    ids = world.spawn_batch(3, Sum(a=[-1, 2, 2]), Body(score=[(0, 0), (0, 0), (9, 0)]))
    Schedule(work).run(world)
    assert world.get(ids, Sum).b.tolist() == [1, 0, 2]


def test_a_vector_of_two_keeps_its_rounding():
    class Pair(Component):
        xy: Annotated[F64, 2]

    @rule
    def work(pair: Pair) -> None:
        rounded = np.array((pair.xy[0] / 3, pair.xy[1] / 3), np.float32)
        pair.xy[0], pair.xy[1] = rounded[0] * 3, rounded[1] * 3

    world = World()
    pair = world.spawn(Pair(xy=(1, 2)))
    Schedule(work).run(world)
    assert world.get(pair, Pair).xy.tolist() == [float(np.float32(n / 3)) * 3 for n in (1, 2)]


def test_array_fields_are_compared_with_numbers_and_changed_by_tuples_and_masks():
    class Land(Component):
        tiles: Annotated[U8, (5, 5)]
        cell: Annotated[U8, 2]
        counts: Annotated[U8, 3]

    @rule
    def work(land: Land) -> None:
        land.cell += (-1, 1)
        land.cell = np.array(land.cell) + ((0,) + tuple(land.cell))[:2] + (0, 1)  # noqa: RUF005
        land.counts = (land.tiles == 2).sum(), (land.cell > 0).sum(), np.sum(land.cell)
        land.tiles[land.tiles == 2] = 7
        land.tiles[:] = land.tiles.T

    world, tiles = World(), np.arange(25).reshape(5, 5) % 4
    entity = world.spawn(Land(tiles=tiles, cell=(1, 1)))
    Schedule(work).run(world)
    land = world.get(entity, Land)
    assert (land.cell.tolist(), land.counts.tolist()) == ([0, 3], [6, 1, 3])
    assert np.array_equal(land.tiles, np.where(tiles == 2, 7, tiles).T)


class Body(Component):
    xyz: Vec3
    other: Vec3
    single: F32
    score: Annotated[U8, 2]
    corners: Annotated[Vec3, 2]
    on: Bool
    large: U64


def halved(vector: Array) -> Array:
    return vector / 2


def test_vectors_compute_in_float32_and_read_as_copies():
    @rule
    def work(body: Body) -> None:
        before = body.xyz
        body.xyz += body.other * 0.1 - (1, 2, 0.3)
        body.other = abs(-halved(before)) + np.array((before[2], 1, 0), np.float32)
        body.single = before[0] * 0.1
        body.corners[1] = 3 * before
        body.corners[0][-1] += 1.5
        body.score = (4, 5)
        body.score = (body.score[1], body.score[0])
        body.score[body.on] += 1
        body.on = 1

    xyz, other = np.float32([1.1, 2.2, 3.3]), np.float32([1e8, 0.7, -5])
    world = World()
    entity = world.spawn(Body(xyz=xyz, other=other))
    Schedule(work).run(world)
    body = world.get(entity, Body)
    assert body.xyz.tolist() == (xyz + (other * 0.1 - np.float32([1, 2, 0.3]))).tolist()
    assert body.other.tolist() == (xyz / 2 + np.float32([xyz[2], 1, 0])).tolist()
    assert body.single == np.float32(float(xyz[0]) * 0.1)
    assert body.corners.tolist() == [[0, 0, 1.5], (3 * xyz).tolist()]
    assert (body.score.tolist(), body.on) == ([6, 4], True)


def bump(of: Sum) -> int:
    of.a += 1
    return of.a


def test_operands_are_worked_out_from_left_to_right():
    @rule
    def work(of: Sum) -> None:
        of.b = of.a * 100 + bump(of) * 10 + of.a
        of.a += bump(of)
        of.answer = of.a - bump(of)

    world = World()
    entity = world.spawn(Sum(a=1))
    Schedule(work).run(world)
    done = world.get(entity, Sum)
    assert (done.a, done.b, done.answer) == (6, 122, -1)


def test_names_that_mean_something_in_c_are_a_rules_own():
    @rule
    def static(double: Sum) -> None:
        run, NAN, größe, t1, int64_t = 1, 2, 3, 4, 5  # noqa: N806  */ ??/
        double.a = run + NAN + größe + t1 + int64_t

    world = World()
    entity = world.spawn(Sum())
    Schedule(static).run(world)
    assert world.get(entity, Sum).a == 15


class Rated(Event):
    stars: U8 = default(1, within=(1, 5))


def divides(of: Sum) -> None:
    of.answer = of.x / of.a


def divides_a_vector(of: Sum, body: Body) -> None:
    body.xyz /= of.a


def overflows(of: Sum) -> None:
    of.answer = (2**62 * (2 - of.a)) // 2**62


def shifts(of: Sum) -> None:
    of.a = 1 << 2**62 * (1 - of.a)


def overfills(of: Sum, body: Body) -> None:
    body.score = (1, 256 - of.a)


def indexes(of: Sum, body: Body) -> None:
    body.xyz[3 - of.a] = 1


def root(x: float) -> float:
    return math.sqrt(x)


def takes_a_root(of: Sum) -> None:
    of.answer = root(of.a - 1)


def rounds(of: Sum) -> None:
    of.a = round(of.x if of.a else math.nan)


def uses_none(of: Sum) -> None:
    of.a = (Best(1) if of.a else None).index


def stores_none_in_a_vector(of: Sum, body: Body) -> None:
    body.xyz = (1, of.x if of.a else None, 1)


def adds_none_to_a_vector(of: Sum, body: Body) -> None:
    body.xyz += (1, of.x if of.a else None, 1)


def asserts(of: Sum) -> None:
    assert of.a


def constructs(match: OneMatch, of: Sum) -> None:
    match.emit(Rated(stars=of.a))


def reads_too_much(body: Body) -> None:
    body.score = TABLE[0][body.large]


@pytest.mark.parametrize(
    ("function", "builtin", "words"),
    [
        (divides, ZeroDivisionError, "division by zero"),
        (divides_a_vector, ZeroDivisionError, "division by zero"),
        (overflows, OverflowError, "an integer does not fit 64 bits"),
        (shifts, OverflowError, "an integer does not fit 64 bits"),
        (overfills, OverflowError, "256 does not fit Body.score, which takes 0 to 255"),
        (indexes, IndexError, "index 3 is out of range for 3 items"),
        (takes_a_root, ValueError, "a negative number has no square root"),
        (rounds, ValueError, "NaN cannot become an integer"),
        (uses_none, TypeError, "a value is None; test it with `is None` first"),
        (stores_none_in_a_vector, TypeError, "a value is None; test it with `is None` first"),
        (adds_none_to_a_vector, TypeError, "a value is None; test it with `is None` first"),
        (asserts, AssertionError, "an assertion failed"),
        (constructs, OverflowError, "0 does not fit Rated.stars, which takes 1 to 5"),
        (reads_too_much, OverflowError, "an integer does not fit 64 bits"),
    ],
)
def test_what_python_would_raise_is_raised_with_its_place(function, builtin, words):
    world = World()
    matches = world.matches.open([0, 0]).repeat(2)
    world.spawn_batch(4, Sum(a=[1, 1, 1, 0]), Body(large=[0, 0, 0, 2**63]), match=matches)
    with pytest.raises(builtin) as caught:
        Schedule(rule(function)).run(world)
    error, code = caught.value, (root if function is takes_a_root else function).__code__
    assert isinstance(error, RuleError)
    assert (error.file, error.line) == (__file__, code.co_firstlineno + 1)
    assert (error.match, error.entity) == (1, 2)
    first, second = str(error).splitlines()
    assert first == f"{__file__}:{error.line}: in {code.co_name}, match 1, serial 2: {words}"
    assert second.startswith("    ")


def test_outside_matches_an_error_names_the_id():
    world = World()
    _, second = world.spawn_batch(2, Sum(a=[1, 0]))
    with pytest.raises(ZeroDivisionError, match=f"in divides, entity {second}: "):
        Schedule(rule(divides)).run(world)


def test_ctrl_c_ends_an_endless_loop_and_the_world_can_be_restored():
    @rule
    def spin(of: Sum) -> None:
        while of.a == 0:
            of.x += 1

    world, schedule = World(), Schedule(spin)
    entity = world.spawn(Sum(a=1))
    schedule.run(world)
    saved = world.snapshot()
    world.set(entity, Sum())
    interrupted = threading.Event()

    def handle(*_):
        """A `KeyboardInterrupt` before the loop, or a second one, would end the whole run."""
        if world.get(entity, Sum).x > 0 and not interrupted.is_set():
            interrupted.set()
            raise KeyboardInterrupt

    def press_ctrl_c():
        while not interrupted.wait(0.02):
            signal.raise_signal(signal.SIGINT)

    usual = signal.signal(signal.SIGINT, handle)
    (presser := threading.Thread(target=press_ctrl_c)).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            schedule.run(world)
    finally:
        interrupted.set()
        presser.join()
        signal.signal(signal.SIGINT, usual)
    assert world.get(entity, Sum).x > 0
    world.restore(saved)
    schedule.run(world)
    assert world.get(entity, Sum).x == 0
