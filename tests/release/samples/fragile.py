"""A game that fails in its sixth tick, for the samples of crash folders."""

import numpy as np

from ecs import I32, Component, Game, Input, Results, Schedule, held, system


class Controls(Input):
    push: I32 = held(0, 1)


class Fuse(Component):
    burnt: I32


@system(writes=[Fuse])
def burn(world):
    for (fuse,) in world.query(Fuse):
        fuse.burnt += 1
        if (fuse.burnt == 6).any():
            raise ValueError("the fuse has burnt down")


def results(world):
    zeros = np.zeros(len(world.matches), int)
    return Results(zeros[:, None], zeros > 0, zeros)


FRAGILE = Game(
    name="fragile",
    rules_version=1,
    tick_rate=20,
    seats=1,
    input=Controls,
    setup=lambda world, matches: world.spawn_batch(len(matches), Fuse(), match=matches),
    schedule=Schedule(burn),
    results=results,
)
