"""The sync test: play with a rollback on every tick, and compare with play that had none.

State that lives outside the world survives a restore, so a resimulated tick comes out differently.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from ecs.errors import EcsError
from ecs.game import Game
from ecs.inputs import Input
from ecs.snapshot import Snapshot


class Desync(NamedTuple):
    """The first tick that came out differently, counted from 1, and both of its checksums."""

    tick: int
    expected: int
    found: int


class _Played(NamedTuple):
    before: Snapshot
    inputs: Input
    checksum: int


def synctest(
    game: Game,
    ticks: int,
    *,
    seed: int = 0,
    depth: int = 8,
    on_tick: Callable[[], object] = lambda: None,
) -> Desync | None:
    """Play a bot match, resimulating the last `depth` ticks after each. Return the first desync."""
    if depth < 1:
        raise EcsError(f"a sync test's depth is how many ticks it rolls back, from 1; not {depth}")
    world, bots = game.new_world(), game.new_bots()
    game.open(world, seed)
    history: deque[_Played] = deque()
    for tick in range(1, ticks + 1):
        before = world.snapshot(history.popleft().before if len(history) == depth else None)
        inputs = game.step_offline(world, bots)
        history.append(_Played(before, inputs, world.checksum()))
        world.restore(history[0].before)
        for again, played in enumerate(history, tick - len(history) + 1):
            game.step(world, played.inputs)
            found = world.checksum()
            if found != played.checksum:
                return Desync(again, played.checksum, found)
        on_tick()
    return None
