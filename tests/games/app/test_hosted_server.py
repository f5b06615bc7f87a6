import time

import pytest

from games.app.online.hosted_server import HostedServer
from net import NetError


def first_answer(server):
    deadline = time.monotonic() + 120
    while not (addresses := server.addresses()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return addresses


def test_a_hosted_server_tells_its_address_and_ends_when_stopped():
    server = HostedServer("pong", "Ann's game", ["127.0.0.1"])
    assert first_answer(server)[0].host == "127.0.0.1"
    server.stop()
    server._process.join(60)
    assert not server._process.is_alive()


def test_a_server_that_dies_at_its_start_is_reported():
    server = HostedServer("no-such-game", "Ann's game", ["127.0.0.1"])
    with pytest.raises(NetError, match="the server did not start"):
        first_answer(server)
    server.stop()


def test_a_pipe_that_breaks_when_polled_means_the_server_did_not_start(monkeypatch):
    def as_on_windows():
        raise BrokenPipeError(32, "The pipe has been ended")

    server = HostedServer("no-such-game", "Ann's game", ["127.0.0.1"])
    monkeypatch.setattr(server._pipe, "poll", as_on_windows)
    with pytest.raises(NetError, match="the server did not start"):
        server.addresses()
    server.stop()
