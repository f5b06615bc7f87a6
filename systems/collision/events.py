"""The `collide` system, which reports pairs as events and moves nothing."""

from typing import ClassVar, Self

import numpy as np

from ecs import F32, I64, U32, Event, Vec3, World, system
from ecs.component import from_fields
from ecs.fields import Array
from systems.collision.queries import LIMIT, contacts
from systems.collision.space import Space

CHANNEL, BLOCK = 0, 2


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
        straight = (self.channel_a & int(first) != 0) & (self.channel_b & int(second) != 0)
        turned = (self.channel_b & int(first) != 0) & (self.channel_a & int(second) != 0)
        kept = straight | turned
        fields = {name: column[kept] for name, column in vars(self).items()}
        flip = ~straight[kept]
        if flip.any():
            for one, other in (("a", "b"), ("channel_a", "channel_b")):
                fields[one][flip], fields[other][flip] = fields[other][flip], fields[one][flip]
            if "normal" in fields:
                fields["normal"][flip] *= -1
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


def _send(world: World, kind: type[Event], fields: dict[str, Array], chosen: Array) -> None:
    if chosen.any():
        world.emit(from_fields(kind, {name: fields[name][chosen] for name in kind._fields}))


def _in_both(before: dict[str, Array], now: dict[str, Array]) -> tuple[Array, Array]:
    """Tell, for each pair in either list, whether it is in the other one too."""
    keys = np.stack([np.concatenate([before[name], now[name]]) for name in ("b", "a", "match")])
    order = np.lexsort(keys)
    twins = (np.diff(keys[:, order]) == 0).all(axis=0)
    shared = np.zeros(len(order), np.bool_)
    shared[order[:-1][twins]] = shared[order[1:][twins]] = True
    return shared[: len(before["a"])], shared[len(before["a"]) :]


def _pairs(space: Space, found: Array) -> tuple[dict[str, Array], Array]:
    """Return contacts as the fields of events, and which of them block."""
    a, b = found["a"], found["b"]
    of_a, of_b = space._filters.take(a, axis=0), space._filters.take(b, axis=0)
    match = space._matches[b]
    fields = {
        "match": match,
        "a": np.where(match < 0, space._ids[a], space._serials[a]),
        "b": space._serials[b],
        "channel_a": of_a[:, CHANNEL],
        "channel_b": of_b[:, CHANNEL],
    } | {name: found[name] for name in ("normal", "depth", "point")}
    blocks = (of_a[:, BLOCK] & of_b[:, CHANNEL]) | (of_b[:, BLOCK] & of_a[:, CHANNEL])
    return fields, blocks != 0


@system(writes=[Hit, OverlapBegin, OverlapEnd, Overlapping])
def collide(world: World, limit: int = LIMIT) -> None:
    """Send `Hit`, `OverlapBegin` and `OverlapEnd`; within a match, each is in order of (a, b)."""
    space = Space.of(world)
    found = contacts(space._shapes, limit=limit)
    before = world.events(Overlapping, closed=True)
    if not len(found) and not len(before):
        return
    fields, blocks = _pairs(space, found)
    _send(world, Hit, fields, blocks)
    if len(before) or not blocks.all():
        now = {name: column[~blocks] for name, column in fields.items()}
        stays, was_open = _in_both(vars(before), now)
        _send(world, OverlapBegin, now, ~was_open)
        _send(world, OverlapEnd, vars(before), ~stays)
        _send(world, Overlapping, fields, ~blocks)
