"""The components that say who an entity is. The engine writes them; queries may read them."""

from ecs.component import Component
from ecs.fields import I32, I64, U64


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
    """An entity that never changes and is shared by all matches. Its serials sort first."""

    serial: I32


ENGINE_OWNED = frozenset({Entity, Member, Match, Scenery})
