"""What the checker knows of the function that it is in, and the steps that all its parts share."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Sequence
from types import FunctionType
from typing import Any, NoReturn

from ecs.matches.prefab import Prefab
from ecs.rules.compiler import ir
from ecs.rules.compiler.check.hints import conform, describe, rules_out_none
from ecs.rules.compiler.source import Source
from ecs.rules.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NUMBERS,
    List,
    Optional,
    Row,
    Static,
    Tuple,
    Type,
    Vector,
    items_of,
    join_all,
    type_of,
)


def constant(value: Any) -> ir.Constant:
    return ir.Constant(type_of(value), value)


def converted(value: ir.Expr, type_: Type) -> ir.Expr:
    return value if value.type == type_ else ir.Convert(type_, value)


def item(value: ir.Expr, types: Sequence[Type], index: int) -> ir.Expr:
    return ir.Item(types[index], value, constant(index), safe=True)


class Scope(ABC):
    def __init__(self, function: ir.Function) -> None:
        self.function = function
        self.source: Source = function.source
        self.notes = function.notes
        code = self.source.function.__code__
        self.locals = {*code.co_varnames, *code.co_cellvars}
        self.assigned: set[str] | None = set(function.parameters)
        """The locals that have a value on every path to here; None where no path leads."""
        self._origins: dict[ir.Expr, ast.AST] = {}
        self._temporaries = 0

    @abstractmethod
    def lower(self, node: ast.expr) -> ir.Expr: ...

    @abstractmethod
    def specialise(
        self, node: ast.expr, callee: FunctionType, types: dict[str, Type]
    ) -> ir.Function:
        """Check a function that this one calls."""

    def expression(self, node: ast.expr) -> ir.Expr:
        value = self.lower(node)
        self._origins[value] = node
        return value

    def refuse(self, node: ast.expr | ast.stmt, cause: str) -> NoReturn:
        raise self.source.refusal(node.lineno, cause)

    def cannot(self, node: ast.expr | ast.stmt, value: ir.Expr, what: str) -> NoReturn:
        cause = f"a rule cannot {what} this {value.type}"
        if isinstance(value.type, Static) and isinstance(value.type.value, list | dict | set):
            cause += ", which could change; make the constant a tuple or a frozen dataclass"
        self.refuse(node, cause)

    def temporary(self, type_: Type) -> ir.Local:
        """Return a new local, with a name that no Python variable can have."""
        self._temporaries += 1
        name = str(self._temporaries)
        self.function.variables[name] = type_
        return ir.Local(type_, name)

    def save(self, value: ir.Expr) -> tuple[ir.Expr, ir.Expr]:
        """Return what works a value out, and what reads it again later."""
        if isinstance(value, ir.Constant | ir.Local):
            return value, value
        again = self.temporary(value.type)
        return ir.Save(value.type, again.name, value), again

    def unpack(self, value: ir.Expr) -> list[ir.Expr] | None:
        """Return the items of a tuple or a vector, to be worked out in order."""
        types = items_of(value.type)
        if types is None:
            return None
        first, again = self.save(value)
        return [item(again if index else first, types, index) for index in range(len(types))]

    def required(self, value: ir.Expr) -> ir.Expr:
        """Return a value that fails if it is None."""
        if not isinstance(value.type, Optional) or value not in self._origins:
            return value
        self.notes.required.add(self._origins[value])
        return ir.Convert(value.type.value, value)

    def items_required(self, value: ir.Expr) -> ir.Expr:
        """Return a tuple, as it is written out, that fails if an item is None."""
        if not (isinstance(value, ir.Pack) and isinstance(value.type, Tuple)):
            return value
        items = [self.items_required(self.required(each)) for each in value.args]
        return ir.Pack(Tuple(tuple(each.type for each in items)), items, value.slots)

    def present(self, node: ast.expr) -> ir.Expr:
        return self.required(self.expression(node))

    def conformed(self, node: ast.expr | ast.stmt, value: ir.Expr, hint: Any, name: str) -> ir.Expr:
        """Return a value as an annotation takes it."""
        if rules_out_none(hint):
            value = self.required(value)
        type_ = conform(value.type, hint)
        if type_ is None:
            cure = "; use int() or round()" if value.type is FLOAT and hint is int else ""
            self.refuse(
                node, f"{name} is declared as {describe(hint)}, but gets {value.type}{cure}"
            )
        return converted(value, type_)

    def number(self, node: ast.expr, value: ir.Expr, widest: Type = FLOAT) -> ir.Expr:
        """Return a number as an int or a float."""
        value = self.required(value)
        if value.type not in NUMBERS[: NUMBERS.index(widest) + 1]:
            cure = "; use int(), round() or //" if value.type is FLOAT else ""
            needed = "a number" if widest is FLOAT else "an integer"
            self.refuse(node, f"{needed} is needed here, not {value.type}{cure}")
        return converted(value, INT) if value.type is BOOL else value

    def integer(self, node: ast.expr) -> ir.Expr:
        return self.number(node, self.expression(node), INT)

    def truth(self, node: ast.expr, value: ir.Expr) -> ir.Expr:
        inner = value.type.value if isinstance(value.type, Optional) else value.type
        if isinstance(inner, Vector):
            self.refuse(node, "a vector is neither true nor false; test its items")
        if not (inner in (*NUMBERS, NONE) or isinstance(inner, Tuple | List | Row)):
            if inner is not value.type:
                self.refuse(node, f"test {value.type} with `is None`")
            self.cannot(node, value, "test the truth of")
        return value if value.type is BOOL else ir.Operation(BOOL, "truth", [value])

    def joined(self, node: ast.expr | ast.stmt, types: Sequence[Type], what: str) -> Type:
        type_ = join_all(types)
        if type_ is None:
            found = " and ".join(dict.fromkeys(map(str, types))) or "none"
            self.refuse(node, f"{what} must have one type, not {found}")
        return type_

    def arguments(self, nodes: Sequence[ast.expr]) -> list[ir.Expr]:
        """Check values between commas, spreading out those with a star."""
        values: list[ir.Expr] = []
        for node in nodes:
            if not isinstance(node, ast.Starred):
                values.append(self.expression(node))
                continue
            whole = self.present(node.value)
            if isinstance(whole.type, Static) and isinstance(whole.type.value, Prefab):
                parts = tuple(whole.type.value)
                whole = self.notes.constants[node.value] = constant(parts)
            values += self.unpack(whole) or self.cannot(node, whole, "spread out")
        return values
