"""Queries: optional and any-of terms, on whole columns."""

from ecs import F32, Component, World, optional


class Health(Component):
    points: F32


class Armour(Component):
    share: F32


class Burning(Component): ...


class Poisoned(Component): ...


world = World()
ids = [
    world.spawn(Health(points=10)),
    world.spawn(Health(points=10), Burning()),
    world.spawn(Health(points=10), Poisoned(), Armour(share=0.75)),
]

# The loop runs once for each table, so `armour` is there for all of its rows or for none.
for health, armour in world.query(Health, optional(Armour), any_of=[Burning, Poisoned]):
    health.points -= 4 * (1 - armour.share) if armour else 4

print("health:", world.get(ids, Health).points.tolist())
