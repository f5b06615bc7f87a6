"""Generational ids, and the index from an id to its table and row.

An id is `generation << 27 | slot`. The world's generation counts up whenever a spawn reuses freed
slots, so an old id never names a new entity, and ids sort by age. Slot 0 is never used, which
leaves id 0 to mean "nobody".
"""

import numpy as np
from numpy.typing import ArrayLike

from ecs.errors import EntityError
from ecs.schema.fields import Array

SLOT_BITS = 27
SLOT_MASK = (1 << SLOT_BITS) - 1
LAST_GENERATION = (1 << (63 - SLOT_BITS)) - 1
_MASK = np.array(SLOT_MASK)  # numpy takes an array operand in half the time of a Python int.


def as_ids(ids: ArrayLike) -> Array:
    """Return one id or several as a flat int64 array of its own."""
    given = np.asarray(ids)
    if given.ndim > 1 or (given.dtype.kind not in "iu" and given.size):
        raise EntityError(
            f"expected an entity id or a flat array of ids, but got {given.dtype} of shape "
            f"{given.shape}; to use a mask, pass ids[mask]"
        )
    return given.astype(np.int64).ravel()


def is_single(ids: ArrayLike) -> bool:
    """Tell one id, which gets one answer, from an array of them."""
    return type(ids) is int or not np.ndim(ids)


def as_run(indices: Array) -> Array | slice:
    """Return many consecutive indices as a slice, which numpy follows several times faster."""
    if len(indices) > 256:
        first, end = indices.item(0), indices.item(-1) + 1
        if end - first == len(indices) and (indices[1:] > indices[:-1]).all():
            return slice(first, end)
    return indices


def grown(array: Array, used: int, needed: int) -> Array:
    """Return the array if it holds `needed` rows, or else a larger one with the first `used`."""
    if needed <= len(array):
        return array
    larger = np.empty(max(needed, len(array) * 3 // 2, 8), array.dtype)
    larger[:used].view(np.uint8)[:] = array[:used].view(np.uint8)
    return larger


class Entities:
    """Gives out ids and knows where each living one is."""

    def __init__(self) -> None:
        # A free slot keeps the complement of its last id, which no id can equal.
        self.ids: Array = np.full(1, -1, np.int64)
        self.table: Array = np.zeros(1, np.int32)
        self.row: Array = np.zeros(1, np.int32)
        self.used = 1
        self.free: Array = np.empty(0, np.uint32)
        self.free_count = 0
        self.generation = 0

    def reserve(self, used: int, free_count: int) -> None:
        """Make room for that many slots, and that many free ones."""
        if used > len(self.ids):
            self.ids = grown(self.ids, self.used, used)
            self.table = grown(self.table, self.used, used)
            self.row = grown(self.row, self.used, used)
        if free_count > len(self.free):
            self.free = grown(self.free, self.free_count, free_count)

    def dump(self) -> tuple[Array, Array, int]:
        """Return the id in each slot, the free slots and the generation."""
        return self.ids[: self.used], self.free[: self.free_count], self.generation

    def load(self, ids: Array, free: Array, generation: int) -> None:
        """Take what `dump` returned, in a new world."""
        self.reserve(len(ids), len(free))
        self.ids[: len(ids)], self.free[: len(free)] = ids, free
        self.used, self.free_count, self.generation = len(ids), len(free), generation

    def allocate(self, count: int) -> Array:
        """Return new ids in rising order, in freed slots first. The caller must `place` them."""
        reused = min(count, self.free_count)
        used = self.used + count - reused
        self._make_room(used)
        self.generation += reused > 0
        first = self.generation << SLOT_BITS
        ids = np.arange(first + self.used - reused, first + used, dtype=np.int64)
        self.ids[self.used : used] = ids[reused:]
        if reused:
            slots = np.sort(self.free[self.free_count - reused : self.free_count]).astype(np.int64)
            self.ids[slots] = ids[:reused] = slots + first
        self.used = used
        self.free_count -= reused
        return ids

    def allocate_one(self) -> int:
        self._make_room(self.used + (not self.free_count))
        if self.free_count:
            self.generation += 1
            self.free_count -= 1
            slot: int = self.free.item(self.free_count)
        else:
            slot = self.used
            self.used += 1
        self.ids[slot] = entity = self.generation << SLOT_BITS | slot
        return entity

    def _make_room(self, used: int) -> None:
        if used > SLOT_MASK + 1 or self.generation == LAST_GENERATION:
            raise EntityError(
                f"this world has run out of ids: it holds {SLOT_MASK:,} entities at once, and "
                f"reuses slots in {LAST_GENERATION:,} spawns; move to a new world"
            )
        self.reserve(used, 0)

    def release(self, ids: Array) -> None:
        slots = ids & _MASK
        self.ids[slots] = ~ids
        free_count = self.free_count + len(slots)
        self.reserve(0, free_count)
        self.free[self.free_count : free_count] = slots
        self.free_count = free_count

    def release_one(self, entity: int) -> None:
        self.reserve(0, self.free_count + 1)
        self.free[self.free_count] = slot = entity & SLOT_MASK
        self.ids[slot] = ~entity
        self.free_count += 1

    def place(self, ids: Array, table: int | None, rows: Array) -> None:
        """Note where entities are. With no table, they have moved within their own."""
        slots = as_run(ids & _MASK)
        self.row[slots] = rows
        if table is not None:
            self.table[slots] = table

    def place_one(self, entity: int, table: int, row: int) -> None:
        slot = entity & SLOT_MASK
        self.table[slot], self.row[slot] = table, row

    def alive(self, ids: Array) -> Array:
        current = self.ids[: self.used].take(ids & _MASK, mode="clip")
        living: Array = (current == ids) & (ids > 0)
        return living

    def slot_of(self, entity: int) -> int:
        """Return the slot of one living id, or else 0."""
        slot = entity & SLOT_MASK
        return slot if entity > 0 and slot < self.used and self.ids.item(slot) == entity else 0

    def check_given(self, ids: Array) -> None:
        """Refuse ids that have never been given out. Dead ones pass."""
        slots = ids & _MASK
        current = self.ids[: self.used].take(slots, mode="clip")
        latest = np.where(current < 0, ~current, current)
        unknown = (slots == 0) | (slots >= self.used) | (ids < 0) | (ids > latest)
        if unknown.any():
            raise EntityError(
                f"id {ids[unknown][0]} was never given out by this world, or was given out after "
                "the snapshot that has been restored; use an id that this world's spawn() returned"
            )

    def locate(self, ids: Array) -> tuple[Array, Array]:
        """Return the table number and row of each id, refusing any that is not alive."""
        slots = as_run(ids & _MASK)
        if len(ids) == 1:
            living = self.slot_of(ids.item()) > 0
        else:
            current = _at(self.ids[: self.used], slots)
            living = np.array_equal(current, ids) and ids.min(initial=1) > 0
        if not living:
            self.check_given(ids)
            raise EntityError(
                f"entity {ids[~self.alive(ids)][0]} has been despawned; "
                "filter with ids[world.alive(ids)]"
            )
        return _at(self.table, slots), _at(self.row, slots).astype(np.intp)


def _at(array: Array, slots: Array | slice) -> Array:
    return array[slots] if isinstance(slots, slice) else array.take(slots, mode="clip")
