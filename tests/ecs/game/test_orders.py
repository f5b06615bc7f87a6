"""Orders ride with a tick's inputs, and reach the rules as events."""

import pickle
from contextlib import closing
from dataclasses import replace
from typing import Annotated

import numpy as np
import pytest

from ecs import (
    BOT,
    PERSON,
    U8,
    EcsError,
    Id,
    Match,
    OneMatch,
    Order,
    RuleError,
    Schedule,
    bot,
    rule,
    synctest,
    system,
)
from ecs.internal import copy_seats
from games.learning import VectorEnv
from tests.ecs.ledger import LEDGER, Book, Build, Controls, Sell, books, hash_of


def opened(count=1, game=LEDGER):
    world = game.new_world()
    game.open(world, range(count))
    return world, game.blank_inputs(world, PERSON)


def test_an_order_acts_once_in_its_own_match_and_seat():
    world, inputs = opened(3)
    inputs.add_order(Build(match=[0, 2], seat=[1, 0], x=[5, 7]))
    LEDGER.step(world, inputs)
    LEDGER.step(world, LEDGER.blank_inputs(world, PERSON))
    assert books(world).hash.tolist() == [[0, 15], [0, 0], [21, 0]]
    assert books(world).count.sum() == 2


def test_every_column_system_sees_an_order_once():
    seen = []
    first = system(writes=[], name="first")(lambda world: seen.extend(world.events(Build).x))
    last = system(writes=[], name="last")(lambda world: seen.extend(world.events(Build).seat))
    game = replace(LEDGER, schedule=Schedule(first, last))
    world, inputs = opened(game=game)
    inputs.add_order(Build(seat=1, x=8))
    game.step(world, inputs)
    game.step(world, inputs.repeated())
    assert seen == [8, 1]


def column_bots(world):
    tick, inputs = world.per_match(Match)[0].tick, LEDGER.blank_inputs(world)
    beat = (tick[:, None] + np.arange(2)) % 7
    rows, seats = np.nonzero(beat == 0)
    inputs.add_order(Build(match=rows, seat=seats, kind=1, x=tick[rows] % 100))
    rows, seats = np.nonzero(beat == 3)
    inputs.add_order(Sell(match=rows, seat=seats, price=0.1))
    return inputs


@pytest.mark.parametrize("bots", [LEDGER.bots, lambda level: column_bots], ids=["rule", "columns"])
def test_bots_order_for_their_own_seats_alone(bots):
    game = replace(LEDGER, bots=bots)
    (world, inputs), thinking = opened(2), game.new_bots()
    inputs.occupant = [[PERSON, BOT], [BOT, BOT]]
    before = world.checksum()
    assert {*thinking(world).get_orders()} == {(0, 0), (1, 0)}
    assert world.checksum() == before
    for _ in range(14):
        game.step_offline(world, thinking, inputs)
    assert books(world).bots.tolist() == [[0, 4], [4, 4]]
    assert not books(world).count.any()
    assert synctest(game, 10) is None


def test_an_interpreted_bot_orders_as_a_compiled_one_does(monkeypatch):
    monkeypatch.setenv("BACKCOURT_RULES", "python")

    @bot
    def seller(match: OneMatch, seat: int) -> Controls:
        match.send(Sell(price=seat + 1))
        return Controls()

    sent = seller(opened()[0]).get_orders()
    assert not seller.brain.call.compiled
    assert {place: float(each.price) for place, each in sent.items()} == {(0, 0): 1, (0, 1): 2}


def test_orders_follow_their_seats_through_copies():
    _, inputs = opened(2)
    inputs.add_order(Sell(match=1, seat=1, price=2))
    assert [*inputs[...].get_orders()] == [*pickle.loads(pickle.dumps(inputs)).get_orders()]
    assert [*inputs[[1]].get_orders()] == [(0, 1)]
    assert [*inputs[1, 1].get_orders()] == [()]
    other = Controls.blank(2, 2)
    copy_seats(inputs, other, [1])
    other.put((0, 0), inputs[1, 1])
    assert [*other.get_orders()] == [(0, 0), (1, 1)]
    other.put((1, 1), Controls())
    assert [*other.get_orders()] == [(0, 0)]


class Stray(Order): ...


@pytest.mark.parametrize(
    ("order", "words"),
    [
        (Stray(match=0, seat=1), "Stray is not among the game's orders"),
        (Sell(match=0, seat=1, price=np.nan), "Sell.price takes finite numbers"),
        (Sell(match=0, seat=2), "2 matches of 2 seats"),
        (Sell(seat=1), "names match row -1"),
        (Sell(match=0, seat=0), "seat 0 has sent two orders in a tick"),
        (Book(), "a value of an Order subclass"),
    ],
)
def test_a_bad_order_is_refused_and_nothing_is_played(order, words):
    world, inputs = opened(2)
    inputs.add_order(first := Build(match=0, seat=0, x=1))
    before = world.checksum()
    with pytest.raises(EcsError, match=words):  # noqa: PT012
        inputs.add_order(order)
        LEDGER.step(world, inputs)
    assert world.checksum() == before
    inputs.put((0, 1), Controls(occupant=PERSON))
    LEDGER.step(world, inputs)
    assert books(world).hash[0].tolist() == [hash_of([first]), 0]


@pytest.mark.parametrize(
    ("orders", "words"),
    [
        (Build, "are a list"),
        ([Book], "subclasses of ecs.Order"),
        ([Build, Build], "two orders named Build"),
        ([type("Big", (Order,), {"__annotations__": {"a": Annotated[U8, 513]}})], "513 bytes"),
        ([type("Pick", (Order,), {"__annotations__": {"a": Id}})], "is an Id"),
    ],
)
def test_a_games_orders_are_checked(orders, words):
    with pytest.raises(EcsError, match=words):
        replace(LEDGER, orders=orders)


def test_only_a_bot_sends():
    def order(match: OneMatch) -> None:
        match.send(Sell())

    with pytest.raises(RuleError, match="only a bot has a seat"):
        replace(LEDGER, schedule=Schedule(rule(order))).new_world()


def test_bots_order_in_a_learning_environment():
    game = replace(LEDGER, observe=lambda world, seat: books(world).bots)
    with closing(VectorEnv(game, 2)) as envs:
        envs.reset(seed=1)
        for _ in range(14):
            seen, *_ = envs.step(np.zeros((2, 4)))
    assert seen.tolist() == [[0, 4], [0, 4]]
