"""Ledger, a tiny game that folds each seat's orders into a hash, so that a test sees what came."""

from typing import Annotated

from ecs import (
    F32,
    I16,
    I32,
    I64,
    U8,
    Bool,
    Component,
    Game,
    Input,
    OneMatch,
    Order,
    Results,
    Schedule,
    bot,
    default,
    held,
    one_shot,
    rule,
)

SEATS = 2
MODULUS = 2**31 - 1


class Controls(Input):
    aim: I16 = held(-1000, 1000)
    verb: U8 = one_shot(9)
    x: I16 = one_shot(1000)
    y: I16 = one_shot(1000)


class Build(Order):
    kind: U8 = default(0, within=(0, 2))
    x: I16
    workers: Annotated[I32, 16]


class Sell(Order):
    price: F32
    hurry: Bool


class Deck(Order):
    cards: Annotated[U8, 512]


class Book(Component):
    count: I32
    hash: I64
    decks: I32
    last_card: U8
    bots: I32
    """Orders from bots, which stay out of the count and the hash."""


def fold(before: int, word: int) -> int:
    return (before * 31 + word) % MODULUS


def word_of(order):
    if type(order) is Sell:
        return int(order.price * 4) + int(order.hurry)
    return int(order.kind) + 3 * int(order.x) + sum(order.workers.tolist())


def enter(match: OneMatch, seat: int, word: int) -> None:
    book = match.player(seat, Book)
    if match.player(seat, Controls).occupant == 1:
        book.bots += 1
    else:
        book.count += 1
        book.hash = fold(book.hash, word)


@rule
def keep_books(match: OneMatch) -> None:
    for build in match.events(Build):
        assert build.x != -13, "unlucky"
        enter(match, build.seat, build.kind + 3 * build.x + sum(build.workers))
    for sale in match.events(Sell):
        enter(match, sale.seat, int(sale.price * 4) + sale.hurry)
    for deck in match.events(Deck):
        book = match.player(deck.seat, Book)
        book.decks += 1
        book.last_card = deck.cards[511]


@bot
def builder(match: OneMatch, seat: int) -> Controls:
    if (match.tick + seat) % 7 == 0:
        match.send(Build(kind=1, x=match.tick % 100))
    elif (match.tick + seat) % 7 == 3:
        match.send(Sell(price=0.1))
    return Controls()


def set_up(match: OneMatch) -> None:
    for _ in range(SEATS):
        match.spawn(Book())


def results(match: OneMatch) -> Results:
    counts = match.player(0, Book).count, match.player(1, Book).count
    return Results(score=counts, over=match.player(0, Book).last_card == 99, winner=0)


LEDGER = Game(
    name="ledger",
    rules_version=1,
    tick_rate=40,
    seats=SEATS,
    input=Controls,
    orders=[Build, Sell, Deck],
    setup=set_up,
    schedule=Schedule(keep_books),
    results=results,
    bots=lambda level: builder.using(),
)


def hash_of(orders):
    total = 0
    for order in orders:
        total = fold(total, word_of(order))
    return total


def words(order):
    """Return all that an order says, in a form that compares by value."""
    fields = {name: each.tolist() for name, each in vars(order).items()}
    return type(order).__name__, fields | {"match": None, "seat": None}


def random_order(pick):
    """Most are small. One in 50 is as large as an order can be."""
    if (luck := pick.random()) < 0.02:
        return Deck(cards=[*pick.randbytes(511), 1])
    if luck < 0.5:
        return Sell(price=pick.uniform(0, 99), hurry=luck < 0.3)
    workers = [pick.randrange(2**20) * (n < 32 * (luck - 0.5)) for n in range(16)]
    return Build(kind=pick.randrange(3), x=pick.randrange(1000), workers=workers)


def books(world):
    return world.grid(Book)[0]
