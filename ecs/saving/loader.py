"""Builds a world from the outline and arrays of a file, checking each part as it goes."""

from math import prod
from typing import Any, get_args

import numpy as np

from ecs.errors import SaveError
from ecs.queries.changes import seen
from ecs.schema.component import Kind
from ecs.schema.event import Event
from ecs.schema.fields import Array, Field
from ecs.schema.identity import ChildOf, Entity
from ecs.storage.entities import LAST_GENERATION, SLOT_BITS, SLOT_MASK
from ecs.storage.events import BETWEEN_TICKS, Batch
from ecs.storage.queue import Command, Verb
from ecs.storage.storage import Values
from ecs.world import World

_TYPES = ("b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8")


def _require(holds: object) -> None:
    if not holds:
        raise ValueError


class Loader:
    """Takes the arrays in the order in which the outline names them."""

    def __init__(self, kinds: dict[str, Kind], data: memoryview, lossy: bool) -> None:
        self._kinds = kinds | {f"Seen({name})": seen(kind) for name, kind in kinds.items()}
        self._data, self._lossy, self._world = data, lossy, World()

    def load(self, outline: Any) -> World:
        world = self._world
        self._load_ids(outline["generation"], outline["slots"], outline["free"])
        for components in outline["tables"]:
            self._load_table(self._values(components))
        for batch in outline["events"]:
            sender = batch["sender"]
            for kind, records in self._values([batch["event"]], events=True).items():
                _require(type(sender) is int and 0 <= sender <= BETWEEN_TICKS)
                assert issubclass(kind, Event)
                world._events.add(kind, Batch(sender, records))
        for command in outline["commands"]:
            ids = self._array(*command["ids"])
            self._load_command(Command(command["verb"], ids, self._values(command["values"])))
        _require(not len(self._data))
        world.validate()
        return world

    def _load_ids(self, generation: int, slots: Any, free: Any) -> None:
        ids, unused, entities = (
            self._array(*slots),
            self._array(*free),
            self._world._storage.entities,
        )
        _require(ids.dtype == np.int64 and unused.dtype == np.uint32 and ids[0] == -1)
        latest = np.where(ids < 0, ~ids, ids)
        _require(np.array_equal(latest & SLOT_MASK, np.arange(len(ids))))
        _require(type(generation) is int)
        _require(int(latest.max()) >> SLOT_BITS <= generation <= LAST_GENERATION)
        entities.reserve(len(ids), len(unused))
        entities.ids[: len(ids)], entities.free[: len(unused)] = ids, unused
        entities.used, entities.free_count, entities.generation = len(ids), len(unused), generation

    def _load_table(self, values: Values) -> None:
        storage = self._world._storage
        table = storage.table(frozenset(values))
        ids = values.pop(Entity)["id"]
        _require(storage.entities.alive(ids).all())
        _require(all(len(records) in (1, len(ids)) for records in values.values()))
        storage._append(table, ids, values)

    def _load_command(self, command: Command) -> None:
        verb, ids, values = command
        world, queue = self._world, self._world.commands._queue
        _require(
            verb in get_args(Verb) and ids.dtype == np.int64 and ids.shape == (max(len(ids), 1),)
        )
        _require(all(len(records) in (1, len(ids)) for records in values.values()))
        world._access.check_writes(values)
        if not verb.startswith("spawn"):
            world._access.targets(world.commands._living(ids))
        elif ids.any():
            world.matches.rows(world.commands._living(ids))
        if verb == "spawn child":
            last = queue[-1]
            above = last.values[ChildOf]["parent"].item() if last.verb == verb else 0
            _require(last.verb.startswith("spawn") and np.array_equal(last.ids, ids))
            _require(1 <= values[ChildOf]["parent"].item() <= above + 1)
        queue.append(command)

    def _array(self, code: str, shape: list[int]) -> Array:
        _require(code in _TYPES and shape and all(type(n) is int and n >= 0 for n in shape))
        dtype = np.dtype(f"<{code}")
        size = prod(shape) * dtype.itemsize
        _require(size <= len(self._data) and 0 not in shape[1:])
        data, self._data = self._data[:size], self._data[size:]
        return np.frombuffer(data, dtype).reshape(shape).astype(code)

    def _values(self, components: Any, *, events: bool = False) -> Values:
        """Return records by class. A component that was saved as a tag gets one, of defaults."""
        values: Values = {}
        for component in components:
            name = component["name"]
            columns = {field: self._array(*each) for field, each in component["fields"].items()}
            kind = self._kinds.get(name)
            if kind is None:
                self._lose(f"the component {name!r:.60}", "pass its class to load_world()")
                continue
            _require(issubclass(kind, Event) == events)
            (rows,) = {len(column) for column in columns.values()} or {1}
            records = values[kind] = np.zeros(rows, kind.dtype)
            for field in kind._fields.values():
                saved = columns.pop(field.name, None)
                records[field.name] = field.default if saved is None else _fitted(saved, field)
            for lost in columns:
                self._lose(f"the field {lost!r:.60} of {name}", "declare it again")
        self._world._storage.register(values)
        return values

    def _lose(self, what: str, remedy: str) -> None:
        if not self._lossy:
            raise SaveError(f"it holds {what}, which is unknown; {remedy}, or load with lossy=True")


def _fitted(saved: Array, field: Field) -> Array:
    """Return a saved column in its field's present type, if that keeps every value."""
    if saved.shape[1:] != field.shape:
        raise SaveError(f"{field.label} was saved with shape {saved.shape[1:]}, not {field.shape}")
    if saved.dtype == field.dtype:
        return saved
    with np.errstate(all="ignore"):
        fitted = saved.astype(field.dtype)
        same = np.array_equal(fitted.astype(saved.dtype), saved, equal_nan=True)
    if not (same and np.array_equal(fitted < 0, saved < 0)):
        raise SaveError(f"{field.label} was saved as {saved.dtype}, and does not fit {field.dtype}")
    return fitted
