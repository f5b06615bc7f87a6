"""The moves of the Arcade style, each on a court where nobody else moves unless told to."""

import numpy as np
import pytest

from ecs import OneMatch
from games.hoops.constants import COURT, SHOOTING
from systems.basketball.components import COUNTDOWN, HELD, LOB, MAKE, NOBODY, PLAY, REBOUND
from systems.basketball.events import Blocked, Shot
from systems.basketball.shot import odds
from tests.games.hoops.conftest import HOOP, sprint_to


def shown(g, row=0):
    return odds(OneMatch.of(g.world, row), 0, COURT, SHOOTING)


def test_a_match_counts_down_with_each_team_in_its_half_and_then_tosses_the_ball(gym):
    g = gym(style="arcade")
    g.step(119, seat=[0, 2], move_x=[8, -8])
    assert (g.board.phase[0], g.feet[0, 0, 0], g.feet[0, 2, 0]) == (COUNTDOWN, 193, 257)
    g.step(30)
    g.place(0, *(g.ball_at[0, :2] + g.flight[0, :2] / 4))
    assert (g.board.phase[0], g.ball.holder[0]) == (PLAY, NOBODY)
    g.step(24, jump=1)
    assert (g.ball.holder[0], g.tally.rebounds.sum()) == (0, 0)


def test_a_jump_shot_is_better_the_nearer_to_the_top_it_leaves(court):
    g = court()
    losses = [shown(g).release]
    for _ in range(25):
        g.step(jump=1)
        losses.append(shown(g).release)
    assert losses[0] == losses[1] == losses[25] == 30
    assert [tick for tick, loss in enumerate(losses) if loss == 0] == [11, 12, 13, 14]
    assert losses[:12] == sorted(losses[:12], reverse=True)
    assert losses[14:] == sorted(losses[14:])


def test_a_jump_shot_rises_over_a_defender_who_stays_down(court):
    g = court(2)
    g.place(2, HOOP - 79, 0)
    g.step()
    assert shown(g).defenders == 30
    g.step(12, seat=[0, 2], jump=[[1, 0], [1, 1]])
    assert [shown(g, row).defenders for row in (0, 1)] == [19.5, 30]


def test_shots_drop_as_often_as_shown_and_blocked_ones_are_counted_apart(court):
    g = court(3000)
    g.place(2, HOOP - 85, 0)
    g.step()
    blocking = np.arange(3000) % 3 == 0
    g.step(12, seat=[0, 2], jump=np.column_stack([np.ones(3000), blocking]))
    chance = shown(g, 1).chance / 100
    g.step(shoot=1)
    assert len(g.world.events(Blocked)) == g.tally.blocks.sum() == 1000
    assert not g.tally.shots[blocking].any()
    assert g.tally.expected_made.sum() == pytest.approx(2000 * chance, rel=1e-4)
    g.step(70)
    assert g.tally.made.sum() / 2000 == pytest.approx(chance, abs=0.03)


def test_a_block_needs_the_timing_the_reach_and_the_front(court):
    late = np.arange(-14, 12)
    g = court(len(late) + 2)
    g.place(2, HOOP - np.array([*[88] * len(late), 80, 112]), 0)
    g.step()
    for tick in range(-14, 12):
        jumps = np.column_stack([np.full(len(late) + 2, tick == 0), np.r_[late, 0, 0] == tick])
        g.step(seat=[0, 2], jump=jumps)
    g.step(shoot=1)
    blocked = g.tally.blocks[:, 2] == 1
    assert late[blocked[:-2]].tolist() == list(range(-10, 9))
    assert not blocked[-2:].any()
    assert (g.ball.state[blocked] == REBOUND).all()


def test_a_pump_fake_keeps_the_dribble_and_a_defender_who_bites_cannot_block(court):
    g = court()
    g.place(2, HOOP - 88, 0)
    g.step(4, fake=1, move_x=-8)
    assert g.feet[0, 0].tolist() == [HOOP - 100, 0, 0]
    g.step(14, seat=2, jump=1)
    assert g.ball.dribbling[0]
    g.step(12, seat=[0, 2], jump=1)
    g.step(shoot=1)
    assert g.world.events(Shot).perfect.tolist() == [True]


def test_turbo_is_faster_until_the_bar_is_empty_and_refills_once_let_go(court):
    g = court(x=-30)
    g.step(20, move_x=8, turbo=1)
    assert g.run[0, 0, 0] == pytest.approx(193.3, abs=0.1)
    g.step(50, move_x=8, turbo=1)
    assert (g.run[0, 0, 0], g.player.turbo[0, 0]) == (pytest.approx(133.3, abs=0.1), 0)
    g.step(70)
    assert g.player.turbo[0, 0] == pytest.approx(0.5, abs=0.01)


def test_a_swipe_in_vain_slows_the_defender(court):
    g = court()
    g.step(seat=2, shoot=1)
    g.step(10, seat=2, move_x=8, jump=1)
    assert g.run[0, 2].tolist() == pytest.approx([66.7, 0, 0], abs=0.1)


@pytest.mark.parametrize("button", ["jump", "shoot"])
def test_a_leap_at_speed_near_the_rim_is_a_dunk(court, button):
    g = court(50)
    sprint_to(g, HOOP - 65)
    g.step(move_x=8, turbo=1, **{button: 1})
    g.step(23, shoot=1, throw=1)
    assert (g.board.score == (2, 0)).all()
    assert (g.tally.dunks[:, 0] == g.tally.expected_made[:, 0]).all()


def test_there_is_no_dunk_without_speed_or_through_a_defender_unless_hot(court):
    g = court(3)
    g.place(2, HOOP - 20, [80, 0, 0])
    g.player.streak[2, 0] = 3
    g.step(9, move_x=8, turbo=[0, 1, 1])
    g.step(move_x=8, jump=1)
    assert (g.player.soaring[:, 0] > 0).tolist() == [False, False, True]


@pytest.mark.parametrize(("style", "catchers"), [("arcade", [0, 2, 2]), ("classic", [0, 0, 0])])
def test_the_defence_boxes_out_a_shooter_who_hops_under_the_miss(gym, style, catchers):
    """A defender stands far off, or 15 from a falling ball. In the last match the shooter jumps."""
    g = gym(3, style=style)
    g.board.phase[:] = PLAY
    g.place(0, 400, 0)
    g.place(2, 400, [80, 15, 15])
    g.ball.state[:], g.ball.thrower[:], g.ball.age[:] = REBOUND, 0, 40
    g.ball_at[:], g.flight[:] = (400, 0, 45), (0, 0, -1)
    g.step(40, jump=[0, 0, 1])
    assert g.ball.holder.tolist() == catchers


def test_a_dunk_is_blocked_at_the_rim_by_a_timed_jump(court):
    g = court(3)
    g.place(2, HOOP - 9, 17)
    sprint_to(g, HOOP - 65)
    g.step(move_x=8, turbo=1, jump=1)
    g.place(2, HOOP - 9, 9)
    for tick in range(24):
        g.step(seat=2, jump=np.array([-1, 8, 18]) == tick)
    assert g.tally.blocks[:, 2].tolist() == [0, 1, 0]
    assert g.board.score[:, 0].tolist() == [2, 0, 2]


def test_a_pass_to_a_soaring_teammate_is_an_alley_oop_whenever_and_wherever_it_is_aimed(court):
    g = court(40, x=HOOP - 180)
    g.place(1, HOOP - 100, 20)
    sprint_to(g, HOOP - 65, seat=1)
    g.step(seat=1, move_x=8, turbo=1, jump=1)
    for tick in range(39):
        g.step(throw=np.arange(40) == tick, aim_x=-31)
        assert g.ball.state[tick] == LOB
    g.step(30)
    assert (g.tally.alley_oops[:39, 1] == 1).all()
    assert (g.ball.state[39], g.feet[39, 1, 2]) == (HELD, 0), "with no lob, they come down"


def test_a_defender_in_the_lane_keeps_a_cutter_from_soaring_too(court):
    g = court(2, x=HOOP - 180)
    g.place(1, HOOP - 100, 0)
    g.place(2, HOOP - 20, [80, 0])
    sprint_to(g, HOOP - 65, seat=1)
    g.step(seat=1, move_x=8, turbo=1, jump=1)
    assert (g.player.soaring[:, 1] > 0).tolist() == [True, False]


def test_a_shot_straight_off_a_pass_is_better_but_not_off_a_hand_off(court):
    g = court(2)
    g.place(1, HOOP - 100, [90, 20])
    g.hand_ball(1)
    g.step(seat=1, throw=1, aim_y=-31)
    g.step(12)
    assert [shown(g, row).catch for row in (0, 1)] == [18, 0]
    g.step(44)
    assert shown(g).catch == 0


def test_three_in_a_row_is_hot_until_a_miss(court):
    g = court()
    for _ in range(3):
        assert shown(g).streak == 0
        sprint_to(g, HOOP - 65)
        g.step(move_x=8, turbo=1, shoot=1)
        g.step(104)
        g.place(0, HOOP - 100, 0)
        g.hand_ball(0)
    g.step(70, move_x=-8, turbo=1)
    assert (shown(g).streak, g.player.turbo[0, 0]) == (15, 1)
    g.step(shoot=1)
    assert g.ball.state[0] != MAKE
    g.step(80)
    assert g.player.streak[0, 0] == 0


def test_classic_has_none_of_it(gym):
    g = gym()
    g.place(0, HOOP - 100, 0)
    g.hand_ball(0)
    g.step(12, move_x=8, turbo=1, fake=1)
    assert g.run[0, 0, 0] == pytest.approx(133.3, abs=0.1)
    g.step(move_x=8, turbo=1, jump=1)
    assert (g.player.soaring[0, 0], shown(g).release) == (0, 0)
