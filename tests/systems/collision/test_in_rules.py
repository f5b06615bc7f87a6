"""Rays, sweeps, overlaps and `between` give a rule what they give a column system."""

import math

import numpy as np
import pytest

from ecs import F32, I64, U32, Component, Event, OneMatch, RuleError, Schedule, Vec3, World, rule
from systems import Position, Rotation
from systems.collision import (
    Collider,
    Hit,
    Shape,
    Space,
    cast_ray,
    cast_sphere,
    collide,
    overlap_shape,
)
from systems.collision.in_rules import take_casts

pytestmark = pytest.mark.usefixtures("rules_mode")
MATCHES, EACH, REACH = 3, 30, 6


class Probe(Component):
    origin: Vec3
    way: Vec3
    radius: F32
    skip: I64
    block: U32


class Found(Event):
    serial: I64
    amount: F32
    point: Vec3
    normal: Vec3


def scene():
    luck, world = np.random.default_rng(1), World()

    def bodies(count):
        shape = Shape(kind=luck.integers(0, 3, count), size=luck.uniform(0.2, 1, (count, 3)))
        collider = Collider(channel=luck.integers(1, 3, count), block=3)
        return Position(xyz=luck.uniform(-3, 3, (count, 3))), shape, collider

    world.matches.add_scenery(4, *bodies(4))
    ids = world.matches.open(np.arange(MATCHES))
    for turned in (False, True, False):
        turn = [Rotation(xyzw=luck.normal(size=(12, 4)))] * turned
        world.spawn_batch(12, *bodies(12), *turn, match=ids.repeat(4))
    count = MATCHES * EACH
    probes = Probe(
        origin=luck.uniform(-4, 4, (count, 3)),
        way=luck.normal(size=(count, 3)),
        radius=luck.choice([0, 0.5], count),
        skip=luck.integers(1, 13, count),
        block=luck.integers(1, 3, count),
    )
    world.spawn_batch(count, probes, match=ids.repeat(EACH))
    rows = np.arange(MATCHES).repeat(EACH)
    skipped = world.matches.find(rows, probes.skip)[:, None]
    return world, probes, {"match": rows, "ignore": skipped, "block": probes.block}


def require_same(world, expected, amount):
    found = world.events(Found)
    assert len(found) == len(expected) > 10
    assert world.matches.find(found.match, found.serial).tolist() == expected["entity"].tolist()
    assert found.amount.tolist() == expected[amount].tolist()
    assert found.point.tolist() == expected["point"].tolist()
    assert found.normal.tolist() == expected["normal"].tolist()


def test_rays_and_sweeps_are_those_of_a_space_and_leave_trails():
    @rule
    def look(match: OneMatch, p: Probe) -> None:
        hit = cast_ray(match, p.origin, p.way, REACH, ignore=p.skip, block=p.block)
        if p.radius:
            hit = cast_sphere(match, p.origin, p.way, REACH, p.radius, ignore=p.skip, block=p.block)
        if hit is not None:
            match.emit(
                Found(serial=hit.serial, amount=hit.distance, point=hit.point, normal=hit.normal)
            )

    world, probes, options = scene()
    Schedule(look).run(world)
    hits = Space.of(world).sweep(probes.origin, probes.way, REACH, probes.radius, **options)
    require_same(world, hits[hits["entity"] != 0], "distance")
    assert take_casts(world)[0, 0].tolist() == probes.origin[0].tolist()
    assert len(take_casts(world)) == 0


def test_overlaps_are_those_of_a_space():
    @rule
    def feel(match: OneMatch, p: Probe) -> None:
        box = Shape.box((1, 0.5, 1))
        for each in overlap_shape(match, box, p.origin, (1, 0, 2, 1), ignore=p.skip, block=p.block):
            match.emit(
                Found(serial=each.serial, amount=each.depth, point=each.point, normal=each.normal)
            )

    world, probes, options = scene()
    Schedule(feel).run(world)
    box = Shape.box((1, 0.5, 1))
    touched = Space.of(world).overlaps(box, probes.origin, (1, 0, 2, 1), **options)
    require_same(world, touched, "depth")


def test_between_turns_pairs_as_it_does_on_columns():
    @rule
    def sort(match: OneMatch) -> None:
        for hit in match.events(Hit).between(2, 3):
            match.emit(Found(serial=hit.b, amount=hit.depth, point=hit.point, normal=hit.normal))

    world, *_ = scene()
    Schedule(collide, sort).run(world)
    found, hits = world.events(Found), world.events(Hit).between(2, 3)
    assert (hits.a > hits.b).any()
    assert found.serial.tolist() == hits.b.tolist()
    assert found.normal.tobytes() == hits.normal.tobytes()


def test_a_ray_sees_scenery_and_what_the_rule_has_just_moved():
    @rule
    def dodge(match: OneMatch, at: Position) -> None:
        for x in (3, 30):
            at.xyz = (x, 0, 0)
            hit = cast_ray(match, (0, 0, 0), (1, 0, 0), 20)
            match.emit(Found(amount=-1 if hit is None else hit.distance))

    world, schedule, ball = World(), Schedule(dodge), (Shape.sphere(1), Collider())
    world.spawn(Position(), *ball, match=world.matches.open(0))
    walled = World()
    walled.matches.add_scenery(1, Position(xyz=(9, 0, 0)), *ball)
    walled.spawn(Position(), *ball, match=walled.matches.open(0))
    for each, distances in ((world, [2, -1]), (walled, [2, 8])):
        schedule.run(each)
        assert each.events(Found).amount.tolist() == distances


@pytest.mark.parametrize(
    ("probe", "size", "words"),
    [
        (Probe(), 1, "direction is zero"),
        (Probe(origin=(0, math.nan, 0), way=(1, 0, 0)), 1, "origin is NaN"),
        (Probe(way=(1, 0, 0), radius=-1), 1, "radius is negative"),
        (Probe(way=(1, 0, 0)), -1, "size of serial 1 is negative"),
    ],
)
def test_a_bad_query_or_collider_is_named_with_the_rules_line(probe, size, words):
    @rule
    def look(match: OneMatch, p: Probe) -> None:
        cast_sphere(match, p.origin, p.way, REACH, p.radius)

    world = World()
    world.spawn(probe, Position(), Shape.sphere(size), Collider(), match=world.matches.open(0))
    with pytest.raises(RuleError, match=rf"test_in_rules.py:\d+: in look, match 0.*: {words}"):
        Schedule(look).run(world)
