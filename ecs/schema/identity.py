"""The components that say who an entity is. Rules write only `ChildOf` and `Level`."""

from ecs.extension import ffi
from ecs.schema.component import Component
from ecs.schema.fields import I32, I64, U16, U64, default
from ecs.schema.layout import check_layout


class Entity(Component):
    """Every entity's id. Name it in a query to learn the id of each row."""

    id: I64


class Member(Component):
    """An entity's place in its match.

    `match` is the match's row in `world.per_match()` and `world.grid()`, and changes when an
    earlier match closes. `serial` counts within the match, and is the same in every world.
    """

    match: I32
    serial: I32


class Match(Component):
    """The entity that stands for a match. `tick` counts the match's finished ticks."""

    seed: U64
    tick: I64
    next_serial: I32


class Scenery(Component):
    """An entity that never changes and is shared by all matches, which know it by one serial."""

    serial: I32


class Level(Component):
    """On a match's own entity, the level that it is on. On scenery, the one level that has it."""

    number: U16


class Constant(Component):
    """Marks the scenery that holds a constant resource."""


class ChildOf(Component):
    """Makes an entity a child. `parent` is a serial in its match; or, outside matches, an id."""

    parent: I64 = default(-1)


ENGINE_OWNED = frozenset({Entity, Member, Match, Scenery})


check_layout(ffi, "int64_t", Entity)
check_layout(ffi, "ecs_member", Member)
check_layout(ffi, "ecs_match", Match)
check_layout(ffi, "int32_t", Scenery)
check_layout(ffi, "uint16_t", Level)
check_layout(ffi, "int64_t", ChildOf)
