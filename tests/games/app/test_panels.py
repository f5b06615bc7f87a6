"""A game's own screens: a panel beside a match, and one before it."""

from dataclasses import replace
from functools import partial

import pytest

from ecs import U8, Component, EcsError, default
from games.hoops import HOOPS
from net import Server
from tests.ecs.ledger import LEDGER, Book, Build, Deck
from tests.games.app.test_online import choose, top, until
from tests.net.loopback import poll_until


@pytest.fixture
def view(window):
    from render import Action, Item, Panel, View

    class Shop(View):
        actions = (
            Action("fire", "Fire", ("MOUSE_LEFT", "SPACE"), ("a",), shared=("F", "M")),
            Action("shop", "Shop", ("B",), ("y",), shared=("B", "L")),
        )
        own_settings = ("winning_score",)

        def __init__(self):
            self.pads, self.bought, self.results, self.name = {0: [], 1: []}, [], [], ""

        def controls(self, world, seat, pad):
            self.pads[seat].append(pad)
            return HOOPS.input()

        def draw(self, canvas, frame):
            canvas.show(0, 0, 1280, 720)

        def panel(self, world, seat):
            buy = partial(partial, self.bought.append)
            items = [Item(f"Ware {n}", buy((seat, n)), enabled=n != 1) for n in range(30)]
            left = 0 if seat else 1000
            return Panel("Shop", items, area=(left, 100, left + 280, 600), action="shop")

        def before_match(self, setup):
            score = setup.settings.winning_score
            choice = Item.choice("To", [11, 5], score, lambda n: setup.change(winning_score=n))
            name = Item.text("Name", self.name, partial(setattr, self, "name"))
            return Panel("Rules", [choice, name])

        def on_result(self, world, seats):
            self.results.append(seats)

    return Shop()


@pytest.fixture
def game(view):
    return replace(HOOPS, view=lambda: view, bots=None)


@pytest.fixture
def match(desk, game):
    from games.app.local.together import DropInMatch

    desk.window.push(match := DropInMatch(desk.window, game, {0: None}, 1))
    desk.wait()
    return match


def fired(view, seat=0):
    return sum("fire" in pad.held for pad in view.pads[seat])


def row(number):
    return 570, (176 + 48 * number) / 2


def test_a_panel_takes_its_own_clicks_and_wheel_and_leaves_the_others(desk, view, match):
    for number in (0, 1):
        desk.point(*row(number))
        desk.click()
    for _ in range(3):
        desk.click(5)
    desk.click()
    assert (view.bought, fired(view), view.pads[0][-1].cursor) == ([(0, 0), (0, 4)], 0, None)
    assert not any(pad.wheel for pad in view.pads[0])
    desk.point(300, 100)
    desk.click()
    desk.click(4)
    assert (len(view.bought), fired(view), view.pads[0][-1].wheel) == (2, 1, 1)


@pytest.mark.parametrize("onward", [(400, 200), row(0)], ids=["field", "panel"])
def test_a_click_is_where_it_was_made_though_the_mouse_moves_on_in_its_frame(
    desk, view, match, onward
):
    desk.point(300, 100)
    desk.xdotool("click", "--delay", 0, 1)
    desk.point(*onward)
    desk.wait(2)
    clicked, after = view.pads[0][-2:]
    assert ("fire" in clicked.pressed, clicked.cursor) == (True, pytest.approx((600, 200), abs=3))
    assert after.cursor != clicked.cursor


def test_a_finger_drags_the_list_or_its_bar_and_chooses_nothing(desk, view, match):
    for start, end in ((row(6), row(2)), ((636, 100), (636, 340))):
        desk.point(*start)
        desk.xdotool("mousedown", 1)
        desk.point(*end)
        desk.wait()
        desk.xdotool("mouseup", 1)
        desk.point(*row(0))
        desk.click()
    assert (view.bought, fired(view)) == ([(0, 4), (0, 21)], 0)


def test_with_on_screen_controls_a_game_without_directions_still_gets_taps(desk, view, game):
    from games.app.local.match import LocalMatch

    desk.window.preferences.values.touch_controls, view.directions = True, ()
    desk.window.push(LocalMatch(desk.window, game, {0: None}, 1))
    desk.wait()
    desk.point(58, 302)  # Where the stick would be.
    desk.click()
    assert (fired(view), view.pads[0][-1].cursor) == (1, pytest.approx((116, 604), abs=3))


def test_keys_go_to_the_panel_only_between_its_action_and_escape(desk, view, match):
    desk.tap("b", "s", "Down", "space", "End", "Return", "Escape")
    assert (view.bought, fired(view), match.on_top) == ([(0, 2), (0, 29)], 0, True)
    desk.tap("b", "b", "space")
    assert (len(view.bought), fired(view)) == (2, 1)


def test_a_gamepad_works_the_panel_and_a_held_stick_goes_on_to_the_end(desk, window, view, match):
    from pyglet.math import Vec2

    from tests.games.hoops.test_window import plug_in

    pad = plug_in(window, "Pad")

    def tap(button):
        pad.dispatch_event("on_button_press", pad, button)
        desk.wait()
        pad.dispatch_event("on_button_release", pad, button)

    tap("y")
    pad.dispatch_event("on_stick_motion", pad, "leftstick", Vec2(0, -1))
    desk.wait(40, 0.06)
    tap("a")
    tap("b")
    assert (view.bought, fired(view)) == ([(0, 29)], 0)
    tap("a")
    desk.tap("Tab", "Up", "Up", "Return")
    labels = [each.label for each in match.presenter.players.values()]
    assert labels == ["Pad", "Keyboard and mouse"]


def test_one_of_two_at_a_keyboard_shops_while_the_other_plays(desk, view, match):
    desk.tap("Tab", "Up", "Up", "Return", "l", "Down", "Down", "s", "f", "m")
    assert (view.bought, fired(view, 0), fired(view, 1)) == ([(1, 2)], 1, 0)


def test_the_screen_before_a_match_chooses_its_settings_and_the_result_is_told_once(
    desk, window, view, game
):
    from games.app.menus.options import OptionsMenu
    from games.app.title import TitleScreen
    from systems.basketball.components import OVER, Scoreboard

    assert "Winning score" not in [item.label for item in OptionsMenu(window, game).items()]
    window.push(TitleScreen(window, [game]))
    desk.tap("Return", "Escape")
    assert len(window.screens) == 1
    desk.tap("Return", "Right", "Down", "Return", "a", "Return", "Down", "Return")
    match = window.screens[-1]
    assert (match.settings.winning_score, view.name, view.results) == (5, "a", [])
    match.world.resource(Scoreboard).phase[0] = OVER
    desk.wait(3)
    assert view.results == [[0]]


def test_a_choice_and_a_text_take_an_items_keywords_and_any_options():
    from render import Item

    picked = []
    choice = Item.choice("Deck", [[1], [2, 3]], [1], picked.append, hint="Cards")
    choice.turn(-1)
    assert (choice.value, choice.hint, picked) == ("[1]", "Cards", [[2, 3]])
    assert not Item.text("Name", "", print, enabled=False).enabled


@pytest.mark.parametrize("names", ["winning_score", ("wining_score",)])
def test_own_settings_that_would_hide_nothing_are_refused(view, game, names):
    from games.app.presenter import view_of

    view.own_settings = names
    with pytest.raises(EcsError, match="own_settings must list fields"):
        view_of(game)


class Course(Component):
    level: U8 = default(0, within=(0, 2))


@pytest.fixture
def ledger(window):
    """A game whose screens choose a level and a deck, and whose panel sends an order."""
    from render import Item, Panel, View

    class Clerk(View):
        own_settings = ("level",)

        def controls(self, world, seat, pad):
            return LEDGER.input()

        def draw(self, canvas, frame):
            pass

        def brings(self, seat):
            return Deck(cards=[1] * 512)

        def before_match(self, setup):
            level = Item.choice(
                "Level", range(3), setup.settings.level, lambda n: setup.change(level=n)
            )
            card = setup.order.cards.flat[0]
            deck = Item.choice("Deck", range(4), card, lambda n: setup.bring(Deck(cards=[n] * 512)))
            return Panel("Prepare", [level, deck])

        def panel(self, world, seat):
            return Panel("Shop", [Item("Build", partial(self.send, seat, Build(kind=1)))])

    return replace(LEDGER, view=Clerk, settings=Course)


def test_each_person_at_a_machine_brings_their_own_and_the_first_picks_the_level(desk, ledger):
    from games.app.local.match import LocalMatch

    match = LocalMatch(desk.window, ledger, dict(enumerate(desk.window.devices.halves)), 7)
    match.open()
    desk.tap("Right", "Down", "Right", "Down", "Return", "Right", "Down", "Left", "Down", "Return")
    assert (match.on_top, match.seed, match.world.resource(Course).level[0]) == (True, 7, 1)
    assert [order.cards.flat[0] for order in match.brought.values()] == [2, 0]
    desk.tap("Escape")
    choose(desk, "Prepare")
    desk.tap("Right", "Escape", "Escape")
    assert (match.on_top, match.settings.level) == (True, 1)


def test_online_the_screen_is_in_the_lobby_and_the_waiting_room_and_a_panel_sends(
    desk, window, ledger
):
    from games.app.online.lobby import Lobby

    with Server([ledger], hosts=["127.0.0.1"], port=0).start() as server:
        window.push(lobby := Lobby(window, ledger, server.local_address))
        client = lobby.client
        until(desk, lambda: client.status == "lobby")
        choose(desk, "Prepare")
        desk.tap("Down", "Right", "Escape")
        choose(desk, "Create a private room")
        until(desk, lambda: top(window) == "WaitingRoom")
        assert client.brought[0].cards.flat[0] == 2
        assert "Level" not in [item.label for item in window.screens[-1].items()]
        choose(desk, "Prepare")
        desk.tap("Left", "Down", "Right")
        until(desk, lambda: client.waiting_room.status.settings == {"level": 2})
        until(desk, lambda: client.brought[0].cards.flat[0] == 3)
        choose(desk, "Done")
        choose(desk, "Ready")
        until(desk, lambda: top(window) == "OnlineMatch")
        assert client.world.resource(Course).level[0] == 2
        until(desk, lambda: client.world.grid(Book)[0].last_card[0, 0] == 3)
        until(desk, lambda: window.screens[-1].presenter.panels)
        desk.point(320, 68)
        desk.click()
        until(desk, lambda: client.world.grid(Book)[0].count[0, 0] == 1)

        client.join(client.room, spectate=True)
        poll_until(lambda: client.seat is None, client)
        window.screens[-1].presenter.view.send(0, Build())  # The seat has gone within this frame.
        desk.wait()
        assert (top(window), client.unplayed_orders) == ("OnlineMatch", [])
