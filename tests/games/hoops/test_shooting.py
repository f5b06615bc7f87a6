from dataclasses import replace

import numpy as np
import pytest

from ecs import OneMatch, Schedule
from games.hoops import HOOPS
from games.hoops.constants import COURT, SHOOTING
from systems.basketball.components import ARCADE, CLASSIC, MAKE, NOBODY, OVER, PAUSE, PLAY
from systems.basketball.events import Bounced, Clanged, WentOut
from systems.basketball.shot import odds, shoot

HOOP = 476


def first_odds(g):
    return list(odds(OneMatch.of(g.world), 0, COURT, SHOOTING))


def test_standing_at_150_with_one_defender_gives_35(gym):
    g = gym()
    g.place(0, HOOP - 162, 0)
    g.place(2, HOOP - 162, 27)
    g.place(3, HOOP - 162, -28)
    g.hand_ball(0)
    assert first_odds(g) == [35, 3, 50, 15, 0, 0, 0, 0]


def test_a_full_run_costs_33_and_a_stroll_nothing(gym):
    for stick, loss in ((8, 33.33), (1, 0)):
        g = gym()
        g.hand_ball(0)
        g.step(15, move_y=stick)
        assert first_odds(g)[4] == pytest.approx(loss, abs=0.01)


def test_shots_drop_as_often_as_the_chance_shown(gym):
    g = gym(4000)
    g.place(0, HOOP - 142, 60)
    g.hand_ball(0)
    chance = first_odds(g)[0] / 100
    g.step(shoot=1, move_x=8)
    assert g.tally.expected_made[0, 0] == pytest.approx(chance)
    assert (g.ball.state == MAKE).mean() == pytest.approx(chance, abs=0.025)


@pytest.fixture(params=[CLASSIC, ARCADE])
def from_anywhere(gym, monkeypatch, request):
    """Shoot from all over the floor, standing and jumping, with the chance forced to 0 or 100."""

    def start(chance, matches=2000):
        no_losses = {"loss_per_defender": 0, "loss_per_speed": 0, "release_loss": 0}
        no_losses |= {"base_loss": 0, "deep_loss_per_unit": 0}
        reach = 1e4 if chance else -1e4
        forced = tuple(replace(each, lossless_range=reach, **no_losses) for each in SHOOTING)
        systems = [
            shoot.using(COURT, forced) if each.name == "shoot" else each
            for each in HOOPS.schedule.systems
            if chance or each.name != "pick_up"
        ]
        monkeypatch.setitem(vars(HOOPS), "schedule", Schedule(*systems))
        luck, g = np.random.default_rng(1), gym(matches, request.param)
        g.board.phase[:] = PLAY
        close = np.arange(matches) % 2 == 0
        x = np.where(close, luck.uniform(450, 500, matches), luck.uniform(-40, 490, matches))
        g.place(0, x, luck.uniform(-100, 100, matches) * np.where(close, 0.25, 1))
        aim = dict(zip(("aim_x", "aim_y"), luck.integers(-31, 32, (2, matches)), strict=True))
        g.hand_ball(0, **aim)
        leaps_at = luck.integers(0, 24, matches)
        for tick in range(14):
            g.step(jump=leaps_at == tick, **aim)
        g.step(shoot=1)
        return g

    return start


def test_a_chance_of_100_scores_from_anywhere(from_anywhere):
    g = from_anywhere(100)
    far = np.hypot(g.feet[:, 0, 0] - HOOP, g.feet[:, 0, 1]) > 120
    g.step(140)
    assert (g.board.score[:, 0] == np.where(far, 3, 2)).all()


def test_misses_never_drop_in_or_pass_through_and_can_be_rebounded(from_anywhere):
    g = from_anywhere(0)
    assert (g.ball.state != MAKE).all()
    landed, stayed, struck = np.zeros((3, len(g.feet)), bool)
    for _ in range(330):
        start = g.ball_at + np.array([0, 0, 3])
        g.step()
        end = g.ball_at + np.array([0, 0, 3])
        with np.errstate(divide="ignore", invalid="ignore"):
            at_rim = start + (end - start) * ((36 - start[:, 2]) / (end - start)[:, 2])[:, None]
            at_board = start + (end - start) * ((486 - start[:, 0]) / (end - start)[:, 0])[:, None]
        down = (start[:, 2] > 36) & (end[:, 2] <= 36)
        assert not (down & (np.hypot(at_rim[:, 0] - HOOP, at_rim[:, 1]) < 6.5)).any()
        across = ((start[:, 0] < 486) != (end[:, 0] < 486)) & (g.ball.age > 2) & (end[:, 2] > 3)
        assert not (across & (abs(at_board[:, 1]) < 18) & (abs(at_board[:, 2] - 44) < 12)).any()

        bounced = np.isin(np.arange(len(landed)), g.world.events(Bounced).match)
        out = np.isin(np.arange(len(landed)), g.world.events(WentOut).match)
        stayed |= bounced & ~landed & ~out
        landed |= bounced
        struck[g.world.events(Clanged).match] = True
    assert not g.board.score.any()
    assert landed.all(), "a ball is stuck on the hoop"
    assert stayed.mean() > 0.9
    assert 0.5 < struck.mean() < 0.95


def test_a_long_shot_peaks_at_274(gym):
    g = gym()
    g.hand_ball(0)
    g.step(shoot=1)
    peak = 0
    for _ in range(80):
        g.step()
        peak = max(peak, g.ball_at[0, 2])
    assert peak == pytest.approx(274, abs=0.5)


def score_a_layup(g):
    g.place(0, 450, 0)
    g.hand_ball(0)
    g.step(shoot=1)
    while g.board.phase[0] == PLAY:
        g.step()


def test_a_basket_pauses_80_ticks_and_the_other_team_restarts_from_the_marks(gym):
    g = gym()
    score_a_layup(g)
    g.place(2, HOOP, 0)
    g.step(79)
    assert (g.board.phase[0], g.ball.holder[0]) == (PAUSE, NOBODY)
    g.step()
    assert g.ball.holder[0] in (2, 3)
    assert g.feet[0, :, :2].tolist() == [[80, -14], [80, 14], [370, -14], [370, 14]]


def test_eleven_or_more_wins_and_a_rematch_starts_from_nothing(gym):
    g = gym()
    g.board.score[0] = (10, 9)
    score_a_layup(g)
    results = HOOPS.results(g.world)
    assert (g.board.phase[0], results.winner[0], results.score[0].tolist()) == (OVER, 1, [12, 9])
    g.step(400)
    assert (g.board.phase[0], g.ball_at[0].tolist()) == (PLAY, [225, 0, 0])
    assert not g.board.score.any()
    assert not g.tally.points.any()
