import json
import time
from random import Random

import pytest

from games.cli import main
from games.cli.serving.loadtest import describe
from games.hoops import HOOPS
from games.pong import PONG
from net import Limits
from net.loadtest.crowd import Crowd
from net.loadtest.script import script
from net.loadtest.target import Target
from tests.net.firewall import Firewall
from tests.net.loopback import poll_until


def loadtest(capsys, hosted, *options):
    assert (
        main(["loadtest", str(hosted.server.local_address), "--seconds", "1", "--json", *options])
        == 0
    )
    return json.loads(capsys.readouterr().out)


def test_it_fills_rooms_and_reads_a_local_servers_figures(host, capsys):
    report = loadtest(capsys, host(HOOPS, password="x"), "--rooms", "2", "--password", "x")
    assert (report["rooms_held"], report["clients"], report["failures"]) == (2, 8, {})
    assert report["late_inputs"] < report["inputs"]
    server = report["server"]
    assert 0 < server["tick_ms"]["p50"] <= server["tick_ms"]["p99"]
    assert min(report["confirmed_ticks"], server["ticks"], server["cpu"]) > 0
    assert "Rooms held   2 of 2, with 8 clients" in describe(report)
    assert "give --metrics" in describe(report | {"server": None})


def test_it_reports_the_rooms_that_a_full_server_refuses(host, capsys):
    hosted = host(PONG, limits=Limits(rooms=1, busy=1))
    metrics = f"127.0.0.1:{hosted.metrics_port}"
    report = loadtest(capsys, hosted, "--rooms", "2", "--game", "pong", "--metrics", metrics)
    assert report["rooms_held"] == 1
    assert report["failures"] == {"the server is full: all 1 rooms are in use": 2}
    assert report["server"]["ticks"] > 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [([], "needs a password"), (["--rooms", "9999"], "--rooms takes at most 2500")],
)
def test_a_mistake_gets_one_line(host, capsys, options, cause):
    assert main(["loadtest", str(host(HOOPS, password="x").server.local_address), *options]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_light_client_plays_though_its_first_datagrams_are_lost(host, cleanup):
    firewall = cleanup(Firewall(host(PONG).server.local_address, first_lost=3))
    crowd = Crowd(PONG, Target(firewall.address, None), script(PONG, Random(0)))
    client = crowd.dial(None, 0, time.perf_counter())

    def has_played():
        crowd.turn(time.perf_counter())
        return crowd.lights[0].ticks > 20 or client.failure

    poll_until(has_played)
    crowd.close(time.perf_counter())
    assert (client.failure, firewall.udp_bytes["down"] > 0) == (None, True)


def test_a_server_that_udp_does_not_reach_is_named(host, cleanup, capsys):
    firewall = cleanup(Firewall(host(HOOPS).server.local_address, udp=False))
    assert main(["loadtest", str(firewall.address)]) == 1
    assert "does not answer over UDP" in capsys.readouterr().err
