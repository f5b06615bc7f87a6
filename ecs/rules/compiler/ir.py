"""The checked form of a function: a small tree in which everything has a type."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ecs.rules.compiler.source import Source
from ecs.rules.faults import Site
from ecs.rules.native import Links, Native
from ecs.rules.types import NONE, Type
from ecs.schema.component import Kind
from ecs.schema.fields import Field


@dataclass(eq=False, repr=False)
class Expr:
    type: Type


@dataclass(eq=False, repr=False)
class Constant(Expr):
    value: Any


@dataclass(eq=False, repr=False)
class Local(Expr):
    name: str


@dataclass(eq=False, repr=False)
class Save(Expr):
    """Keeps a value in a temporary local, so that it is worked out only once."""

    name: str
    value: Expr


@dataclass(eq=False, repr=False)
class Convert(Expr):
    """Widens a value. From `T | None` to `T`, it fails on None."""

    value: Expr


@dataclass(eq=False, repr=False)
class Operation(Expr):
    """A C operator, or a function of the headers in `ecs/rules/c` without its `rule_` prefix.

    With links, even none, the function takes the run and those links first.
    """

    name: str
    args: Sequence[Expr]
    fails: bool = False
    links: Links | None = None
    slots: Sequence[int] | None = None
    """As for `Apply`, where the arguments are not in order."""


@dataclass(eq=False, repr=False)
class Logic(Expr):
    """`and`, or else `or`."""

    conjunction: bool
    values: Sequence[Expr]


@dataclass(eq=False, repr=False)
class Choice(Expr):
    test: Expr
    yes: Expr
    no: Expr


@dataclass(eq=False, repr=False)
class Item(Expr):
    """An item of a tuple, a vector or a list. The index is checked unless it is `safe`."""

    value: Expr
    index: Expr
    safe: bool = False


@dataclass(eq=False, repr=False)
class Load(Expr):
    """A field of a component, or a part of it. It is also what a `Store` writes to."""

    owner: Expr
    field: Field
    indices: Sequence[Expr] = ()


@dataclass(eq=False, repr=False)
class Apply(Expr):
    """Arguments in the order in which they are worked out, and the slot that each one fills."""

    args: Sequence[Expr]
    slots: Sequence[int]


@dataclass(eq=False, repr=False)
class Pack(Apply):
    """Builds a tuple or a component value."""


@dataclass(eq=False, repr=False)
class Call(Apply):
    function: "Function"


@dataclass(eq=False, repr=False)
class NativeCall(Apply):
    native: Native


@dataclass(eq=False, repr=False)
class Send(Expr):
    """`emit`, `spawn`, `despawn`, `add` or `remove`."""

    verb: str
    links: Links
    serial: Expr | None
    values: Sequence[Expr]


@dataclass(eq=False, repr=False)
class Statement:
    site: Site


@dataclass(eq=False, repr=False)
class Evaluate(Statement):
    value: Expr


@dataclass(eq=False, repr=False)
class Assign(Statement):
    name: str
    value: Expr


@dataclass(eq=False, repr=False)
class Store(Statement):
    target: Load
    value: Expr


@dataclass(eq=False, repr=False)
class If(Statement):
    test: Expr
    body: list[Statement]
    otherwise: list[Statement]


@dataclass(eq=False, repr=False)
class While(Statement):
    test: Expr
    body: list[Statement]


@dataclass(eq=False, repr=False)
class For(Statement):
    """Counts `index` from 0 up to `count`."""

    index: str
    count: Expr
    body: list[Statement]


@dataclass(eq=False, repr=False)
class Jump(Statement):
    keyword: str


@dataclass(eq=False, repr=False)
class Return(Statement):
    value: Expr


class Callee(NamedTuple):
    """What the interpreter calls in place of what the source names."""

    target: "Function | Callable[..., Any]"
    method: bool = False
    """Whether the object before the dot is the first argument."""


@dataclass(eq=False, repr=False)
class Notes:
    """Where the function's own syntax needs help in order to act as its C does."""

    constants: dict[ast.AST, Constant] = field(default_factory=dict)
    callees: dict[ast.AST, Callee] = field(default_factory=dict)
    converted: dict[ast.AST, Type] = field(default_factory=dict)
    required: set[ast.AST] = field(default_factory=set)
    """Values that may be None, where they must not be."""
    elements: set[ast.AST] = field(default_factory=set)
    """Subscripts of a component's field."""
    items: set[ast.AST] = field(default_factory=set)
    """Other subscripts, but for slices."""
    sites: dict[int, Site] = field(default_factory=dict)


@dataclass(eq=False, repr=False)
class Function:
    """One specialisation of a function. What it reads and writes includes what it calls."""

    source: Source
    parameters: dict[str, Type]
    variables: dict[str, Type]
    result: Type = NONE
    body: list[Statement] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)
    reads: set[Kind] = field(default_factory=set)
    writes: set[Kind] = field(default_factory=set)
    watches: set[Kind] = field(default_factory=set)
    creates: set[Kind] = field(default_factory=set)
    """What it spawns, adds or emits."""
    commands: bool = False
    """Whether it queues any."""
