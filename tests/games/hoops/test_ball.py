import numpy as np
import pytest

from systems.basketball.components import LOOSE, NOBODY, PASS
from systems.basketball.events import ClockRanOut, WentOut


@pytest.mark.parametrize(
    ("aim", "offset"), [((0, 0), (12, 0)), ((0, -31), (0, -6)), ((-3, 4), (-7.2, 4.8))]
)
def test_a_held_ball_sits_on_the_side_of_the_aim(gym, aim, offset):
    g = gym()
    g.hand_ball(0, aim_x=aim[0], aim_y=aim[1])
    assert g.ball_at[0, :2] - g.feet[0, 0, :2] == pytest.approx(offset, abs=1e-4)


def test_the_dribble_starts_at_3_6_and_bounces_at_2_5(gym):
    g = gym()
    g.hand_ball(0)
    heights = [g.ball_at[0, 2]]
    for _ in range(12):
        g.step()
        heights.append(g.ball_at[0, 2])
    assert heights[:4] == pytest.approx([3.6, 3.6, 3.45, 3.15])
    assert heights[8:11] == pytest.approx([0, 2.5, 4.85])


def test_the_ball_spins_with_its_speed_and_backward_going_left(gym):
    g = gym(2)
    g.ball_at[:, 2], g.flight[:, 0] = 30, [100, -100]
    g.step(2)
    assert g.ball.spin == pytest.approx([0.2, -0.2])


def test_a_loose_ball_goes_to_the_nearest_player_within_8(gym):
    g = gym(3)
    g.place(0, [216.9, 218, 218], 0)
    g.place(3, [300, 300, 231], 0)
    g.step()
    assert g.ball.holder.tolist() == [NOBODY, 0, 3]


def test_a_loose_ball_is_not_taken_above_the_floor(gym):
    g = gym()
    g.place(0, 222, 0)
    g.ball_at[:, 2] = 6
    g.step(5)
    assert g.ball.holder == NOBODY


def test_a_tie_for_the_ball_favours_neither_team(gym):
    g = gym(1000)
    g.place(0, 219, 0)
    g.place(2, 231, 0)
    g.step()
    assert set(g.ball.holder) == {0, 2}
    assert 450 < (g.ball.holder == 0).sum() < 550


def test_a_loose_ball_loses_energy_and_settles(gym):
    g = gym()
    g.ball_at[0], g.flight[0] = (200, 60, 30), (30, 0, 0)
    g.step(300)
    assert g.ball_at[0, 2] == 0
    assert not g.flight[0].any()


def test_a_ball_that_lands_off_the_floor_restarts_at_centre(gym):
    g = gym()
    g.ball_at[0], g.flight[0] = (200, 120, 0.5), (0, 0, -1)
    g.step()
    assert len(g.world.events(WentOut)) == 1
    assert (g.ball_at[0].tolist(), g.ball.state[0]) == ([225, 0, 0], LOOSE)


def test_a_well_aimed_pass_within_150_is_caught(gym):
    chance = np.random.default_rng(0)
    g = gym(500)
    turn, distance = chance.uniform(-0.6, 0.6, 500), chance.uniform(9, 150, 500)
    g.place(0, 100, 0)
    g.place(1, 100 + distance * np.cos(turn), distance * np.sin(turn))
    g.hand_ball(0)
    g.step(throw=1, aim_x=np.rint(31 * np.cos(turn)), aim_y=np.rint(31 * np.sin(turn)))
    g.step(22)
    assert (g.ball.holder == 1).all()


def test_an_opponent_in_the_way_intercepts(gym):
    g = gym()
    g.place(2, 130, -14)
    g.hand_ball(0)
    g.step(throw=1, aim_x=31)
    assert g.ball.state == PASS
    g.step(8)
    assert (g.ball.holder[0], g.tally.steals[0, 2], g.board.possession[0]) == (2, 1, 1)


def test_the_passer_waits_20_ticks(gym):
    g = gym()
    g.hand_ball(0)
    g.step(throw=1)
    waited = 1
    while g.ball.holder[0] == NOBODY:
        g.place(0, *g.ball_at[0, :2])
        g.step()
        waited += 1
    assert waited == 20


def guarded(gym, matches, gap=20):
    g = gym(matches)
    g.place(2, 80 + gap, -14)
    g.hand_ball(0)
    g.step(20)
    return g


def test_a_swipe_succeeds_by_a_roll_and_has_a_cooldown(gym):
    g = guarded(gym, 1000)
    g.step(seat=2, shoot=1)
    stolen = (g.ball.holder == 2).sum()
    assert 255 < stolen < 345
    g.step(29, seat=2, shoot=g.ball.holder != 2)
    assert (g.ball.holder == 2).sum() == stolen


def test_a_swipe_out_of_reach_or_only_predicted_fails(gym):
    far, predicted = guarded(gym, 100, gap=26), guarded(gym, 100)
    predicted.stamped = False
    for g in (far, predicted):
        g.step(seat=2, shoot=1)
        assert (g.ball.holder == 0).all()


def test_the_shot_clock_runs_through_passes_and_hands_the_ball_over_at_14_seconds(gym):
    g = gym()
    g.hand_ball(0)
    g.step(throw=1, aim_y=31)
    g.step(557)
    assert g.ball.holder == 1
    g.step()
    assert len(g.world.events(ClockRanOut)) == 1
    assert (g.ball.holder[0], g.board.shot_clock[0]) == (3, 0)
