"""Whole matches: the law, the bot, and what Breaker may import."""

import ast
import importlib
from pathlib import Path

import numpy as np
import pytest

import games.breaker
from ecs import BOT_LEVELS, PERSON, synctest
from games.breaker import BREAKER
from games.breaker.components import Ball, Progress, Strayed, Tally, Terms
from games.breaker.levels import LEVELS
from systems import Position

PUBLIC = ("ecs", "systems", "systems.collision", "render")
EVERY_LEVEL = np.arange(1, len(LEVELS) + 1)


def opened(seeds, levels=1):
    world = BREAKER.new_world()
    return world, BREAKER.open(world, seeds, Terms(first_level=levels))


def play(world, ticks, level="normal"):
    bots = BREAKER.new_bots(level)
    for _ in range(ticks):
        BREAKER.step_offline(world, bots)


def nearly_cleared(world):
    """Make each level end after three bricks, so that a short run goes through several."""
    (progress,) = world.per_match(Progress)
    progress.bricks_left = np.minimum(progress.bricks_left, 3)


def test_a_match_is_the_same_alone_in_a_batch_and_after_an_export():
    crowd, matches = opened(EVERY_LEVEL + 10, EVERY_LEVEL)
    alone, (match,) = opened([14], 4)
    for world in (crowd, alone):
        nearly_cleared(world)
        play(world, 200)
    other, _ = opened([1, 2])
    copy = other.matches.adopt(crowd.matches.export(matches[3]))
    crowd.matches.close(matches[:2])
    for _ in range(5):
        for world in (crowd, alone, other):
            play(world, 100)
        expected = alone.matches.checksum(match)
        assert crowd.matches.checksum(matches[3]) == other.matches.checksum(copy) == expected
    progress, tally = alone.per_match(Progress, Tally)
    assert progress.level == 5
    assert tally.bricks > 3


def test_it_survives_a_rollback_on_every_tick():
    assert synctest(BREAKER, 260, depth=3) is None


@pytest.mark.parametrize("level", BOT_LEVELS)
def test_the_bot_clears_level_one(level):
    world, _ = opened(np.arange(8))
    while len(world.matches):
        play(world, 100, level)
        progress, tally = world.per_match(Progress, Tally)
        assert not progress.over.any()
        assert tally.returns.max() < 100
        world.matches.close(world.matches.ids[tally.levels > 0])


def test_no_play_forces_the_ball_out_of_the_plane_or_through_a_wall():
    chance, count = np.random.default_rng(0), 60
    world = BREAKER.new_world()
    BREAKER.open(world, np.arange(count), Terms(first_level=np.arange(count) % 5 + 1, lives=9))
    inputs = BREAKER.blank_inputs(world, PERSON)
    inputs.pointing = inputs.serve = 1
    for tick in range(900):
        _, ball = world.per_match(Ball, Position)
        if tick % 6 == 0:
            lunge = ball.xyz[:, :1] + chance.uniform(-2.5, 2.5, (count, 1))
            inputs.pointer = np.rint(np.clip(lunge, -7, 7) * 64)
        assert not ball.xyz[:, 2].any()
        BREAKER.step(world, inputs)
        assert not world.events(Strayed).left.any()
    assert world.per_match(Tally)[0].returns.sum() > count


def test_a_world_with_no_match_steps():
    world = BREAKER.new_world()
    assert BREAKER.new_bots()(world).pointer.shape == (0, 1)
    play(world, 1)


def imports():
    """Yield each import of the game as its file, its module, and the name that it takes or None."""
    for path in Path(games.breaker.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from ((path.name, node.module, alias.name) for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((path.name, alias.name, None) for alias in node.names)


def test_breaker_imports_only_the_engines_public_names():
    public = {(name, each) for name in PUBLIC for each in importlib.import_module(name).__all__}
    floors = ("ecs", "systems", "render", "net", "games", "pyglet")
    used = [
        (file, module, name)
        for file, module, name in imports()
        if module.split(".")[0] in floors and not module.startswith("games.breaker")
    ]
    assert {module for _, module, _ in used} == set(PUBLIC)
    assert [each for each in used if each[1:] not in public] == []
