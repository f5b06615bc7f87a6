"""Arcade's balance, on fewer matches than `python -m tests.games.hoops.balance` plays.

Every match is seeded, so each aim is held exactly.
"""

import numpy as np
import pytest

from ecs import BOT, PERSON, OneMatch, bot
from games.hoops import HOOPS
from games.hoops.bots.skills import ARCADE_SKILLS
from games.hoops.controls import HoopsInput
from systems import Position
from systems.basketball.components import BY_DUNK, BY_THREE, NOBODY, WAYS, Ball, Player
from systems.basketball.plane import direction
from tests.games.hoops.balance import search
from tests.games.hoops.balance.contest import contest
from tests.games.hoops.balance.match_ups import MATCH_UPS, rim_runner
from tests.games.hoops.conftest import HOOP

MATCHES = 50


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


@pytest.mark.parametrize("way", WAYS)
def test_the_best_script_that_scores_in_one_way_loses_to_hard(way):
    found = search.try_out(search.found_so_far(), way, HOOPS.new_bots("hard"), 2 * MATCHES)
    assert found.ways()[way] == 1
    assert found.wins <= 0.35


def test_the_search_teaches_a_script_that_never_shoots_to_score():
    idle = HOOPS.blank_inputs
    too_choosy = dict(zip(search.RANGES, search.LOW, strict=True)) | {"least_chance": 100}
    start = dict.fromkeys(WAYS, too_choosy)
    found = search.search(idle, generations=1, population=10, start=start, winning_score=4)
    before, after = (search.try_out(each, "twos", idle, 4, longest=1500) for each in (start, found))
    assert before.score.sum() == 0 < after.score.sum()


def test_a_play_that_keeps_scoring_gets_guarded_and_sooner_by_better_bots(court):
    """Player 0 stands behind the arc. Their team has scored nothing, one three, or one dunk."""
    changes = []
    for level in ARCADE_SKILLS:
        g, bots = court(3, x=HOOP - 130), HOOPS.new_bots(level)
        g.board.habits[[1, 2], 0, [BY_THREE, BY_DUNK]] = 1
        g.place(1, HOOP - 100, 90)
        g.place(2, HOOP - 100, 0)
        g.place(3, HOOP - 80, 70)
        g.player.swipe_wait[:] = 99
        for _ in range(30):
            HOOPS.step_offline(
                g.world, bots, HOOPS.blank_inputs(g.world, [PERSON, PERSON, BOT, BOT])
            )
        usual, after_three, after_dunk = g.feet[:, 2, 0]
        assert after_three < usual < after_dunk
        changes.append(after_dunk - after_three)
    assert changes == sorted(changes)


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
