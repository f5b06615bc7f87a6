"""How the paddle moves and steers."""

import numpy as np
import pytest

from games.breaker.constants import POINTER_STEPS, STICK_STEPS
from games.breaker.levels import LEVELS
from systems.collision import Hit


@pytest.mark.parametrize("way", [-1, 1])
def test_the_stick_moves_the_paddle_as_far_as_the_wall(table, way):
    table.step(50, stick=way * STICK_STEPS)
    assert table.paddle == pytest.approx([7 * way, -3.6, 0])


def test_half_a_push_goes_half_as_far_and_the_paddle_stops_when_let_go(new_table):
    full, half = new_table(), new_table()
    full.step(10, stick=STICK_STEPS)
    half.step(10, stick=STICK_STEPS // 2)
    assert full.paddle[0] == pytest.approx(2 * half.paddle[0])
    full.step(60)
    assert full.paddle[0] == pytest.approx(10 * 14 / 60)


def test_the_paddle_goes_to_the_pointer_at_a_limited_speed(table):
    table.step(pointing=1, pointer=-3 * POINTER_STEPS)
    assert table.paddle[0] == pytest.approx(-0.75)
    table.step(5, pointing=1, pointer=-3 * POINTER_STEPS)
    assert table.paddle[0] == pytest.approx(-3)


def test_where_the_ball_meets_the_paddle_steers_it(bare):
    angles = []
    for x in (-1.1, -0.5, 0, 0.5, 1.1):
        bare.throw((x, -3, 0), (0, -6, 0))
        bare.until(Hit)
        angles.append(np.degrees(np.arctan2(*bare.velocity[:2])))
    assert angles == pytest.approx([-57.3, -35.3, 0, 35.3, 57.3], abs=0.1)
    assert bare.tally.returns == 5


@pytest.mark.parametrize("level", [1, len(LEVELS)])
def test_the_paddle_returns_the_ball_at_the_levels_speed(new_table, level):
    table = new_table(first_level=level)
    table.throw((0.4, -3, 0), (1, -3, 0))
    table.until(Hit)
    assert np.linalg.norm(table.velocity) == pytest.approx(np.hypot(3.6, 6) if level == 1 else 10)


def test_the_paddles_side_only_mirrors_the_ball(bare):
    bare.throw((1.25, -3.6, 0), (-6, -1, 0))
    bare.step()
    assert bare.velocity.tolist() == [6, -1, 0]
