"""Writes expressions as C.

Whatever can fail or has an effect becomes a statement of its own, in Python's order of evaluation.
What is left is returned as text that has neither, and that its user may place anywhere.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ecs.rules.compiler import ir
from ecs.rules.compiler.c_types import NOTHING, Declarations, identifier, number, storage_type
from ecs.rules.compiler.check.scope import constant, converted, item
from ecs.rules.compiler.source import UNKNOWN
from ecs.rules.faults import Fault, Site
from ecs.rules.native import Links
from ecs.rules.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NUMBERS,
    Copy,
    Limits,
    List,
    Optional,
    Row,
    Static,
    Tuple,
    Type,
    Vector,
    array_type,
    items_of,
    limits_of,
)
from ecs.rules.values import convert
from ecs.schema.component import fields_of
from ecs.schema.fields import Field

_SIMPLE = re.compile(r"[\w.]+|\(-[\w.]+\)")


class Unit(ABC):
    """What the functions of one C file share."""

    types: Declarations

    @abstractmethod
    def site(self, site: Site) -> int: ...

    @abstractmethod
    def limits(self, limits: Limits) -> int: ...

    @abstractmethod
    def link(self, links: Links) -> str:
        """Return an expression for the first of some links, which lie side by side."""

    @abstractmethod
    def place(self, links: Links) -> int:
        """Return the number of the first of some links, without indexing them for the step."""

    @abstractmethod
    def function(self, function: ir.Function) -> str:
        """Write a function if that has not been done, and return its name."""


@dataclass(eq=False)
class Text(ir.Expr):
    """A value that has been written already."""

    code: str


def bare(code: str) -> str:
    """Drop parentheses around a whole expression."""
    depth = 0
    for character in code[:-1]:
        depth += (character == "(") - (character == ")")
        if not depth:
            return code
    return code[1:-1] if code.startswith("(") else code


def known(value: ir.Expr) -> Any:
    """Return what an expression comes to, if it is made of constants alone; or UNKNOWN."""
    inner = UNKNOWN
    if isinstance(value, ir.Constant):
        inner = value.value
    elif isinstance(value, ir.Convert):
        inner = known(value.value)
    elif isinstance(value, ir.Item) and value.safe and isinstance(value.index, ir.Constant):
        whole = known(value.value)
        inner = whole[value.index.value] if isinstance(whole, tuple) else UNKNOWN
    try:
        return inner if inner is UNKNOWN else convert(inner, value.type)
    except Fault:
        return UNKNOWN


class ExpressionWriter:
    def __init__(self, unit: Unit, site: Site) -> None:
        self.unit, self.types, self.at = unit, unit.types, site
        self.lines: list[str] = []
        self.read: set[str] = set()
        """The Python variables whose values are used."""
        self.kept: dict[str, str] = {}
        """The C of the checker's temporaries, each of which is set once."""
        self._count = self._writes = 0

    def fresh(self) -> str:
        self._count += 1
        return f"t{self._count}"

    def check(self, call: str) -> None:
        subject = self.local(self.at.subject) if self.at.subject else "NULL"
        self.lines.append(f"CHECK({self.unit.site(self.at)}, {subject}, {call});")

    def local(self, name: str) -> str:
        self.read.add(name)
        return identifier(name)

    def copy(self, code: str, type_: Type) -> str:
        if re.fullmatch(r"t\d+", code) or self.types.name(type_) == NOTHING:
            return code
        name = self.fresh()
        self.lines.append(f"{self.types.variable(type_, name)} = {bare(code)};")
        return name

    def simple(self, code: str, type_: Type) -> str:
        """Return text that costs nothing to repeat."""
        return code if _SIMPLE.fullmatch(code) else self.copy(code, type_)

    def settled(self, value: ir.Expr) -> ir.Expr:
        """Work a value out, so that it can be used several times."""
        if known(value) is not UNKNOWN:
            return value
        return Text(value.type, self.simple(self.code(value), value.type))

    def nested(self, write: Callable[[], str]) -> tuple[list[str], str]:
        """Return, indented, the statements that writing something takes, and its text."""
        outer, self.lines = self.lines, []
        code = write()
        inner, self.lines = self.lines, outer
        return [f"    {line}" for line in inner], code

    def operands(self, values: Sequence[ir.Expr]) -> list[str]:
        """Write values in order. One that a later call could change is copied before that call."""
        written = [(self.code(value), len(self.lines), self._writes) for value in values]
        codes = []
        for value, (code, place, writes) in reversed(list(zip(values, written, strict=True))):
            if writes != self._writes and "->" in code:
                name = self.fresh()
                self.lines.insert(place, f"{self.types.variable(value.type, name)} = {bare(code)};")
                code = name
            codes.append(code)
        return codes[::-1]

    def _in_slots(self, values: Sequence[ir.Expr], slots: Sequence[int] | None) -> list[Text]:
        texts = list(map(Text, (each.type for each in values), self.operands(values)))
        return [texts[slots.index(n)] for n in range(len(texts))] if slots else texts

    def _checked_call(self, function: str, arguments: list[str], result: Type) -> str:
        name = "0"
        if self.types.name(result) != NOTHING:
            name = self.fresh()
            self.lines.append(f"{self.types.variable(result, name)};")
            arguments = [*arguments, f"&{name}"]
        self.check(f"{function}({', '.join(map(bare, arguments))})")
        return name

    def code(self, value: ir.Expr) -> str:
        if (fixed := known(value)) is not UNKNOWN:
            return self.types.constant(fixed, value.type)
        match value:
            case Text(code=code):
                return code
            case ir.Local(type_, name):
                if self.types.name(type_) == NOTHING:
                    return "0"
                return self.local(name) if name.isidentifier() else self.kept[name]
            case ir.Save(type_, name, inner):
                self.kept[name] = self.copy(self.code(inner), type_)
                return self.kept[name]
        write: Callable[[ir.Expr], str] = getattr(self, f"_{type(value).__name__.lower()}")
        return write(value)

    def _convert(self, value: ir.Convert) -> str:
        source, target = value.value, value.type
        name = self.types.name(target)
        if isinstance(source.type, Optional):
            return self._convert_optional(
                self.simple(self.code(source), source.type), source.type, target
            )
        if name == self.types.name(source.type):
            return self.code(source)
        if isinstance(target, Optional):
            if source.type is NONE:
                self.code(source)
                return f"({name}){{0}}"
            return f"({name}){{true, {bare(self.code(converted(source, target.value)))}}}"
        if target in NUMBERS:
            return f"({name}){self.code(source)}"
        assert isinstance(target, Tuple | Vector)
        if source.type in NUMBERS and isinstance(target, Vector):
            return f"rule_{name}_of({bare(self.code(converted(source, FLOAT)))})"
        types = target.items if isinstance(target, Tuple) else (FLOAT,) * target.length
        if isinstance(source, ir.Pack):
            parts = [
                converted(each, types[n]) for each, n in zip(source.args, source.slots, strict=True)
            ]
            return self._pack(ir.Pack(target, parts, source.slots))
        parts = list(map(converted, self._items(self.settled(source), len(types)), types))
        return self._pack(ir.Pack(target, parts, range(len(parts))))

    def _convert_optional(self, code: str, source: Optional, target: Type) -> str:
        inner = converted(Text(source.value, f"{code}.value"), target)
        if not isinstance(target, Optional):
            self.check(f"rule_require({code}.some, RULE_NONE)")
            return self.code(inner)
        if self.types.name(source) == self.types.name(target):
            return code
        none = converted(constant(None), target)
        return self._choice(ir.Choice(target, Text(BOOL, f"{code}.some"), inner, none))

    def _items(self, whole: ir.Expr, count: int = 0) -> list[ir.Expr]:
        """Return the items of a settled value. One number stands for `count` of them."""
        types = whole.type.items if isinstance(whole.type, Tuple) else items_of(whole.type)
        return [item(whole, types, n) for n in range(len(types))] if types else [whole] * count

    def _operation(self, value: ir.Operation) -> str:
        name = value.name
        if name in ("truth", "length", "both_none", "in"):
            settled = self._in_slots(value.args, None)
            return getattr(self, f"_{name}")(*map(self.settled, settled))  # type: ignore[no-any-return]
        codes = [each.code for each in self._in_slots(value.args, value.slots)]
        if not name[0].isalpha():
            if name == "~":
                return f"(~(int64_t){codes[0]})"
            return f"({name}{codes[0]})" if len(codes) == 1 else f"({codes[0]} {name} {codes[1]})"
        if value.links is not None:
            codes = ["run", *([self.unit.link(value.links)] if value.links else []), *codes]
        if value.fails:
            return self._checked_call(f"rule_{name}", codes, value.type)
        return f"rule_{name}({', '.join(map(bare, codes))})"

    def _truth(self, value: Text) -> str:
        match value.type:
            case Optional(inner):
                holds = self._truth(Text(inner, f"{value.code}.value"))
                return (
                    f"({value.code}.some && {holds})" if holds != "true" else f"{value.code}.some"
                )
            case List():
                return f"({value.code}.count != 0)"
        if value.type in NUMBERS:
            return value.code if value.type is BOOL else f"({value.code} != 0)"
        return number(value.type not in (NONE, Tuple(())))

    def _length(self, value: Text) -> str:
        types = items_of(value.type)
        return f"{value.code}.count" if types is None else str(len(types))

    def _both_none(self, *values: Text) -> str:
        if not all(each.type is NONE or isinstance(each.type, Optional) for each in values):
            return "false"
        tests = [f"!{each.code}.some" for each in values if each.type is not NONE]
        return f"({' && '.join(tests) or 'true'})"

    def _in(self, wanted: Text, among: Text) -> str:
        codes = [self.code(converted(each, wanted.type)) for each in self._items(among)]
        return f"({' || '.join(f'{wanted.code} == {each}' for each in codes)})"

    def _logic(self, value: ir.Logic) -> str:
        first, *rest = value.values
        others = rest[0] if len(rest) == 1 else ir.Logic(BOOL, value.conjunction, rest)
        code = self.code(first)
        lines, second = self.nested(lambda: self.code(others))
        if not lines:
            second = second if len(rest) == 1 or not second.startswith("(") else bare(second)
            return f"({code} {'&&' if value.conjunction else '||'} {second})"
        name = self.fresh()
        self.lines += [
            f"bool {name} = {bare(code)};",
            f"if ({'' if value.conjunction else '!'}{name}) {{",
        ]
        self.lines += [*lines, f"    {name} = {bare(second)};", "}"]
        return name

    def _choice(self, value: ir.Choice) -> str:
        test = self.code(value.test)
        first, yes = self.nested(lambda: self.code(value.yes))
        second, no = self.nested(lambda: self.code(value.no))
        if not first and not second:
            return f"({test} ? {yes} : {no})"
        name = self.fresh()
        self.lines += [f"{self.types.variable(value.type, name)};", f"if ({bare(test)}) {{"]
        self.lines += [*first, f"    {name} = {bare(yes)};", "} else {"]
        self.lines += [*second, f"    {name} = {bare(no)};", "}"]
        return name

    def _index(self, index: ir.Expr, code: str, length: str) -> str:
        fixed = known(index)
        if fixed is not UNKNOWN and length.isdigit() and -int(length) <= fixed < int(length):
            return str(fixed % int(length))
        return self._checked_call("rule_index", ["run", code, length], INT)

    def _item(self, value: ir.Item) -> str:
        (whole, index), type_ = self.operands([value.value, value.index]), value.value.type
        if isinstance(type_, List):
            whole = self.simple(whole, type_)
            index = index if value.safe else self._index(value.index, index, f"{whole}.count")
            return f"((const {self.types.name(value.type)} *){whole}.items)[{bare(index)}]"
        assert isinstance(type_, Tuple | Vector)
        if value.safe and isinstance(value.index, ir.Constant):
            member = self.types.member(type_, value.index.value)
        else:
            length = str(len(items_of(type_) or ()))
            member = f"e[{bare(index) if value.safe else self._index(value.index, index, length)}]"
        return f"(double){whole}.{member}" if isinstance(type_, Vector) else f"{whole}.{member}"

    def place(self, load: ir.Load, owner: str, indices: list[str]) -> str:
        """Return the lvalue of a field, or of a part of it."""
        path = owner + ("->" if isinstance(load.owner.type, Row) else ".")
        path += identifier(load.field.name)
        for depth, (index, code) in enumerate(zip(load.indices, indices, strict=True)):
            shape = load.field.shape[depth:]
            in_vector = isinstance(array_type(load.field.dtype, shape), Vector)
            path += f"{'.e' * in_vector}[{self._index(index, code, str(shape[0]))}]"
        return path

    def _load(self, value: ir.Load) -> str:
        owner, *indices = self.operands([value.owner, *value.indices])
        return self._read(self.place(value, owner, indices), value.type, value.field)

    def _read(self, path: str, type_: Type, field: Field) -> str:
        name, stored = self.types.name(type_), storage_type(field)
        if isinstance(type_, Tuple):
            parts = [self._read(f"{path}[{n}]", each, field) for n, each in enumerate(type_.items)]
            return f"({name}){self.types.braces(type_, parts)}"
        if type_ is BOOL:
            return f"({path} != 0)"
        if stored == "uint64_t":
            self.check(f"rule_require({path} <= (uint64_t)INT64_MAX, RULE_OVERFLOW)")
        return path if isinstance(type_, Vector) or stored == name else f"({name}){path}"

    def store(self, path: str, value: ir.Expr, field: Field, *, constructing: bool = False) -> None:
        """Write a settled value to a field, once all of it is known to fit."""
        leaves = list(self._leaves(path, value))
        limits = limits_of(field, constructing=constructing)
        for _, leaf in leaves if limits else ():
            for each in self._items(leaf, 1):
                self._fit(each, limits)
        for target, leaf in leaves:
            code, stored = self.code(leaf), storage_type(field)
            exact = isinstance(leaf.type, Vector) or stored == self.types.name(leaf.type)
            if not (constructing and code in ("0", "false", "0.0")):
                self.lines.append(f"{target} = {bare(code) if exact else f'({stored}){code}'};")

    def _leaves(self, path: str, value: ir.Expr) -> Iterator[tuple[str, ir.Expr]]:
        if not isinstance(value.type, Tuple):
            yield path, value
        for index, each in enumerate(self._items(value)) if isinstance(value.type, Tuple) else ():
            yield from self._leaves(f"{path}[{index}]", each)

    def _fit(self, value: ir.Expr, limits: Limits | None) -> None:
        assert limits
        fixed = known(value)
        extremes: tuple[float, ...] = (0, 1) if value.type is BOOL else (-(2**63), 2**63 - 1)
        extremes = (math.nan,) * 2 if value.type is FLOAT else extremes
        if all(
            limits.low <= each <= limits.high
            for each in (extremes if fixed is UNKNOWN else [fixed])
        ):
            return
        if value.type is FLOAT:
            name, low, high = "real_fit", float(limits.low), float(limits.high)
        else:
            name, low, high = "fit", math.ceil(limits.low), min(math.floor(limits.high), 2**63 - 1)
        bounds = f"{bare(number(low))}, {bare(number(high))}, {self.unit.limits(limits)}"
        self.check(f"rule_{name}(run, {bare(self.code(value))}, {bounds})")

    def _pack(self, value: ir.Pack) -> str:
        type_, name = value.type, self.types.name(value.type)
        if isinstance(type_, Copy):
            return self._component(value, type_)
        assert isinstance(type_, Tuple | Vector)
        codes = [each.code for each in self._in_slots(value.args, value.slots)]
        codes = [f"(float){each}" if isinstance(type_, Vector) else bare(each) for each in codes]
        return f"({name}){self.types.braces(type_, codes)}" if codes else "0"

    def _component(self, value: ir.Pack, type_: Copy) -> str:
        unknown = [each for each in value.args if known(each) is UNKNOWN]
        texts = dict(zip(unknown, self._in_slots(unknown, None), strict=True))
        name, fields = self.fresh(), list(fields_of(type_.kind).values())
        self.lines.append(f"{self.types.name(type_)} {name} = {{0}};")
        for each, slot in zip(value.args, value.slots, strict=True):
            path = f"{name}.{identifier(fields[slot].name)}"
            self.store(path, self.settled(texts.get(each, each)), fields[slot], constructing=True)
        return name

    def _call(self, value: ir.Call) -> str:
        types = list(value.function.parameters.values())
        given = [
            constant(0) if isinstance(types[slot], Static) and known(each) is not UNKNOWN else each
            for each, slot in zip(value.args, value.slots, strict=True)
        ]
        texts = zip(self._in_slots(given, value.slots), types, strict=True)
        codes = [text.code for text, type_ in texts if self.types.name(type_) != NOTHING]
        self._writes += bool(value.function.writes)
        return self._checked_call(self.unit.function(value.function), ["run", *codes], value.type)

    def _nativecall(self, value: ir.NativeCall) -> str:
        texts = self._in_slots(value.args, value.slots)
        words = [word for each in texts for word in self._words(self.settled(each))]
        link, out = self.unit.link((value.native,)), self.fresh()
        self._writes += bool(value.native.writes)
        self.lines.append(f"rule_word {out}[2];")
        given = f"(const rule_word[]){{{', '.join(words)}}}" if words else "NULL"
        self.check(f"{link}->native(run, {link} + 1, {given}, {out})")
        results = {
            BOOL: "({0}[0].integer != 0)",
            INT: "{0}[0].integer",
            FLOAT: "{0}[0].real",
            NONE: "0",
        }
        return results.get(value.type, "(rule_list){{{0}[0].pointer, {0}[1].integer}}").format(out)  # type: ignore[call-overload, no-any-return]

    def _words(self, value: ir.Expr) -> list[str]:
        type_ = value.type
        if isinstance(type_, Tuple | Vector):
            return [word for each in self._items(value) for word in self._words(each)]
        if isinstance(type_, Row | Copy):
            return [f"{{.pointer = (void *){self._address(value)}}}"]
        code = self.code(value)
        if isinstance(type_, List):
            size = f"sizeof({self.types.name(type_.item)})"
            return [
                f"{{.pointer = {code}.items}}",
                f"{{.integer = {code}.count}}",
                f"{{.integer = {size}}}",
            ]
        if type_ not in NUMBERS:
            return []
        return [f"{{.{'real' if type_ is FLOAT else 'integer'} = {bare(code)}}}"]

    def _address(self, value: ir.Expr) -> str:
        code = self.simple(self.code(value), value.type)
        return code if isinstance(value.type, Row) else f"&{code}"

    def _send(self, value: ir.Send) -> str:
        texts = self._in_slots([*filter(None, [value.serial]), *value.values], None)
        serial = [bare(texts.pop(0).code)] if value.serial else []
        addresses, link = list(map(self._address, texts)), self.unit.link(value.links)
        if value.verb == "emit":
            size = f"sizeof({self.types.name(texts[0].type)})"
            self.check(f"rule_emit(run, {link}, {addresses[0]}, {size})")
            return "0"
        records = f"(const void *const[]){{{', '.join(addresses)}}}" if addresses else "NULL"
        rest = f"{len(value.links) - len(serial)}, {records}"
        if value.verb == "spawn":
            self.check(f"rule_spawn(run, {link}, {rest})")
        else:
            verb = {"despawn": "RULE_DESPAWN", "add": "RULE_ADD_TO", "remove": "RULE_REMOVE_FROM"}[
                value.verb
            ]
            self.check(f"rule_change(run, {link}, {verb}, {serial[0]}, {rest})")
        return "0"
