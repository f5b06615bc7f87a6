"""Resources: values that rules ask for by class. A resource is constant, or is per match.

A value that all matches shared and could change would let one match steer another, so there is no
such resource. A constant is a piece of scenery, and a match's resource is on its own entity.
"""

from ecs.errors import EcsError
from ecs.matches.matches import Matches
from ecs.queries.per_match import PerMatchViews
from ecs.schema.component import Component, ComponentT, check_kinds, from_fields
from ecs.schema.identity import Constant, Match
from ecs.storage.access import Access
from ecs.storage.storage import Storage


def add_constant(storage: Storage, matches: Matches, value: Component) -> None:
    if storage.filled(Constant, type(value)):
        raise EcsError(f"this world has a constant {type(value).__name__}, which never changes")
    if len(matches):
        raise EcsError(
            "constant resources must be added before the first match opens; for one that each "
            "match has, use world.add(world.matches.ids, value)"
        )
    matches.add_scenery(1, value, Constant())


def find_resource(
    storage: Storage, access: Access, per_match: PerMatchViews, kind: type[ComponentT]
) -> ComponentT:
    check_kinds([kind])
    for table in storage.filled(Constant, kind):
        access.note(table, [kind])
        return from_fields(kind, table.arrays(kind, False, ()))
    if not storage.matching((Match, kind)):
        raise EcsError(
            f"there is no resource {kind.__name__}; add a constant with world.add_resource(), "
            "or give each match its own in world.matches.open()"
        )
    return per_match(Match, kind)[1]
