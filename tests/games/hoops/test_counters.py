"""Arcade's answer to each play, and the price of each answer."""

import numpy as np
import pytest

from ecs import OneMatch
from games.hoops.constants import COURT, SHOOTING, SHOVING, SLAMMING, STEALING
from systems.basketball import events
from systems.basketball.arcade.slams import dunk_chance
from systems.basketball.components import (
    ARCADE,
    BY_DUNK,
    BY_THREE,
    BY_TWO,
    LOOSE,
    REBOUND,
    Action,
    DunkStyle,
    Intent,
)
from systems.basketball.shot import odds
from tests.games.hoops.conftest import HOOP, sprint_to

MANY = 1000


def shove(g, **holders):
    """Player 2 shoves at once, and stays beside player 0, who does as told, until it lands."""
    for tick in range(SHOVING.wind_up_ticks + 1):
        g.place(2, g.feet[:, 0, 0], 12)
        both = {name: np.column_stack([value, 0 * value]) for name, value in holders.items()}
        both["turbo"] = np.column_stack([holders.get("turbo", 0), holders.get("turbo", 0) | 1])
        g.step(seat=[0, 2], shoot=[0, tick == 0], **both)


@pytest.mark.parametrize(
    ("seat", "buttons", "meaning"),
    [
        (0, "shoot throw fake", Action.SHOOT),
        (0, "jump throw fake", Action.JUMP | Action.PASS),
        (0, "fake", Action.FAKE),
        (0, "fake turbo", Action.SLIP),
        (1, "shoot throw turbo", Action.SWIPE | Action.CALL),
        (2, "shoot", Action.SWIPE),
        (2, "shoot turbo", Action.SHOVE),
    ],
)
def test_what_presses_mean(court, seat, buttons, meaning):
    g = court()
    g.step(seat=seat, **dict.fromkeys(buttons.split(), 1))
    assert g.world.grid(Intent)[0].action[0, seat] == meaning


def test_with_too_little_turbo_a_shove_is_a_swipe_and_a_spin_is_a_fake(court):
    g = court()
    g.player.turbo[:] = 0.1
    g.step(seat=[0, 2], turbo=1, fake=1, shoot=[0, 1])
    assert g.world.grid(Intent)[0].action[0, [0, 2]].tolist() == [Action.FAKE, Action.SWIPE]


@pytest.mark.parametrize(("sprints", "power"), [(0, 0), (1, 0), (0, 4)])
def test_a_shove_floors_a_sprinter_or_the_weaker_more_often_or_else_unbalances(
    court, sprints, power
):
    g = court(MANY, x=200)
    g.player.power[:, 2] = power
    shove(g, move_x=np.array(8), turbo=np.array(sprints))
    floored = g.player.down[:, 0] > 0
    chance = SHOVING.chance + sprints * SHOVING.sprint_chance + power * SHOVING.chance_per_power
    assert floored.mean() == pytest.approx(chance, abs=0.04)
    assert (floored == (g.ball.state == LOOSE)).all()
    assert (floored == (g.player.off_balance[:, 2] == 0)).all()
    assert (floored == g.tally.shoves[:, 2]).all()
    assert (g.player.turbo[:, 2] <= 1 - SHOVING.turbo_cost + 1e-6).all()


def test_a_floored_player_lies_still_and_leaves_the_ball(court):
    g = court(20)
    shove(g)
    floored = g.player.down[:, 0] > 0
    g.place(2, 100, 80)
    g.step(SHOVING.down_ticks - 1, move_x=8, jump=1)
    assert floored.any()
    assert (g.feet[floored, 0] == (HOOP - 100, 0, 0)).all()
    assert (g.ball.holder[floored] != 0).all()


def test_a_spin_slips_a_shove_and_floors_the_shover(court):
    g = court(50)
    shove(g, turbo=np.array(1), fake=np.array(1))
    assert g.world.events(events.Slipped).shover.tolist() == [2] * 50
    assert (g.ball.holder == 0).all()
    assert (g.player.down[:, 2] == SHOVING.down_ticks).all()


def test_a_spin_turns_a_defender_who_is_close_and_leaves_the_lane_open(court):
    g = court(2, x=HOOP - 105)
    g.place(2, HOOP - np.array([90, 82]), 0)
    g.step(turbo=1, fake=1)
    assert g.player.off_balance[:, 2].tolist() == [SHOVING.turn_ticks, 0]
    g.place(2, HOOP - 30, 0)
    g.step(SHOVING.slip_ticks + 4, move_x=8, turbo=1)
    g.step(move_x=8, turbo=1, jump=1)
    assert (g.player.soaring[:, 0] > 0).tolist() == [True, False]


def test_a_defender_who_closes_in_after_the_take_off_is_too_late(court):
    g = court(2)
    g.place(2, HOOP - np.array([88, 60]), 0)
    g.step()
    g.step(seat=[0, 2], jump=1)
    g.place(2, HOOP - 88, 0)
    g.step(11)
    assert odds(OneMatch.of(g.world, 1), 0, COURT, SHOOTING).defenders == 0
    g.step(shoot=1)
    assert g.tally.blocks[:, 2].tolist() == [1, 0]


def test_defenders_count_as_nearer_against_the_play_that_keeps_scoring_and_no_other(court):
    g = court(3)
    g.place(2, HOOP - 65, 0)
    g.board.habits[range(3), 0, [BY_TWO, BY_THREE, BY_DUNK]] = 1.5
    matches = [OneMatch.of(g.world, row) for row in range(3)]
    assert [odds(each, 0, COURT, SHOOTING).defenders > 0 for each in matches] == [
        True,
        False,
        False,
    ]
    assert [dunk_chance(each, 0, COURT, SLAMMING) < 100 for each in matches] == [False, False, True]


def test_a_spin_shows_the_ball_to_a_swipe(court):
    g = court(MANY)
    g.place(2, HOOP - 78, 0)
    g.step(20)
    g.step(turbo=1, fake=1)
    g.step(seat=2, shoot=1)
    chance = STEALING[ARCADE].chance + STEALING[ARCADE].spin_chance
    assert (g.ball.holder == 2).mean() == pytest.approx(chance, abs=0.04)


def test_a_contested_dunk_drops_as_often_as_shown_and_an_open_one_always(court):
    g = court(2 * MANY)
    contested = np.arange(2 * MANY) < MANY
    g.place(2, HOOP - 8, np.where(contested, 0, 80))
    sprint_to(g, HOOP - 65)
    g.step(move_x=8, turbo=1, jump=1)
    while g.player.soaring[0, 0] > 1:
        g.step()
    shown = [dunk_chance(OneMatch.of(g.world, row), 0, COURT, SLAMMING) for row in (0, MANY)]
    assert shown == [100 - SLAMMING.standing_loss, 100]
    g.step()
    scored = g.board.score[:, 0] == 2
    assert scored[contested].mean() == pytest.approx(shown[0] / 100, abs=0.04)
    assert scored[~contested].all()
    assert set(g.world.events(events.Shot).chance.tolist()) == set(shown)
    assert len(g.world.events(events.DunkFailed)) == (~scored).sum()
    assert (g.ball.state[~scored] == REBOUND).all()
    assert (g.board.habits[:, 0, BY_DUNK] == scored).all()
    g.step(80)
    assert not g.board.score[~scored].any()


def test_a_dunks_style_goes_by_the_traffic_the_angle_the_streak_and_the_dunker(court):
    g = court(200)
    g.place(2, HOOP - 8, [0] + [80] * 199)
    g.player.streak[1, 0], g.player.dunking[:, 0] = 3, np.repeat([-4, 4], 100)
    sprint_to(g, HOOP - 55)
    g.feet[2, 0], g.run[2, 0] = (HOOP - 30, -40, 0), (100, 160, 0)
    g.step(move_x=8, turbo=1, jump=1)
    styles = g.player.dunk_style[:, 0].tolist()
    assert styles[:3] == [DunkStyle.TWO_HANDS, DunkStyle.SPIN, DunkStyle.REVERSE]
    assert (set(styles[3:100]), set(styles[100:])) == ({DunkStyle.ONE_HAND}, {0, 1, 2, 3})


def test_an_open_three_from_the_top_of_a_jump_usually_drops(court):
    g = court(x=HOOP - 125)
    g.step(12, jump=1)
    shot = odds(OneMatch.of(g.world), 0, COURT, SHOOTING)
    assert shot.points == 3
    assert 55 <= shot.chance <= 65


def test_the_other_teams_basket_ends_a_hot_streak(court):
    g = court()
    g.player.streak[0] = [0, 3, 3, 2]
    sprint_to(g, HOOP - 65)
    g.step(move_x=8, turbo=1, jump=1)
    while not g.board.score.any():
        g.step()
    assert g.player.streak[0].tolist() == [1, 3, 0, 2]
    assert g.world.events(events.CooledOff).player.tolist() == [2]
