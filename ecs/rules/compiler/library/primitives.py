"""The primitives on everything but numbers. `c/rule.h` and `c/library` have their C."""

import math
from collections.abc import Callable
from functools import cmp_to_key
from operator import eq, getitem, lt, setitem
from typing import Any

import numpy as np

from ecs.extension import lib
from ecs.rules.compiler.library.numbers import fits
from ecs.rules.compiler.library.table import (
    ANY,
    ITEM,
    KEY,
    Primitive,
    effect,
    fails,
    infix,
    pure,
)
from ecs.rules.faults import Fault, Raised
from ecs.rules.runtime import interpreting, note_write, turn
from ecs.rules.types.definitions import (
    BIG,
    BOOL,
    ENTRY,
    FLOAT,
    INT,
    NONE,
    STR,
    Among,
    Either,
    Limits,
    Optional,
    Row,
    Span,
    Static,
    Tuple,
    Type,
    identity,
)
from ecs.rules.types.traits import compared, is_number, weight_of
from ecs.rules.types.unification import Collection
from ecs.rules.values import (
    Floats,
    Items,
    Table,
    View,
    bytes_of,
    contents,
    record_address,
    whereabouts_of,
)

DIFFERENT, UNKNOWN = 2, 3
"""Orders besides -1, 0 and 1, as in `c/library/compare.h`."""
FRAME_BYTES = 256
"""What the arena is charged for a generator."""


def _require(holds: object, fault: int, *details: object) -> None:
    if not holds:
        raise Fault(fault, *details)


def _itself(type_: Type) -> Type:
    return type_


def _its_type(type_: Type) -> tuple[Type]:
    return (type_,)


# Control.


def charge(size: int) -> None:
    run = interpreting.runtime.run
    run.arena_used += size
    _require(run.arena_used <= lib.RULE_ARENA_BYTES, lib.RULE_TOO_MANY)


def _begin() -> None:
    run = interpreting.runtime.run
    run.arena_used = run.depth = 0


def _step(levels: int) -> None:
    run = interpreting.runtime.run
    run.depth += levels
    _require(run.depth <= lib.RULE_MOST_DEPTH, lib.RULE_TOO_DEEP)
    turn()


def _raise(raised: Raised, numbers: tuple[Any, ...]) -> None:
    raise raised.fault(numbers)


BEGIN = effect((), NONE, "rule_begin(run)", _begin)
TURN = fails((), NONE, "rule_turn(run)", turn)
DESCEND = fails((), NONE, "rule_descend(run)", lambda: _step(1))
ASCEND = effect((), NONE, "run->depth--", lambda: _step(-1))
REQUIRE = fails((BOOL, INT), NONE, "rule_require({0}, {1})", _require)
RAISE = fails((ANY, ANY), NONE, "rule_raise(run, {0.note}, {1.address}, sizeof {1})", _raise)

# None, and the order of any two values of one type.


def order(a: Any, b: Any, type_: Type) -> int:
    """Do as the function does that `c_orders` writes for the type."""
    if is_number(type_) or type_ is STR:
        return 0 if a == b else -1 if a < b else 1 if a > b else DIFFERENT + (a != a and b != b)
    match type_:
        case Optional(inner) if a is not None and b is not None:
            return order(a, b, inner)
        case Tuple(types) | Either(types):
            (places, ordered), a, b = compared(type_), contents(a), contents(b)
            found = next(filter(None, (order(a[n], b[n], types[n]) for n in places)), 0)
            return found if ordered or not found else max(found, DIFFERENT)
        case Span() | Collection(hashed=False):
            orders = (order(x, y, type_.item) for x, y in zip(a, b, strict=False))
            return next(filter(None, orders), order(len(a), len(b), INT))
        case Optional() | Row() | Among():
            return 0 if a is b else DIFFERENT
    return 0 if type_ is NONE or isinstance(type_, Static) else UNKNOWN


def _settled_order(a: Any, b: Any, worst: int, type_: Type) -> int:
    found = order(a, b, type_)
    _require(found < worst, lib.RULE_UNORDERED)
    return found


ORDER = fails(
    (ANY, ANY, INT), INT, "rule_settle({0.order}({0}, {1}), {2}, {out})", _settled_order, _its_type
)
LESS = pure((ANY, ANY), BOOL, "{0.less}({0}, {1})", lt)
EQUAL = pure((ANY, ANY), BOOL, "{0.equal}({0}, {1})", eq)
"""LESS and EQUAL are for tuples of integers, which always have an order."""
SAME = infix((ANY, ANY), BOOL, "{0} == {1}", lambda a, b: a is b)
SOME = infix((ANY,), Optional, "({result.type}){{true, {0}}}", lambda value: value)
IS_SOME = pure((ANY,), BOOL, "{0}.some", lambda value: value is not None)
VALUE = pure((ANY,), lambda optional: optional.value, "{0}.value", lambda value: value)
PLACE_AMONG = infix(
    (ANY,), INT, "(int64_t){0.places}[{0}]", lambda value, among: among.places[identity(value)],
    _its_type,
)  # fmt: skip

# Tuples, vectors, spans, strings and ranges.


def _index(index: int, length: int) -> int:
    _require(-length <= index < length, lib.RULE_INDEX, index, length)
    return index % length


def _range_length(start: int, stop: int, step: int) -> int:
    _require(step, lib.RULE_ZERO_STEP)
    return len(range(start, stop, step))


def _span(items: tuple[Any, ...], _count: int, weight: int) -> tuple[Any, ...]:
    charge(weight)
    return tuple(contents(items))


def on_vectors(name: str, python: Callable[..., Any], count: int = 2) -> Primitive:
    operands = ", ".join(f"{{{n}}}" for n in range(count)) + ", {out}" * (name == "divide")
    make = fails if name == "divide" else pure
    return make((ANY,) * count, _itself, f"rule_{{0.type}}_{name}({operands})", python)


INDEX = fails((INT, INT), INT, "rule_index(run, {0}, {1}, {out})", _index)
TUPLE_AT = pure((ANY, INT), lambda whole: whole.items[0], "{0}.e[{1}]", lambda a, n: contents(a)[n])
VECTOR_AT = infix((ANY, INT), FLOAT, "(double){0}.e[{1}]", getitem)
VECTOR_OF = pure(
    (FLOAT, INT), ANY, "rule_{result.type}_of({0})", lambda each, length: Floats([each] * length)
)
SPAN_LENGTH = pure((ANY,), INT, "{0}.count", len)
SPAN_AT = pure((ANY, INT), ITEM, "(({0.item} const *){0}.items)[{1}]", getitem)
SPAN_OF = fails(
    (ANY,), lambda whole: Span(whole.items[0]),
    "rule_span(run, {0.address}, sizeof {0}, {1}, {2}, {out})", _span,
    lambda whole: (len(whole.items), weight_of(whole)),
)  # fmt: skip
TEXT_PART = infix(
    (STR, INT, INT), STR, "(rule_list){{(uint32_t *){0}.items + {1}, {2}}}",
    lambda text, first, count: text[first : first + count],
)  # fmt: skip
CODE_POINT = infix((STR,), INT, "(int64_t)*(const uint32_t *){0}.items", ord)
RANGE_LENGTH = fails((INT,) * 3, INT, "rule_range_length({0}, {1}, {2}, {out})", _range_length)
RANGE_AT = pure(
    (INT,) * 3, INT, "rule_range_item({0}, {1}, {2})", lambda start, step, n: start + step * n
)

# Lists and deques. None of these checks an index.


def _weight(of: Collection) -> tuple[int]:
    return (weight_of(of.item) + (weight_of(of.key) + 8 if of.hashed else 0),)


def _new(cls: type[Items | Table], most: int | None = None) -> Any:
    charge(lib.RULE_HEADER_BYTES)
    made = cls()
    made.capacity = 0
    if isinstance(made, Items) and most is not None:
        made.most = min(most, made.most)
    return made


def _make_room(of: Items | Table, weight: int) -> None:
    if len(of) == of.capacity:
        of.capacity = 2 * of.capacity or 8
        charge(of.capacity * weight)


def _insert(items: Items, place: int, value: Any, weight: int) -> None:
    _make_room(items, weight)
    items.insert(place, value)


def _delete(items: Items, place: int, count: int) -> None:
    del items[place : place + count]


def _sort(items: Items, type_: Type) -> None:
    items.sort(key=cmp_to_key(lambda a, b: _settled_order(a, b, DIFFERENT, type_)))


_AT = "(({0.item} *){0}->items)[{1}]"
NEW_SEQUENCE = fails((INT,), ANY, "rule_new_sequence(run, {0}, {out})", lambda n: _new(Items, n))
CHANGEABLE = fails(
    (ANY,), NONE, "rule_require({0}->capacity >= 0, RULE_CONSTANT)",
    lambda of: _require(of.capacity >= 0, lib.RULE_CONSTANT),
)  # fmt: skip
COUNT = effect((ANY,), INT, "{0}->count", len)
MAXLEN = effect((ANY,), INT, "{0}->most", lambda items: items.most)
STIR = effect((ANY,), NONE, "{0}->version++", lambda of: setattr(of, "version", of.version + 1))
AT = effect((ANY, INT), ITEM, _AT, getitem)
SET_AT = effect((ANY, INT, ITEM), NONE, _AT + " = {2}", setitem, changes=True)
INSERT = fails(
    (ANY, INT, ITEM), NONE, "RULE_INSERT({0}, {1}, {0.item}, {2}, {3})", _insert, _weight, True
)
APPEND = fails(
    (ANY, ITEM), NONE, "RULE_APPEND({0}, {0.item}, {1}, {2})",
    lambda items, *rest: _insert(items, len(items), *rest), _weight, True,
)  # fmt: skip
DELETE = effect(
    (ANY, INT, INT), NONE, "rule_close_gap(run, {0}, {1}, {2}, sizeof({0.item}))", _delete,
    changes=True,
)  # fmt: skip
SORT = fails((ANY,), NONE, "{0.sort}(run, {0})", _sort, lambda of: (of.item,), True)
FROZEN = effect((ANY,), lambda of: Span(of.item), "(rule_list){{{0}->items, {0}->count}}", tuple)
"""Makes a tuple of a list that is not used again."""

# Dicts and sets. In Python an entry is its key, and an iterator over the later ones; or None.


def _find(table: Table, key: Any, type_: Type) -> Any:
    _settled_order(key, key, DIFFERENT, type_)
    return (key, None) if key in table else None


def _store(table: Table, key: Any, value: Any, weight: int, type_: Type) -> None:
    if not _find(table, key, type_):
        _make_room(table, weight)
        table.version += 1
    table[key] = value


def _forget(table: Table, entry: Any) -> None:
    del table[entry[0]]
    table.version += 1


def _entry(keys: Any) -> Any:
    return next(((key, keys) for key in keys), None)


NEW_DICT = fails((), ANY, "rule_new_dict(run, {out})", lambda: _new(Table))
FIND = fails((ANY, KEY), ENTRY, "{0.dict}_find({0}, {1}, {out})", _find, lambda of: (of.key,))
STORE = fails(
    (ANY, KEY, ITEM), NONE, "{0.dict}_store(run, {0}, {1}, {2}, {3})", _store,
    lambda of: (*_weight(of), of.key), True,
)  # fmt: skip
ADD = fails(
    (ANY, KEY), NONE, "{0.dict}_store(run, {0}, {1}, 0, {2})",
    lambda table, key, *rest: _store(table, key, None, *rest), STORE.more, True,
)  # fmt: skip
FORGET = effect((ANY, ENTRY), NONE, "{0.dict}_delete({0}, {1})", _forget, changes=True)
FOUND = infix((ENTRY,), BOOL, "{0} >= 0", bool)
KEY_AT = effect((ANY, ENTRY), KEY, "{0.dict}_at({0}, {1})->key", lambda _, entry: entry[0])
VALUE_AT = effect((ANY, ENTRY), ITEM, "{0.dict}_at({0}, {1})->value", lambda of, at: of[at[0]])
FIRST = effect((ANY,), ENTRY, "rule_entry_after(run, {0}, -1)", lambda of: _entry(iter(of)))
AFTER = effect((ANY, ENTRY), ENTRY, "rule_entry_after(run, {0}, {1})", lambda _, at: _entry(at[1]))
LAST = effect((ANY,), ENTRY, "{0}->used - 1", lambda of: _entry(reversed(of)))
VERSION = effect((ANY,), INT, "{0}->version", lambda of: of.version)

# Components and arrays.


def _fit(value: float, low: float, high: float, limits: Limits) -> None:
    if not low <= value <= high:
        _require(isinstance(value, float) or fits(value, INT), lib.RULE_OVERFLOW)
        raise Fault(lib.RULE_FIELD, value, *limits)


def _writable(target: View | np.ndarray[Any, Any]) -> None:
    if isinstance(target, View):
        where = whereabouts_of(target)
        _require(not (where and where.scenery), lib.RULE_SCENERY)
    else:
        _require(target.flags.writeable, lib.RULE_SCENERY)


def _zeros(shape: tuple[int, ...], dtype: np.dtype[Any]) -> np.ndarray[Any, Any]:
    _require(min(shape) >= 0, lib.RULE_NEGATIVE_SIZE)
    charge(min(math.prod(shape), 2**30) * dtype.itemsize)
    return np.zeros(shape, dtype)


def _slice(array: Any, axis: int, start: int, count: int, step: int) -> Any:
    part = slice(start, None, step) if count else slice(0)
    return array[(slice(None),) * axis + (part,)][(slice(None),) * axis + (slice(count),)]


FIT = {
    type_: fails(
        (type_, bound, bound, ANY), NONE, f"rule_{name}(run, {{0}}, {{1}}, {{2}}, {{3.note}})", _fit
    )
    for name, type_, bound in (("fit", INT, INT), ("big_fit", BIG, BIG), ("real_fit", FLOAT, FLOAT))
}
DUPLICATE = effect((ANY,), _itself, "{0}", lambda view: type(view)(bytearray(bytes_of(view))))
ROW_WRITABLE = fails((ANY,), NONE, "rule_writable(run, {0})", _writable)
ARRAY_WRITABLE = fails((ANY,), NONE, "rule_writable(run, {0}.data)", _writable)
NOTE_ROW_WRITE = effect(
    (ANY,), NONE, "rule_note_write(run, {0})", lambda view: note_write(record_address(view))
)
NOTE_ARRAY_WRITE = effect(
    (ANY,), NONE, "rule_note_write(run, {0}.data)", lambda array: note_write(array.ctypes.data)
)
NEW_ARRAY = fails((ANY, ANY), ANY, "{result.type}_new(run, {0}.e, {out})", _zeros)
ARRAY_LENGTH = pure((ANY, INT), INT, "{0}.shape[{1}]", lambda array, axis: array.shape[axis])
ARRAY_SLICE = pure((ANY, *[INT] * 4), ANY, "{0.type}_slice({0}, {1}, {2}, {3}, {4})", _slice)
AXIS_FIRST = pure(
    (ANY, INT), ANY, "{0.type}_axis_first({0}, {1})", lambda a, n: np.moveaxis(a, n, 0)
)

TAKE_MEMORY = frozenset((NEW_SEQUENCE, NEW_DICT, NEW_ARRAY, SPAN_OF, DESCEND))
"""A rule that reaches any of these starts with BEGIN."""
