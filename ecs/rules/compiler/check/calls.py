"""Calls of Python functions, of natives, and of the classes that a rule can make values of."""

import ast
import dataclasses
import inspect
from collections.abc import Sequence
from functools import partial
from inspect import Parameter, Signature
from types import FunctionType
from typing import Any, NamedTuple, Self, get_args, get_origin, get_type_hints

import numpy as np

from ecs.rules.compiler import ir
from ecs.rules.compiler.check.hints import conform
from ecs.rules.compiler.check.scope import Scope, constant, converted
from ecs.rules.native import Native, substitute_for
from ecs.rules.runtime import call_native
from ecs.rules.types import (
    BOOL,
    FLOAT,
    NONE,
    NUMBERS,
    Copy,
    List,
    Optional,
    Static,
    Tuple,
    Type,
    array_type,
    items_of,
    names_of,
)
from ecs.rules.values import construct
from ecs.schema.component import Kind, fields_of
from ecs.schema.event import Event
from ecs.schema.fields import Field

_LONGEST_COPIED = 8
"""A constant tuple with more items is compiled into the function that it is passed to."""


class Argument(NamedTuple):
    name: str
    slot: int
    value: ir.Expr


def bind(
    scope: Scope, node: ast.expr, name: str, signature: Signature, receiver: ir.Expr | None = None
) -> list[Argument]:
    """Check a call's arguments. They are returned in the order in which Python works them out."""
    positional, named = [receiver] if receiver else [], {}
    if isinstance(node, ast.Call):
        positional += scope.arguments(node.args)
        for each in node.keywords:
            if each.arg is None:
                scope.refuse(node, "** cannot spread arguments out here; name each one")
            named[each.arg] = scope.expression(each.value)
    parameters = signature.parameters
    if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters.values()):
        scope.refuse(node, f"{name} takes *args or **kwargs, so a rule cannot call it")
    try:
        signature.bind(*positional, **named)
    except TypeError as error:
        scope.refuse(node, f"{name}(): {error}")
    values = dict(zip(parameters, positional, strict=False)) | named
    values |= {n: constant(p.default) for n, p in parameters.items() if n not in values}
    return [Argument(n, list(parameters).index(n), value) for n, value in values.items()]


def call_function(
    scope: Scope, node: ast.expr, callee: FunctionType | Native, receiver: ir.Expr | None = None
) -> ir.Expr:
    callee = substitute_for(callee)
    function = callee.declaration if isinstance(callee, Native) else callee
    assert function
    name, signature = function.__name__, inspect.signature(function, follow_wrapped=False)
    names = [*signature.parameters, "return"][receiver is not None :]
    if not all(each in function.__annotations__ for each in names):
        scope.refuse(
            node, f"a rule can call {name} only if its parameters and result are annotated"
        )
    try:
        hints = get_type_hints(function)
    except NameError as error:
        scope.refuse(node, f"in the annotations of {name}, {error}")
    arguments = [
        Argument(n, slot, scope.conformed(node, value, hints.get(n, Any), f"{n} of {name}"))
        for n, slot, value in bind(scope, node, name, signature, receiver)
    ]
    values, slots = [each.value for each in arguments], [each.slot for each in arguments]
    in_order = sorted(arguments, key=lambda each: each.slot)
    if isinstance(callee, Native):
        types = [each.value.type for each in in_order]
        result = _native_result(hints["return"], types)
        scope.function.reads |= callee.reads
        scope.function.writes |= callee.writes
        call = partial(_call_declared, callee, signature, types, result)
        scope.notes.callees[node] = ir.Callee(call, receiver is not None)
        return ir.NativeCall(result, values, slots, callee)
    checked = scope.specialise(node, callee, {n: _passed(value) for n, _, value in in_order})
    scope.notes.callees[node] = ir.Callee(checked, receiver is not None)
    return ir.Call(checked.result, values, slots, checked)


def _passed(value: ir.Expr) -> Type:
    """Tuning and tables are not copied at each call: the callee is specialised for them."""
    source = value.value if isinstance(value, ir.Convert) else value
    if isinstance(source, ir.Constant) and isinstance(source.type, Tuple):
        large = source.type.cls or len(source.type.items) > _LONGEST_COPIED
        return Static(source.value) if large else value.type
    return value.type


def _native_result(hint: Any, types: Sequence[Type]) -> Type:
    if hint is Self:
        return types[0]
    if get_origin(hint) is Sequence:
        return List(Copy(get_args(hint)[0]))
    return next(each for each in (NONE, *NUMBERS) if conform(each, hint) is each)


def _call_declared(
    native: Native,
    signature: Signature,
    types: list[Type],
    result: Type,
    /,
    *args: Any,
    **named: Any,
) -> Any:
    bound = signature.bind(*args, **named)
    bound.apply_defaults()
    return call_native(native, list(zip(bound.arguments.values(), types, strict=True)), result)


def make_record(scope: Scope, node: ast.Call, cls: type) -> ir.Expr:
    """Check the constructor of a named tuple or a frozen dataclass."""
    signature, hints = inspect.signature(cls), get_type_hints(cls)
    custom = hasattr(cls, "__post_init__") or tuple(signature.parameters) != names_of(cls)
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    if custom or any(field.default_factory is not dataclasses.MISSING for field in fields):
        scope.refuse(
            node, f"a rule can make a {cls.__name__} only if that just stores its arguments"
        )
    arguments = bind(scope, node, cls.__name__, signature)
    values = [
        scope.conformed(node, value, hints.get(name, Any), f"{cls.__name__}.{name}")
        for name, _, value in arguments
    ]
    slots = [each.slot for each in arguments]
    type_ = Tuple(tuple(values[slots.index(slot)].type for slot in range(len(slots))), cls)
    scope.notes.callees[node], scope.notes.converted[node] = ir.Callee(cls), type_
    return ir.Pack(type_, values, slots)


def make_component(scope: Scope, node: ast.Call, kind: Kind) -> ir.Expr:
    fields = fields_of(kind)
    for each in node.keywords:
        if each.arg == "match" and issubclass(kind, Event):
            scope.refuse(node, "an event happens in the match that emits it; leave match= out")
        if each.arg and each.arg not in fields:
            known = ", ".join(fields) or "none"
            scope.refuse(node, f"{kind.__name__} has no field {each.arg!r}; it has: {known}")
    parameters = [
        Parameter(n, Parameter.KEYWORD_ONLY, default=f.default) for n, f in fields.items()
    ]
    arguments = bind(scope, node, kind.__name__, Signature(parameters))
    values = [fitted(scope, node, value, fields[name]) for name, _, value in arguments]
    scope.notes.callees[node] = ir.Callee(partial(construct, kind))
    return ir.Pack(Copy(kind), values, [each.slot for each in arguments])


def fitted(scope: Scope, node: ast.expr, value: ir.Expr, field: Field, depth: int = 0) -> ir.Expr:
    """Return a value for a field, or for its part `depth` indices down. A number fills it all."""

    def fits(type_: Type, shape: tuple[int, ...]) -> bool:
        if type_ is FLOAT and field.limits:
            scope.refuse(node, f"{field.label} holds whole numbers; use int(), round() or //")
        items = items_of(type_)
        if items is None:
            return type_ in NUMBERS
        return shape[:1] == (len(items),) and all(fits(each, shape[1:]) for each in set(items))

    value, shape = scope.items_required(scope.required(value)), field.shape[depth:]
    if isinstance(value.type, Optional):  # It was unpacked, and storing None fails by itself.
        value = converted(value, value.type.value)
    if not fits(value.type, shape):
        wanted = f"numbers in the shape {shape}" if shape else "one number"
        scope.refuse(node, f"{field.label} takes {wanted}, not {value.type}")
    # An integer is stored in a bool only once it is known to be 0 or 1.
    dtype = field.dtype if field.dtype.kind != "b" or _all_bool(value.type) else np.dtype(int)
    return converted(value, array_type(dtype, shape))


def _all_bool(type_: Type) -> bool:
    items = items_of(type_)
    return type_ is BOOL if items is None else all(map(_all_bool, set(items)))
