"""A hash of all that checking a program could depend on, made without importing the checker.

It covers the engine's source, and every object that the entries can reach: helpers, classes,
constants and settings. It reads the live objects, so a constant counts by its value, whether that
came from a file, the environment or an assignment at run time. It errs toward covering too much:
a needless difference only costs a check, and a missed one would run stale code. (The digest of
`ecs/game/python_code.py` has to err the other way.)

One wheel serves several versions of Python. So a function counts by its text and not its bytecode,
and a class by what its author wrote and not by what `enum` or `dataclasses` has added.
"""

import dataclasses
import re
import sys
from contextlib import suppress
from enum import Enum
from functools import cache, cached_property
from hashlib import blake2b
from pathlib import Path
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any, ForwardRef, NamedTuple, get_args, get_origin

import numpy as np
from numpy.typing import ArrayLike

from ecs.rules.compiler import build
from ecs.rules.native import Native, name_at, substitute_for
from ecs.rules.texts import text_of
from ecs.schema.fields import Array, Field

ENGINE = Path(__file__).parents[2]
_KNOWN_BY_NAME = {
    "ecs", "numpy", "abc", "bisect", "builtins", "collections", "copyreg", "dataclasses", "enum",
    "functools", "heapq", "itertools", "math", "operator", "reprlib", "types", "typing",
}  # fmt: skip
"""Packages whose code is not followed. Others of the standard library may read files or clocks."""
_READS_OUTSIDE = re.compile(
    r"^\s*(from \S+ )?import |(?<![.\w])(open|eval|exec|globals)\(|\.(load|loadtxt|fromfile)\(",
    re.MULTILINE,
)
"""The checker runs a constant's properties, so one that does this could give a rule any value."""
_PROSE = re.compile(r'(?<=:\n) +""".*?"""|(?<=\s)# [^\n]*', re.DOTALL)
"""Docstrings and comments, whose words would lead to objects that no rule uses."""
_VARIABLE = re.compile(r"(?<![.\w])(?<!def )\w+\b(?!=[^=])")
"""A word that is no attribute, keyword argument or name of a `def`."""
_SPECIAL_DATA = {
    "__annotations__", "__match_args__", "__slots__", "__wrapped__", "__dataclass_fields__",
    "__dataclass_params__", "_member_map_", "_boundary_", "_name_", "_value_",
}  # fmt: skip
"""Of the data under names like `__x__` and `_x_`, all that counts. The rest is Python's own."""
_METHODS = FunctionType, classmethod, staticmethod, property, cached_property
_ATOMS = {type(None), type(...), bool, int, float, complex, str, bytes, range}


class Fingerprint(NamedTuple):
    digest: str
    objects: list[object]
    """What it met, in an order that is the same whenever the digest is."""
    files: list[str]
    """The source files that it read, also in a fixed order."""


class _OpaqueError(Exception):
    """A value has state that cannot be seen from here."""


def fingerprint_of(value: object) -> Fingerprint | None:
    """Return None for a value that reaches something whose state cannot be hashed."""
    walk = _Walk()
    try:
        walk.visit(value)
        walk.finish()
    except (_OpaqueError, RecursionError):
        return None
    digest = build.key_of(ascii([_engine_source(), walk.parts]))
    return Fingerprint(digest, walk.objects, list(walk.files))


@cache
def _engine_source() -> str:
    files = sorted(ENGINE.rglob("*.py"), key=Path.as_posix)
    return blake2b(b"\0".join(each.read_bytes() for each in files)).hexdigest()


def library_name(value: Any) -> str | None:
    """Return `module:name` for a class or function that the engine or Python itself defines."""
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", "")
    if not (isinstance(module, str) and _is_library(module)):
        return None
    found: Any = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, part, None)
    return f"{module}:{name}" if found is value else None


def _is_library(module: str) -> bool:
    package = module.partition(".")[0]
    known = package.lstrip("_") in _KNOWN_BY_NAME
    if not known and package in sys.stdlib_module_names:
        raise _OpaqueError
    return known


class _Walk:
    def __init__(self) -> None:
        self.parts: list[object] = []
        self.objects: list[object] = []
        self.files: dict[str, None] = {}
        self._numbers: dict[int, int] = {}
        self._words = {"__getattr__"}
        """Every name in the code that has been met. Any of them may be an attribute."""
        self._waiting: list[tuple[int, str, object]] = []
        """Methods and modules' attributes, which count only once some code has named them."""

    def finish(self) -> None:
        while named := [each for each in self._waiting if each[1] in self._words]:
            self._waiting = [each for each in self._waiting if each[1] not in self._words]
            for each in named:
                self.visit(each)

    def visit(self, value: Any) -> None:
        cls = type(value)
        if cls in _ATOMS:
            self.parts.append(value)
            if cls is str:  # As in `attrgetter("speed")`.
                self._words.add(value)
        elif cls is tuple:
            self.parts.append([len(value)])
            for each in value:
                self.visit(each)
        elif value is ArrayLike or value is Array:  # Each version of numpy spells these anew.
            self.parts.append(["array", value is Array])
        elif origin := get_origin(value):  # Python shares equal annotations only at times.
            self.visit(("subscripted", origin, get_args(value)))
        elif id(value) in self._numbers:
            self.parts.append(["again", self._numbers[id(value)]])
        else:
            self._numbers[id(value)] = len(self.objects)
            self.objects.append(value)
            self.visit(("new", *self._contents(value)))

    def _contents(self, value: Any) -> tuple[object, ...]:
        match value:
            case ForwardRef():
                return (value.__forward_arg__,)
            case _ if "typing" in (type(value).__module__, getattr(value, "__module__", None)):
                return "typing", getattr(value, "__name__", None)
            case FunctionType():
                return library_name(value) or self._function(value), vars(value)
            case type():
                return (library_name(value) or self._class(value),)
            case ModuleType():
                if not _is_library(value.__name__):
                    number = len(self.objects)
                    self._waiting += [(number, *each) for each in sorted(vars(value).items())]
                return (value.__name__,)
            case dataclasses.Field():
                flags = value.init, value.compare, value.hash, value.kw_only
                return value.name, value.default, value.default_factory, *flags
            case _ if type(value).__name__ == "_DataclassParams":
                return value.init, value.eq, value.order, value.unsafe_hash, value.frozen
            case Native():
                if not name_at(value.address):
                    raise _OpaqueError
                return name_at(value.address), vars(value) | {"address": 0}
            case Field():  # Its private attributes follow from the others.
                return tuple(each for each in vars(value).items() if each[0][0] != "_")
            case np.ndarray() if not value.dtype.hasobject:
                return type(value), str(value.dtype), value.shape, blake2b(value.tobytes()).digest()
            case np.dtype() | np.ufunc():
                return (repr(value),)
            case set() | frozenset():
                return type(value), *sorted(value, key=repr)
            case _ if type(value) in (dict, MappingProxyType):
                return "dict", *value.items()
            case _ if type(value) is list:
                return "list", *value
            case Enum():
                return type(value), *_attributes(value)
            case MethodType():
                return value.__func__, value.__self__
            case BuiltinFunctionType():
                return value.__name__, value.__self__
            case classmethod() | staticmethod():
                return type(value), value.__func__
            case property():
                return property, value.fget
            case cached_property():
                return cached_property, value.func
            case GetSetDescriptorType() | MemberDescriptorType():
                return (value.__name__,)
        return type(value), _pickled_state(value), *_attributes(value)

    def _function(self, function: FunctionType) -> object:
        code, scope, enclosed = function.__code__, function.__globals__, []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The variable is not set yet.
                enclosed.append(cell.cell_contents)
        given = code.co_name, enclosed, function.__defaults__, function.__kwdefaults__
        if code.co_filename == "<string>":  # It came from `exec`, so there is no text to hash.
            raise _OpaqueError
        if not _is_written_by_user(function):
            return given if str(scope.get("__name__")).startswith("ecs.") else code.co_name
        hints = function.__annotations__
        # Rules call a substitute in the place of a column form, whose body they never run.
        replaced = substitute_for(function) is not function
        words = _quoted(hints) if replaced else self._words_of(code, scope)
        return *given, code.co_firstlineno, hints, self._looked_up(words, scope)

    def _words_of(self, code: CodeType, scope: dict[str, Any]) -> set[str]:
        """Hash a function's file, and return the names that may be globals of the function.

        The names come from the text too, since the bytecode has no trace of a local's annotation.
        """
        codes = [code]
        for each in codes:
            codes += [inner for inner in each.co_consts if isinstance(inner, CodeType)]
        words = {name for each in codes for name in each.co_names}
        lines = text_of(scope, code.co_filename).lines
        last = max(line or 0 for each in codes for _, _, line in each.co_lines())
        text = _PROSE.sub("", "".join(lines[code.co_firstlineno - 1 : last]))
        if not text or _READS_OUTSIDE.search(text):
            raise _OpaqueError
        if code.co_filename not in self.files:
            self.files[code.co_filename] = None
            self.parts.append(blake2b("".join(lines).encode()).digest())
        self.parts.append([*self.files].index(code.co_filename))
        if code.co_name == "<lambda>":  # Its line may have several.
            self.parts.append(min(at for *_, at, end in code.co_positions() if at and end))
        self._words |= words
        own = {name for each in codes for name in (*each.co_varnames, *each.co_cellvars)}
        respelt = words.difference(re.findall(r"\w+", text))  # As Python does to `__private`.
        return {*_VARIABLE.findall(text)} - (own - words) | respelt

    def _looked_up(self, words: set[str], scope: dict[str, Any]) -> object:
        self._words |= words
        return tuple((name, scope[name]) for name in sorted(words & scope.keys()))

    def _class(self, cls: type) -> object:
        members = []
        accessors = cls.__members__ if issubclass(cls, Enum) else vars(cls).get("_fields", ())
        for name, value in _attributes(cls):
            if name in accessors:  # Python makes these for an enum's members and a tuple's fields.
                continue
            if isinstance(value, _METHODS) and not _is_special(name):
                self._waiting.append((len(self.objects), name, value))
                value = None
            members.append((name, value))
        quoted = _quoted(vars(cls).get("__annotations__", {}))
        scope = getattr(sys.modules.get(cls.__module__), "__dict__", {})
        return cls.__name__, type(cls), cls.__bases__, members, self._looked_up(quoted, scope)


def _quoted(annotations: dict[str, object]) -> set[str]:
    """Return the names in some annotations. A quoted name is looked up in its module."""
    return set(re.findall(r"\w+", repr([*annotations.values()])))


def _attributes(value: object) -> list[tuple[str, object]]:
    """Leave out what Python keeps for itself, and caches, which fill as a program runs."""
    return [
        (name, each)
        for name, each in sorted(getattr(value, "__dict__", {}).items())
        if (not _is_special(name) or name in _SPECIAL_DATA or _is_written_by_user(each))
        and name != "_abc_impl"
        and not isinstance(getattr(type(value), name, None), cached_property)
    ]


def _is_special(name: str) -> bool:
    return name[0] == name[-1] == "_"


def _is_written_by_user(method: Any) -> bool:
    """Tell a game's function from a library's, and from one that `dataclasses` has generated."""
    function = method.__func__ if isinstance(method, classmethod | staticmethod) else method
    if not isinstance(function, FunctionType) or function.__code__.co_filename == "<string>":
        return False
    module = sys.modules.get(str(function.__globals__.get("__name__")))
    return not (module and vars(module) is function.__globals__ and _is_library(module.__name__))


def _pickled_state(value: object) -> object:
    """Return what `copy` would make a value from, less the attributes that `_attributes` gives."""
    if str(getattr(type(value).__reduce__, "__module__", "")).startswith("ecs."):
        return None  # The engine pickles a rule or a game by its name, and keeps state in `vars`.
    try:
        reduced = value.__reduce_ex__(4)
    except Exception as error:  # A user's class can fail in any way.
        raise _OpaqueError from error
    if isinstance(reduced, str):
        return reduced
    make, arguments, *rest = reduced
    state, *items = rest or [None]
    own = isinstance(state, dict) and state.keys() == getattr(value, "__dict__", {}).keys()
    return make, arguments, None if own else state, *(tuple(each) for each in items[:2] if each)
