"""A view's orders and presses, in a local match, across a reload, and online."""

from dataclasses import replace
from pathlib import Path

import pytest

from ecs import EcsError
from games.catalog import find_game
from net import Address, Server
from tests.ecs import ledger
from tests.ecs.ledger import LEDGER, Build, Controls, Deck, Sell, books, hash_of
from tests.games.app.test_online import until

VIEW = """
from dataclasses import replace
from render import View

class Plain(View):
    def controls(self, world, seat, pad):
        return Controls()

    def draw(self, canvas, frame):
        pass

LEDGER = replace(LEDGER, view=Plain)
"""


def deck(last_card):
    return Deck(cards=[0] * 511 + [last_card])


@pytest.fixture
def view(window):
    from render import View

    class Clerk(View):
        def __init__(self):
            self.progress, self.presses = 1, []

        def controls(self, world, seat, pad):
            return self.presses.pop(0) if self.presses else Controls()

        def draw(self, canvas, frame):
            pass

        def brings(self, seat):
            return deck(self.progress)

        def on_result(self, world, seats):
            self.progress += 1

    return Clerk()


@pytest.fixture
def game(view):
    return replace(LEDGER, view=lambda: view)


@pytest.fixture
def match(desk, game):
    from games.app.local.match import LocalMatch

    desk.window.push(match := LocalMatch(desk.window, game, {0: None}, 1))
    return match


def own(world, *fields):
    return [int(getattr(books(world), field)[0, 0]) for field in fields]


def test_a_views_orders_follow_what_it_brings_one_a_tick(match, view):
    orders = [Sell(price=2), Build(x=3), Sell(price=1)]
    for order in orders:
        view.send(0, order)
    seen = []
    for _ in range(5):
        match.advance(0)
        match.on_key("F6")
        seen.append(own(match.world, "decks", "count"))
    assert seen == [[1, 0], [1, 1], [1, 2], [1, 3], [1, 3]]
    assert own(match.world, "hash") == [hash_of(orders)]
    for key in ["F7"] * 5 + ["F6"] * 2:
        match.on_key(key)
    assert own(match.world, "decks", "count") == [1, 0]
    view.send(1, Sell())
    with pytest.raises(EcsError, match="only for a seat on this machine"):
        match.advance(0)


def test_a_flood_of_orders_is_cut_off_and_the_player_is_told(desk, match, view, monkeypatch):
    said, orders = [], [Sell(price=n) for n in range(300)]
    monkeypatch.setattr(desk.window.canvas, "text", lambda text, *_, **__: said.append(text))
    for order in orders:
        view.send(0, order)
    desk.wait()
    for _ in range(100):
        match.advance(0.1)
    assert own(match.world, "count", "hash") == [256, hash_of(orders[:256])]
    assert "Too many orders: some were dropped" in said


def test_each_result_is_noted_when_the_rules_start_a_match_again(match, view):
    for last_card in (99, 1, 99):
        view.send(0, deck(last_card))
        match.advance(0.1)
    assert view.progress == 3


def test_a_rematch_brings_the_latest_progress_unless_there_is_a_choice(match, view):
    view.progress = 2
    for chosen, last_card in [({}, 2), ({0: deck(8)}, 8), ({}, 8)]:
        match.brought |= chosen
        match.rematch()
        match.advance(0.1)
        assert own(match.world, "decks", "last_card") == [1, last_card]


def test_two_presses_within_a_tick_act_whole_a_tick_apart(match, view):
    view.presses = [Controls(verb=1, x=0, y=50, aim=1), Controls(verb=1, x=900, y=300, aim=2)]
    for _ in range(3):
        match.advance(0)
    played = []
    for _ in range(3):
        match.on_key("F6")
        (c,) = match.world.grid(Controls)
        played.append([each[0, 0] for each in (c.verb, c.x, c.y, c.aim)])
    assert played == [[1, 0, 50, 1], [1, 900, 300, 2], [0, 0, 0, 0]]


def test_the_order_that_broke_a_rule_is_played_by_the_mended_one(desk, tmp_path):
    from games.app.reloading.match import ReloadingMatch

    file, text = tmp_path / "books.py", Path(ledger.__file__).read_text() + VIEW
    file.write_text(text := text.replace("    bots=lambda level: builder.using(),\n", ""))
    game = find_game(str(file))
    desk.window.push(match := ReloadingMatch(str(file), desk.window, game, {0: None}, 1))
    for x in (-13, 20):
        match.presenter.view.send(0, game.orders[0](x=x))
    desk.until(lambda: not match.on_top)
    file.write_text(text.replace("!= -13", "!= -999").replace("    x: I16\n", "    x: I32\n"))
    desk.wait(2, seconds=0.15)
    desk.until(lambda: match.on_top and match.game.results(match.world).score[0, 0] == 2)
    assert match.game.orders[0] is not game.orders[0]


def test_online_a_view_sends_and_brings_its_latest_progress(desk, game, view):
    from games.app.online.lobby import Lobby

    with Server([game], hosts=["127.0.0.1"], port=0).start() as server:
        address = Address.parse(str(server.local_address))
        desk.window.push(
            lobby := Lobby(desk.window, game, address, enter=lambda c: c.quick_match())
        )
        client = lobby.client
        until(desk, lambda: client.status == "playing")
        view.send(0, Build(x=3))
        until(desk, lambda: own(client.world, "decks", "last_card", "hash") == [1, 1, 9])
        view.send(0, deck(99))
        until(desk, lambda: client.brought[0].cards[-1] == 2)
        for last_card in (1, 99):  # The rules start the match again, and it ends again.
            view.send(0, deck(last_card))
            goal = client.tick + 10
            until(desk, lambda: client.confirmed_tick > goal)  # noqa: B023
        until(desk, lambda: view.progress == 3)
        for _ in range(300):
            view.send(0, Sell())
        desk.wait()
        assert (client.status, client.stats.desyncs) == ("playing", 0)
