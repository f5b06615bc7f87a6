"""The measurements of `backcourt profile`. A `Report` is what `--json` prints."""

from collections.abc import Iterable
from itertools import count, islice
from time import perf_counter_ns

import numpy as np
from msgspec import Struct

from ecs import Array, Game, Input, Profiler, Survey, Timings
from ecs.internal import moves_of, plan_of

VERSION = 1
WARM_UP = 10
"""Ticks that are played before the timing starts, while caches fill."""
SNAPSHOT_SAMPLES = 200
"""About how many of the ticks are followed by a timed snapshot and checksums."""
LARGEST_SWEEP = 256


class Timing(Struct, omit_defaults=True):
    name: str
    mean_us: float
    p99_us: float
    share: float
    """Its share of the tick, from 0 to 1."""
    median_us: float | None = None
    """None in a run that an earlier release saved."""
    compiled: bool = False
    rows: float | None = None
    reads: list[str] | None = None
    writes: list[str] | None = None
    before_us: float | None = None
    fixed_us: float | None = None
    per_match_us: float | None = None


class TableSize(Struct):
    name: str
    rows: int
    bytes_used: int
    bytes_held: int


class SweepPoint(Struct):
    matches: int
    tick_us: float


class Baseline(Struct):
    matches: int
    ticks: int
    gone: list[str]
    """Systems that only the earlier run has."""


class HotLine(Struct, omit_defaults=True):
    name: str
    """Its function; or with no `file`, a system that is not a rule, or the work between systems."""
    share: float
    mean_us: float
    file: str | None = None
    line: int | None = None
    text: str | None = None


class HotHelper(Struct):
    name: str
    file: str
    share: float
    """With all that it calls."""
    own_share: float
    mean_us: float


class Hotspots(Struct):
    section: str
    """Either "tick" or "bots". Each `share` is of that, and the lines' add up to 1."""
    samples: int
    lines: list[HotLine]
    helpers: list[HotHelper]


class Report(Struct, omit_defaults=True):
    version: int
    game: str
    matches: int
    ticks: int
    tick_us: float
    tick: Timing
    systems: list[Timing]
    rest: list[Timing]
    """The parts of the tick that are no system. With `systems`, they add up to `tick`."""
    outside: list[Timing]
    tables: list[TableSize]
    sweep: list[SweepPoint] = []
    hotspots: list[Hotspots] = []
    compared: Baseline | None = None

    def timings(self) -> dict[tuple[str, str], Timing]:
        groups = {"systems": self.systems, "rest": self.rest, "outside": self.outside}
        groups["tick"] = [self.tick]
        return {(group, each.name): each for group, some in groups.items() for each in some}

    def compare_with(self, earlier: "Report") -> None:
        now, gone = self.timings(), []
        for key, then in earlier.timings().items():
            if key in now:
                now[key].before_us = then.mean_us
            else:
                gone.append(then.name)
        self.compared = Baseline(earlier.matches, earlier.ticks, gone)


class BotRun:
    """Bot matches in one world. One that ends is replaced, so that no idle match is timed."""

    def __init__(self, game: Game, matches: int, seed: int) -> None:
        self._game, self._seeds = game, count(seed)
        self.world, self._bots = game.new_world(), game.new_bots()
        self._open(matches)
        for _ in range(WARM_UP):
            game.step(self.world, self.inputs())
            self.replace_finished()

    def _open(self, matches: int) -> None:
        self._game.open(self.world, np.array([*islice(self._seeds, matches)], np.uint64))

    def inputs(self) -> Input:
        inputs = moves_of(self._game, self.world, self._bots)
        self._game.stamp(self.world, inputs)
        return inputs

    def replace_finished(self) -> None:
        (rows,) = np.nonzero(self._game.results(self.world).over)
        if len(rows):
            self.world.matches.close(self.world.matches.ids[rows])
            self._open(len(rows))


def survey_of(game: Game, matches: int, ticks: int, seed: int) -> Survey:
    """Play the ticks that `measure` will time, noting what each system touches."""
    run = BotRun(game, matches, seed)
    with Survey(run.world) as survey:
        for _ in range(ticks):
            game.step(run.world, run.inputs())
            run.replace_finished()
    return survey


def measure(
    game: Game, matches: int, ticks: int, seed: int, survey: Survey | None = None
) -> tuple[Report, Timings]:
    run = BotRun(game, matches, seed)
    world, snapshot = run.world, run.world.snapshot()
    steps: list[tuple[int, int]] = []
    with Profiler(world, limit=None) as profiler:
        for tick in range(ticks):
            with profiler.section("bots"):
                inputs = run.inputs()
            start = perf_counter_ns()  # A section's own cost would count as the tick's.
            game.step(world, inputs)
            steps.append((start, perf_counter_ns()))
            if tick % max(ticks // SNAPSHOT_SAMPLES, 1) == 0:
                world.snapshot(snapshot)
                world.checksum()
                world.matches.checksum(world.matches.ids)
            run.replace_finished()
        # A restore voids cached views, which would slow the next tick, so these come last.
        world.snapshot(snapshot)
        for _ in range(min(ticks, SNAPSHOT_SAMPLES)):
            world.restore(snapshot)
    frame = profiler.frame()
    systems, engine, sections = frame.times(), frame.times("engine"), frame.times("section")
    starts, ends = np.array(steps).T
    step = (ends - starts) / 1000
    # `game.step` checks the inputs' class and shape in Python, before C checks their values.
    checking = [span.start for span in frame.spans if span[:2] == ("engine", "inputs")] - starts

    def timing(name: str, times: Array) -> Timing:
        mean = float(times.mean())
        median, p99 = np.percentile(times, [50, 99]).tolist()
        return Timing(name, mean, p99, mean / float(step.mean()), median)

    rest = {name: engine.pop(name) for name in ("inputs", "commands")}
    rest["inputs"] += checking / 1000
    rest["schedule and timers"] = step - sum(rest.values()) - sum(systems.values())
    report = Report(
        version=VERSION,
        game=game.name,
        matches=matches,
        ticks=ticks,
        tick_us=float(step.mean()),
        tick=timing("tick", step),
        systems=[timing(*each) for each in systems.items()],
        rest=[timing(*each) for each in rest.items()],
        outside=[timing(*each) for each in ({"bots": sections["bots"]} | engine).items()],
        tables=[TableSize(t.name, t.rows, t.bytes_used, t.bytes_held) for t in world.tables()],
    )
    for each in report.systems:
        each.compiled = each.name in frame.compiled
    if survey:
        rows, reads, writes = survey.rows(), survey.reads(), plan_of(game.schedule).facts
        for each, system in zip(report.systems, writes, strict=True):
            each.rows, each.writes = rows[each.name], _names(system.writes)
            each.reads = _names(reads[each.name] - system.writes)
    return report, frame


def _names(kinds: Iterable[type]) -> list[str]:
    return sorted(kind.__name__ for kind in kinds)


def sweep_of(game: Game, report: Report, seed: int) -> None:
    """Time worlds of several sizes, and fit a line to each of a report's timings."""
    most = report.matches if report.matches > 1 else LARGEST_SWEEP
    sizes = [*(4**power for power in range(most.bit_length()) if 4**power < most), most]
    runs = [
        report if size == report.matches else measure(game, size, report.ticks, seed)[0]
        for size in sizes
    ]
    report.sweep = [SweepPoint(run.matches, run.tick_us) for run in runs]
    timings = [run.timings() for run in runs]
    for key, timing in report.timings().items():
        means = np.array([each[key].mean_us for each in timings])
        # Errors count in proportion to the time, or the largest world would decide the fixed cost.
        timing.per_match_us, timing.fixed_us = np.polyfit(
            sizes, means, 1, w=1 / (means + 1)
        ).tolist()
