import numpy as np
import pytest

from ecs import BOT, PERSON


def speeds(g, ticks, **controls):
    found = []
    for _ in range(ticks):
        g.step(**controls)
        found.append(float(np.hypot(*g.run[0, 0, :2])))
    return found


def test_running_speeds_up_toward_133(gym):
    found = speeds(gym(), 12, move_x=8)
    assert found[:3] == pytest.approx([80, 112, 124.8])
    assert found[-1] == pytest.approx(133.33, abs=0.01)


def test_diagonals_are_no_faster_and_half_a_stick_is_half_as_fast(gym):
    assert speeds(gym(), 12, move_x=8, move_y=-8)[-1] == pytest.approx(133.33, abs=0.01)
    assert speeds(gym(), 12, move_x=4)[-1] == pytest.approx(66.67, abs=0.01)


def test_in_the_air_control_is_weaker_and_speed_is_capped(gym):
    g = gym()
    g.step(jump=1)
    assert speeds(g, 2, move_x=8) == pytest.approx([12.8, 12.8 * 1.92])
    g = gym()
    g.step(10, move_x=8)
    assert max(speeds(g, 20, move_x=8, jump=1)) == pytest.approx(135)


def test_a_jump_moves_before_gravity_and_starts_only_from_standing(gym):
    g, heights = gym(), []
    for _ in range(25):
        g.step(jump=1)
        heights.append(g.feet[0, 0, 2])
    assert heights[:3] == pytest.approx([5, 9.6, 13.8])
    assert max(heights) == pytest.approx(33.8)


@pytest.mark.parametrize(
    ("move", "corner"), [((-8, -8), (-40, -100)), ((8, 8), (510, 100)), ((-8, 8), (-60, 100))]
)
def test_players_stay_on_a_floor_that_widens_toward_the_viewer(gym, move, corner):
    g = gym()
    g.step(220, move_x=move[0], move_y=move[1])
    assert g.feet[0, 0, :2] == pytest.approx(corner)


def test_players_running_head_on_never_pass_through_each_other(gym):
    g = gym(40)
    g.place(0, 150, 50)
    g.place(2, 200 + np.arange(40) / 6, 50)
    for _ in range(40):
        g.step(seat=[0, 2], move_x=[8, -8])
        assert (g.feet[:, 2, 0] - g.feet[:, 0, 0] > 7.99).all()


def test_players_on_one_spot_are_parted(gym):
    g = gym()
    g.place(1, 80, -14)
    g.step()
    assert np.linalg.norm(g.feet[0, 1] - g.feet[0, 0]) == pytest.approx(8)


def test_jumping_with_the_ball_ends_the_dribble_until_it_leaves(gym):
    g = gym()
    g.hand_ball(0)
    g.step(jump=1)
    g.step(30)
    g.place(1, 60, -14)
    g.step(10, seat=[0, 1], move_x=8, jump=[1, 0])
    assert g.feet[0, 0].tolist() == [80, -14, 0], "not even a shove moves them"
    assert g.ball_at[0, 2] == 3.5
    g.step(throw=1, move_x=8)
    assert g.feet[0, 0, 0] > 80


def test_switching_swaps_with_a_bot_two_ticks_later(gym):
    g = gym()
    g.occupants = [PERSON, BOT, PERSON + 1, BOT]
    g.step(switch=1)
    g.step()
    assert g.player.seat[0].tolist() == [0, 1, 2, 3]
    g.step(move_y=8)
    assert g.player.seat[0].tolist() == [3, 1, 2, 0]
    assert g.run[0, :, 1].tolist() == [0, 0, 0, 80]


def test_a_team_never_has_more_than_two_people(gym):
    g = gym()
    g.occupants = [PERSON, PERSON + 1, PERSON + 2, BOT]
    g.step(seat=[0, 1], switch=1)
    g.step(3)
    assert g.player.seat[0].tolist() == [3, 1, 2, 0]
