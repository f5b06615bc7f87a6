"""The JSON outline of a saved world. It names the arrays in the order in which they follow it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from ecs.saving.columns import Size
from ecs.storage.events import BETWEEN_TICKS
from ecs.storage.ids import LAST_GENERATION
from ecs.storage.storage import Verb

Sender = Annotated[int, Meta(ge=0, le=BETWEEN_TICKS)]


class SavedArray(Struct, array_like=True, forbid_unknown_fields=True):
    type: Literal["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
    shape: Annotated[tuple[Size, ...], Meta(min_length=1, max_length=17)]
    """The number of rows, and then the shape of one row."""


class SavedComponent(Struct):
    name: str
    fields: dict[str, SavedArray]


class SavedEvents(Struct):
    sender: Sender
    event: SavedComponent


class SavedCommand(Struct):
    verb: Verb
    ids: SavedArray
    values: list[SavedComponent]


class Outline(Struct):
    generation: Annotated[int, Meta(ge=0, le=LAST_GENERATION)]
    slots: SavedArray
    free: SavedArray
    tables: list[list[SavedComponent]]
    events: list[SavedEvents]
    commands: list[SavedCommand]
