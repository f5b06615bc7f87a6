"""Python that never returns: the server logs where, and stops telling systemd that it is well."""

import socket
import sys
from threading import Event

import pytest

from net import Client
from net.hosting.watchdog import Watchdog
from tests.net.hosting.served import Served, wait_for
from tests.net.loopback import poll_until
from tests.net.tally import TALLY

STUCK = """
from dataclasses import replace
from time import sleep

from tests.net.tally import TALLY


def forever(world):
    sleep(600)


GAME = replace(TALLY, bots=lambda level: forever)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")
def test_a_stalled_server_logs_its_stack_and_no_longer_reports_to_systemd(tmp_path, cleanup):
    (file := tmp_path / "stuck.py").write_text(STUCK)
    systemd = cleanup(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    systemd.bind(address := str(tmp_path / "notify"))
    systemd.settimeout(30)
    server = cleanup(Served(tmp_path, "--game", file, NOTIFY_SOCKET=address))
    assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
    (player := cleanup(Client(TALLY, server.address))).quick_match()
    poll_until(lambda: player.room, player)
    (stalled,) = wait_for(lambda: server.events("stalled"))
    assert stalled["stack"].startswith(f"{file}:9 forever < ")
    systemd.settimeout(1.2)
    with pytest.raises(TimeoutError):
        [systemd.recv(99) for _ in range(100)]


def test_a_loop_that_stays_stalled_is_given_up_on_and_one_that_has_not_begun_is_not(monkeypatch):
    monkeypatch.setattr("net.hosting.watchdog.LOOK_INTERVAL", 0.01)
    monkeypatch.setattr("net.hosting.watchdog.HUNG", 0.05)
    hung = Event()
    watchdog = Watchdog()
    watchdog.on_hung = hung.set
    assert not hung.wait(0.2)
    watchdog.turned()
    assert hung.wait(30)
    watchdog.close()
