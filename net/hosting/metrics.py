"""Prometheus `/metrics` and `/healthz`, and the reading of those metrics by a load test."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from itertools import accumulate, pairwise
from time import perf_counter

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.parser import text_string_to_metric_families

from net.counts import TICK_EDGES, TickTimes
from net.errors import NetError
from net.hosting.http_server import HttpReply
from net.hosting.stats import ServerStats
from net.server.admission import CAUSES

TEXT_FORMAT = "text/plain; version=0.0.4; charset=utf-8"
_BY_GAME = {
    "rooms": "Open rooms.",
    "players": "People who are seated and connected.",
    "spectators": "People who are watching.",
}
_GAUGES = {
    "connections": "Open connections.",
    "busy": "The share of the last second that the loop spent working.",
    "overloaded": "1 while newcomers are refused for the load.",
    "draining": "1 once the server has been told to stop.",
}
_COUNTERS = {
    "rooms_opened": ("rooms_opened", "Rooms that have been opened."),
    "late_inputs": ("late_inputs", "Ticks that a seat played without its input."),
    "desyncs": ("desyncs", "Times that a client asked for the state again."),
    "received_bytes": ("bytes_in", "UDP and TCP payload received."),
    "sent_bytes": ("bytes_out", "UDP and TCP payload sent."),
    "dropped_datagrams": ("dropped_datagrams", "Of no connection, or lost to a full buffer."),
    "rules_errors": ("rules_errors", "Errors in a game's rules."),
    "peer_errors": ("peer_errors", "Connections that an error in the server has ended."),
    "recording_errors": ("recording_errors", "Recordings that could not be written."),
}


class Metrics:
    def __init__(self, stats: Callable[[], ServerStats]) -> None:
        self._stats = stats
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def answer(self, request: BaseHTTPRequestHandler) -> HttpReply:
        path, stats = request.path.partition("?")[0], self._stats()
        if path == "/metrics":
            return HttpReply(HTTPStatus.OK, self.text(), TEXT_FORMAT)
        if path != "/healthz":
            return HttpReply(HTTPStatus.NOT_FOUND, b"There are /metrics and /healthz.\n")
        if stats.stalled:
            text = f"the tick loop has stalled for {perf_counter() - stats.taken_at:.0f} s\n"
            return HttpReply(HTTPStatus.SERVICE_UNAVAILABLE, text.encode())
        return HttpReply(HTTPStatus.OK, b"draining\n" if stats.draining else b"ok\n")

    def collect(self) -> Iterator[Metric]:
        stats = self._stats()
        for name, meaning in _BY_GAME.items():
            gauge = GaugeMetricFamily(f"backcourt_{name}", meaning, labels=["game"])
            for game, its in stats.games.items():
                gauge.add_metric([game], getattr(its, name))
            yield gauge
        for name, meaning in _GAUGES.items():
            yield GaugeMetricFamily(f"backcourt_{name}", meaning, getattr(stats, name))
        for name, (count, meaning) in _COUNTERS.items():
            yield CounterMetricFamily(f"backcourt_{name}", meaning, getattr(stats.counts, count))
        yield CounterMetricFamily("backcourt_cpu_seconds", "Of all threads.", stats.cpu_seconds)
        if stats.servers is not None:
            yield GaugeMetricFamily("backcourt_servers", "Linked to this door.", stats.servers)
        refusals = CounterMetricFamily("backcourt_refusals", "Refusals.", labels=["cause"])
        for cause in CAUSES:
            refusals.add_metric([cause], stats.counts.refusals[cause])
        yield refusals
        yield from _ticks(stats)


def _ticks(stats: ServerStats) -> Iterator[Metric]:
    times = HistogramMetricFamily(
        "backcourt_tick_seconds", "From a tick's due time until it is sent.", labels=["game"]
    )
    overruns = CounterMetricFamily(
        "backcourt_tick_overruns", "Ticks that ended after the next was due.", labels=["game"]
    )
    edges = [*map(str, TICK_EDGES), "+Inf"]
    for game, its in stats.games.items():
        buckets = list(zip(edges, accumulate(its.ticks.buckets), strict=True))
        times.add_metric([game], buckets, its.ticks.seconds)
        overruns.add_metric([game], its.ticks.overruns)
    yield from (times, overruns)


@dataclass(frozen=True)
class MetricsSample:
    """The metrics at one moment, with those of other games left out."""

    values: dict[str, float]
    ticks: TickTimes
    taken_at: float

    @classmethod
    def parse(cls, text: str, game: str) -> "MetricsSample":
        try:
            families = list(text_string_to_metric_families(text))
        except ValueError:
            families = []
        samples = [s for f in families for s in f.samples if s.labels.get("game", game) == game]
        totals = [int(s.value) for s in samples if s.name == "backcourt_tick_seconds_bucket"]
        if len(totals) != len(TICK_EDGES) + 1:
            raise NetError(f"the metrics are not those of a Backcourt server that plays {game}")
        values = {sample.name.removeprefix("backcourt_"): sample.value for sample in samples}
        buckets = [high - low for low, high in pairwise([0, *totals])]
        ticks = TickTimes(buckets, values["tick_seconds_sum"], int(values["tick_overruns_total"]))
        return cls(values, ticks, perf_counter())
