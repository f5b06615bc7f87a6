"""The methods of lists, deques, tuples, strings and ranges."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ecs.errors import RuleError
from ecs.rules.compiler.library import primitives as p
from ecs.rules.compiler.library.iteration import sort
from ecs.rules.compiler.library.table import built_in, methods_of

__tracebackhide__ = True


@dataclass(frozen=True, eq=False)
class Range:
    start: int
    stop: int
    step: int

    def __len__(self) -> int:
        return int(p.RANGE_LENGTH(self.start, self.stop, self.step))

    def __contains__(self, number: Any) -> bool:
        start, stop, step = self.start, self.stop, self.step
        within = start <= number < stop if step > 0 else stop < number <= start
        return bool(within and (number - start) % step == 0)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, Slice):
            return p.RANGE_AT(self.start, self.step, p.INDEX(index, len(self)))
        at = index.places(len(self))
        first, step = self.start, self.step
        return range(first + at.start * step, first + at.stop * step, at.step * step)


@dataclass(frozen=True)
class Slice:
    start: Any
    stop: Any
    step: Any

    def places(self, length: int) -> Any:
        step = 1 if self.step is None else self.step
        low, high = (0, length) if step > 0 else (-1, length - 1)
        start = (low if step > 0 else high) if self.start is None else self.start
        stop = (high if step > 0 else low) if self.stop is None else self.stop
        if self.start is not None:
            start = max(start + length, low) if start < 0 else min(start, high)
        if self.stop is not None:
            stop = max(stop + length, low) if stop < 0 else min(stop, high)
        return range(start, stop, step)


def refilled(items: Any, source: Any) -> Any:
    """Return a tuple with the items of another, in the type of an empty list."""
    items.extend(source)
    return p.FROZEN(items)


def place_of_member(values: Any, value: Any) -> int:
    for place, each in enumerate(values):
        if each == value:
            return place
    raise ValueError(f"{value} is the value of no member of the enum")


@methods_of(list, deque, tuple)
class _Sequences:
    def __contains__(self: Any, wanted: Any) -> bool:
        for each in self:  # noqa: SIM110
            if (each,) == (wanted,):
                return True
        return False

    def count(self: Any, wanted: Any) -> int:
        return sum((each,) == (wanted,) for each in self)

    def index(self: Any, wanted: Any, start: Any = None, stop: Any = None) -> int:
        for place in Slice(start, stop, None).places(len(self)):
            if (self[place],) == (wanted,):
                return int(place)
        raise ValueError("the item is not in the sequence")


@methods_of(tuple)
class _Tuples:
    def __getitem__(self: Any, part: Slice) -> Any:
        return p.FROZEN([self[place] for place in part.places(len(self))])

    def __add__(self: Any, other: tuple[Any, ...]) -> Any:
        return p.FROZEN([*self, *other])

    def __mul__(self: Any, times: int) -> Any:
        return p.FROZEN(list(self) * times)

    __rmul__ = __mul__


@methods_of(list, deque)
class _ListsAndDeques:
    def extend(self: Any, iterable: Any) -> None:
        if isinstance(iterable, list):  # It may be this very list.
            for place in range(len(iterable)):
                self.append(p.AT(iterable, place))
        else:
            both_deques = isinstance(iterable, deque) and isinstance(self, deque)
            for each in list(iterable) if both_deques else iterable:
                self.append(each)

    def __iadd__(self: Any, iterable: Any) -> Any:
        self.extend(iterable)
        return self

    def insert(self: Any, index: int, item: Any) -> None:
        count = len(self)
        if count == p.MAXLEN(self):
            raise IndexError("the deque is full")
        p.INSERT(self, max(index + count, 0) if index < 0 else min(index, count), item)

    def pop(self: Any, index: Any = None) -> Any:
        if not self:
            raise IndexError("there is nothing to pop")
        place = len(self) - 1 if index is None else p.INDEX(index, len(self))
        item = p.AT(self, place)
        p.DELETE(self, place, 1)
        return item

    def remove(self: Any, wanted: Any) -> None:
        p.DELETE(self, self.index(wanted), 1)

    def clear(self: Any) -> None:
        p.DELETE(self, 0, len(self))

    def reverse(self: Any) -> None:
        for place in range(len(self) // 2):
            other = len(self) - 1 - place
            item = p.AT(self, place)
            p.SET_AT(self, place, p.AT(self, other))
            p.SET_AT(self, other, item)

    def __delitem__(self: Any, index: Any) -> None:
        if not isinstance(index, Slice):
            p.DELETE(self, p.INDEX(index, len(self)), 1)
            return
        places = index.places(len(self))
        if places.step == 1:
            p.DELETE(self, places.start, len(places))
            return
        for place in places if places.step < 0 else places[::-1]:
            p.DELETE(self, place, 1)


@methods_of(list)
class _Lists:
    append, sort = p.APPEND, sort

    def copy(self: Any) -> Any:
        return list(self)

    def __getitem__(self: Any, part: Slice) -> Any:
        return [p.AT(self, place) for place in part.places(len(self))]

    def __setitem__(self: Any, part: Slice, iterable: Any) -> None:
        items = list(iterable)
        places = part.places(len(self))
        if places.step == 1:
            tail = self[places.start + len(places) :]
            del self[places.start :]
            self.extend(items)
            self.extend(tail)
            return
        for place, item in zip(places, items, strict=True):
            self[place] = item

    def __add__(self: Any, other: list[Any]) -> Any:
        return [*self, *other]

    def __mul__(self: Any, times: int) -> Any:
        return [each for _ in range(times if self else 0) for each in self]

    def __imul__(self: Any, times: int) -> Any:
        self[:] = self * times
        return self

    __rmul__ = __mul__


@methods_of(deque)
class _Deques:
    def append(self: Any, item: Any) -> None:
        p.APPEND(self, item)
        p.STIR(self)
        if len(self) > p.MAXLEN(self):
            p.DELETE(self, 0, 1)

    def appendleft(self: Any, item: Any) -> None:
        p.INSERT(self, 0, item)
        p.STIR(self)
        if len(self) > p.MAXLEN(self):
            self.pop()

    def extendleft(self: Any, iterable: Any) -> None:
        for each in list(iterable):
            self.appendleft(each)

    def popleft(self: Any) -> Any:
        return self.pop(0)

    def rotate(self: Any, n: int = 1) -> None:
        steps = n % len(self) if self else 0
        if len(self) > 1:
            p.STIR(self)
        if 2 * steps <= len(self):
            for _ in range(steps):
                self.appendleft(self.pop())
        else:
            for _ in range(len(self) - steps):
                self.append(self.popleft())

    def copy(self: Any) -> Any:
        return deque(self, p.MAXLEN(self))

    def __iter__(self: Any) -> Iterator[Any]:
        count, version = len(self), p.VERSION(self)
        for place in range(count):
            yield p.AT(self, place)
            if len(self) != count or p.VERSION(self) != version:
                raise RuntimeError("the deque changed during the loop")


@methods_of(str)
class _Strings:
    def __getitem__(self: Any, part: Slice) -> Any:
        if part.step is not None:
            raise RuleError("a rule makes no text, so a slice of a string has no step")
        places = part.places(len(self))
        return p.TEXT_PART(self, places.start, len(places))

    def find(self: Any, wanted: str) -> int:
        for place in range(len(self) - len(wanted) + 1):
            if p.TEXT_PART(self, place, len(wanted)) == wanted:
                return place
        return -1

    def __contains__(self: Any, wanted: str) -> bool:
        return bool(self.find(wanted) >= 0)

    def index(self: Any, wanted: str) -> int:
        if (place := self.find(wanted)) < 0:
            raise ValueError("the text is not in the string")
        return int(place)

    def count(self: Any, wanted: str) -> int:
        place = found = 0
        while place <= len(self) and (at := self[place:].find(wanted)) >= 0:
            place, found = place + at + max(len(wanted), 1), found + 1
        return found

    def startswith(self: Any, prefix: str) -> bool:
        return bool(self[: len(prefix)] == prefix)

    def endswith(self: Any, suffix: str) -> bool:
        return bool(self[len(self) - len(suffix) :] == suffix)

    def isdigit(self: Any) -> bool:
        if any(each > "\x7f" for each in self):
            raise ValueError("in a rule, isdigit takes only ASCII")
        return len(self) > 0 and all("0" <= each <= "9" for each in self)

    def __int__(self: Any) -> int:
        digits, value = self[self.startswith("-") :], 0
        if not digits.isdigit():
            raise ValueError("in a rule, int takes only a string of digits, with or without a -")
        for each in digits:
            value = 10 * value + ord(each) - ord("0")
        return -value if self.startswith("-") else value


@built_in(ord)
def _ord(character: str) -> int:
    if len(character) != 1:
        raise TypeError("ord takes one character")
    return int(p.CODE_POINT(character))
