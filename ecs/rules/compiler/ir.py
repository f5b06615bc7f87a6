"""The checked form of a function: a small tree in which everything has a type.

An *effect* is an expression that can fail, or that reads or changes memory. It stands only as the
whole value of an `Assign`, so the order of the statements is Python's order of evaluation. Any
other expression is *pure*, and may be worked out late, twice or never.
"""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ecs.errors import RuleError
from ecs.rules.compiler.library.table import Primitive
from ecs.rules.compiler.source import Source
from ecs.rules.faults import Site
from ecs.rules.native import Links
from ecs.rules.types.definitions import NEVER, Type
from ecs.rules.types.unification import Collection
from ecs.schema.component import Kind
from ecs.schema.fields import Field


def unknown(node: object) -> TypeError:
    """Return the error for a node that a pass has no case for."""
    return TypeError(f"the rule compiler has met a {type(node).__name__}, which it does not know")


@dataclass(eq=False, repr=False)
class Expr:
    type: Type


@dataclass(eq=False, repr=False)
class Constant(Expr):
    value: Any


@dataclass(eq=False, repr=False)
class Local(Expr):
    """A variable. The checker's own have numbers for names, and most of those are set `once`."""

    name: str
    once: bool = False


@dataclass(eq=False, repr=False)
class Apply(Expr):
    """An effect, unless the primitive is pure."""

    primitive: Primitive
    args: Sequence[Expr]
    links: Links = ()


@dataclass(eq=False, repr=False)
class Choice(Expr):
    test: Expr
    yes: Expr
    no: Expr


@dataclass(eq=False, repr=False)
class Pack(Expr):
    """Builds a struct or a vector."""

    args: Sequence[Expr]


@dataclass(eq=False, repr=False)
class Item(Expr):
    """An item of a struct or a vector."""

    value: Expr
    index: int


@dataclass(eq=False, repr=False)
class Part(Expr):
    """A view of a component's field, or else of an array, after some indices that are in range.

    One with no axis left is only for `Load` and `Store`.
    """

    base: Expr
    field: Field | None
    indices: Sequence[Expr] = ()


@dataclass(eq=False, repr=False)
class Load(Expr):
    """Reads one number, or a whole vector. An effect."""

    part: Part


@dataclass(eq=False, repr=False)
class Call(Expr):
    """An effect."""

    function: "Function"
    args: Sequence[Expr]


@dataclass(eq=False, repr=False)
class Start(Call):
    """Makes a generator. One that is used up where it is made needs no room in the arena."""

    lasting: bool = True


@dataclass(eq=False, repr=False)
class Resume(Expr):
    """Gives whether a generator has yielded, and what. An effect."""

    generator: Expr


@dataclass(eq=False, repr=False)
class Statement:
    site: Site
    subject: Expr | None
    """The component of the entity that the statement is about."""


Block = list[Statement]


@dataclass(eq=False, repr=False)
class Assign(Statement):
    target: Local
    value: Expr


@dataclass(eq=False, repr=False)
class Store(Statement):
    """Writes one number that is known to fit, or a whole vector."""

    part: Part
    value: Expr


@dataclass(eq=False, repr=False)
class If(Statement):
    test: Expr
    body: Block
    otherwise: Block


@dataclass(eq=False, repr=False)
class Loop(Statement):
    """Repeats until a `break`."""

    body: Block


@dataclass(eq=False, repr=False)
class Jump(Statement):
    """`break`, `continue`, `return` or `yield`. The types that it must give show only once all the
    paths that it meets are known, so their conversions are put `before` it afterwards."""

    keyword: str
    value: Expr | None = None
    before: Block = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Unreachable(Statement):
    """Ends a path that an earlier statement is sure to have left."""


@dataclass(eq=False, repr=False)
class Debug(Statement):
    """A call of `print` or of the debugger, which only the interpreter is given."""

    node: ast.expr


@dataclass(eq=False, repr=False)
class Function:
    """One specialisation of a function. What it reads and writes includes what it calls."""

    source: Source
    parameters: dict[str, Type]
    journalled: frozenset[Kind] = frozenset()
    """The kinds whose writes it notes in the run's `rule_journal`."""
    result: Type = NEVER
    """For a generator, what it yields."""
    body: Block = field(default_factory=list)
    reads: set[Kind] = field(default_factory=set)
    native_reads: set[Kind] = field(default_factory=set)
    """Those of its `reads` that natives make."""
    writes: set[Kind] = field(default_factory=set)
    watches: set[Kind] = field(default_factory=set)
    creates: set[Kind] = field(default_factory=set)
    """What it spawns, adds or emits."""
    fields: set[Field] = field(default_factory=set)
    """The fields that it assigns to."""
    traits: set[str] = field(default_factory=set)
    """Of "commands" and "memory": that it queues any, or takes any."""

    # The rest is the checker's own.
    refusals: list["RuleError | Function"] = field(default_factory=list)
    """The mistakes in it, and the functions that it calls that have any."""
    has_free_loop: bool = False
    """Whether it can go round a loop without burning fuel."""
    origins: frozenset[str] = frozenset()
    """The parameters whose vectors its result may hold."""
    collections: dict[object, Collection] = field(default_factory=dict)
    """The type of each collection that it makes, which lasts from round to round."""
    round: int | None = -1
    """The round in which it was last checked; or None if no later one could change it."""

    @property
    def commands(self) -> bool:
        return "commands" in self.traits

    def effects(self) -> tuple[set[Any], ...]:
        kinds = self.reads, self.native_reads, self.writes, self.watches, self.creates
        return *kinds, self.fields, self.traits
