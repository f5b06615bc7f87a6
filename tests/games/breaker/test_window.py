"""Breaker in a real window, played with real keys and a real mouse."""

import numpy as np
import pytest

from games.breaker import BREAKER
from games.breaker.components import Cleared, Paddle, Progress, Strayed
from systems import Position
from systems.collision import Hit, OverlapBegin

UNIT = 180 / (10 * np.tan(np.pi / 6))
"""Pixels to a unit on the plane, in the tests' window of 640 by 360."""


@pytest.fixture
def match(window, desk):
    from games.app.local.match import LocalMatch

    screen = LocalMatch(window, BREAKER, {0: None}, seed=1)
    window.push(screen)
    desk.wait()
    desk.point(320, 200)
    desk.wait(8)
    return screen


def paddle_x(match):
    return match.world.per_match(Paddle, Position)[1].xyz[0, 0]


def progress(match):
    return match.world.per_match(Progress)[0]


def test_the_mouse_and_the_keys_take_over_from_each_other(desk, match):
    desk.point(320 + 4 * UNIT, 100)
    desk.wait(6)
    assert paddle_x(match) == pytest.approx(4, abs=0.05)
    desk.xdotool("keydown", "Left")
    desk.until(lambda: paddle_x(match) < 1)
    desk.xdotool("keyup", "Left")
    desk.wait(8)
    assert paddle_x(match) < 1, "a mouse that lies still does not pull the paddle back"
    desk.point(5, 100)
    desk.wait(10)
    assert paddle_x(match) == pytest.approx(-7)


def test_the_on_screen_stick_moves_the_paddle(window, desk, match):
    window.preferences.values.touch_controls = True
    desk.wait()
    desk.point(88, 302)
    desk.xdotool("mousedown", 1)
    desk.wait(8)
    desk.xdotool("mouseup", 1)
    assert paddle_x(match) > 1
    assert progress(match).wait > 0, "a touch on the stick is no serve"


def test_a_gamepads_stick_gives_part_of_a_push(table):
    from render import Pad

    controls = BREAKER.view().controls(table.world, 0, Pad(move=(-0.5, 0.8)))
    assert (controls.stick, controls.pointing) == (-8, 0)


def test_space_serves_at_once(desk, match):
    assert progress(match).wait > 60
    desk.tap("space")
    assert progress(match).wait == 0


def test_the_picture_shows_the_bricks_the_ball_and_the_hint(desk, match):
    desk.wait(5, seconds=0.2)
    picture = desk.picture().astype(int)

    def at(x, y, z=0):
        unit = UNIT * 10 / (10 - z)
        return picture[int(180 - y * unit), int(320 + x * unit)]

    assert at(0, 2.7, 0.5) == pytest.approx([0xFF, 0xD4, 0x79], abs=16)
    assert at(0, -1.5, 0.2) == pytest.approx([0x7F, 0xD1, 0xFF], abs=30)
    assert at(1.95, 1.71).tolist() == [255, 255, 255]
    assert at(0, -4.9).tolist() == [0x0B, 0x0F, 0x16], "the floor is not drawn"


def test_a_lost_game_ends_in_its_summary(window, desk, match):
    progress(match).lives = 1
    desk.point(5, 100)
    for _ in range(80):
        desk.wait(seconds=0.25)
        if window.screens[-1] is not match:
            break
    summary = match.presenter.summary(match.world, match.names)
    assert window.screens[-1] is not match
    assert summary.headline == "Game over on level 1"
    assert summary.rows[0][1][:3] == ["You", str(progress(match).score[0]), "0/6"]


class Listener:
    def __init__(self):
        self.sounds = []

    def play(self, sound, loudness=1):
        self.sounds.append(sound())


@pytest.mark.parametrize(
    ("terms", "at", "velocity", "event", "names"),
    [
        ({}, (7.5, 0, 0), (6, 0, 0), Hit, ["wall"]),
        ({}, (0, -3, 0), (0, -6, 0), Hit, ["paddle"]),
        ({}, (0, 1, 0), (0, 6, 0), Cleared, ["brick", "cleared"]),
        ({"first_level": 6}, (0, 0, 0), (0, 6, 0), Cleared, ["brick", "won"]),
        ({}, (0, 0, 0), (0, 0, 9), Strayed, ["left"]),
        ({}, (5, -4, 0), (0, -6, 0), OverlapBegin, ["miss"]),
        ({"lives": 1}, (5, -4, 0), (0, -6, 0), OverlapBegin, ["miss", "lost"]),
    ],
)
def test_whatever_happens_is_heard(new_table, terms, at, velocity, event, names):
    table, view, listener = new_table(**terms), BREAKER.view(), Listener()
    table.progress.bricks_left = 1
    table.throw(at, velocity)
    table.until(event)
    cues = view.cues(table.world)
    for cue in cues:
        view.react(cue, listener)
    assert [cue.name for cue in cues] == names
    assert [0.1 < np.abs(sound).max() <= 1 for sound in listener.sounds] == [True] * len(names)
