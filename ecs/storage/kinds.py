"""The classes that a world has met, each with the number by which C knows it."""

from collections.abc import Iterable
from typing import Any

from ecs.errors import EcsError
from ecs.extension import ffi, lib
from ecs.schema.component import Kind, fields_of, offset_of
from ecs.schema.event import Event
from ecs.schema.identity import ChildOf, Constant, Entity, Level, Match, Member, Scenery
from ecs.storage.guards import Guard

_FIXED = (Entity, Member, Match, Scenery, ChildOf, Constant)
"""The engine's own kinds, in the order of their numbers in world.h."""
_SPAN_TYPES = {"d": lib.ECS_DOUBLES, "f": lib.ECS_FLOATS}


def _spans(kind: Kind) -> list[list[int]]:
    """Return the type, offset and size of each run of like numbers in a record."""
    spans: list[list[int]] = []
    for name, field in fields_of(kind).items():
        type_ = _SPAN_TYPES.get(field.dtype.char, lib.ECS_OTHER_BYTES)
        offset, size = offset_of(kind, name), kind.dtype[name].itemsize
        if spans and spans[-1][0] == type_ and sum(spans[-1][1:]) == offset:
            spans[-1][2] += size
        else:
            spans.append([type_, offset, size])
    return spans


def yields_its_name(kind: Kind) -> bool:
    """Whether a class leaves its name to a game's own, for as long as no entity has it.

    The engine's systems look for such classes in every world, whether the game uses them or not.
    """
    return bool(vars(kind).get("_yields_its_name", False))


class Kinds:
    def __init__(self, world: Any, sealed: Guard) -> None:
        self._world, self._sealed = world, sealed
        self.listed: list[Kind] = []
        self.numbers: dict[Kind, int] = {}
        self._by_name: dict[str, Kind] = {}
        self._lent: list[Any] = []
        """The names and spans that C points to."""
        self.register(_FIXED)

    def register(self, kinds: Iterable[Kind]) -> None:
        for kind in kinds:
            self.number(kind)

    def claim_name(self, kind: Kind) -> None:
        """Refuse a second class of one name, since checksums and files go by name."""
        if (known := self._by_name.setdefault(kind.__name__, kind)) is not kind:
            known, kind = sorted((known, kind), key=yields_its_name, reverse=True)
            raise EcsError(
                f"this world already has a component named {kind.__name__}, from "
                f"{known.__module__}; rename the one from {kind.__module__}"
            )

    def number(self, kind: Kind) -> int:
        if kind in self.numbers:
            return self.numbers[kind]
        if not yields_its_name(kind):
            self.claim_name(kind)
        name, spans = ffi.new("char[]", kind.__name__.encode()), ffi.new("ecs_span[]", _spans(kind))
        self._lent += name, spans
        described = ffi.new("ecs_kind *", [kind.dtype.itemsize, name, spans, len(spans)])
        described.holds_id = any(field.holds_id for field in fields_of(kind).values())
        described.moves_its_entity = vars(kind).get("_moves_its_entity", False)  # Never a base's.
        if issubclass(kind, Event):
            described.is_event, described.outlives_match = True, bool(kind.outlives_match)
            described.match_offset = offset_of(kind, "match")
        with self._sealed:
            number: int = lib.ecs_add_kind(self._world, described)
            if number < 0:
                raise MemoryError
            if kind is Level:
                self._world.level_kind = number
            self.listed[number:] = [kind]
            self.numbers[kind] = number
        return number
