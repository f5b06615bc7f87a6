"""`backcourt sim`: bot matches in one world, with no window."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from signal import SIG_IGN, SIGINT, signal
from typing import Any

import numpy as np
from rich.table import Table

from ecs import Component, Game
from ecs.internal import SeedFinder, moves_of
from games.catalog import find_game
from games.cli.analysis.standings import describe, standings
from games.cli.arguments import (
    Cores,
    Count,
    Flag,
    Level,
    Lineup,
    Matches,
    Seed,
    Settings,
    settings_of,
)
from games.cli.terminal import console, print_json, progress
from games.duration import format_duration
from games.policies.lineup import lineup_of, with_bots
from net.replay import Recorder, file_name

LONGEST_MINUTES = 60
"""Without --ticks, a match that has no result after this much play is stopped."""
ROWS_SHOWN = 20
PROGRESS_TICKS = 16


def sim(
    game: str,
    /,
    *,
    matches: Matches = 1,
    seed: Seed = 0,
    ticks: Count | None = None,
    record: Path | None = None,
    level: Level = "normal",
    bots: Lineup = (),
    settings: Settings = (),
    cores: Cores = 1,
    json: Flag = False,
) -> None:
    """Play bot matches without a window, and print the results.

    Args:
        game: An installed game's name, or a Python file.
        matches: How many matches to play, all in one world.
        seed: The first match's seed. Match i has this seed plus i.
        ticks: Stop matches that have no result after this many ticks. By default, an hour's.
        record: A folder, which is made if need be, to get a replay of each match.
        level: How well the bots play.
        bots: [SIDE=]FILE.py, your own bots for one side or for all; or a level. May be repeated.
        settings: NAME=VALUE, for each of the game's settings to change.
        cores: How many processes to share the matches among. The results are the same.
        json: Print one JSON object.
    """
    chosen = with_bots(find_game(game), bots)
    changed = settings_of(chosen, settings)
    limit = ticks or LONGEST_MINUTES * 60 * chosen.tick_rate
    with progress(f"Playing {chosen.name}", matches) as show:
        seeds = range(seed, seed + matches)
        if min(cores, matches) == 1:
            report = simulate(chosen, seeds, limit, level, show, record, changed)
        else:
            report = _on_cores(cores, game, seeds, limit, level, show, record, settings, bots)
    if bots:
        names = [who or level for who in lineup_of(chosen, bots)]
        report["sides"] = standings(names, report["matches"])
    if json:
        print_json(report)
    else:
        _print_table(chosen, report)


def simulate(
    game: Game,
    seeds: range,
    limit: int,
    level: str = "normal",
    on_progress: Callable[[float], None] = lambda done: None,
    record: Path | None = None,
    settings: Component | None = None,
) -> dict[str, Any]:
    """Play each seed to its first result, or for `limit` ticks, closing matches as they end."""
    world, bots = game.new_world(), game.new_bots(level)
    live_seeds = np.array(seeds, np.uint64)
    finder = SeedFinder(game, world)
    live = finder.open(live_seeds, settings)
    recorder = Recorder(game, world)
    if record:
        for match, seed in zip(live.tolist(), seeds, strict=True):
            recorder.start(match, record / file_name(game, f"seed-{seed}"))
    finished: list[dict[str, Any]] = []
    seconds = 0.0
    for tick in range(1, limit + 1):
        started = time.perf_counter()
        try:
            game.stamp(world, inputs := moves_of(game, world, bots))
            finder.step(inputs)
            seconds += time.perf_counter() - started
            recorder.record(inputs)
            results = game.results(world)
        except Exception as error:
            finder.note(error, lambda: (game.new_bots(level)(world), game.results(world)))
            raise
        if tick == limit or np.count_nonzero(results.over):
            ended, stats = results.over | (tick == limit), dict(results.stats)
            rows = np.flatnonzero(ended)
            for row, checksum in zip(rows, world.matches.checksum(live[rows]), strict=True):
                finished.append(
                    {
                        "seed": int(live_seeds[row]),
                        "ticks": tick,
                        "score": results.score[row].tolist(),
                        "winner": int(results.winner[row]) or None,
                        "checksum": f"{checksum:016x}",
                        "stats": {name: each[row].item() for name, each in stats.items()},
                    }
                )
            recorder.finish(*live[rows].tolist())
            world.matches.close(live[rows])
            live, live_seeds = live[~ended], live_seeds[~ended]
            if not len(live):
                break
        if tick % PROGRESS_TICKS == 0:
            on_progress(len(finished) + len(live) * tick / limit)
    return {"seconds": seconds, "matches": sorted(finished, key=lambda match: match["seed"])}


def _on_cores(
    cores: int,
    game: str,
    seeds: range,
    limit: int,
    level: str,
    on_progress: Callable[[float], None],
    record: Path | None,
    settings: Settings,
    bots: Lineup,
) -> dict[str, Any]:
    """Give each process a world with a share of the seeds. Report the slowest process's time."""
    shares = [seeds[first::cores] for first in range(min(cores, len(seeds)))]
    reports, matches = [], []
    play = partial(_share, game, limit, level, record, settings, bots)
    with get_context("spawn").Pool(len(shares), signal, (SIGINT, SIG_IGN)) as pool:
        for report in pool.imap_unordered(play, shares):
            reports.append(report["seconds"])
            matches += report["matches"]
            on_progress(len(matches))
    return {"seconds": max(reports), "matches": sorted(matches, key=lambda match: match["seed"])}


def _share(
    game: str,
    limit: int,
    level: str,
    record: Path | None,
    settings: Settings,
    bots: Lineup,
    seeds: range,
) -> dict[str, Any]:
    chosen = with_bots(find_game(game), bots)
    changed = settings_of(chosen, settings)
    return simulate(chosen, seeds, limit, level, record=record, settings=changed)


def _print_table(game: Game, report: dict[str, Any]) -> None:
    matches = report["matches"]
    table = Table("seed", "time", "score", "winner", "checksum", box=None)
    for match in matches[:ROWS_SHOWN]:
        table.add_row(
            str(match["seed"]),
            format_duration(match["ticks"] / game.tick_rate),
            "-".join(map(str, match["score"])),
            str(match["winner"] or "none"),
            match["checksum"],
        )
    out = console()
    out.print(table)
    if len(matches) > ROWS_SHOWN:
        out.print(f" and {len(matches) - ROWS_SHOWN:,} more, which --json lists")
    if len(matches) > 1:
        sides = range(1, len(matches[0]["score"]) + 1)
        wins = (f"side {n} won {sum(match['winner'] == n for match in matches)}" for n in sides)
        ticks = statistics.median(match["ticks"] for match in matches)
        median = format_duration(ticks / game.tick_rate)
        out.print(f"Of {len(matches):,} matches, {', '.join(wins)}. Median time: {median}.")
        if "sides" in report:
            out.print(*describe(report["sides"], len(matches)), sep="\n", soft_wrap=True)
    totals = {
        name: (max if name.startswith("longest_") else sum)(each["stats"][name] for each in matches)
        for name in matches[0]["stats"]
    }
    if totals:
        out.print(", ".join(f"{n.replace('_', ' ')} {round(t, 1):,}" for n, t in totals.items()))
    played = sum(match["ticks"] for match in matches)
    out.print(f"{played:,} ticks of play took {report['seconds']:.2f} s.")
