"""The C names and declarations of a program's types."""

import re
from typing import Any

import numpy as np

from ecs.rules.compiler import ir
from ecs.rules.types.definitions import (
    BIG,
    BOOL,
    ENTRY,
    FLOAT,
    INT,
    MATCH,
    MIXED,
    NEVER,
    NONE,
    STR,
    Among,
    Array,
    Copy,
    Flags,
    Generator,
    Optional,
    Row,
    Span,
    Static,
    Struct,
    Type,
    Vector,
)
from ecs.rules.types.traits import class_of, names_of
from ecs.rules.types.unification import Collection
from ecs.schema.component import Kind, fields_of, offset_of
from ecs.schema.fields import Field

NOTHING = "char"
"""The C type of values that need no room: None, the match, and what is known when compiling."""

_NAMES: dict[object, str] = {
    BOOL: "bool", FLOAT: "double", BIG: "rule_big", MIXED: "rule_mixed",
    **dict.fromkeys((INT, ENTRY, Flags, Among), "int64_t"),
    **dict.fromkeys((STR, Span), "rule_list"),
    **dict.fromkeys((NONE, MATCH, NEVER, Static), NOTHING),
}  # fmt: skip
_KEYWORDS = """
    alignas alignof asm assert auto bool case char const constexpr default do double enum errno
    extern false float goto inline int long nullptr register restrict short signed sizeof static
    static_assert struct switch thread_local true typedef typeof typeof_unqual union unsigned void
    volatile math_errhandling noreturn fabs run result frame resume_at
"""
_RESERVED = re.compile(rf"({'|'.join(_KEYWORDS.split())}|(rule|v)_.*|.*_(t|fn)|(t|vec|pad)\d+)$")


def identifier(name: str) -> str:
    """Return a Python name as it is, unless C or the code around it could mean something by it."""
    if re.fullmatch(r"[a-z][a-z0-9_]*", name) and not _RESERVED.match(name):
        return name
    return "v_" + re.sub(r"[^A-Za-z0-9]", lambda found: f"_{ord(found[0]):x}_", name)


def storage_type(dtype: np.dtype[Any]) -> str:
    """Return the C type of one number of a field or an array."""
    bits = 8 * dtype.itemsize
    if dtype.kind == "f":
        return "float" if bits == 32 else "double"
    return f"{'int' if dtype.kind == 'i' else 'uint'}{bits}_t"


def holds_vectors(field: Field) -> bool:
    return bool(field.shape) and field.dtype == np.float32


class Declarations:
    """Gives out names, and collects what declares them in an order that C accepts."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[object, str] = {}
        self._taken: set[str] = set()

    def unique(self, wanted: str, suffix: str) -> str:
        stem = re.sub(r"\W+", "_", wanted, flags=re.ASCII).strip("_0123456789") or "unnamed"
        if re.match(r"(u?int\d*|size|wchar|ptrdiff|float|double|max_align|rule)(_|$)", stem):
            stem = f"the_{stem}"
        name, count = f"{stem}_{suffix}", 1
        while name in self._taken:
            count += 1
            name = f"{stem}{count}_{suffix}"
        self._taken.add(name)
        return name

    def declare(self, stem: str, suffix: str, *pieces: str) -> str:
        """Declare a new name, which goes between the pieces; or return that of an equal one."""
        if (stem, *pieces) not in self._names:
            name = self._names[stem, *pieces] = self.unique(stem, suffix)
            self.lines.append(name.join(pieces))
        return self._names[stem, *pieces]

    def name(self, type_: Type) -> str:
        if type_ not in self._names:
            self._names[type_] = _NAMES.get(type_) or _NAMES.get(type(type_)) or self._make(type_)
        return self._names[type_]

    def variable(self, type_: Type, name: str) -> str:
        pointer = isinstance(type_, Row | Collection | Generator)
        return f"{self.name(type_)}{'' if pointer else ' '}{name}"

    def frame(self, function: ir.Function) -> str:
        """Return the struct in which a generator keeps its variables."""
        if function not in self._names:
            name = self._names[function] = self.unique(f"{function.source.name}_frame", "t")
            self.lines.append(f"typedef struct {name} {name};")
        return self._names[function]

    def _make(self, type_: Type) -> str:
        match type_:
            case Vector(length):
                self.lines.append(f"RULE_VECTOR({length})")
                return f"vec{length}"
            case Struct(()):
                return NOTHING
            case Struct(items) if self.is_array(type_):
                return self._struct("tuple", [self.variable(items[0], f"e[{len(items)}]")])
            case Struct(items):
                members = [self.variable(t, self.member(type_, n)) for n, t in enumerate(items)]
                return self._struct(getattr(class_of(type_), "__name__", "tuple"), members)
            case Optional(value):
                return self._struct("optional", ["bool some", self.variable(value, "value")])
            case Row(kind):
                return f"{self.name(Copy(kind))} *"
            case Copy(kind):
                return self._component(kind)
            case Collection():
                return "rule_dict *" if type_.hashed else "rule_sequence *"
            case Array(dtype, shape):
                return self.declare(
                    "array", "t", "RULE_ARRAY(", f", {storage_type(dtype)}, {len(shape)})"
                )
            case Generator(function):
                return f"{self.frame(function)} *"
        raise ir.unknown(type_)

    def is_array(self, type_: Struct | Vector) -> bool:
        if isinstance(type_, Vector):
            return True
        return not class_of(type_) and len({self.name(each) for each in type_.items}) == 1

    def member(self, type_: Struct | Vector, index: int) -> str:
        if self.is_array(type_):
            return f"e[{index}]"
        names = names_of(class_of(type_))
        return identifier(names[index]) if names else f"e{index}"

    def braces(self, type_: Struct | Vector, items: list[str]) -> str:
        listed = ", ".join(items)
        return f"{{{{{listed}}}}}" if self.is_array(type_) else f"{{{listed}}}"

    def _struct(self, stem: str, members: list[str]) -> str:
        return self.declare(stem, "t", f"typedef struct {{ {'; '.join(members)}; }} ", ";")

    def _component(self, kind: Kind) -> str:
        """Padding is named, so that a value that starts as {0} has the same bytes as numpy's."""
        members, end = [], 0
        for name, field in fields_of(kind).items():
            dtype, offset = kind.dtype[name], offset_of(kind, name)
            members += [f"char pad{end}[{offset - end}]"] * (offset > end)
            vectors = holds_vectors(field)
            base = self.name(Vector(field.shape[-1])) if vectors else storage_type(field.dtype)
            lengths = "".join(f"[{n}]" for n in field.shape[: len(field.shape) - vectors])
            members.append(f"{base} {identifier(name)}{lengths}")
            end = offset + dtype.itemsize
        size = max(kind.dtype.itemsize, 1)
        members += [f"char pad{end}[{size - end}]"] * (size > end)
        name = self._struct(kind.__name__, members)
        self.lines.append(f'_Static_assert(sizeof({name}) == {size}, "as in numpy");')
        return name
