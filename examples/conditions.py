"""Resources and run conditions: three matches in one world, and one of them is paused."""

import numpy as np

from ecs import F32, Bool, Component, Schedule, World, system


class Tap(Component):
    flow: F32


class Bath(Component):
    litres: F32
    paused: Bool


def playing(world: World) -> np.ndarray:
    return ~world.resource(Bath).paused


@system(writes=[Bath])
def fill(world: World) -> None:
    world.resource(Bath).litres += world.resource(Tap).flow


world = World()
world.add_resource(Tap(flow=0.5))  # One Tap serves all matches, so it never changes.
world.matches.open([1, 2, 3], Bath(paused=[False, True, False]))  # Each match has a Bath.

schedule = Schedule(fill.when(playing))
for _ in range(10):
    schedule.run(world)
print("litres:", world.resource(Bath).litres.tolist())
