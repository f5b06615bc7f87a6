"""A game as a policy meets it: observations, actions and rewards, as checked arrays."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array, EcsError, Game, Input, Results, World
from ecs.internal import controls_of, from_fields, records_under, unmirror_of


def sample_world(game: Game) -> World:
    world = game.new_world()
    game.open(world, [0, 1])
    return world


def seats_by_side(game: Game) -> list[list[int]]:
    sides = game.results(sample_world(game)).score.shape[1]
    seats = range(game.seats)
    return [[s for s in seats if s * sides // game.seats == side] for side in range(sides)]


def observations(game: Game, world: World, seat: int) -> Array:
    """Return what a seat sees, in shape (matches, numbers)."""
    if game.observe is None:
        raise EcsError(f"{game.name} does not say what a seat sees; give its Game an observe=")
    seen = np.asarray(game.observe(world, seat), np.float32)
    if seen.ndim != 2 or len(seen) != len(world.matches):
        raise EcsError(
            f"{game.name}'s observe must return shape ({len(world.matches)}, numbers) for "
            f"{len(world.matches)} matches, not {seen.shape}"
        )
    return seen


def earnings(game: Game, world: World, results: Results, seat: int) -> Array:
    """Return the sum of a seat's rewards so far, by match."""
    if game.reward is None:
        score = results.score.astype(np.float64).T
        lead: Array = 2 * score[seat * len(score) // game.seats] - sum(score)
        return lead
    earned = np.array(game.reward(world, seat), np.float64)
    if earned.shape != results.over.shape:
        raise EcsError(
            f"{game.name}'s reward must return shape {results.over.shape}, not {earned.shape}"
        )
    return earned


def copy_seats(source: Input, target: Input, seats: Sequence[int]) -> None:
    """Copy some seats of every match as bytes, since numpy copies named fields one by one."""
    ours, theirs = records_under(source), records_under(target)
    assert ours is not None
    assert theirs is not None
    whole = np.dtype((np.void, ours.itemsize))
    for seat in seats:
        theirs.view(whole)[:, seat] = ours.view(whole)[:, seat]


class Actions:
    """The actions of a game: a number for each control of its input, in order."""

    def __init__(self, game: Game) -> None:
        self._input, self._controls = game.input, controls_of(game.input)
        self._unmirror = unmirror_of(game.input)
        self.names = [control.name for control in self._controls]
        self.low, self.high = np.reshape([c.within for c in self._controls], (-1, 2)).T
        self.whole = all(control.dtype.kind != "f" for control in self._controls)
        self._one_shots = [c.name for c in self._controls if c.mode == "one-shot"]

    def checked(self, actions: ArrayLike, *rows: int) -> Array:
        """Return actions as an array, or say by name what is wrong with them."""
        shape = (*rows, len(self.names))
        try:
            array = np.asarray(actions)
        except ValueError:  # Its rows have different lengths.
            array = np.empty(0, object)
        if array.dtype.kind not in "biuf" or array.shape != shape:
            found = array.shape if array.dtype.kind in "biuf" else f"{actions!r:.60}"
            raise EcsError(
                f"actions must be numbers of shape {shape}, for {', '.join(self.names)}; "
                f"not {found}"
            )
        fine = (array >= self.low) & (array <= self.high)
        if self.whole and array.dtype.kind == "f":
            fine &= array == np.floor(array)
        if not fine.all():
            *row, column = place = np.argwhere(~fine)[0]
            raise EcsError(
                f"{self.names[column]} is {array[tuple(place)]:g}"
                f"{''.join(f' in action {each}' for each in row)}, but takes "
                f"{'whole numbers from ' * self.whole}{self.low[column]:g} to {self.high[column]:g}"
            )
        return array

    def press(self, world: World, inputs: Input, seat: int, actions: Array) -> None:
        """Write a seat's checked actions, a row for each match, into a tick's inputs."""
        own = {name: column[:, seat] for name, column in vars(inputs).items()}
        for control, values in zip(self._controls, actions.T, strict=True):
            exact = self.whole or control.dtype.kind == "f"
            own[control.name][...] = values if exact else np.rint(values)
        if self._unmirror:
            records = records_under(inputs)
            assert records is not None
            self._unmirror(records, world, seat)
        else:
            from_fields(self._input, own).unmirror(world, seat)

    def release(self, inputs: Input, where: object = ...) -> None:
        """Let go of the one-shot controls, which act only on the first tick of an action."""
        for name in self._one_shots:
            getattr(inputs, name)[where] = 0
