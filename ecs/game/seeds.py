"""Plays matches that nobody watches, so that an error says which seed brings it about."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ecs.game.game import Game
from ecs.game.isolation import Trial, error_among, failing_rows, named_row, undo
from ecs.schedule.schedule import plan_of
from ecs.schema.component import Component
from ecs.schema.fields import Array
from ecs.schema.identity import Match
from ecs.schema.inputs import Input
from ecs.state import state_of
from ecs.storage.snapshot import Snapshot
from ecs.world import World


class SeedFinder:
    """Opens and steps matches, and gives any error a note and the `seed` of the faulty match."""

    def __init__(self, game: Game, world: World) -> None:
        self._game, self._world = game, world
        self._before: Snapshot | None = None
        self._names_matches = plan_of(game.schedule).whole is not None
        """Whether a tick is all in C. Its errors then name their match, so it needs no snapshot."""

    def open(self, seeds: ArrayLike, settings: Component | None) -> Array:
        """Open and set up a match for each seed, as `Game.open` does, and return the ids."""
        try:
            return self._game.open(self._world, seeds, settings)
        except Exception as error:
            if settings is None or type(settings) is self._game.settings:
                self._note_set_up(error, np.atleast_1d(seeds), settings)
            raise

    def step(self, inputs: Input) -> None:
        """Play one tick of every match, as `Game.step` does."""
        game, world = self._game, self._world
        if not self._names_matches:
            self._before = world.snapshot(self._before)
        try:
            game.step(world, inputs)
        except Exception as error:
            if self._before:
                undo(world, self._before)
            self._note(error, lambda rows: game.step(world, inputs[rows]))
            raise

    def note(self, error: Exception, read: Callable[[], object]) -> None:
        """Name the seed of an error in code that only reads the world, which `read` calls again."""
        if not isinstance(error, OSError):
            self._note(error, lambda rows: read())

    def _note(self, error: Exception, trial: Trial) -> None:
        world = self._world
        if hasattr(error, "seed"):
            return
        row = named_row(error, len(world.matches))
        if row is None and not state_of(world).c.half_tick:
            row = min(failing_rows(world, error, trial), default=None)
        if row is not None:
            name_seed(error, int(world.get(int(world.matches.ids[row]), Match).seed))

    def _note_set_up(self, error: Exception, seeds: Array, settings: Component | None) -> None:
        def fails(some: Array) -> bool:
            game, world, none = self._game, self._world, np.empty(0, np.intp)
            return error_among(world, none, lambda: game.open(world, some, settings)) is not None

        while len(seeds) > 1:
            first, second = np.array_split(seeds, 2)
            seeds = first if fails(first) else second
        if len(seeds) and fails(seeds):
            name_seed(error, int(seeds[0]))


def name_seed(error: Exception, seed: int) -> None:
    vars(error)["seed"] = seed
    error.add_note(f"in the match with seed {seed}")
