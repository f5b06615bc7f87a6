"""The base class of events, and the match rows that stand for no open match."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar, Self, TypeVar

from ecs.schema.component import Component
from ecs.schema.fields import I32, default

NO_MATCH = -1
CLOSED = -2


class Event(Component):
    """Base of all events. `match` is the row of the match that it happened in, or -1.

    class Scored(Event):
        points: U8
    """

    match: I32 = default(NO_MATCH)
    outlives_match: ClassVar[bool] = False
    """Whether an event is kept, with `match` set to CLOSED, when its match closes."""

    def __len__(self) -> int:
        return self.match.size

    if TYPE_CHECKING:  # In a rule, `match.events` gives events to loop over.

        def __iter__(self) -> Iterator[Self]: ...


EventT = TypeVar("EventT", bound=Event)
