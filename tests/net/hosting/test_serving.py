"""`backcourt serve` as a host runs it: a process, with signals and a terminal."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
from websockets.sync.client import connect as browse

from games.cli import main
from games.hoops import HOOPS
from net import Client
from net.replay import SUFFIX
from tests.net.hosting.served import WITHOUT_PYGLET, Served, fetch, wait_for
from tests.net.hosting.sidecar import StandIn
from tests.net.hosting.soak import soak
from tests.net.loopback import play, poll_until, settled

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")
NEVER_OVERLOADED = ("--limit", "busy=1")


def test_served_matches_drain_and_their_replays_verify(tmp_path, cleanup, capsys):
    sidecar, replays = cleanup(StandIn()).start(), tmp_path / "replays"
    options = ["--record", replays, "--set", "hoops.winning_score=21", "--drain-seconds", "1.5"]
    secrets = {"BACKCOURT_PASSWORD": "hunter2", "AGONES_SDK_HTTP_PORT": str(sidecar.port)}
    server = cleanup(Served(tmp_path, *options, *NEVER_OVERLOADED, **secrets))
    player = cleanup(Client(HOOPS, server.address, password="hunter2"))
    player.quick_match()
    address = f"ws://{server.address.endpoint}/pong?password=hunter2"
    pages = [cleanup(browse(address, proxy=None, max_queue=None)) for _ in range(2)]
    session = json.loads(pages[0].recv(20))["payload"]["sessionId"]
    move = {"sessionId": session, "action": "player:move", "payload": {"dy": 0.04}}
    pages[0].send(json.dumps(move))
    play(player)
    assert player.world.per_match(HOOPS.settings)[0].winning_score[0] == 21
    poll_until(lambda: (sidecar.state, sidecar.count) == ("Allocated", 2), player)
    assert f"127.0.0.1:7654#{server.address.fingerprint}" in server.out.read_text()

    server.process.terminate()
    poll_until(lambda: player.status == "closed", player)
    assert "The server will stop" in player.chat[0].text
    assert (player.reason, server.process.wait(20)) == ("the server has stopped", 0)
    heard = list(pages[0])
    assert any("game:notice" in message for message in heard)
    assert "the server has stopped" in heard[-1]
    assert sidecar.state == "Shutdown"
    assert not any(
        each in server.log.read_text()
        for each in ("hunter2", session, player._router.session.token)
    )
    for game in ("hoops", "pong"):
        (path,) = replays.glob(f"{game}-*{SUFFIX}")
        assert main(["replay", str(path), "--verify", "--json"]) == 0
        verdict = json.loads(capsys.readouterr().out)
        assert (verdict["verified"], verdict["cut_short"], verdict["ticks"] > 40) == (1, 0, 1)


@pytest.mark.parametrize(
    ("given", "notice", "told"),
    [
        ("nothing", "There is no password: anyone can join.", ""),
        ("a secret's file", "Players need the password.", "this server needs a password"),
        ("a config file", "Players need the password.", "this server needs a password"),
    ],
)
def test_the_start_says_whether_there_is_a_password(tmp_path, cleanup, given, notice, told):
    """An empty flag, as from an unset shell variable, takes no password away."""
    (secret := tmp_path / "secret").write_text("sesame\n")
    (config := tmp_path / "server.toml").write_text('password = "sesame"')
    environment = {
        "nothing": {},
        "a secret's file": {"BACKCOURT_PASSWORD_FILE": str(secret)},
        "a config file": {"BACKCOURT_CONFIG": str(config)},
    }[given]
    options = ["--game", "hoops", "--password", "", *NEVER_OVERLOADED]
    server = cleanup(Served(tmp_path, *options, **environment))
    assert server.out.read_text().splitlines()[-1] == notice
    assert server.events("started")[0]["password"] is bool(told)
    assert settled(cleanup(Client(HOOPS, server.address))).reason == told
    assert "sesame" not in server.out.read_text() + server.log.read_text()


def test_a_second_signal_stops_at_once(tmp_path, cleanup):
    server = cleanup(Served(tmp_path, "--game", "hoops", *NEVER_OVERLOADED))
    (player := cleanup(Client(HOOPS, server.address))).quick_match()
    play(player, ticks=1)
    server.process.terminate()
    poll_until(lambda: fetch(server.metrics_port, "/healthz") == (200, "draining\n"), player)
    play(player)
    server.process.send_signal(signal.SIGINT)
    poll_until(lambda: player.status == "closed", player)
    assert (player.reason, server.process.wait(20)) == ("the server has stopped", 0)


def test_a_terminal_shows_the_status_and_an_idle_server_stops_at_once(tmp_path):
    ours, theirs = os.openpty()
    os.set_blocking(ours, False)
    shown = bytearray()

    def shows(text):
        with suppress(OSError):
            shown.extend(os.read(ours, 65536))
        return text in shown

    options = ["--host", "127.0.0.1", "--port", "0", "--data", tmp_path, "--game", "pong"]
    command = [sys.executable, "-c", WITHOUT_PYGLET, "serve", *options]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment) as server:
        try:
            wait_for(lambda: shows(b"tick p99") and shows(b"0 connections"))
            server.terminate()
            wait_for(lambda: shows(b"info stopped"))
            assert server.wait(20) == 0
        finally:
            server.kill()
            os.close(ours)
            os.close(theirs)


@pytest.mark.skipif(sys.platform != "linux", reason="reads memory and descriptors from /proc")
def test_a_short_soak_leaks_nothing_and_a_killed_server_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr("net.client.session.RECONNECT_TIME", 0.5)
    monkeypatch.setattr("net.protocol.handshake.SILENCE_TIMEOUT", 2)
    report = soak(tmp_path, seconds=6, guests=6, longest_stay=1.5, hold=0.5)
    assert report["desyncs"] == report["server_rules_errors"] == 0 < report["checksums_compared"]
    assert report["server_peer_errors"] == report["server_recording_errors"] == 0
    assert report["replays_verified"] == report["replays"] > 0
    assert report["memory_mib"][-1] - report["memory_mib"][10] < 8
    assert report["told_after_the_kill"].startswith("cannot reach")
