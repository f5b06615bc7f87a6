"""Fields and arrays: views of them, reading them, and writing to them.

A field with a shape reads as a copy. A small one is copied at once, into a tuple or a vector. A
large one stays a view for as long as nothing could tell. But a variable whose items are assigned to
is the field or the array itself, and so is an argument whose items the callee assigns to.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ecs.rules.compiler import ir
from ecs.rules.compiler.check.flow import RecheckError, retyped
from ecs.rules.compiler.check.scope import Scope, for_each_type
from ecs.rules.compiler.library import arrays as library
from ecs.rules.compiler.library import primitives as p
from ecs.rules.compiler.library.sequences import Slice
from ecs.rules.types.definitions import (
    BIG,
    BOOL,
    FLOAT,
    INT,
    NONE,
    Array,
    Copy,
    Holder,
    Limits,
    Row,
    Span,
    Tuple,
    Type,
    Vector,
)
from ecs.rules.types.traits import class_of, is_number, is_small, items_of, value_type
from ecs.rules.types.unification import Collection
from ecs.schema.fields import Field
from ecs.schema.identity import ENGINE_OWNED

NOT_ASSIGNABLE = "a tuple, or a vector that something else holds, never changes, so make a new one"


def type_of(array: ir.Expr) -> Array:
    assert isinstance(array.type, Array)
    return array.type


def field_view(owner: ir.Expr, field: Field) -> ir.Part:
    assert isinstance(owner.type, Row | Copy)
    holders = frozenset([Holder(owner.type, field)])
    return ir.Part(Array(field.dtype, field.shape, False, holders), owner, field)


def _as_part(array: ir.Expr) -> ir.Part:
    return array if isinstance(array, ir.Part) else ir.Part(array.type, array, None)


def row(array: ir.Expr, index: ir.Expr) -> ir.Part:
    """Return a view of the item at an index that is in range."""
    part, type_ = _as_part(array), type_of(array)
    return replace(part, type=replace(type_, shape=type_.shape[1:]), indices=[*part.indices, index])


def length(scope: Scope, array: ir.Expr, axis: int = 0) -> ir.Expr:
    known = type_of(array).shape[axis]
    if known is not None:
        return scope.constant(known)
    part = _as_part(array)
    return scope.apply(p.ARRAY_LENGTH, part.base, scope.constant(axis + len(part.indices)))


def subscript(scope: Scope, array: ir.Expr, indices: Sequence[ir.Expr]) -> ir.Expr:
    if len(indices) > len(type_of(array).shape):
        scope.refuse(f"there are {len(indices)} indices for a {array.type}")
    if any(isinstance(each.type, Array | Collection) for each in indices):
        scope.refuse("a rule picks items by a mask of the whole array only; write a comprehension")
    axis = 0
    for index in indices:
        type_, count = type_of(array), length(scope, array, axis)
        if class_of(index.type) is Slice:
            array, axis = _sliced(scope, array, axis, places(scope, index, count)), axis + 1
            continue
        if index.type is BOOL and not type_.holders:
            scope.refuse("numpy takes a bool as a mask, and not as an index; use int()")
        if axis:
            shape = type_.shape[axis], *type_.shape[:axis], *type_.shape[axis + 1 :]
            turned = replace(type_, shape=shape)
            array = scope.apply(p.AXIS_FIRST, array, scope.constant(axis), gives=turned)
        array = row(array, scope.apply(p.INDEX, index, count))
    return array


def places(scope: Scope, part: ir.Expr, count: ir.Expr) -> ir.Expr:
    """Return the range of places that a slice picks."""
    given = [*scope.items(part), count]
    fixed = [each.value for each in given if isinstance(each, ir.Constant)]
    if len(fixed) == len(given) and fixed[2] != 0 and not any(isinstance(n, float) for n in fixed):
        return scope.project(count, lambda total: range(total)[slice(*fixed[:3])])
    return scope.call(Slice.places, part, count)


def _sliced(scope: Scope, array: ir.Expr, axis: int, picked: ir.Expr) -> ir.Expr:
    start, stop, step = scope.items(picked)
    count, shape = scope.apply(p.RANGE_LENGTH, start, stop, step), list(type_of(array).shape)
    shape[axis] = count.value if isinstance(count, ir.Constant) else None
    gives = replace(type_of(array), shape=tuple(shape))
    return scope.apply(p.ARRAY_SLICE, array, scope.constant(axis), start, count, step, gives=gives)


def is_copied(view: ir.Expr) -> bool:
    """Tell whether a view is read as soon as it is used as a value."""
    type_ = view.type
    if not isinstance(type_, Array) or not type_.shape:
        return isinstance(type_, Array)
    copies = not type_.constant or (type_.dtype == np.float32 and len(type_.shape) == 1)
    return copies and is_small(type_.shape) and not type_.writable


def read(scope: Scope, value: ir.Expr) -> ir.Expr:
    """Read a view of one number, or of a small field. Any other value is left as it is."""
    if not is_copied(value) or (scope.source.in_library and type_of(value).shape):
        return value
    type_, copy = type_of(value), by_value(scope, value)
    if type_.shape:
        copy = copy if isinstance(copy, ir.Local) else scope.let(copy)
        scope.views[copy.name] = value
    return copy


def by_value(scope: Scope, value: ir.Expr) -> ir.Expr:
    """Copy an array whose shape is known into a tuple or a vector."""
    type_ = value.type
    if not isinstance(type_, Array) or None in type_.shape:
        return value
    copied = value_type(type_.dtype, type_.shape)
    if not isinstance(copied, Tuple):
        return scope.let(ir.Load(copied, _as_part(value)))
    rows = [by_value(scope, row(value, scope.constant(n))) for n in range(len(copied.items))]
    return ir.Pack(copied, rows)


def kept(scope: Scope, value: ir.Expr) -> ir.Expr:
    """Return what a variable or a loop holds of a value. A field that may change is copied."""
    value = read(scope, value)
    if not isinstance(value.type, Array) or value.type.writable:
        return value
    fields = {each.field for each in value.type.holders}
    new = _starts_at_a_field(value)  # What starts at a variable has been kept already.
    if (new and scope.source.yields) or fields & scope.function.fields:  # Its caller may write too.
        return scope.detached(value)
    scope.borrowed |= fields
    return lasting(scope, value) if new else value


def lasting(scope: Scope, value: ir.Expr) -> ir.Expr:
    """Copy a viewed field of a component that belongs to no entity, and so lies in a variable."""
    holders = getattr(value.type, "holders", ())
    return scope.detached(value) if any(isinstance(h.owner, Copy) for h in holders) else value


def _starts_at_a_field(view: ir.Expr) -> bool:
    if isinstance(view, ir.Part):
        return bool(view.field) or _starts_at_a_field(view.base)
    return isinstance(view, ir.Apply) and _starts_at_a_field(view.args[0])


def changeable(scope: Scope, value: ir.Expr, *, make: bool = True) -> ir.Expr:
    """Return an array whose items can be assigned to, if the value is or can become one."""
    type_ = value.type
    if not isinstance(type_, Vector | Tuple | Array) or getattr(type_, "writable", False):
        return value
    if isinstance(value, ir.Local) and value.name in scope.source.locals - scope.source.references:
        scope.source.references.add(value.name)
        raise RecheckError
    if isinstance(value, ir.Local) and value.name in scope.views:
        return changeable(scope, scope.views[value.name])
    if isinstance(type_, Array) and type_.holders:
        for owner, field in type_.holders:
            if not isinstance(owner, Row):
                scope.refuse(f"{field.label} belongs to no entity, so it is read-only")
            if owner.kind in ENGINE_OWNED:
                scope.refuse(f"{field.label} is written by the engine alone")
        return retyped(value, replace(type_, writable=True))
    if make and isinstance(type_, Vector) and not scope.origins(value):
        store(scope, made := new(scope, [scope.constant(type_.length)], np.dtype("f")), value)
        return made
    return value


def new(scope: Scope, shape: Sequence[ir.Expr], dtype: np.dtype[Any]) -> ir.Expr:
    shape = [scope.convert(each, INT) for each in shape]
    known = tuple(n.value if isinstance(n, ir.Constant) and n.value >= 0 else None for n in shape)
    lengths, type_ = ir.Pack(Tuple((INT,) * len(shape)), shape), Array(dtype, known)
    return scope.apply(p.NEW_ARRAY, lengths, scope.constant(dtype), gives=type_)


def dimensions(type_: Type) -> int:
    if isinstance(type_, Array):
        return len(type_.shape)
    items = (type_.item,) if isinstance(type_, Span | Collection) else items_of(type_)
    return 0 if items is None else 1 + max(map(dimensions, items), default=0)


@for_each_type
def store(scope: Scope, target: ir.Expr, value: ir.Expr) -> None:
    """Write a value to a view that is changeable. One number fills it all."""
    type_, part = type_of(target), _as_part(target)
    if not type_.writable:
        scope.refuse("this array is a constant or a field's copy, so it is read-only")
    for owner, field in type_.holders:
        scope.function.fields.update([field] * isinstance(owner, Row))
        scope.function.writes.update([owner.kind] * isinstance(owner, Row))
    value = value if value.type is NONE else scope.required(value)
    if any(isinstance(h.owner, Row) and h.owner.may_be_scenery for h in type_.holders):
        scope.apply(p.ROW_WRITABLE if part.field else p.ARRAY_WRITABLE, part.base)
    kinds = {h.owner.kind for h in type_.holders if isinstance(h.owner, Row)}
    if kinds & scope.function.journalled:
        scope.apply(p.NOTE_ROW_WRITE if part.field else p.NOTE_ARRAY_WRITE, part.base)
    source = value.type
    if isinstance(source, Array) and is_small(source.shape):
        value = by_value(scope, value)
    elif isinstance(source, Array) and source.dtype == type_.dtype:
        overlap = source.holders & type_.holders or not (source.holders or type_.holders)
        value = scope.call(library.copy, value) if overlap and source.writable else value
    whole = is_small(type_.shape) or (
        isinstance(source, Vector) and type_.shape == (source.length,)
    )
    if not type_.shape or (whole and (is_number(value.type) or items_of(value.type) is not None)):
        _store_each(scope, part, value)
    elif is_number(value.type) or 0 < dimensions(value.type) <= len(type_.shape):
        scope.call(library.assign, target, value)
    else:
        _refuse_shape(scope, type_, value)


def _limits(type_: Array) -> Limits:
    """As for columns, only a constructor holds a value to the range that a field declares."""
    holder, kind = next(iter(type_.holders)) if len(type_.holders) == 1 else None, type_.dtype.kind
    label = holder.field.label if holder else f"an array of {type_.dtype}"
    if holder and isinstance(holder.owner, Copy) and holder.field.within:
        return Limits(label, *holder.field.within)
    if kind == "f":
        return Limits(label, -math.inf, math.inf)
    if kind == "b":
        return Limits(label, 0, 1)
    return Limits(label, np.iinfo(type_.dtype).min, np.iinfo(type_.dtype).max)


def _refuse_shape(scope: Scope, type_: Array, value: ir.Expr) -> None:
    wanted = f"numbers in the shape {type_.shape}" if type_.shape else "one number"
    scope.refuse(f"{_limits(type_).label} takes {wanted}, not {value.type}")


@for_each_type
def _store_each(scope: Scope, part: ir.Part, value: ir.Expr) -> None:
    type_, items = type_of(part), items_of(value.type)
    if not (is_number(value.type) or (items is not None and type_.shape[:1] == (len(items),))):
        _refuse_shape(scope, type_, value)
    copied, limits = value_type(type_.dtype, type_.shape), _limits(type_)
    if isinstance(copied, Vector) and (limits.low, limits.high) == (-math.inf, math.inf):
        scope.emit(ir.Store, part, scope.convert(value, copied))
    elif isinstance(copied, Vector | Tuple):
        count = type_.shape[0] or 0
        for n, each in enumerate(scope.items(value) if items is not None else [value] * count):
            _store_each(scope, row(part, scope.constant(n)), by_value(scope, scope.required(each)))
    else:
        scope.emit(ir.Store, part, _fitted(scope, value, copied, limits))


def _fitted(scope: Scope, value: ir.Expr, stored: Type, limits: Limits) -> ir.Expr:
    if value.type is FLOAT and stored is not FLOAT:
        scope.refuse(f"{limits.label} holds whole numbers; use int(), round() or //")
    low, high = limits.low, limits.high
    as_ = FLOAT if stored is FLOAT else BIG if value.type is BIG else INT
    least, most = {BOOL: (0, 1), BIG: (-math.inf, math.inf)}.get(value.type, (-(2**63), 2**63 - 1))  # type: ignore[call-overload]
    if as_ is FLOAT:
        least, most = -math.inf, math.inf
    else:
        low, high = math.ceil(low), min(math.floor(high), most)
    value = scope.convert(value, as_)
    if low > least or high < most:
        scope.apply(p.FIT[as_], value, *map(scope.constant, (low, high)), scope.note(limits))
    return value
