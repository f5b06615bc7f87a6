"""Switching team, and taking a player over in mid-match."""

import numpy as np
import pytest

from ecs import BOT, PERSON
from systems.basketball.components import OVER, PAUSE, PLAY, counts


@pytest.fixture(params=["classic", "arcade"])
def their_shot(gym, request):
    """A person is in seat 0, and a sure shot of the other team's is in the air."""

    def start(score):
        g = gym(style=request.param)
        g.occupants = [PERSON, BOT, BOT, BOT]
        g.board.phase[0], g.board.score[0], g.player.streak[0, 2] = PLAY, score, 3
        g.player.range[0, 2] = 4
        g.place(2, -14, 0)
        g.hand_ball(2, aim_x=-31)
        g.step(12, seat=2, jump=1, aim_x=-31)
        g.step(seat=2, shoot=1)
        return g

    return start


def until(g, phase):
    for _ in range(600):
        if g.board.phase[0] == phase:
            return
        assert g.player.seat[0, 0] == 0
        g.step()
    raise AssertionError("the phase never came")


def line(g, who):
    return (np.array(counts(g.tally))[:, 0, who] - g.player.inherited[0, who]).tolist()


def test_a_switch_waits_for_the_dead_ball_and_takes_no_points_with_it(their_shot):
    g = their_shot((0, 0))
    g.step(switch=1)
    until(g, PAUSE)
    g.step()
    assert g.player.seat[0].tolist() == [2, 1, 0, 3]
    assert not any(line(g, 2))


@pytest.mark.parametrize("score", [(0, 10), (0, 6)], ids=["a winning shot", "the one before"])
def test_a_switch_cannot_win_a_match(their_shot, score):
    g = their_shot(score)
    g.step(switch=1)
    g.step(200)
    assert g.board.score[0, 1] == score[1] + 2
    assert g.player.seat[0, 0] == 0


def test_a_switch_that_had_to_wait_happens_in_the_rematch(their_shot):
    g = their_shot((0, 10))
    g.step(switch=1)
    until(g, OVER)
    g.step(402)
    assert g.player.seat[0, 2] == 0


def test_a_second_press_takes_a_switch_back(their_shot):
    g = their_shot((0, 0))
    for _ in range(2):
        g.step(switch=1)
        g.step(3)
    g.step(200)
    assert g.player.seat[0, 0] == 0


def test_a_newcomer_gets_an_empty_line_and_one_who_reconnects_keeps_theirs(their_shot):
    g = their_shot((0, 0))
    until(g, PAUSE)
    assert line(g, 2)[0] == 2
    g.occupants[2] = PERSON + 1
    g.step()
    assert not any(line(g, 2))
    assert g.player.streak[0, 2] == 0
    g.tally.points[0, 2] += 3
    for occupant, points in ((BOT, 3), (PERSON + 1, 3), (PERSON + 2, 0)):
        g.occupants[2] = occupant
        g.step()
        assert line(g, 2)[0] == points
