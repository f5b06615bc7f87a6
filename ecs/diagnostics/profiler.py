"""The profiler: how long each system takes, tick by tick.

A profiler attaches itself to a world. Without one, a schedule pays a single test in each tick.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter_ns  # noqa: TID251
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from ecs.diagnostics.observer import Observer
from ecs.extension import ffi
from ecs.rules.fused import FusedCall
from ecs.schedule.plan import Step
from ecs.schedule.schedule import Schedule, plan_of, run_steps
from ecs.schema.fields import Array
from ecs.state import untimed
from ecs.world import World

T = TypeVar("T")
Category = Literal["tick", "system", "engine", "section"]


class Span(NamedTuple):
    """One timed piece of work, in nanoseconds on the clock of `time.perf_counter_ns`."""

    category: Category
    name: str
    start: int
    duration: int


class _Laps:
    """Room for the times that C takes inside a fused call. Copying it is all that a tick does."""

    def __init__(self, call: FusedCall, *, whole: bool) -> None:
        self._names, self._whole = call.names, whole
        self.times = ffi.new("int64_t[]", len(call.names) + 2 * whole)
        self.buffer = ffi.buffer(self.times)

    def spans(self, start: int, copy: bytes, took_inputs: bool = False) -> Iterator[Span]:
        """Yield the spans of a call that began at `start`, from a copy of `buffer`."""
        times = memoryview(copy).cast("q").tolist()
        if took_inputs:
            yield Span("engine", "inputs", start, times[0])
        start = began = start + (times.pop(0) if self._whole else 0)
        for name, duration in zip(self._names, times, strict=False):
            yield Span("system", name, start, duration)
            start += duration
        if self._whole:
            yield Span("engine", "commands", start, times[-1])
            yield Span("tick", "tick", began, start + times[-1] - began)


@dataclass(frozen=True)
class Timings:
    """All that was timed between two calls of `Profiler.frame`, in the order in which it ended.

    A `tick` is a whole `Schedule.run`. In it lie each `system`, and then the `engine`'s `commands`.
    The engine's other spans are a game's `inputs`, which come just before the tick, and
    `snapshot`, `restore`, `checksum` and `match checksum`.
    """

    spans: Sequence[Span]
    compiled: frozenset[str] = frozenset()
    """The names of the systems that ran as C."""

    @property
    def ticks(self) -> int:
        return sum(span.category == "tick" for span in self.spans)

    @property
    def rollbacks(self) -> int:
        return sum(span[:2] == ("engine", "restore") for span in self.spans)

    def times(self, category: Category = "system") -> dict[str, Array]:
        """Return the microseconds of each run of each name. Systems are in schedule order."""
        runs: dict[str, list[int]] = {}
        for span in self.spans:
            if span.category == category:
                runs.setdefault(span.name, []).append(span.duration)
        return {name: np.array(durations) / 1000 for name, durations in runs.items()}

    def trace(self) -> dict[str, Any]:
        """Return the spans in Chrome's trace event format, ready for `json.dump`."""
        spans = sorted(self.spans, key=lambda span: (span.start, -span.duration))
        events = [
            {"name": name, "cat": category, "ph": "X", "pid": 1, "tid": 1}
            | {"ts": (start - spans[0].start) / 1000, "dur": duration / 1000}
            for category, name, start, duration in spans
        ]
        return {"traceEvents": events, "displayTimeUnit": "ns"}


class Profiler(Observer):
    """Times a world's ticks, systems, snapshots, restores and checksums, from `start` to `stop`.

    Between two frames it keeps the last `limit` spans.

        with Profiler(world) as profiler:
            schedule.run(world)
        profiler.frame().times()
    """

    _fuses = True

    def __init__(self, world: World, *, limit: int | None = 100_000) -> None:
        super().__init__(world)
        self._spans: deque[tuple[Any, ...]] = deque(maxlen=limit)
        """The fields of a span; or for a fused call, its `_Laps` and what `_Laps.spans` takes."""
        self._whole: dict[Schedule, tuple[FusedCall, _Laps] | None] = {}
        """Each schedule that has run, with the one call that is its whole tick, if there is one."""

    def start(self) -> None:
        super().start()
        self._state.timer = self._time_engine

    def stop(self) -> None:
        if self.running:
            super().stop()
            self._state.timer = untimed

    def frame(self) -> Timings:
        """Return what has been timed since the last call, and forget it."""
        newest_first: list[Span] = []
        limit = self._spans.maxlen
        while self._spans and (limit is None or len(newest_first) < limit):
            first, *rest = self._spans.pop()
            spans = [*first.spans(*rest)] if isinstance(first, _Laps) else [Span(first, *rest)]
            newest_first += spans[::-1]
        self._spans.clear()
        compiled = frozenset().union(*(plan_of(each).compiled for each in self._whole))
        return Timings(newest_first[:limit][::-1], compiled)

    @contextmanager
    def section(self, name: str) -> Iterator[None]:
        """Time work of your own, such as bots or drawing, while the profiler runs."""
        start = perf_counter_ns()
        yield
        if self.running:
            self._spans.append(("section", name, start, perf_counter_ns() - start))

    def _wrap(self, step: Step) -> Callable[[World], None]:
        record, name, run = self._spans.append, step.name, step.run

        def timed(world: World) -> None:
            start = perf_counter_ns()
            run(world)
            record(("system", name, start, perf_counter_ns() - start))

        if not (isinstance(run, FusedCall) and run.compiled):
            return timed
        laps = _Laps(run, whole=False)

        def timed_inside(world: World) -> None:
            start = perf_counter_ns()
            run(world, None, laps.times)
            record((laps, start, laps.buffer[:]))

        return timed_inside

    def _tick(self, schedule: Schedule, seats: Any, inputs: Any) -> bool:
        if schedule not in self._whole:
            whole = plan_of(schedule).whole
            self._whole[schedule] = (whole, _Laps(whole, whole=True)) if whole else None
        if not (found := self._whole[schedule]):
            return super()._tick(schedule, seats, inputs)
        call, laps = found
        start = perf_counter_ns()
        if taken := call.tick(self._world, self._state, seats, inputs, laps.times):
            self._spans.append((laps, start, laps.buffer[:], bool(seats)))
        return taken

    def _play(self, schedule: Schedule) -> None:
        steps, world = self._steps(schedule), self._world
        start = perf_counter_ns()
        run_steps(world, steps)
        played = perf_counter_ns()
        self._state.finish_tick()
        end = perf_counter_ns()
        self._spans.append(("engine", "commands", played, end - played))
        self._spans.append(("tick", "tick", start, end - start))

    def _time_engine(self, name: str, work: Callable[..., T], /, *arguments: Any) -> T:
        start = perf_counter_ns()
        result = work(*arguments)
        self._spans.append(("engine", name, start, perf_counter_ns() - start))
        return result
