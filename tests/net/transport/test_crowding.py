"""A server that is short of handshakes or descriptors."""

import json
import socket
import sys

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect as open_websocket

from games.pong import PONG
from net import Client, Limits
from tests.net.hosting.served import Served, wait_for
from tests.net.loopback import settled

resource = pytest.importorskip("resource", reason="Windows has no limit on descriptors")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit, and 127.0.0.2")


def tcp_from(source, port):
    return socket.create_connection(("127.0.0.1", port), 20, (source, 0))


def test_idle_connections_end_their_own_addresss_handshakes(serve, cleanup, caplog):
    caplog.set_level("INFO", "backcourt.net")
    server = serve(limits=Limits(handshake_time=60))
    slow = cleanup(tcp_from("127.0.0.3", server.port))
    for _ in range(150):
        cleanup(tcp_from("127.0.0.2", server.port))
    wait_for(lambda: server._core.counts.refusals["handshakes"] == 151 - 128)
    assert "refused cause=handshakes address=127.0.0.2" in caplog.text
    with open_websocket(f"ws://127.0.0.1:{server.port}/play", sock=slow) as websocket:
        assert websocket.ping().wait(20)


def test_without_descriptors_newcomers_are_refused_and_recording_goes_on(tmp_path, cleanup):
    options = ["--game", "pong", "--record", tmp_path / "replays", "--limit", "busy=1"]
    served = cleanup(Served(tmp_path, *options))
    resource.prlimit(served.process.pid, resource.RLIMIT_NOFILE, (40, 40))
    port = served.address.port

    def join():
        url = f"ws://127.0.0.1:{port}/pong"
        websocket = cleanup(open_websocket(url, proxy=None, max_queue=None, close_timeout=0))
        return json.loads(websocket.recv(20))["action"]

    for _ in range(40):
        cleanup(tcp_from("127.0.0.2", port))
    assert join() == "game:init"
    with pytest.raises(InvalidStatus, match="503"):
        [join() for _ in range(40)]
    for _ in range(40):
        cleanup(tcp_from("127.0.0.2", port))
    assert settled(cleanup(Client(PONG, served.address))).status == "closed"
    replay = min((tmp_path / "replays").iterdir())
    size = replay.stat().st_size
    wait_for(lambda: replay.stat().st_size > size)
    assert served.metric("backcourt_recording_errors_total") == 0
    assert served.metric("backcourt_refusals_total", cause="descriptors") > 0
