"""Benchmarks show speed as a ratio against a peer that does the same work in the same run.

A benchmark times our side with pytest-benchmark's `benchmark`, and then calls `versus` with the
peer's side. The ratios are printed as one table after the run.
"""

import gc
import timeit

import pytest

from perf import report

ROWS = []


def pytest_addoption(parser):
    parser.addoption("--publish", action="store_true", help="rewrite docs/performance.md")


@pytest.fixture(autouse=True)
def _no_garbage_collection():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def ratio(request):
    """Record two times that a benchmark has taken itself, and hold their ratio to a floor."""

    def record(work, ours, peer_name, theirs, at_least=None):
        row = report.Ratio(request.path.stem, work, ours, peer_name, theirs, at_least)
        ROWS.append(row)
        assert at_least is None or row.times >= at_least, f"{row.times:.2f} times {peer_name}"
        return row.times

    return record


@pytest.fixture
def versus(benchmark, ratio):
    """Time a peer, and record how many times faster the benchmark that has just run is.

    The peer gets as many rounds as we had, and each side is judged by its fastest. `scale` is how
    many times more work our side did. `at_least` is the ratio below which the benchmark fails.
    """

    def compare(work, peer_name, peer, *, at_least=None, scale=1, setup=lambda: None):
        theirs = min(timeit.repeat(peer, setup, number=1, repeat=benchmark.stats["rounds"]))
        benchmark.extra_info[peer_name] = theirs
        return ratio(work, benchmark.stats["min"] / scale, peer_name, theirs, at_least)

    return compare


@pytest.fixture
def figure(request):
    """Record a figure that is no ratio of times, such as a count of bytes."""
    suite = request.path.stem
    return lambda work, text, *points: ROWS.append(report.Figure(suite, work, text, points))


def pytest_terminal_summary(terminalreporter, config):
    if ROWS:
        terminalreporter.section("beside the peers")
        for line in report.lines(ROWS):
            terminalreporter.line(line)
        if config.getoption("--publish"):
            report.publish(ROWS)
