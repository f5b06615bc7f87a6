"""Orders: what a seat decides once, where an input is what it is doing now."""

from collections.abc import Sequence

import numpy as np

from ecs.errors import EcsError, FieldError
from ecs.schema.component import fields_of
from ecs.schema.event import Event
from ecs.schema.fields import I32, Field

ORDER_BYTES = 512
"""The most bytes in the fields of one order, so that it fits in a datagram beside the controls."""
ORDER_CLASSES = 256
ORDERS_WAITING = 256
"""The most orders of one seat that have been sent and not yet played."""


class Order(Event):
    """Base of a game's orders. An order is an event that a seat sent, and it rides with an input.

    A seat plays one order a tick, so its orders keep their sequence whatever their classes are.

        class Build(Order):
            kind: U8 = default(0, within=(0, 2))
            x: I16
    """

    seat: I32


def payload_of(kind: type[Order]) -> list[Field]:
    """Return the fields that a game has declared, which are all but `match` and `seat`."""
    return [field for name, field in fields_of(kind).items() if name not in fields_of(Order)]


def check_order_classes(kinds: Sequence[type[Order]]) -> None:
    if not isinstance(kinds, list | tuple) or len(kinds) > ORDER_CLASSES:
        raise EcsError(f"a game's orders are a list of up to {ORDER_CLASSES}, not {kinds!r:.60}")
    for kind in kinds:
        if not (isinstance(kind, type) and issubclass(kind, Order)):
            raise EcsError(f"a game's orders must be subclasses of ecs.Order, not {kind!r:.60}")
        if [*fields_of(kind)][:2] != [*fields_of(Order)]:
            raise EcsError(f"{kind.__name__} must name its order base after its other bases")
        if [each.__name__ for each in kinds].count(kind.__name__) > 1:
            raise EcsError(f"a game has two orders named {kind.__name__}")
        if (size := sum(field.default.nbytes for field in payload_of(kind))) > ORDER_BYTES:
            raise EcsError(
                f"{kind.__name__} takes {size:,} bytes, and an order holds {ORDER_BYTES}; use "
                "narrower fields, or send it in several parts"
            )


def checked_order(kinds: Sequence[type[Order]], order: Order) -> Order:
    """Return a read-only copy of one order of a listed class, with each field within its range."""
    kind = type(order)
    if not isinstance(order, Order):
        raise EcsError(f"expected a value of an ecs.Order subclass, but got {order!r:.60}")
    if kind not in kinds:
        raise EcsError(f"{kind.__name__} is not among the game's orders; list it in orders=[...]")
    for field in payload_of(kind):
        value = getattr(order, field.name)
        if value.shape != field.shape:
            raise FieldError(f"{field.label} has shape {value.shape}; send one order at a time")
        if field.dtype.kind == "f" and not np.isfinite(value).all():
            raise FieldError(f"{field.label} takes finite numbers, not {value}")
    return kind(**{field.name: getattr(order, field.name) for field in payload_of(kind)})
