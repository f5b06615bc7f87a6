"""What the seats of the built-in games observe, and what the manual says of it."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ecs import F32, I32, PERSON, Component, OneMatch, RuleError
from ecs.internal import controls_of, fields_of
from games.breaker import BREAKER
from games.breaker import observation as breaker
from games.hoops import HOOPS
from games.hoops import observation as hoops
from games.learning import ParallelEnv
from games.policies.interface import Actions
from games.pong import PONG
from games.pong import observation as pong

MANUAL = (Path(__file__).parents[3] / "docs" / "learning.md").read_text("utf-8")
GAMES = pytest.mark.parametrize(
    ("game", "module"),
    [(HOOPS, hoops), (PONG, pong), (BREAKER, breaker)],
    ids=["hoops", "pong", "breaker"],
)


def played(game, ticks, seeds=(0, 1, 2)):
    world, bots = game.new_world(), game.new_bots()
    game.open(world, seeds)
    for _ in range(ticks):
        game.step_offline(world, bots)
    return world


@GAMES
def test_the_manual_gives_each_field_its_index(game, module):
    section = MANUAL.split(f"### {game.name.title()}\n")[1].split("\n#")[0]
    fields, start = dict(fields_of(module.observe.__annotations__["return"])), 0
    for first, last, names in re.findall(
        r"^\| (\d+)(?:(?:,| to) (\d+))? \| (`.*?) \|", section, re.M
    ):
        assert int(first) == start
        for name in re.findall(r"\w+", names):
            assert name == next(iter(fields))
            start += int(np.prod(fields.pop(name).shape))
        assert int(last or first) == start - 1
    assert (fields, start) == ({}, game.observe(played(game, 0), 0).shape[1])


@GAMES
def test_the_interpreter_observes_the_same_bytes(game, module, monkeypatch):
    world, seat = played(game, 330), game.seats - 1
    compiled = game.observe(world, seat)
    monkeypatch.setenv("BACKCOURT_RULES", "python")
    assert (
        replace(game, observe=module.observe).observe(world, seat).tobytes() == compiled.tobytes()
    )
    assert 0.9 < np.abs(compiled).max() < 6


def test_each_seat_of_pong_has_its_own_paddle_on_the_left():
    world = played(PONG, 330)
    state = PONG.broadcast.state(world)
    left, right = PONG.observe(world, 0), PONG.observe(world, 1)
    assert left[:, 0] == pytest.approx(2 * state["player1"]["y"] - 1)
    assert left[:, 2] == pytest.approx(2 * state["ball"]["x"] - 1)
    assert np.array_equal(
        right, left[:, [1, 0, 2, 3, 4, 5, 6, 8, 7]] * [1, 1, -1, 1, -1, 1, 1, 1, 1]
    )


@pytest.mark.parametrize("game", [HOOPS, BREAKER], ids=lambda game: game.name)
def test_the_manual_gives_each_control_its_range(game):
    section = MANUAL.split(f"### {game.name.title()}\n")[1].split("\n#")[0]
    rows = re.findall(r"^\| (`.*?) \| (-?\d+) (?:to|or) (\d+)(, one-shot)? \|", section, re.M)
    assert [
        (name, (int(low), int(high)), bool(once))
        for names, low, high, once in rows
        for name in re.findall(r"\w+", names)
    ] == [(each.name, each.within, each.mode == "one-shot") for each in controls_of(game.input)]


def test_hoops_teams_that_act_alike_see_alike():
    """In Classic, where the characters that the seats are dealt play alike too."""
    env = ParallelEnv(HOOPS, repeat=10, settings=HOOPS.settings(style="classic"))
    before, _ = env.reset(seed=0)
    for _ in range(3):
        seen, *_ = env.step(dict.fromkeys(env.agents, (8, 3, 0, 0, 0, 0, 0, 0, 1, 0)))
    assert seen["seat_0"][0] > before["seat_0"][0] + 0.3
    assert seen["seat_2"] == pytest.approx(seen["seat_0"], abs=1e-5)
    assert seen["seat_3"] == pytest.approx(seen["seat_1"], abs=1e-5)


def test_a_hoops_seat_that_was_swapped_to_the_other_team_sees_and_acts_from_there():
    world, bots = played(HOOPS, 0, [0]), HOOPS.blank_inputs
    inputs = HOOPS.blank_inputs(world)
    inputs.occupant[0, 0], inputs.switch[0, 0] = PERSON, 1
    for _ in range(4):
        HOOPS.step_offline(world, bots, inputs)
        inputs = inputs.repeated()
    forward = {}
    for seat in range(4):
        Actions(HOOPS).press(world, inputs := HOOPS.blank_inputs(world), seat, np.eye(1, 10) * 8)
        forward[seat] = inputs.move_x[0, seat]
        assert HOOPS.observe(world, seat)[0, 0] < 0
    assert forward == {0: -8, 1: 8, 2: 8, 3: -8}


def test_breaker_counts_the_bricks_that_are_left():
    world = played(BREAKER, 400)
    left = 27 - BREAKER.results(world).stats["bricks"]
    assert left.max() < 27
    seen = BREAKER.observe(world, 0)
    assert seen.shape == (3, 47)
    assert (seen[:, 15:].sum(1) * 4).tolist() == left.tolist()
    assert seen[:, 14] == pytest.approx(left / 27)


class Mixed(Component):
    share: F32
    count: I32


def test_an_observation_of_other_types_is_refused():
    def observe(match: OneMatch, seat: int) -> Mixed:
        return Mixed(count=seat)

    with pytest.raises(RuleError, match="whose fields all hold F32s"):
        replace(PONG, observe=observe).observe(played(PONG, 0), 0)
