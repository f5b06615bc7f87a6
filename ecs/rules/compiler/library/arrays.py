"""The methods of numpy's arrays, and the loops that work on the whole of one."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs.errors import RuleError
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


def _update(target: Any, other: Any, combine: Any) -> Any:
    """As numpy does, take a number in the array's type first."""
    if target.dtype.kind == "b" or (np.ndim(other) and other.dtype != target.dtype):
        raise RuleError("an array of numbers is combined with one number, or with its like")
    assign(target, other.copy() if np.ndim(other) else np.full(1, other, target.dtype)[0], combine)
    return target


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

    def __iadd__(self: Any, other: Any) -> Any:
        return _update(self, other, lambda a, b: a + b)

    def __isub__(self: Any, other: Any) -> Any:
        return _update(self, other, lambda a, b: a - b)

    def __imul__(self: Any, other: Any) -> Any:
        return _update(self, other, lambda a, b: a * b)

    def __itruediv__(self: Any, other: Any) -> Any:
        return _update(self, other, lambda a, b: a / b)

    def tolist(self: Any) -> Any:
        return [each if self.ndim == 1 else each.tolist() for each in self]

    def __contains__(self: Any, wanted: float) -> bool:
        return wanted in self.flat

    def sum(self: Any) -> Any:
        if self.dtype.kind == "f":
            raise RuleError("numpy adds floats in an order of its own; write sum(array.flat)")
        return sum(self.flat)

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


for _name in ("sum", "any", "all", "argmin", "argmax", "min", "max", "copy"):
    built_in(getattr(np, _name))(vars(_Arrays)[_name])


@built_in(np.count_nonzero)
def _count_nonzero(array: Any) -> int:
    return sum(each != 0 for each in array.flat)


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
