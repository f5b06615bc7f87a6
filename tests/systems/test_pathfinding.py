"""Paths and flow fields, in rules and in plain Python, against the relaxation of all edges."""

import math
from itertools import pairwise, product
from typing import Annotated

import numpy as np
import pytest

from ecs import F64, I8, U8, Bool, Component, Schedule, World, rule
from systems.pathfinding import find_path, flow_field

ROWS, COLUMNS = SHAPE = 7, 10


class Maze(Component):
    solid: Annotated[Bool, SHAPE]
    costs: Annotated[U8, SHAPE]
    ends: Annotated[I8, (3, 2)]
    """A start, and two goals."""
    diagonal: Bool


class Found(Component):
    distances: Annotated[F64, (2, *SHAPE)]
    ways: Annotated[I8, (2, *SHAPE, 2)]
    lengths: Annotated[U8, 2]
    paths: Annotated[I8, (2, ROWS * COLUMNS, 2)]


def mazes(count):
    luck = np.random.default_rng(count)
    return Maze(
        solid=luck.random((count, *SHAPE)) < luck.uniform(0, 0.45, (count, 1, 1)),
        costs=luck.integers(1, 9, (count, *SHAPE)),
        ends=luck.integers(0, (COLUMNS, ROWS), (count, 3, 2)),
        diagonal=np.arange(count) % 2,
    )


def edges(solid, costs, diagonal):
    """Return the cost of each move that is allowed, by its two cells."""
    free = {(x, y) for y, x in np.argwhere(~solid).tolist()}
    return {
        ((x, y), (x + dx, y + dy)): costs[y + dy, x + dx] * math.hypot(dx, dy)
        for (x, y), dx, dy in product(free, (-1, 0, 1), (-1, 0, 1))
        if (dx or dy) and (diagonal or not dx * dy)
        if {(x + dx, y + dy), (x + dx, y), (x, y + dy)} <= free
    }


def bellman_ford(solid, moves, goals):
    least = {(x, y): 0 for x, y in goals if not solid[y, x]}
    while better := {
        a: cost + least[b]
        for (a, b), cost in moves.items()
        if b in least and cost + least[b] < least.get(a, math.inf)
    }:
        least |= better
    return least


@rule
def search(maze: Maze, found: Found) -> None:
    solid, (start, goal, other) = np.array(maze.solid), maze.ends
    for n, costs in enumerate([None, np.array(maze.costs)]):
        field = flow_field(solid, [goal, other], diagonal=maze.diagonal, costs=costs)
        for y, x in product(range(ROWS), range(COLUMNS)):
            found.distances[n, y, x] = field.distance((x, y))
            found.ways[n, y, x] = field.next_cell((x, y))
        for cell in find_path(solid, start, goal, diagonal=maze.diagonal, costs=costs):
            found.paths[n, found.lengths[n]] = cell
            found.lengths[n] += 1


def test_paths_and_fields_are_the_cheapest(rules_mode):
    count = 60 if rules_mode == "c" else 8
    world, maze = World(), mazes(count)
    ids = world.spawn_batch(count, maze, Found())
    Schedule(search).run(world)
    found = world.get(ids, Found)
    assert 0 < np.count_nonzero(found.lengths) < 2 * count
    for row, n in product(range(count), range(2)):
        solid, diagonal, costs = maze.solid[row], maze.diagonal[row], [None, maze.costs[row]][n]
        start, *goals = map(tuple, maze.ends[row].tolist())
        moves = edges(solid, costs if n else np.ones(SHAPE), diagonal)
        least = bellman_ford(solid, moves, goals)
        for y, x in np.argwhere(~solid).tolist():
            distance, to = found.distances[row, n, y, x], tuple(found.ways[row, n, y, x].tolist())
            assert math.isclose(distance, least.get((x, y), math.inf))
            if 0 < distance < math.inf:
                assert math.isclose(distance, moves[(x, y), to] + least[to])
            else:
                assert to == (x, y)

        path = list(map(tuple, found.paths[row, n, : found.lengths[row, n]].tolist()))
        assert path == find_path(solid, start, goals[0], diagonal=diagonal, costs=costs)
        cheapest = bellman_ford(solid, moves, goals[:1]).get(start)
        assert path[:1] + path[-1:] == ([] if cheapest is None else [start, goals[0]])
        assert math.isclose(sum(map(moves.__getitem__, pairwise(path))), cheapest or 0)


def test_a_walker_that_is_built_over_walks_out_and_one_off_the_grid_stays():
    solid = np.array([[0, 0, 0], [0, 1, 0], [0, 0, 0]], bool)
    field = flow_field(solid, [(2, 1)])
    assert (field.reaches((1, 1)), field.next_cell((1, 1))) == (False, (2, 1))
    for outside in [(-1, 0), (0, 3)]:
        assert (field.reaches(outside), field.next_cell(outside)) == (False, outside)
        assert find_path(solid, outside, (0, 0)) == find_path(solid, (0, 0), outside) == []
        assert not flow_field(solid, [outside]).reaches((0, 0))


def test_a_view_may_give_cells_from_unsigned_columns():
    solid, (left, right) = np.zeros((1, 3), bool), np.array([(0, 0), (2, 0)], np.uint8)
    assert find_path(solid, right, left) == [(2, 0), (1, 0), (0, 0)]
    assert flow_field(solid, [right]).next_cell(left) == (1, 0)


@pytest.mark.parametrize(
    ("costs", "cause"),
    [([[0, 0]], "least that a cell"), ([[math.nan] * 2], "costs nan"), ([[1]], "as many rows")],
)
def test_bad_costs_are_refused(costs, cause):
    solid = np.zeros((1, 2), bool)
    with pytest.raises(ValueError, match=cause):
        find_path(solid, (0, 0), (1, 0), costs=np.array(costs))
    with pytest.raises(ValueError, match=cause):
        flow_field(solid, [(0, 0)], costs=np.array(costs))
