"""The methods of dicts, of `defaultdict` and `Counter`, and of sets."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ecs.errors import RuleError
from ecs.rules.compiler.library import primitives as p
from ecs.rules.compiler.library.table import METHODS, built_in, methods_of

__tracebackhide__ = True
_DICTS = dict, defaultdict, Counter


def _entries(of: Any, keys: bool, values: bool) -> Iterator[Any]:
    version, entry = p.VERSION(of), p.FIRST(of)
    while p.FOUND(entry):
        if keys and values:
            yield p.KEY_AT(of, entry), p.VALUE_AT(of, entry)
        else:
            yield p.KEY_AT(of, entry) if keys else p.VALUE_AT(of, entry)
        if p.VERSION(of) != version:
            raise RuntimeError("keys were added or removed during the loop")
        entry = p.AFTER(of, entry)


@dataclass(frozen=True, eq=False)
class Keys:
    of: Any

    def __iter__(self) -> Iterator[Any]:
        yield from _entries(self.of, True, False)

    def __len__(self) -> int:
        return len(self.of)

    def __contains__(self, key: Any) -> bool:
        return key in self.of


@dataclass(frozen=True, eq=False)
class Values:
    of: Any

    def __iter__(self) -> Iterator[Any]:
        yield from _entries(self.of, False, True)

    def __len__(self) -> int:
        return len(self.of)


@dataclass(frozen=True, eq=False)
class Pairs:
    of: Any

    def __iter__(self) -> Iterator[Any]:
        yield from _entries(self.of, True, True)

    def __len__(self) -> int:
        return len(self.of)


def in_any_order(iterable: Any) -> Any:
    """Let a loop go over a set, where the loop's result does not depend on the order."""
    return Keys(iterable) if isinstance(iterable, set) else iterable


def _entry(of: Any, key: Any) -> Any:
    entry = p.FIND(of, key)
    if not p.FOUND(entry):
        raise KeyError(f"there is no key {key}")
    return entry


@methods_of(*_DICTS, set)
class _DictsAndSets:
    def __contains__(self: Any, key: Any) -> bool:
        return bool(p.FOUND(p.FIND(self, key)))

    def clear(self: Any) -> None:
        while self:
            p.FORGET(self, p.LAST(self))

    def __ior__(self: Any, other: Any) -> Any:
        self.update(other)
        return self

    def __or__(self: Any, other: Any) -> Any:
        both = self.copy()
        both.update(other)
        return both


@methods_of(*_DICTS)
class _Dicts:
    __setitem__ = p.STORE

    def __getitem__(self: Any, key: Any) -> Any:
        return p.VALUE_AT(self, _entry(self, key))

    def __delitem__(self: Any, key: Any) -> None:
        p.FORGET(self, _entry(self, key))

    def __iter__(self: Any) -> Iterator[Any]:
        yield from _entries(self, True, False)

    def __eq__(self: Any, other: dict[Any, Any]) -> bool:  # type: ignore[override]
        same = (key in other and (other[key],) == (value,) for key, value in self.items())
        return len(self) == len(other) and all(same)

    def keys(self: Any) -> Keys:
        return Keys(self)

    def values(self: Any) -> Values:
        return Values(self)

    def items(self: Any) -> Pairs:
        return Pairs(self)

    def get(self: Any, key: Any, default: Any = None) -> Any:
        entry = p.FIND(self, key)
        return p.VALUE_AT(self, entry) if p.FOUND(entry) else default

    def setdefault(self: Any, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self: Any, key: Any, *default: Any) -> Any:
        if default and key not in self:
            return default[0]
        entry = _entry(self, key)
        value = p.VALUE_AT(self, entry)
        p.FORGET(self, entry)
        return value

    def popitem(self: Any) -> Any:
        if not self:
            raise KeyError("the dict is empty")
        key = p.KEY_AT(self, p.LAST(self))
        return key, self.pop(key)

    def update(self: Any, other: Any) -> None:
        for key, value in other.items() if isinstance(other, dict) else other:
            self[key] = value

    def copy(self: Any) -> Any:
        return dict(self)


@built_in(dict.fromkeys)
def _fromkeys(iterable: Any, value: Any = None) -> Any:
    return {key: value for key in iterable}  # noqa: C420


@methods_of(defaultdict)
class _DefaultDicts:
    def __getitem__(self: Any, key: Any) -> Any:
        if key not in self:
            self[key] = self.default_factory()
        return p.VALUE_AT(self, p.FIND(self, key))

    def copy(self: Any) -> Any:
        return defaultdict(self.default_factory, self)


@methods_of(Counter)
class _Counters:
    def __getitem__(self: Any, key: Any) -> Any:
        return self.get(key, 0)

    def __delitem__(self: Any, key: Any) -> None:
        self.pop(key, None)

    def update(self: Any, other: Any) -> None:
        for key in other:
            self[key] += other[key] if isinstance(other, dict) else 1

    def copy(self: Any) -> Any:
        return Counter(self)

    def subtract(self: Any, other: Any) -> None:
        for key in other:
            self[key] -= other[key] if isinstance(other, dict) else 1

    def total(self: Any) -> Any:
        return sum(self.values())

    def most_common(self: Any, n: Any = None) -> Any:
        pairs = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return pairs if n is None else pairs[: max(n, 0)]


for _name in ("__or__", "__ior__", "__eq__"):  # A counter's are not a dict's.
    del METHODS[Counter][_name]


@methods_of(set)
class _Sets:
    def __iter__(self: Any) -> Any:
        raise RuleError("the order of a set is an accident of Python; loop over sorted(the set)")

    def pop(self: Any) -> Any:
        raise RuleError(
            "what a set pops is an accident of Python; take min(the set), and remove it"
        )

    add = p.ADD

    def remove(self: Any, key: Any) -> None:
        p.FORGET(self, _entry(self, key))

    def discard(self: Any, key: Any) -> None:
        if key in self:
            self.remove(key)

    def update(self: Any, other: Any) -> None:
        for key in in_any_order(other):
            self.add(key)

    def difference_update(self: Any, other: Any) -> None:
        for key in list(in_any_order(other)):
            self.discard(key)

    def intersection_update(self: Any, other: Any) -> None:
        self.difference_update(self.difference(other))

    def copy(self: Any) -> Any:
        return set(self)

    def intersection(self: Any, other: Any) -> Any:
        return {key for key in in_any_order(other) if key in self}

    def difference(self: Any, other: Any) -> Any:
        others = other if isinstance(other, set) else set(other)
        return {key for key in Keys(self) if key not in others}

    def symmetric_difference(self: Any, other: Any) -> Any:
        others = set(other)
        return self.difference(others) | others.difference(self)

    def isdisjoint(self: Any, other: Any) -> bool:
        return not any(key in self for key in in_any_order(other))

    def issuperset(self: Any, other: Any) -> bool:
        return all(key in self for key in in_any_order(other))

    def issubset(self: Any, other: Any) -> bool:
        return (other if isinstance(other, set) else set(other)).issuperset(self)

    def __eq__(self: Any, other: set[Any]) -> bool:  # type: ignore[override]
        return len(self) == len(other) and self >= other

    def __gt__(self: Any, other: set[Any]) -> bool:
        return len(self) > len(other) and self >= other

    def __lt__(self: Any, other: set[Any]) -> bool:
        return bool(other > self)

    def _subtract(self: Any, other: set[Any]) -> Any:
        self.difference_update(other)
        return self

    def _intersect(self: Any, other: set[Any]) -> Any:
        self.intersection_update(other)
        return self

    def _toggle(self: Any, other: set[Any]) -> Any:
        shared = self & other
        self |= other
        self -= shared
        return self

    union = _DictsAndSets.__or__
    __and__, __sub__, __xor__ = intersection, difference, symmetric_difference
    __isub__, __iand__, __ixor__ = _subtract, _intersect, _toggle
    __le__, __ge__ = issubset, issuperset


def require_key(present: Any, key: Any) -> None:
    if not present:
        raise KeyError(f"there is no key {key}")
