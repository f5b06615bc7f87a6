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
"""The best scripts against hard so far: by way of scoring, their numbers."""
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


def play(numbers, ways, bots, seed=0, **terms):
    """Play a match for each row of numbers, which are in the order of `RANGES`."""
    ours = scripted.using()
    teams = 1 << np.arange(len(numbers)) % 2 if bots else 0b11
    scripts = Script(way=ways, teams=teams, **dict(zip(RANGES, numbers.T, strict=True)))

    def prepare(world):
        world.add(world.matches.ids, scripts)

    return contest(ours, bots or ours, len(numbers), seed=seed, prepare=prepare, **terms)


def try_out(found, way, bots, matches, **terms):
    """Play a script that was found against bots, or with none given against itself."""
    numbers = np.tile([found[way][name] for name in RANGES], (matches, 1))
    return play(numbers, WAYS.index(way), bots, **terms)


def search(bots, generations, population, seed=0, start=None, **terms):
    """Return the best numbers for each way. `start` has numbers from which to go on."""
    luck, centre = np.random.default_rng(seed), np.full((len(WAYS), 1, len(RANGES)), 0.5)
    if start:
        centre[:, 0] = ([[start[way][n] for n in RANGES] for way in WAYS] - LOW) / (HIGH - LOW)
    spread, ways = np.full_like(centre, FIRST_SPREAD), np.arange(len(WAYS)).repeat(population)
    for _ in range(generations):
        shares = luck.normal(centre, spread, (len(WAYS), population, len(RANGES))).clip(0, 1)
        numbers = (LOW + shares * (HIGH - LOW)).reshape(-1, len(RANGES))
        score = play(
            numbers, ways, bots, luck.integers(SEARCH_SEEDS, 2**40), longest=SEARCH_TICKS, **terms
        ).score
        # A script's own points count twice, so that one that only stalls does not lead the field.
        merit = (2 * score[:, 0] - score[:, 1]).reshape(len(WAYS), population)
        best = np.argsort(-merit, kind="stable")[:, : int(ELITE * population), None]
        elite = np.take_along_axis(shares, best, axis=1)
        centre += STEP * (elite.mean(axis=1, keepdims=True) - centre)
        spread += STEP * (elite.std(axis=1, keepdims=True).clip(LEAST_SPREAD) - spread)
    numbers = (LOW + centre[:, 0] * (HIGH - LOW)).round(2).tolist()
    return {
        way: dict(zip(RANGES, each, strict=True)) for way, each in zip(WAYS, numbers, strict=True)
    }


def found_so_far():
    return json.loads(FOUND.read_text("utf-8"))
