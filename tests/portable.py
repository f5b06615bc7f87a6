"""Prints checksums that no compiler, processor or system may change. CI compares them.

python -m tests.portable [FOLDER]

With a folder, it writes the generated C there instead.
"""

import os
import runpy
import sys
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import systems
from ecs import Schedule
from ecs.internal import libraries_of, plan_of, rules_digest
from games.breaker import BREAKER
from games.hoops import HOOPS
from games.pong import PONG
from systems import atan2, cos, sin
from systems.bodies import move_characters
from systems.collision import Shapes, contacts
from tests.ecs.rules import programs
from tests.systems.bodies import machines, scenes
from tests.systems.collision.scenes import cloud


def digest(value):
    return blake2b(repr(value).encode(), digest_size=8).hexdigest()


def played(game, matches, ticks):
    world, bots = game.new_world(), game.new_bots()
    assert plan_of(game.schedule).whole, "these rules were not compiled"
    game.open(world, np.arange(matches))
    for _ in range(ticks):
        game.step_offline(world, bots)
    return f"{world.checksum():016x}"


def collided():
    shapes = Shapes(**cloud(np.random.default_rng(0), 2000))
    return digest(contacts(shapes).tobytes())


def tumbled():
    world = scenes.heaps([7, 8])
    for _ in range(600):
        scenes.FALLING.run(world)
    return f"{world.checksum():016x}"


def jointed():
    world = machines.machines([2, 3])
    for _ in range(300):
        machines.MACHINES.run(world)
    return f"{world.checksum():016x}"


def walked():
    world, schedule = scenes.crowd([1, 2]), Schedule(move_characters.using(scenes.DT, scenes.DOWN))
    for _ in range(200):
        schedule.run(world)
    return f"{world.checksum():016x}"


def main(folder=None):
    examples = Path(__file__).parent.parent / "examples"
    coins = runpy.run_path(str(examples / "coins.py"))["COINS"]
    particles = runpy.run_path(str(examples / "particles.py"))["PARTICLES"]
    with TemporaryDirectory() as scratch:
        random = programs.load(0, scratch)
        if folder:
            games = HOOPS, PONG, BREAKER, coins
            texts = [text for game in games for text in libraries_of(game).values()]
            for number, text in enumerate(texts):
                Path(folder, f"game{number}.c").write_text(text)
            from tests.ecs.rules.test_ordinary import schedule

            text = plan_of(Schedule(random.chosen)).program.c_file.text
            Path(folder, "random.c").write_text(text)
            Path(folder, "random_ordinary.c").write_text(plan_of(schedule("c")).program.c_file.text)
            return
        endings = [(error, sum_) for _, _, error, sum_, _ in programs.outcomes(random, "c")]
        print("random programs", digest(repr(endings).replace(repr(scratch + os.sep)[1:-1], "")))
    print("hoops", played(HOOPS, 16, 3000))
    print("pong", played(PONG, 16, 3000))
    print("breaker", played(BREAKER, 4, 3000))
    print("topple", played(runpy.run_path(str(examples / "topple.py"))["TOPPLE"], 1, 300))
    print("coins", played(coins, 4, 500))
    print("digests", *map(rules_digest, (HOOPS, BREAKER, coins, particles)))
    print("collision", collided())
    print("rigid bodies", tumbled())
    print("joints and shapes", jointed())
    print("characters", walked())
    angles = np.ldexp(np.arange(-3000, 3000) / 7, np.arange(6000) % 1000 - 20)
    results = sin(angles), cos(angles), atan2(angles, angles[::-1])
    print("trigonometry", digest([each.tolist() for each in results]))
    near = np.arange(-3000, 3000) / 2999
    names = "tan", "asin", "acos", "atan", "exp", "tanh", "log", "log2", "log10"
    results = [getattr(systems, name)(x) for name in names for x in (angles, near, near * 750)]
    results += [systems.hypot(angles, angles[::-1], near), systems.pow(abs(angles), near)]
    print("other functions", digest([each.tolist() for each in results]))


if __name__ == "__main__":
    main(*sys.argv[1:])
