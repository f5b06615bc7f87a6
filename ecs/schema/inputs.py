"""The input model: all that a seat can tell a match in one tick.

Joining, leaving and bots' moves are inputs too, so a seed and the inputs reproduce a match.
Each control declares its range, and one of three modes:

- *held*, like a stick: it keeps its value until the player changes it;
- *one-shot*, like a click: it acts on one tick, and is never repeated or lost;
- *summed*, like a drag: all that arrives within a tick is added up, and limited to the range.
"""

from typing import Any, ClassVar, Self

import numpy as np

from ecs.errors import FieldError
from ecs.schema.component import Component, fields_of, from_fields, from_records, records_under
from ecs.schema.fields import U32, Array, Field, Options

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

    occupant: U32
    stamp: U32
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
        """Return one input that does what this one and a later one, in the same tick, ask for."""
        changes = {}
        for field in self._controls:
            first, second = getattr(self, field.name), getattr(later, field.name)
            if field.mode == "one-shot":
                changes[field.name] = np.where(first != 0, first, second)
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

    def __getitem__(self, where: Any) -> Self:
        """Return a copy of the seats at a numpy index."""
        if where is ... and (records := records_under(self)) is not None and records.ndim:
            copy = np.empty_like(records)
            copy.view(np.uint8)[...] = records.view(np.uint8)
            return from_records(type(self), copy)
        arrays = self.__dict__
        if len({array.shape for array in arrays.values()}) > 1:  # A field is one value for all.
            arrays = dict(zip(arrays, np.broadcast_arrays(*arrays.values()), strict=True))
        return self._with(**{name: array[where] for name, array in arrays.items()})


def controls_of(kind: type[Input]) -> list[Field]:
    """Return the fields that a game has declared, which are all but `occupant` and `stamp`."""
    return kind._controls
