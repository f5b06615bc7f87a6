"""A heap, or a scene with every joint and shape, gives one checksum however it is run.

`.ci/` adds clang and aarch64.
"""

import numpy as np
import pytest

import systems.bodies
from ecs import Component, Match, OneMatch, Schedule, World, load_world, save_world
from systems import Local, Position, Rotation, Velocity
from systems.bodies import (
    Body,
    Impact,
    Joint,
    Mover,
    Spin,
    WarmStart,
    Weight,
    move_characters,
    rigid,
    simulate,
)
from systems.collision import Collider, Polygon, Shape
from tests.systems.bodies.machines import MACHINES, Workshop, fill, machines
from tests.systems.bodies.scenes import (
    BALL,
    DOWN,
    DT,
    FALLING,
    FLOOR,
    PILL,
    SOLID,
    about,
    heap,
    heaps,
    pen,
    spawn,
    stack,
)

SEED, TICKS, STRUCK = 7, 700, 600
"""The heap falls asleep, and is then struck."""


def play(world, row, ticks, schedule=FALLING):
    """Return a match's checksum after each tick."""
    match, sums = world.matches.ids[row], []
    for _ in range(ticks):
        if world.get(match, Match).tick == STRUCK:
            assert world.get(world.matches.find(row, np.arange(6, 46)), Body).asleep.all()
            world.set(world.matches.find(row, 10), Velocity(xyz=(3, 20, 0)))
        schedule.run(world)
        sums.append(world.matches.checksum(match))
    return sums


@pytest.fixture(scope="module")
def alone():
    sums = play(heaps([SEED]), 0, TICKS)
    assert len(set(sums)) == TICKS
    return sums


@pytest.mark.parametrize("lanes", [1, 4, 8])
def test_among_others_and_with_any_width_of_vector(alone, lanes, monkeypatch):
    monkeypatch.setattr(rigid, "MOST_LANES", lanes)
    schedule, world = Schedule(simulate.using(DT, DOWN)), heaps([1, 2, 3, 4, SEED, 5])
    heap(world, 20, 3, 0)
    sums = play(world, 4, 100, schedule)
    world.matches.close(world.matches.ids[[0, 2, 3]])
    assert sums + play(world, 1, TICKS - 100, schedule) == alone


def test_a_capsule_slides_over_seams_alike_with_any_width_of_vector(monkeypatch):
    """Each tile that it leaves becomes a ghost contact, in one batch with the boxes' contacts."""
    tiles = 20, Position(xyz=[(x, -0.5, 0) for x in range(20)]), Shape.box((0.5, 0.5, 30)), SOLID
    sliding, sums = (Velocity(xyz=(7, 0, 0.3)), Body(mass=1, friction=0.1)), []
    for lanes in (1, 8):
        monkeypatch.setattr(rigid, "MOST_LANES", lanes)
        shop = Workshop(scenery=tiles)
        shop.add([(0.1 * i, 0.5, 2 * i - 10) for i in range(6)], PILL, *sliding)
        shop.add([(0.1 * i, 0.5, 2 * i + 5) for i in range(3)], about("y", 0.4), *sliding)
        sums.append(run(shop.world, 0, 120, shop.schedule))
    assert sums[0] == sums[1]


def test_rolled_back_from_another_future(alone):
    world, sums = heaps([SEED]), []
    for _ in range(TICKS // 10):
        saved = world.snapshot()
        world.despawn(world.matches.find(0, 12))
        world.set(world.matches.find(0, 20), Velocity(xyz=(9, 0, 0)))
        for _ in range(3):
            FALLING.run(world)
        world.restore(saved)
        sums += play(world, 0, 10)
    assert sums == alone


@pytest.mark.parametrize("tick", [70, STRUCK - 5])
def test_exported_and_saved(alone, tick, tmp_path):
    world, other = heaps([SEED]), heaps([1])
    play(world, 0, tick)
    play(other, 0, 50)
    other.matches.adopt(world.matches.export(world.matches.ids[0]))
    assert play(other, 1, TICKS - tick) == alone[tick:]

    save_world(world, tmp_path / "heap.bcw")
    kinds = Position, Rotation, Velocity, Spin, Body, Shape, Collider, Impact, WarmStart
    assert play(load_world(tmp_path / "heap.bcw", *kinds), 0, TICKS - tick) == alone[tick:]


def in_play(match: OneMatch) -> bool:
    return match.seed != SEED or not 60 <= match.tick < 70


def test_paused_by_a_condition():
    schedule = Schedule(simulate.using(DT, DOWN).when(in_play))
    one, many = heaps([SEED]), heaps([1, SEED])
    assert play(one, 0, 60, schedule) == play(many, 1, 60, schedule)
    before = one.grid(Position)[0].xyz.copy()
    assert play(one, 0, 10, schedule) == play(many, 1, 10, schedule)
    assert np.array_equal(one.grid(Position)[0].xyz, before)
    assert play(one, 0, 50, schedule) == play(many, 1, 50, schedule)


@pytest.mark.parametrize("scenery_first", [True, False])
def test_outside_matches_a_heap_falls_as_it_does_in_one(scenery_first):
    inside, outside = World(), World()
    for world in (inside, outside) if scenery_first else (inside,):
        world.matches.add_scenery(*pen(2.6))
    ids = heap(inside, 40, 3, 0, inside.matches.open(0)), heap(outside, 40, 3, 0)
    if not scenery_first:
        outside.matches.add_scenery(*pen(2.6))
    for _ in range(200):
        FALLING.run(inside)
        FALLING.run(outside)
        hits = [world.events(Impact) for world in (inside, outside)]
        assert sorted(hits[0].impulse) == sorted(hits[1].impulse)
        assert sorted(ids[1][hits[0].b - 6]) == sorted(hits[1].b)
    assert np.array_equal(inside.get(ids[0], Position).xyz, outside.get(ids[1], Position).xyz)


def run(world, row, ticks, schedule=MACHINES):
    match = world.matches.ids[row]
    return [(schedule.run(world), world.matches.checksum(match))[1] for _ in range(ticks)]


@pytest.mark.parametrize("seed", [2, 3], ids=["plane", "space"])
def test_every_joint_and_shape_keeps_the_law(seed, monkeypatch, tmp_path):
    world = machines([seed])
    joints = world.query(Joint).count()
    alone = run(world, 0, 400)
    assert world.query(Joint).count() == joints - 1

    for lanes in (1, 4, 8):
        monkeypatch.setattr(rigid, "MOST_LANES", lanes)
        schedule = Schedule(move_characters.using(DT, DOWN), simulate.using(DT, DOWN))
        assert run(machines([4, 5, seed, 6, 7]), 2, 400, schedule) == alone

    world, sums = machines([seed]), []
    for _ in range(40):
        saved = world.snapshot()
        world.despawn(world.matches.find(0, 2))
        run(world, 0, 3)
        world.restore(saved)
        sums += run(world, 0, 10)
    assert sums == alone

    world, other = machines([seed]), machines([9])
    run(world, 0, 150)
    other.matches.adopt(world.matches.export(world.matches.ids[0]))
    assert run(other, 1, 250) == alone[150:]
    save_world(world, tmp_path / "machines.bcw")
    public = [each for each in vars(systems.bodies).values() if isinstance(each, type)]
    kinds = [each for each in public if issubclass(each, Component)]
    more = Position, Rotation, Velocity, Local, Shape, Polygon, Collider
    assert run(load_world(tmp_path / "machines.bcw", *kinds, *more), 0, 250) == alone[150:]


def step_beside_a_new_world(shop):
    """Take a tick, and check it against a new world's, which has nothing cached."""
    fresh = Workshop().world
    fresh.matches.adopt(shop.world.matches.export(shop.match))
    assert run(shop.world, 0, 1) == run(fresh, 1, 1)


@pytest.mark.parametrize("seed", range(4))
def test_what_a_world_remembers_of_sleepers_and_pairs_changes_nothing(seed):
    shop, luck = Workshop(flat=seed % 2), np.random.default_rng(seed)
    fill(shop, seed)
    towers = np.concatenate([stack(4, -60 + 3 * i) for i in range(12)])
    boxes = shop.add(towers, shop.box(0.5, 0.5, 0.5), shop.body())
    (wall,) = shop.fix((-61, 0.5, 0), shop.box(0.5, 0.5, 0.5))

    def box():
        return luck.choice(boxes)

    def above():
        return luck.uniform(-60, -25), 6, 0

    meddling = [
        lambda: shop.change(box(), Body, friction=luck.random()),
        lambda: shop.change(box(), Collider, overlap=int(luck.integers(9))),
        lambda: shop.world.set(box(), Velocity(xyz=(0, 0.2, 0))),
        lambda: shop.world.set(wall, Position(xyz=(-61, luck.uniform(0.5, 3), 0))),
        lambda: shop.add(above(), BALL, shop.body(rolling_resistance=0.5)),
        lambda: shop.add(above(), BALL, shop.body(), Velocity(xyz=(0, -90, 0))),
        lambda: shop.world.spawn(Position(xyz=above()), BALL, SOLID, match=shop.match),
        lambda: shop.attach(box(), (0, 0, 0), shop.box(0.2, 0.2)),
        lambda: shop.join(Joint.weld(shop.ground, shop.serial(box()), above())),
    ]
    run(shop.world, 0, 120)
    for tick in range(len(meddling) * 25):
        if tick % 25 == 0:
            meddling[(tick // 25 + 2 * seed) % len(meddling)]()
        step_beside_a_new_world(shop)
        assert shop.asleep(boxes).sum() > 8


def test_sleepers_keep_their_warm_starts_whatever_other_matches_do():
    world = World()
    world.matches.add_scenery(*FLOOR)
    tops = [spawn(world, stack(5), match=each)[-1] for each in world.matches.open([0, 1, 2])]

    def kept(match):
        run(world, 0, 2, FALLING)
        sent = world.events(WarmStart)
        return sent.normal[sent.match == match].tolist()

    run(world, 0, 90, FALLING)
    assert world.get(tops, Body).asleep.all()
    first = kept(0)
    assert len(first) == 5
    assert kept(1) == kept(2) == first
    world.matches.close(world.matches.ids[2])
    assert kept(1) == first
    world.set(tops[1], Velocity(xyz=(0, 1, 0)))
    assert kept(0) == first != kept(1)


def test_a_body_falls_asleep_against_a_character_who_stands_on_sleepers():
    shop = Workshop()
    shop.add(stack(4))
    shop.fix((0, 4.7, 0), Shape.capsule(0.3, 0.3), Velocity(), Mover(), Weight(mass=1))
    run(shop.world, 0, 120)
    balloon = shop.add((0.595, 5, 0), Shape.sphere(0.3), Body(gravity_scale=0))
    for _ in range(40):
        step_beside_a_new_world(shop)
    assert shop.asleep(balloon)
