"""Metrics, health and logs of a host on loopback."""

import json
import logging
import socket
import time
from dataclasses import replace
from threading import Event

import pytest

from ecs import Schedule, system
from net import Limits, NetError
from net.hosting import logs
from net.log import log_event
from tests.net.hosting.served import fetch, metric, wait_for
from tests.net.loopback import play, poll_until, settled
from tests.net.tally import TALLY, burn, walk

pytestmark = pytest.mark.usefixtures("any_rules")


def with_system(function):
    return replace(TALLY, schedule=Schedule(walk, burn, system(writes=[])(function)))


def test_the_metrics_follow_play(host, connect):
    hosted = host(password="sesame")
    player = connect(hosted.server.local_address, password="sesame")
    player.quick_match()
    play(player)
    assert settled(connect(hosted.server.local_address)).status == "closed"
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.sendto(b"rubbish", ("127.0.0.1", hosted.server.port))
    changed = time.perf_counter()
    poll_until(lambda: hosted.stats.taken_at > changed + 0.1, player)

    def read(name, **labels):
        return metric(hosted.metrics_port, f"backcourt_{name}", **labels)

    assert (read("rooms", game="tally"), read("players"), read("spectators")) == (1, 1, 0)
    assert read("refusals_total") == read("refusals_total", cause="password") == 1
    assert read("tick_seconds_count") >= 20
    for name in ("sent_bytes_total", "received_bytes_total", "dropped_datagrams_total"):
        assert read(name) > 0
    assert fetch(hosted.metrics_port, "/other")[0] == 404


def test_health_fails_while_the_loop_is_stuck(host, connect, monkeypatch):
    monkeypatch.setattr("net.hosting.stats.STALL", 0.6)
    freed = Event()
    hosted = host(with_system(lambda world: freed.wait(60)))
    wait_for(lambda: fetch(hosted.metrics_port, "/healthz") == (200, "ok\n"))
    try:
        (player := connect(hosted.server.local_address)).quick_match()
        poll_until(lambda: player.room and fetch(hosted.metrics_port, "/healthz")[0] == 503, player)
    finally:
        freed.set()
    wait_for(lambda: fetch(hosted.metrics_port, "/healthz")[0] == 200)


def test_real_load_refuses_newcomers_until_it_ends(host, connect):
    hosted = host(with_system(lambda world: time.sleep(0.023)), limits=Limits(busy=0.7))
    (player := connect(hosted.server.local_address)).quick_match()
    poll_until(lambda: hosted.stats.overloaded and player.room, player)
    newcomer = connect(hosted.server.local_address)
    poll_until(lambda: newcomer.status == "closed", newcomer, player)
    assert "overloaded" in newcomer.reason
    player.close()
    wait_for(lambda: not hosted.stats.overloaded)


def test_a_metrics_port_in_use_is_one_line_and_frees_the_game_port(host):
    first, spare = host(), host()
    spare.server.stop()
    with pytest.raises(NetError, match=f"cannot listen on port {first.metrics_port}"):
        host(port=spare.server.port, metrics_port=first.metrics_port)
    assert host(port=spare.server.port).server.port == spare.server.port


@pytest.mark.parametrize("form", ["plain", "json"])
def test_a_strangers_text_stays_within_its_field_and_its_line(form):
    written = []
    with logs.logging_to(written.append, form):
        log_event("joined", logging.INFO, name='a\n\x1b[2J" b=1', player=3)
    (line,) = "".join(written).splitlines()
    if form == "json":
        assert json.loads(line).items() >= {"name": 'a [2J" b=1', "player": 3}.items()
    else:
        assert line.endswith(' info joined name="a [2J\\" b=1" player=3')


def test_a_log_that_nobody_reads_loses_lines_and_holds_nothing_up(monkeypatch):
    monkeypatch.setattr(logs, "BACKLOG", 5)
    stuck, freed, written = Event(), Event(), []

    def write(lines):
        stuck.set()
        freed.wait(30)
        written.append(lines)

    with logs.logging_to(write, "plain"):
        log_event("first")
        stuck.wait(30)
        for _ in range(12):
            log_event("flood")
        freed.set()
        wait_for(lambda: len(written) == 2)
        log_event("last")
    assert "warning log_lost lines=7" in "".join(written)
