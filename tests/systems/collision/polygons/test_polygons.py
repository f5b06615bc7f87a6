"""Polygons: against the reference, at their seams, in a world, and when they are bad."""

import numpy as np
import pytest

from ecs import (
    I32,
    Component,
    OneMatch,
    RuleError,
    Schedule,
    World,
    load_world,
    rule,
    save_world,
)  # fmt: skip
from systems import Position, Rotation
from systems.collision import (
    BOX,
    POLYGON,
    SPHERE,
    Collider,
    CollisionError,
    Hit,
    Polygon,
    Shape,
    Shapes,
    Space,
    cast_ray,
    collide,
    contacts,
    overlap_shape,
    raycast,
    sweep,
)  # fmt: skip
from tests.systems.collision.polygons import hulls
from tests.systems.collision.polygons.hulls import Hulls
from tests.systems.collision.poses import EFFORT, KINDS, POSES, nudged, scattered, snapped
from tests.systems.collision.reference import meet_in_plane, rotate, unit
from tests.systems.collision.test_queries import rays
from tests.systems.collision.verdicts import check_casts, check_pairs, pairwise

ALL_KINDS = KINDS | {"polygon": POLYGON}
OCTAGON = np.array([(3, -1), (3, 1), (1, 3), (-1, 3), (-3, 1), (-3, -1), (-1, -3), (1, -3)]) / 4
TRIANGLE = [(0, 0), (4, 0), (0, 4)]
SOLID = Collider(channel=1, block=1)


def posed(rng, pose, kind, count, planar):
    """Shapes in a pose. Polygons are on an ellipse if scattered, and otherwise on the grid."""
    solids = pose(rng, BOX if kind == POLYGON else kind, count)
    chosen = np.sort(rng.random((count, 8)).argsort(axis=1)[:, :3], axis=1)
    kept = rng.random((count, 8)) < rng.random((count, 1))
    np.put_along_axis(kept, chosen, True, axis=1)
    corners = np.maximum.accumulate(np.where(kept, np.arange(8), chosen[:, :1]), axis=1)
    points = OCTAGON[corners] + rng.integers(-1, 2, (count, 1, 2)) / 4
    if pose is scattered:
        angles = np.take_along_axis(np.arange(8) + rng.uniform(0, 0.9, (count, 8)), corners, 1)
        points = np.stack([np.cos(angles * np.pi / 4), np.sin(angles * np.pi / 4)], axis=-1)
        points = points * solids.size[:, None, :2]
    size, position, rotation = solids.columns[1:]
    if planar:
        flipped = ~rotation[:, 2:].any(axis=1, keepdims=True)
        rotation = rotation * np.where(flipped, (1, 1, 0, 0), (0, 0, 1, 1))
        position = position * (1, 1, 0)
    return Hulls(kind, size, position, rotation, points, planar)


def in_one_plane(a, b):
    return meet_in_plane(Hulls(BOX, (1, 1, 0), *a.columns[2:]), b)


@pytest.mark.parametrize("planar", [True, False], ids=["plane", "space"])
@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize("kind", ALL_KINDS)
def test_contacts_agree_with_the_reference_in_both_orders(kind, pose, planar):
    for seed in range(EFFORT):
        rng, count = np.random.default_rng(seed), 150
        a, b = (posed(rng, pose, each, count, planar) for each in (POLYGON, ALL_KINDS[kind]))
        rows = np.full(count, True) if planar else ~in_one_plane(a, b)
        found, _ = check_pairs(a[rows], b[rows], hulls.depth)
        assert 0 < len(found) < count
        assert not planar or not (found["normal"][:, 2].any() or found["point"][:, 2].any())


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_exact_touching_is_no_contact(kind):
    rng = np.random.default_rng(2)
    a, b = (posed(rng, snapped, each, 600, True) for each in (POLYGON, ALL_KINDS[kind]))
    touching = np.flatnonzero(abs(hulls.depth(a, b)) < 1e-12)
    assert len(touching) > 5
    for far in (0, (4096, -8192, 0)):
        assert not len(pairwise(a[touching].moved(far), b[touching].moved(far)))


@pytest.mark.parametrize("planar", [True, False], ids=["plane", "space"])
@pytest.mark.parametrize("pose", [scattered, snapped, nudged])
def test_rays_and_sweeps_agree_with_the_reference(pose, planar):
    for seed in range(EFFORT):
        rng, count = np.random.default_rng(seed), 600
        origins, ways = rays(rng, count)
        if planar:
            origins[:, 2] = ways[:, 2] = 0
            ways[~ways.any(axis=1), 0] = 1
        radii = rng.choice([0, 0, 0, 1e-6, 0.25, 0.7], count)
        hits = check_casts(posed(rng, pose, POLYGON, count, planar), origins, ways, 9, radii)
        assert 20 < (hits["shape"] >= 0).sum() < count


def test_the_broadphase_misses_no_pair():
    rng = np.random.default_rng(0)
    crowd = posed(rng, scattered, POLYGON, 60, True) + posed(rng, scattered, SPHERE, 20, True)
    crowd = crowd.moved(rng.uniform(-2, 2, (80, 3)) * (1, 1, 0) + (900, 0, 0))
    a, b = np.triu_indices(80, 1)
    touching = hulls.depth(crowd[a], crowd[b]) > 0
    assert contacts(crowd.shapes())[["a", "b"]].tolist() == [
        *zip(a[touching], b[touching], strict=True)
    ]


@pytest.mark.parametrize("way", [(0, -1, 0), (1, -1, 0), (-1, -1, 0), (-3, -1, 0), (1e-4, -1, 0)])
@pytest.mark.parametrize(("angle", "offset"), [(0, 0), (0.7, 0), (2, 300.1)])
def test_a_floor_of_triangles_and_rectangles_has_no_cracks(angle, offset, way):
    turn, way = (0, 0, np.sin(angle / 2), np.cos(angle / 2)), unit(np.array(way, float))
    halves = [[(-1, 1), (1, 1), (1, -1)], [(-1, 1), (1, -1), (-1, -1)]]
    kinds = [POLYGON, BOX, POLYGON] * 4
    centres = [
        (2 * tile, -1, 0) for pair in range(4) for tile in (2 * pair, 2 * pair + 1, 2 * pair)
    ]
    floor = Shapes(
        kinds, (1, 1, 0), rotate(turn, np.array(centres, float)) + offset, turn, points=halves * 4
    )
    targets = np.outer(np.arange(14), (1, 0, 0))
    hits = raycast(floor, rotate(turn, targets - 5 * way) + offset, rotate(turn, way), 9)
    assert hits["distance"] == pytest.approx(5, rel=2e-4)
    assert np.allclose(hits["normal"], rotate(turn, np.array((0, 1, 0))), atol=1e-5)
    along = rotate(turn, np.array([(-5, 0, 0), (1, 0, 0)], float))
    assert raycast(floor, along[0] + offset, along[1], 99)["shape"] == -1
    resting = sweep(
        floor,
        rotate(turn, np.add(targets, (0, 3, 0))) + offset,
        rotate(turn, np.array((0, -1, 0))),
        9,
        0.3,
    )
    ends = resting["point"] + resting["normal"] * 0.3
    assert (sweep(floor, ends, along[1], 99, 0.3)["shape"] == -1).all()


def test_out_of_its_plane_a_polygon_is_a_plate_with_no_cracks():
    square = Shapes(
        POLYGON, (0, 0, 0), [(0, 0, 0)] * 2, points=[TRIANGLE, [(4, 0), (4, 4), (0, 4)]]
    )
    targets = np.array([(1, 1, 0), (2, 2, 0), (3, 3, 0), (5, 1, 0), (4, 1, 0)])
    hits = raycast(square, np.add(targets, (0, 3, 4)), (0, -3, -4), 9)
    assert hits["shape"].tolist() == [0, 0, 1, -1, -1]
    assert (hits["distance"][:3] == 5).all()
    assert (hits["normal"][:3] == (0, 0, 1)).all()


BAD = {
    "has fewer than 3 points": Polygon.of(TRIANGLE[:2]),
    "has more than 8 points": Polygon(count=9),
    "has a point that is NaN": Polygon.of([(0, 0), (1, np.nan), (0, 1)]),
    "has a point that is infinite": Polygon.of([(0, 0), (1, np.inf), (0, 1)]),
    "has a point that is too far": Polygon.of([(0, 0), (1, 1e16), (0, 1)]),
    "repeats a point": Polygon.of([*TRIANGLE, (0, 0)]),
    "has three points in a line": Polygon.of([(0, 0), (0.1, 0.3), (0.3, 0.9), (-1, 1)]),
    "is concave": Polygon.of([(0, 0), (4, 0), (1, 1), (0, 4)]),
    "is concave or crosses itself": Polygon.of(OCTAGON[[0, 3, 6, 1, 4, 7, 2, 5]]),
    "is concave or crosses": Polygon.of([(0, 0), (1, 1), (1, 0), (0, 1)]),
}


class Seen(Component):
    ray: I32
    touches: I32


@rule
def look(match: OneMatch, seen: Seen) -> None:
    hit = cast_ray(match, (9, 1, 0), (-1, 0, 0), 20)
    seen.ray = -1 if hit is None else round(hit.distance)
    seen.touches = len(overlap_shape(match, Polygon.of(TRIANGLE), (2.5, 2.5, 0)))
    seen.touches += 10 * len(overlap_shape(match, Shape.circle(1), (2.5, 2.5, 0)))


@rule
def grow(match: OneMatch, seen: Seen) -> None:
    for (polygon,) in match.query(Polygon):
        polygon.points[1] = (polygon.points[1][0] + 4, 0)
    hit = cast_ray(match, (9, 1, 0), (-1, 0, 0), 20)
    if hit is None:
        match.spawn(Position(), Polygon.of([(x, y + match.tick) for x, y in TRIANGLE]), SOLID)
    else:
        seen.ray = round(hit.distance)


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_polygon_is_refused_with_its_entity_and_the_cause(cause):
    world = World()
    match = world.matches.open(0)
    world.spawn(Position(), Polygon.of(TRIANGLE), SOLID, Seen(), match=match)
    bad = world.spawn(Position(), BAD[cause], SOLID, match=match)
    before = world.snapshot()
    with pytest.raises(RuleError, match=f"Polygon of serial 2 {cause}"):
        Schedule(look).run(world)
    world.restore(before)
    for read in (Space.of, Schedule(collide).run):
        with pytest.raises(CollisionError, match=f"Polygon of entity {bad} {cause}"):
            read(world)
    world.restore(before)
    world.despawn(bad)
    with pytest.raises(CollisionError, match=f"polygon of row 0 {cause}"):
        Space.of(world).overlaps(BAD[cause], (0, 0, 0))


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (None, "kind of row 1 is POLYGON, but there are no points"),
        ([TRIANGLE] * 2, "points for 2 polygons, and 1"),
        (np.ones((9, 2)), "has 9 points, and the limit is 8"),
        (np.ones((3, 3)), r"must have shape \(n, 2\)"),
        (7, r"takes \(x, y\) points"),
        ([(0, 0), (1, 1), (2, 2)], r"polygon of row 1 has three points in a line: \[\[0.0"),
    ],
)
def test_bad_points_for_arrays_are_refused(points, cause):
    with pytest.raises(CollisionError, match=cause):
        Shapes([BOX, POLYGON], (1, 1, 1), (0, 0, 0), points=points)


@pytest.mark.parametrize("crowd", [0, 40])
def test_a_rule_makes_a_polygon_and_changes_it(crowd):
    world = World()
    match = world.matches.open(0)
    world.spawn_batch(crowd, Position(xyz=(0, 99, 0)), Shape.circle(1), SOLID, match=match)
    eye = world.spawn(Seen(), match=match)
    seen = []
    for each in (grow, look, grow, look):
        Schedule(each).run(world)
        seen.append((world.get(eye, Seen).ray, world.get(eye, Seen).touches))
    assert seen == [(0, 0), (6, 10), (3, 10), (3, 11)]


def test_polygons_in_a_world_are_ordinary_state(tmp_path):
    def hits(world):
        Schedule(collide).run(world)
        found = world.events(Hit)
        return [
            *zip(
                found.match.tolist(),
                found.a.tolist(),
                found.b.tolist(),
                found.depth.round(3),
                strict=True,
            )
        ]

    world = World()
    ramp, _ = world.matches.add_scenery(2, Position(), Polygon.of([TRIANGLE, OCTAGON - 9]), SOLID)
    first, second = world.matches.open(0), world.matches.open(1)
    world.spawn(Position(xyz=(1, -0.5, 0)), Shape.circle(1), SOLID, match=first)
    before = world.snapshot()
    half_turn, shifted = Rotation(xyzw=(0, 0, 1, 0)), Collider(channel=1, block=1, offset=(1, 0, 0))
    drawn = Shape.sphere(50)
    world.spawn(
        Position(xyz=(1.25, 2, 0)), half_turn, Polygon.of(TRIANGLE), drawn, shifted, match=second
    )
    world.spawn(Position(xyz=(3, -3.75, 0)), Polygon.of(TRIANGLE), SOLID)
    save_world(world, tmp_path / "world.bcw")
    found = hits(world)
    assert [(match, depth) for match, *_, depth in found] == [(-1, 0.25), (0, 0.5), (1, 0.25)]
    kinds = Position, Rotation, Shape, Polygon, Collider
    assert hits(load_world(tmp_path / "world.bcw", *kinds)) == found
    near = Space.of(world).overlaps(Polygon.of([TRIANGLE, OCTAGON]), (2, 2.5, 0), match=0)
    assert near[["probe", "entity"]].tolist() == [(1, ramp)]
    world.restore(before)
    assert hits(world) == found[1:2]
