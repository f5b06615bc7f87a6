"""Stacks of boxes beside rapier3d on one thread, each with its own defaults."""

import numpy as np
import pytest
import rapier3d

from ecs import Schedule, World
from systems import Position, Rotation
from systems.bodies import Body, simulate
from systems.collision import BOX, SPHERE, Shape
from tests.systems.bodies.scenes import DOWN, DT, FALLING, FLOOR, heap, pen, spawn, stack

HEIGHT, SETTLING = 10, 240
AWAKE = Schedule(simulate.using(DT, DOWN, sleep=False))


@pytest.fixture(autouse=True)
def _one_thread(monkeypatch):
    """`set_num_threads(1)` gives each world a thread, and 1,000 of those are five times slower."""
    monkeypatch.setenv("RAYON_NUM_THREADS", "1")


def stacks(count, untidy=0):
    side = np.ceil(count**0.5)
    at = np.concatenate([stack(HEIGHT, 3 * (i // side), 3 * (i % side)) for i in range(count)])
    return at + np.random.default_rng(0).uniform(-untidy, untidy, at.shape) * (1, 0, 1)


def ours(at, matches=1, settling=SETTLING, schedule=AWAKE):
    world = World()
    world.matches.add_scenery(*FLOOR)
    owners = world.matches.open(np.arange(matches)).repeat(len(at))
    ids = spawn(world, np.tile(at, (matches, 1)), match=owners)
    for _ in range(settling):
        schedule.run(world)
    return world, ids


def collider(kind, size):
    size = size.tolist()
    if kind == BOX:
        return rapier3d.Collider.cuboid(*size)
    if kind == SPHERE:
        return rapier3d.Collider.ball(size[0])
    return rapier3d.Collider.capsule_y(size[1], size[0])


def rapier_world(scenery):
    world = rapier3d.PhysicsWorld(gravity=DOWN)
    assert world.num_threads == 1
    _, at, shape, _ = scenery
    for centre, size in zip(np.atleast_2d(at.xyz), np.atleast_2d(shape.size), strict=True):
        world.add_collider(collider(BOX, size).translation(tuple(centre.tolist())))
    return world


def theirs(at, settling=SETTLING, sleep=False):
    world, cube = rapier_world(FLOOR), collider(BOX, np.full(3, 0.5))
    bodies = [
        rapier3d.RigidBody.dynamic(translation=tuple(p)).can_sleep(sleep) for p in at.tolist()
    ]
    handles = [world.add_body(body, colliders=[cube]) for body in bodies]
    for _ in range(settling):
        world.step()
    return world, handles


def drifts(at, mine, peer):
    """Return how far each side's furthest box is from where it began."""
    (world, ids), (other, handles) = mine, peer
    places = [tuple(other.rigid_bodies[handle].translation) for handle in handles]
    found = world.get(ids[: len(at)], Position).xyz, np.array(places)
    return [np.linalg.norm(each - at, axis=1).max() for each in found]


@pytest.mark.parametrize(
    ("work", "count", "untidy", "floor"),
    [
        ("100 stacks of 10", 100, 0, 0.5),
        ("100 untidy stacks of 10", 100, 0.05, 0.5),
        ("one stack", 1, 0, None),
    ],
)
def test_a_step_of_one_scene(benchmark, versus, figure, work, count, untidy, floor):
    at = stacks(count, untidy)
    mine, peer = ours(at), theirs(at)
    our_drift, their_drift = drifts(at, mine, peer)
    figure(f"Furthest drift in {work}", f"{our_drift:.3f}; rapier3d {their_drift:.3f}")
    assert our_drift < 0.05
    assert their_drift < 0.2
    benchmark(AWAKE.run, mine[0])
    versus(f"A step of {work}", "rapier3d", peer[0].step, at_least=floor)


def test_a_step_of_a_sleeping_scene(benchmark, versus):
    at = stacks(100)
    (world, ids), (peer, handles) = ours(at, schedule=FALLING), theirs(at, sleep=True)
    assert world.get(ids, Body).asleep.all()
    assert all(peer.rigid_bodies[handle].is_sleeping for handle in handles)
    benchmark(FALLING.run, world)
    versus("A step of 100 sleeping stacks of 10", "rapier3d", peer.step)
    awake, _ = ours(at)
    versus(
        "A step of 100 sleeping stacks of 10", "ours, awake", lambda: AWAKE.run(awake), at_least=20
    )


def test_a_step_of_a_thousand_matches(benchmark, versus):
    at, work, settling = stacks(1), "A step of 1,000 matches of one stack", 60
    mine, peers = ours(at, 1000, settling), [theirs(at, settling) for _ in range(1000)]
    together, _ = theirs(stacks(1000), settling)
    assert max(drifts(at, mine, peers[0])) < 0.05
    benchmark.pedantic(AWAKE.run, (mine[0],), rounds=30)

    def step_each():
        for world, _ in peers:
            world.step()

    versus(work, "rapier3d, a world each", step_each, at_least=1)
    versus(work, "rapier3d, all in one world", together.step, at_least=1)


def test_a_snapshot_and_a_restore(benchmark, versus):
    (world, _), (peer, _) = ours(stacks(100)), theirs(stacks(100))
    benchmark.pedantic(lambda: world.restore(world.snapshot()), rounds=200)
    work = "Snapshot and restore 100 stacks of 10"
    versus(work, "rapier3d", lambda: rapier3d.PhysicsWorld.restore(peer.snapshot()), at_least=20)


def test_the_fall_of_a_heap(benchmark, versus):
    world, peers = World(), []
    world.matches.add_scenery(*pen(9))
    ids = heap(world, 1000, 10, 0, world.matches.open(0))
    start, (at, turn, shape) = (
        world.snapshot(),
        (world.get(ids, k) for k in (Position, Rotation, Shape)),
    )

    def build():
        peers[:] = [rapier_world(pen(9))]
        for place, xyzw, kind, size in zip(at.xyz, turn.xyzw, shape.kind, shape.size, strict=True):
            axis, w = xyzw[:3] / np.linalg.norm(xyzw[:3]), xyzw[3] / np.linalg.norm(xyzw)
            body = rapier3d.RigidBody.dynamic(translation=tuple(place.tolist())).can_sleep(False)
            body = body.rotation(tuple((axis * 2 * np.arccos(w)).tolist()))
            peers[0].add_body(body, colliders=[collider(kind, size)])

    def fall(step):
        for _ in range(SETTLING):
            step()

    benchmark.pedantic(
        fall, (lambda: AWAKE.run(world),), setup=lambda: world.restore(start), rounds=3
    )
    work = f"{SETTLING} steps of a falling heap of 1,000 mixed shapes"
    versus(work, "rapier3d", lambda: fall(peers[0].step), setup=build)
