from ecs import F32, U8, Bool, Component, Vec3, default
from games.hoops import HOOPS
from tests.games.app.test_menus import choose, reloaded


class Weather(Component):
    sky: U8 = default("light_rain", names=("sun", "light_rain"))
    night: Bool
    clouds: U8 = default(2, within=(1, 2))
    wind_speed: F32 = default(0.4)
    north: Vec3


def test_each_kind_of_setting_gets_a_row_that_turns_within_its_range(display):
    from games.app.menus.options import setting_items

    history = [Weather()]

    def rows():
        return setting_items(history[-1], history.append)

    assert [row.label for row in rows()] == ["Sky", "Night", "Clouds", "Wind speed"]
    assert [row.value for row in rows()] == ["Light rain", "Off", "2", "0.4"]
    for place in range(4):
        rows()[place].turn(1)
    assert [row.value for row in rows()] == ["Sun", "On", "2", "0.5"]


def test_match_options_are_kept_and_apply_to_the_next_match(desk, window):
    from games.app.title import TitleScreen

    window.preferences.values.games = {"hoops": {"gone": 1, "shot_clock_seconds": 0}}
    window.push(TitleScreen(window, [HOOPS]))
    desk.wait()
    for label in ("Match options", "Winning score", "Bot level", "Back", "Play Hoops", "Start"):
        choose(desk, label)
    assert window.screens[-1].world.resource(HOOPS.settings).winning_score == 12
    saved = reloaded(window)
    assert (saved.games, saved.bot_level) == ({"hoops": {"winning_score": 12}}, "hard")
