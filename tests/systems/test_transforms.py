"""Transform propagation, against 4 x 4 matrices worked out one entity at a time."""

import numpy as np
import pytest

from ecs import ChildOf, Prefab, Schedule, World
from ecs.internal import plan_of
from systems import Local, Position, Rotation, propagate

QUARTER_TURN = (0, 0, np.sqrt(0.5), np.sqrt(0.5))


def matrix(xyz, xyzw):
    (x, y, z), w = xyzw[:3], xyzw[3]
    skew, result = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]], float), np.eye(4)
    result[:3, :3] += 2 * w * skew + 2 * skew @ skew
    result[:3, 3] = xyz
    return result


def test_a_random_forest_agrees_with_matrices_after_one_tick():
    generator, world = np.random.default_rng(0), World()
    xyz, xyzw = generator.normal(size=(200, 3)), generator.normal(size=(200, 4))
    xyzw /= np.linalg.norm(xyzw, axis=1, keepdims=True)
    ids = world.spawn_batch(200, Position(xyz=xyz), Rotation(xyzw=xyzw), Local(xyz=xyz, xyzw=xyzw))
    children = np.arange(195)  # Parents are younger, so row order is of no help.
    parents = generator.integers(children + 1, 200)
    world.hierarchy.attach(ids[children], ids[parents])
    Schedule(propagate).run(world)
    expected = list(map(matrix, xyz, xyzw))
    for child in reversed(children):
        expected[child] = expected[parents[child]] @ expected[child]
    found = list(map(matrix, world.get(ids, Position).xyz, world.get(ids, Rotation).xyzw))
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_missing_components_count_as_the_origin_and_no_turn():
    world, arm = World(), Prefab(Position(), Local(xyz=(1, 0, 0)))
    roots = [[], [Position(xyz=(5, 0, 0))], [Rotation(xyzw=QUARTER_TURN)]]
    ids = [Prefab(*root, children=[arm]).spawn(world)[0] for root in roots]
    Schedule(propagate).run(world)
    found = world.get(world.hierarchy.children(ids), Position).xyz
    np.testing.assert_allclose(found, [(1, 0, 0), (6, 0, 0), (0, 1, 0)], atol=1e-6)


def test_a_child_without_local_or_a_parent_stays_where_it_is():
    world = World()
    root = world.spawn(Position(xyz=(9, 9, 9)))
    free = world.spawn(Position(xyz=(1, 2, 3)), ChildOf(parent=root))
    orphan = world.spawn(Position(xyz=(1, 2, 3)), Local(), ChildOf())
    Schedule(propagate).run(world)
    assert world.get([free, orphan], Position).xyz.tolist() == [[1, 2, 3]] * 2


@pytest.mark.parametrize("length", [1, 1e-20, 1e15])
def test_a_quaternion_of_any_length_turns_as_it_does_in_collision(length):
    world, turn = World(), (0, 0, length, length)
    hand = Prefab(Position(), Rotation(), Local(xyz=(1, 0, 0)))
    arm = Prefab(Position(), Rotation(), Local(xyz=(1, 0, 0), xyzw=turn), children=[hand])
    root = Prefab(Position(), Rotation(xyzw=turn), children=[arm]).spawn(world)
    Schedule(propagate).run(world)
    below = world.hierarchy.descendants(root)
    np.testing.assert_allclose(world.get(below, Position).xyz, [(0, 1, 0), (-1, 1, 0)], atol=1e-6)
    np.testing.assert_allclose(world.get(below, Rotation).xyzw, [(0, 0, 1, 0)] * 2, atol=1e-6)


@pytest.mark.parametrize(
    ("node", "leaf_at"),
    [
        ([Local(xyz=(0, 1, 0))], (11, 1, 1)),
        ([Local(xyzw=QUARTER_TURN)], (10, 1, 1)),
        ([Local(xyzw=QUARTER_TURN), Position()], (10, 1, 1)),
        ([Local(xyz=(0, 1, 0)), Rotation(xyzw=QUARTER_TURN)], (11, 1, 1)),
        ([Rotation(xyzw=QUARTER_TURN)], (10, 1, 1)),
        ([Position(xyz=(5, 0, 0))], (6, 0, 1)),
        ([], (11, 0, 1)),
    ],
)
def test_a_transform_passes_through_a_node_whatever_it_lacks(node, leaf_at):
    world, leaf = World(), Prefab(Position(), Local(xyz=(1, 0, 1)))
    middle = Prefab(Local(), children=[Prefab(*node, children=[Prefab(children=[leaf])])])
    roots = Prefab(Position(xyz=(10, 0, 0)), children=[middle]).spawn(world, 3)
    Schedule(propagate).run(world)
    leaves = world.hierarchy.descendants(roots)[-3:]
    np.testing.assert_allclose(world.get(leaves, Position).xyz, [leaf_at] * 3, atol=1e-6)


def tangle(seed):
    """Return a world with every sort of node and link: to scenery, to nobody, and in cycles."""
    luck, world = np.random.default_rng(seed), World()

    def turn():
        xyzw = luck.integers(-99, 100, 4) / 64
        x, y, z, w = xyzw * xyzw
        length = luck.choice([1, 1, 1, 1 + 3e-7, 1 - 5e-7, 1 + 6e-7, 0.3, 1e15, 1e-20, 0])
        return xyzw / np.sqrt(x + y + z + w) * length

    def parts(oldest):
        here, there = luck.integers(-999, 999, (2, 3)) / 7
        parent = luck.integers(-1, 45) if luck.random() < 0.15 else luck.integers(oldest + 1)
        whole = Position(xyz=here), Rotation(xyzw=turn()), Local(xyz=there, xyzw=turn())
        return [each for each in (*whole, ChildOf(parent=parent)) if luck.random() < 0.8]

    for _ in range(3):
        world.matches.add_scenery(1, *parts(3))
    matches = [world.matches.open(number, *parts(3)) for number in range(3)]
    for match in [None, *matches]:
        ids = [world.spawn(*parts(3 + n), match=match) for n in range(40)]
        world.despawn(ids[luck.integers(20, 40)])
    return world


def tangled_sums(system, seeds):
    sums = 0
    for seed in seeds:
        world = tangle(seed)
        Schedule(system.when(lambda world: np.array([True, False, True]))).run(world)
        sums ^= world.checksum()
        Schedule(system).run(world)
        sums ^= world.checksum()
    return sums


def test_the_bits_are_those_of_every_release():
    assert tangled_sums(propagate, range(20)) == 0x1B4BE6A8C7FFE94B


def test_a_chain_of_any_depth_is_placed_in_one_tick_from_its_far_end():
    world = World()
    ids = world.spawn_batch(100_000, Position(), Local(xyz=(1, 0, 0)))
    world.add(ids[:-1], ChildOf(parent=ids[1:]))
    Schedule(propagate).run(world)
    assert world.get(ids, Position).xyz[::-1, 0].tolist() == list(range(100_000))


def test_a_link_that_a_system_writes_is_followed_at_once():
    world, schedule = World(), Schedule(propagate)
    near, far = world.spawn_batch(2, Position(xyz=[(1, 0, 0), (9, 0, 0)]))
    child = world.spawn(Position(), Local(), ChildOf(parent=near))
    schedule.run(world)
    ((link,),) = world.query(ChildOf)
    link.parent[:] = far
    schedule.run(world)
    assert world.get(child, Position).xyz[0] == 9
    assert plan_of(schedule).whole
