"""`move` takes rows in blocks, and the last few singly. A match must not be able to tell."""

import numpy as np
import pytest

from ecs import F32, Component, EcsError, Member, OneMatch, Schedule, World, rule, system
from systems import Gravity, Position, Velocity, move
from systems.bodies import Body, Mover, move_and_slide, move_characters, simulate
from tests.systems.bodies.scenes import CUBE, DT, SOLID, spawn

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


MOVE = move.using((DT, DT, DT))


@rule
def slide(match: OneMatch, me: Member, mover: Mover, velocity: Velocity) -> None:
    move_and_slide(match, me.serial, velocity.xyz, DT)


@system(writes=[Position, Velocity])
def move_from_python(world):
    MOVE.run(world)


@pytest.mark.parametrize("mover", [MOVE, move_from_python], ids=["move", "called by a system"])
@pytest.mark.parametrize("walk", [move_characters.using(dt=DT), slide], ids=["system", "rule"])
def test_each_entity_moves_once_beside_the_systems_of_bodies_and_characters(mover, walk):
    world, east = World(), Velocity(xyz=(1, 0, 0))
    match = world.matches.open(0)
    ids = [
        *spawn(world, (0, 0, 0), east, match=match),
        *spawn(world, (0, 5, 0), east, Body(kinematic=True), match=match),
        world.spawn(Position(xyz=(0, 10, 0)), east, CUBE, SOLID, Mover(), match=match),
        world.spawn(Position(xyz=(0, 15, 0)), east, CUBE, SOLID, match=match),
        world.spawn(Position(), east, match=match),
        world.spawn(Position(), east),
    ]
    schedule = Schedule(mover, simulate.using(dt=DT), walk)
    for _ in range(60):
        schedule.run(world)
    assert world.get(ids, Position).xyz[:, 0] == pytest.approx([1] * 6, abs=1e-4)


@pytest.mark.parametrize("base", [Component, Body])
def test_a_games_own_component_named_body_is_moved(base):
    own, world = type("Body", (base,), {"__annotations__": {"fat": F32}}), World()
    entity = world.spawn(Position(), Velocity(xyz=(1, 2, 3)), own())
    Schedule(move.using((1, 1, 1))).run(world)
    assert world.get(entity, Position).xyz.tolist() == [1, 2, 3]
