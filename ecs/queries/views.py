"""What a query hands out for a table: a view, None or a mask for each term."""

from typing import Any, TypeVar

import numpy as np

from ecs.queries.changes import recall
from ecs.queries.terms import Term
from ecs.schema.component import Component, Kind, from_fields
from ecs.schema.identity import Scenery
from ecs.storage.access import Access
from ecs.storage.storage import Storage
from ecs.storage.table import Table

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")
F = TypeVar("F")
Ask = type[A] | Term[A]
"""A component class, for its view, or a term."""
QueryTerms = tuple[Ask[Any], ...]


def kind_of(term: Ask[Any]) -> Kind:
    return term.kind if isinstance(term, Term) else term


def required(terms: QueryTerms) -> tuple[Kind, ...]:
    """Return the components that an entity needs in order to answer to some terms."""
    return tuple(kind_of(term) for term in terms if not isinstance(term, Term) or is_mask(term))


def is_mask(term: Ask[Any]) -> bool:
    return isinstance(term, Term) and term.role != "optional"


def make_views(
    storage: Storage, access: Access, table: Table, terms: QueryTerms, shape: tuple[int, ...]
) -> tuple[Component | None, ...]:
    """Return a view for each term, or None for a mask and for a component that the table lacks."""
    changeable = Scenery not in table.kinds
    views: list[Component | None] = []
    for kind in terms:
        if isinstance(kind, Term):
            if is_mask(kind) or kind.kind not in table.kinds:
                views.append(None)
                continue
            kind = kind.kind
        writable = changeable and access.may_write(kind)
        arrays = table.arrays(kind, writable, shape)
        if writable:
            arrays = {name: array.view() for name, array in arrays.items()}
            storage.lent += arrays.values()
        view = from_fields(kind, arrays)
        storage.views.append(view)
        views.append(view)
    if access.read_tracer:
        access.note(table, map(kind_of, terms))
    return tuple(views)


def with_masks(
    access: Access, table: Table, terms: QueryTerms, views: tuple[Any, ...], shape: tuple[int, ...]
) -> tuple[Any, ...]:
    """Fill in a mask for each `added` or `changed` term. Unlike views, masks are not kept."""
    return tuple(
        recall(access, term.kind).mask(table, values=term.role == "changed").reshape(shape)
        if isinstance(term, Term) and is_mask(term)
        else view
        for term, view in zip(terms, views, strict=True)
    )


def blank(term: Ask[Any], shape: tuple[int, ...]) -> Any:
    """Return what stands for a term in a world that has no match."""
    if is_mask(term):
        return np.zeros(shape, np.bool_)
    return kind_of(term).blank(*shape)
