"""Scenes with joints and parts, for the tests, the benchmarks and `tests.portable`."""

import math

import numpy as np

from ecs import Member, Schedule
from systems import Local, Position, Rotation, Velocity
from systems.bodies import (
    Body,
    Joint,
    Lock,
    Mover,
    OneWay,
    Part,
    Spin,
    Weight,
    move_characters,
    simulate,
)
from systems.collision import Collider, Polygon, Shape
from tests.systems.bodies.scenes import DOWN, DT, FLOOR, SOLID, Scene, about

GHOST = Collider()
WEDGE = Polygon.of([(-0.5, -0.3), (0.7, -0.3), (0, 0.5)])
MACHINES = Schedule(move_characters.using(DT, DOWN), simulate.using(DT, DOWN))


class Workshop(Scene):
    """A scene whose bodies are kept in the plane if it is `flat`."""

    def __init__(self, flat=False, **settings):
        super().__init__(**settings)
        self.flat = flat

    @property
    def ground(self):
        """The match's own entity, which is no body, and so holds a joint fixed in the world."""
        return self.serial(self.match)

    def step(self):
        self.schedule.run(self.world)

    def serial(self, ids):
        return self.world.get(ids, Member).serial

    def box(self, x, y, z=0.1):
        return Shape.rectangle(x, y) if self.flat else Shape.box((x, y, z))

    def body(self, **settings):
        return Body(locked=Lock.PLANE if self.flat else 0, **settings)

    def join(self, joint, count=None):
        ids = self.world.spawn_batch(count or 1, joint, match=self.match)
        return ids if count else ids[0]

    def attach(self, body, at, shape, turn=(0, 0, 0, 1), density=0):
        there, local = Position(xyz=self.at(body) + at), Local(xyz=at, xyzw=turn)
        parts = there, Rotation(), local, Part(density=density), SOLID
        part = self.world.spawn(*parts, shape, match=self.match)
        self.world.hierarchy.attach(part, body)
        return part

    def joint(self, ids):
        return self.world.get(ids, Joint)

    def change(self, entity, kind, **fields):
        self.world.set(entity, kind(**vars(self.world.get(entity, kind)) | fields))

    def chain(self, start, link, count, ends_fixed=1, make=Joint.hinge, **settings):
        """Hang links of unit mass end to end. `link` is one link's vector, along x or y."""
        link = np.array(link, float)
        at = start + np.outer(np.arange(count) + 0.5, link)
        half = np.maximum(abs(link) / 2, abs(link).max() / 10)
        ids = self.add(at, self.box(*half), self.body(mass=1, **settings))
        ends = np.r_[self.ground, self.serial(ids), self.ground][: count + ends_fixed]
        points = start + np.outer(np.arange(len(ends) - 1), link)
        self.join(make(ends[:-1], ends[1:], points), len(points))
        return ids

    def car(self, x, z=0, speed=10):
        """Each wheel turns on a hub, which a sprung slider holds under the chassis."""
        chassis = self.add((x, 0.9, z), self.box(1.2, 0.2, 0.6), self.body(mass=8))
        for side in [0] if self.flat else [-0.9, 0.9]:
            for at in [(x - 0.9, 0.4, z + side), (x + 0.9, 0.4, z + side)]:
                hub = self.serial(self.add(at, Shape.sphere(0.3), self.body(mass=1), GHOST))
                rubber = self.body(mass=1, friction=1)
                wheel = self.add(at, Shape.sphere(0.4), rubber, Collider(block=1))
                self.join(Joint.slider(self.serial(chassis), hub, at, (0, 1, 0), limits=(-0.2, 0.2),
                                       frequency=6, damping_ratio=0.7))  # fmt: skip
                self.join(
                    Joint.hinge(hub, self.serial(wheel), at, motor_speed=-speed, motor_force=8)
                )
        self.change(chassis, Collider, channel=0)
        return chassis

    def ragdoll(self, at, spin=(0, 0, 0)):
        """Ten bodies. Motors that hold still are the friction in its joints."""
        at, stiff = np.array(at, float), {"motor_force": 1.5 if self.flat else 0.2}

        def limb(x, y, radius, half):
            shape, flesh = (
                Shape.capsule(radius, half),
                self.body(density=30, rolling_resistance=0.1),
            )
            return self.add(np.add(at, (x, y, 0)), shape, flesh, Spin(xyz=spin))

        def joined(upper, lower, x, y, ball):
            ends = self.serial(upper), self.serial(lower), np.add(at, (x, y, 0))
            if ball and not self.flat:
                self.join(Joint.ball(*ends, axis=(0, -1, 0), swing=1, limits=(-0.5, 0.5), **stiff))
            else:
                axis = (0, 0, 1) if self.flat else (1, 0, 0)
                self.join(Joint.hinge(*ends, axis, limits=(-0.1, 1.5), **stiff))

        ids = [limb(0, 1.2, 0.14, 0.2), limb(0, 1.7, 0.11, 0.02)]
        joined(*ids, 0, 1.55, ball=True)
        for x, top, half in [
            (-0.22, 1.5, 0.16),
            (0.22, 1.5, 0.16),
            (-0.08, 0.88, 0.21),
            (0.08, 0.88, 0.21),
        ]:
            ids += [limb(x, top - half * along, 0.06, half - 0.06) for along in (1, 3)]
            joined(ids[0], ids[-2], x, top, ball=True)
            joined(*ids[-2:], x, top - 2 * half, ball=False)
        return ids


def fill(shop, seed):
    """Give a workshop's match every kind of joint and shape. Some of it soon sleeps."""
    luck, ground = np.random.default_rng(seed), shop.ground
    nudge = luck.integers(0, 16) / 64
    shop.car(-12, speed=2)
    shop.ragdoll((8 + nudge, 1, 0), spin=(0, 0, 1))
    shop.chain((-3, 2, 0), (0.5, 0, 0), 8, ends_fixed=2, damping=1)
    hero = Shape.capsule(0.3, 0.3), Velocity(), Mover(), Weight(mass=5)
    shop.fix((-1.2, 2.8, 0), *hero)
    shop.fix((14, 1, 0), shop.box(1, 0.1, 1), OneWay())
    shop.add((14, 0.3, 0), Shape.sphere(0.3), shop.body(bounce=0.3), Velocity(xyz=(0, 6, 0)))
    shop.fix((20, 0.3, 0), WEDGE)
    shop.add((20.2 + nudge, 2, 0), WEDGE, Body(locked=Lock.PLANE))
    hammer = shop.add((26, 2, 0), shop.box(0.8, 0.1), shop.body(), about("z", 0.4))
    shop.attach(hammer, (0.9, 0, 0), shop.box(0.2, 0.4, 0.2), density=4)
    shop.attach(hammer, (-0.9, 0, 0), Shape.sphere(0.2))
    weights = shop.add([(32, 3, 0), (35, 3, 0), (36, 3, 0)], shop.box(0.3, 0.3), shop.body(mass=2))
    first, second, third = shop.serial(weights)
    shop.join(Joint.distance(ground, first, (31, 3.5, 0), (32, 3, 0), length=2, rope=True,
                             break_force=30 + 10 * nudge))  # fmt: skip
    shop.join(Joint.distance(ground, second, (35, 5, 0), (35, 3, 0), frequency=1, damping_ratio=1))
    shop.join(Joint.weld(second, third, (35.5, 3, 0)))
    stack = [(50, 0.5 + level, 0) for level in range(5)]
    shop.add(stack, shop.box(0.5, 0.5, 0.5), shop.body())


def machines(seeds):
    """Return a world with every joint and shape in each match. Even seeds are in the plane."""
    shop = Workshop(scenery=FLOOR)
    shop.world.matches.close(shop.match)
    for seed, match in zip(seeds, shop.world.matches.open(seeds), strict=True):
        shop.match, shop.flat = match, seed % 2 == 0
        fill(shop, seed)
    return shop.world


def period(values, dt):
    """Return the mean time between a wave's rises through zero."""
    rises = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    times = rises + values[rises] / (values[rises] - values[rises + 1])
    return np.diff(times).mean() * dt if len(times) > 1 else math.nan
