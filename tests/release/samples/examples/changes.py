"""Change detection: what was added, changed or removed since a system last ran."""

from ecs import I32, Component, Schedule, World, added, changed, system


class Gold(Component):
    coins: I32


@system(watches=[Gold])
def audit(world: World) -> None:
    for gold, new, different in world.query(Gold, added(Gold), changed(Gold)):
        print("new:", gold.coins[new], "altered:", gold.coins[different & ~new], end=" ")
    print("lost:", world.removed(Gold).last.coins)


world, schedule = World(), Schedule(audit)
purses = world.spawn_batch(3, Gold(coins=[1, 2, 3]))
schedule.run(world)

world.set(purses[0], Gold(coins=50))
world.despawn(purses[1])
schedule.run(world)
