"""Four of Box2D's own benchmark scenes, beside its release 3.1 from `pyb2d3`, on one thread.

Both sides take 4 substeps in 1/60 s, with Box2D's default friction. They take turns, and each is
judged by its CPU time over all the steps that Box2D's benchmark takes.
"""

import math
import time
from types import SimpleNamespace

import numpy as np
import pyb2d3 as b2
import pytest

from systems.bodies import Body, Joint, Lock
from systems.collision import Collider, Shape
from tests.systems.bodies.machines import Workshop
from tests.systems.bodies.scenes import DOWN, DT, pyramid

SUBSTEPS, TURN = 4, 10
FLAT = Body(friction=0.6, rolling_resistance=0, locked=Lock.PLANE)


def both_sides(sleep):
    ours = Workshop(scenery=None, substeps=SUBSTEPS, sleep=sleep)
    theirs = b2.World(gravity=DOWN[:2])
    theirs.sleeping_enabled = sleep
    return ours, theirs


def their_body(world, at, shape, dynamic=True, **settings):
    kind = b2.BodyType.DYNAMIC if dynamic else b2.BodyType.STATIC
    body = world.create_body(position=(float(at[0]), float(at[1])), type=kind)
    body.create_shape(b2.shape_def(**{"density": 1} | settings), shape)
    return body


def boxes(ours, theirs, at, half):
    ids = ours.add(at, Shape.rectangle(half, half), FLAT)
    bodies = [their_body(theirs, each, b2.box(half, half)) for each in at]
    return SimpleNamespace(ours=ours, theirs=theirs, at=at, ids=ids, bodies=bodies)


def on_floors(at, floors, half_width, sleep=False):
    ours, theirs = both_sides(sleep)
    ours.fix(floors, Shape.rectangle(half_width, 0.25))
    for each in floors:
        their_body(theirs, each, b2.box(half_width, 0.25), dynamic=False)
    return boxes(ours, theirs, at, 0.5)


def large_pyramid():
    return on_floors(pyramid(100) - (49.5, 0, 0), [(0, -0.25, 0)], 100)


def many_pyramids(side=20, sleep=False):
    corners = [(11 * x - 5.5 * side + 1, 11 * y, 0) for y in range(side) for x in range(side)]
    floors = [(0, 11 * y - 0.25, 0) for y in range(side)]
    at = np.concatenate([pyramid(10) + each for each in corners])
    return on_floors(at, floors, 5.5 * side, sleep)


def joint_grid(side=100):
    ours, theirs = both_sides(False)
    at = np.array([(x, -y, 0) for x in range(side) for y in range(side)], float)
    pinned = (at[:, 1] == 0) & (abs(at[:, 0] - side // 2) <= 3)
    discs = Body(locked=Lock.PLANE, kinematic=pinned)
    ids = ours.add(at, Shape.circle(0.4), discs, Collider(channel=2, block=1))
    apart = b2.make_filter(category_bits=2, mask_bits=1)
    bodies = [
        their_body(theirs, each, b2.circle(radius=0.4), not fixed, filter=apart)
        for each, fixed in zip(at, pinned, strict=True)
    ]
    a, b = np.array(
        [(i - way, i) for i in range(len(at)) for way in (1, side) if i // way % side]
    ).T
    serials = ours.serial(ids)
    ours.join(Joint.hinge(serials[a], serials[b], (at[a] + at[b]) / 2), len(a))
    for one, other in zip(a, b, strict=True):
        half = (at[other] - at[one])[:2] / 2
        theirs.create_revolute_joint(
            body_a=bodies[one], body_b=bodies[other],
            local_anchor_a=tuple(half), local_anchor_b=tuple(-half),
        )  # fmt: skip
    return SimpleNamespace(ours=ours, theirs=theirs, at=at, ids=ids, bodies=bodies, a=a, b=b)


def tumbler(side=45):
    ours, theirs = both_sides(False)
    speed, walls = math.radians(25), [(10, 0, 0.5, 10), (-10, 0, 0.5, 10), (0, 10, 10, 0.5)]
    heavy = Body(density=50, friction=0.6, locked=Lock.PLANE)
    floor = Collider(channel=1, block=1, offset=(0, -10, 0))
    drum = ours.add((0, 10, 0), Shape.rectangle(10, 0.5), floor, heavy)
    their_drum = their_body(theirs, (0, 10), b2.box(10, 0.5, center=(0, -10)), density=50)
    for x, y, *half in walls:
        ours.attach(drum, (x, y, 0), Shape.rectangle(*half))
        their_drum.create_shape(b2.shape_def(density=50), b2.box(*half, center=(x, y)))
    axle = Joint.hinge(
        ours.ground, ours.serial(drum), (0, 10, 0), motor_speed=speed, motor_force=1e8
    )
    ours.join(axle)
    theirs.create_revolute_joint(
        body_a=theirs.create_body(), body_b=their_drum, local_anchor_a=(0, 10),
        enable_motor=True, motor_speed=speed, max_motor_torque=1e8,
    )  # fmt: skip
    at = np.array([(x, y, 0) for y in range(side) for x in range(side)]) * 0.4 + (-9, 1, 0)
    return boxes(ours, theirs, at, 0.125)


def race(scene, steps):
    """Return each side's CPU seconds for a step."""
    sides = scene.ours.step, lambda: scene.theirs.step(DT, SUBSTEPS)
    spent = np.zeros(2)
    for step in sides:
        step()
    for _ in range(steps // TURN):
        for side, step in enumerate(sides):
            began = time.thread_time()
            for _ in range(TURN):
                step()
            spent[side] += time.thread_time() - began
    return spent / steps


def places(scene):
    theirs = np.array([tuple(body.position) for body in scene.bodies])
    return scene.ours.at(scene.ids)[:, :2], theirs


def drift(scene, at):
    return np.linalg.norm(at - scene.at[:, :2], axis=1).max()


def stretch(scene, at):
    return np.linalg.norm(at[scene.a] - at[scene.b], axis=1).max() - 1


def fallen_out(scene, at):
    return (np.linalg.norm(at - (0, 10), axis=1) > 9.5 * math.sqrt(2)).sum()


@pytest.mark.parametrize(
    ("work", "build", "steps", "floor", "what", "error"),
    [
        ("a pyramid of 5,050 boxes", large_pyramid, 500, 1.5, "Furthest drift", drift),
        ("400 pyramids of 55", many_pyramids, 200, 1.5, "Furthest drift", drift),
        ("a grid of 19,800 hinges", joint_grid, 500, 1, "Most stretch", stretch),
        ("a tumbler of 2,025 boxes", tumbler, 750, 1, "Boxes lost", fallen_out),
    ],
)
def test_a_step(ratio, figure, work, build, steps, floor, what, error):
    scene = build()
    ours, theirs = race(scene, steps)
    our_error, their_error = (error(scene, at) for at in places(scene))
    figure(f"{what} in {work}", f"{our_error:.3g}; Box2D {their_error:.3g}")
    ratio(f"A step of {work}", ours, "Box2D 3.1", theirs, at_least=floor)
    assert our_error <= 1.1 * their_error


def test_a_step_asleep(ratio):
    awake, asleep = many_pyramids(5), many_pyramids(5, sleep=True)
    race(asleep, 200)
    assert asleep.ours.asleep(asleep.ids).all()
    (ours, theirs), (ours_awake, _) = race(asleep, 2000), race(awake, 200)
    ratio("A step of 25 sleeping pyramids of 55", ours, "Box2D 3.1", theirs)
    ratio("A step of 25 sleeping pyramids of 55", ours, "ours, awake", ours_awake, at_least=20)
