"""Hoops in a real window, played with real keys and buttons."""

from types import SimpleNamespace

import numpy as np
import pytest

from ecs import Match
from games.hoops import HOOPS
from systems import Position
from systems.basketball.components import PASS, Ball, Player, Scoreboard, Tally


@pytest.fixture
def match(window, desk):
    """A match in which the bots stand still."""
    from dataclasses import replace

    from games.app.local.match import LocalMatch

    screen = LocalMatch(
        window,
        replace(HOOPS, bots=None),
        {0: None},
        seed=1,
        settings=HOOPS.settings(style="classic"),
    )
    window.push(screen)
    desk.wait()
    return screen


def feet(match, who=0):
    return match.world.grid(Player, Position)[1].xyz[0, who]


def ball(match):
    return match.world.per_match(Ball)[0]


def tick(match):
    return int(match.world.per_match(Match)[0].tick[0])


def hold(desk, key, condition):
    desk.xdotool("keydown", key)
    desk.until(condition)
    desk.xdotool("keyup", key)
    desk.wait(4)


def fetch_ball(desk, match):
    hold(desk, "s", lambda: feet(match)[1] > -4)
    hold(desk, "d", lambda: ball(match).holder[0] == 0)


def test_a_player_picks_the_ball_up_shoots_and_scores(desk, match):
    fetch_ball(desk, match)
    desk.point(610, 233)
    hold(desk, "Up", lambda: feet(match)[1] < -28)
    hold(desk, "Right", lambda: feet(match)[0] > 436)
    desk.click()
    (board,) = match.world.per_match(Scoreboard)
    desk.until(lambda: board.score.any())
    assert board.score[0].tolist() == [2, 0]


def test_a_right_click_near_the_teammate_passes_to_them(desk, match):
    fetch_ball(desk, match)
    desk.point(163, 228)
    desk.click(3)
    assert ball(match).state[0] == PASS
    desk.until(lambda: ball(match).holder[0] == 1, frames=30)


def test_a_click_between_two_ticks_acts_once(desk, match):
    fetch_ball(desk, match)
    desk.xdotool("click", "--delay", 0, 1)
    desk.wait(3, seconds=0.001)
    desk.wait(1, seconds=0.2)
    player, tally = match.world.grid(Player, Tally)
    assert tally.shots[0, 0] == 1
    assert player.swipe_wait[0, 0] == 0, "the click was taken again, as a swipe"


def test_a_long_stall_does_not_fast_forward(desk, match):
    before = tick(match)
    desk.wait(1, seconds=3600)
    assert tick(match) - before == 10


def test_escape_pauses_and_resumes(desk, match):
    desk.tap("Escape")
    paused = tick(match)
    desk.wait(5)
    assert tick(match) == paused
    desk.tap("Escape")
    assert tick(match) > paused


@pytest.mark.parametrize("event", ["on_deactivate", "on_hide"])
def test_going_away_pauses_and_lets_go_of_the_keys(desk, window, match, event):
    desk.xdotool("keydown", "d")
    desk.wait(2)
    getattr(window, event)()
    desk.wait(2)
    assert not match.on_top
    window.on_show()
    desk.tap("Return")
    desk.wait(12)
    stopped = feet(match)[0]
    desk.wait(3)
    desk.xdotool("keyup", "d")
    assert feet(match)[0] == stopped


def test_a_flicker_of_the_focus_does_not_pause(desk, window, match):
    window.on_deactivate()
    window.on_activate()
    desk.wait()
    assert match.on_top


def test_the_result_offers_a_rematch_on_the_same_team(desk, window, match):
    desk.tap("t")
    desk.wait(3)
    (board,) = match.world.per_match(Scoreboard)
    board.score[0], board.phase[0], board.phase_left[0] = (4, 11), 2, 400
    desk.wait(10, seconds=0.25)
    assert window.screens[-1]._summary.headline == "Tides win 11-4"
    desk.wait(3, seconds=0.25)
    desk.tap("Return")
    assert match.on_top
    assert not match.world.per_match(Scoreboard)[0].score.any()
    assert list(match.presenter.players) == [2]


def test_the_on_screen_stick_and_buttons_work_through_the_pointer(desk, window, match):
    window.preferences.values.touch_controls = True
    desk.wait()
    desk.point(92, 302)
    desk.xdotool("mousedown", 1)
    desk.wait(8)
    desk.xdotool("mouseup", 1)
    assert feet(match)[0] > 95
    assert match.world.grid(Player)[0].swipe_wait[0, 0] == 0, "the touch counted as a shot too"
    desk.point(602, 268)
    desk.click()
    assert feet(match)[2] > 0
    assert [*match.presenter._touch._places] == ["", "shoot", "throw", "jump", "switch"]


def plug_in(window, name):
    from pyglet.event import EventDispatcher

    class FakeController(EventDispatcher):
        def open(self): ...

    for event in ("on_button_press", "on_button_release", "on_stick_motion"):
        FakeController.register_event_type(event)
    controller = FakeController()
    controller.name = name
    window.devices.plug_in(controller)
    return controller


def test_three_people_share_the_machine_and_a_bot_takes_over_an_unplugged_pad(desk, window):
    from games.app.local.together import TogetherMenu

    first, second = plug_in(window, "First"), plug_in(window, "Second")
    window.push(TogetherMenu(window, HOOPS))
    desk.wait()
    for _ in range(4):  # Start, and then each person's character.
        first.dispatch_event("on_button_press", first, "a")
        first.dispatch_event("on_button_release", first, "a")
    match = window.screens[-1]
    assert match.names == ["P1", "P2", "P3", "Bot 4"]
    first.dispatch_event("on_stick_motion", first, "leftstick", SimpleNamespace(x=0.0, y=-0.6))
    second.dispatch_event("on_stick_motion", second, "leftstick", SimpleNamespace(x=-1.0, y=0.0))
    desk.wait(10)
    assert feet(match, 0).tolist() == [80, -14, 0]
    assert feet(match, 1)[2] == 0, "the button that started the match also jumped"
    assert feet(match, 1)[1] - 14 == pytest.approx((370 - feet(match, 2)[0]) / 2, rel=0.01)
    window.devices.unplug(second)
    desk.wait()
    assert not match.on_top
    assert match.names[2] == "Bot 3"


@pytest.mark.parametrize("size", [(640, 360), (400, 800), (1300, 300)])
def test_the_whole_floor_shows_at_any_window_size(desk, window, match, size):
    desk.xdotool("windowsize", "--sync", desk.id, *size)
    picture = desk.picture().astype(int)
    assert picture.shape[:2] == size[::-1]
    wood = (picture[..., 0] > 190) & (picture[..., 0] - picture[..., 2] > 60)
    wood &= picture[..., 1] > 140
    columns = np.flatnonzero(wood.sum(axis=0) > 8)
    assert 0 < columns.min() < columns.max() < size[0] - 1
    assert columns.min() + columns.max() == pytest.approx(size[0], abs=6)


def test_a_whole_bot_match_is_drawn_and_sounded(window, desk):
    from games.app.local.match import LocalMatch

    watched = LocalMatch(window, HOOPS, {}, seed=3)
    window.push(watched)
    heard = set()
    play = window.speaker.play
    window.speaker.play = lambda sound, *a, **k: heard.add(sound) or play(sound, *a, **k)
    for frame in range(2000):
        if watched.seed != 3:
            break
        watched.advance(0.25)
        if frame % 8 == 0:
            desk.wait()
    assert watched.seed == 4, "the bots go on to a rematch"
    assert {"swish", "rim", "cheer", "roar", "buzzer"} <= {
        getattr(s, "__name__", "") for s in heard
    }
