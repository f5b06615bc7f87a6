"""The queue of commands: changes that wait for the end of the tick."""

from typing import Literal, NamedTuple

from ecs.schema.fields import Array
from ecs.storage.storage import Values

Verb = Literal["spawn", "spawn child", "despawn", "add", "remove", "set"]


class Command(NamedTuple):
    """One queued change. For a spawn, `ids` holds each new entity's match, or 0 for none.

    A prefab's children follow their root's spawn, depth first. Their parents have no serials yet,
    so their `ChildOf` holds their depth instead.
    """

    verb: Verb
    ids: Array
    values: Values
