"""`backcourt profile`: where a game's tick goes."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import Parameter, validators

from ecs.internal import Sampler, naming_errors
from games.catalog import find_game
from games.cli.analysis.profile_lines import flame_graph, hotspots_of, samples_of, with_line_tables
from games.cli.analysis.profile_run import VERSION, Report, measure, survey_of, sweep_of
from games.cli.analysis.profile_tables import print_report
from games.cli.arguments import Flag, Seed
from games.cli.terminal import print_json, progress
from games.errors import UsageError

MOST_TICKS = 100_000
MOST_MATCHES = 100_000
LARGEST_RUN = 2**24

Ticks = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=MOST_TICKS))]
Matches = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=MOST_MATCHES))]


def profile(
    game: str,
    /,
    *,
    matches: Matches = 1,
    ticks: Ticks = 1000,
    seed: Seed = 0,
    lines: Flag = False,
    flame: Path | None = None,
    trace: Path | None = None,
    save: Path | None = None,
    compare: Path | None = None,
    sweep: Flag = False,
    schedule: Flag = False,
    json: Flag = False,
) -> None:
    """Time each system of a game, in bot matches.

    Args:
        game: An installed game's name, or a Python file.
        matches: How many matches to play in one world, up to 100,000.
        ticks: How many ticks to time, up to 100,000.
        seed: The first match's seed.
        lines: Also list the hottest Python lines and helpers of the rules and bots.
        flame: Write a flame graph of the Python lines to this file, for speedscope.
        trace: Write every tick's timings to this file, for Perfetto.
        save: Write the figures to this file, for a later --compare.
        compare: Show each time beside that of a run from --save or --json.
        sweep: Also time 1, 4, 16 and so on up to 256 matches, or up to --matches if that is over
            1, and split each time into a fixed cost and a cost per match.
        schedule: Also list the systems with what each reads and writes.
        json: Print one JSON object.
    """
    for path in filter(None, (trace, save, flame)):
        if path.is_dir() or not path.parent.is_dir():
            raise UsageError(f"{path}: name a file in a folder that exists")
    sampler = Sampler() if lines or flame else None
    with with_line_tables() if sampler else nullcontext():
        chosen = find_game(game)
        earlier = _saved_run(compare, chosen.name) if compare else None
        with progress(f"Profiling {chosen.name}", None):
            survey = survey_of(chosen, matches, ticks, seed)
            report, frame = measure(chosen, matches, ticks, seed, survey)
            samples = samples_of(chosen, sampler, matches, ticks, seed) if sampler else []
            if sweep:
                sweep_of(chosen, report, seed)
    if lines:
        report.hotspots = hotspots_of(report, samples)
    if flame:
        with naming_errors(flame):
            flame.write_bytes(msgspec.json.encode(flame_graph(report, samples)))
    if earlier:
        report.compare_with(earlier)
    if trace:
        with naming_errors(trace):
            trace.write_bytes(msgspec.json.encode(frame.trace()))
    if save:
        with naming_errors(save):
            save.write_bytes(msgspec.json.encode(report))
    if json:
        print_json(msgspec.to_builtins(report))
        return
    if schedule:
        print(survey.describe(chosen.schedule), end="\n\n")
    print_report(report)


def _saved_run(path: Path, game: str) -> Report:
    if not path.is_file():
        raise UsageError(f"{path}: no such file")
    if path.stat().st_size > LARGEST_RUN:
        raise UsageError(
            f"{path}: too large for a saved profile; the limit is {LARGEST_RUN:,} bytes"
        )
    try:
        return _checked(path, path.read_bytes(), game)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UsageError(f"{path}: not a saved profile: {error}") from None


class _Versioned(msgspec.Struct):
    version: int


def _checked(path: Path, data: bytes, game: str) -> Report:
    if msgspec.json.decode(data, type=_Versioned).version > VERSION:
        raise UsageError(f"{path}: saved by a newer Backcourt; profile again with this one")
    report = msgspec.json.decode(data, type=Report)
    if report.game != game:
        raise UsageError(f"{path}: a profile of {report.game!r:.40}, not of {game}")
    return report
