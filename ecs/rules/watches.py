"""The natives behind a rule's `added`, `changed` and `removed`."""

from ecs.extension import ffi, lib
from ecs.queries.changes import seen
from ecs.rules.memo import memoised
from ecs.rules.native import Native, QueryLink, address_of
from ecs.rules.types.definitions import INT, Copy, Span, Tuple
from ecs.schema.component import Kind
from ecs.schema.identity import Entity


def removed_type(kind: Kind) -> Span:
    return Span(Tuple((INT, Copy(kind))))


@memoised
def native(name: str, kind: Kind) -> Native:
    """Return "added", "changed" or "removed" for a component, or the system "remember"."""
    links = QueryLink((kind, Entity)), seen(kind)
    return Native(address_of(ffi, lib, f"rule_watch_{name}"), links)
