import os
import signal
import subprocess
import sys

import pytest

from games.cli import main
from games.cli.serving.serve import announcement
from games.hoops import HOOPS
from net import Address, Client
from net.transport.ports import reachable_at
from tests.net.loopback import play, poll_until
from tests.platforms import move_data

WITHOUT_PYGLET = (
    "import sys; sys.modules['pyglet'] = None; from games.cli import main; sys.exit(main())"
)


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    move_data(monkeypatch, tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_serve_prints_an_address_that_works_and_stops_cleanly_on_a_signal():
    arguments = ["serve", "--host", "127.0.0.1", "--port", "0", "--password", "hunter2"]
    arguments += ["--drain-seconds", "0", "--limit", "busy=1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WITHOUT_PYGLET, *arguments], **pipes) as server:
        try:
            serving, _, invite = (server.stdout.readline() for _ in range(3))
            assert "hoops" in serving
            with Client(HOOPS, invite, password="hunter2") as client:
                client.quick_match()
                play(client)
                server.send_signal(signal.SIGTERM)
                poll_until(lambda: client.status == "closed", client)
            assert (server.wait(10), client.reason) == (0, "the server has stopped")
            log = server.stderr.read()
            assert "hunter2" not in log
            assert client._router.session.token not in log
        finally:
            server.kill()


def test_a_local_address_is_marked_and_the_port_to_forward_is_named():
    text = announcement([Address("192.168.1.5", 7000), Address("fd00::2", 7000)])
    assert "on your local network only:\n  192.168.1.5:7000\n" in text
    assert "forward UDP and TCP port 7000 on your router to 192.168.1.5" in text


def test_public_and_loopback_addresses_need_no_forwarding():
    text = announcement([Address("2a00::1"), Address("127.0.0.1")])
    assert "Address to share (" in text
    assert "this machine only" in text
    assert "forward" not in text


def test_a_machine_with_no_route_shares_loopback(monkeypatch):
    def no_network(*_):
        raise OSError

    monkeypatch.setattr("socket.socket", no_network)
    assert reachable_at(["0.0.0.0", "::"]) == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--port", "70000"], "--port: port: expected int <= 65535"),
        (["--game", "chess"], "there is no game 'chess'"),
        (["--certificate", "absent.pem"], "cannot use absent.pem"),
        (["--config", "absent.toml"], "cannot read absent.toml"),
    ],
)
def test_a_mistake_gets_one_line(capsys, arguments, cause):
    assert main(["serve", "--host", "127.0.0.1", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_game_with_a_page_is_announced_with_its_url():
    assert "http://[fd00::2]:7000/ plays pong" in announcement([Address("fd00::2", 7000)], "pong")
    assert "http" not in announcement([Address("fd00::2", 7000)])
