"""The Game description, its input model, and the sync test."""

from dataclasses import replace

import numpy as np
import pytest

from ecs import (
    BOT,
    EMPTY,
    I8,
    PERSON,
    UNSTAMPED,
    EcsError,
    FieldError,
    Input,
    Match,
    Results,
    Schedule,
    Vec2,
    held,
)
from tests.ecs.tiny import GAME, Controls, Health, Settings, opened, play


def values(inputs):
    return {name: array.tolist() for name, array in vars(inputs).items()}


@pytest.mark.parametrize(
    "wrong",
    [{"seats": 0}, {"tick_rate": 0.5}, {"input": Health}, {"schedule": []}, {"empty_seat": "kick"}],
)
def test_a_bad_description_names_its_field(wrong):
    with pytest.raises(EcsError, match=next(iter(wrong))):
        replace(GAME, **wrong)


def test_each_match_has_its_own_seed_and_settings():
    seeds = [1, 2**63 + 1]
    world, _ = opened(seeds)
    GAME.open(world, 3, Settings(goal=5))
    match, settings = world.per_match(Match, Settings)
    assert (match.seed.tolist(), settings.goal.tolist()) == ([*seeds, 3], [40, 40, 5])
    with pytest.raises(EcsError, match="takes a Settings"):
        GAME.open(world, 4, Health())


def test_a_failed_setup_leaves_no_match_behind():
    def setup(world, matches):
        GAME.setup(world, matches)
        raise KeyError

    world, (match,) = opened(1)
    size, before = len(world), world.matches.checksum(match)
    with pytest.raises(KeyError):
        replace(GAME, setup=setup).open(world, [2, 3])
    assert (len(world), world.matches.checksum(world.matches.ids)) == (size, [before])


def test_recorded_inputs_reproduce_a_match_without_its_bots():
    world, _ = opened([1, 2])
    recording = play(world, 30)
    again, _ = opened([1, 2])
    for inputs in recording:
        replace(GAME, bots=None).step(again, inputs)
    assert again.checksum() == world.checksum()
    assert all((inputs.stamp != UNSTAMPED).all() for inputs in recording)
    assert len({inputs.stamp[0, 0] for inputs in recording}) == 30


@pytest.mark.parametrize(
    ("empty_seat", "occupants", "steers"),
    [("bot", [BOT, BOT, PERSON], [4, 4, -1]), ("wait", [EMPTY, BOT, PERSON], [-1, 4, -1])],
)
def test_bots_take_their_seats_and_leave_people_alone(empty_seat, occupants, steers):
    def bots(world):
        moves = game.blank_inputs(world)
        moves.steer = 4
        return moves

    game = replace(GAME, empty_seat=empty_seat, seats=3, schedule=Schedule())
    world, _ = opened(1, game)
    inputs = game.blank_inputs(world)
    inputs.occupant, inputs.steer = [EMPTY, BOT, PERSON], -1
    before = values(inputs)
    game.step_offline(world, bots, inputs)
    (seats,) = world.grid(Controls)
    assert (seats.occupant.tolist(), seats.steer.tolist()) == ([occupants], [steers])
    assert values(inputs) == before


def test_bad_inputs_are_refused_before_the_tick():
    world, _ = opened([1, 2])
    before, inputs = world.checksum(), GAME.blank_inputs(world)
    for wrong in (inputs[:1], Controls(), Health.blank(2, 2)):
        with pytest.raises(EcsError, match="blank_inputs"):
            GAME.step(world, wrong)
    inputs.steer[1, 1] = 5
    with pytest.raises(FieldError, match=r"Controls\.steer takes -4 to 4; got 5"):
        GAME.step(world, inputs)
    with pytest.raises(EcsError, match="easy, normal, hard"):
        GAME.new_bots("insane")
    assert world.checksum() == before


def test_a_world_with_no_match_can_be_stepped():
    world = GAME.new_world()
    assert play(world, 1)[0].steer.shape == (0, 2)


def test_a_missing_input_repeats_the_held_controls_alone():
    last = Controls(occupant=PERSON, stamp=9, steer=3, drop=1, turn=50)
    assert values(last.repeated()) == values(Controls(occupant=PERSON, steer=3))


def test_merging_keeps_the_last_hold_every_one_shot_and_the_limited_sum():
    first = Controls(steer=[1, 1, 1], drop=[1, 0, 0], turn=[100, -100, 5])
    later = Controls(steer=[2, 0, -2], drop=[0, 1, 0], turn=[100, -100, 6])
    merged = Controls(steer=[2, 0, -2], drop=[1, 1, 0], turn=[100, -100, 11])
    assert values(first.merged(later)) == values(merged)


@pytest.mark.parametrize(("hint", "options"), [(I8, 0), (Vec2, held(-1, 1)), (I8, held(1, 2))])
def test_a_control_is_one_number_with_a_mode_and_a_range_that_holds_zero(hint, options):
    with pytest.raises(FieldError, match=r"Bad\.control"):
        type("Bad", (Input,), {"__annotations__": {"control": hint}, "control": options})


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"score": np.zeros(3)}, r"score must be .* \(matches, sides\); it has \(3,\)"),
        ({"over": False}, r"over must be .* \(matches,\).* it is False"),
        ({"over": np.zeros(3, int)}, "over must hold bools"),
        ({"winner": np.zeros((3, 1))}, r"winner must be .* it has \(3, 1\)"),
        ({"stats": {"shots": np.zeros(2)}}, r"shots must be .* \(3,\) in score; it has \(2,\)"),
    ],
)
def test_results_of_the_wrong_shape_say_which_part_is_wrong(wrong, cause):
    right = Results(np.zeros((3, 2)), np.zeros(3, bool), np.zeros(3, int))
    with pytest.raises(EcsError, match=cause):
        replace(right, **wrong)


def test_opening_applies_the_commands_that_setup_queues():
    def setup(world, matches):
        GAME.setup(world, matches)
        world.commands.spawn_batch(len(matches), Health(points=3), match=matches)

    world, matches = opened([1, 2], replace(GAME, setup=setup))
    assert world.per_match(Health)[0].points.tolist() == [3, 3]
    assert len(set(world.matches.checksum(matches))) == 2


def test_a_setup_that_fails_leaves_no_match_command_or_open_loop():
    def setup(world, matches):
        world.commands.spawn(Health())
        rows = (row for row in world.query(Controls))
        for _ in rows:
            raise KeyError

    world = GAME.new_world()
    with pytest.raises(KeyError):
        replace(GAME, setup=setup).open(world, 1)
    assert (len(world.matches), len(world.commands)) == (0, 0)
