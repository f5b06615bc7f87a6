"""A rule learns a spawn's serial at once, and may name it before the entity exists."""

from random import Random

import pytest

from ecs import (
    I32,
    ChildOf,
    Component,
    EcsError,
    Match,
    Member,
    OneMatch,
    Prefab,
    Schedule,
    World,
    rule,
    save_world,
    system,
)
from ecs.internal import state_of, to_records
from ecs.rules import commands
from ecs.rules.faults import Fault


class Mark(Component):
    n: I32


class Shiny(Component): ...


def spawn(world, match, n, verb=commands.SPAWN):
    records = {Mark: to_records(Mark(n=n)).tobytes()}
    return commands.queue(state_of(world), verb, int(match), records)


def marks(world, row=0):
    return {
        serial: n
        for member, mark in world.query(Member, Mark)
        for (match, serial, n) in zip(member.match, member.serial, mark.n, strict=True)
        if match == row
    }


def play(world, matches, seed):
    """Spawn in every way, each match by dice of its own. Return what each was promised."""
    dice = {match: Random(f"{seed} {world.get(match, Match).seed}") for match in matches}
    promised = {match: {} for match in matches}
    for n in range(1, 40):
        for match, die in dice.items():
            way = die.randrange(5)
            if way == 0:
                promised[match][spawn(world, match, n)] = n
            elif way == 1:
                spawn(world, match, n, commands.SPAWN_UNNAMED)
            elif way == 2:
                world.commands.spawn_batch(2, Mark(n=n), match=match)
            elif way == 3:
                Prefab(Mark(n=n), children=[Prefab(Mark())]).queue(world, match=match)
            else:
                ids = world.spawn_batch(2, Mark(n=n), match=match)
                promised[match] |= dict.fromkeys(world.get(ids, Member).serial.tolist(), n)
        world.validate()
        if n % 7 == 0:
            saved = world.snapshot()
            spawn(world, matches[-1], -1)
            world.flush()
            world.restore(saved)
        if n == 20 and len(dice) > 1:
            world.matches.close(matches[0])
            del dice[matches[0]]
        if n % 13 == seed % 13:
            world.flush()
    world.flush()
    world.validate()
    return promised


@pytest.mark.parametrize("seed", range(20))
def test_a_serial_is_kept_whatever_else_spawns_and_is_the_same_alone(seed):
    alone, among = World(), World()
    (one,), several = alone.matches.open([7]).tolist(), among.matches.open([5, 6, 7]).tolist()
    promised = play(alone, [one], seed)[one]
    assert play(among, several, seed)[several[2]] == promised
    assert promised.items() <= marks(alone).items()
    assert sorted(marks(alone)) == list(range(1, alone.get(one, Match).next_serial))
    assert alone.matches.checksum(one) == among.matches.checksum(several[2])


@pytest.mark.parametrize(
    ("verb", "expected"), [(commands.SPAWN, {1: 1, 2: 2}), (commands.SPAWN_UNNAMED, {1: 2, 2: 1})]
)
def test_an_immediate_spawn_goes_first_unless_a_serial_was_promised(verb, expected):
    world = World()
    match = world.matches.open(1)
    spawn(world, match, 1, verb)
    world.spawn(Mark(n=2), match=match)
    world.flush()
    assert marks(world) == expected


def test_a_promise_is_not_saved_and_needs_a_serial_to_be_left(tmp_path):
    world = World()
    match = world.matches.open(1)
    (table,) = state_of(world).storage.filled(Match)
    table.records(Match)["next_serial"] = 2**31 - 3
    assert spawn(world, match, 1) == 2**31 - 3
    before = world.checksum()
    with pytest.raises(EcsError, match="has used its"):
        world.spawn_batch(2, Mark(), match=match)
    assert world.checksum() == before
    with pytest.raises(EcsError, match=r"call world\.flush"):
        save_world(world, tmp_path / "world.bcw")
    assert spawn(world, match, 2) == 2**31 - 2
    with pytest.raises(Fault, match="has used all of its serials"):
        spawn(world, match, 3)


@rule
def raise_a_family(match: OneMatch) -> None:
    first, *_ = [match.spawn(Mark(n=n), Shiny()) for n in range(4)]
    _, child = [match.spawn(Mark(n=4 + n), ChildOf(parent=first + n)) for n in range(2)]
    match.add(child, ChildOf(parent=first + 2))
    match.add(first + 2, Mark(n=20))
    match.remove(first + 3, Shiny)
    match.despawn(first)
    match.despawn(first + 1)
    match.add(first, Mark(n=-1))
    match.despawn(first + 6)  # Nothing has this serial when the command's turn comes.
    assert match.spawn(Mark(n=6)) == first + 6
    match.despawn(2**40)
    match.despawn(-1)


@system()
def interrupt(world):
    world.spawn_batch(len(world.matches), Shiny(), match=world.matches.ids)


@pytest.mark.usefixtures("rules_mode")
@pytest.mark.parametrize("later", [(), (interrupt,)])
def test_commands_reach_an_entity_that_is_spawned_in_the_same_tick(later):
    world = World()
    world.matches.open([1, 2, 3])
    world.spawn(Shiny(), match=world.matches.ids[0])
    Schedule(raise_a_family, *later).run(world)
    world.validate()
    for row, first in enumerate([2, 1, 1]):
        assert marks(world, row) == {first + 2: 20, first + 3: 3, first + 5: 5, first + 6: 6}
        parent, dull, child = world.matches.find(row, [first + 2, first + 3, first + 5])
        assert world.has([parent, dull], Shiny).tolist() == [True, False]
        assert world.hierarchy.parents(child) == parent
