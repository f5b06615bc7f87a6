"""The tiny game, with rules on top that use terms, watching, conditions, prefabs and resources.

Nests appear with eggs in them. In daytime the eggs warm up and crack, and a diary adds it all up.
"""

from dataclasses import replace

import numpy as np

from ecs import (
    F32,
    I32,
    I64,
    ChildOf,
    Component,
    Entity,
    Match,
    Member,
    Prefab,
    Schedule,
    added,
    changed,
    optional,
    roll,
    system,
)
from systems import Local, Position, Rotation, propagate
from tests.ecs import tiny
from tests.ecs.tiny import Ping, Runner


class Climate(Component):
    warmth: F32


class Diary(Component):
    total: I64


class Nest(Component):
    age: I32


class Egg(Component):
    heat: F32


class Cracked(Component): ...


EGG = Prefab(Egg(), Position(), Local(xyz=(1, 0, 0)))
NEST = Prefab(
    Nest(),
    Position(),
    Rotation(xyzw=(0, 0, 0.6, 0.8)),
    children=[EGG, EGG.but(Rotation(), children=[EGG])],
)


def by_chance(purpose, chance):
    def holds(world):
        (match,) = world.per_match(Match)
        return roll(match.seed, match.tick, purpose) < chance

    return holds


@system()
def build(world):
    NEST.queue(world, len(world.matches), match=world.matches.ids)


@system(writes=[Nest, Egg, Cracked, Position, Ping])
def brood(world):
    for egg, entity, member in world.query(Egg, Entity, Member, without=[Cracked]):
        egg.heat += world.resource(Climate).warmth
        world.commands.add(entity.id[egg.heat > 1], Cracked())
        world.emit(Ping(match=member.match, value=member.serial))
    for nest, at, entity in world.query(Nest, Position, Entity):
        nest.age += 1
        at.xyz[:, 1] += 0.25
        world.commands.despawn(entity.id[nest.age > 4])


@system(writes=[Diary], watches=[Egg, Cracked, Runner])
def note(world):
    total = world.resource(Diary).total
    terms = (Member, added(Egg), changed(Egg), optional(Cracked), ChildOf)
    for member, new, warmer, cracked, _ in world.query(*terms, any_of=[Egg, Nest]):
        np.add.at(total, member.match, member.serial * (new + 3 * warmer) + bool(cracked))
    for lost in (world.removed(Egg), world.removed(Cracked)):
        np.add.at(total, lost.match, 100 * lost.serial)
    pings = world.events(Ping)
    np.add.at(total, pings.match, pings.value)
    total += world.grid(changed(Runner))[0].sum(axis=1)


def scenery(world):
    world.add_resource(Climate(warmth=0.4))
    tiny.GAME.scenery(world)


def setup(world, matches):
    tiny.setup(world, matches)
    world.add(matches, Diary())
    NEST.spawn(world, len(matches), match=matches)


GAME = replace(
    tiny.GAME,
    name="nests",
    scenery=scenery,
    setup=setup,
    schedule=Schedule(
        *tiny.GAME.schedule.systems,
        note.when(by_chance("awake", 0.5)),
        build.when(by_chance("spring", 0.3)),
        brood.when(by_chance("day", 0.7)),
        propagate,
    ),
)
