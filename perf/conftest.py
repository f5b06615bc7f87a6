"""Benchmarks show speed as a ratio against a peer that does the same work in the same run.

A benchmark times our side with pytest-benchmark's `benchmark`, and then calls `versus` with the
peer's side. The ratios are printed as one table after the run.
"""

import gc
import timeit

import pytest

ROWS = []


@pytest.fixture(autouse=True)
def _no_garbage_collection():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def versus(benchmark):
    """Time a peer, and record how many times faster the benchmark that has just run is.

    Both sides are judged by their fastest round. `scale` is how many times more work our side did.
    `at_least` is the ratio below which the benchmark fails.
    """

    def compare(work, peer_name, peer, *, at_least=None, rounds=5, scale=1, setup=lambda: None):
        theirs = min(timeit.repeat(peer, setup, number=1, repeat=rounds))
        ours = benchmark.stats["min"] / scale
        ratio = theirs / ours
        ROWS.append((work, ours, peer_name, theirs, ratio, at_least))
        benchmark.extra_info[peer_name] = {"seconds": theirs, "ratio": ratio}
        assert at_least is None or ratio >= at_least, f"{ratio:.2f} times {peer_name}"
        return ratio

    return compare


@pytest.fixture
def figure():
    """Record a figure that is no ratio of times, such as a count of bytes."""
    return lambda work, text: ROWS.append((work, text))


def _time(seconds):
    return f"{seconds * 1e6:,.2f} µs" if seconds < 1e-3 else f"{seconds * 1e3:,.2f} ms"


def pytest_terminal_summary(terminalreporter):
    if not ROWS:
        return
    terminalreporter.section("beside the peers")
    for work, *rest in ROWS:
        if len(rest) == 1:
            terminalreporter.line(f"{work:<58} {rest[0]}")
            continue
        ours, peer_name, theirs, ratio, at_least = rest
        floor = f"  (at least {at_least:g})" if at_least else ""
        terminalreporter.line(
            f"{work:<58} {_time(ours):>12}  {peer_name:<22} {_time(theirs):>12}"
            f" {ratio:>9,.2f}x{floor}"
        )
