"""How the ball bounces, strays and is hinted."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from games.breaker.components import Broke, Served, Strayed
from games.breaker.constants import IDLE_LIMIT, Channel
from systems.collision import Hit, Shape


def close(actual, expected):
    assert_allclose(actual, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("start", "velocity", "end", "mirrored"),
    [
        ((7.75, 0, 0), (6, 3, 0), (7.8, 0.05, 0), (-6, 3, 0)),
        ((-7.75, 0, 0), (-6, 3, 0), (-7.8, 0.05, 0), (6, 3, 0)),
        ((0, 4.25, 0), (3, 6, 0), (0.05, 4.3, 0), (3, -6, 0)),
        ((7.75, 4.25, 0), (3.6, 6, 0), (7.8, 4.3, 0), (-3.6, -6, 0)),
    ],
    ids=["right", "left", "top", "corner"],
)
def test_the_ball_backs_out_of_a_wall_and_is_mirrored(bare, start, velocity, end, mirrored):
    bare.throw(start, velocity)
    bare.step()
    close(bare.ball, end)
    close(bare.velocity, mirrored)


def test_a_ball_that_is_already_leaving_backs_out_but_is_not_mirrored(bare):
    bare.throw((7.95, 0, 0), (-3, 3, 0))
    bare.step()
    close(bare.ball, (7.8, 0.05, 0))
    close(bare.velocity, (-3, 3, 0))


@pytest.mark.parametrize(
    ("shape", "rotation", "mirrored"),
    [
        (Shape.box((0.75, 0.25, 0.5)), (0, 0, 0, 1), (0, -6, 0)),
        (Shape.box((1, 0.25, 0.5)), (0, 0, 1, 1 + 2**0.5), (6, 0, 0)),
        (Shape.sphere(0.5), (0, 0, 0, 1), (0, -6, 0)),
        (Shape.capsule(0.2, 1), (0, 0, 1, 1 + 2**0.5), (-6, 0, 0)),
    ],
    ids=["box", "turned box", "sphere", "capsule"],
)
def test_a_brick_mirrors_the_ball_and_is_destroyed_in_that_tick(bare, shape, rotation, mirrored):
    brick = bare.place((0, 2, 0), shape, rotation)
    bare.throw((0, 0, 0), (0, 6, 0))
    bare.until(Hit)
    close(bare.velocity, mirrored)
    assert bare.ball[2] == bare.velocity[2] == 0
    assert not bare.world.alive(brick)


def test_a_bumper_mirrors_the_ball_and_stays(bare):
    bumper = bare.place((0, 2, 0), channel=Channel.WALL)
    bare.throw((0, 1, 0), (0, 6, 0))
    bare.until(Hit)
    close(bare.velocity, (0, -6, 0))
    assert bare.world.alive(bumper)


def test_two_bricks_side_by_side_mirror_the_ball_once_and_both_break(bare):
    bricks = [bare.place((x, 2, 0)) for x in (-0.75, 0.75)]
    bare.throw((0, 1.5, 0), (0, 6, 0))
    bare.step()
    close(bare.ball, (0, 1.55, 0))
    close(bare.velocity, (0, -6, 0))
    assert not bare.world.alive(bricks).any()
    assert bare.world.events(Broke).streak.tolist() == [1, 2]
    assert (bare.progress.score, bare.progress.bricks_left) == (30, 25)


def test_a_ball_in_the_gap_between_two_bricks_of_level_one_comes_back(table):
    table.throw((0.8, 1.5, 0), (0, 6, 0))
    table.step()
    assert len(table.world.events(Broke)) == 2
    close(table.velocity[1], -4.8)


@pytest.mark.parametrize("order", [1, -1])
def test_hits_from_opposite_sides_do_not_cancel(bare, order):
    for y in (0.43, -0.43)[::order]:
        bare.place((0, y, 0))
    bare.throw((0, -0.01, 0), (6, 0.6, 0))
    bare.step()
    assert len(bare.world.events(Hit)) == 2
    close(bare.velocity, (6, -0.6, 0))


def test_a_tilted_brick_sends_the_ball_out_of_the_plane_and_it_is_served_again(bare):
    bare.place((0, 2, 0), rotation=(-0.3, 0, 0, 1))
    bare.throw((0, 1, 0), (0, 6, 0))
    bare.until(Broke)
    assert bare.velocity[2] > 1
    bare.until(Strayed)
    assert bare.world.events(Strayed).left.tolist() == [True]
    assert bare.is_served()
    assert bare.progress.lives == 3


@pytest.mark.parametrize("at", [(9, 0, 0), (-9, 0, 0), (0, 5.5, 0), (0, -5.5, 1), (0, 0, -3.1)])
def test_a_ball_outside_the_arena_is_served_again(bare, at):
    bare.throw(at, (1, 1, 0))
    bare.step()
    assert bare.is_served()
    assert bare.progress.lives == 3


def test_ten_seconds_among_walls_alone_bring_a_new_serve(bare):
    bare.until(Served)
    bare.velocity[:] = (7, 0, 0)
    assert bare.until(Strayed, 700) == 600
    assert bare.world.events(Strayed).left.tolist() == [False]
    assert bare.is_served()
    assert bare.progress.lives == 3


@pytest.mark.parametrize("way", [1, -1], ids=["brick", "paddle"])
def test_a_brick_or_the_paddle_starts_the_ten_seconds_again(bare, way):
    bare.place((0, -2.6, 0))
    bare.throw((0, -3.15, 0), (0, 6 * way, 0))
    bare.progress.idle = IDLE_LIMIT - 5
    bare.until(Hit)
    bare.throw((0, 0, 0), (7, 0, 0))
    assert bare.until(Strayed, 700) == 600


def test_the_hint_shows_the_serves_first_brick(table):
    table.step()
    close(table.hint, (3.25 * 0.6, 1.75, 0))


@pytest.mark.parametrize(
    ("velocity", "point"),
    [((6, 0, 0), (8, 0, 0)), ((0, -6, 0), (0, -3.45, 0)), ((-4, -4, 0), (-4.5, -4.5, 0))],
    ids=["wall", "paddle", "floor"],
)
def test_the_hint_goes_to_the_first_thing_ahead(table, velocity, point):
    table.throw((0, 0, 0), velocity)
    table.step()
    close(table.hint, point)


def test_the_hint_stays_where_it_is_when_the_ray_hits_nothing(table):
    table.step()
    before = table.hint.copy()
    table.throw((0, 0, 0), (0, 0, 1))
    table.step()
    assert np.array_equal(table.hint, before)


def test_the_hint_passes_through_a_brick_that_has_just_broken(bare):
    for y in (0.43, -0.43):
        bare.place((0, y, 0))
    bare.throw((0, -0.1, 0), (0, 6, 0))
    bare.step()
    close(bare.hint, (0, -3.45, 0))
