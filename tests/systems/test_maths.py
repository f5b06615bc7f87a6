"""`sin` and its kin are nearly exact, and give one answer wherever they are called."""

import math
import sys
from decimal import Context, Decimal
from hashlib import blake2b
from itertools import product
from operator import pow as power

import numpy as np
import pytest

import systems
from ecs import F64, Component, RuleError, Schedule, World, rule
from ecs.rules import maths
from systems import Position, atan2, cos, dist, hypot, sin

_luck = np.random.default_rng(0)
_bits = _luck.integers(0, 0x7FF << 52, 4000).view(np.float64) * _luck.choice([-1, 1], 4000)
ANGLES = np.concatenate([_luck.uniform(-10, 10, 4000), np.arange(2000) * (math.pi / 2), _bits])
ACROSS = _luck.permutation(ANGLES)
_sizes = [0.0, 5e-324, 0.5, 1.0, 2.0, 2.5, 3.0, 709.0, 710.0, 2.0**53 - 1, 1.7e308, math.inf]
EDGES = [*_sizes, *(-size for size in _sizes), math.nan]
_tiny = np.ldexp(_luck.uniform(-1, 1, 1000), _luck.integers(-52, 0, 1000))
UNITS = np.concatenate([_luck.uniform(-1, 1, 1000), _tiny, np.copysign(1, _tiny) - _tiny])
SIZES = np.concatenate([np.abs(_bits[:1000]), 1 + UNITS[:2000]])
SIZES = SIZES[SIZES != 1]
GIVEN = {
    **dict.fromkeys(("sin", "cos", "tan", "atan"), (ANGLES,)),
    **dict.fromkeys(("asin", "acos"), (UNITS,)),
    **dict.fromkeys(("log", "log2", "log10"), (SIZES,)),
    "atan2": (ANGLES, ACROSS),
    "hypot": (ANGLES / 2, ANGLES * _luck.uniform(0, 0.5, len(ANGLES))),
    "exp": (UNITS * 727 - 18,),
    "tanh": (UNITS * 21,),
    "pow": (SIZES, _luck.uniform(-745, 709, len(SIZES)) / systems.log(SIZES)),
}


def digest():
    results = sin(ANGLES), cos(ANGLES), atan2(ANGLES, ACROSS)
    return blake2b(b"".join(map(np.ndarray.tobytes, results)), digest_size=8).hexdigest()


def test_the_bits_are_pinned():
    """Replays of any game that aims depend on these."""
    assert digest() == "571ce6ec9c308291"


def test_the_bits_of_all_the_functions_are_pinned():
    results = b"".join(getattr(systems, name)(*given).tobytes() for name, given in GIVEN.items())
    assert blake2b(results, digest_size=8).hexdigest() == "7b14e37b1c77f7b7"


# The GNU C library's own tanh and log10 are up to two places from the true result.
_decimal = Context(prec=60)
REFERENCES = {
    "log10": lambda x: float(_decimal.log10(Decimal(x))),
    "tanh": lambda x: float(_decimal.subtract(1, _decimal.divide(2, _decimal.add(
        _decimal.exp(Decimal(2 * x)), 1)))),
}  # fmt: skip


@pytest.mark.parametrize("name", GIVEN)
def test_each_is_within_a_last_place_of_pythons(name):
    theirs = REFERENCES.get(name, getattr(math, name))
    expected = np.array(list(map(theirs, *(each.tolist() for each in GIVEN[name]))))
    found = getattr(systems, name)(*GIVEN[name])
    assert (np.abs(found - expected) <= np.spacing(np.abs(expected))).all()


def test_a_result_that_a_float_can_hold_is_exact():
    for base, exponent in product(range(-40, 41), range(54)):
        if abs(base**exponent) < 2**53:
            assert maths.power(base, exponent) == base**exponent
    for n in range(-1074, 1024):
        assert (maths.pow(2, n), maths.log2(math.ldexp(1, n))) == (math.ldexp(1, n), n)
    assert [maths.log10(10**n) for n in range(23)] == list(range(23))
    for n in range(1, 300):
        assert (maths.pow(n * n, 0.5), maths.pow(n**4, 0.75), maths.pow(n * n, 1.5)) == (
            n,
            n**3,
            n**3,
        )
        assert (maths.hypot(n * n - 1, 2 * n), maths.hypot3(n, 2 * n, 2 * n)) == (n * n + 1, 3 * n)
    assert (systems.pow(UNITS, 2) == UNITS * UNITS).all()
    assert (systems.pow(ANGLES, 1) == ANGLES).all()
    assert (maths.exp(0), maths.log(1), maths.log(math.e), maths.acos(-1)) == (1, 0, 1, math.pi)


def outcome(function, *given):
    try:
        result = function(*given)
    except (ValueError, OverflowError, ZeroDivisionError) as error:
        return type(error)
    return ValueError if isinstance(result, complex) else f"{result:.13e}"


@pytest.mark.parametrize("name", [*GIVEN, "hypot3", "power"])
def test_errors_zeros_and_infinities_are_as_in_python(name):
    ours = getattr(maths, name)
    theirs = {"hypot3": math.hypot, "power": power}.get(name) or getattr(math, name)
    for given in product(EDGES, repeat=ours.__code__.co_argcount):
        expected = outcome(theirs, *given)
        if name == "power" and outcome(math.pow, *given) is ValueError and given[0]:
            expected = ValueError  # Python's complex result may also overflow.
        if sys.platform == "win32" and name == "atan2" and expected.endswith("e-324"):
            continue  # Microsoft's atan2 rounds half of the smallest float up, and ours to zero.
        assert outcome(ours, *given) == expected, given


def test_a_column_gets_nan_or_an_infinity_where_a_number_raises():
    assert np.isnan(cos(np.array([math.inf]))).all()
    assert str(systems.log(np.array([-1, 0, 1])).tolist()) == "[nan, -inf, 0.0]"
    assert systems.exp(np.float32([100, 1000])).tolist() == [math.inf] * 2
    with pytest.raises(ValueError, match="an infinite angle has no sine"):
        sin(math.inf)


def test_a_float32_column_gives_float32_and_shapes_broadcast():
    angles = np.float32([[0.1, 2], [3, 4]])
    assert sin(angles).tolist() == sin(angles.astype(float)).astype(np.float32).tolist()
    assert atan2(angles, 1.0).dtype == np.float32
    assert atan2(angles[:, :1], angles[0]).shape == (2, 2)
    assert hypot(np.array([3, 1]), np.array([4, 2]), np.array([0, 2])).tolist() == [5, 3]


def test_dist_pairs_the_last_axis():
    found = dist(np.float32([[1, 2, 2], [0, 3, 4]]), np.zeros(3, np.float32))
    assert (found.tolist(), found.dtype, dist((1, 1), (4, 5))) == ([3, 5], np.float32, 5)
    with pytest.raises(ValueError, match="2 or 3 coordinates"):
        dist(np.zeros((4, 3)), np.zeros((4, 1)))


class Aim(Component):
    angle: F64
    across: F64
    sine: F64
    cosine: F64
    heading: F64


def aim(of: Aim) -> None:
    of.sine, of.cosine, of.heading = sin(of.angle), cos(of.angle), atan2(of.angle, of.across)


@pytest.mark.usefixtures("rules_mode")
def test_rules_numbers_and_columns_give_the_same_bits():
    angles, across, world = ANGLES[::20], ACROSS[::20], World()
    ids = world.spawn_batch(len(angles), Aim(angle=angles, across=across))
    schedule = Schedule(rule(aim))
    schedule.run(world)
    found = world.get(ids, Aim)
    assert found.sine.tolist() == sin(angles).tolist() == list(map(sin, angles.tolist()))
    assert found.cosine.tolist() == cos(angles).tolist()
    assert found.heading.tolist() == atan2(angles, across).tolist()
    world.spawn(Aim(angle=math.inf))
    with pytest.raises(RuleError, match=r"test_maths.py:\d+: in aim.*has no sine"):
        schedule.run(world)


def measure(at: Position, of: Aim) -> None:
    of.angle, of.across = dist(at.xyz, (0.1, 2, 3)), dist((at.xyz[0], at.xyz[1]), (1, 0.7))


@pytest.mark.usefixtures("rules_mode")
def test_dist_has_the_same_bits_in_a_rule():
    world, points = World(), np.float32(ANGLES[:300]).reshape(-1, 3)
    ids = world.spawn_batch(100, Position(xyz=points), Aim())
    Schedule(rule(measure)).run(world)
    assert world.get(ids, Aim).angle.tolist() == dist(points, (0.1, 2, 3)).tolist()
    assert world.get(ids, Aim).across.tolist() == dist(points[:, :2], (1, 0.7)).tolist()


class Growth(Component):
    base: F64
    exponent: F64
    result: F64


def grow(of: Growth) -> None:
    of.result = hypot(systems.log(maths.power(of.base, of.exponent)), systems.tan(of.base))


@pytest.mark.usefixtures("rules_mode")
@pytest.mark.parametrize(
    ("base", "exponent", "error"),
    [
        (10, 400, OverflowError),
        (0, -1, ZeroDivisionError),
        (-8, 0.5, ValueError),
        (0, 1, ValueError),
    ],
)
def test_a_rule_raises_what_python_does(base, exponent, error):
    world, schedule = World(), Schedule(rule(grow))
    entity = world.spawn(Growth(base=1.7, exponent=2.3))
    schedule.run(world)
    expected = hypot(systems.log(systems.pow(1.7, 2.3)), systems.tan(1.7))
    assert world.get(entity, Growth).result == expected
    world.spawn(Growth(base=base, exponent=exponent))
    with pytest.raises(error, match=r"test_maths.py:\d+: in grow"):
        schedule.run(world)
