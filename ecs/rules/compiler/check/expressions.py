"""Hands each expression to the module that checks its kind, or refuses it."""

import ast
import inspect
from types import FunctionType, MethodType

from ecs.rules.compiler import ir
from ecs.rules.compiler.check import library, members, operators
from ecs.rules.compiler.check.calls import call_function, make_component, make_record
from ecs.rules.compiler.check.constants import checked_constant, fold
from ecs.rules.compiler.check.match_calls import call_match
from ecs.rules.compiler.check.scope import Scope
from ecs.rules.compiler.source import UNKNOWN
from ecs.rules.native import substitute_for
from ecs.rules.types import INT, MATCH, List, Tuple, class_of, names_of
from ecs.schema.component import Component

_REFUSED: dict[type, str] = {
    ast.List: "a rule has no lists; write a tuple, and keep what lasts in a component",
    ast.Dict: "a rule has no dicts; use a tuple, a NamedTuple or a frozen dataclass",
    ast.Set: "a rule has no sets; write a tuple",
    ast.Lambda: "a rule has no lambdas; call a function that is defined outside it",
    ast.JoinedStr: "a rule works on numbers, and cannot make text; emit an event for the view",
    ast.NamedExpr: "a rule has no :=; assign on a line of its own",
    **dict.fromkeys(
        (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
        "a rule has no comprehensions; write a for loop",
    ),
}


def lower(scope: Scope, node: ast.expr) -> ir.Expr:
    if (known := fold(scope, node)) is not UNKNOWN:
        return checked_constant(scope, node, known)
    match node:
        case ast.Name():
            return _name(scope, node)
        case ast.Attribute():
            return members.attribute(scope, node)
        case ast.Subscript():
            return members.subscript(scope, node)
        case ast.Call():
            return _call(scope, node)
        case ast.BinOp(left, op, right):
            value = operators.binary(scope, node, op, scope.present(left), scope.present(right))
            if value.type is INT:
                scope.notes.converted[node] = INT
            return value
        case ast.UnaryOp():
            return operators.unary(scope, node)
        case ast.Compare():
            return operators.compare(scope, node)
        case ast.BoolOp():
            return operators.logic(scope, node)
        case ast.IfExp():
            return operators.choice(scope, node)
        case ast.Tuple(parts):
            items = scope.arguments(parts)
            return ir.Pack(Tuple(tuple(each.type for each in items)), items, range(len(items)))
    scope.refuse(node, _REFUSED.get(type(node), "a rule cannot hold this kind of expression"))


def _name(scope: Scope, node: ast.Name) -> ir.Expr:
    name = node.id
    if name not in scope.locals:
        scope.refuse(node, f"the name {name!r} is not defined")
    if name == "_":
        scope.refuse(node, "_ takes values that are not used; give this one a name")
    if name not in (scope.assigned or ()) or name not in scope.function.variables:
        scope.refuse(node, f"{name} may have no value yet; give it one before the branch or loop")
    return ir.Local(scope.function.variables[name], name)


def _call(scope: Scope, node: ast.Call) -> ir.Expr:
    callee = fold(scope, node.func)
    if isinstance(node.func, ast.Attribute) and (callee is UNKNOWN or _is_bound(callee)):
        return _call_method(scope, node, node.func)
    if callee is UNKNOWN:
        scope.cannot(node, scope.expression(node.func), "call")
    if library.is_library(callee):
        return library.call_library(scope, node, callee)
    if isinstance(callee, type) and issubclass(callee, Component):
        return make_component(scope, node, callee)
    if isinstance(callee, type) and names_of(callee):
        return make_record(scope, node, callee)
    if cause := library.refusal(callee):
        scope.refuse(node, cause)
    if isinstance(callee, MethodType):
        owner = getattr(callee.__self__, "__name__", "the class")
        scope.refuse(node, f"{callee.__name__}() takes only constants here; call {owner}() itself")
    if not isinstance(callee, FunctionType):
        scope.refuse(node, f"a rule calls plain functions, and this is a {type(callee).__name__}")
    return call_function(scope, node, callee)


def _is_bound(callee: object) -> bool:
    return isinstance(callee, MethodType) and bool(names_of(type(callee.__self__)))


def _call_method(scope: Scope, node: ast.Call, function: ast.Attribute) -> ir.Expr:
    receiver = scope.present(function.value)
    if receiver.type is MATCH:
        if not isinstance(receiver, ir.Local | ir.Item):
            scope.refuse(node, "give the match a name before calling its methods")
        return call_match(scope, node, function.attr)
    method = inspect.getattr_static(class_of(receiver.type), function.attr, None)
    on_columns = isinstance(receiver.type, List) and substitute_for(method) is method
    if not isinstance(method, FunctionType) or on_columns:
        scope.refuse(node, f"in a rule, {receiver.type} has no method {function.attr!r}")
    return call_function(scope, node, method, receiver)
