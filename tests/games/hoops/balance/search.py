"""Search for the best script of each way of scoring, by the cross-entropy method.

Each candidate plays one match, and the next generation is drawn around those that did best. The
last generation's centre is then tried on seeds that the search never saw.
"""

import json
from pathlib import Path

import numpy as np

from systems.basketball.components import WAYS
from tests.games.hoops.balance.contest import contest
from tests.games.hoops.balance.scripts import RANGES, Script, scripted

FOUND = Path(__file__).with_name("found.json")
"""The best scripts against hard so far: by team size and way of scoring, their numbers."""
LOW, HIGH = np.array(list(RANGES.values())).T
ELITE = 0.2
FIRST_SPREAD, LEAST_SPREAD = 0.3, 0.06
"""Standard deviations of a generation's numbers, as shares of their ranges."""
STEP = 0.8
"""How far a generation's centre and spread move toward those of its elite."""
SEARCH_SEEDS = 10**6
"""The lowest seed of a match in the search."""
SEARCH_TICKS = 4800
"""Ticks after which a candidate is judged by the score so far."""


def play(numbers, way, bots, seed=0, **terms):
    """Play a match for each row of numbers, which are in the order of `RANGES`."""
    ours = scripted.using()
    teams = 1 << np.arange(len(numbers)) % 2 if bots else 0b11
    scripts = Script(way=WAYS.index(way), teams=teams, **dict(zip(RANGES, numbers.T, strict=True)))

    def prepare(world):
        world.add(world.matches.ids, scripts)

    return contest(ours, bots or ours, len(numbers), seed=seed, prepare=prepare, **terms)


def try_out(script, way, bots, matches, **terms):
    """Play a script's numbers against bots, or with none given against themselves."""
    numbers = np.tile([script[name] for name in RANGES], (matches, 1))
    return play(numbers, way, bots, **terms)


def search(way, bots, generations, population, seed=0, start=None, **terms):
    """Return the best numbers for a way of scoring. `start` has numbers from which to go on."""
    luck, centre = np.random.default_rng(seed), np.full(len(RANGES), 0.5)
    if start:
        centre = ([start[name] for name in RANGES] - LOW) / (HIGH - LOW)
    spread = np.full_like(centre, FIRST_SPREAD)
    for _ in range(generations):
        shares = luck.normal(centre, spread, (population, len(RANGES))).clip(0, 1)
        numbers, first_seed = LOW + shares * (HIGH - LOW), luck.integers(SEARCH_SEEDS, 2**40)
        score = play(numbers, way, bots, first_seed, longest=SEARCH_TICKS, **terms).score
        # A script's own points count twice, so that one that only stalls does not lead the field.
        merit = 2 * score[:, 0] - score[:, 1]
        elite = shares[np.argsort(-merit, kind="stable")[: int(ELITE * population)]]
        centre += STEP * (elite.mean(axis=0) - centre)
        spread += STEP * (elite.std(axis=0).clip(LEAST_SPREAD) - spread)
    return dict(zip(RANGES, (LOW + centre * (HIGH - LOW)).round(2).tolist(), strict=True))


def found_so_far():
    return {int(size): each for size, each in json.loads(FOUND.read_text("utf-8")).items()}


def keep(script, way, team_size):
    found = found_so_far()
    found[team_size][way] = script
    FOUND.write_text(json.dumps(found, indent=1) + "\n", "utf-8")
