"""A profile as tables for a terminal."""

from collections.abc import Callable

from rich import box
from rich.table import Column, Table

from games.cli.analysis.profile_run import Hotspots, Report, Timing
from games.cli.terminal import console

HOTTEST = 15
"""How many lines, and how many functions, are listed. The JSON has them all."""


def print_report(report: Report) -> None:
    out = console()
    matches = "1 match" if report.matches == 1 else f"{report.matches:,} matches"
    out.print(f"{report.game}: {matches}, {report.ticks:,} ticks. Times are in µs.")
    out.print(_times(report))
    if earlier := report.compared:
        if (earlier.matches, earlier.ticks) != (report.matches, report.ticks):
            out.print(f"The saved run had --matches {earlier.matches} --ticks {earlier.ticks}.")
        if earlier.gone:
            out.print(f"Only the saved run has: {', '.join(map(ascii, earlier.gone))}.")
    if report.sweep:
        sweep = _table("matches", "tick", "for each match")
        for point in report.sweep:
            each = point.tick_us / point.matches
            sweep.add_row(f"{point.matches:,}", f"{point.tick_us:,.1f}", f"{each:,.2f}")
        out.print(sweep)
    memory = _table("table", "rows", "bytes used", "bytes held")
    for table in sorted(report.tables, key=lambda table: -table.bytes_held):
        sizes = (table.rows, table.bytes_used, table.bytes_held)
        memory.add_row(table.name.replace("+", " "), *(f"{size:,}" for size in sizes))
    out.print(memory)
    for hot in report.hotspots:
        out.print(f"The hottest lines of the {hot.section}, from {hot.samples:,} samples:")
        out.print(_lines(hot))
        if hot.helpers:
            out.print(_helpers(hot))


def _lines(hotspots: Hotspots) -> Table:
    table = _table("line", "share", "mean")
    for each in hotspots.lines[:HOTTEST]:
        label = f"{each.file}:{each.line} in {each.name}\n  {each.text}" if each.file else each.name
        table.add_row(_printable(label), f"{each.share:.1%}", f"{each.mean_us:,.2f}")
    if others := hotspots.lines[HOTTEST:]:
        share, mean = sum(each.share for each in others), sum(each.mean_us for each in others)
        table.add_row(f"{len(others):,} more", f"{share:.1%}", f"{mean:,.2f}")
    return table


def _helpers(hotspots: Hotspots) -> Table:
    table = _table("function", "with calls", "own lines", "mean")
    for each in hotspots.helpers[:HOTTEST]:
        figures = f"{each.share:.1%}", f"{each.own_share:.1%}", f"{each.mean_us:,.2f}"
        table.add_row(_printable(f"{each.name} in {each.file}"), *figures)
    return table


def _printable(text: str) -> str:
    """A line of a game's file may hold a terminal's escape codes."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)


def _table(label: str, *figures: str) -> Table:
    columns = (Column(name, justify="right", no_wrap=True) for name in figures)
    return Table(Column(label, overflow="fold"), *columns, box=box.SIMPLE, collapse_padding=True)


def _change(timing: Timing) -> str:
    return f"{timing.mean_us / timing.before_us - 1:+.0%}" if timing.before_us else "new"


def _times(report: Report) -> Table:
    """List the systems, slowest first; the rest of the tick; the whole; and what lies outside."""
    columns: dict[str, Callable[[Timing], str]] = {
        "mean": lambda t: f"{t.mean_us:,.2f}",
        "median": lambda t: f"{t.median_us:,.2f}",
        "p99": lambda t: f"{t.p99_us:,.2f}",
        "share": lambda t: f"{t.share:.1%}",
        "rows": lambda t: "" if t.rows is None else f"{t.rows:,.0f}",
    }
    if any(timing.compiled for timing in report.systems):
        columns["in C"] = lambda t: "yes" if t.compiled else ""
    if report.compared:
        columns["before"] = lambda t: "" if t.before_us is None else f"{t.before_us:,.2f}"
        columns["change"] = _change
    if report.sweep:
        columns["fixed"] = lambda t: f"{t.fixed_us:z,.1f}"
        columns["a match"] = lambda t: f"{t.per_match_us:z,.3f}"
    table = _table("system", *columns)
    slowest_first = sorted(report.systems, key=lambda timing: -timing.mean_us)
    for group in (slowest_first, report.rest, [report.tick], report.outside):
        table.add_section()
        for timing in group:
            table.add_row(timing.name, *(show(timing) for show in columns.values()))
    return table
