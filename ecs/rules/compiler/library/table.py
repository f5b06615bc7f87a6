"""The tables of built-ins and of methods, and what a row of them is made of."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

from ecs.rules.types.definitions import Plain, Type

T = TypeVar("T")

ANY = Plain("anything")
KEY, ITEM = Plain("key"), Plain("item")
"""Stand for the types that the first operand holds. A collection widens to take the operand."""


@dataclass(frozen=True, eq=False)
class Primitive:
    """One operation of the checked form, and how each of the two back ends does it.

    `c` is a format string, with the operands' numbers as its fields. Those and `result` have the
    attributes of `c_functions.Operand`. `link` is the first link, and `words` a native's arguments.
    If the operation can fail, `c` gives RULE_OK or a fault, and writes its result through `out`.
    """

    kind: Literal["infix", "pure", "effect", "fails"]
    takes: tuple[Type, ...]
    gives: Type | Callable[[Any], Type]
    """A function is given the type of the first operand."""
    c: str
    python: Callable[..., Any]
    more: Callable[[Any], tuple[object, ...]] | None = None
    """Gives constants that follow the operands, from the type of the first."""
    changes: bool = False
    """Whether it changes the collection that is its first operand."""

    def __call__(self, *operands: Any) -> Any:
        raise TypeError("only the library's functions call a primitive, and only when compiled")


class Overloads(tuple[Primitive, ...]):
    """Primitives for several kinds of number, as a value that the library's Python can call."""


@dataclass(frozen=True, eq=False)
class Intrinsic:
    """A function of the checker's, for what depends on types. It is given the scope first."""

    check: Callable[..., Any]
    name: str


infix, pure = partial(Primitive, "infix"), partial(Primitive, "pure")
effect, fails = partial(Primitive, "effect"), partial(Primitive, "fails")

BUILT_INS: dict[object, Any] = {}
"""By Python's own function, or by the class of an operator's node. Of a tuple of primitives, the
first is used that takes the operands' kind of number."""
METHODS: defaultdict[type, dict[str, Any]] = defaultdict(dict)


def built_in(*originals: object) -> Callable[[T], T]:
    def register(function: T) -> T:
        BUILT_INS.update(dict.fromkeys(originals, function))
        return function

    return register


def methods_of(*classes: type) -> Callable[[T], T]:
    """Give built-in classes the functions and properties that are defined in a class's body."""

    def register(body: T) -> T:
        found = {n: v for n, v in vars(body).items() if callable(v) or isinstance(v, property)}
        for each in classes:
            METHODS[each].update(found)
        return body

    return register
