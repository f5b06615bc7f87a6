"""A game whose matches differ in all that a restart has to clear away.

They come to have entities in several tables, children, events in flight and bots with memories, and
how many of each a match begins with depends on its seed.
"""

from ecs import (
    F32,
    I8,
    I32,
    U8,
    ChildOf,
    Component,
    Event,
    Game,
    Input,
    Member,
    OneMatch,
    Results,
    Schedule,
    bot,
    held,
    one_shot,
    rule,
)


class Orders(Input):
    push: I8 = held(-2, 2)
    breed: U8 = one_shot()

    def unmirror(self, match: OneMatch, seat: int) -> None:
        if (match.seed + seat) % 2:
            self.push = -self.push


class Hive(Component):
    honey: I32
    lifetime: I32


class Bee(Component):
    age: I32


class Tired(Component): ...


class Buzz(Event):
    loudness: I32


class Mood(Component):
    thoughts: I32


class Census(Component):
    honey: F32
    bees: F32
    serials: F32
    tired: F32
    seat: F32


def set_up(match: OneMatch) -> None:
    match.add(match.serial, Hive(honey=3, lifetime=2 + int(match.roll("lifetime") * 12)))
    for age in range(int(match.roll("bees") * 4)):
        match.spawn(Bee(age=age), ChildOf(parent=match.spawn(Bee())))
    match.emit(Buzz(loudness=match.seed % 7))


@rule
def gather(match: OneMatch, hive: Hive) -> None:
    for buzz in match.events(Buzz):
        hive.honey += buzz.loudness
    for seat in range(2):
        orders = match.player(seat, Orders)
        hive.honey += orders.push * (seat + 1) + orders.stamp % 3 + orders.occupant
        if orders.breed:
            match.spawn(Bee())


@rule
def grow_old(match: OneMatch, bee: Bee, me: Member) -> None:
    bee.age += 1
    match.emit(Buzz(loudness=bee.age))
    if bee.age == 3:
        match.add(me.serial, Tired())
    if bee.age == 6:
        match.despawn(me.serial)


@bot
def ponder(match: OneMatch, seat: int, mood: Mood) -> Orders:
    mood.thoughts += 1
    return Orders(push=mood.thoughts % 5 - 2, breed=mood.thoughts % 4 == 0)


def results(match: OneMatch) -> Results:
    hive, bees = match.single(Hive), len(match.query(Bee))
    return Results((hive.honey, bees), over=match.tick == hive.lifetime, winner=1 + bees % 2)


def reward(match: OneMatch, seat: int) -> float:
    return match.single(Hive).honey / (seat + 2)


def count(match: OneMatch, seat: int) -> Census:
    return Census(
        honey=match.single(Hive).honey,
        bees=len(match.query(Bee)),
        serials=sum(me.serial * bee.age for me, bee in match.query(Member, Bee)),
        tired=len(match.query(Tired)),
        seat=seat,
    )


def new_swarm():
    """Return a new game, so that its rules are compiled or not as the environment now says."""
    bots = bot(ponder._entry.function)
    return Game(
        name="swarm",
        rules_version=1,
        tick_rate=10,
        seats=2,
        input=Orders,
        setup=set_up,
        schedule=Schedule(gather, grow_old),
        results=results,
        bots=lambda level: bots.using(),
        observe=count,
        reward=reward,
    )


SWARM = new_swarm()
