"""Single ticks of Hoops, played by whichever version of Backcourt runs this file.

    python hoops_ticks.py FOLDER MATCHES TICKS EVERY

saves states from the middle of play, each with its inputs and with the `outcome` of its tick: one
in EVERY, and the first three in which each kind of event happens.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from ecs import BOT, BOT_LEVELS, PERSON, Event, save_world
from games.hoops import HOOPS
from systems import Gravity, Position, Velocity
from systems.basketball import events
from systems.basketball.components import Ball, Intent, Player, Scoreboard, Tally
from systems.collision import Collider

EVENTS = [
    kind
    for kind in vars(events).values()
    if isinstance(kind, type) and issubclass(kind, Event) and not kind.__subclasses__()
]


def outcome(world, inputs):
    """Play a tick. Return the bots' choices before it, and its state and events, by match row."""
    found = {}

    def note(label, *components):
        for each in components:
            for name, column in vars(each).items():
                found[f"{label} {type(each).__name__}.{name}"] = column.copy()

    for level in BOT_LEVELS:
        note(level, HOOPS.new_bots(level)(world))
    HOOPS.step(world, inputs)
    note("players", *world.grid(Player, Intent, Tally, Position, Velocity))
    note("ball", *world.per_match(Ball, Position, Velocity, Gravity, Collider))
    note("match", *world.per_match(Scoreboard))
    for kind in EVENTS:
        sent, count = world.events(kind), np.zeros(len(world.matches), int)
        fields = {name: np.zeros((len(count), 4)) for name in vars(sent) if name != "match"}
        for index, row in enumerate(sent.match):
            for name, table in fields.items():
                table[row, count[row]] = getattr(sent, name)[index]
            count[row] += 1
        found[f"event {kind.__name__}"] = count
        found |= {f"event {kind.__name__}.{name}": table for name, table in fields.items()}
    return found


def record(folder, matches, ticks, every):
    """Bots play half the matches. In the others, some seats are people who press anything."""
    luck, world = np.random.default_rng(0), HOOPS.new_world()
    short = HOOPS.settings(winning_score=4, shot_clock_seconds=3)
    HOOPS.open(world, np.arange(matches // 3), short)
    HOOPS.open(world, np.arange(matches // 3, matches))
    people = (luck.random((matches, 4)) < 0.5) & (np.arange(matches)[:, None] % 2 == 0)
    inputs = HOOPS.blank_inputs(world, np.where(people, PERSON, BOT))
    seen = Counter()
    for tick in range(ticks):
        if tick % 12 == 0:
            inputs.move_x, inputs.move_y = luck.integers(-8, 9, (2, matches, 4))
            inputs.aim_x, inputs.aim_y = luck.integers(-3, 4, (2, matches, 4))
        inputs.jump, inputs.shoot, inputs.throw, inputs.switch = luck.random((4, matches, 4)) < 0.03
        played = inputs[...]
        HOOPS.seat_bots(world, played, HOOPS.new_bots(BOT_LEVELS[tick // 200 % 3]))
        HOOPS.stamp(world, played)
        before = world.snapshot()
        HOOPS.step(world, played)
        rare = [kind for kind in EVENTS if len(world.events(kind)) and seen[kind] < 3]
        if tick % every and not rare:
            continue
        seen.update(rare)
        world.restore(before)
        save_world(world, folder / f"{tick}.bcw")
        np.savez(folder / f"{tick}.inputs.npz", **vars(played))
        np.savez_compressed(folder / f"{tick}.npz", **outcome(world, played))


if __name__ == "__main__":
    record(Path(sys.argv[1]), *map(int, sys.argv[2:]))
