"""Finds which of a world's matches an error belongs to.

A rule's error names its match. Code that works on columns cannot, so its matches are played apart:
half of them are closed, the work is tried on the rest, and the world is put back. Since no match
depends on another, a faulty match fails in every group that holds it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from ecs.errors import EcsError, RuleError
from ecs.schema.fields import Array
from ecs.schema.identity import Member
from ecs.state import state_of
from ecs.storage.snapshot import Snapshot
from ecs.world import World

Trial = Callable[[Array], object]
"""Repeats the work that failed, given the rows that the still open matches had at first."""


def undo(world: World, snapshot: Snapshot) -> None:
    """Restore a snapshot after an error, whose traceback may be keeping a query loop open."""
    state_of(world).storage.loops.clear()
    world.restore(snapshot)


@contextmanager
def only_rows(world: World, rows: Array) -> Iterator[None]:
    """Close the matches that are not at `rows` for a block, and then undo everything."""
    state_of(world).storage.loops.clear()
    before = world.snapshot()
    try:
        world.matches.close(np.delete(world.matches.ids, rows))
        yield
    finally:
        undo(world, before)


def failing_rows(world: World, error: Exception, trial: Trial) -> dict[int, Exception]:
    """Return faulty matches with their errors, or none if the error does not come again.

    The world must stand as it did before the work that failed, and is left so. A rule stops at its
    first fault, so more matches may fail once the faulty ones are gone. Where matches fail only
    together, the newest is blamed.
    """
    return _search(world, np.arange(len(world.matches)), error, trial)


def named_row(error: Exception, count: int) -> int | None:
    """Return the row of the match that an error names, in a world of `count` matches."""
    row: int | None = getattr(error, "match", None) if isinstance(error, EcsError) else None
    if row in range(count):
        return row
    return 0 if count == 1 else None


def _search(world: World, rows: Array, error: Exception, trial: Trial) -> dict[int, Exception]:
    if (named := named_row(error, len(rows))) is not None:
        return {int(rows[named]): error}
    found: dict[int, Exception] = {}
    everyone = np.arange(len(rows))
    for half in np.array_split(everyone, 2) if len(rows) else ():
        if again := error_among(world, half, lambda: trial(rows[half])):  # noqa: B023
            with only_rows(world, half):
                found |= _search(world, rows[half], again, trial)
    if not found and len(rows) and error_among(world, everyone, lambda: trial(rows)):
        return {int(rows[-1]): error}
    return found


def error_among(world: World, rows: Array, work: Callable[[], object]) -> Exception | None:
    with only_rows(world, rows):
        try:
            work()
        except Exception as error:
            return error
    return None


def check_sizes(world: World, most: int) -> None:
    """Raise a `RuleError` that names a match with more than `most` entities, if there is one."""
    if state_of(world).c.slot_count <= most or len(world) <= most:  # The first is far quicker.
        return
    sizes = np.zeros(len(world.matches), np.int64)
    for table in state_of(world).storage.filled(Member):
        sizes += np.bincount(table.records(Member)["match"], minlength=len(sizes))
    if sizes.max(initial=0) > most:
        error = RuleError(f"a match has {sizes.max():,} entities, where the limit is {most:,}")
        error.match = int(sizes.argmax())
        raise error
