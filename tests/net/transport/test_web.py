"""The TCP port as HTTP clients, proxies and crowds meet it."""

import selectors
import socket
from http.client import parse_headers

import pytest

from games.pong import PONG
from net import Limits, Server
from net.transport.web_listener import WebConnection
from tests.net.loopback import play, poll_until, settled

WINDOWS_FD_SETSIZE = 512


def ask(port, request):
    """Return the status, the headers and all bytes after them."""
    with socket.create_connection(("127.0.0.1", port), 10) as tcp, tcp.makefile("rb") as reply:
        tcp.sendall(request.encode())
        return int(reply.readline().split()[1]), parse_headers(reply), reply.read()


@pytest.fixture
def port(cleanup):
    return cleanup(Server([PONG], hosts=["127.0.0.1"], port=0).start()).port


@pytest.mark.parametrize("version", ["1.0", "1.1"])
@pytest.mark.parametrize(
    ("path", "status"),
    [("/", 200), ("/pong.html?a=b", 200), ("http://game.test/pong.html", 200), ("/none", 404)],
)
def test_head_is_get_without_the_body(port, path, status, version):
    got, head = (
        ask(port, f"{m} {path} HTTP/{version}\r\nHost: x\r\n\r\n") for m in ("GET", "HEAD")
    )
    assert (got[0], head[0], head[2]) == (status, status, b"")
    assert int(head[1]["Content-Length"]) == len(got[2]) > 0
    assert head[1].keys() == got[1].keys()
    assert "Date" in head[1]


@pytest.mark.parametrize(
    ("start", "rest", "status"),
    [
        ("POST / HTTP/1.1", "\r\n", 405),
        ("POST / HTTP/1.1", "Content-Length: 3\r\n\r\na=b", 405),
        ("PUT /pong.html HTTP/1.1", "Transfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 405),
        ("DELETE /pong HTTP/1.0", "\r\n", 405),
        ("OPTIONS * HTTP/1.1", "\r\n", 405),
        ("BREW / HTTP/1.1", "\r\n", 501),
        ("get / HTTP/1.1", "\r\n", 501),
        ("GET / HTTP/2.0", "\r\n", 505),
        ("GET / HTTP/1.1", "no colon\r\n\r\n", 400),
        ("GET / HTTP/1.1", "Content-Length: 3\r\n\r\na=b", 400),
        ("HEAD / HTTP/1.1", "no colon\r\n\r\n", 400),
        ("HEAD /play HTTP/1.1", "\r\n", 405),
        ("GET http://[/none HTTP/1.1", "\r\n", 404),
        ("GET / HTTP/1.1", "\r\nGET /none HTTP/1.1\r\nHost: x\r\n\r\n", 200),
        ("hello", "\r\n", 400),
    ],
)
def test_any_other_request_gets_one_whole_answer(port, start, rest, status):
    got, headers, body = ask(port, f"{start}\r\nHost: x\r\n{rest}")
    assert got == status
    assert len(body) == (0 if start.startswith("HEAD") else int(headers["Content-Length"]))
    assert ("GET" in headers.get("Allow", "")) == (status == 405)


def test_the_metrics_port_takes_no_post(host):
    status, headers, _ = ask(host().metrics_port, "POST /healthz HTTP/1.0\r\n\r\n")
    assert (status, headers["Allow"]) == (405, "GET, HEAD")


@pytest.mark.parametrize(
    ("typed", "sni", "authority"),
    [
        ("game.test", "game.test", "game.test"),
        ("Game.Test.", "game.test", "game.test"),
        ("bücher.test", "xn--bcher-kva.test", "xn--bcher-kva.test"),
        ("127.0.0.1", None, "127.0.0.1"),
    ],
)
def test_a_proxy_is_told_which_site_is_wanted(serve, connect, monkeypatch, typed, sni, authority):
    server, seen, answer = serve(), [], WebConnection._answer
    loopback = socket.getaddrinfo("127.0.0.1", server.port, type=socket.SOCK_STREAM)
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: loopback)
    server._web[0].tls.sni_callback = lambda tls, name, context: seen.append(name)

    def noting_host(link, request, now):
        seen.append(request.headers["Host"])
        return answer(link, request, now)

    monkeypatch.setattr(WebConnection, "_answer", noting_host)
    assert settled(connect(f"{typed}:{server.port}")).status == "lobby"
    assert seen == [sni, f"{authority}:{server.port}"]


class WindowsSelector(selectors.SelectSelector):
    """It has the limit of `select` there, which is on the count and not on the highest number."""

    def select(self, timeout=None):
        if len(self.get_map()) > WINDOWS_FD_SETSIZE:
            raise ValueError("too many file descriptors in select()")
        with selectors.PollSelector() as poll:
            for key in self.get_map().values():
                poll.register(key.fileobj, key.events, key.data)
            return poll.select(timeout)


def test_connections_beyond_what_select_can_watch_are_refused(serve, connect, cleanup, monkeypatch):
    resource = pytest.importorskip("resource")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2048), hard))
    monkeypatch.setattr("selectors.DefaultSelector", WindowsSelector)
    server = serve(limits=Limits(handshakes=600, handshake_time=60))
    client, web = connect(server.local_address), server._web[0]
    client.quick_match()
    play(client)
    crowd = []
    for count in range(2, 501):
        crowd.append(cleanup(socket.create_connection(("127.0.0.1", server.port), 10)))
        if count % 100 == 0:
            poll_until(lambda count=count: len(web.connections) == count, client)
    for _ in range(3):
        assert cleanup(socket.create_connection(("127.0.0.1", server.port), 10)).recv(1) == b""
    assert server._core.counts.refusals.total() == 3
    play(client)
    crowd.pop().close()
    poll_until(lambda: len(web.connections) < 500, client)
    assert ask(server.port, "GET / HTTP/1.0\r\n\r\n")[0] == 404
