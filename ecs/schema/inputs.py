"""The input model: all that a seat can tell a match in one tick.

Joining, leaving and bots' moves are inputs too, so a seed and the inputs reproduce a match.
Each control declares its range, and one of three modes:

- *held*, like a stick: it keeps its value until the player changes it;
- *one-shot*, like a click: it acts on one tick, and is never repeated or lost;
- *summed*, like a drag: all that arrives within a tick is added up, and limited to the range.

Beside its controls, a seat's input may carry one order.
"""

from typing import Any, ClassVar, Self

import numpy as np

from ecs.errors import EcsError, FieldError
from ecs.schema.component import (
    Component,
    fields_of,
    from_fields,
    from_records,
    records_under,
    to_records,
)
from ecs.schema.fields import U32, Array, Field, Options
from ecs.schema.order import Order

EMPTY = 0
BOT = 1
PERSON = 2
"""The lowest occupant that is a person. Whoever runs the match numbers people from here."""
UNSTAMPED = 0


def held(low: float, high: float) -> Any:
    """Declare a control that keeps its value when no new input arrives."""
    return Options(within=(low, high), mode="held")


def one_shot(high: int = 1) -> Any:
    """Declare a control that acts once. It is 0 on other ticks."""
    return Options(within=(0, high), mode="one-shot")


def summed(low: float, high: float) -> Any:
    """Declare a control whose values add up within a tick."""
    return Options(within=(low, high), mode="summed")


class Input(Component):
    """Base of a game's input component. Zero is every control's resting value.

    `occupant` is EMPTY, BOT or a person's number. `stamp` is a random word from whoever has
    authority, for rolls to mix in; in an input that is only predicted, it is UNSTAMPED.

        class Controls(Input):
            steer: I8 = held(-8, 8)
            fire: U8 = one_shot()
    """

    __slots__ = ("_orders",)  # An array of each seat's order or None, which is not a field.

    occupant: U32
    stamp: U32
    has_carried_orders: ClassVar[bool] = False
    """Spares a game with no orders the cost of reading an empty slot, which raises inside."""
    _ranges: ClassVar[list[tuple[str, float | None, float]]] = []
    """Each control's name and limits. The lower limit is None where the type is unsigned."""
    _controls: ClassVar[list[Field]] = []

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._controls = [
            field for name, field in fields_of(cls).items() if name not in fields_of(Input)
        ]
        for field in cls._controls:
            if field.mode is None or field.shape:
                raise FieldError(
                    f"{field.label} must be a single number, declared as held(low, high), "
                    "one_shot() or summed(low, high)"
                )
        cls._ranges = []
        for field in cls._controls:
            low, high = field.within or (0, 0)
            cls._ranges.append((field.name, None if field.dtype.kind in "ub" else low, high))

    def _with(self, **changes: Array) -> Self:
        arrays = self.__dict__ | changes
        fields = fields_of(type(self))
        return from_fields(type(self), {n: np.array(a, fields[n].dtype) for n, a in arrays.items()})

    def check(self) -> None:
        """Raise `FieldError` if any control is outside its range."""
        arrays = self.__dict__
        for name, low, high in self._ranges:
            values = arrays[name]
            if not values.size:
                continue
            too_low = low is not None and not values.item(values.argmin()) >= low
            if too_low or not values.item(values.argmax()) <= high:
                fields_of(type(self))[name].convert(values)

    def repeated(self) -> Self:
        """Return what stands in for the next input when it is missing: the held controls alone."""
        spent = ["stamp", *(field.name for field in self._controls if field.mode != "held")]
        return self._with(**{name: np.zeros_like(getattr(self, name)) for name in spent})

    def merged(self, later: Self) -> Self:
        """Return one input for this one and a later one, in the same tick.

        One-shot controls stay together: if both inputs have any, only this one's act.
        """
        changes, acts = {}, np.False_
        for field in self._controls:
            if field.mode == "one-shot":
                acts = acts | (getattr(self, field.name) != 0)
        for field in self._controls:
            first, second = getattr(self, field.name), getattr(later, field.name)
            if field.mode == "one-shot":
                changes[field.name] = np.where(acts, first, second)
            elif field.mode == "summed":
                low, high = field.within or (0, 0)
                total = first.astype(np.float64) + second
                changes[field.name] = np.where(
                    total < low, low, np.where(total > high, high, total)
                )
        return later._with(**changes)

    def unmirror(self, world: Any, seat: int) -> None:
        """Turn a seat's actions, of shape (matches,), from its own side of the field to the game's.

        Override this if the game's `observe` mirrors a direction that a control has too.
        """

    def put(self, where: Any, source: Self) -> None:
        """Overwrite the seats at the numpy index `where` with as many seats from `source`."""
        for name, array in source.__dict__.items():
            getattr(self, name)[where] = array
        if self.has_carried_orders:
            put_orders(self, where, source)

    def add_order(self, order: Order) -> None:
        """Add an order, or one for each row of its fields, to inputs of shape (matches, seats).

        The order's `match` and `seat` say whose it is. With one match, `match` may be left out.
        """
        if not isinstance(order, Order) or len(shape := self._shape()) != 2:
            raise EcsError(
                "add_order() adds a value of an Order subclass to inputs of shape (matches, "
                "seats); start from game.blank_inputs(world)"
            )
        records, orders, taken = to_records(order), _order_slots(self), {}
        rows = np.maximum(records["match"], 0) if shape[0] == 1 else records["match"]
        for index, place in enumerate(zip(rows.tolist(), records["seat"].tolist(), strict=True)):
            if not (0 <= place[0] < shape[0] and 0 <= place[1] < shape[1]):
                raise EcsError(
                    f"{type(order).__name__} names match row {place[0]} and seat {place[1]}, "
                    f"where there are {shape[0]} matches of {shape[1]} seats"
                )
            if orders[place] or place in taken:
                error = EcsError(f"seat {place[1]} has sent two orders in a tick; one is the limit")
                vars(error)["match"] = place[0]
                raise error
            taken[place] = from_records(type(order), records[index, ...])
        for place, each in taken.items():
            orders[place] = each

    def get_orders(self) -> dict[tuple[int, ...], Order]:
        """Return the orders by their seats' indexes: (match row, seat) in a tick's inputs."""
        if (orders := _orders_in(self)) is None:
            return {}
        return {place: orders[place] for place in map(tuple, np.argwhere(orders).tolist())}

    def _shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(*{array.shape for array in self.__dict__.values()})

    def __setstate__(self, state: Any) -> None:
        """Take a pickled input's fields, and its orders if it had any."""
        fields, slots = state if isinstance(state, tuple) else (state, None)
        self.__dict__.update(fields)
        if slots:
            _order_slots(self)[...] = slots["_orders"]

    def __getitem__(self, where: Any) -> Self:
        """Return a copy of the seats at a numpy index."""
        if where is ... and (records := records_under(self)) is not None and records.ndim:
            copy = np.empty_like(records)
            copy.view(np.uint8)[...] = records.view(np.uint8)
            part = from_records(type(self), copy)
        else:
            arrays = self.__dict__
            if len({each.shape for each in arrays.values()}) > 1:  # A field is one value for all.
                arrays = dict(zip(arrays, np.broadcast_arrays(*arrays.values()), strict=True))
            part = self._with(**{name: array[where] for name, array in arrays.items()})
        if self.has_carried_orders and (orders := _orders_in(self)) is not None:
            _order_slots(part)[...] = orders[where]
        return part


def _orders_in(inputs: Input) -> Array | None:
    try:
        return object.__getattribute__(inputs, "_orders")  # type: ignore[no-any-return]
    except AttributeError:
        return None


def _order_slots(inputs: Input) -> Array:
    """Return the writable array of each seat's order, which is made on first use."""
    if (orders := _orders_in(inputs)) is None:
        object.__setattr__(inputs, "_orders", orders := np.empty(inputs._shape(), object))
        type(inputs).has_carried_orders = True
    return orders


def put_orders(inputs: Input, where: Any, source: Input, source_where: Any = ...) -> None:
    """Give the seats at a numpy index the orders of as many seats of `source`, or none."""
    if (orders := _orders_in(source)) is not None:
        _order_slots(inputs)[where] = orders[source_where][()]
    elif (orders := _orders_in(inputs)) is not None:
        orders[where] = None


def set_order(inputs: Input, row: int, seat: int, order: Order) -> None:
    """Give one seat an order, whatever the order's own `match` and `seat` say."""
    _order_slots(inputs)[row, seat] = order


def controls_of(kind: type[Input]) -> list[Field]:
    """Return the fields that a game has declared, which are all but `occupant` and `stamp`."""
    return kind._controls
