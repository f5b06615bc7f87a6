"""The `collide` system, which reports pairs as events and moves nothing."""

from typing import ClassVar, Self

import numpy as np

from ecs import CLOSED, F32, I64, U32, Array, Event, Vec3, World, system
from ecs.internal import from_fields, from_records
from systems.collision._native import ffi, lib
from systems.collision.queries import LIMIT, contacts
from systems.collision.space import Space


class Pair(Event):
    """Two colliders: `a` is the older. They go by serial in a match, and by id outside one.

    `world.matches.find(pairs.match, pairs.a)` gives ids either way.
    """

    a: I64
    b: I64
    channel_a: U32
    channel_b: U32

    def between(self, first: int, second: int) -> Self:
        """Keep the pairs between two sets of channels, turned so that `a` is in the first."""
        if not len(self):
            return self
        straight = np.logical_and(self.channel_a & int(first), self.channel_b & int(second))
        turned = np.logical_and(self.channel_b & int(first), self.channel_a & int(second))
        (kept,) = (straight | turned).nonzero()
        fields = {name: column[kept] for name, column in vars(self).items()}
        (flip,) = (~straight[kept]).nonzero()
        if len(flip):
            for one, other in (("a", "b"), ("channel_a", "channel_b")):
                fields[one][flip], fields[other][flip] = (
                    fields[other][flip],
                    fields[one][flip],
                )
            if "normal" in fields:
                fields["normal"][flip] = 0 - fields["normal"][flip]
        return from_fields(type(self), fields)


class Contact(Pair):
    """Moving b by normal * depth separates the pair. `point` is midway between the surfaces."""

    normal: Vec3
    depth: F32
    point: Vec3


class Hit(Contact):
    """A blocking pair, on every tick that it is found."""


class OverlapBegin(Contact):
    """An overlapping pair, on its first tick."""


class OverlapEnd(Pair):
    """A pair, on its first tick of not overlapping, whatever the reason."""

    outlives_match: ClassVar[bool] = True


class Overlapping(Pair):
    """An open overlap. `collide` sends these to itself, so they roll back and export as events."""

    outlives_match: ClassVar[bool] = True


IDENTITY = ("b", "a", "match")


def _as_events(space: Space, found: Array) -> tuple[Array, Array]:
    """Return contacts as records of `Contact`: those that block, and those that overlap."""
    records = np.empty(len(found), Contact.dtype)
    if not len(found):
        return records, records
    hits = lib.bc_events(
        space._shapes._c, space._serials, space._names,
        ffi.from_buffer("bc_contact[]", found), len(found), ffi.from_buffer("bc_event[]", records),
    )  # fmt: skip
    if hits < 0:
        raise MemoryError(f"no memory to sort {len(found):,} contacts")
    return records[:hits], records[hits:]


def _send_changes(world: World, before: dict[str, Array], now: Array) -> None:
    """Begin the pairs that are only in `now`, and end those that are only in `before`."""
    if all(before[name].tobytes() == now[name].tobytes() for name in IDENTITY):
        return
    keys = np.array([np.concatenate([before[name], now[name]]) for name in IDENTITY])
    order = np.lexsort(keys)
    keys = keys.take(order, axis=1)
    # All closed matches have one number, so their pairs can look alike without being the same.
    twins = (keys[:, 1:] == keys[:, :-1]).all(axis=0) & (keys[-1, 1:] != CLOSED)
    alone = np.ones(len(order), np.bool_)
    alone[order[:-1][twins]] = alone[order[1:][twins]] = False
    ended, begun = alone[: len(before["a"])], alone[len(before["a"]) :]
    if begun.any():
        world.emit(from_records(OverlapBegin, now[begun]))
    if ended.any():
        world.emit(from_fields(OverlapEnd, {name: rows[ended] for name, rows in before.items()}))


@system(writes=[Hit, OverlapBegin, OverlapEnd, Overlapping])
def collide(world: World, limit: int = LIMIT) -> None:
    """Send `Hit`, `OverlapBegin` and `OverlapEnd`, each in order of match, a and b."""
    space = Space.of(world)
    found = contacts(space._shapes, limit=limit)
    before = world.events(Overlapping, closed=True)
    if not len(found) and not len(before):
        return
    hits, overlaps = _as_events(space, found)
    if len(hits):
        world.emit(from_records(Hit, hits))
    if len(overlaps):
        world.emit(from_records(Overlapping, overlaps))
    if len(overlaps) or len(before):
        _send_changes(world, vars(before), overlaps)
