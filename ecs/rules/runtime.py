"""A world's side of the C that rules run in: its `rule_run`, and the words that links become."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

from ecs.extension import ffi, lib
from ecs.rules.faults import Fault
from ecs.rules.native import InboxLink, Link, Native, QueryLink, flattened
from ecs.rules.types.definitions import BOOL, FLOAT, INT, Copy, Row, Span, Tuple, Type
from ecs.rules.types.traits import is_number
from ecs.rules.values import bytes_of, convert, view_class
from ecs.schema.identity import Entity, Match
from ecs.state import BaseWorld, WorldState, state_of

interrupts: list[BaseException] = []
"""What a signal's handler has raised in the middle of a rule. Handlers run on the main thread."""
_INTERPRETED_TURN = 256
"""The fuel that one turn of an interpreted loop burns, which is far slower than C's."""


class _Interpreting(threading.local):
    runtime: Any = None
    """The `Runtime` of the world in which this thread is interpreting a rule."""


interpreting = _Interpreting()


def interrupted(_class: object, error: BaseException, _traceback: object) -> int:
    interrupts.append(error)
    return int(lib.RULE_INTERRUPTED)


@ffi.def_extern(onerror=interrupted)  # type: ignore[untyped-decorator]
def rule_check_signals() -> int:
    """Python runs the handlers of waiting signals whenever it enters a function."""
    return int(lib.RULE_OK)


class Runtime:
    def __init__(self, state: WorldState) -> None:
        self._number = state.storage.kinds.number
        self._made: dict[object, Any] = {}
        """The C objects that links point to, which every program shares."""
        self.run = ffi.gc(ffi.new("rule_run *"), lib.rule_close)
        matches = self._object(QueryLink((Match, Entity)))
        lib.rule_open(self.run, state.c, matches, lib.rule_check_signals)

    def words(self, links: Sequence[Link]) -> Any:
        """Return a C array with a word for each of some flattened links."""
        words = ffi.new("rule_word[]", len(links) + 1)
        for word, link in zip(words, links, strict=False):
            if isinstance(link, Native):
                word.native = ffi.cast("rule_native", link.address)
            elif isinstance(link, QueryLink | InboxLink | bytes):
                word.pointer = self._object(link)
            elif isinstance(link, float):
                word.real = link
            else:
                word.integer = link if isinstance(link, int) else self._number(link)
        return words

    def _object(self, link: QueryLink | InboxLink | bytes) -> Any:
        if link not in self._made:
            if isinstance(link, QueryLink):
                kinds = ffi.new("int32_t[]", [*map(self._number, link.kinds + link.without), 0])
                query = [len(link.kinds), len(link.without), kinds, kinds + len(link.kinds)]
                self._made[link, "kinds"] = kinds
                self._made[link] = ffi.gc(ffi.new("rule_query *", query), lib.rule_free_query)
            elif isinstance(link, InboxLink):
                inbox = ffi.new("rule_inbox *", [self._number(link.kind)])
                self._made[link] = ffi.gc(inbox, lib.rule_free_inbox)
            else:
                self._made[link] = ffi.new("char[]", link)
        return self._made[link]

    def call(self, native: Native, arguments: Sequence[tuple[Any, Type]], result: Type) -> Any:
        """Call a native function as compiled code does."""
        if id(native) not in self._made:
            self._made[id(native)] = native, self.words(list(flattened((native,))))
        _, links = self._made[id(native)]
        given = [word for value, type_ in arguments for word in _words(value, type_)]
        out = ffi.new("rule_word[2]")
        if fault := links[0].native(self.run, links + 1, ffi.new("rule_word[]", given or 1), out):
            if fault == lib.RULE_INTERRUPTED:
                raise interrupts.pop()
            late = fault == lib.RULE_OVERTIME
            raise Fault(fault, self.run.detail[0].integer if late else self.message())
        if isinstance(result, Span):
            return _records(ffi.cast("char *", out[0].pointer), out[1].integer, result.item)
        return (
            convert(out[0].real if result is FLOAT else out[0].integer, result)
            if is_number(result)
            else None
        )

    def message(self) -> str:
        return str(ffi.string(self.run.message), "utf-8", "replace")


def runtime_of(state: WorldState) -> Runtime:
    runtime: Runtime | None = state.runtime
    if runtime is None:
        runtime = state.runtime = Runtime(state)
    return runtime


def turn() -> None:
    """Count one turn of an interpreted loop, as `rule_turn` does for a compiled one."""
    if runtime := interpreting.runtime:
        run = runtime.run
        run.fuel -= _INTERPRETED_TURN
        if run.fuel < 0 and (fault := lib.rule_spend(run)):
            raise Fault(fault, run.detail[0].integer)


def admit(size: int) -> None:
    """Count an event that an interpreted rule is about to send, as `rule_emit` does."""
    if (runtime := interpreting.runtime) and (fault := runtime.run.admit(runtime.run, size)):
        raise Fault(fault)


def note_write(address: int) -> None:
    """Add an interpreted rule's write to the journal, as `rule_note_write` does."""
    journal = interpreting.runtime.run.journal
    if journal.count < journal.capacity:
        journal.addresses[journal.count] = ffi.cast("void *", address)
    journal.count += 1


def set_budget(world: BaseWorld, seconds: float) -> None:
    """Limit the CPU time that each match's rules may take in one tick. `inf` is no limit."""
    nanoseconds = max(seconds * 1e9, 1)
    runtime_of(state_of(world)).run.budget = int(nanoseconds) if nanoseconds < 2**62 else 0


def call_native(native: Native, arguments: Sequence[tuple[Any, Type]], result: Type) -> Any:
    return interpreting.runtime.call(native, arguments, result)


def _words(value: Any, type_: Type) -> Iterator[dict[str, Any]]:
    if isinstance(type_, Tuple):
        for each, item in zip(value, type_.items, strict=True):
            yield from _words(each, item)
    elif isinstance(type_, Row | Copy):
        yield {"pointer": ffi.new("char[]", bytes_of(value))}
    elif isinstance(type_, Span) and isinstance(type_.item, Copy):
        yield {"pointer": ffi.new("char[]", b"".join(map(bytes_of, value)))}
        yield from ({"integer": len(value)}, {"integer": type_.item.kind.dtype.itemsize})
    elif is_number(type_):
        yield {"integer" if type_ in (BOOL, INT) else "real": value}


def _records(start: Any, count: int, item: Type) -> tuple[Any, ...]:
    """Copy a native's list: of records, or of pairs of a serial and a record."""
    record = item.items[1] if isinstance(item, Tuple) else item
    assert isinstance(record, Copy)
    size, view = record.kind.dtype.itemsize, view_class(record.kind)
    stride = size if item is record else 8 + (max(size, 1) + 7) // 8 * 8
    data = ffi.unpack(start, count * stride) if count else b""
    if item is record:
        return tuple(view(data, n * stride) for n in range(count))
    serials = memoryview(data).cast("q")[:: stride // 8]
    return tuple((serial, view(data, n * stride + 8)) for n, serial in enumerate(serials))
