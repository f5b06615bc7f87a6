"""Turns the figures of a run into a table, and into the page and charts of `docs/`."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

DOCS = Path(__file__).parent.parent / "docs"


class Ratio(NamedTuple):
    suite: str
    work: str
    ours: float
    peer: str
    theirs: float
    at_least: float | None

    @property
    def times(self):
        return self.theirs / self.ours

    def cells(self):
        times = f"{self.times:,.0f}" if self.times >= 100 else f"{self.times:.3g}"
        floor = "" if self.at_least is None else f"{self.at_least:.3g}"
        missed = ", missed" if floor and self.times < self.at_least else ""
        return self.work, _time(self.ours), self.peer, _time(self.theirs), times, floor + missed


class Figure(NamedTuple):
    """`points` go on a chart, each as (what is counted, curve, count, nanoseconds for each)."""

    suite: str
    work: str
    text: str
    points: tuple


def _time(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def lines(rows):
    for row in rows:
        if isinstance(row, Figure):
            yield f"{row.work:<58} {row.text}"
        else:
            yield "{:<58} {:>9}  {:<26} {:>9} {:>8}x  {}".format(*row.cells())


def _tables(rows):
    ratios = [row.cells() for row in rows if isinstance(row, Ratio)]
    figures = [(row.work, row.text) for row in rows if isinstance(row, Figure)]
    heads = ("Work", "Ours", "Peer", "Theirs", "Times faster", "Floor"), ("Work", "Figure")
    return "\n".join(
        "".join(f"| {' | '.join(cells)} |\n" for cells in [head, ["---"] * len(head), *body])
        for head, body in zip(heads, (ratios, figures), strict=True)
        if body
    )


def publish(rows):
    """Rewrite the page between each `<!-- SUITE... -->` and `<!-- end -->`, if those suites ran."""
    page = DOCS / "performance.md"

    def rewrite(found):
        chosen = [row for suite in found[1].split() for row in rows if row.suite == suite]
        return f"<!-- {found[1]} -->\n{_tables(chosen)}<!-- end -->" if chosen else found[0]

    text = re.sub(
        r"<!-- (test_[\w ]+) -->.*?<!-- end -->", rewrite, page.read_text("utf-8"), flags=re.S
    )
    page.write_text(text, "utf-8")
    _chart_ratios([row for row in rows if isinstance(row, Ratio) and (row.at_least or 0) >= 3])
    _chart_growth([point for row in rows if isinstance(row, Figure) for point in row.points])


def _chart_ratios(rows):
    from matplotlib.figure import Figure as Chart

    if not any(row.suite == "test_ecs_bulk" for row in rows):
        return
    chart = Chart(figsize=(10, 0.36 * len(rows) + 1), layout="constrained")
    axes = chart.subplots()
    labels = [f"{row.work}: {row.peer}" for row in rows]
    bars = axes.barh(labels, [row.times for row in rows], color="#ff9636", log=True)
    axes.bar_label(bars, [row.cells()[4] for row in rows], padding=4)
    axes.plot([row.at_least for row in rows], labels, "k|", markersize=14, label="floor")
    axes.set(xlabel="times faster than the peer", xlim=(1, 20_000))
    axes.invert_yaxis()
    axes.legend()
    chart.savefig(DOCS / "images" / "ratios.png", dpi=100, metadata={"Software": None})


def _chart_growth(points):
    from matplotlib.figure import Figure as Chart

    panels = defaultdict(lambda: defaultdict(list))
    for counted, curve, count, nanoseconds in points:
        panels[counted][curve].append((count, nanoseconds))
    if len(panels) < 2:
        return
    chart = Chart(figsize=(10, 4), layout="constrained")
    for axes, (counted, curves) in zip(chart.subplots(1, len(panels)), panels.items(), strict=True):
        for curve, values in curves.items():
            axes.loglog(*zip(*values, strict=True), "o-", label=curve)
        axes.set(xlabel=counted, ylabel="ns for each")
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    chart.savefig(DOCS / "images" / "growth.png", dpi=100, metadata={"Software": None})
