"""Runs an entry in Python, over the same matches and entities, in the same order, as its C does."""

from collections.abc import Iterator
from struct import pack
from traceback import walk_tb
from typing import Any

from ecs.extension import ffi, lib
from ecs.rules.compiler.check.functions import deep_recursion
from ecs.rules.compiler.entries import Checked
from ecs.rules.compiler.write_python import SUBJECT, Written, sites_of, write_python
from ecs.rules.faults import Fault, Site
from ecs.rules.one_match import OneMatch, Rows
from ecs.rules.runtime import interpreting, runtime_of
from ecs.rules.types.definitions import INT, MATCH, Row
from ecs.rules.values import View, bytes_of, contents, view_class, whereabouts_of
from ecs.schema.component import Kind
from ecs.schema.identity import Member, Scenery
from ecs.state import state_of
from ecs.world import World

_PYTHONS_OWN = {
    ZeroDivisionError: lib.RULE_ZERO_DIVISOR,
    OverflowError: lib.RULE_OVERFLOW,
    MemoryError: lib.RULE_NO_MEMORY,
}


class Interpreted:
    """Runs an entry in Python in place of its C function `step_N`, from the world's `rule_run`."""

    def __init__(self, entry: Checked, done: Written) -> None:
        with deep_recursion():
            self._entry, self._function = entry, write_python(entry.function, done)

    @deep_recursion()
    def __call__(self, world: World) -> None:
        outer, interpreting.runtime = interpreting.runtime, runtime_of(state_of(world))
        run, rows, entry = interpreting.runtime.run, Rows(world), self._entry
        try:
            if entry.by_table:
                for views in self._by_table(rows, run):
                    self._call(None, views)
                return
            for row in range(run.match_count):
                if not run.mask or run.mask[row]:
                    run.match, run.scratch_used = row, 0
                    self._in_a_match(OneMatch(rows, row), run)
        except (Fault, *_PYTHONS_OWN) as error:
            raise _explained(error, run.match) from None
        finally:
            interpreting.runtime = outer

    def _by_table(self, rows: Rows, run: Any) -> Iterator[tuple[View, ...]]:
        kinds, without = self._entry.kinds, self._entry.without
        for table in state_of(rows.world).storage.matching(kinds, (*without, Scenery)):
            matches = (
                table.records(Member)["match"].tolist() if table.ordered else [-1] * table.count
            )
            for row, match in enumerate(matches):
                if not run.mask or run.mask[match]:
                    run.match = match
                    yield rows.views(table, row, kinds)

    def _in_a_match(self, match: OneMatch, run: Any) -> None:
        entry = self._entry
        if entry.role == "condition":
            run.mask[run.match] = self._call(match, ())
        elif entry.role == "observation":
            _put(run, run.match * run.seats, bytes_of(self._call(match, (), run.seat)))
        elif entry.role == "reward":
            _put(run, run.match * run.seats, pack("d", self._call(match, (), run.seat)))
        elif entry.role == "results":
            score, over, winner, stats = contents(self._call(match, ()))
            codes = "".join("d" if real else "q" for real in entry.results.real)
            _put(run, run.match, pack(codes, over, winner, *score, *vars(stats).values()))
        elif entry.role == "unmirror":
            (kind,) = entry.kinds
            action = _record_at(run.inputs, run.match * run.seats, kind)
            self._call(match, [action], run.seat)
        elif entry.role == "bot":
            for at, seat in enumerate(range(run.seats), run.match * run.seats):
                run.seat = seat
                memory = [_record_at(run.memory, at, kind) for kind in entry.kinds]
                _put(run, at, bytes_of(self._call(match, memory, seat)))
        else:
            for views in match.query(*entry.kinds, without=entry.without) if entry.kinds else [()]:
                self._call(match, views)

    def _call(self, match: OneMatch | None, views: Any, seat: int = 0) -> Any:
        components, given = iter(views), {MATCH: match, INT: seat}
        return self._function(
            *(
                next(components)
                if isinstance(each, Row)
                else given.get(each, getattr(each, "value", None))  # type: ignore[call-overload]
                for each in self._entry.function.parameters.values()
            )
        )


def _put(run: Any, place: int, record: bytes) -> None:
    ffi.memmove(run.inputs + place * len(record), record, len(record))


def _record_at(start: Any, place: int, kind: Kind) -> View:
    size = kind.dtype.itemsize
    return view_class(kind)(ffi.buffer(start + place * size, size))


def _explained(error: Exception, match: int) -> Exception:
    """Find the innermost statement of a rule in a traceback, and the innermost entity."""
    site: Site | None = None
    subject: View | None = None
    for frame, line in walk_tb(error.__traceback__):
        if (sites := sites_of(frame.f_globals)) and line in sites and not sites[line].hidden:
            site = sites[line]
            found = frame.f_locals.get(SUBJECT)
            subject = found if isinstance(found, View) else subject
    fault = _PYTHONS_OWN.get(type(error))
    if site is None or not (fault or isinstance(error, Fault)):
        return error
    where = whereabouts_of(subject) if subject else None
    row = where.match if where and not where.scenery else match if match >= 0 else None
    cause = error if isinstance(error, Fault) else Fault(fault)
    explained = site.explain(cause, row, where.entity if where else None)
    return explained.with_traceback(error.__traceback__)
