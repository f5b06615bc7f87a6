import numpy as np
import pytest

from render.drawing.interpolation import PoseInterpolator, TickClock


@pytest.mark.parametrize("frame_rate", [24, 60, 144])
def test_ticks_come_at_the_same_rate_whatever_the_frames(frame_rate):
    clock = TickClock(40)
    ticks = sum(clock.advance(1 / frame_rate) for _ in range(frame_rate * 10))
    assert ticks + clock.fraction == pytest.approx(400)


def test_a_move_is_slid_and_a_placement_is_not():
    poses = PoseInterpolator(np.zeros((2, 2)), leap=10)
    poses.push([[4, 0], [50, 1]])
    assert poses.at(0.25, 0).tolist() == [[1, 0], [50, 1]]


def test_a_correction_is_hidden_at_first_and_then_fades():
    poses = PoseInterpolator([[0.0]], leap=10)
    poses.push([[2.0]])
    poses.amend([[6.0]])
    assert poses.at(0.5, 0) == [[1]]
    assert poses.at(0.5, 1) == pytest.approx(5, abs=1e-3)
