"""Serves, lives, levels and the result."""

import numpy as np
import pytest

from games.breaker import BREAKER
from games.breaker.components import Broke, Cleared, Served
from games.breaker.constants import LEVEL_WAIT, SERVE_WAIT
from games.breaker.levels import LEVELS, PIECES
from systems import Position, Rotation
from systems.collision import BOX, CAPSULE, SPHERE, Hit, OverlapBegin, Shape, Space


def miss(table):
    table.throw((5, -4, 0), (0, -6, 0))
    table.until(OverlapBegin)


def break_last_brick(table):
    table.place((0, -0.5, 0))
    table.progress.bricks_left = 1
    table.throw((0, -1.2, 0), (0, 6, 0))
    table.until(Cleared)


def test_level_one_is_27_bricks_in_three_rows(table):
    places = [(-6.4 + 1.6 * (i % 9), 3.4 - 0.7 * (i // 9), 0) for i in range(27)]
    assert np.allclose(table.world.get(table.pieces, Position).xyz, places)
    assert np.allclose(table.world.get(table.pieces, Shape).size, (0.75, 0.25, 0.5))
    assert (table.progress.lives, table.progress.bricks_left) == (3, 27)


def test_the_ball_waits_on_its_spot_and_is_then_served(table):
    assert table.until(Served) == LEVEL_WAIT
    assert table.is_served()
    table.step()
    assert table.ball == pytest.approx([0.06, -1.4, 0])


def test_a_player_can_cut_the_wait_short(table):
    table.step(serve=1)
    table.step(serve=1)
    assert table.ball == pytest.approx([0.06, -1.4, 0])


def test_the_floor_costs_one_life_and_serves_again(table):
    miss(table)
    assert table.is_served()
    assert table.until(Served) == SERVE_WAIT - 1
    assert table.progress.lives == 2
    assert not BREAKER.results(table.world).over


def test_with_no_life_left_the_game_is_over_and_nothing_more_happens(table):
    for _ in range(3):
        miss(table)
        table.step()
    table.step(150, serve=1)
    results = BREAKER.results(table.world)
    assert (results.over, results.winner, results.score) == (True, 0, 0)
    assert (table.progress.lives, results.stats["misses"], len(table.pieces)) == (0, 3, 27)


def test_a_streak_raises_a_bricks_worth_until_the_paddle_ends_it(bare):
    scores = []
    for touch_paddle in (False, True, False):
        bare.place((0, 2, 0))
        bare.throw((0, 1.3, 0), (0, 6, 0))
        bare.until(Broke)
        scores.append(int(bare.progress.score[0]))
        if touch_paddle:
            bare.until(Hit)
    assert scores == [10, 30, 40]
    assert bare.tally.longest_streak == 2


def test_clearing_the_bricks_brings_the_next_level_without_the_old_bumpers(new_table):
    table = new_table(first_level=3, lives=2)
    old = table.pieces
    break_last_brick(table)
    assert not table.world.alive(old).any()
    assert len(table.pieces) == len(LEVELS[3].pieces) == table.progress.bricks_left
    assert (table.progress.level, table.progress.lives, table.progress.score) == (4, 2, 210)
    assert table.is_served()


def test_the_hint_finds_a_new_levels_bricks_in_the_tick_after_they_appear(new_table):
    cleared, fresh = new_table(first_level=3), new_table(first_level=4)
    break_last_brick(cleared)
    cleared.step()
    fresh.step()
    assert cleared.hint.tolist() == fresh.hint.tolist()


def test_clearing_the_last_level_wins_once(new_table):
    table = new_table(first_level=len(LEVELS))
    break_last_brick(table)
    table.step(150)
    results = BREAKER.results(table.world)
    assert (results.over, results.winner, results.score) == (True, 1, 310)


def test_later_levels_have_turned_boxes_spheres_and_capsules():
    assert len(LEVELS) >= 5
    assert {piece.kind for piece in PIECES} == {BOX, SPHERE, CAPSULE}
    assert any(piece.rotation[2] for piece in PIECES if piece.kind == BOX)


@pytest.mark.parametrize("level", range(1, len(LEVELS) + 1))
def test_no_piece_touches_a_wall_or_crowds_the_serve(new_table, level):
    table = new_table(first_level=level)
    world, pieces = table.world, table.pieces
    shape, at, turn = (world.get(pieces, kind) for kind in (Shape, Position, Rotation))
    space = Space.of(world)
    assert not len(space.overlaps(shape, at.xyz, turn.xyzw, match=0, ignore=pieces))
    near_serve = space.overlaps(Shape.sphere(1.2), table.ball, match=0)
    assert not np.isin(near_serve["entity"], pieces).any()
    assert LEVELS[level - 1].speed / 60 < 0.2


def test_a_spinning_piece_turns_in_the_plane_and_the_rest_stand_still(new_table):
    table = new_table(first_level=5)
    table.step(50)
    x, y, z, w = table.world.get(table.pieces, Rotation).xyzw.T
    spins = [piece.spin for piece in LEVELS[4].pieces]
    assert np.allclose(np.arctan2(z, w), 50 * np.arctan(spins), atol=1e-5)
    assert not np.any([x, y])
