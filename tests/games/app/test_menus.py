import pytest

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
    desk.point(menu.x / 2, (menu.top + place * menu.row_height) / 2)
    desk.click()


def reloaded(window):
    from render.preferences import PreferenceFile

    return PreferenceFile(window.preferences.path).values


def test_enter_starts_a_match_and_the_pause_menu_leads_back(desk, window, title):
    desk.tap("Return")
    assert window.screens[-1].names == ["You", "Bot 2", "Bot 3", "Bot 4"]
    desk.tap("Escape")
    choose(desk, "Leave match")
    assert window.screens == [title]


def test_settings_are_remembered(desk, window, title):
    choose(desk, "Settings")
    desk.tap("Left", "Down", "Right", "Down", "Return")
    choose(desk, "On-screen controls")
    saved = reloaded(window)
    assert (saved.volume, saved.bot_level, saved.hints) == (60, "hard", False)
    assert saved.touch_controls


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
    assert window.screens[-1].note() == "F3 is for Jump, and also shows an overlay."
    choose(desk, "Jump")
    desk.tap("Return")
    assert "Enter opens the chat" in window.screens[-1].note()
    assert stored == {"hoops": {"jump": ["F3"]}}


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
    desk.tap("Return", "space")
    _, at = window.screens[-1].world.grid(Player, Position)
    assert at.xyz[0, 0, 2] == 0
    desk.tap("j")
    assert at.xyz[0, 0, 2] == 5


def test_a_long_list_is_paged_and_a_short_last_page_keeps_the_turner_selected(desk, window):
    from render.menus.menu import Item, Menu

    class Letters(Menu):
        def items(self):
            return self.paged([Item(letter) for letter in "abcde"], 3)

    window.push(menu := Letters(window))
    for labels in (["d", "e"], ["a", "b", "c"]):
        desk.tap("Right")
        assert [item.label for item in menu.items()] == ["Page", *labels]
