"""Whole matches between bots, and the law that a match is the same wherever it is played."""

import numpy as np
import pytest

from ecs import BOT, BOT_LEVELS, PERSON, synctest
from games.cli.analysis.sim import simulate
from games.hoops import HOOPS
from games.hoops.constants import COURT, RULES_VERSION
from systems import Position
from systems.basketball.components import PLAY, Ball, Player


def opened(seeds, style="arcade"):
    world = HOOPS.new_world()
    return world, HOOPS.open(world, seeds, HOOPS.settings(style=style))


@pytest.mark.parametrize("style", ["classic", "arcade"])
def test_200_bot_matches_are_fair_and_full_of_basketball(style):
    matches = simulate(HOOPS, range(200), 20_000, settings=HOOPS.settings(style=style))["matches"]
    total = {name: sum(match["stats"][name] for match in matches) for name in matches[0]["stats"]}
    assert all(match["winner"] for match in matches)
    assert 76 <= sum(match["winner"] == 1 for match in matches) <= 124
    assert 60 <= np.median([match["ticks"] for match in matches]) / 40 <= 300
    assert abs(total["made"] - total["expected_made"]) < 3 * np.sqrt(total["shots"] / 4)
    assert min(total[name] for name in ("threes", "passes", "steals", "rebounds")) > 200


@pytest.mark.parametrize("level", ["easy", "hard"])
def test_the_other_levels_finish_their_classic_matches(level):
    played = simulate(HOOPS, range(20), 15_000, level, settings=HOOPS.settings(style="classic"))
    assert all(match["winner"] for match in played["matches"])


@pytest.mark.parametrize("weaker", [0, 1])
def test_each_classic_level_outscores_the_one_below(weaker):
    world, _ = opened(np.arange(200), "classic")
    left, right = map(HOOPS.new_bots, BOT_LEVELS[weaker : weaker + 2])

    def bots(world):
        moves = left(world)
        moves.put(np.s_[:, 2:], right(world)[:, 2:])
        return moves

    for _ in range(1800):
        HOOPS.step_offline(world, bots)
    worse, better = HOOPS.results(world).score.sum(axis=0)
    assert better > 1.15 * worse


@pytest.mark.parametrize("style", ["classic", "arcade"])
def test_a_persons_teammate_is_the_same_at_every_level(style):
    world, _ = opened(np.arange(20), style)
    levels = [HOOPS.new_bots(level) for level in BOT_LEVELS]
    for _ in range(400):
        inputs = levels[0](world)
        inputs.occupant = [PERSON, BOT, BOT, BOT]
        HOOPS.step_offline(world, levels[0], inputs)
        easy, normal, hard = (bots(world).occupant.base[:, 1] for bots in levels)
        assert (easy == normal).all()
        assert (hard == normal).all()


@pytest.mark.parametrize("style", ["classic", "arcade"])
def test_a_bot_answers_a_call_for_the_ball(gym, style):
    g, bots = gym(style=style), HOOPS.new_bots()
    g.board.phase[0] = PLAY
    g.place(0, 80, -70)
    g.give_ball(1)
    for tick in range(25):
        inputs = HOOPS.blank_inputs(g.world, [PERSON, BOT, PERSON, PERSON])
        inputs.throw[0, 0] = tick == 0
        HOOPS.step_offline(g.world, bots, inputs)
    assert g.ball.holder == 0


def test_a_match_is_the_same_alone_among_others_exported_and_from_its_inputs():
    bots = HOOPS.new_bots()
    alone, (match,) = opened(7)
    recorded, expected = [], {}
    for tick in range(1, 1201):
        recorded.append(HOOPS.step_offline(alone, bots))
        if tick % 50 == 0:  # A basket puts everyone back on their marks, and hides a difference.
            expected[tick] = alone.matches.checksum(match)

    replayed, (match,) = opened(7)
    for inputs in recorded:
        HOOPS.step(replayed, inputs)
    assert replayed.matches.checksum(match) == expected[1200]

    crowd, others = opened(np.arange(400))
    for _ in range(37):
        HOOPS.step_offline(crowd, bots)
    (match,) = HOOPS.open(crowd, 7)
    for tick in range(1200):
        if tick == 300:
            crowd.matches.close(others[::2])
        if tick > 300 and tick % 100 == 0:
            state = crowd.matches.export(match)
            crowd, _ = opened(np.arange(tick // 100))
            match = crowd.matches.adopt(state)
        HOOPS.step_offline(crowd, bots)
        if tick + 1 in expected:
            assert crowd.matches.checksum(match) == expected[tick + 1]


def test_it_survives_a_rollback_on_every_tick():
    assert synctest(HOOPS, 700, seed=2) is None


@pytest.mark.parametrize("style", ["classic", "arcade"])
def test_mashing_every_control_breaks_nothing(style):
    luck = np.random.default_rng(0)
    world, _ = opened(np.arange(200), style)
    for tick in range(1500):
        if tick % 12 == 0:
            inputs = HOOPS.blank_inputs(world, luck.integers(BOT, PERSON + 1, (200, 4)))
            inputs.move_x, inputs.move_y = luck.integers(-8, 9, (2, 200, 4))
            inputs.aim_x, inputs.aim_y = luck.integers(-1, 2, (2, 200, 4))
        inputs.jump, inputs.shoot, inputs.throw, inputs.switch = luck.random((4, 200, 4)) < 0.05
        inputs.turbo, inputs.fake = luck.random((2, 200, 4)) < [[[0.8]], [[0.02]]]
        HOOPS.step_offline(world, HOOPS.new_bots("hard"), inputs)
    world.validate()
    player, at = world.grid(Player, Position)
    assert (np.sort(player.seat) == np.arange(4)).all()
    assert all(COURT.on_floor(x * 0.9999, y) for x, y, _ in at.xyz.reshape(-1, 3))


def test_the_rules_version_names_these_very_matches():
    """If this fails after a change of rules, raise RULES_VERSION and pin the new checksum.

    The inputs are scripted, so that retuning the bots changes nothing here.
    """
    world, classic = opened(np.arange(8), "classic")
    matches = [*classic, *HOOPS.open(world, np.arange(8, 16))]
    for tick in range(1500):
        inputs = HOOPS.blank_inputs(world, PERSON)
        _, at = world.grid(Player, Position)
        ball, ball_at = world.per_match(Ball, Position)
        goal = np.where(
            ball.holder[:, None] == np.arange(4), [440, 440, 10, 10], ball_at.xyz[:, :1]
        )
        inputs.move_x = 8 * np.sign(goal - at.xyz[..., 0])
        inputs.move_y = 5 * np.sign(ball_at.xyz[:, 1:2] - at.xyz[..., 1])
        beat = tick + np.arange(64).reshape(16, 4) * 7
        inputs.shoot, inputs.throw, inputs.jump = beat % 83 == 0, beat % 191 == 0, beat % 139 == 0
        inputs.turbo, inputs.fake = beat % 100 < 50, beat % 211 == 0
        HOOPS.step_offline(world, HOOPS.blank_inputs, inputs)
    assert HOOPS.results(world).score.sum() > 12
    combined = np.bitwise_xor.reduce(np.array(world.matches.checksum(matches), np.uint64))
    assert (RULES_VERSION, f"{combined:016x}") == (4, "7d4ed5b17fda45ee")
