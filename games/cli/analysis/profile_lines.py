"""`backcourt profile --lines`: the hottest lines and helpers, and a flame graph of them."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ecs import Game
from ecs.internal import Sampler, Site, Stack, sampled_sites
from games.cli.analysis.profile_run import BotRun, HotHelper, HotLine, Hotspots, Report

SECONDS = 2
"""The run is repeated for at least this long, which gives some thousands of samples."""
SECTIONS = ("tick", "bots")
ENGINE_WORK = {
    "viewed_records": "inputs",
    "rule_take_inputs": "inputs",
    "ecs_finish_tick": "commands",
}
"""The parts of a tick that lie outside its systems, by their C functions."""
IN_PYTHON = "the call from Python"


class Sample(NamedTuple):
    """All the samples that have one stack."""

    section: str
    system: str | None
    """The system that was running; or outside all systems and lines, the engine's work."""
    stack: Stack
    count: int  # type: ignore[assignment]


@contextmanager
def with_line_tables() -> Iterator[None]:
    """Have the rules that are checked in this block compiled with their Python lines."""
    earlier = os.environ.get("BACKCOURT_RULES", "")
    os.environ["BACKCOURT_RULES"] = "lines"
    try:
        yield
    finally:
        os.environ["BACKCOURT_RULES"] = earlier


def samples_of(game: Game, sampler: Sampler, matches: int, ticks: int, seed: int) -> list[Sample]:
    """Play the ticks that `measure` has timed, again and again, with no timer in them."""
    sites, end = sampled_sites(game), time.process_time() + SECONDS
    with sampler:
        while time.process_time() < end:
            run = BotRun(game, matches, seed)
            for _ in range(ticks):
                inputs = sampler.run(SECTIONS.index("bots"), run.world, run.inputs)
                sampler.run(SECTIONS.index("tick"), run.world, game.step, run.world, inputs)
                run.replace_finished()
    names: dict[int | None, str] = {n: each.name for n, each in enumerate(game.schedule.systems)}
    return [
        Sample(SECTIONS[stack.section], names.get(stack.place) or _engine_work(stack), stack, count)
        for stack, count in sampler.stacks(sites).most_common()
    ]


def _engine_work(stack: Stack) -> str | None:
    found = (ENGINE_WORK[name] for name in stack.natives if name in ENGINE_WORK)
    return None if stack.lines else next(found, IN_PYTHON)


def _by_section(report: Report, samples: list[Sample]) -> Iterator[tuple[str, float, list[Sample]]]:
    """Yield each section that has samples, with its mean time in microseconds."""
    means = {each.name: each.mean_us for each in (report.tick, *report.outside)}
    for section in SECTIONS:
        if own := [each for each in samples if each.section == section]:
            yield section, means[section], own


def hotspots_of(report: Report, samples: list[Sample]) -> list[Hotspots]:
    return [_hotspots(*each) for each in _by_section(report, samples)]


def _hotspots(section: str, mean_us: float, samples: list[Sample]) -> Hotspots:
    lines: Counter[Site | str] = Counter()
    own: Counter[tuple[str, str]] = Counter()
    inside: Counter[tuple[str, str]] = Counter()
    for _, system, stack, count in samples:
        lines[stack.lines[-1] if stack.lines else str(system)] += count
        helpers = [(site.function, _shown(site.file)) for site in stack.lines]
        own.update(dict.fromkeys(helpers[-1:], count))
        inside.update(dict.fromkeys(helpers, count))  # A recursion counts once.
    total = lines.total()

    def line(place: Site | str, share: float) -> HotLine:
        if isinstance(place, str):
            return HotLine(place, share, share * mean_us)
        where = _shown(place.file), place.line, place.text
        return HotLine(place.function, share, share * mean_us, *where)

    return Hotspots(
        section,
        total,
        [line(place, count / total) for place, count in lines.most_common()],
        [
            HotHelper(*key, count / total, own[key] / total, count / total * mean_us)
            for key, count in inside.most_common()
        ],
    )


def _shown(file: str) -> str:
    """Return a path from the working folder, or else from the folder of Backcourt's packages."""
    for folder in (Path.cwd(), Path(__file__).parents[3]):
        with suppress(ValueError):
            return str(Path(file).relative_to(folder))
    return file


def flame_graph(report: Report, samples: list[Sample]) -> dict[str, Any]:
    """Return speedscope's file format: a profile for each section, in nanoseconds of one tick."""
    frames: dict[Site | str, int] = {}
    profiles = []
    for section, mean_us, own in _by_section(report, samples):
        stacks, total = [], sum(each.count for each in own)
        for _, system, stack, _ in own:
            path: list[Site | str] = [*filter(None, [system]), *stack.lines, *stack.natives]
            stacks.append([frames.setdefault(each, len(frames)) for each in path])
        profiles.append(
            {"type": "sampled", "name": section, "unit": "nanoseconds", "samples": stacks}
            | {"weights": [each.count / total * mean_us * 1000 for each in own]}
            | {"startValue": 0, "endValue": mean_us * 1000}
        )
    return {
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "name": report.game,
        "exporter": "backcourt",
        "shared": {"frames": list(map(_frame, frames))},
        "profiles": profiles,
    }


def _frame(place: Site | str) -> dict[str, Any]:
    if isinstance(place, str):
        return {"name": place}
    name = f"{place.function}:{place.line}  {place.text}"
    return {"name": name, "file": _shown(place.file), "line": place.line}
