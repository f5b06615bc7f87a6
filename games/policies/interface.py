"""A game as a policy meets it: its sides, and its actions as checked arrays."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from ecs import Array, EcsError, Game, Input, World
from ecs.internal import controls_of, unmirror_seat

MOST_IN_A_MENU = 2**16


def sample_world(game: Game) -> World:
    world = game.new_world()
    game.open(world, [0, 1])
    return world


def seats_by_side(game: Game) -> list[list[int]]:
    sides = game.results(sample_world(game)).score.shape[1]
    seats = range(game.seats)
    return [[s for s in seats if s * sides // game.seats == side] for side in range(sides)]


def _numbers(given: ArrayLike) -> Array | None:
    try:
        array = np.asarray(given)
    except ValueError:  # The rows of `actions` have different lengths.
        return None
    return array if array.dtype.kind in "biuf" else None


class Actions:
    """The actions of a game: a number for each control of its input, in order."""

    def __init__(self, game: Game) -> None:
        self._game, self._controls = game, controls_of(game.input)
        self.names = [control.name for control in self._controls]
        self.low, self.high = np.reshape([c.within for c in self._controls], (-1, 2)).T
        self.whole = all(control.dtype.kind != "f" for control in self._controls)
        self._one_shots = [c.name for c in self._controls if c.mode == "one-shot"]

    def shaped(self, actions: ArrayLike, *rows: int) -> Array:
        """Return actions as an array with a last axis of controls. One control needs no axis."""
        array, shape = _numbers(actions), (*rows, len(self.names))
        if array is not None and array.shape == shape:
            return array
        if array is not None and array.shape == rows and len(self.names) == 1:
            return array[..., None]
        found = f"{actions!r:.60}" if array is None else array.shape
        raise EcsError(
            f"actions must be numbers of shape {shape}, for {', '.join(self.names)}; not {found}"
        )

    def checked(self, actions: ArrayLike, *rows: int) -> Array:
        """Return actions as `shaped` does, or say by name what is wrong with them."""
        array = self.shaped(actions, *rows)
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

    def typical_values(self) -> list[Sequence[float]]:
        """Return every value of each whole control from 0 up; of any other, its ends and 0."""
        return [
            range(int(high) + 1) if low == 0 and c.dtype.kind != "f" else sorted({low, 0, high})
            for c, low, high in zip(self._controls, self.low, self.high, strict=True)
        ]

    def press(self, world: World, inputs: Input, seat: int, actions: Array) -> None:
        """Write a seat's checked actions, a row for each match, into a tick's inputs."""
        for control, values in zip(self._controls, actions.T, strict=True):
            exact = self.whole or control.dtype.kind == "f"
            getattr(inputs, control.name)[:, seat] = values if exact else np.rint(values)
        unmirror_seat(self._game, world, inputs, seat)

    def release(self, inputs: Input, where: object = ...) -> None:
        """Let go of the one-shot controls, which act only on the first tick of an action."""
        for name in self._one_shots:
            getattr(inputs, name)[where] = 0


class Menu:
    """A list of actions, among which one index picks. `True` lists every typical action."""

    def __init__(self, controls: Actions, given: ArrayLike) -> None:
        if given is True:
            values = controls.typical_values()
            if (count := math.prod(map(len, values))) > MOST_IN_A_MENU:
                raise EcsError(
                    f"discrete=True would give {count:,} actions, where the limit is "
                    f"{MOST_IN_A_MENU:,}; give discrete= a list of the actions that you want"
                )
            given = list(product(*values))
        listed = _numbers(given)
        if listed is None or not listed.ndim or not len(listed):
            raise EcsError(f"discrete is True, False or a list of actions, not {given!r:.60}")
        self.actions = controls.checked(listed, len(listed)).copy()
        self.actions.setflags(write=False)

    def shaped(self, indices: ArrayLike, *rows: int) -> Array:
        array = _numbers(indices)
        if array is None or array.shape not in (rows, (*rows, 1)):
            found = f"{indices!r:.60}" if array is None else array.shape
            raise EcsError(f"discrete actions must be whole numbers of shape {rows}; not {found}")
        return array

    def checked(self, indices: ArrayLike, *rows: int) -> Array:
        array = self.shaped(indices, *rows).reshape(rows)
        fine = (array >= 0) & (array < len(self.actions)) & (array == np.floor(array * 1.0))
        if not fine.all():
            row = np.argwhere(~fine)[0]
            raise EcsError(
                f"action{''.join(f' {each}' for each in row)} is {array[tuple(row)]:g}, but a "
                f"discrete one is a whole number from 0 to {len(self.actions) - 1}"
            )
        return array
