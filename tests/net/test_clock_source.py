"""Before Python 3.13, `time.monotonic` and `time.time` step by 15.6 ms on Windows."""

import re
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock, call

import numpy as np

from games.catalog import IMPORT_NAMES
from games.pong import PONG
from net import Server
from net.transport import timer
from tests.net.network import Sockets, Weather

ROOT = Path(__file__).parents[2]
STEP = 1 / 64


def test_every_frame_at_144_hz_moves_equally_far_on_a_coarse_clock(network, connect, monkeypatch):
    for coarse in ("time.monotonic", "time.time"):
        monkeypatch.setattr(coarse, lambda: network.now // STEP * STEP)
    monkeypatch.setattr("time.perf_counter", lambda: network.now)
    client, shown = connect("127.0.0.1"), []
    client._router.session.transport = Sockets(network, Weather())
    client.quick_match()
    for _ in range(4 * 144):
        network.run(1 / 144)
        client.poll()
        shown.append(client.tick + client.fraction)
    steps = np.diff(shown[-144:]) * 144 / client.game.tick_rate
    assert 0.8 < steps.min() <= steps.max() < 1.2


def test_no_source_reads_the_coarse_clock_in_place_of_perf_counter():
    coarse = re.compile(r"\bmonotonic(_ns)?\(|import .*\bmonotonic")
    sources = [path for top in IMPORT_NAMES for path in (ROOT / top).rglob("*.py")]
    assert [path for path in sources if coarse.search(path.read_text("utf-8"))] == []


def test_on_windows_a_server_asks_for_a_fine_timer_while_it_runs(monkeypatch):
    system = Mock()
    monkeypatch.setattr(timer, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(timer, "ctypes", system)
    Server([PONG], hosts=["127.0.0.1"], port=0).start().stop()
    assert system.windll.winmm.mock_calls == [call.timeBeginPeriod(1), call.timeEndPeriod(1)]
