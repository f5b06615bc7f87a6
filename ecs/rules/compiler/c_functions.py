"""Writes one checked function as C. It returns RULE_OK or a fault, and its result by a pointer.

A generator keeps its variables in a *frame*, and its function goes on from where it last yielded.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from ecs.rules.compiler import c_orders, ir
from ecs.rules.compiler.c_constants import Constants, array_initializer, strides
from ecs.rules.compiler.c_types import (
    NOTHING,
    Declarations,
    holds_vectors,
    identifier,
    storage_type,
)
from ecs.rules.compiler.library.primitives import FRAME_BYTES
from ecs.rules.compiler.source import Source
from ecs.rules.faults import Site
from ecs.rules.native import Links, Native
from ecs.rules.types.definitions import (
    BIG,
    BOOL,
    FLOAT,
    NONE,
    Among,
    Array,
    Copy,
    Generator,
    Row,
    Span,
    Static,
    Struct,
    Tuple,
    Type,
    Vector,
)
from ecs.rules.types.traits import is_number
from ecs.rules.types.unification import Collection


class Unit(ABC):
    """What the functions of one C file share."""

    types: Declarations
    constants: Constants

    @abstractmethod
    def site(self, site: Site) -> int: ...

    @abstractmethod
    def line_directive(self, source: Source, site: Site) -> str:
        """Return the `#line` that says which line of Python the C below it comes from."""

    @abstractmethod
    def note(self, value: object) -> int:
        """Return the number under which the program keeps something for an error's message."""

    @abstractmethod
    def link(self, links: Links) -> str:
        """Return an expression for the first of some links, which lie side by side."""

    @abstractmethod
    def place(self, links: Links) -> int:
        """Return the number of the first of some links, without indexing them for the step."""

    @abstractmethod
    def function(self, function: ir.Function) -> str:
        """Write a function if that has not been done, and return its name."""


def comment(text: str) -> str:
    plain = text.encode("ascii", "backslashreplace").decode()
    return f"/* {plain.replace('*/', '* /').replace('/*', '/ *').replace('??', '? ?')} */"


def result_of(function: ir.Function) -> Type:
    return Tuple((BOOL, function.result)) if function.source.yields else function.result


class Operand:
    """What a primitive's C can ask of an operand: its value, or one of these attributes."""

    def __init__(self, writer: "FunctionWriter", value: ir.Expr) -> None:
        self._writer, self._value, self._unit = writer, value, writer.unit

    def __format__(self, _spec: str) -> str:
        return self._writer.operand(self._value)

    def __getattr__(self, name: str) -> object:
        types, type_ = self._unit.types, self._value.type
        match name, type_:
            case "type", _:
                return types.name(type_)
            case "item", Span() | Collection():
                return types.name(type_.item)
            case "address", _:
                return f"{'' if isinstance(type_, Row) else '&'}{self}"
            case "order", _:
                return c_orders.order(types, type_)
            case "less" | "equal", _:
                return c_orders.comparison(types, type_, less=name == "less")
            case "dict", Collection():
                return c_orders.dict_prefix(types, type_)
            case "sort", Collection():
                return f"{c_orders.sort_prefix(types, type_)}_sort"
            case "places", Among():
                return self._unit.constants.places(type_)
            case "note", Static(value):
                return self._unit.note(value)
        raise ir.unknown(type_)


class FunctionWriter:
    def __init__(self, unit: Unit, function: ir.Function) -> None:
        self.unit, self._types, self._function = unit, unit.types, function
        self._yields = function.source.yields
        self._lines: list[str] = []
        self._depth = 1
        self._names: dict[tuple[str, str], str] = {}
        """The C name of each variable, by its own and its C type."""
        self._declared: dict[str, str] = {}
        """The declarations that stand at the top, or in the frame."""
        self._read: set[str] = set()
        self._set_at: dict[str, int] = {}
        self._rooms: set[str] = set()
        self._resumes = 0
        self._at: ir.Statement | None = None

    def parameters(self) -> str:
        function, types, result = self._function, self._types, result_of(self._function)
        given = [types.variable(each.type, self._name(each)) for each in self._given()]
        given = [f"{types.frame(function)} *frame"] if self._yields else given
        last = [types.variable(result, "*result")] * (types.name(result) != NOTHING)
        return ", ".join(["rule_run *run", *given, *last])

    def _given(self) -> list[ir.Local]:
        given = (ir.Local(type_, name) for name, type_ in self._function.parameters.items())
        return [each for each in given if self._types.name(each.type) != NOTHING]

    def write(self) -> tuple[list[str], list[str]]:
        """Return the lines of the function's body, and the members of its frame."""
        given, result = list(map(self._name, self._given())), result_of(self._function)
        self._block(self._function.body)
        for name, line in self._set_at.items():
            self._lines[line] += f" (void){name};" * (name not in self._read)
        names = ["run", *["result"] * (self._types.name(result) != NOTHING)]
        if self._yields:
            assert isinstance(result, Tuple)
            top = [f"result->{self._types.member(result, 0)} = false;"]
            top += [
                f"if (frame->resume_at == {n + 1}) goto resume_{n + 1};"
                for n in range(self._resumes)
            ]
            top += ["if (frame->resume_at < 0) return RULE_OK;"]
        else:
            names += self._declared
            top = [
                self._declared[name] + " = {0}" * (name not in self._rooms) + ";"
                for name in self._declared
                if name not in given
            ]
        top += [f"(void){name};" for name in names if name not in self._read]
        members = ["int resume_at", *self._declared.values()] * self._yields
        return [*(f"    {line}" for line in top), *self._lines], members

    def title(self) -> str:
        source = self._function.source
        return comment(f"{PurePath(source.file).name}: {source.name}")

    def _line(self, text: str) -> None:
        self._lines.append("    " * self._depth + text)

    def _name(self, local: ir.Local) -> str:
        key = local.name, self._types.name(local.type)
        if key not in self._names:
            if local.name.isdigit():
                name = f"t{len(self._names)}"
            else:
                name = identifier(local.name)
                name = f"v_{len(self._names)}_{name}" if name in self._declared else name
            self._names[key] = name
            if not local.once:
                self._declared[name] = self._types.variable(local.type, name)
        return self._names[key]

    def _variable(self, local: ir.Local) -> str:
        return "frame->" * (self._yields and not local.once) + self._name(local)

    def _check(self, call: str) -> None:
        assert self._at
        site, subject = self._at.site, self._at.subject
        about = self.code(subject) if subject and not site.hidden else "NULL"
        self._read.add("run")
        self._line(f"CHECK({self.unit.site(site)}, {about}, {call});")

    # Pure expressions.

    def operand(self, value: ir.Expr) -> str:
        """Return the code of a value, in parentheses unless any operator can be put beside it."""
        infix = isinstance(value, ir.Apply) and value.primitive.kind == "infix"
        loose = infix or isinstance(value, ir.Choice | ir.Pack | ir.Part)
        return f"({self.code(value)})" if loose else self.code(value)

    def code(self, value: ir.Expr) -> str:
        types = self._types
        if types.name(value.type) == NOTHING:
            return "0"
        match value:
            case ir.Constant(type_, fixed):
                return self.unit.constants.code(fixed, type_)
            case ir.Local():
                self._read.add(self._name(value))
                return self._variable(value)
            case ir.Apply():
                return self._applied(value)
            case ir.Choice(_, test, yes, ir.Constant(value=False)) if value.type is BOOL:
                return f"{self.operand(test)} && {self.operand(yes)}"
            case ir.Choice(_, test, ir.Constant(value=True), no) if value.type is BOOL:
                return f"{self.operand(test)} || {self.operand(no)}"
            case ir.Choice(_, test, yes, no):
                return f"{self.operand(test)} ? {self.operand(yes)} : {self.operand(no)}"
            case ir.Pack(Vector() as type_, args):
                items = [f"(float){self.operand(each)}" for each in args]
                return f"({types.name(type_)}){types.braces(type_, items)}"
            case ir.Pack(Struct() as type_, args):
                return f"({types.name(type_)}){types.braces(type_, list(map(self.code, args)))}"
            case ir.Item(_, whole, index) if isinstance(whole.type, Struct):
                return f"{self.operand(whole)}.{types.member(whole.type, index)}"
            case ir.Part(Array(dtype, shape) as type_, _, field) if field:
                data = f"({storage_type(dtype)} *)&{self._place(value)}"
                return f"({types.name(type_)}){array_initializer(data, shape, strides(shape))}"
            case ir.Part(Array(_, shape) as type_, base, _, indices):
                axes = range(len(indices), len(indices) + len(shape))
                rest = (
                    [f"{self.operand(base)}.{name}[{n}]" for n in axes]
                    for name in ("shape", "stride")
                )
                return f"({types.name(type_)}){array_initializer(f'&{self._place(value)}', *rest)}"
        raise ir.unknown(value)

    def _place(self, part: ir.Part) -> str:
        """Return the lvalue of a part of a field; or of an array's, that of its first number."""
        base, field = self.operand(part.base), part.field
        if field is None:
            steps = (
                f"{self.operand(each)} * {base}.stride[{n}]" for n, each in enumerate(part.indices)
            )
            return f"{base}.data[{' + '.join(steps) or 0}]"
        path = base + ("->" if isinstance(part.base.type, Row) else ".") + identifier(field.name)
        for axis, index in enumerate(part.indices, 1):
            path += (
                f"{'.e' * (holds_vectors(field) and axis == len(field.shape))}[{self.code(index)}]"
            )
        return path

    def _applied(self, value: ir.Apply, out: str = "") -> str:
        given = value.args if any(isinstance(each, Native) for each in value.links) else ()
        words = ", ".join(word for each in given for word in self._words(each))
        return value.primitive.c.format(
            *(Operand(self, each) for each in value.args),
            result=Operand(self, value),
            out=out,
            link=self.unit.link(value.links) if value.links else "LINK(0)",
            words=f"(const rule_word[]){{{words}}}" if words else "NULL",
        )

    def _words(self, value: ir.Expr) -> Iterator[str]:
        """Yield a native's argument, as `native.py` lays it out."""
        type_, operand = value.type, Operand(self, value)
        if isinstance(type_, Tuple):
            for index, item in enumerate(type_.items):
                yield from self._words(
                    value.args[index] if isinstance(value, ir.Pack) else ir.Item(item, value, index)
                )
        elif isinstance(type_, Row | Copy):
            yield f"{{.pointer = (void *){operand.address}}}"
        elif isinstance(type_, Span):
            yield f"{{.pointer = {operand}.items}}, {{.integer = {operand}.count}}"
            yield f"{{.integer = sizeof({operand.item})}}"
        elif is_number(type_):
            yield f"{{.{'real' if type_ is FLOAT else 'integer'} = {self.code(value)}}}"

    # Statements.

    def _block(self, statements: Sequence[ir.Statement]) -> None:
        for statement in statements:
            site = statement.site
            if not (self._at and self._at.site.line == site.line):
                self._line(comment(f"{site.line}: {site.text}"))
                self._lines.append(self.unit.line_directive(self._function.source, site))
            self._at = statement
            self._statement(statement)

    def _nested(self, head: str, statements: Sequence[ir.Statement]) -> None:
        self._line(head)
        self._depth += 1
        self._block(statements)
        self._depth -= 1

    def _statement(self, statement: ir.Statement) -> None:
        match statement:
            case ir.Assign(target=target, value=value):
                self._assign(target, value)
            case ir.Store(part=ir.Part(Array(dtype), _, field) as part, value=value):
                if not isinstance(value.type, Vector):
                    low = ".limb[0]" * (value.type is BIG)
                    self._line(
                        f"{self._place(part)} = ({storage_type(dtype)}){self.operand(value)}{low};"
                    )
                elif field:
                    self._line(f"{self._place(part)} = {self.code(value)};")
                else:
                    name = self._types.name(value.type)
                    self._line(f"rule_{name}_scatter({self._strided(part)}, {self.code(value)});")
            case ir.If(test=test, body=[], otherwise=otherwise):
                self._nested(f"if (!{self.operand(test)}) {{", otherwise)
                self._line("}")
            case ir.If(test=test, body=body, otherwise=otherwise):
                self._nested(f"if ({self.code(test)}) {{", body)
                if otherwise:
                    self._nested("} else {", otherwise)
                self._line("}")
            case ir.Loop(body=body):
                self._nested("for (;;) {", body)
                self._line("}")
            case ir.Jump(keyword=keyword, value=value, before=before):
                self._block(before)
                self._jump(keyword, value)
            case ir.Unreachable():
                self._line("return RULE_ASSERTION;")
            case ir.Debug():
                pass
            case _:
                raise ir.unknown(statement)

    def _strided(self, part: ir.Part) -> str:
        return f"&{self._place(part)}, {self.operand(part.base)}.stride[{len(part.indices)}]"

    def _jump(self, keyword: str, value: ir.Expr | None) -> None:
        result = result_of(self._function)
        if keyword == "yield" and value:
            self._resumes += 1
            yielded = ir.Pack(result, [ir.Constant(BOOL, True), value])
            self._line(f"*result = {self.code(yielded)};")
            self._line(f"frame->resume_at = {self._resumes};")
            self._line("return RULE_OK;")
            self._line(f"resume_{self._resumes}:;")
        elif keyword != "return":
            self._line(f"{keyword};")
        elif self._yields:
            self._line("frame->resume_at = -1;")
            self._line("return RULE_OK;")
        else:
            if value and self._types.name(result) != NOTHING:
                self._read.add("result")
                self._line(f"*result = {self.code(value)};")
            self._line("return RULE_OK;")

    def _assign(self, target: ir.Local, value: ir.Expr) -> None:
        has_room = self._types.name(target.type) != NOTHING
        name = self._variable(target) if has_room else ""
        left = self._types.variable(target.type, name) if target.once else name
        if has_room and target.once:
            self._set_at[name] = len(self._lines)
        fails = isinstance(value, ir.Apply) and value.primitive.kind == "fails"
        if fails or isinstance(value, ir.Call | ir.Resume):
            if has_room and target.once:
                self._line(f"{left};")
            self._call(value, name)
        elif has_room:
            code = self._loaded(value) if isinstance(value, ir.Load) else self.code(value)
            self._line(f"{left} = {code};")
        elif isinstance(value, ir.Apply) and value.primitive.gives is NONE:
            self._line(f"{self._applied(value)};")

    def _loaded(self, value: ir.Load) -> str:
        place, name = self._place(value.part), self._types.name(value.type)
        if isinstance(value.type, Vector) and not value.part.field:
            return f"rule_{name}_gather({self._strided(value.part)})"
        return f"rule_big_of_word({place})" if value.type is BIG else place

    def _call(self, value: ir.Expr, result: str) -> None:
        out = [f"&{result}"] * bool(result)
        match value:
            case ir.Apply():
                self._check(self._applied(value, *out))
            case ir.Start(function=function):
                self._start(value, function, result)
            case ir.Call(_, function, args):
                pairs = zip(args, function.parameters.values(), strict=True)
                given = [
                    self.code(each) for each, type_ in pairs if self._types.name(type_) != NOTHING
                ]
                self._check(f"{self.unit.function(function)}({', '.join(['run', *given, *out])})")
            case ir.Resume(_, generator) if isinstance(generator.type, Generator):
                name = self.unit.function(generator.type.function)
                self._check(f"{name}(run, {self.code(generator)}, &{result})")
            case _:
                raise ir.unknown(value)

    def _start(self, value: ir.Start, function: ir.Function, result: str) -> None:
        self.unit.function(function)
        frame, room = self._types.frame(function), f"{result}_room"
        if value.lasting:
            self._declared[room] = f"void *{room}"
            room = "frame->" * self._yields + room
            self._check(f"rule_take(run, {FRAME_BYTES}, sizeof({frame}), &{room})")
        else:
            self._declared[room] = f"{frame} {room}"
            room = "&" + "frame->" * self._yields + room
        self._read |= {result, f"{result}_room"}
        self._rooms.add(f"{result}_room")
        self._line(f"{result} = {room};")
        self._line(f"{result}->resume_at = 0;")
        for (name, type_), each in zip(function.parameters.items(), value.args, strict=True):
            if self._types.name(type_) != NOTHING:
                self._line(f"{result}->{identifier(name)} = {self.code(each)};")
