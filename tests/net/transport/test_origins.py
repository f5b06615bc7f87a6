"""Which pages may open a WebSocket."""

import pytest
from websockets.datastructures import Headers
from websockets.exceptions import InvalidStatus

from games.pong import PONG
from net import NetError, Server
from net.transport.web_access import MOST_VOUCHED, WebAccess
from tests.games.pong.outsider import Outsider

FAR, HERE = "192.0.2.1", "127.0.0.1"
PROXIED = {"X-Forwarded-For": FAR}


def admits(access, origin, host, peer=FAR, others=None):
    headers = Headers({"Origin": origin, "Host": host} | (others or {}))
    return access.refused_origin(headers, peer, ("192.168.0.5", 7777)) is None


@pytest.mark.parametrize(
    ("origin", "host", "peer", "others"),
    [
        ("http://localhost:7777", "localhost:7777", HERE, {}),
        ("http://127.0.0.1:7777", "127.0.0.1:7777", HERE, {}),
        ("http://[::1]:7777", "[::1]:7777", "::1", {}),
        ("http://attic.local:7777", "attic.local:7777", "192.168.0.5", {}),
        ("http://play.example.org:7777", "Play.Example.org:7777", FAR, {}),
        ("https://play.example.org:7777", "play.example.org:7777", HERE, {}),
        ("https://play.example.org", "play.example.org:443", HERE, PROXIED),
        ("http://play.example.org", "play.example.org", HERE, {}),
        ("https://play.example.org:8443", "play.example.org", HERE, PROXIED),
        ("https://a.example.org", "127.0.0.1:7777", HERE, {"X-Forwarded-Host": "a.example.org"}),
    ],
)
def test_the_servers_own_pages_get_in(origin, host, peer, others):
    assert admits(WebAccess(), origin, host, peer, others)


@pytest.mark.parametrize(
    ("origin", "host", "peer"),
    [
        ("https://other.example.org", "127.0.0.1:7777", HERE),
        ("http://localhost:3000", "localhost:7777", HERE),
        ("http://localhost:3000", "localhost", HERE),
        ("http://play.example.org.other.org:7777", "play.example.org:7777", FAR),
        ("http://rebound.example.org:7777", "rebound.example.org:7777", HERE),
        ("http://rebound.example.org:7777", "rebound.example.org:7777", "192.168.0.5"),
        ("null", "localhost:7777", HERE),
        ("", "", HERE),
        ("file://", "localhost:7777", HERE),
        ("http://[", "[", HERE),
        ("http://a:port", "a:port", HERE),
    ],
)
def test_other_pages_are_refused_unless_all_are_listed(origin, host, peer):
    assert not admits(WebAccess(), origin, host, peer)
    assert admits(WebAccess(origins=["*"]), origin, host, peer)


def test_behind_a_door_its_pages_get_in_and_only_so_many_sites_are_kept():
    access, host = WebAccess(behind_door=True), "play.example.org:7778"
    assert admits(access, "https://play.example.org", host)
    assert not admits(access, "http://play.example.org:7770", host, HERE)
    sites = [f"https://{number}.example.org" for number in range(MOST_VOUCHED + 1)]
    for site in sites:
        access.vouch_for(site)
    assert [site for site in sites if not admits(access, site, host)] == sites[:1]


def test_a_programs_server_refuses_other_sites_and_takes_a_list(cleanup):
    listed = ["HTTPS://Mine.Example:443"]
    server = cleanup(Server([PONG], hosts=[HERE], port=0, origins=listed).start())
    for origin in ("https://mine.example", f"http://{HERE}:{server.port}", None):
        assert "sessionId" in cleanup(Outsider(server.port, origin=origin)).init
    with pytest.raises(InvalidStatus, match="403"):
        cleanup(Outsider(server.port, origin="https://other.example"))
    with pytest.raises(NetError, match="is not a site"):
        Server([PONG], hosts=[HERE], port=0, origins=["mine.example"])
