import numpy as np
import pytest

from ecs import EcsError
from render import Frame, Pose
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


def test_a_player_keeps_sliding_while_bullets_come_and_go():
    poses = PoseInterpolator(Pose([7], [[0]]), leap=100)
    poses.push([Pose([9], [[50]]), Pose([7], [[10]])])
    assert poses.at(0.5, 0).tolist() == [[50], [5]]
    poses.push(Pose([7, 10], [[20], [80]]))
    assert poses.at(0.5, 0).tolist() == [[15], [80]]
    assert poses.keys.tolist() == [7, 10]


def test_a_correction_stays_hidden_while_bullets_come_and_go():
    poses = PoseInterpolator(Pose([7], [[0]]), leap=100)
    poses.push(Pose([7], [[2]]))
    poses.amend(Pose([3, 7], [[50], [6]]))
    assert poses.at(0.5, 0).tolist() == [[50], [1]]
    poses.push(Pose([7], [[8]]))
    assert poses.at(0.5, 0).tolist() == [[3]]


def test_everything_may_go_and_come_back():
    poses = PoseInterpolator([], leap=100)
    for pose in (Pose([1], [[4, 4]]), [], Pose([], np.zeros((0, 2))), Pose([1], [[8, 8]])):
        poses.push(pose)
    assert poses.at(0, 0).tolist() == [[8, 8]]


def test_an_angle_turns_the_short_way_and_is_no_leap():
    poses = PoseInterpolator(Pose([1], [[0]], [3.0]), leap=0.1)
    poses.push(Pose([1], [[0.1]], [-3.0]))
    assert poses.at(0.5, 0)[0] == pytest.approx([0.05, -np.pi])
    poses.amend(Pose([1], [[0.1]], [3.1]))
    assert [np.cos(poses.at(0.5, 0.02)[0, 1]) for _ in range(20)] == pytest.approx(
        [-1] * 20, abs=0.03
    )


def test_a_bare_array_that_changes_length_starts_afresh():
    poses = PoseInterpolator(np.zeros((1, 1)), leap=100)
    poses.push(np.array([[10], [50]]))
    assert poses.at(0.5, 0).tolist() == [[10], [50]]


@pytest.mark.parametrize(
    ("pose", "cause"),
    [
        (Pose([4, 4], [[0], [1]]), "the key 4 twice"),
        (Pose([1, 2], [[0]]), r"keys have the shape \(2,\), its coordinates \(1, 1\)"),
        (Pose([1], [[0]], [1, 2]), r"its angles \(2,\)"),
        ([Pose([1], [[0, 0]]), Pose([2], [[0]], [0])], "equally many"),
    ],
)
def test_a_mistaken_pose_is_refused(pose, cause):
    with pytest.raises(EcsError, match=cause):
        PoseInterpolator(pose, leap=1)


def test_a_frame_finds_rows_by_key():
    frame = Frame(None, np.array([[1.0], [2.0], [3.0]]), 0, [], {}, keys=np.array([30, 10, 20]))
    assert frame.pose_of(10).tolist() == [2]
    assert frame.pose_of(np.array([20, 30])).tolist() == [[3], [1]]
    for missing in (15, [10, 99]):
        with pytest.raises(EcsError, match=r"no key (15|99)"):
            frame.pose_of(missing)
