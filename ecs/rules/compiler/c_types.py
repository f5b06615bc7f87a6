"""The C names and declarations of a program's types and constants."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs.rules.types import (
    BOOL,
    FLOAT,
    INT,
    Copy,
    List,
    Member,
    Optional,
    Row,
    Tuple,
    Type,
    Vector,
    names_of,
)
from ecs.rules.values import bytes_of
from ecs.schema.component import Kind, fields_of, offset_of
from ecs.schema.fields import Field

NOTHING = "char"
"""The C type of values that need no room: None, the match, and what is known when compiling."""

_KEYWORDS = """
    alignas alignof asm auto bool case char const constexpr default do double enum extern false
    float goto inline int long nullptr register restrict short signed sizeof static static_assert
    struct switch thread_local true typedef typeof typeof_unqual union unsigned void volatile
    math_errhandling noreturn run result
"""
_RESERVED = re.compile(rf"({'|'.join(_KEYWORDS.split())}|(rule|v)_.*|.*_(t|fn|in)|(t|vec|pad)\d+)$")


def identifier(name: str) -> str:
    """Return a Python name as it is, unless C or the code around it could mean something by it."""
    if re.fullmatch(r"[a-z][a-z0-9_]*", name) and not _RESERVED.match(name):
        return name
    return "v_" + re.sub(r"[^A-Za-z0-9]", lambda found: f"_{ord(found[0]):x}_", name)


def storage_type(field: Field) -> str:
    """Return the C type of one of a field's numbers."""
    kind, bits = field.dtype.kind, 8 * field.dtype.itemsize
    if kind == "f":
        return "float" if bits == 32 else "double"
    return f"{'int' if kind == 'i' else 'uint'}{bits}_t"


def holds_vectors(field: Field) -> bool:
    return bool(field.shape) and field.dtype == np.float32


def number(value: float, *, single: bool = False) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        text = "INT64_MIN" if value == -(2**63) else str(value)
    elif math.isfinite(value):
        text = f"{float(f'{value:.9g}')!r}f" if single else repr(value)
    else:
        name = "NAN" if math.isnan(value) else "-INFINITY" if value < 0 else "INFINITY"
        text = name if single else f"(double){name}"
    return f"({text})" if text[0] in "-(" else text


class Declarations:
    """Gives out names, and collects what declares them in an order that C accepts."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[object, str] = {}
        self._taken: set[str] = set()

    def unique(self, wanted: str, suffix: str) -> str:
        stem = re.sub(r"\W+", "_", wanted, flags=re.ASCII).strip("_0123456789") or "unnamed"
        name, count = f"{stem}_{suffix}", 1
        while name in self._taken or re.match(
            r"(u?int|size|wchar|ptrdiff|float|double|max_align|rule)_", name
        ):
            count += 1
            name = f"{stem}{count}_{suffix}" if name in self._taken else f"the_{name}"
        self._taken.add(name)
        return name

    def name(self, type_: Type) -> str:
        if type_ not in self._names:
            self._names[type_] = self._declare(type_)
        return self._names[type_]

    def variable(self, type_: Type, name: str) -> str:
        text = self.name(type_)
        return text + name if text.endswith("*") else f"{text} {name}"

    def _declare(self, type_: Type) -> str:
        match type_:
            case Vector(length):
                self.lines.append(f"RULE_VECTOR({length})")
                return f"vec{length}"
            case Tuple(items, cls) if items:
                if self.is_array(type_):
                    return self._struct("tuple", [self.variable(items[0], f"e[{len(items)}]")])
                members = [self.variable(t, self.member(type_, n)) for n, t in enumerate(items)]
                return self._struct(cls.__name__ if cls else "tuple", members)
            case Optional(value):
                return self._struct("optional", ["bool some", self.variable(value, "value")])
            case Row(kind):
                return f"{self.name(Copy(kind))} *"
            case Copy(kind):
                return self._component(kind)
            case List():
                return "rule_list"
            case Member():
                return "int64_t"
        return {BOOL: "bool", INT: "int64_t", FLOAT: "double"}.get(type_, NOTHING)  # type: ignore[call-overload, no-any-return]

    def is_array(self, type_: Tuple | Vector) -> bool:
        if isinstance(type_, Vector):
            return True
        return not type_.cls and len({self.name(each) for each in dict.fromkeys(type_.items)}) == 1

    def member(self, type_: Tuple | Vector, index: int) -> str:
        if self.is_array(type_):
            return f"e[{index}]"
        assert isinstance(type_, Tuple)
        return identifier(names_of(type_.cls)[index]) if type_.cls else f"e{index}"

    def braces(self, type_: Tuple | Vector, items: list[str]) -> str:
        listed = ", ".join(items)
        return f"{{{{{listed}}}}}" if self.is_array(type_) else f"{{{listed or 0}}}"

    def _struct(self, stem: str, members: list[str]) -> str:
        key = (stem, *members)
        if key not in self._names:
            name = self._names[key] = self.unique(stem, "t")
            self.lines.append(f"typedef struct {{ {'; '.join(members)}; }} {name};")
        return self._names[key]

    def _component(self, kind: Kind) -> str:
        """Padding is named, so that a value that starts as {0} has the same bytes as numpy's."""
        members, end = [], 0
        for name, field in fields_of(kind).items():
            dtype, offset = kind.dtype[name], offset_of(kind, name)
            members += [f"char pad{end}[{offset - end}]"] * (offset > end)
            vectors = holds_vectors(field)
            base = self.name(Vector(field.shape[-1])) if vectors else storage_type(field)
            lengths = "".join(f"[{n}]" for n in field.shape[: len(field.shape) - vectors])
            members.append(f"{base} {identifier(name)}{lengths}")
            end = offset + dtype.itemsize
        size = max(kind.dtype.itemsize, 1)
        members += [f"char pad{end}[{size - end}]"] * (size > end)
        name = self._struct(kind.__name__, members)
        self.lines.append(f'_Static_assert(sizeof({name}) == {size}, "as in numpy");')
        return name

    def constant(self, value: Any, type_: Type) -> str:
        """Return an expression for a value that `values.convert` has given its type."""
        text = self._initializer(value, type_)
        if not text.startswith("{"):
            return text
        name = self.name(type_)
        if len(text) < 50 and not isinstance(type_, Copy):
            return f"({name}){text}"
        if (name, text) not in self._names:
            label = self._names[name, text] = self.unique("CONSTANT", "C")
            self.lines.append(f"static const {name} {label} = {text};")
        return self._names[name, text]

    def _initializer(self, value: Any, type_: Type) -> str:
        match type_:
            case Vector():
                return self.braces(type_, [number(each, single=True) for each in value])
            case Tuple(types, cls) if types:
                items = [getattr(value, name) for name in names_of(cls)] if cls else value
                return self.braces(type_, list(map(self._initializer, items, types)))
            case Optional(inner):
                return "{0}" if value is None else f"{{true, {self._initializer(value, inner)}}}"
            case Copy(kind):
                return f"{{{', '.join(_designated(kind, bytes_of(value))) or 0}}}"
            case Member(cls):
                return str(list(cls.__members__.values()).index(value))
        return number(value) if type_ in (BOOL, INT, FLOAT) else "0"


def _designated(kind: Kind, data: bytes) -> Iterator[str]:
    for name, field in fields_of(kind).items():
        values = np.frombuffer(data, kind.dtype)[name][0]
        for index in np.ndindex(field.shape):
            if any(values[index].tobytes()):
                parts = [f"[{each}]" for each in index]
                parts[-1:] = [f".e{parts[-1]}"] if holds_vectors(field) else parts[-1:]
                text = number(values[index].item(), single=field.dtype == np.float32)
                suffix = "u" * (field.dtype.kind == "u")
                yield f".{identifier(name)}{''.join(parts)} = {text}{suffix}"
