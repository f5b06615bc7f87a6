"""Fields with a shape: when they are written where they lie, and when they read as copies."""

from typing import Annotated

import numpy as np
import pytest

from ecs import I32, I64, U8, U64, Component, EntityError, Event, OneMatch, Schedule, World, rule
from ecs.internal import plan_of
from tests.ecs.rules import three_ways
from tests.ecs.rules.three_ways import say


def poke(cells, place):
    cells[place] += 100


def pass_on(cells):
    poke(cells, -1)


def fill_rows(rows):
    for number, row in enumerate(rows):
        row[:] = number


def helpers_write_to_what_they_are_handed(match, me, other):
    poke(me.cells, 3)
    poke(me.counts, 1)
    poke(me.v, 2)
    poke(me.board[2], 1)
    poke(me.board[:, 3], 0)
    poke(me.cells[5::2], 1)
    pass_on(me.corners[1])
    fill_rows(other.board)
    fill_rows(other.corners)
    pass_on(me.cells if me.on else other.cells)


def variables_whose_items_are_assigned_are_the_fields(match, me, other):
    mine = me.cells
    counts = other.counts
    mine[0], counts[0] = counts[1], 7
    pass_on(counts)
    one = same = me.v
    same[0] = 2.5
    me, was_mine = other, me.corners
    was_mine[1][1] = float(one[0])
    me.cells[1:] = me.cells[:-1]
    me.board = me.board[::-1]


def large_unsigned_fields_are_exact(match, me, other):
    me.u64 = 2**64 - 1 - me.u8
    say(match, me.u64 * other.u64 - 1)
    say(match, me.u64 // 3 + (me.u64 > me.i64) + (me.u64 == 2**64 - 1))
    say(match, me.u64 / 7)
    other.u64 = me.u64 * 6364136223846793005 + other.u64 & 2**64 - 1
    other.u64 ^= other.u64 >> 33
    say(match, len({me.u64, other.u64, me.u8}))


def test_fields_are_written_as_numpy_writes_them():
    programs = [
        helpers_write_to_what_they_are_handed,
        variables_whose_items_are_assigned_are_the_fields,
        large_unsigned_fields_are_exact,
    ]
    endings = three_ways.compare(programs)
    assert endings["finished"] > endings.total() * 0.8


def read_as_arrays(thing):
    found = [thing.board[1, 2], thing.board[-1][1], thing.corners[1, 2], *thing.board[:, 3]]
    found += [*thing.board[1:][0, :2], thing.board.T[3, 1], thing.board.shape[1], thing.v.max()]
    found += [*(thing.v[:2] * 2), *(thing.v[1:] + thing.corners[0, :2]), thing.cells.sum()]
    found += [(thing.board > 6).sum(), (thing.v != 0).any(), thing.counts == (0, 1, 2)]
    found += [*thing.cells[thing.cells >= 18], {tuple(thing.counts): 7}[0, 1, 2]]
    return [float(each) for each in found]


def test_a_helper_reads_fields_outside_a_rule_as_it_does_in_one():
    @rule
    def read(match: OneMatch, thing: three_ways.Thing) -> None:
        for value in read_as_arrays(thing):
            match.emit(three_ways.Said(real=value))

    world, dtype = World(), three_ways.Thing.dtype
    shapes = {name: dtype[name].shape for name in dtype.names if dtype[name].shape}
    ramps = {name: np.arange(np.prod(shape)).reshape(shape) for name, shape in shapes.items()}
    world.spawn(three_ways.Thing(**ramps), match=world.matches.open(0))
    Schedule(read).run(world)
    thing = OneMatch.of(world).single(three_ways.Thing)
    assert read_as_arrays(thing) == world.events(three_ways.Said).real.tolist()
    with pytest.raises(ValueError, match="shorter"):
        thing.v + thing.v[:2]


class Grid(Component):
    cells: Annotated[U8, 4096]
    rows: Annotated[I32, (64, 64)]
    few: Annotated[I32, 3]
    seed: U64


class Told(Event):
    value: I64


class Wide(Event):
    numbers: Annotated[I32, 40]


def told(*rules, scenery=False):
    world = World()
    grid = Grid(cells=np.ones(4096, np.uint8), rows=np.ones((64, 64), np.int32), few=(1, 1, 1))
    if scenery:
        world.matches.add_scenery(1, grid)
    world.spawn(grid, match=world.matches.open(0))
    Schedule(*rules).run(world)
    return world.events(Told).value.tolist()


def test_the_c_for_a_whole_large_field_is_short(rules_mode):
    @rule
    def clear(match: OneMatch, grid: Grid) -> None:
        grid.cells = 0
        row = grid.rows[5]
        first, *others = grid.cells
        match.emit(Told(value=first + sum(others) + sum([*grid.cells, *tuple(row)])))

    assert told(clear) == [64]
    assert plan_of(Schedule(clear)).program.c_file.text.count("\n") < 600


def clear_all(grid):
    grid.cells, grid.rows, grid.few = 0, 0, 0


def ends_of(grid):
    ends = grid.cells[::100]
    yield ends[0]
    yield ends[-1]


def test_a_field_that_is_only_read_stays_a_copy(rules_mode):
    @rule
    def snapshot(match: OneMatch, grid: Grid) -> None:
        before, few = grid.cells, grid.few
        row = grid.rows[3]
        part = grid.cells[10:90]
        kept, pairs, ends = [grid.cells], enumerate(grid.cells), ends_of(grid)
        next(ends)
        clear_all(grid)
        for value in (before[7], few[0], row[1], part[5], kept[0][9], next(pairs)[1], next(ends)):
            match.emit(Told(value=value))
        match.emit(Told(value=grid.cells[7]))

    assert told(snapshot) == [1] * 7 + [0]


def wide(number):
    return Wide(numbers=number)


def test_a_part_of_an_events_field_outlasts_the_variable_that_held_the_event(rules_mode):
    @rule
    def keep(match: OneMatch) -> None:
        part = either = None
        for number in range(1, 4):
            event = wide(number)
            if part is None:
                part = event.numbers[1:30]
                either = event.numbers if number else wide(9).numbers
        match.emit(Told(value=10 * part[0] + either[0]))

    assert told(keep) == [11]


@pytest.mark.parametrize("name", ["cells", "few"])
def test_a_helper_cannot_write_to_scenery(rules_mode, name):
    @rule
    def scribble(match: OneMatch) -> None:
        wall = match.get(0, Grid)
        pass_on(wall.cells[1:] if name == "cells" else wall.few)

    with pytest.raises(EntityError, match=r"in poke, .* is scenery"):
        told(scribble, scenery=True)


@pytest.mark.parametrize(("seed", "words"), [(-1, "-1 does not fit Grid.seed"), (2**64, "64 bits")])
def test_a_large_unsigned_field_refuses_what_does_not_fit(rules_mode, seed, words):
    @rule
    def sow(grid: Grid) -> None:
        grid.seed += seed

    with pytest.raises(OverflowError, match=words):
        told(sow)


class Bag(Component):
    count: I32
    slots: Annotated[I32, 4]

    def __bool__(self):
        return self.count > 1

    def __len__(self):
        return self.count

    def __getitem__(self, place):
        return self.slots[place] + 100

    def __setitem__(self, place, item):
        self.slots[place] = item - 100

    def __mul__(self, by):
        return self.count * by


def test_a_components_own_operators_are_called(rules_mode):
    @rule
    def look(match: OneMatch) -> None:
        bag, loose = match.single(Bag), Bag(count=2)
        bag[1] += 5
        for value in (1 if bag else 2, bool(loose), len(bag), bag[1], bag * 7, loose[0]):
            match.emit(Told(value=value))

    world = World()
    world.spawn(Bag(count=1, slots=(1, 2, 3, 4)), match=world.matches.open(0))
    Schedule(look).run(world)
    assert world.events(Told).value.tolist() == [2, 1, 1, 107, 7, 100]
