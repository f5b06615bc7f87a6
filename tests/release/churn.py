"""Seeded structural changes, commands and collisions, played by whichever version runs this file.

    python churn.py SEEDS

prints a line of checksums for each seed.
"""

import sys
from hashlib import blake2b

import numpy as np

from ecs import F32, I16, ChildOf, Component, Entity, Match, Member, Schedule, World
from systems import Gravity, Position, Rotation, Velocity, move
from systems.collision import Collider, Hit, OverlapBegin, OverlapEnd, Shape, collide


class Health(Component):
    points: I16
    shield: F32


class Asleep(Component): ...


def awake(world):
    (match,) = world.per_match(Match)
    return (match.tick + match.seed.astype(int)) % 4 > 0


SCHEDULE = Schedule(move.using((0.3, 0.1, 1)).when(awake), collide)


def body(luck, count):
    return (
        Position(xyz=luck.uniform(-3, 3, (count, 3))),
        Shape(kind=luck.integers(0, 3, count), size=luck.uniform(0, 1.5, (count, 3))),
        Collider(
            channel=luck.integers(1, 4, count), overlap=1, block=luck.integers(0, 2, count) * 2
        ),
    )


def change(luck, world, editor):
    """Make one change, at once or through `world.commands`."""
    count, matches = int(luck.choice([1, 1, 3, 14])), world.matches.ids
    bodies = np.sort([each for (e, _) in world.query(Entity, Velocity) for each in e.id])
    some = luck.choice(bodies, min(count, len(bodies)), replace=False).astype(np.int64)
    extra = [Health(points=7), Asleep(), Gravity(pull=0.01), Rotation(xyzw=(1, 2, 0, 1))]
    extra = extra[luck.integers(4)]
    verb = luck.integers(6)
    if verb < 2:
        where = {"match": luck.choice(matches, count)} if luck.random() < 0.8 else {}
        moving = Velocity(xyz=luck.normal(size=(count, 3)) / 4)
        editor.spawn_batch(count, *body(luck, count), moving, *[extra] * int(verb), **where)
    elif len(some):
        ids = some if len(some) > 1 else int(some[0])
        if verb == 2:
            editor.despawn(ids)
        elif verb == 3:
            editor.remove(some[np.asarray(world.has(some, type(extra)))], type(extra))
        elif verb == 4:
            editor.add(ids, extra)
        elif editor is world and world.has(int(some[0]), Member):
            member = world.get(int(some[0]), Member)
            world.spawn(ChildOf(parent=member.serial), extra, match=int(matches[member.match]))


def play(seed):
    luck, world, seen = np.random.default_rng(seed), World(), blake2b(digest_size=8)
    world.matches.add_scenery(3, *body(luck, 3))
    world.matches.open([1, 2, 3])
    saved = world.snapshot()
    for _ in range(40):
        for editor in (world, world, world.commands, world.commands):
            change(luck, world, editor)
        SCHEDULE.run(world)
        for kind in (Hit, OverlapBegin, OverlapEnd):
            for column in vars(world.events(kind, closed=True)).values():
                seen.update(column.tobytes())
        seen.update(repr((world.checksum(), world.matches.checksum(world.matches.ids))).encode())
        turn, match = luck.integers(12), int(luck.choice(world.matches.ids))
        if turn == 0:
            saved = world.snapshot()
        elif turn == 1:
            world.restore(saved)
        elif turn == 2:
            state = world.matches.export(match)
            world.matches.close(match)
            world.matches.adopt(state)
    world.validate()
    return seen.hexdigest()


if __name__ == "__main__":
    for each in range(int(sys.argv[1])):
        print(each, play(each))
