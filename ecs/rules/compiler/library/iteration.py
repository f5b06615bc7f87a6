"""The built-ins that take or give iterables, and those of `itertools`, `heapq` and `bisect`."""

import bisect
import functools
import heapq
import itertools
import math
import typing
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ecs.errors import RuleError
from ecs.rules.compiler.library import primitives as p
from ecs.rules.compiler.library.dicts import in_any_order
from ecs.rules.compiler.library.numbers import NEXT, natural
from ecs.rules.compiler.library.table import built_in

__tracebackhide__ = True


class Absent:
    """The default of a parameter for which None means something."""


@dataclass(frozen=True, order=True)
class Keyed:
    key: Any
    item: Any = field(compare=False)


# In the head of a loop, `loops` does these three without a generator. So they can be written so.


@built_in(enumerate)
def _enumerate(iterable: Any, start: int = 0) -> Iterator[Any]:
    yield from enumerate(iterable, start)


@built_in(zip)
def _zip(*iterables: Any, strict: bool = False) -> Iterator[Any]:
    yield from zip(*iterables, strict=strict)


@built_in(reversed)
def _reversed(sequence: Any) -> Any:
    return _backwards(sequence, len(sequence))


def _backwards(sequence: Any, count: int) -> Iterator[Any]:
    """`count` is the length when `reversed` was called, which a list may since have changed."""
    gained = len(sequence) - count
    if gained < 0:
        return
    for each in reversed(sequence):
        if (gained := gained - 1) < 0:
            yield each


def transposed(rows: Any, strict: bool = False) -> Iterator[Any]:
    """`zip(*rows)`, where the number of rows is not known when compiling."""
    rows = list(rows)
    lengths = [len(row) for row in rows]
    for place in range(min(lengths, default=0)):
        yield tuple(row[place] for row in rows)
    if strict and min(lengths, default=0) != max(lengths, default=0):
        raise ValueError("the rows differ in length")


def columns(rows: Any, *places: int) -> Any:
    """`zip(*rows)`, where the items of a row differ in type."""
    if not rows:
        raise ValueError("zip(*rows) needs a row, since the types of its columns differ")
    column = p.FROZEN([row[places[0]] for row in rows])
    return (column, *columns(rows, *places[1:])) if places[1:] else (column,)


@built_in(typing.cast)
def _cast(_hint: Any, value: Any) -> Any:
    return value


@built_in(iter)
def _iter(iterable: Any) -> Iterator[Any]:
    yield from iterable


@built_in(next)
def _next(iterator: Any, default: Any = Absent) -> Any:
    if not isinstance(iterator, Iterator):
        raise RuleError("next takes a generator or an iterator; call iter() first")
    for each in iterator:
        return each
    if default is Absent:
        raise StopIteration("the iterator has no more items; give next() a default")
    return default


@built_in(map)
def _map(function: Any, *iterables: Any) -> Iterator[Any]:
    for each in zip(*iterables, strict=False):
        yield function(*each)


@built_in(filter)
def _filter(function: Any, iterable: Any) -> Iterator[Any]:
    for each in iterable:
        if each if function is None else function(each):
            yield each


@built_in(any)
def _any(iterable: Any) -> bool:
    for each in in_any_order(iterable):  # noqa: SIM110
        if each:
            return True
    return False


@built_in(all)
def _all(iterable: Any) -> bool:
    for each in in_any_order(iterable):  # noqa: SIM110
        if not each:
            return False
    return True


@built_in(sum)
def _sum(iterable: Any, start: Any = 0) -> Any:
    for each in in_any_order(iterable):
        if isinstance(iterable, set) and not isinstance(each, int):
            raise RuleError(
                "a set has no order, and a sum of floats needs one; sum sorted(the set)"
            )
        start = start + each
    return start


@built_in(math.prod)
def _prod(iterable: Any, *, start: Any = 1) -> Any:
    for each in iterable:
        start = start * each
    return start


@built_in(functools.reduce)
def _reduce(function: Any, iterable: Any, initial: Any = Absent) -> Any:
    last = None if initial is Absent else (initial,)
    for each in iterable:
        last = (each if last is None else function(last[0], each),)
    if last is None:
        raise TypeError("an empty sequence cannot be reduced; give an initial value")
    return last[0]


def extreme(iterable: Any, greatest: bool, key: Any = None, default: Any = Absent) -> Any:
    """`min` or `max` of an iterable. The first of equals wins."""
    best = None
    for each in in_any_order(iterable) if key is None else iterable:
        rank = each if key is None else key(each)
        if best is None or (rank > best[0] if greatest else rank < best[0]):
            best = rank, each
    if best is not None:
        return best[1]
    if default is Absent:
        raise ValueError("an empty sequence has no min or max; give a default")
    return default


@built_in(sorted)
def _sorted(iterable: Any, *, key: Any = None, reverse: bool = False) -> Any:
    items = list(in_any_order(iterable) if key is None else iterable)
    sort(items, key=key, reverse=reverse)
    return items


def sort(self: Any, *, key: Any = None, reverse: bool = False) -> None:
    """Equal items keep their order, in reverse too."""
    ranked = self if key is None else [Keyed(key(each), each) for each in self]
    if reverse:
        ranked.reverse()
    p.SORT(ranked)
    if reverse:
        ranked.reverse()
    if key is not None:
        for place, each in enumerate(ranked):
            self[place] = each.item


@built_in(itertools.count)
def _count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    while True:
        yield start
        start = start + step


@built_in(itertools.chain)
def _chain(first: Any, *others: Any) -> Iterator[Any]:
    yield from first
    if others:
        yield from itertools.chain(*others)


@built_in(itertools.chain.from_iterable)
def _from_iterable(iterables: Any) -> Iterator[Any]:
    for each in iterables:
        yield from each


@built_in(itertools.repeat)
def _repeat(item: Any, times: Any = None) -> Iterator[Any]:
    for _ in itertools.count() if times is None else range(times):
        yield item


@built_in(itertools.cycle)
def _cycle(iterable: Any) -> Iterator[Any]:
    seen = []
    for each in iterable:
        seen.append(each)
        yield each
    while seen:
        yield from seen


@built_in(itertools.islice)
def _islice(iterable: Any, first: Any, stop: Any = Absent, step: Any = None) -> Iterator[Any]:
    start, stop = (0, first) if stop is Absent else (first or 0, stop)
    if start < 0 or (stop or 0) < 0 or (step is not None and step < 1):
        raise ValueError("islice takes no negative bound, and no step below 1")
    places = itertools.count() if stop is None else range(max(start, stop))
    for place, each in zip(places, iterable, strict=False):
        if place >= start and (place - start) % (step or 1) == 0:
            yield each


@built_in(itertools.takewhile)
def _takewhile(predicate: Any, iterable: Any) -> Iterator[Any]:
    for each in iterable:
        if not predicate(each):
            return
        yield each


@built_in(itertools.zip_longest)
def _zip_longest(one: Any, other: Any, *, fillvalue: Any = None) -> Iterator[Any]:
    others = iter(other)
    for each in one:
        yield each, next(others, fillvalue)
    for each in others:
        yield fillvalue, each


@built_in(itertools.pairwise)
def _pairwise(iterable: Any) -> Iterator[Any]:
    last = None
    for each in iterable:
        if last is not None:
            yield last[0], each
        last = (each,)


@built_in(itertools.accumulate)
def _accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    total = None
    for each in iterable if initial is None else itertools.chain((initial,), iterable):
        total = (each if total is None else func(total[0], each) if func else total[0] + each,)
        yield total[0]


@built_in(itertools.product)
def _product(*iterables: Any, repeat: int = 1) -> Any:
    return _products(*_listed(*iterables) * repeat)


def _listed(*iterables: Any) -> Any:
    return (list(iterables[0]), *_listed(*iterables[1:])) if iterables else ()


def _products(first: Any, *others: Any) -> Iterator[Any]:
    for each in first:
        if not others:
            yield (each,)
            continue
        for rest in _products(*others):
            yield each, *rest


@built_in(itertools.combinations)
def _combinations(iterable: Any, r: int) -> Any:
    return _chosen(list(iterable), 0, *(None,) * r)


def _chosen(items: Any, first: int, *wanted: None) -> Iterator[Any]:
    if not wanted:
        yield ()
        return
    for place in range(first, len(items)):
        for rest in _chosen(items, place + 1, *wanted[1:]):
            yield items[place], *rest


@built_in(itertools.permutations)
def _permutations(iterable: Any, r: Any = None) -> Iterator[Any]:
    items = list(iterable)
    count, places = len(items) if r is None else natural(r), list(range(len(items)))
    while count <= len(items):
        yield tuple(items[place] for place in places[:count])
        # Step to the next order of all the places that differs in its first `count`.
        places[count:] = places[count:][::-1]
        last = max((n for n in range(len(places) - 1) if places[n] < places[n + 1]), default=-1)
        if last < 0:
            return
        above = max(n for n in range(last, len(places)) if places[n] > places[last])
        places[last], places[above] = places[above], places[last]
        places[last + 1 :] = places[:last:-1]


# A heap's items make the same moves as in Python's, so that equal ones come out in the same order.


def _rise(heap: Any, top: int, place: int, item: Any) -> None:
    while place > top:
        parent = (place - 1) >> 1
        above = p.AT(heap, parent)
        if not item < above:
            break
        p.SET_AT(heap, place, above)
        place = parent
    p.SET_AT(heap, place, item)


def _replace(heap: Any, top: int, item: Any) -> None:
    """Move the lesser children up all the way to a leaf, and let the item rise from there."""
    place, count = top, len(heap)
    while place < count >> 1:
        child = 2 * place + 1
        if child < count - 1:
            child += not p.AT(heap, child) < p.AT(heap, NEXT(child))
        p.SET_AT(heap, place, p.AT(heap, child))
        place = child
    _rise(heap, top, place, item)


@built_in(heapq.heappush)
def _heappush(heap: list[Any], item: Any) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1, item)


@built_in(heapq.heappop)
def _heappop(heap: list[Any]) -> Any:
    last = heap.pop()
    return heapq.heapreplace(heap, last) if heap else last


@built_in(heapq.heapreplace)
def _heapreplace(heap: list[Any], item: Any) -> Any:
    least = heap[0]
    _replace(heap, 0, item)
    return least


@built_in(heapq.heappushpop)
def _heappushpop(heap: list[Any], item: Any) -> Any:
    return heapq.heapreplace(heap, item) if heap and heap[0] < item else item


@built_in(heapq.heapify)
def _heapify(heap: list[Any]) -> None:
    for place in reversed(range(len(heap) // 2)):
        _replace(heap, place, heap[place])


@built_in(heapq.nsmallest)
def _nsmallest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key)[: max(n, 0)]


@built_in(heapq.nlargest)
def _nlargest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]


def _bisect(items: Any, x: Any, lo: int, hi: Any, key: Any, right: bool) -> int:
    if lo < 0:
        raise ValueError("lo is negative")
    hi = len(items) if hi is None else hi
    while lo < hi:
        middle = (lo + hi) // 2
        there = items[middle] if key is None else key(items[middle])
        if not x < there if right else there < x:
            lo = middle + 1
        else:
            hi = middle
    return lo


@built_in(bisect.bisect_left)
def _bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(a, x, lo, hi, key, False)


@built_in(bisect.bisect_right)
def _bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(a, x, lo, hi, key, True)


@built_in(bisect.insort_right)
def _insort(a: Any, x: Any, *, key: Any = None) -> None:
    a.insert(_bisect_right(a, x if key is None else key(x), key=key), x)


@built_in(bisect.insort_left)
def _insort_left(a: Any, x: Any, *, key: Any = None) -> None:
    a.insert(_bisect_left(a, x if key is None else key(x), key=key), x)
