"""The rules, on worlds with no server."""

import numpy as np
import pytest

from ecs import AWAY, BOT, BOT_LEVELS, EMPTY, PERSON, synctest
from games.pong import PONG
from games.pong.components import Ball, Pace, Paddle, Play
from games.pong.constants import Contact, Phase

ADA, BO, CY = PERSON, PERSON + 1, PERSON + 2


class Tables:
    def __init__(self, count=1, speed=0.02):
        self.world = PONG.new_world()
        PONG.open(self.world, np.arange(count), Pace(speed=speed))
        self.ball, self.play = self.world.per_match(Ball, Play)
        (self.paddle,) = self.world.grid(Paddle)

    def step(self, ticks=1, dy=0, seats=(ADA, BO)):
        inputs = PONG.blank_inputs(self.world)
        inputs.occupant, inputs.dy = seats, dy
        for _ in range(ticks):
            PONG.step(self.world, inputs)

    def throw(self, x, y, vx, vy):
        self.step()
        self.play.wait = 0
        self.ball.x, self.ball.y, self.ball.vx, self.ball.vy = x, y, vx, vy

    @property
    def flight(self):
        return pytest.approx([getattr(self.ball, name)[0] for name in ("x", "y", "vx", "vy")])

    @property
    def score(self):
        return self.paddle.score[0].tolist()


@pytest.fixture
def table():
    return Tables()


@pytest.mark.parametrize("speed", [0.02, 0.007])
def test_the_ball_waits_sixty_ticks_and_leaves_at_the_set_speed(speed):
    table = Tables(speed=speed)
    table.step(60)
    assert table.flight == [0.5, 0.5, speed, speed]
    table.step()
    assert table.flight == [0.5 + speed, 0.5 + speed, speed, speed]


def test_a_lone_player_moves_their_paddle_and_the_ball_stays(table):
    table.step(100, dy=(0.001, 0), seats=(ADA, EMPTY))
    assert table.paddle.y[0] == pytest.approx([0.6, 0.5])
    assert (table.flight, table.play.phase[0]) == ([0.5, 0.5, 0.02, 0.02], Phase.WAITING)


def test_a_move_is_limited_then_scaled_and_the_paddle_stays_inside(table):
    table.paddle.speed[0, 1] = 0.5
    table.step(dy=(1, -0.3))
    assert table.paddle.y[0] == pytest.approx([0.55, 0.475])
    table.step(30, dy=(1, -1))
    assert table.paddle.y[0] == pytest.approx([0.9, 0.1])


@pytest.mark.parametrize(
    ("thrown", "paddles", "after"),
    [
        ((0.5, 0.99, 0.02, 0.02), 0.5, [0.51, 1, 0.02, -0.02]),
        ((0.5, 0.005, -0.02, -0.02), 0.5, [0.495, 0, -0.02, 0.02]),
        ((0.96, 0.5, 0.02, 0.02), 0.5, [0.97, 0.51, -0.02, 0.02]),
        ((0.04, 0.4, -0.02, 0), 0.5, [0.03, 0.4, 0.02, 0]),
        ((0.04, 0.399, -0.02, 0), 0.5, [0.02, 0.399, -0.02, 0]),
        ((0.96, 0.995, 0.02, 0.02), 0.9, [0.965, 1, 0.02, -0.02]),
        ((0.965, 0.99, 0.02, 0.02), 0.9, [0.97, 0.995, -0.02, 0.02]),
        ((0.975, 0.5, 0.02, 0), 0.5, [0.995, 0.5, 0.02, 0]),
        ((0.97, 0.5, -0.02, 0), 0.5, [0.95, 0.5, -0.02, 0]),
    ],
    ids=[
        "ceiling",
        "floor",
        "face",
        "tip",
        "past-tip",
        "ceiling-first",
        "face-first",
        "behind",
        "leaving",
    ],
)
def test_the_ball_stops_at_its_earliest_contact(table, thrown, paddles, after):
    table.throw(*thrown)
    table.paddle.y = paddles
    table.step()
    assert table.flight == after


@pytest.mark.parametrize(
    ("vy", "dy", "after"), [(0, 0.04, 0.008), (0.025, 1, 0.03), (0, -1, -0.01)]
)
def test_a_moving_paddle_adds_a_fifth_of_its_move(table, vy, dy, after):
    table.throw(0.96, 0.5, 0.02, vy)
    table.step(dy=(0, dy))
    assert table.ball.vy[0] == pytest.approx(after)


def test_a_point_is_followed_by_a_seeded_serve_to_the_loser():
    tables = Tables(200)
    leftward = np.arange(200) % 2 == 0
    tables.throw(np.where(leftward, 0.01, 0.99), 0.5, np.where(leftward, -0.02, 0.02), 0)
    tables.step(61)
    assert (tables.paddle.score == np.stack([~leftward, leftward], axis=1)).all()
    assert (tables.ball.x == 0.5).all()
    tables.step()
    assert tables.ball.x == pytest.approx(np.where(leftward, 0.48, 0.52))
    assert len(set(tables.ball.vy)) == 200
    assert -0.02 <= tables.ball.vy.min() < -0.018 < 0.018 < tables.ball.vy.max() <= 0.02


def test_eleven_wins_and_a_rematch_follows(table):
    table.throw(0.99, 0.5, 0.02, 0)
    table.paddle.score = 10
    table.step(301)
    results = PONG.results(table.world)
    assert (table.score, results.over[0], results.winner[0]) == ([11, 10], True, 1)
    table.step(61)
    assert (table.score, table.flight) == ([0, 0], [0.52, 0.52, 0.02, 0.02])


def test_a_drop_pauses_play_and_a_return_resumes_it(table):
    table.throw(0.3, 0.4, 0.02, 0.01)
    table.paddle.score = (3, 4)
    table.step(200, seats=(ADA, AWAY))
    assert table.play.phase[0] == Phase.PAUSED
    table.step(61)
    assert (table.score, table.flight) == ([3, 4], [0.32, 0.41, 0.02, 0.01])


@pytest.mark.parametrize(("heir", "score"), [(CY, [0, 0]), (EMPTY, [0, 0]), (BOT, [3, 4])])
def test_a_seat_that_changes_hands_starts_at_nil_unless_a_bot_stands_in(table, heir, score):
    table.throw(0.3, 0.4, 0.02, 0.01)
    table.paddle.score = (3, 4)
    table.step(seats=(ADA, heir))
    assert table.score == score


@pytest.mark.parametrize("speed", [0.001, 0.02, 0.047, 0.3, 0.94, 1])
def test_at_any_speed_and_angle_the_ball_never_tunnels_sticks_or_leaves(speed):
    count, dice = 1500, np.random.default_rng(round(speed * 1000))
    tables = Tables(count, speed)
    ball, paddle = tables.ball, tables.paddle
    vx, vy = dice.choice([-speed, speed], count), dice.uniform(-1.5, 1.5, count) * speed
    x, y = dice.uniform(0.03, 0.97, count), dice.random(count)
    # A third are aimed exactly at the corner between a face and the floor or the ceiling.
    flown = dice.choice([0, 0.25, 0.5, 0.6], count) * min(1, 0.5 / speed) * dice.integers(1, 3)
    aimed = np.arange(count) % 3 == 0
    x = np.where(aimed, np.where(vx > 0, 0.97, 0.03) - vx * flown, x)
    y = np.where(aimed, (vy > 0) - vy * flown, y)
    tables.throw(x, y, vx, vy)
    paddle.y = np.where(aimed, np.where(vy > 0, 0.9, 0.1), 0.5)[:, None]
    stood, returns, rows = np.zeros(count), 0, np.arange(count)
    for _ in range(150):
        tables.play.wait, paddle.score = 0, 0
        x, y, vx, vy = (column.copy() for column in (ball.x, ball.y, ball.vx, ball.vy))
        tables.step(dy=dice.uniform(-0.06, 0.06, (count, 2)))
        scored = ball.contact == Contact.GOAL
        assert ((ball.x >= 0) & (ball.x <= 1) & (ball.y >= 0) & (ball.y <= 1)).all()
        assert (np.abs(ball.vx) == speed).all()
        assert (np.abs(ball.vy) <= 1.5 * speed).all()
        assert (scored == paddle.score.any(axis=1)).all()
        assert ((x + vx < 0) | (x + vx > 1))[scored].all()
        assert (np.abs((ball.x - x) * vy - (ball.y - y) * vx)[~scored] < 1e-12).all()

        side, way = (vx > 0).astype(int), np.sign(vx)
        face = np.where(side, 0.97, 0.03)
        passed = ((face - x) * way >= 0) & (scored | ((ball.x - face) * way > 0))
        off_paddle = np.abs(y + vy * (face - x) / vx - paddle.y[rows, side])
        assert (off_paddle[passed] > 0.1).all(), "it tunnelled"
        returned = ~scored & (ball.vx != vx)
        assert (off_paddle[returned] < 0.1 + 1e-6).all()
        stood = np.where(~scored & (np.abs(ball.x - x) < 1e-9), stood + 1, 0)
        assert stood.max() <= 2, "it stuck"
        returns += returned.sum()
    assert returns > count / 6


def test_matches_are_the_same_after_rollbacks_and_among_others():
    assert synctest(PONG, ticks=250) is None


def test_every_bot_misses_and_better_ones_keep_longer_rallies():
    rallies = []
    for level in BOT_LEVELS:
        world, bots = Tables(60).world, PONG.new_bots(level)
        for _ in range(900):
            PONG.step_offline(world, bots)
        results = PONG.results(world)
        assert results.score.sum(axis=0).min() > 0
        rallies.append(results.stats["returns"].sum() / results.score.sum())
    assert 1 < rallies[0] < rallies[1] / 2 < rallies[2] / 4


def test_a_bot_takes_a_moment_to_react(table):
    bots, first_move = PONG.new_bots("normal"), None
    for tick in range(1, 80):
        if PONG.step_offline(table.world, bots).dy.any():
            first_move = first_move or tick
    assert 60 + 12 < first_move <= 60 + 14
