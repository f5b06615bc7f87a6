"""The `collide` system, which reports pairs as events and moves nothing."""

from typing import ClassVar, Self

import numpy as np

from ecs import F32, I64, U32, Event, Vec3, World
from ecs.internal import Native, address_of, check_layout, from_fields, native, native_system
from systems.collision.columns import CollisionError
from systems.collision.in_rules import SCENE_LINKS
from systems.collision.queries import LIMIT, checked_limit, too_many
from systems.collision.space import Space
from systems.extension import ffi, lib

_BETWEEN = address_of(ffi, lib, "bc_between")


class Pair(Event):
    """Two colliders: `a` is the older. They go by serial in a match, and by id outside one.

    `world.matches.find(pairs.match, pairs.a)` gives ids either way.
    """

    a: I64
    b: I64
    channel_a: U32
    channel_b: U32

    @native(_BETWEEN, (False,))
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

    @native(_BETWEEN, (True,))
    def between(self, first: int, second: int) -> Self:
        """Keep the pairs between two sets of channels. A turned pair's normal is turned too."""
        return super().between(first, second)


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


@native_system(writes=[Hit, OverlapBegin, OverlapEnd, Overlapping])
def collide(limit: int = LIMIT) -> Native:
    """Send `Hit`, `OverlapBegin` and `OverlapEnd`, each in order of match, a and b."""

    def refusal(world: World, _message: str) -> CollisionError:
        try:
            Space.of(world)  # If the cause was a bad collider, this names it.
        except CollisionError as error:
            return error
        return too_many(limit)

    links = *SCENE_LINKS, checked_limit(limit), Hit, OverlapBegin, OverlapEnd, Overlapping
    return Native(address_of(ffi, lib, "bc_collide"), links, refusal=refusal)


check_layout(ffi, "pair_event", OverlapEnd)
check_layout(ffi, "pair_event", Overlapping)
check_layout(ffi, "contact_event", Hit)
check_layout(ffi, "contact_event", OverlapBegin)
