"""Who is on the court: the characters, and one against one."""

import numpy as np
import pytest

from ecs import BOT, PERSON, OneMatch
from games.hoops import HOOPS
from games.hoops.characters import AVERAGE, BEST, CHARACTERS, Pick
from games.hoops.constants import COURT, SHOOTING
from systems.basketball.components import COUNTDOWN, HELD, OVER, PAUSE, PLAY, Player, Tally
from systems.basketball.shot import odds
from tests.games.hoops.conftest import HOOP

RATINGS = ("speed", "range", "dunking", "power", "stealing")


def line_ups(style):
    world = HOOPS.new_world()
    HOOPS.open(world, np.arange(100), HOOPS.settings(style=style))
    HOOPS.step_offline(world, HOOPS.new_bots())
    return world.grid(Player)[0]


def test_bots_are_dealt_four_characters_whose_ratings_count_only_in_arcade():
    arcade, classic = line_ups("arcade"), line_ups("classic")
    assert all(len(set(four)) == 4 for four in arcade.character.tolist())
    assert set(classic.character[:, 0].tolist()) == set(range(8))
    for name in RATINGS:
        rated = np.array([getattr(each, name) for each in CHARACTERS])
        assert 1 <= rated.min() < rated.max() == BEST
        assert (getattr(arcade, name) == rated[arcade.character] - AVERAGE).all()
        assert not getattr(classic, name).any()


def test_a_pick_counts_before_and_after_a_match_and_on_sitting_down(gym):
    g = gym(5, "arcade")
    g.step()
    g.board.phase[:], g.board.phase_left[:] = [COUNTDOWN, OVER, PLAY, PAUSE, PLAY], 50
    g.board.score[1:, 0] = 2
    inputs = HOOPS.blank_inputs(g.world, PERSON)
    inputs.occupant[4, 1] = PERSON + 1
    inputs.add_order(Pick(match=np.arange(5), seat=1, character=4))
    HOOPS.step_offline(g.world, HOOPS.blank_inputs, inputs)
    assert g.player.character[:, 1].tolist() == [4, 4, 0, 0, 4]


@pytest.mark.parametrize("ticks_before", [0, 5])
def test_a_bot_gives_way_to_a_persons_pick_unless_it_picks_too(gym, ticks_before):
    g, rows = gym(64, "arcade"), np.arange(64)
    g.occupants = BOT
    g.step(ticks_before)
    inputs = HOOPS.blank_inputs(g.world, [PERSON, PERSON + 1, BOT, BOT])
    inputs.add_order(Pick(match=rows, seat=0, character=rows % 8))
    inputs.add_order(Pick(match=rows, seat=1, character=rows // 8))
    inputs.add_order(Pick(match=rows, seat=3, character=4))
    HOOPS.step(g.world, inputs)
    first, second, dealt, picked = g.player.character.T
    assert [first.tolist(), second.tolist()] == [(rows % 8).tolist(), (rows // 8).tolist()]
    assert (picked == 4).all()
    assert not np.equal(dealt, [first, second, picked]).any()
    assert g.player.power[:, 2].tolist() == [CHARACTERS[n].power - AVERAGE for n in dealt]


def test_speed_range_and_dunking_tell(court):
    g = court(3, x=HOOP - 160)
    g.player.range[:, 0] = g.player.speed[:, 0] = [-4, 0, 4]
    losses = [odds(OneMatch.of(g.world, row), 0, COURT, SHOOTING).distance for row in range(3)]
    assert losses[0] - 5 > losses[1] > losses[2] + 5
    g.step(12, move_x=8, turbo=1)
    assert (np.diff(g.run[:, 0, 0]) > 5).all()
    g.place(0, HOOP - 74, 0)
    g.player.dunking[:, 0] = [4, 0, -4]
    g.step(move_x=8, turbo=1, jump=1)
    assert (g.player.soaring[:, 0] > 0).tolist() == [True, False, False]


@pytest.mark.parametrize("style", ["classic", "arcade"])
def test_one_against_one_is_played_to_the_end_with_two_on_the_bench(gym, style):
    g, bots = gym(10, style, team_size=1, winning_score=5), HOOPS.new_bots()
    bench, over = g.feet[:, 1::2].copy(), np.zeros(10, bool)
    for _ in range(8000):
        HOOPS.step_offline(g.world, bots)
        assert (g.ball.holder % 2 == 0)[g.ball.state == HELD].all()
        if (over := over | HOOPS.results(g.world).over).all():
            break
    assert over.all()
    assert (g.feet[:, 1::2] == bench).all()
    assert not g.world.grid(Tally)[0].passes.any()


def test_the_shot_clock_hands_the_ball_to_nobody_on_the_bench(gym):
    g = gym(team_size=1, shot_clock_seconds=3)
    g.place(0, 260, -100)
    g.hand_ball(0)
    g.step(120)
    assert g.ball.holder[0] == 2


@pytest.mark.parametrize(
    ("people", "on_court"),
    [([0, 1], [0, 1]), ([1], [1, 2]), ([2, 3], [3, 2]), ([1, 3], [1, 3]), ([0, 1, 2], [0, 2])],
)
def test_people_play_one_against_one_ahead_of_bots_and_keep_their_characters(gym, people, on_court):
    g = gym(style="arcade", team_size=1)
    g.player.character[0] = np.arange(4)
    g.occupants = [PERSON + seat if seat in people else BOT for seat in range(4)]
    g.step(3)
    assert g.player.seat[0, ::2].tolist() == on_court
    assert g.player.character[0, np.argsort(g.player.seat[0])[people]].tolist() == people


def test_a_person_who_comes_late_waits_on_the_bench_for_a_dead_ball(gym):
    g = gym(style="arcade", team_size=1)
    g.board.phase[0], g.occupants = PLAY, [PERSON, PERSON + 1, BOT, BOT]
    g.hand_ball(0)
    g.step(20, seat=1, move_x=8, jump=1)
    assert (g.player.seat[0, 1], g.run[0, 1].any()) == (1, False)
