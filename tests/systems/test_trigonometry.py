"""`sin`, `cos` and `atan2` are nearly exact, and give one answer wherever they are called."""

import math
from hashlib import blake2b
from itertools import product

import numpy as np
import pytest

from ecs import F64, Component, RuleError, Schedule, World, rule
from systems import atan2, cos, sin

_luck = np.random.default_rng(0)
_bits = _luck.integers(0, 0x7FF << 52, 4000).view(np.float64) * _luck.choice([-1, 1], 4000)
ANGLES = np.concatenate([_luck.uniform(-10, 10, 4000), np.arange(2000) * (math.pi / 2), _bits])
ACROSS = _luck.permutation(ANGLES)
EDGES = [0.0, -0.0, 1.0, -1.0, 5e-324, 1e308, math.inf, -math.inf]


def digest():
    results = sin(ANGLES), cos(ANGLES), atan2(ANGLES, ACROSS)
    return blake2b(b"".join(map(np.ndarray.tobytes, results)), digest_size=8).hexdigest()


def test_the_bits_are_pinned():
    """Replays of any game that aims depend on these."""
    assert digest() == "571ce6ec9c308291"


@pytest.mark.parametrize(
    ("ours", "theirs", "given"),
    [(sin, math.sin, [ANGLES]), (cos, math.cos, [ANGLES]), (atan2, math.atan2, [ANGLES, ACROSS])],
)
def test_each_is_within_a_last_place_of_the_c_library(ours, theirs, given):
    expected = np.array(list(map(theirs, *given)))
    assert (np.abs(ours(*given) - expected) <= np.spacing(np.abs(expected))).all()


def test_zeros_and_infinities_are_as_in_python():
    for y, x in product(EDGES, EDGES):
        assert atan2(y, x).hex() == math.atan2(y, x).hex()
    assert (sin(-0.0).hex(), cos(0), sin(5e-324)) == ("-0x0.0p+0", 1, 5e-324)
    assert all(map(math.isnan, (sin(math.nan), atan2(math.nan, 1), atan2(0, math.nan))))
    assert np.isnan(cos(np.array([math.inf]))).all()
    with pytest.raises(ValueError, match="an infinite angle has no sine"):
        sin(math.inf)


def test_a_float32_column_gives_float32_and_shapes_broadcast():
    angles = np.float32([[0.1, 2], [3, 4]])
    assert sin(angles).tolist() == sin(angles.astype(float)).astype(np.float32).tolist()
    assert atan2(angles, 1.0).dtype == np.float32
    assert atan2(angles[:, :1], angles[0]).shape == (2, 2)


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
    with pytest.raises(RuleError, match=r"test_trigonometry.py:\d+: in aim.*has no sine"):
        schedule.run(world)
