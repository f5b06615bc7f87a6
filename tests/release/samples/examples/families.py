"""Prefabs and families: a turret rides on a tank, and goes when the tank does."""

from ecs import Prefab, Schedule, World
from systems import Local, Position, Rotation, Velocity, move, propagate

BARREL = Prefab(Position(), Local(xyz=(2, 0, 0)))
ABOUT_FACE = (0, 0, 1, 0)
TURRET = Prefab(Position(), Rotation(), Local(xyz=(0, 0, 1), xyzw=ABOUT_FACE), children=[BARREL])
TANK = Prefab(Position(), Velocity(xyz=(5, 0, 0)), children=[TURRET])

world = World()
first, second = TANK.but(Position(xyz=[(0, 0, 0), (0, 9, 0)])).spawn(world, 2)
Schedule(move.using((1, 1, 1)), propagate).run(world)

turret, barrel = world.hierarchy.descendants(second)
print("barrel at", world.get(barrel, Position).xyz.tolist())

world.despawn(first)
print(len(world), "entities left")
