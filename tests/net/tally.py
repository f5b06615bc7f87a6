"""Tally, a tiny game that counts what each seat does, so that a test can see what acted.

A press throws a spark, whose worth is rolled. It burns for a few ticks and then pays its owner.
"""

import numpy as np

from ecs import (
    BOT,
    F32,
    I8,
    I32,
    PERSON,
    U8,
    Component,
    Entity,
    Event,
    Game,
    Input,
    Match,
    Member,
    Results,
    Schedule,
    default,
    held,
    one_shot,
    roll,
    summed,
    system,
)

SEATS = 3
RATE = 40
SPARK_TICKS = 6


class Controls(Input):
    steer: I8 = held(-4, 4)
    press: U8 = one_shot()
    turn: F32 = summed(-100, 100)


class Rules(Component):
    pace: F32 = default(0.1)


class Wall(Component):
    x: F32


class Walker(Component):
    x: F32
    turned: F32
    presses: I32
    """Those of people alone."""
    points: I32


class Spark(Component):
    """First spawned in mid-match, like `Hot`."""

    seat: U8
    age: U8
    worth: I32


class Hot(Component): ...


class Paid(Event):
    seat: U8
    points: I32


@system(writes=[Walker])
def walk(world):
    """Stands before the sender of its events, so they cross from one tick into the next."""
    (controls,), (walker,) = world.grid(Controls), world.grid(Walker)
    (rules,), paid = world.per_match(Rules), world.events(Paid)
    walker.x += controls.steer * rules.pace[:, None]
    walker.turned += controls.turn
    walker.presses += controls.press * (controls.occupant >= PERSON)
    if len(paid):
        np.add.at(walker.points, (paid.match, paid.seat), paid.points)


@system(writes=[Spark, Hot, Paid])
def burn(world):
    for spark, member, entity in world.query(Spark, Member, Entity):
        spark.age += 1
        if (done := spark.age >= SPARK_TICKS).any():
            world.emit(
                Paid(match=member.match[done], seat=spark.seat[done], points=spark.worth[done])
            )
            world.commands.despawn(entity.id[done])
    (controls,), (match,) = world.grid(Controls), world.per_match(Match)
    rows, seats = np.nonzero(controls.press)
    if len(rows):
        luck = roll(match.seed[rows], match.tick[rows], "worth", seats, controls.stamp[rows, seats])
        sparks = Spark(seat=seats, worth=np.floor(luck * 1000))
        world.commands.spawn_batch(len(rows), sparks, Hot(), match=world.matches.ids[rows])


def setup(world, matches):
    world.spawn_batch(len(matches) * SEATS, Walker(), match=matches.repeat(SEATS))


def results(world):
    (walker,) = world.grid(Walker)
    never = np.zeros(len(walker.points), np.int64)
    return Results(walker.points.copy(), never > 0, never)


def bots(level):
    def play(world):
        (match,) = world.per_match(Match)
        beat = match.tick[:, None] + 11 * np.arange(SEATS)
        inputs = TALLY.blank_inputs(world, BOT)
        inputs.steer = beat // 30 % 9 - 4
        inputs.press = beat % 67 == 0
        return inputs

    return play


TALLY = Game(
    name="tally",
    rules_version=3,
    tick_rate=RATE,
    seats=SEATS,
    input=Controls,
    settings=Rules,
    scenery=lambda world: world.matches.add_scenery(1, Wall(x=1)),
    setup=setup,
    schedule=Schedule(walk, burn),
    results=results,
    bots=bots,
)
