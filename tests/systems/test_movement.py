"""`move` takes rows in blocks, and the last few singly. A match must not be able to tell."""

import numpy as np
import pytest

from ecs import EcsError, Schedule, World
from systems import Gravity, Position, Velocity, move

BODIES = 3
SIZES = [1, 2, 3, 4, 99, 100, 400]
SPEEDS = np.random.default_rng(0).normal(scale=100, size=(BODIES, 3))


def checksum_among(matches, step):
    world, schedule = World(), Schedule(move.using(step))
    ids = world.matches.open([0] * matches)
    velocities = Velocity(xyz=np.tile(SPEEDS, (matches, 1)))
    bodies = Position(), velocities, Gravity(pull=0.1)
    world.spawn_batch(BODIES * matches, *bodies, match=ids.repeat(BODIES))
    for _ in range(20):
        schedule.run(world)
    return world.matches.checksum(ids[-1])


@pytest.mark.parametrize(
    "step",
    [
        tuple(np.full(3, 1 / 40)),
        tuple(np.full(3, 1 / 40, np.float32)),
        np.full(3, 1 / 40),
        [1 / 40] * 3,
        (1 / 40,),
        1 / 40,
    ],
    ids=["float64s", "float32s", "array", "list", "one in a tuple", "one number"],
)
def test_any_spelling_of_a_step_gives_one_checksum_in_a_world_of_any_size(step):
    assert {checksum_among(size, step) for size in SIZES} == {checksum_among(1, (1 / 40,) * 3)}


def test_numpy_integers_do_not_widen_the_arithmetic():
    step = tuple(np.array([3, 5, 7]))
    assert {checksum_among(size, step) for size in SIZES} == {checksum_among(1, (3, 5, 7))}


@pytest.mark.parametrize("step", [(1, 1), (1, 1, 1, 1), "fast"])
@pytest.mark.parametrize("size", [1, 400])
def test_a_step_that_is_not_three_numbers_is_refused_at_any_size(step, size):
    with pytest.raises(EcsError, match="step must be three numbers"):
        checksum_among(size, step)


def test_a_body_moves_before_gravity_slows_it():
    world = World()
    body = world.spawn(Position(), Velocity(xyz=(4, 4, 4)), Gravity(pull=1))
    Schedule(move.using((0.25, 0.5, 1))).run(world)
    assert world.get(body, Position).xyz.tolist() == [1, 2, 4]
    assert world.get(body, Velocity).xyz.tolist() == [4, 4, 3]
