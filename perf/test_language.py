"""Collections in rules, beside CPython on the very same functions and beside plain C; and how long
rules take to compile.

Each round works on the next of several inputs, so that no branch predictor learns one by heart.
"""

import ctypes
import heapq
import itertools
import subprocess
import sys
import time
from collections import deque
from random import Random

import numpy as np
import pytest

from ecs import I64, Component, Schedule, World, rule

SIDE, INPUTS, ROUNDS = 64, 16, 160
luck = Random(0)
MAZES = [
    [[luck.random() < 0.25 and 3 < x + y < 2 * SIDE - 5 for x in range(SIDE)] for y in range(SIDE)]
    for _ in range(INPUTS)
]
WALLS = np.array(MAZES, np.uint8)
PAIRS = [[(luck.randrange(1000), n) for n in range(1000)] for _ in range(INPUTS)]
KEYS = [luck.sample(luck.sample(range(10**9), 10_000) * 3, 30_000) for _ in range(2)]


def neighbours(walls, x, y):
    for dx, dy in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
        if 0 <= x + dx < SIDE and 0 <= y + dy < SIDE and not walls[y + dy][x + dx]:
            yield x + dx, y + dy


def a_star(turn):
    walls, goal = MAZES[turn % INPUTS], (SIDE - 1, SIDE - 1)
    frontier, costs, came_from = [(0, (0, 0))], {(0, 0): 0}, {}
    while frontier:
        _, here = heapq.heappop(frontier)
        if here == goal:
            break
        for there in neighbours(walls, *here):
            cost = costs[here] + 1
            if there not in costs or cost < costs[there]:
                costs[there], came_from[there] = cost, here
                left = abs(goal[0] - there[0]) + abs(goal[1] - there[1])
                heapq.heappush(frontier, (cost + left, there))
    path = [goal]
    while path[-1] in came_from:
        path.append(came_from[path[-1]])
    return len(path) * 10_000 + len(costs)


def sort(turn):
    return sorted(PAIRS[turn % INPUTS])[500][1]


def count(turn):
    counts = {}
    for key in KEYS[turn % 2]:
        counts[key] = counts.get(key, 0) + 1
    return len(counts) + counts[KEYS[turn % 2][0]]


def flood(turn):
    walls, steps = WALLS[turn % INPUTS], np.full((SIDE, SIDE), -1, np.int32)
    steps[0, 0], queue, total = 0, deque([(0, 0)]), 0
    while queue:
        x, y = queue.popleft()
        total += steps[y, x]
        for nx, ny in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if 0 <= nx < SIDE and 0 <= ny < SIDE and not walls[ny, nx] and steps[ny, nx] < 0:
                steps[ny, nx] = steps[y, x] + 1
                queue.append((nx, ny))
    return total


FLOOD = """
#include <string.h>
long flood(const unsigned char walls[64][64]) {
    static const int DX[] = {1, -1, 0, 0}, DY[] = {0, 0, 1, -1};
    int steps[64][64], head = 0, tail = 1;
    struct { int x, y; } queue[64 * 64];
    long total = 0;
    memset(steps, -1, sizeof steps);
    steps[0][0] = queue[0].x = queue[0].y = 0;
    while (head < tail) {
        int x = queue[head].x, y = queue[head++].y;
        total += steps[y][x];
        for (int i = 0; i < 4; i++) {
            int nx = x + DX[i], ny = y + DY[i];
            if (nx < 0 || nx >= 64 || ny < 0 || ny >= 64 || walls[ny][nx] || steps[ny][nx] >= 0)
                continue;
            steps[ny][nx] = steps[y][x] + 1;
            queue[tail].x = nx, queue[tail++].y = ny;
        }
    }
    return total;
}
"""


class Job(Component):
    turn: I64
    total: I64


def race(function, peer):
    """Return the least time of a pass over the inputs, as a rule and by a peer, in turns."""

    @rule
    def work(job: Job) -> None:
        job.total += function(job.turn)
        job.turn += 1

    world, schedule, turns, totals = World(), Schedule(work), itertools.count(), []
    job = world.spawn(Job())
    sides = lambda: schedule.run(world), lambda: totals.append(peer(next(turns)))
    times = np.zeros((ROUNDS // INPUTS, 2))
    for row, side in np.ndindex(times.shape):
        start = time.perf_counter()
        for _ in range(INPUTS):
            sides[side]()
        times[row, side] = (time.perf_counter() - start) / INPUTS
    assert world.get(job, Job).total == sum(totals)
    return times.min(axis=0)


@pytest.mark.parametrize(
    ("work", "function", "floor"),
    [
        ("A* on a 64 by 64 grid", a_star, 20),
        ("Sort 1,000 tuples", sort, 5),
        ("Count 30,000 keys in a dict of 10,000", count, 5),
    ],
)
def test_beside_cpython(ratio, work, function, floor):
    ours, theirs = race(function, function)
    ratio(work, ours, "CPython", theirs, floor)


def test_flood_fill(ratio, tmp_path):
    library = tmp_path / "flood.so"
    command = ["cc", "-O3", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(command, input=FLOOD, text=True, check=True)
    plain, mazes = ctypes.CDLL(library).flood, [each.ctypes.data for each in WALLS]
    plain.argtypes, plain.restype = [ctypes.c_void_p], ctypes.c_long
    ours, theirs = race(flood, lambda turn: plain(mazes[turn % INPUTS]))
    ratio("Flood a 64 by 64 grid", ours, "plain C, -O3", theirs, 1 / 2)


HEAD = """\
import heapq
import math
from ecs import F32, I16, I32, U8, Component, Event, Member, OneMatch, Schedule, World, rule
from systems import Position, Velocity
"""
PART = """

class Unit$(Component):
    hp: I16
    kind: U8
    target: I32
    heat: F32


class Struck$(Event):
    by: I32
    damage: I16


KINDS$ = {0: (12, 1.5, $), 1: (30, 0.75, $ + 3), 2: (7, 2.25, $ + 9)}


def apart$(at: Position, other: Position) -> float:
    return math.hypot(at.xyz[0] - other.xyz[0], at.xyz[1] - other.xyz[1])


def way$(start: tuple[int, int], goal: tuple[int, int]) -> tuple[int, int]:
    frontier, first = [(0, start)], {start: start}
    while frontier and goal not in first and len(first) < 200 + $:
        _, (x, y) = heapq.heappop(frontier)
        for there in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if there not in first and (there[0] * 7 + there[1] + $) % 11:
                first[there] = there if (x, y) == start else first[x, y]
                left = abs(goal[0] - there[0]) + abs(goal[1] - there[1])
                heapq.heappush(frontier, (left, there))
    return first.get(goal, start)


@rule
def aim$(match: OneMatch, unit: Unit$, at: Position, me: Member) -> None:
    reach = KINDS$[unit.kind][2]
    foes = [
        (foe.hp, other.serial)
        for other, foe, there in match.query(Member, Unit$, Position)
        if other.serial != me.serial and apart$(at, there) < reach
    ]
    unit.target = sorted(foes)[0][1] if foes else -1


@rule
def walk$(match: OneMatch, unit: Unit$, at: Position, velocity: Velocity) -> None:
    if not match.has(unit.target, Position):
        velocity.xyz *= 0.5
        return
    goal = match.get(unit.target, Position).xyz
    x, y = way$((round(at.xyz[0]), round(at.xyz[1])), (round(goal[0]), round(goal[1])))
    speed = KINDS$[unit.kind][1]
    velocity.xyz = (x - at.xyz[0]) * speed, (y - at.xyz[1]) * speed, 0


@rule
def strike$(match: OneMatch, unit: Unit$, at: Position, me: Member) -> None:
    unit.heat = max(unit.heat - 0.25, 0)
    if unit.heat > 0 or not match.has(unit.target, Unit$):
        return
    foe, there = match.get(unit.target, Unit$, Position)
    if apart$(at, there) > 1.5 + $ / 100:
        return
    damage = KINDS$[unit.kind][0]
    if match.roll("luck", me.serial) < 0.1:
        damage *= 2
    elif foe.kind == unit.kind:
        damage //= 2
    foe.hp -= min(damage, foe.hp)
    unit.heat = 4 + unit.kind * 0.5
    match.emit(Struck$(by=me.serial, damage=damage))


@rule
def bury$(match: OneMatch) -> None:
    earned = sum(each.damage for each in match.events(Struck$))
    for me, unit, at in match.query(Member, Unit$, Position):
        if unit.hp <= 0:
            match.despawn(me.serial)
            match.spawn(Unit$(hp=50 + earned % 50, kind=(unit.kind + 1) % 3), at, Velocity())
"""
TAIL = """

if __name__ == "__main__":
    import time

    start = time.perf_counter()
    schedule = Schedule(*(each for each in list(globals().values()) if type(each) is type(aim0)))
    schedule.run(World())
    assert "(compiled)" in str(schedule)
    print(time.perf_counter() - start)
"""


def game_of(lines):
    """Every line is a rule's or its data's, and each part has numbers and classes of its own."""
    count = -(-lines // PART.count("\n"))
    return HEAD + "".join(PART.replace("$", str(n)) for n in range(count)) + TAIL


@pytest.mark.parametrize(("lines", "most"), [(400, (3, 3)), (4000, (None, 8))])
def test_compile(figure, tmp_path, monkeypatch, lines, most):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    path, text = tmp_path / "game.py", game_of(lines)
    edited = text.replace("unit.heat - 0.25", "unit.heat - 0.5", 1)
    for what, source, limit in zip(("Compile", "Reload"), (text, edited), most, strict=True):
        path.write_text(source)
        seconds = float(subprocess.check_output([sys.executable, path]))
        figure(f"{what} a game of {lines:,} lines", f"{seconds:.1f} s")
        assert limit is None or seconds < limit
