"""What is in a match, for formats that store one: a `MatchState` taken apart and put together."""

from collections.abc import Iterator
from typing import NamedTuple

from ecs.errors import SaveError
from ecs.matches.matches import MatchState, parts_of
from ecs.schema.component import Kind
from ecs.schema.event import Event
from ecs.schema.fields import Array
from ecs.schema.identity import Entity, Member, Scenery
from ecs.state import state_of
from ecs.storage.checksum import scenery_checksum
from ecs.storage.events import Batch
from ecs.storage.storage import Values
from ecs.world import World


class SentEvents(NamedTuple):
    kind: Kind
    sender: int
    """The sending system's place in the schedule."""
    records: Array


class MatchContents(NamedTuple):
    tables: list[Values]
    events: list[SentEvents]
    scenery: int
    """The checksum of the scenery that the match is played among."""

    @classmethod
    def of(cls, state: MatchState) -> "MatchContents":
        tables, batches, scenery = parts_of(state)
        events = [SentEvents(kind, *batch) for kind, batch in batches if len(batch.records)]
        return cls(tables, events, scenery)

    def to_state(self) -> MatchState:
        """Return a state for `adopt`, or raise `SaveError`. Validate the world that adopts it."""
        for table in self.tables:
            if Member not in table or not len(table[Member]):
                raise SaveError("damaged: it has a table without members")
            for kind in table:
                if issubclass(kind, Event) or kind in (Entity, Scenery):
                    raise SaveError(f"damaged: {kind.__name__} is out of place in a match's table")
        events = []
        for kind, sender, records in self.events:
            if not issubclass(kind, Event):
                raise SaveError(f"damaged: {kind.__name__} is out of place among its events")
            events.append((kind, Batch(sender, records)))
        return MatchState(self.tables, events, self.scenery)


def scenery_of(world: World) -> int:
    """Return what `MatchContents.scenery` must be for this world to adopt the match."""
    return scenery_checksum(state_of(world).storage)


def last_events(world: World) -> Iterator[tuple[Kind, Array]]:
    """Yield the records of each class of event that the last tick sent."""
    for kind, _, records in state_of(world).events.sent():
        yield kind, records
