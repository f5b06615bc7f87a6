"""Collision in a world: events, and queries that speak of entities."""

import itertools

import numpy as np
import pytest

from ecs import CLOSED, Schedule, World, system
from systems.collision import (
    Collider,
    CollisionError,
    Hit,
    OverlapBegin,
    OverlapEnd,
    Shape,
    Space,
    collide,
)
from systems.movement import Position, Rotation, Velocity, move

BALL, WALL, ZONE = 1, 2, 4
EVENTS = (Hit, OverlapBegin, OverlapEnd)
COLLIDE = Schedule(collide)
PLAY = Schedule(move.using((1, 1, 1)), collide)
X = (1, 0, 0)


def body(x, channel, **options):
    return Position(xyz=(x, 0, 0)), Shape.sphere(1), Collider(channel=channel, **options)


def tick(world):
    """Return how many hits, begins and ends one tick gives."""
    COLLIDE.run(world)
    return tuple(len(world.events(kind)) for kind in EVENTS)


def pairs(events):
    return list(zip(events.match.tolist(), events.a.tolist(), events.b.tolist(), strict=True))


@pytest.fixture(params=list(itertools.product(["zone", "ball"], [False, True])), ids=str)
def overlapping(request):
    """A world with an open overlap, in a match or outside, and one or the other of the pair."""
    which, in_match = request.param
    world = World()
    match = world.matches.open(0) if in_match else None
    ids = {
        "zone": world.spawn(*body(0, ZONE, overlap=BALL), match=match),
        "ball": world.spawn(*body(1, BALL), match=match),
    }
    assert tick(world) == (0, 1, 0)
    return world, ids[which]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("", "", (0, 0, 0)),
        ("overlap", "", (0, 1, 0)),
        ("overlap", "overlap", (0, 1, 0)),
        ("block", "", (1, 0, 0)),
        ("block", "overlap", (1, 0, 0)),
        ("block", "block", (1, 0, 0)),
    ],
)
def test_a_pair_takes_the_stronger_answer(first, second, expected):
    for one, other in ((first, second), (second, first)):
        world = World()
        world.spawn(*body(0, BALL, **({one: WALL} if one else {})))
        world.spawn(*body(1, WALL, **({other: BALL} if other else {})))
        assert tick(world) == expected
        assert tick(world) == (expected[0], 0, 0)


def test_a_is_the_older_entity_even_in_a_reused_slot_or_another_table():
    world = World()
    gone = world.spawn(Position())
    older = world.spawn(*body(1.5, WALL), Velocity())
    world.despawn(gone)
    newer = world.spawn(*body(0, BALL, block=WALL))
    tick(world)
    hit = world.events(Hit)
    assert pairs(hit) == [(-1, older, newer)]
    assert (hit.normal.tolist(), hit.depth, hit.point[0, 0]) == ([[-1, 0, 0]], 0.5, 0.75)
    turned = hit.between(BALL, WALL)
    assert pairs(turned) == [(-1, newer, older)]
    assert (turned.normal.tolist(), turned.channel_a) == ([[1, 0, 0]], BALL)
    assert pairs(hit.between(WALL | ZONE, BALL)) == pairs(hit)
    assert not len(hit.between(BALL, ZONE))


def test_a_pair_made_by_movement_is_reported_in_that_tick():
    world = World()
    world.spawn(*body(0, ZONE, overlap=BALL))
    world.spawn(*body(-4, BALL), Velocity(xyz=X))
    seen = []
    for _ in range(7):
        PLAY.run(world)
        seen.append(len(world.events(OverlapBegin)) - len(world.events(OverlapEnd)))
    assert seen == [0, 0, 1, 0, 0, -1, 0]


@pytest.mark.parametrize(
    "part",
    [
        lambda world, one: world.despawn(one),
        lambda world, one: world.remove(one, Collider),
        lambda world, one: world.set(one, Position(xyz=(9, 0, 0))),
        lambda world, one: world.set(one, Collider(channel=7, overlap=7, disabled=True)),
    ],
    ids=["despawned", "collider removed", "moved", "disabled"],
)
def test_an_overlap_ends_once_and_again_after_a_rollback(overlapping, part):
    world, one = overlapping
    begun, saved = pairs(world.events(OverlapBegin)), world.snapshot()
    for _ in range(2):
        assert tick(world) == (0, 0, 0)
        part(world, one)
        assert tick(world) == (0, 0, 1)
        assert pairs(world.events(OverlapEnd).between(ZONE, BALL)) == begun
        assert tick(world) == (0, 0, 0)
        world.restore(saved)


def test_an_overlap_survives_a_change_of_table_and_ends_when_it_turns_to_a_block(overlapping):
    world, one = overlapping
    world.add(one, Velocity())
    assert tick(world) == (0, 0, 0)
    world.set(one, Collider(channel=7, block=7))
    assert tick(world) == (1, 0, 1)


@pytest.mark.parametrize("closing", [[0], [1], [0, 2], [0, 1, 2]])
def test_closing_matches_ends_their_overlaps_and_no_others(closing):
    world = World()
    world.matches.add_scenery(1, *body(0, ZONE, overlap=BALL))
    matches = world.matches.open([0, 1, 2])
    world.spawn_batch(3, *body(1, BALL), match=matches)
    assert tick(world) == (0, 3, 0)
    world.matches.close(matches[closing])
    assert tick(world) == (0, 0, len(closing))
    assert (world.events(OverlapEnd).match == CLOSED).all()
    assert tick(world) == (0, 0, 0)


def arena(seeds):
    """Each match has balls that drift through each other, a wall and a zone."""
    world = World()
    world.matches.add_scenery(1, Position(), Shape.box((0.2, 3, 3)), Collider(channel=WALL))
    world.matches.add_scenery(1, Position(), Shape.capsule(1, 1), Collider(channel=ZONE))
    for seed in seeds:
        rng, match = np.random.default_rng(seed), world.matches.open(seed)
        for extra in ([Rotation(xyzw=(1, 2, 3, 4))], []):
            start = rng.uniform(-3, 3, (4, 3))
            world.spawn_batch(
                4, Position(xyz=start), Velocity(xyz=rng.normal(size=(4, 3)) / 9 - start / 8),
                Shape.box((0.5, 0.6, 0.7)), Collider(channel=BALL, block=WALL, overlap=BALL | ZONE),
                *extra, match=match,
            )  # fmt: skip
    return world


def history(world, row, ticks):
    """Return every event of one match, as bytes."""
    events = []
    for _ in range(ticks):
        PLAY.run(world)
        for rows in map(world.events, EVENTS):
            still_open = [pair for pair in pairs(rows) if pair[0] != CLOSED]
            assert still_open == sorted(set(still_open))
            assert (rows.a < rows.b).all()
            fields = [column for name, column in vars(rows).items() if name != "match"]
            events.append(b"".join(column[rows.match == row].tobytes() for column in fields))
    return events


def test_a_match_has_the_same_events_alone_among_others_rolled_back_and_exported():
    alone, crowd, other = arena([7]), arena([1, 2, 7, 3]), arena([4])
    early = history(alone, 0, 5)
    assert history(crowd, 2, 5) == early
    saved = crowd.snapshot()
    adopted = other.matches.adopt(crowd.matches.export(crowd.matches.ids[2]))
    late = history(alone, 0, 12)
    assert all(any(late[kind::3]) for kind in range(3))
    assert history(crowd, 2, 12) == late
    assert history(other, 1, 12) == late
    crowd.restore(saved)
    crowd.matches.close(crowd.matches.ids[:2])
    assert history(crowd, 0, 12) == late
    assert other.matches.checksum(adopted) == alone.matches.checksum(int(alone.matches.ids[0]))


@pytest.fixture
def court():
    """Two pieces of scenery, and in each of two matches and outside them a ball on one of those."""
    world = World()
    walls = world.matches.add_scenery(2, *body(0, WALL, block=WALL | BALL))
    world.matches.open([0, 1])
    balls = [world.spawn(*body(1.5, BALL, block=BALL), match=m) for m in (None, *world.matches.ids)]
    return world, walls.tolist(), balls


def test_scenery_meets_everything_but_itself_and_matches_stay_apart(court):
    world, walls, balls = court
    tick(world)
    hits = world.events(Hit)
    assert hits.match.tolist() == [-1, -1, 0, 0, 1, 1]
    assert world.matches.find(hits.match, hits.a).tolist() == walls * 3
    assert world.matches.find(hits.match, hits.b).tolist() == np.repeat(balls, 2).tolist()


def test_queries_stay_in_their_match_and_speak_of_entities(court):
    world, walls, balls = court
    space, aim, every = Space.of(world), ((9, 0, 0), (-1, 0, 0), 20), [-1, 0, 1]
    assert space.raycast(*aim, match=every)["entity"].tolist() == balls
    assert space.raycast(*aim, match=1, block=WALL)["entity"].tolist() == walls[:1]
    assert space.raycast(*aim, match=1, block=ZONE)["entity"].tolist() == [0]
    assert space.raycast(*aim, ignore=[12345, *balls, walls[0]])["entity"].tolist() == walls[1:]
    swept = space.sweep(*aim, 0.5, match=every, ignore=[[0], [balls[1]], [balls[1]]])
    assert swept[["entity", "distance"]].tolist() == [(balls[0], 6), (walls[0], 7.5), (balls[2], 6)]
    assert space.raycast_all(*aim, match=0)["entity"].tolist() == [balls[1], *walls]
    found = space.overlaps(Shape.sphere(1), (3, 0, 0), match=[1, 0])
    assert found[["probe", "entity", "depth"]].tolist() == [(0, balls[2], 0.5), (1, balls[1], 0.5)]
    with pytest.raises(CollisionError, match="match of row 1 is not the row of an open match"):
        space.raycast(*aim, match=[0, 2])


def test_queries_pass_over_a_disabled_collider(court):
    world, walls, balls = court
    world.set(balls, Collider(channel=BALL, disabled=True))
    assert Space.of(world).raycast((9, 0, 0), (-1, 0, 0), 20, match=0)["entity"] == walls[0]


def test_an_offset_turns_with_its_entity():
    world = World()
    world.spawn(*body(0, BALL, offset=(5, 0, 0)), Rotation(xyzw=(0, 0, 1, 1)))
    world.spawn(*body(1, BALL, offset=(5, 0, 0)))
    hits = Space.of(world).raycast((0, 0, 0), [(0, 1, 0), X], 20)
    assert hits["distance"].tolist() == [4, 5]


def test_a_world_without_colliders_has_no_events_and_no_hits():
    world = World()
    assert tick(world) == (0, 0, 0)
    assert Space.of(world).raycast(X, X, 1, ignore=[1])["entity"].tolist() == [0]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (Shape(kind=-1), "kind of entity {} is unknown"),
        (Shape.sphere(-1), "size of entity {} is negative"),
        (Rotation(xyzw=(0, 0, 0, 0)), "rotation of entity {} is a zero quaternion"),
        (Position(xyz=(np.nan, 0, 0)), "position of entity {} is NaN"),
        (Collider(offset=(np.inf, 0, 0)), "position of entity {} is infinite"),
    ],
)
def test_a_bad_collider_is_refused_by_entity_and_can_be_mended(court, bad, message):
    world, _, balls = court
    world.add(balls[1], bad)
    saved = world.snapshot()
    with pytest.raises(CollisionError, match=message.format(balls[1])):
        tick(world)
    world.restore(saved)
    world.add(balls[1], *body(1.5, BALL), Rotation())
    assert tick(world) == (6, 0, 0)


def test_the_system_has_a_limit(court):
    with pytest.raises(CollisionError, match="more than 5 results"):
        Schedule(collide.using(limit=5)).run(court[0])


def test_a_removal_queued_by_a_rule_ends_the_overlap_in_the_next_tick():
    @system()
    def collect(world):
        begun = world.events(OverlapBegin).between(BALL, ZONE)
        world.commands.despawn(world.matches.find(begun.match, begun.b))

    world, schedule = World(), Schedule(collide, collect)
    coin, ball = world.spawn(*body(0, ZONE, overlap=BALL)), world.spawn(*body(1, BALL))
    schedule.run(world)
    assert not world.alive(coin)
    schedule.run(world)
    assert pairs(world.events(OverlapEnd)) == [(-1, coin, ball)]


@pytest.mark.parametrize("paused", [[0], [1], [0, 2], [0, 1, 2]], ids=str)
@pytest.mark.parametrize("parted", [False, True])
def test_a_run_condition_neither_begins_an_overlap_again_nor_loses_its_end(paused, parted):
    world, running = World(), np.ones(3, bool)
    matches = world.matches.open([1, 2, 3])
    world.spawn_batch(3, *body(0, ZONE, overlap=BALL), match=matches)
    balls = world.spawn_batch(3, *body(1, BALL), match=matches)
    schedule = Schedule(collide.when(lambda world: running))

    def changes():
        schedule.run(world)
        return [world.events(kind).match.tolist() for kind in (OverlapBegin, OverlapEnd)]

    assert changes() == [[0, 1, 2], []]
    running[paused] = False
    assert changes() == changes() == [[], []]
    if parted:
        world.despawn(balls)
    running[:] = True
    assert changes() == [[], [0, 1, 2] if parted else []]
