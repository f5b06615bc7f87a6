"""A tiny game that uses every part of the engine, and the plain components that tests share.

Runners move along a line and drop coins. A coin lasts a few ticks, then pays its owner.
"""

import numpy as np

from ecs import (
    BOT,
    F32,
    I8,
    I32,
    U8,
    Component,
    Entity,
    Event,
    Game,
    Id,
    Input,
    Match,
    Member,
    Results,
    Scenery,
    Schedule,
    Vec3,
    default,
    held,
    one_shot,
    roll,
    summed,
    system,
)

SEATS = 2


class Position(Component):
    xyz: Vec3


class Velocity(Component):
    xyz: Vec3


class Health(Component):
    points: F32


class Frozen(Component): ...


class Padded(Component):
    small: U8
    large: F32


class Target(Component):
    entity: Id


class Ping(Event):
    value: I32


class Controls(Input):
    steer: I8 = held(-4, 4)
    drop: U8 = one_shot()
    turn: I8 = summed(-100, 100)


class Settings(Component):
    goal: I32 = default(40, within=(1, 1000))


class Wall(Component):
    x: F32


class Runner(Component):
    x: F32
    points: I32


class Coin(Component):
    age: U8
    owner: I32


class Shiny(Component): ...


class Paid(Event):
    owner: I32
    points: I32


@system(writes=[Runner])
def collect(world):
    """Stands before the sender of its events, so they cross from one tick into the next."""
    paid = world.events(Paid)
    runner, member = world.grid(Runner, Member)
    theirs = member.serial[paid.match] == paid.owner[:, None]
    np.add.at(runner.points, paid.match, theirs * paid.points[:, None])


@system(writes=[Runner])
def run(world):
    (controls,), (runner,) = world.grid(Controls), world.grid(Runner)
    runner.x += controls.steer * np.float32(0.1)
    for wall, _ in world.query(Wall, Scenery):
        runner.x = np.where(runner.x > wall.x[0], wall.x[0], runner.x)


@system()
def drop(world):
    (controls,), (_, member) = world.grid(Controls), world.grid(Runner, Member)
    rows, seats = np.nonzero(controls.drop)
    coins = Coin(owner=member.serial[rows, seats])
    world.commands.spawn_batch(len(rows), coins, match=world.matches.ids[rows])


@system(writes=[Coin, Shiny, Paid])
def age(world):
    (match,), (controls,) = world.per_match(Match), world.grid(Controls)
    for coin, member, entity in world.query(Coin, Member, Entity):
        coin.age += 1
        row = member.match
        luck = roll(match.seed[row], match.tick[row], "luck", member.serial, controls.stamp[row, 0])
        world.commands.add(entity.id[luck < 0.2], Shiny())
        done = coin.age > 4
        points = 1 + world.has(entity.id[done], Shiny)
        world.emit(Paid(match=row[done], owner=coin.owner[done], points=points))
        world.commands.despawn(entity.id[done])


def setup(world, matches):
    world.spawn_batch(len(matches) * SEATS, Runner(), match=matches.repeat(SEATS))


def results(world):
    (runner,), (settings,) = world.grid(Runner), world.per_match(Settings)
    over = runner.points.max(axis=1) >= settings.goal
    return Results(runner.points.copy(), over, over * (runner.points.argmax(axis=1) + 1))


def bots(level):
    def play(world):
        (match,) = world.per_match(Match)
        luck = roll(match.seed[:, None], match.tick[:, None], level, np.arange(SEATS))
        inputs = GAME.blank_inputs(world, BOT)
        inputs.steer = np.floor(luck * 9) - 4
        inputs.drop = np.floor(luck * 100) % 3 == 0
        return inputs

    return play


GAME = Game(
    name="tiny",
    rules_version=1,
    tick_rate=40,
    seats=SEATS,
    input=Controls,
    settings=Settings,
    scenery=lambda world: world.matches.add_scenery(1, Wall(x=1)),
    setup=setup,
    schedule=Schedule(collect, run, drop, age),
    results=results,
    bots=bots,
)


def opened(seeds, game=GAME):
    """Return a new world and the ids of its matches."""
    world = game.new_world()
    return world, game.open(world, seeds)


def play(world, ticks, game=GAME):
    """Let the bots play, and return their inputs."""
    players = game.new_bots()
    return [game.step_offline(world, players) for _ in range(ticks)]
