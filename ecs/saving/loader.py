"""Builds a world from the outline and arrays of a file, checking each part as it goes."""

from collections.abc import Mapping

import numpy as np

from ecs.errors import SaveError
from ecs.saving.columns import MemoryBudget, StoredField, records_from_columns
from ecs.saving.outline import Outline, SavedArray, SavedCommand, SavedComponent, SavedEvents
from ecs.schema.component import Kind, fields_of
from ecs.schema.event import Event
from ecs.schema.fields import Array
from ecs.schema.identity import ChildOf, Entity
from ecs.state import state_of
from ecs.storage.ids import SLOT_BITS, SLOT_MASK
from ecs.storage.storage import Command, Values
from ecs.world import World


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise SaveError(f"damaged: {fault}")


class Loader:
    """Builds a world from a file's arrays, in the order in which the outline names them."""

    def __init__(
        self, classes: Mapping[str, Kind], data: memoryview, budget: MemoryBudget, lossy: bool
    ) -> None:
        self._classes, self._data, self._budget, self._lossy = classes, data, budget, lossy
        self._world = World()
        self._state = state_of(self._world)

    def load(self, outline: Outline) -> World:
        self._load_ids(outline.generation, self._array(outline.slots), self._array(outline.free))
        for components in outline.tables:
            self._load_table(self._values(components))
        for batch in outline.events:
            self._load_events(batch)
        self._world.validate()
        for command in outline.commands:
            self._load_command(command)
        _require(not len(self._data), "it has bytes that its outline does not describe")
        return self._world

    def _load_ids(self, generation: int, ids: Array, free: Array) -> None:
        _require(ids.dtype == np.int64 and ids[:1].tolist() == [-1], "its slots are not ids")
        _require(free.dtype == np.uint32 and free.ndim == 1, "its free slots are not a list")
        latest = np.where(ids < 0, ~ids, ids)
        _require(
            np.array_equal(latest & SLOT_MASK, np.arange(len(ids))), "an id is in a wrong slot"
        )
        _require(int(latest.max()) >> SLOT_BITS <= generation, "an id is newer than its world")
        self._state.storage.load_ids(ids, free, generation)

    def _load_table(self, values: Values) -> None:
        _require(Entity in values, "a table has no ids")
        storage = self._state.storage
        ids = values[Entity]["id"]
        _require(storage.alive(ids).all(), "a table holds an entity that is not alive")
        self._check_rows(values, len(ids))
        storage.load_rows(values)

    def _load_events(self, batch: SavedEvents) -> None:
        for kind, records in self._values([batch.event], events=True).items():
            assert issubclass(kind, Event)
            self._state.events.add(kind, records, batch.sender)

    def _load_command(self, saved: SavedCommand) -> None:
        verb, ids, values = saved.verb, self._array(saved.ids).copy(), self._values(saved.values)
        queue = self._state.queue
        _require(ids.dtype == np.int64 and ids.ndim == 1 and len(ids), "a command has no ids")
        self._check_rows(values, len(ids))
        self._state.access.check_writes(values)
        command = Command(verb, ids, values)
        if verb == "spawn child":
            last = queue.commands(max(len(queue) - 1, 0))
            _require(last and _is_child_of(command, last[0]), "a queued child has no parent")
        queue.push(command)

    def _check_rows(self, values: Values, rows: int) -> None:
        for kind, records in values.items():
            if len(records) != rows:
                _require(len(records) == 1, f"{kind.__name__} has the wrong number of rows")
                self._budget.spend(kind, rows)

    def _array(self, saved: SavedArray, name: str = "ids") -> Array:
        rows, number_type = saved.shape[0], np.dtype(f"<{saved.type}").str
        stored = StoredField(name, number_type, saved.shape[1:])  # type: ignore[arg-type]
        size = rows * stored.row_bytes
        _require(stored.row_bytes < 2**31, f"the column {name!r:.60} has the wrong size")
        data, self._data = self._data[:size], self._data[size:]
        return stored.decode(data, rows)

    def _values(self, components: list[SavedComponent], *, events: bool = False) -> Values:
        """Return records by class. A component saved as a tag gets one record of defaults."""
        values: Values = {}
        for component in components:
            name = component.name
            columns = {field: self._array(each, field) for field, each in component.fields.items()}
            kind = self._classes.get(name)
            if kind is None:
                self._drop(f"the component {name!r:.60}", "pass its class to load_world()")
                continue
            _require(issubclass(kind, Event) == events, f"{name} is out of place")
            rows, *others = {len(column) for column in columns.values()} or {1}
            _require(not others, f"the columns of {name} differ in length")
            for field in columns:
                if field not in fields_of(kind):
                    self._drop(f"the field {field!r:.60} of {name}", "declare it again")
            self._budget.spend(kind, rows)
            values[kind] = records_from_columns(kind, rows, columns)
        self._state.storage.kinds.register(values)
        return values

    def _drop(self, what: str, remedy: str) -> None:
        if not self._lossy:
            raise SaveError(f"it holds {what}, which is unknown; {remedy}, or load with lossy=True")


def _is_child_of(child: Command, before: Command) -> bool:
    """Tell whether a prefab's queued child can follow the command before it."""
    if not (before.verb.startswith("spawn") and np.array_equal(before.ids, child.ids)):
        return False
    deepest = before.values[ChildOf]["parent"].item() if before.verb == "spawn child" else 0
    depths = child.values[ChildOf]["parent"].tolist() if ChildOf in child.values else []
    return len(depths) == 1 and 1 <= depths[0] <= deepest + 1
