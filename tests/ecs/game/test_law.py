"""Matches open, close, roll back and move at random. Each must stay what it would be alone."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from ecs import load_world, save_world
from tests.ecs import nests, tiny
from tests.ecs.tiny import Coin, Health, opened, play

STEPS, LONGEST_RUN = 25, 6
CROWD = 300
"""Enough matches that the storage reads even a table of one row a match by slices, not indices."""
sides = st.integers(0, 1)
picks = st.integers(0, 20)
seed_lists = st.lists(st.integers(0, 4), min_size=1, max_size=3)


@cache
def history(game, seed):
    """Return the checksum at each tick of a match that is alone in its world."""
    world, (match,) = opened(seed, game)
    sums = []
    for _ in range((STEPS + 1) * LONGEST_RUN + 1):
        sums.append(world.matches.checksum(match))
        play(world, 1, game)
    return sums


class TwoWorlds(RuleBasedStateMachine):
    game = tiny.GAME

    def __init__(self):
        super().__init__()
        self.worlds = [self.game.new_world(), self.game.new_world()]
        self.matches = [{}, {}]  # For each world, each match's seed and tick, by id, oldest first.
        self.saved = []
        self.exported = []

    @initialize(seeds=seed_lists)
    def start(self, seeds):
        for side in (0, 1):
            self.open(side, seeds)
            self.step(side, LONGEST_RUN)

    @rule(side=sides, seeds=seed_lists)
    def open(self, side, seeds):
        ids = self.game.open(self.worlds[side], seeds).tolist()
        self.matches[side] |= {match: (seed, 0) for match, seed in zip(ids, seeds, strict=True)}

    @rule(side=sides, ticks=st.integers(1, LONGEST_RUN))
    def step(self, side, ticks):
        play(self.worlds[side], ticks, self.game)
        self.matches[side] = {m: (seed, at + ticks) for m, (seed, at) in self.matches[side].items()}

    @rule(side=sides, chosen=st.lists(picks, max_size=2), queued=st.booleans())
    def close(self, side, chosen, queued):
        world, ids = self.worlds[side], list(self.matches[side])
        closing = list({ids[pick % len(ids)] for pick in chosen if ids})
        (world.commands.despawn if queued else world.matches.close)(closing)
        world.flush()
        for match in closing:
            del self.matches[side][match]

    @rule(side=sides, count=picks)
    def disturb_the_ids(self, side, count):
        self.worlds[side].despawn(self.worlds[side].spawn_batch(count, Health())[::2])

    @rule(side=sides, pick=picks)
    def export(self, side, pick):
        if matches := list(self.matches[side].items()):
            match, progress = matches[pick % len(matches)]
            self.exported.append((self.worlds[side].matches.export(match), progress))

    @precondition(lambda self: self.exported)
    @rule(side=sides, pick=picks)
    def adopt(self, side, pick):
        state, progress = self.exported[pick % len(self.exported)]
        self.matches[side][self.worlds[side].matches.adopt(state)] = progress

    @rule(side=sides)
    def snapshot(self, side):
        self.saved.append((side, self.worlds[side].snapshot(), dict(self.matches[side])))

    @precondition(lambda self: self.saved)
    @rule(pick=picks)
    def restore(self, pick):
        side, snapshot, matches = self.saved[pick % len(self.saved)]
        self.worlds[side].restore(snapshot)
        self.matches[side] = dict(matches)

    @rule(side=sides)
    def save_and_load(self, side):
        with TemporaryDirectory() as folder:
            save_world(self.worlds[side], Path(folder, "world"))
            loaded = load_world(Path(folder, "world"), self.game, Coin, Health)
        assert loaded.checksum() == self.worlds[side].checksum()
        self.worlds[side] = loaded
        self.saved = [each for each in self.saved if each[0] != side]

    @invariant()
    def every_match_is_what_it_would_be_alone(self):
        for world, matches in zip(self.worlds, self.matches, strict=True):
            world.validate()
            assert world.matches.ids.tolist() == list(matches)
            expected = [history(self.game, seed)[tick] for seed, tick in matches.values()]
            assert world.matches.checksum(list(matches)) == expected


class TwoWorldsOfNests(TwoWorlds):
    game = nests.GAME


class OneWorldCrowded(TwoWorlds):
    """Matches also move between a small world and one that takes the paths for many rows."""

    @initialize(seeds=seed_lists)
    def start(self, seeds):
        self.open(0, [seed % 5 for seed in range(CROWD)])
        super().start(seeds)


class OneWorldCrowdedWithNests(OneWorldCrowded):
    game = nests.GAME


TestOneWorldCrowded = OneWorldCrowded.TestCase
TestOneWorldCrowdedWithNests = OneWorldCrowdedWithNests.TestCase
TestOneWorldCrowded.settings = TestOneWorldCrowdedWithNests.settings = settings(
    max_examples=5, stateful_step_count=STEPS, derandomize=True, database=None, deadline=None
)
TestTwoWorldsOfNests = TwoWorldsOfNests.TestCase
TestTwoWorldsOfNests.settings = settings(
    max_examples=20, stateful_step_count=STEPS, derandomize=True, database=None, deadline=None
)
TestTwoWorlds = TwoWorlds.TestCase
TestTwoWorlds.settings = settings(
    max_examples=50, stateful_step_count=STEPS, derandomize=True, database=None, deadline=None
)
