"""The methods of numpy's arrays, and the loops that work on the whole of one."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs.errors import RuleError
from ecs.rules.compiler.library.numbers import natural
from ecs.rules.compiler.library.table import built_in, methods_of

__tracebackhide__ = True


def assign(target: Any, source: Any, combine: Any = None) -> None:
    """`target[:] = source`. A source with fewer axes is repeated along the first."""
    repeated = np.ndim(source) < target.ndim
    if not repeated and len(source) != len(target):
        raise ValueError(f"{len(source)} items cannot be assigned to {len(target)}")
    for place in range(len(target)):
        item = source if repeated else source[place]
        if target.ndim > 1:
            assign(target[place], item, combine)
        else:
            target[place] = item if combine is None else combine(target[place], item)


def update(target: Any, other: Any, combine: Any) -> Any:
    """`target += other` and its like. As numpy does, take a number in the array's type first."""
    if isinstance(other, np.ndarray):
        other = other.copy()
    assign(target, other if np.ndim(other) else np.full(1, other, target.dtype)[0], combine)
    return target


def mapped(dtype: Any, function: Any, shaped: Any, *operands: Any) -> Any:
    """Return a new array, in the shape of one operand, of a function of the operands' items."""
    made = np.zeros(shaped.shape, dtype)
    _map_into(made, function, *operands)
    return made


def _map_into(made: Any, function: Any, *operands: Any) -> None:
    for place in range(len(made)):
        if made.ndim > 1:
            _map_into(made[place], function, *_items_at(made, place, *operands))
        else:
            made[place] = function(*_items_at(made, place, *operands))


def _items_at(made: Any, place: int, first: Any, *others: Any) -> Any:
    """An operand with fewer axes than the result is repeated along the first."""
    if np.ndim(first) == made.ndim:
        if len(first) != len(made):
            raise ValueError(f"an axis of {len(first)} items meets one of {len(made)}")
        first = first[place]
    return (first, *_items_at(made, place, *others)) if others else (first,)


def chosen(source: Any, mask: Any) -> Any:
    """`source[mask]`."""
    if mask.shape != source.shape:
        raise IndexError("a mask must have the shape of its array")
    pairs = zip(source.flat, mask.flat, strict=False)
    return of_items([each for each, wanted in pairs if wanted], source.dtype)


def assign_where(target: Any, mask: Any, source: Any) -> None:
    """`target[mask] = source`."""
    values = chosen(target, mask)
    assign(values, source)
    items = iter(values)
    assign(target, mask.copy(), lambda old, wanted: next(items) if wanted else old)


def copy(self: Any) -> Any:
    made = np.zeros(self.shape, self.dtype)
    assign(made, self)
    return made


def _flat(self: Any) -> Iterator[Any]:
    for each in self:
        if self.ndim == 1:
            yield each
        else:
            yield from _flat(each)


def _place_of_extreme(self: Any, greatest: bool) -> int:
    """As in numpy, the first NaN wins."""
    best = None
    for place, each in enumerate(self.flat):
        if each != each:
            return place
        if best is None or (each > best[1] if greatest else each < best[1]):
            best = place, each
    if best is None:
        raise ValueError("an empty array has no min or max")
    return best[0]


def _at_flat(self: Any, place: int) -> Any:
    if self.ndim == 1:
        return self[place]
    return _at_flat(self[place // self[0].size], place % self[0].size)


@methods_of(np.ndarray)
class _Arrays:
    copy = copy
    flat = property(_flat)

    @property
    def size(self: Any) -> int:
        size = 1
        for length in self.shape:
            size *= length
        return size

    def fill(self: Any, value: float) -> None:
        assign(self, value)

    def astype(self: Any, dtype: Any) -> Any:
        kind = np.zeros(0, dtype).dtype.kind
        return mapped(dtype, float if kind == "f" else bool if kind == "b" else int, self, self)

    def flatten(self: Any) -> Any:
        return of_items(list(self.flat), self.dtype)

    def tolist(self: Any) -> Any:
        return [each if self.ndim == 1 else each.tolist() for each in self]

    def __contains__(self: Any, wanted: float) -> bool:
        return wanted in self.flat

    def sum(self: Any) -> Any:
        if self.dtype.kind == "f":
            raise RuleError("numpy adds floats in an order of its own; write sum(array.flat)")
        return sum(self.flat)

    def mean(self: Any) -> Any:
        return self.sum() / self.size

    def any(self: Any) -> bool:
        return any(self.flat)

    def all(self: Any) -> bool:
        return all(self.flat)

    def argmin(self: Any) -> int:
        return _place_of_extreme(self, False)

    def argmax(self: Any) -> int:
        return _place_of_extreme(self, True)

    def min(self: Any) -> Any:
        return _at_flat(self, self.argmin())

    def max(self: Any) -> Any:
        return _at_flat(self, self.argmax())


@built_in(np.count_nonzero)
def _count_nonzero(a: Any) -> int:
    return sum(each != 0 for each in np.asarray(a).flat)


@built_in(np.array_equal)
def _array_equal(a1: Any, a2: Any) -> bool:
    one, other = np.asarray(a1), np.asarray(a2)
    pairs = zip(one.flat, other.flat, strict=False)
    return one.shape == other.shape and all(a == b for a, b in pairs)


@built_in(np.argwhere)
def _argwhere(a: Any) -> Any:
    made, count = np.zeros((np.count_nonzero(a), a.ndim), int), 0
    for index in np.ndindex(a.shape):
        if a[index]:
            made[count] = index
            count += 1
    return made


@built_in(np.ndindex)
def _ndindex(first: Any, *others: int) -> Iterator[Any]:
    if isinstance(first, tuple):
        yield from np.ndindex(*first)
        return
    for place in range(natural(first)):
        for rest in np.ndindex(*others) if others else ((),):
            yield place, *rest


@built_in(np.arange)
def _arange(*bounds: int) -> Any:
    return of_items(list(range(*bounds)), int)


@built_in(np.full)
def _full(shape: Any, fill_value: float, dtype: Any = None) -> Any:
    made = np.zeros(shape, type(fill_value) if dtype is None else dtype)
    made.fill(fill_value)
    return made


@built_in(np.ones)
def _ones(shape: Any, dtype: Any = float) -> Any:
    return np.full(shape, True, dtype)


@built_in(np.zeros_like)
def _zeros_like(a: Any, dtype: Any = None) -> Any:
    return np.zeros(a.shape, a.dtype if dtype is None else dtype)


@built_in(np.full_like)
def _full_like(a: Any, fill_value: float, dtype: Any = None) -> Any:
    return np.full(a.shape, fill_value, a.dtype if dtype is None else dtype)


def of_items(items: Any, dtype: Any) -> Any:
    """`np.array`, for what does not make a vector."""
    flat = np.ndim(items) == 1
    made = np.zeros(len(items) if flat else (len(items), len(items[0])), dtype)
    assign(made, items)
    return made
