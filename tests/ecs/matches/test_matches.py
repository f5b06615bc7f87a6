"""Matches, and the law: the same bytes alone, among others, after a rollback or an export."""

from functools import cache
from typing import ClassVar

import numpy as np
import pytest

from ecs import (
    CLOSED,
    I32,
    Component,
    EcsError,
    EntityError,
    Event,
    Match,
    Member,
    Scenery,
    Schedule,
    World,
    system,
)
from tests.ecs.tiny import GAME, Coin, Frozen, Health, Paid, Ping, Runner, Wall, opened, play


class Ended(Event):
    outlives_match: ClassVar[bool] = True


@cache
def alone(seed, ticks):
    world, (match,) = opened(seed)
    play(world, ticks)
    return world.matches.checksum(match)


def test_the_tiny_game_has_what_makes_the_law_hard():
    world, _ = opened(range(20))
    play(world, 25)
    assert len(list(world.query(Coin))) == 2
    assert len(world.events(Paid))
    assert GAME.results(world).score.any(axis=1).all()
    assert len({alone(1, 12), alone(2, 12), alone(1, 13)}) == 3


def test_a_match_is_the_same_among_others_and_among_loose_entities():
    world, matches = opened(range(20))
    world.despawn(world.spawn_batch(30, Health())[::2])
    play(world, 25)
    assert world.matches.checksum(matches) == [alone(seed, 25) for seed in range(20)]
    assert world.matches.checksum(matches[[9, 4]]) == [alone(9, 25), alone(4, 25)]
    assert world.matches.checksum([]) == []


def test_matches_open_and_close_at_any_tick():
    world, (first, second) = opened([1, 2])
    play(world, 7)
    (third,) = GAME.open(world, 3)
    play(world, 6)
    world.matches.close(first)
    (fourth,) = GAME.open(world, 4)
    play(world, 9)
    world.validate()
    assert world.matches.ids.tolist() == [second, third, fourth]
    assert world.matches.rows([fourth, second]).tolist() == [2, 0]
    assert world.per_match(Match)[0].tick.tolist() == [22, 15, 9]
    assert world.matches.checksum(world.matches.ids) == [alone(2, 22), alone(3, 15), alone(4, 9)]
    world.matches.close(world.matches.ids)
    assert (len(world), len(world.matches), len(world.events(Paid))) == (1, 0, 0)


def test_a_match_is_the_same_after_a_rollback_across_opening_and_closing():
    world, matches = opened([1, 2])
    play(world, 10)
    saved = world.snapshot()
    world.matches.close(matches[0])
    GAME.open(world, [5, 6])
    play(world, 8)
    world.restore(saved)
    play(world, 10)
    assert world.matches.checksum(matches) == [alone(1, 20), alone(2, 20)]


@pytest.mark.parametrize("tick", range(0, 14, 2))
def test_a_match_is_the_same_after_an_export(tick):
    source, matches = opened([1, 2, 3])
    play(source, tick)
    state = source.matches.export(matches[1])
    play(source, 3)
    target, _ = opened([8, 9])
    play(target, 5)
    twins = [target.matches.adopt(state), target.matches.adopt(state)]
    assert target.matches.checksum(twins) == [alone(2, tick)] * 2
    play(target, 10)
    target.validate()
    assert target.matches.checksum(twins) == [alone(2, tick + 10)] * 2


def test_an_export_keeps_the_order_and_the_audience_of_events_from_several_senders():
    def sender(value):
        def send(world):
            world.emit(Ping(match=np.arange(len(world.matches)), value=value))

        return system(name=str(value), writes=[Ping])(send)

    @system()
    def listen(world):
        pings = world.events(Ping)
        heard.append(pings.value[pings.match == len(world.matches) - 1].tolist())

    schedule, heard = Schedule(sender(1), listen, sender(2), sender(3)), []
    source, target = World(), World()
    for world in (target, source):
        match = world.matches.open(1)
        schedule.run(world)
        world.emit(Ping(match=0, value=4))
    copy = target.matches.adopt(source.matches.export(match))
    assert target.matches.checksum(copy) == source.matches.checksum(match)
    schedule.run(source)
    schedule.run(target)
    assert heard[2:] == [[2, 3, 4, 1]] * 2


@pytest.mark.parametrize("walls", [[], [2], [1, 1]])
def test_a_match_is_adopted_only_among_the_same_scenery(walls):
    source, (match,) = opened(1)
    target = World()
    target.matches.add_scenery(len(walls), Wall(x=walls))
    before = target.checksum()
    with pytest.raises(EcsError, match="other scenery"):
        target.matches.adopt(source.matches.export(match))
    assert target.checksum() == before


def test_a_match_is_not_summed_or_exported_with_commands_queued():
    world, (match,) = opened(1)
    world.commands.spawn(Coin(), match=match)
    for act in (world.matches.checksum, world.matches.export):
        with pytest.raises(EcsError, match=r"world\.flush"):
            act(match)


def test_a_checksum_covers_its_own_match_and_no_other():
    world = World()
    matches = world.matches.open([1, 1])
    entity, _ = world.spawn_batch(2, Health(), match=matches)
    saved, (before, twin) = world.snapshot(), world.matches.checksum(matches)
    assert before == twin
    for change in (
        lambda: world.set(entity, Health(points=1)),
        lambda: world.add(entity, Frozen()),
        lambda: world.despawn(world.spawn(match=matches[0])),
        lambda: world.emit(Ping(match=0)),
    ):
        change()
        changed, unchanged = world.matches.checksum(matches)
        assert changed != before == unchanged
        world.restore(saved)


def test_serials_count_within_each_match_after_those_of_the_scenery():
    world = World()
    walls = world.matches.add_scenery(2, Wall())
    a, b = world.matches.open([1, 2])
    ids = world.spawn_batch(5, Health(points=range(5)), match=[b, a, b, b, a])
    assert world.get(walls, Scenery).serial.tolist() == [0, 1]
    assert world.get([a, b, *ids], Member).serial.tolist() == [2, 2, 3, 3, 4, 5, 4]
    assert [health.points.tolist() for (health,) in world.query(Health)] == [[1, 4, 0, 2, 3]]
    found = world.matches.find([1, 1, 0, 0, 0, -1, -1], [0, 5, 4, 5, -1, ids[0], 999])
    assert found.tolist() == [walls[0], ids[3], ids[4], 0, 0, ids[0], 0]


def test_grid_and_per_match_are_views_with_the_match_as_first_axis():
    world = World()
    assert world.per_match(Health)[0].points.shape == (0,)
    matches = world.matches.open([1, 2, 3], Health(points=[1, 2, 3]))
    ids = world.spawn_batch(6, Runner(), match=np.tile(matches, 2))
    (runner,), (health,) = world.grid(Runner), world.per_match(Health)
    runner.x = health.points[:, None] * [1, 10]
    assert world.get(ids, Runner).x.tolist() == [1, 2, 3, 10, 20, 30]
    with pytest.raises(EcsError, match="needs one entity"):
        world.per_match(Runner)
    world.despawn(ids[0])
    with pytest.raises(EcsError, match="needs equally many entities"):
        world.grid(Runner)


def test_the_tick_count_follows_a_match_whose_table_grows_or_changes():
    world, idle = World(), Schedule()
    first = world.matches.open(1)
    idle.run(world)
    saved = world.snapshot()
    world.matches.open(range(50))
    idle.run(world)
    world.restore(saved)
    idle.run(world)
    assert not world.per_match(Match)[0].tick.flags.writeable
    second = world.matches.open(2)
    world.add(first, Frozen())
    idle.run(world)
    assert world.get([first, second], Match).tick.tolist() == [3, 1]


def test_events_follow_their_match_to_its_new_row_or_close_with_it():
    heard = []

    @system()
    def listen(world):
        heard.extend(world.events(Ended, closed=closed).match.tolist() for closed in (False, True))

    world = World()
    matches = world.matches.open([1, 2, 3])
    world.emit(Ping(match=[2, -1, 0, 1], value=[2, -1, 0, 1]))
    world.emit(Ended(match=[0, 2]))
    world.despawn(matches[0])
    pings = world.events(Ping)
    assert (pings.match.tolist(), pings.value.tolist()) == ([1, -1, 0], [2, -1, 1])
    Schedule(listen).run(world)
    assert heard == [[1], [CLOSED, 1]]


def test_locate_turns_rows_and_serials_into_an_index():
    class Stone(Component):
        weight: I32

    world = World()
    matches = world.matches.open([1, 2])
    world.spawn(match=int(matches[1]))
    world.spawn_batch(4, Stone(weight=[1, 2, 3, 4]), match=matches.repeat(2))
    (stone,) = world.grid(Stone)
    assert stone.weight[world.grid.locate(Stone, [1, 0, 1], [2, 2, 3])].tolist() == [3, 2, 4]
    assert stone.weight[world.grid.locate(Stone, [], [])].size == 0
    for rows, serials in [([1], [1]), ([-1], [2]), ([2], [2])]:
        with pytest.raises(EntityError):
            world.grid.locate(Stone, rows, serials)


@pytest.mark.parametrize("serial", [2**31, 2**32, 2**32 + 1, 2**62, -(2**32), 1 - 2**32])
def test_a_serial_out_of_range_finds_nobody_in_any_match(serial):
    world = World()
    world.spawn_batch(3, Health(), match=world.matches.open([1, 2, 3]))
    assert world.matches.find([0, 1, 2], serial).tolist() == [0, 0, 0]
