"""Change detection for rules. The memory is the same kind of event as a column system's."""

from ecs.extension import ffi, lib
from ecs.queries.changes import seen
from ecs.rules.memo import memoised
from ecs.rules.native import InboxLink, Native, QueryLink, address_of
from ecs.rules.types import INT, Copy, Span, Tuple
from ecs.schema.component import Kind, fields_of, offset_of


def removed_type(kind: Kind) -> Span:
    return Span(Tuple((INT, Copy(kind))))


@memoised
def native(name: str, kind: Kind) -> Native:
    """Return "added", "changed" or "removed" for a component, or the system "remember"."""
    lanes = bytearray(kind.dtype.itemsize)
    for field in fields_of(kind).values():
        whole, offset = kind.dtype[field.name], offset_of(kind, field.name)
        step = field.dtype.itemsize if field.dtype.kind == "f" else 1
        lanes[offset : offset + whole.itemsize : step] = [step] * (whole.itemsize // step)
    links = QueryLink((kind,)), InboxLink(seen(kind), own=True), len(lanes), bytes(lanes)
    return Native(address_of(ffi, lib, f"rule_watch_{name}"), links)
