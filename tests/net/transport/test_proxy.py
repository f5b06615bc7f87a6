"""Forwarded addresses, origins, and the shipped recipe behind a real nginx."""

import json
import socket
from base64 import urlsafe_b64encode
from http.client import HTTPSConnection
from ipaddress import ip_network

import pytest
from websockets.datastructures import Headers
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect as open_websocket

from games.cli import main
from games.pong import PONG
from net.hosting.host import Host
from net.hosting.settings import load
from net.transport.web_access import WebAccess
from tests.net.hosting.served import wait_for
from tests.net.loopback import play, poll_until, sealing, settled
from tests.net.nginx import Nginx
from tests.net.tally import TALLY


@pytest.mark.parametrize(
    ("peer", "lines", "client"),
    [
        ("192.0.2.1", ["198.51.100.1"], "192.0.2.1"),
        ("10.0.0.1", [], "10.0.0.1"),
        ("10.0.0.1", ["192.0.2.1"], "192.0.2.1"),
        ("10.0.0.1", ["127.0.0.1, 192.0.2.1 ,10.0.0.2"], "192.0.2.1"),
        ("10.0.0.1", ["198.51.100.1", "192.0.2.1"], "192.0.2.1"),
        ("10.0.0.1", ["192.0.2.1:4000"], "192.0.2.1"),
        ("10.0.0.1", ["::ffff:192.0.2.1"], "192.0.2.1"),
        ("10.0.0.1", ["[2001:DB8::1]:4000"], "2001:db8::1"),
        ("10.0.0.1", ["fe80::1%<b>"], "fe80::1"),
        ("10.0.0.1", ["192.0.2.1, unknown"], "10.0.0.1"),
    ],
)
def test_only_a_trusted_proxy_is_believed(peer, lines, client):
    headers = Headers([("X-Forwarded-For", line) for line in lines])
    assert WebAccess([ip_network("10.0.0.0/8")]).client_address(peer, headers) == client


@pytest.fixture
def config(tmp_path):
    (path := tmp_path / "server.toml").write_text("")
    return path


@pytest.fixture
def hosted(config, cleanup):
    def read():
        return load(config, {}, {"hosts": ["127.0.0.1"], "port": 0, "limits": ["busy=1"]})

    made = Host([PONG, TALLY], read(), reread=read)
    cleanup(made.server.start())
    return made


def first_message(url, **options):
    with open_websocket(url, proxy=None, max_queue=None, **options) as websocket:
        return json.loads(websocket.recv(20))["payload"]


def in_header(query):
    encoded = urlsafe_b64encode(query.encode()).decode().rstrip("=")
    return ["backcourt", f"backcourt.query.{encoded}"]


def test_no_other_sites_page_connects_unless_it_is_listed(hosted, config, connect, caplog):
    caplog.set_level("INFO", "backcourt.net")
    url = f"ws://127.0.0.1:{hosted.server.port}/pong"
    with pytest.raises(InvalidStatus, match="403"):
        first_message(url, origin="https://other.example")
    config.write_text('origins = ["HTTPS://Play.Example:443/"]')
    hosted.reload()
    assert "sessionId" in first_message(url, origin="https://play.example")
    assert "sessionId" in first_message(url, origin=f"http://127.0.0.1:{hosted.server.port}")
    for origin in (
        "https://other.example",
        "http://play.example",
        "https://play.example.x",
        "null",
    ):
        for path in (url, url.replace("/pong", "/play")):
            with pytest.raises(InvalidStatus, match="403"):
                first_message(path, origin=origin)
    assert "cause=origin address=127.0.0.1 origin=https://other.example" in caplog.text
    assert settled(connect(hosted.server.local_address)).status == "lobby"


def test_the_password_is_taken_from_a_subprotocol_or_from_the_url(hosted, config):
    config.write_text('password = "é &?"', encoding="utf-8")
    hosted.reload()
    url, query = f"ws://127.0.0.1:{hosted.server.port}/pong", "password=%C3%A9+%26%3F"
    assert "sessionId" in first_message(url, subprotocols=in_header(query))
    assert "sessionId" in first_message(f"{url}?{query}", subprotocols=["chat"])
    for rubbish in ("backcourt.query.A", "backcourt.query.____"):
        assert "needs a password" in first_message(url, subprotocols=[rubbish])["message"]


def from_address(nginx, source, **options):
    """Return the first message of Pong to a client at another address of loopback."""
    tcp = socket.create_connection(("127.0.0.1", nginx.port), source_address=(source, 0))
    return first_message(f"wss://localhost:{nginx.port}/pong", sock=tcp, ssl=nginx.tls, **options)


@pytest.fixture
def nginx(hosted, config, tmp_path, cleanup):
    config.write_text('trusted_proxies = ["127.0.0.1"]\npassword = "sesame"')
    hosted.reload()
    return cleanup(Nginx(tmp_path / "nginx", hosted.server.port))


def test_behind_nginx_a_ban_keeps_out_one_address_and_no_password_is_logged(nginx, tmp_path):
    given = {"subprotocols": in_header("password=sesame")}
    assert main(["admin", "ban", "127.0.0.2"]) == 0
    for claimed in ({}, {"X-Forwarded-For": "192.0.2.1"}):
        answer = from_address(nginx, "127.0.0.2", additional_headers=claimed, **given)
        assert "banned" in answer["message"]
    assert "sessionId" in from_address(nginx, "127.0.0.3", **given)
    log = tmp_path / "nginx" / "access.log"
    wait_for(lambda: log.read_text().count('"GET /pong HTTP/1.1" 101') == 3)
    assert "sesame" not in log.read_text()


def test_behind_nginx_the_page_loads_and_a_client_plays_by_udp_across_a_renewal(
    nginx, connect, monkeypatch
):
    page = HTTPSConnection("localhost", nginx.port, context=nginx.tls, timeout=20)
    page.request("GET", "/")
    assert b"<title>" in page.getresponse().read()
    page.close()
    monkeypatch.setenv("SSL_CERT_FILE", str(nginx.authority.root))
    (player := connect(f"localhost:{nginx.port}", password="sesame")).create_room()
    play(player)
    sealing(player)
    nginx.stop()
    nginx.authority.issue()
    play(player)
    nginx.start()
    player.say("still here")
    poll_until(lambda: player.chat, player)
    assert (player.status, player.stats.transport, player.stats.reconnects) == ("playing", "udp", 1)
