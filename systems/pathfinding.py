"""Finds the way over a grid: A* for one walker, and a flow field for a crowd.

This is ordinary rule code, which a view or a test can call too. A *cell* is (column, row), and an
array of cells is indexed [row, column].
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from ecs import Array

__all__ = ["Cell", "FlowField", "find_path", "flow_field"]
__tracebackhide__ = True

Cell = tuple[int, int]
_STEPS = (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1), (0, 0)
_STRAIGHT, _STAY = 4, 8
"""Places in `_STEPS`: where the straight steps end, and where the diagonal ones do."""
_DIAGONAL_LENGTH = math.sqrt(2)


def _is_inside(grid: Array, x: int, y: int) -> bool:
    return bool(0 <= y < grid.shape[0] and 0 <= x < grid.shape[1])


def _is_open(solid: Array, x: int, y: int) -> bool:
    return _is_inside(solid, x, y) and not solid[y, x]


def _neighbours(solid: Array, x: int, y: int, diagonal: bool) -> Iterator[tuple[int, int, int]]:
    """Yield a step's place in `_STEPS`, and its end, which may be solid. None cuts a corner."""
    for step in range(_STAY if diagonal else _STRAIGHT):
        to_x, to_y = x + _STEPS[step][0], y + _STEPS[step][1]
        if _is_inside(solid, to_x, to_y) and (
            step < _STRAIGHT or not (solid[y, to_x] or solid[to_y, x])
        ):
            yield step, to_x, to_y


def _cost_of_entering(costs: Array | None, x: int, y: int, step: int) -> float:
    cost = 1.0 if costs is None else float(costs[y, x])
    if not cost >= 1:
        raise ValueError(f"the cell ({x}, {y}) costs {cost}; the least that a cell can cost is 1")
    return cost if step < _STRAIGHT else cost * _DIAGONAL_LENGTH


def _check_shapes(solid: Array, costs: Array | None) -> None:
    if costs is not None and costs.shape != solid.shape:
        raise ValueError("costs must have as many rows and columns as solid")


def find_path(
    solid: Array, start: Cell, goal: Cell, *, diagonal: bool = False, costs: Array | None = None
) -> list[Cell]:
    """Return the cells of a cheapest path, both ends included; or none, if there is no way."""
    _check_shapes(solid, costs)
    (x, y), (goal_x, goal_y) = start, goal
    path: list[Cell] = []
    if not (_is_open(solid, x, y) and _is_open(solid, goal_x, goal_y)):
        return path
    x, y, goal_x, goal_y = int(x), int(y), int(goal_x), int(goal_y)  # Numpy's unsigned would wrap.
    best = {(x, y): (0.0, _STAY)}  # The least cost of reaching a cell, and the last step.
    frontier = [(0.0, 0.0, 0.0, x, y)]
    while frontier:
        _, _, spent, x, y = heappop(frontier)
        if (x, y) == (goal_x, goal_y):
            path.append((x, y))
            while (step := best[x, y][1]) != _STAY:
                x, y = x - _STEPS[step][0], y - _STEPS[step][1]
                path.append((x, y))
            path.reverse()
            break
        if spent > best[x, y][0]:
            continue
        for step, to_x, to_y in _neighbours(solid, x, y, diagonal):
            if solid[to_y, to_x]:
                continue
            cost = spent + _cost_of_entering(costs, to_x, to_y, step)
            if cost < best.get((to_x, to_y), (math.inf, _STAY))[0]:
                best[to_x, to_y] = cost, step
                across, down = abs(goal_x - to_x), abs(goal_y - to_y)
                left = across + down - diagonal * (2 - _DIAGONAL_LENGTH) * min(across, down)
                # Of cells that promise equally much, the one nearest to the goal is tried first.
                heappush(frontier, (cost + left, left, cost, to_x, to_y))
    return path


class FlowField(NamedTuple):
    """The way from every cell to the nearest goal, as `flow_field` finds it."""

    distances: Array
    """By row and column, the cost of the way, which is infinite where there is none."""
    arrivals: Array
    """By row and column, the step by which the search came from the goals."""

    def distance(self, cell: Cell) -> float:
        """Return the cost of the way from a cell, which is infinite if there is none."""
        x, y = cell
        return float(self.distances[y, x]) if _is_inside(self.distances, x, y) else math.inf

    def reaches(self, cell: Cell) -> bool:
        """Tell whether there is a way from a cell to a goal."""
        return self.distance(cell) < math.inf

    def next_cell(self, cell: Cell) -> Cell:
        """Return the neighbour to walk to; or the cell itself, at a goal and where no way is.

        A solid cell beside a way leads out to it, so a walker that is built over walks on.
        """
        x, y = cell
        across, down = _STEPS[self.arrivals[y, x] if _is_inside(self.arrivals, x, y) else _STAY]
        return int(x) - across, int(y) - down


def flow_field(
    solid: Array, goals: Iterable[Cell], *, diagonal: bool = False, costs: Array | None = None
) -> FlowField:
    """Search outward from the goals once, so that any number of walkers can look their way up."""
    _check_shapes(solid, costs)
    distances, arrivals = np.full(solid.shape, math.inf), np.full(solid.shape, _STAY, np.uint8)
    # Where all steps cost alike, cells are found in order of distance, and need no heap.
    uniform = costs is None and not diagonal
    queue: deque[tuple[float, int, int]] = deque()
    heap: list[tuple[float, int, int]] = []
    for x, y in goals:
        if _is_open(solid, x, y):
            distances[y, x] = 0
            queue.append((0.0, int(x), int(y)))
    while queue or heap:
        distance, x, y = queue.popleft() if queue else heappop(heap)
        if distance > distances[y, x]:
            continue
        for step, from_x, from_y in _neighbours(solid, x, y, diagonal):
            further = distance + _cost_of_entering(costs, x, y, step)
            if solid[from_y, from_x]:
                if arrivals[from_y, from_x] == _STAY:
                    arrivals[from_y, from_x] = step
            elif further < distances[from_y, from_x]:
                distances[from_y, from_x], arrivals[from_y, from_x] = further, step
                if uniform:
                    queue.append((further, from_x, from_y))
                else:
                    heappush(heap, (further, from_x, from_y))
    return FlowField(distances, arrivals)
