import pytest

from ecs import PERSON
from games.hoops import HOOPS


@pytest.fixture
def title(window, desk):
    from games.app.title import TitleScreen

    window.push(TitleScreen(window, [HOOPS]))
    desk.wait()
    return window.screens[0]


def choose(desk, label):
    menu = desk.window.screens[-1]
    place = [item.label for item in menu.items()].index(label)
    menu.selected = place
    row = menu._in_view(len(menu.items())).index(place)
    menu.selected = menu._in_view(len(menu.items()))[0]
    desk.point(menu.x / 2, (menu.top + row * menu.row_height) / 2)
    desk.click()


def reloaded(window):
    from render.preferences import PreferenceFile

    return PreferenceFile(window.preferences.path).values


def test_enter_starts_a_match_and_the_pause_menu_leads_back(desk, window, title):
    desk.tap("Return", "Return")
    assert window.screens[-1].names == ["You", "Bot 2", "Bot 3", "Bot 4"]
    desk.tap("Escape")
    choose(desk, "Leave match")
    assert window.screens == [title]


def test_settings_are_remembered(desk, window, title):
    choose(desk, "Settings")
    desk.tap("Left", "Down", "Left", "Down", "Left", "Left", "Down", "Right", "Down", "Return")
    choose(desk, "On-screen controls")
    saved = reloaded(window)
    assert (saved.volume, saved.bot_level, saved.hints) == (60, "hard", False)
    assert (saved.music_volume, saved.ambience_volume, saved.touch_controls) == (60, 80, True)


def test_a_key_that_is_taken_over_leaves_its_old_action_with_one(desk, window, title):
    choose(desk, "Settings")
    choose(desk, "Keys for Hoops")
    choose(desk, "Shoot or steal")
    desk.tap("space")
    assert reloaded(window).bindings == {"hoops": {"shoot": ["SPACE"], "jump": ["MOUSE_LEFT"]}}
    assert window.screens[-1].note() == "Space was for Jump, which now has Left click."
    choose(desk, "Reset")
    assert reloaded(window).bindings == {}


def test_a_key_that_a_match_needs_is_refused_and_a_stored_clash_is_shown(desk, window, title):
    window.preferences.values.bindings = stored = {"hoops": {"jump": ["F3"]}}
    choose(desk, "Settings")
    choose(desk, "Keys for Hoops")
    assert window.screens[-1].note() == "F3 is for Jump, so it no longer shows an overlay."
    choose(desk, "Jump")
    desk.tap("Return")
    assert "Enter opens the chat" in window.screens[-1].note()
    assert stored == {"hoops": {"jump": ["F3"]}}
    window.unwind(1)
    choose(desk, "Play Hoops")
    desk.tap("Return", "F3")
    assert not window.screens[-1].presenter.overlays.shown


def test_both_people_at_one_keyboard_rebind_and_a_taken_key_is_swapped(desk, window, title):
    choose(desk, "Settings")
    choose(desk, "Keys for Hoops")
    choose(desk, "Two at one keyboard")
    choose(desk, "Right player: Jump")
    desk.tap("w")
    window.preferences.values = reloaded(window)
    window.unwind(1)
    choose(desk, "Play Hoops")
    desk.tap("Return", "Tab", "Return", "w")
    presenter = window.screens[-1].presenter
    assert (presenter.keys(0)["up"], presenter.keys(1)["jump"]) == (",", "W")
    assert [pad.pressed for pad in presenter._pads.values()] == [set(), {"jump"}]


def test_a_stored_setting_that_its_game_refuses_is_named(window):
    from games.app.menus.options import local_settings

    window.preferences.values.games = {"hoops": {"winning_score": 500, "shot_clock_seconds": 9}}
    settings = local_settings(window, HOOPS)
    assert (settings.winning_score, settings.shot_clock_seconds) == (11, 9)
    assert "'games.hoops.winning_score' is not used" in window.preferences.problem


def test_a_rebound_key_plays(desk, window, title):
    from systems import Position
    from systems.basketball.components import Player

    window.preferences.values.bindings = {"hoops": {"jump": ["J"]}}
    desk.tap("Return", "Return", "space")
    _, at = window.screens[-1].world.grid(Player, Position)
    assert at.xyz[0, 0, 2] == 0
    desk.tap("j")
    assert at.xyz[0, 0, 2] == 5


def test_a_long_list_follows_the_selection_and_its_pinned_row_stays(desk, window):
    from render.menus.menu import Item, Menu

    class Letters(Menu):
        bottom, pinned = 400, 1

        def items(self):
            return [Item(letter) for letter in "abcdefg"]

    window.push(menu := Letters(window))
    for key, places in (("Next", [1, 2, 3, 6]), ("Up", [1, 2, 3, 6]), ("Home", [0, 1, 2, 6])):
        desk.tap(key)
        assert menu._in_view(7) == places


@pytest.mark.parametrize(("seat", "beside"), [(0, 1), (3, 2)])
def test_tab_after_a_basket_seats_a_teammate_and_the_match_goes_on(desk, window, seat, beside):
    from games.app.local.together import DropInMatch
    from systems.basketball.components import Scoreboard

    window.push(match := DropInMatch(window, HOOPS, {seat: None}, 1))
    match.world.resource(Scoreboard).score[0] = (2, 0)
    for keys, seated in ((["Tab", "Right", "Return"], [seat, beside]), (["Tab"], [seat])):
        desk.tap(*keys)
        occupants = match.world.grid(HOOPS.input)[0].occupant[0]
        assert [n for n in range(4) if occupants[n] >= PERSON] == sorted(seated)
        assert (match.on_top, HOOPS.results(match.world).score[0].tolist()) == (True, [2, 0])
