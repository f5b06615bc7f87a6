import numpy as np

from systems import clamp, dot


def test_clamp_takes_a_bound_for_each_row_and_keeps_the_type():
    clamped = clamp(np.array([-5, 0.5, 9], np.float32), -1, np.array([1, 1, 4], np.float32))
    assert (clamped.tolist(), clamped.dtype) == ([-1, 0.5, 4], np.float32)


def test_dot_pairs_the_last_axis():
    assert dot(np.arange(6).reshape(2, 3), np.array([1, 10, 100])).tolist() == [210, 543]
