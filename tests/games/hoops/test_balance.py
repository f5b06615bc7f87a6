"""Arcade's balance, on fewer matches than `python -m tests.games.hoops.balance` plays.

Every match is seeded, so each aim is held exactly.
"""

import numpy as np
import pytest

from ecs import BOT, PERSON, OneMatch, bot
from games.hoops import HOOPS
from games.hoops.bots import passing
from games.hoops.bots.sight import look
from games.hoops.bots.skills import ARCADE_SKILLS
from games.hoops.constants import BLOCKING
from games.hoops.controls import HoopsInput
from systems import Position
from systems.basketball.components import (
    BY_ALLEY_OOP,
    BY_DUNK,
    BY_THREE,
    NOBODY,
    PLAY,
    Ball,
    Player,
)
from systems.basketball.plane import direction
from tests.games.hoops.balance import search
from tests.games.hoops.balance.contest import contest
from tests.games.hoops.balance.match_ups import MATCH_UPS, rim_runner
from tests.games.hoops.conftest import HOOP

MATCHES = 50
KEPT = search.found_so_far()


@pytest.mark.parametrize("name", [name for name, each in MATCH_UPS.items() if each.wins != (0, 1)])
def test_a_match_up_ends_as_it_should(name):
    least, most = MATCH_UPS[name].wins
    assert least <= MATCH_UPS[name].play(MATCHES).wins <= most


@pytest.mark.parametrize("level", ["easy", "normal", "hard"])
def test_bots_use_every_move_and_no_way_of_scoring_rules(level):
    bots = HOOPS.new_bots(level)
    found = contest(bots, bots, MATCHES)
    total = {name: each.sum() for name, each in found.tally.items()}
    assert max(found.ways([0, 1]).values()) <= 0.6
    assert total["shots"] >= 3 * total["steals"]
    assert min(total[name] for name in ("threes", "alley_oops", "blocks", "steals", "shoves")) > 0


@pytest.mark.parametrize(("size", "way"), [(size, way) for size in KEPT for way in KEPT[size]])
def test_the_best_script_that_scores_in_one_way_loses_to_hard(size, way):
    hard = HOOPS.new_bots("hard")
    found = search.try_out(KEPT[size][way], way, hard, 2 * MATCHES, team_size=size)
    assert found.ways()[way] == 1
    assert found.wins <= 0.35


def test_the_search_teaches_a_script_that_never_shoots_to_score():
    idle = HOOPS.blank_inputs
    start = dict(zip(search.RANGES, search.LOW, strict=True)) | {"least_chance": 100}
    found = search.search("twos", idle, generations=1, population=10, start=start, winning_score=4)
    before, after = (search.try_out(each, "twos", idle, 4, longest=1500) for each in (start, found))
    assert before.score.sum() == 0 < after.score.sum()


def test_a_play_that_keeps_scoring_gets_guarded_and_sooner_by_better_bots(court):
    """Player 0 stands behind the arc. Their team has scored nothing, one three, or one dunk."""
    changes = []
    for level in ARCADE_SKILLS:
        g = court(3, x=HOOP - 130)
        g.board.habits[[1, 2], 0, [BY_THREE, BY_DUNK]] = 1
        g.place(1, HOOP - 100, 90)
        g.place(2, HOOP - 100, 0)
        g.place(3, HOOP - 80, 70)
        g.player.swipe_wait[:] = 99
        _defend(g, level, 30)
        usual, after_three, after_dunk = g.feet[:, 2, 0]
        assert after_three < usual < after_dunk
        changes.append(after_dunk - after_three)
    assert changes == sorted(changes)


def _defend(g, level, ticks):
    """Let bots play the second team, against two people who stand still."""
    bots = HOOPS.new_bots(level)
    for _ in range(ticks):
        HOOPS.step_offline(g.world, bots, HOOPS.blank_inputs(g.world, [PERSON, PERSON, BOT, BOT]))


@pytest.mark.parametrize("way", [BY_DUNK, BY_ALLEY_OOP])
def test_after_two_slams_running_a_hard_bot_waits_under_the_rim(court, way):
    g = court(3, x=HOOP - 250)
    g.board.habits[:, 0, way] = 0, 1, 1.5
    g.place(1, HOOP - 250, 60)
    g.place(2, HOOP - 200, 0)
    g.place(3, HOOP - 150, 40)
    _defend(g, "hard", 60)
    usual, after_one, after_two = HOOP - g.feet[:, 2:, 0].max(axis=1)
    assert after_two < BLOCKING.rim_range < after_one <= usual


def test_a_lone_bot_that_has_been_dunked_on_runs_back_after_its_shot(gym):
    g = gym(2, "arcade", team_size=1)
    g.board.phase[:], g.board.habits[1, 0, BY_DUNK] = PLAY, 1
    g.place(2, 100, 0)
    g.hand_ball(2)
    g.step(seat=2, shoot=1)
    _defend(g, "hard", 20)
    crashes, gets_back = g.feet[:, 2, 0]
    assert crashes < 100 < gets_back


@bot
def sees_a_lane(match: OneMatch, seat: int) -> HoopsInput:
    hard = ARCADE_SKILLS["hard"]
    return HoopsInput(throw=passing.lane_is_clear(match, look(match, seat, (hard, hard))))


@pytest.mark.parametrize(
    ("aside", "away", "steals", "occupant", "clear"),
    [
        (25, 0, 0, BOT, True),
        (5, 130, 0, BOT, False),
        (25, 0, 2, BOT, False),
        (25, 0, 2, PERSON, True),
    ],
    ids=["beside", "leaving the lane", "beside, after steals", "beside, to a person"],
)
def test_a_bot_is_not_baited_into_a_pass(court, aside, away, steals, occupant, clear):
    g = court(x=100)
    g.place(1, 240, 0)
    g.place(2, 170, aside)
    g.place(3, 400, 80)
    g.run[:, 2, 1], g.tally.steals[:, 2], g.player.occupant[:, 1] = away, steals, occupant
    assert sees_a_lane(g.world).throw[0, 0] == clear


@bot
def ball_hawk(match: OneMatch, seat: int) -> HoopsInput:
    """Runs at the ball."""
    _, at = match.player(seat, Player, Position)
    _, ball_at = match.single(Ball, Position)
    x, y = direction(ball_at.xyz - at.xyz) * 8
    return HoopsInput(move_x=round(x), move_y=round(y))


@pytest.mark.parametrize("script", [ball_hawk, rim_runner])
@pytest.mark.parametrize("style", ["arcade", "classic"])
def test_teams_that_play_alike_share_the_first_possession(gym, style, script):
    g, first = gym(400, style), np.full(400, NOBODY)
    while (first == NOBODY).any():
        HOOPS.step_offline(g.world, HOOPS.blank_inputs, _as_people(script(g.world)))
        first = np.where(first == NOBODY, g.board.possession, first)
    assert 0.45 <= first.mean() <= 0.55


def _as_people(inputs):
    """People who pick nothing are all the same character."""
    inputs.occupant = PERSON
    return inputs


def test_a_script_that_never_aims_is_even_against_itself():
    assert 0.45 <= contest(rim_runner, rim_runner, 400, winning_score=4).left_wins <= 0.55
