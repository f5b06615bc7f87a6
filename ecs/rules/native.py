"""Natives: C that a package offers to rules, or runs as a system in one call with the rules.

A native function is a `rule_native` of `c/run.h`. Its arguments arrive as words, in the order of
its parameters: `integer` for an int or a bool, `real` for a float, one word for each item of a
tuple or a vector, `pointer` to the record for a component, and for a sequence of records their
`pointer`, number and size. A `OneMatch` takes no word. It returns a number in `out[0]`, or a
`Sequence[Kind]` as a pointer in `out[0]` and a count in `out[1]`; `Self` is a sequence like its
first argument. To refuse, it writes `run->message` and returns RULE_REFUSED.

A native system is an `int (rule_run *)` that finds its links in `run->links`. It works on the whole
world, and passes over the matches that `run->mask` leaves out. While it works on one
match, `run->match` names it, so that a refusal ends that match alone.

A native that can be slow calls `rule_burn`, so that its time counts toward the match's budget.

A native function may keep an index of the kinds that it `reads` for as long as `run->epoch` stands.
A rule that calls it and writes one of those kinds notes each write in `run->journal`.

A *link* is something of one world that C needs and cannot name. Each becomes one word.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FunctionType
from typing import Any, TypeVar, cast

from ecs.schema.component import Kind

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


@dataclass(frozen=True)
class QueryLink:
    """A link that becomes a pointer to the `rule_query` for some components."""

    kinds: tuple[Kind, ...]
    without: tuple[Kind, ...] = ()


@dataclass(frozen=True)
class InboxLink:
    """A link that becomes a pointer to the `rule_inbox` for a class of event."""

    kind: Kind


@dataclass(frozen=True)
class Native:
    """A C function. As a link it becomes its address, which its own links follow."""

    address: int
    links: "Links" = ()
    reads: frozenset[Kind] = frozenset()
    writes: frozenset[Kind] = frozenset()
    declaration: FunctionType | None = None
    """A Python function with the native's parameters and annotations. It is never called."""
    refusal: Callable[[Any, str], Exception] | None = None
    """For a system: makes the error for RULE_REFUSED, from the world and `run->message`."""


Link = QueryLink | InboxLink | Kind | Native | bytes | int | float
"""As a link, a class becomes its kind number in the world, and bytes a pointer to them."""
Links = tuple[Link, ...]


def flattened(links: Links) -> Iterator[Link]:
    """Yield one link for each word."""
    for link in links:
        yield link
        if isinstance(link, Native):
            yield from flattened(link.links)


_names: dict[int, str] = {}


def address_of(ffi: Any, lib: Any, name: str) -> int:
    """Return where a function of a cffi extension lies."""
    address = int(ffi.cast("uintptr_t", ffi.addressof(lib, name)))
    _names[address] = name
    return address


def name_at(address: int) -> str:
    """Return the C name of a function that `address_of` has found."""
    return _names.get(address, "")


def native(
    address: int, links: Links = (), *, reads: tuple[Kind, ...] = (), writes: tuple[Kind, ...] = ()
) -> Callable[[FunctionT], FunctionT]:
    """Declare a native function, by a Python function that has its signature and no body."""

    def declare(function: FunctionT) -> FunctionT:
        declaration = cast("FunctionType", function)
        made = Native(address, links, frozenset(reads), frozenset(writes), declaration)
        return in_rules(made)(function)

    return declare


def in_rules(substitute: Callable[..., Any] | Native) -> Callable[[FunctionT], FunctionT]:
    """Give a function or method that works on columns a substitute, which rules call instead."""

    def mark(function: FunctionT) -> FunctionT:
        vars(function)["in_rules"] = substitute
        return function

    return mark


def precomputed(method: FunctionT) -> FunctionT:
    """Mark a method that a rule's compiler runs, for each constant that its `self` can be."""
    vars(method)["precomputed"] = True
    return method


def is_precomputed(function: object) -> bool:
    return isinstance(function, FunctionType) and "precomputed" in vars(function)


def substitute_for(function: object) -> Any:
    while isinstance(function, FunctionType) and "in_rules" in vars(function):
        function = vars(function)["in_rules"]
    return function
