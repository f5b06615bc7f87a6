"""Describes Python functions by their syntax and their constants, for the digest of a game.

Bytecode and `ast.dump` change with Python's version, so neither is used. A difference that is
missed shows later as a desync, but one that is made up locks a player out. So whatever may differ
between two sound installs is left out: other libraries' code, strings outside the text (they may be
paths), and the contents of mutable globals (they may be caches), whose assignments count instead.
"""

import ast
import linecache
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import fields
from enum import Enum
from functools import lru_cache, partial
from hashlib import blake2b
from types import FunctionType, MethodType, ModuleType
from typing import Any, cast

import numpy as np

from ecs.game.game import Game
from ecs.matches.prefab import Prefab, children_of
from ecs.schedule.rule import Rule
from ecs.schema.component import Component, fields_of

Globals = Mapping[str, Any]
_WITHOUT_EFFECT = {"annotation", "returns", "decorator_list", "type_comment", "kind", "ctx"}
"""Fields of syntax nodes. What a decorator does is found in the closure of its wrapper."""


class Describer:
    """Describes values and functions as nested lists, whose `ascii` is equal on every machine."""

    def __init__(self) -> None:
        self._met: dict[int, tuple[int, object]] = {}
        """Functions and mutable containers by id, numbered, so that a circle ends."""
        self._home: str | None = None
        """The package of the outermost function that is being described."""

    def describe(self, value: Any, *, given: bool = False) -> object:
        """Describe a value. One that is `given`, as by `using`, is a constant even if mutable."""
        each = partial(self.describe, given=given)
        if isinstance(value, FunctionType) or (given and isinstance(value, list | dict)):
            if id(value) in self._met:
                return ["again", self._met[id(value)][0]]
            self._met[id(value)] = len(self._met), value
        match value:
            case Enum():
                return each(value.value)
            case np.generic():
                return each(value.item()) if value.dtype.kind in "biuf" else None
            case int() | float() | bytes() | range():
                return value
            case np.ndarray() if given and value.dtype.kind in "biuf":
                data = value.astype(value.dtype.newbyteorder("<")).tobytes()
                return [value.shape, blake2b(data).hexdigest()]
            case tuple():
                return [*map(each, value)]
            case list() if given:
                return [*map(each, value)]
            case dict() if given:
                return sorted(ascii([each(key), each(item)]) for key, item in value.items())
            case frozenset():
                return sorted(ascii(Describer().describe(item)) for item in value)
            case type() if issubclass(value, Component):
                return [value.__name__, *self._fields(value)]
            case Component():
                return [each(type(value)), self.describe(tuple(vars(value).values()), given=True)]
            case Prefab():
                return each((tuple(value), children_of(value)))
            case Rule():
                entry = value.entry
                return self.describe((entry.function, entry.args, entry.kwargs), given=True)
            case partial():
                return self.describe((value.func, value.args, value.keywords), given=True)
            case MethodType():
                return each((value.__func__, value.__self__))
            case FunctionType():
                return self._function(value)
        if _is_frozen(value) and not isinstance(value, Game):  # A game holds its bots and view too.
            return [each(getattr(value, field.name, None)) for field in fields(cast("Any", value))]
        return None

    def _fields(self, kind: type[Component]) -> Iterator[object]:
        for name, field in fields_of(kind).items():
            facts = field.shape, field.within, field.default
            yield [name, field.dtype.name, field.mode, self.describe(facts, given=True)]

    def _function(self, function: FunctionType) -> object:
        module, enclosed = function.__globals__, _enclosed(function)
        if _package(module) == "ecs":  # The wrapper that `using` makes holds the settings.
            return self.describe(tuple(enclosed.values()), given=True)
        outer, self._home = self._home, self._home or _package(module)
        try:
            return self._own_function(function, enclosed) if self._is_own(module) else None
        finally:
            self._home = outer

    def _own_function(self, function: FunctionType, enclosed: Globals) -> object:
        """Describe a function of the game by its syntax; or, without its source, by its name."""
        code, module = function.__code__, function.__globals__
        file = _parsed("".join(linecache.getlines(code.co_filename, module)))
        trees = file.functions.get((code.co_name, code.co_firstlineno), [])
        defaults = *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()
        found = [code.co_name, _syntax(trees), self.describe(defaults)]
        names = {name for tree in trees for name in _dotted_names(tree)}
        for first, *attributes in sorted(names):
            if first in file.rebound or first in (*code.co_varnames, *code.co_cellvars):
                continue
            value: Any = enclosed[first] if first in enclosed else module.get(first)
            for name in attributes:
                if isinstance(value, type | ModuleType) and not _is_component(value):
                    own = isinstance(value, type) or self._is_own(vars(value))
                    value = vars(value).get(name) if own else None
                elif _is_frozen(value) and name in value.__dataclass_fields__:
                    value = getattr(value, name, None)
            if isinstance(value, list | dict | set | np.ndarray) and first not in enclosed:
                found.append(_syntax(file.assignments.get(first, [])))
            else:
                found.append(self.describe(getattr(value, "__func__", value)))
        return found

    def _is_own(self, module: Globals) -> bool:
        """Tell the game's code, and that of `systems`, from a library's.

        A library is known by its `__version__`, since folders differ among ways to install a game.
        """
        package = _package(module)
        if package in (self._home, "systems"):
            return True
        versioned = "__version__" in getattr(sys.modules.get(package), "__dict__", {})
        return not (versioned or package == "ecs" or package in sys.stdlib_module_names)


class _File:
    def __init__(self, tree: ast.Module) -> None:
        self.functions: dict[tuple[str, int], list[ast.AST]] = {}
        """The module's functions, by name and first line. Several lambdas may share both."""
        self.assignments: dict[str, list[ast.AST]] = {}
        """The module's top-level assignments, by each name that they assign."""
        self.rebound: set[str] = set()
        """Names that some function assigns anew, and that are therefore no constants."""
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef):
                line = min([node.lineno, *(each.lineno for each in node.decorator_list)])
                self.functions.setdefault((node.name, line), []).append(node)
            elif isinstance(node, ast.Lambda):
                self.functions.setdefault(("<lambda>", node.lineno), []).append(node)
            elif isinstance(node, ast.Global | ast.Nonlocal):
                self.rebound.update(node.names)
        for node in tree.body:
            if isinstance(node, ast.Assign | ast.AnnAssign):
                for name in ast.walk(node):
                    if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                        self.assignments.setdefault(name.id, []).append(node)


@lru_cache(maxsize=64)
def _parsed(text: str) -> _File:
    with suppress(SyntaxError):
        return _File(ast.parse(text))
    return _File(ast.Module([], []))


def _syntax(node: object) -> object:
    """Describe a syntax tree, without docstrings or empty fields, which later Pythons add."""
    match node:
        case list():
            return [_syntax(each) for each in node if not _is_docstring(each)]
        case ast.JoinedStr():  # Python 3.12 parses f-strings differently.
            return "f-string"
        case ast.AST():
            parts = ((name, getattr(node, name, None)) for name in node._fields)
            kept = (each for each in parts if each[0] not in _WITHOUT_EFFECT)
            filled = [(name, _syntax(part)) for name, part in kept if part not in (None, [])]
            return [type(node).__name__, *filled]
    return node


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _dotted_names(node: ast.AST) -> Iterator[tuple[str, ...]]:
    """Yield each name that is read, with its attributes: `tuning.SPEED` gives two words."""
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id, *attributes
    for name, part in ast.iter_fields(node):
        for child in part if isinstance(part, list) else [part]:
            if isinstance(child, ast.AST) and name not in _WITHOUT_EFFECT:
                yield from _dotted_names(child)


def _enclosed(function: FunctionType) -> dict[str, object]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The variable is not set yet.
            values[name] = cell.cell_contents
    return values


def _package(module: Globals) -> str:
    return str(module.get("__name__")).partition(".")[0]


def _is_frozen(value: object) -> bool:
    return bool(getattr(getattr(type(value), "__dataclass_params__", None), "frozen", False))


def _is_component(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Component)
