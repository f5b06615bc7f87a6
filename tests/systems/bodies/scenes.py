"""Scenes of bodies and characters, for the tests, the benchmarks and `tests.portable`."""

import numpy as np

from ecs import Schedule, World
from systems import Position, Rotation, Velocity, cos, sin
from systems.bodies import Body, Mover, Spin, simulate
from systems.collision import BOX, Collider, Polygon, Shape

DT, G = 1 / 60, 10
DOWN, NONE = (0, -G, 0), (0, 0, 0)
SOLID = Collider(channel=1, block=1)
CUBE, BALL, PILL = Shape.box((0.5, 0.5, 0.5)), Shape.sphere(0.5), Shape.capsule(0.3, 0.2)
SHAPES = {"box": CUBE, "sphere": BALL, "capsule": PILL}
"""Each is 1 tall."""
FLOOR = 1, Position(xyz=(0, -1, 0)), Shape.box((200, 1, 200)), SOLID
FALLING = Schedule(simulate.using(dt=DT, gravity=DOWN))


def about(axis, angle):
    return Rotation(xyzw=(*np.eye(3)["xyz".index(axis)] * sin(angle / 2), cos(angle / 2)))


def spawn(world, at, *parts, match=None):
    """Spawn bodies. `parts` take the place of a unit cube's own."""
    at = np.atleast_2d(at)
    usual = Position(xyz=at), Rotation(), Velocity(), Spin(), Body(mass=1), CUBE, SOLID
    chosen = {type(part): part for part in (*usual, *parts)}
    if Polygon in chosen:
        del chosen[Shape]
    return world.spawn_batch(len(at), *chosen.values(), match=match)


def stack(height, x=0, z=0):
    return np.array([(x, level + 0.5, z) for level in range(height)])


def pyramid(base):
    return np.array([(i + row / 2, row + 0.5, 0) for row in range(base) for i in range(base - row)])


def pen(half):
    """Return a floor and four walls, as the arguments of `add_scenery` or `spawn_batch`."""
    sides = np.array([(1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)])
    at = np.r_[[(0, -0.5, 0)], sides * (half + 0.5)]
    sizes = np.r_[[(half + 1, 0.5, half + 1)], np.where(sides, 0.5, (half + 1, 60, half + 1))]
    return 5, Position(xyz=at), Shape.box(sizes), SOLID


def heap(world, count, side, seed, match=None):
    """Spawn mixed shapes in layers of `side` by `side`, apart and turned at random."""
    luck, index = np.random.default_rng(seed), np.arange(count)
    at = np.c_[
        index % side - (side - 1) / 2, index // side**2 + 1, index // side % side - (side - 1) / 2
    ]
    kind = luck.integers(0, 3, count)
    size = 0.2 + luck.integers(0, 64, (count, 3)) / 320 + (kind != BOX)[:, None] * (0.1, 0, 0)
    turn = Rotation(xyzw=luck.integers(-64, 64, (count, 4)) + 0.5)
    return spawn(world, at * 1.7, Shape(kind=kind, size=size), turn, Body(density=2), match=match)


def heaps(seeds, count=40):
    """Return a world with a tumbling heap in each match. Some of its bodies bounce."""
    world = World()
    world.matches.add_scenery(*pen(2.6))
    for seed, match in zip(seeds, world.matches.open(seeds), strict=True):
        ids = heap(world, count + seed % 5, 3, seed, match)
        world.set(ids[seed % 3 :: 4], Body(bounce=0.6, rolling_resistance=0.1))
    return world


def crowd(seeds):
    """Return a world in each of whose matches six characters meet, over rubble."""
    world, luck = World(), np.random.default_rng(0)
    world.matches.add_scenery(*FLOOR)
    places, turns = luck.integers(-900, 900, (200, 3)) / 100, luck.integers(-64, 64, (200, 4)) + 0.5
    rubble = Position(xyz=places * (1, 0, 1)), Rotation(xyzw=turns), Shape.box((0.3, 0.2, 0.4))
    world.matches.add_scenery(200, *rubble, SOLID)
    for seed, match in zip(seeds, world.matches.open(seeds), strict=True):
        at = np.random.default_rng(seed).integers(-48, 48, (6, 3)) / 8 * (1, 0, 1) + (0, 1.5, 0)
        parts = Position(xyz=at), Velocity(xyz=-at), Shape(kind=[0, 1, 2] * 2, size=(0.4, 0.4, 0.4))
        world.spawn_batch(6, *parts, SOLID, Mover(max_step=0.3), match=match)
    return world


class Scene:
    """One match, on a floor unless other scenery or none is given."""

    def __init__(self, gravity=DOWN, dt=DT, scenery=FLOOR, **settings):
        self.world, self.dt = World(), dt
        self.schedule = Schedule(simulate.using(dt=dt, gravity=gravity, **settings))
        if scenery:
            self.world.matches.add_scenery(*scenery)
        self.match = self.world.matches.open(0)

    def add(self, at, *parts):
        ids = spawn(self.world, at, *parts, match=self.match)
        return ids if np.ndim(at) > 1 else ids[0]

    def fix(self, at, *parts):
        at = np.atleast_2d(at)
        return self.world.spawn_batch(len(at), Position(xyz=at), SOLID, *parts, match=self.match)

    def ticks(self, seconds):
        for tick in range(round(seconds / self.dt)):
            self.schedule.run(self.world)
            yield tick

    def run(self, seconds):
        for _ in self.ticks(seconds):
            pass

    def path(self, ids, seconds):
        return np.array([self.at(ids) for _ in self.ticks(seconds)])

    def at(self, ids):
        return np.array(self.world.get(ids, Position).xyz, float)

    def velocity(self, ids):
        return np.array(self.world.get(ids, Velocity).xyz, float)

    def spin(self, ids):
        return np.array(self.world.get(ids, Spin).xyz, float)

    def asleep(self, ids):
        return self.world.get(ids, Body).asleep


def in_space(**settings):
    return Scene(NONE, scenery=None, **settings)
