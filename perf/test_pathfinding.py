"""Flow fields beside scipy's Dijkstra, and a crowd that follows one."""

import timeit

import numpy as np
import pytest

from ecs import I16, Component, OneMatch, Schedule, World, rule
from systems.pathfinding import flow_field


class Creep(Component):
    x: I16
    y: I16


def maze(side):
    solid = np.random.default_rng(0).random((side, side)) < 0.2
    solid[:2, :2] = False
    return solid


def marching(solid, creeps):
    @rule
    def march(match: OneMatch) -> None:
        field = flow_field(solid, [(0, 0)])
        for (creep,) in match.query(Creep):
            creep.x, creep.y = field.next_cell((creep.x, creep.y))

    world, schedule = World(), Schedule(march)
    x, y = np.random.default_rng(1).integers(0, len(solid), (2, creeps))
    world.spawn_batch(creeps, Creep(x=x, y=y), match=world.matches.open(0))
    return lambda: schedule.run(world)


def fastest(*sides):
    return np.min([[timeit.timeit(each, number=1) for each in sides] for _ in range(50)], axis=0)


@pytest.mark.parametrize("side", [32, 512])
def test_a_flow_field_beside_scipy(ratio, side):
    sparse = pytest.importorskip("scipy.sparse")
    solid, cells = maze(side), np.arange(side * side).reshape(side, side)
    edges = np.c_[np.stack([cells[:, 1:], cells[:, :-1]]).reshape(2, -1),
                  np.stack([cells[1:], cells[:-1]]).reshape(2, -1)]  # fmt: skip
    a, b = edges[:, ~solid.ravel()[edges].any(axis=0)]
    graph = sparse.csr_array((np.ones(2 * len(a)), (np.r_[a, b], np.r_[b, a])), (cells.size,) * 2)
    ours, theirs = fastest(marching(solid, 1), lambda: sparse.csgraph.dijkstra(graph, indices=0))
    ratio(f"A flow field of {side} by {side}", ours, "scipy", theirs, at_least=1)


def test_ten_times_the_creeps_cost_at_most_ten_times_as_much(ratio):
    many, few = fastest(marching(maze(32), 10_000), marching(maze(32), 1_000))
    ratio("A field of 32 by 32, and 10,000 creeps", many, "1,000", few, at_least=1 / 10)
