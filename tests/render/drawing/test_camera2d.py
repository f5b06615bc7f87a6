import numpy as np
import pytest

from render import Camera2D


def centre(canvas):
    left, top, right, bottom = canvas.bounds
    return (left + right) / 2, (top + bottom) / 2


@pytest.fixture
def canvas(window):
    window.canvas.begin(640, 360)
    return window.canvas


@pytest.mark.parametrize("frames", [3, 60])
def test_it_starts_on_its_goal_and_then_eases_alike_at_any_frame_rate(canvas, frames):
    camera = Camera2D(320, 180, lag=0.5)
    camera.follow(1000, 1000)
    camera.show(canvas, 0)
    assert canvas.bounds == (840, 910, 1160, 1090)
    camera.follow(1100, 1000, zoom=2)
    for _ in range(frames):
        camera.show(canvas, 0.5 / frames)
    assert centre(canvas) == pytest.approx((1063.2, 1000), abs=0.2)
    assert canvas.scale == pytest.approx(2 * 1.632, abs=0.01)
    assert canvas.bounds.left * canvas.scale == pytest.approx(
        round(canvas.bounds.left * canvas.scale)
    )


def test_it_stops_at_the_edge_and_centres_what_is_too_small(canvas):
    camera = Camera2D(320, 180, within=(0, 0, 1000, 100))
    camera.follow(990, 0)
    camera.show(canvas, 0)
    assert canvas.bounds == (680, -40, 1000, 140)


def test_a_shake_keeps_within_its_amount_and_settles(canvas):
    camera, seen = Camera2D(320, 180), []
    camera.shake(10)
    for _ in range(60):
        camera.show(canvas, 1 / 60)
        seen.append(centre(canvas))
    assert 5 < np.abs(np.subtract(seen, (160, 90))).max() <= 10
    assert seen[-1] == (160, 90)
