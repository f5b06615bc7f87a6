"""What a view is told: the pointer in its own units, and where the engine's labels are."""

from dataclasses import dataclass, field, replace

import numpy as np
import pytest

from games.hoops import HOOPS
from net import Server
from tests.games.app.test_online import enter


@pytest.fixture
def view(window):
    """A view that draws nothing, in units of its own and then in a HUD's."""
    from render import View, theme

    @dataclass(frozen=True)
    class Blank(View):
        frames: list = field(default_factory=list)
        pads: list = field(default_factory=list)
        actions = HOOPS.view().actions

        def controls(self, world, seat, pad):
            self.pads.append(pad)
            return HOOPS.input()

        def draw(self, canvas, frame):
            canvas.show(1000, 2000, 1064, 2036)
            canvas.show(*theme.PAGE)
            self.frames.append(frame)

    return Blank()


def play(window, view):
    from games.app.local.match import LocalMatch

    window.push(LocalMatch(window, replace(HOOPS, view=lambda: view), {0: None}, seed=1))


def outside_the_labels(picture, frame):
    assert picture.any()
    picture = picture.copy()
    for left, top, right, bottom in np.round(frame.labels).astype(int):
        picture[top:bottom, left:right] = 0
    return picture


def test_controls_get_the_pointer_in_the_units_of_the_first_show(window, desk, view):
    play(window, view)
    desk.point(100, 250)
    desk.wait(2)
    assert view.pads[-1].cursor == pytest.approx((1010, 2025), abs=0.11)


@pytest.mark.parametrize("touch", [False, True])
def test_the_engine_writes_only_where_the_frame_says(window, desk, view, touch):
    window.preferences.values.touch_controls = touch
    play(window, view)
    assert not outside_the_labels(desk.picture(), view.frames[-1]).any()


@pytest.mark.parametrize("directions", [(), ("left", "right")])
def test_only_a_view_with_directions_has_a_hint_and_a_stick_to_move(window, desk, view, directions):
    type(view).directions = directions
    window.preferences.values.touch_controls = True
    play(window, view)
    (hints,) = window.screens[-1].presenter._prompts()
    assert ("Move" in [label for _, label in hints]) == bool(directions)
    assert desk.picture()[270:330, 30:90].any() == bool(directions)


def test_online_the_room_the_chat_and_the_connection_are_among_the_labels(window, desk, view):
    from render import theme

    with Server([HOOPS], hosts=["127.0.0.1"], port=0, password="sesame").start() as server:
        enter(window, desk, server)
        match = window.screens[-1]
        match.presenter.view = view
        match._chat._add("W" * 20, "A long line of chat. " * 9)
        assert not outside_the_labels(desk.picture(), view.frames[-1]).any()
    window.canvas.show(*theme.PAGE)
    assert view.frames[-1].uncovered(window.canvas) == (0, 109, 1280, 684)
