"""What a real server does with peers that are not its own client."""

import random
import socket
from contextlib import suppress
from http.client import HTTPConnection

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect as open_websocket

from net import Limits
from net.protocol import wire
from tests.net.loopback import play, poll_until, settled
from tests.net.network import hello
from tests.net.tally import TALLY


def plain(server, path="/play", **options):
    return open_websocket(f"ws://127.0.0.1:{server.port}{path}", proxy=None, **options)


def farewell(websocket):
    while not isinstance(last := wire.decode(wire.FROM_SERVER, websocket.recv(10)), wire.Bye):
        pass
    return last.reason


def test_plain_websocket_works_on_the_same_port_even_in_fragments(serve):
    with plain(serve()) as websocket:
        greeting = wire.encode(hello(TALLY))
        websocket.send([greeting[:5], greeting[5:]])
        assert isinstance(wire.decode(wire.FROM_SERVER, websocket.recv(10)), wire.Welcome)
        assert websocket.ping().wait(10)


@pytest.mark.parametrize(("path", "status"), [("/", 404), ("/../server.pem", 404), ("/play", 426)])
def test_http_gets_nothing_but_a_status(serve, path, status):
    http = HTTPConnection("127.0.0.1", serve().port, timeout=10)
    http.request("GET", path)
    assert http.getresponse().status == status
    http.close()


def test_an_oversized_websocket_message_is_refused_with_the_limit(serve):
    with plain(serve()) as websocket:
        websocket.send(bytes(3000))
        with pytest.raises(ConnectionClosed, match="2048"):
            websocket.recv(10)


def test_a_flood_of_pings_is_dropped(serve):
    with plain(serve(limits=Limits(message_rate=1, message_burst=5))) as websocket:
        with suppress(ConnectionClosed):  # The server may hang up before the last is sent.
            for _ in range(12):
                websocket.pong()
        assert farewell(websocket) == "too many frames"


def test_a_flood_is_dropped_while_a_room_plays_on(serve, connect):
    server = serve()
    (client := connect(server.local_address)).quick_match()
    with plain(server, max_queue=None) as websocket:
        websocket.send(wire.encode(hello(TALLY)))
        websocket.recv(10)
        # In one write, since a busy machine may make fewer than 200 writes a second.
        pings = (Frame(Opcode.BINARY, wire.encode(wire.Ping(number))) for number in range(700))
        websocket.socket.sendall(b"".join(each.serialize(mask=True) for each in pings))
        assert farewell(websocket) == "more than 200 messages a second"
    play(client)


def test_rubbish_on_either_socket_costs_a_room_nothing(serve, connect):
    server, dice = serve(), random.Random(0)
    client, place = connect(server.local_address), ("127.0.0.1", server.port)
    client.quick_match()
    play(client)
    request = (
        b"GET /play HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
    )
    starts = [
        b"",
        b"\x16\x03\x01",
        b"GET /",
        b"\x08",
        request,
        b"POST / HTTP/1.1\r\n",
    ]
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        for start in starts * 10:
            udp.sendto(start + dice.randbytes(dice.choice([0, 9, 1300, 3000])), place)
            with socket.create_connection(place) as tcp:
                tcp.sendall(start + dice.randbytes(dice.choice([0, 9, 1300])))
                client.poll()
    play(client)
    assert (client.status, client.stats.reconnects, client.stats.desyncs) == ("playing", 0, 0)
    poll_until(lambda: len(server._web[0].connections) == 1, client)


def test_unfinished_handshakes_are_limited_in_number_and_time(serve, cleanup):
    server = serve(limits=Limits(handshakes=2, handshake_time=0.5))
    idle = [cleanup(socket.create_connection(("127.0.0.1", server.port), 10)) for _ in range(3)]
    assert [each.recv(1) for each in idle] == [b""] * 3


def test_a_peer_that_stops_reading_has_a_bounded_queue(serve, caplog):
    caplog.set_level("INFO", "backcourt")
    roomy = {"message_burst": 10**5, "request_burst": 10**5, "chat_burst": 10**5, "silence": 60}
    with plain(serve(limits=Limits(queue_bytes=20_000, **roomy)), max_queue=1) as websocket:
        for message in (hello(TALLY), wire.Quick()):
            websocket.send(wire.encode(message))
        with suppress(ConnectionClosed):
            for _ in range(50_000):  # Each line comes back, and none is read.
                websocket.send(wire.encode(wire.Say("\N{SNOWMAN}" * 200)))
        poll_until(lambda: "the peer has stopped reading" in caplog.text)
        websocket.close_timeout = 0


def test_handshakes_that_are_held_open_make_way_for_a_player(serve, connect, cleanup):
    server = serve(limits=Limits(handshakes=2))
    for _ in range(4):
        cleanup(socket.create_connection(("127.0.0.1", server.port), 10)).sendall(b"\x16\x03\x01")
    poll_until(lambda: server._core.counts.refusals["handshakes"] == 2)
    assert settled(connect(server.local_address)).status == "lobby"


def test_handshakes_beyond_an_addresss_rate_wait_for_the_next_second(serve, connect):
    server = serve(limits=Limits(handshake_rate=2))
    clients = [connect(server.local_address) for _ in range(5)]
    poll_until(lambda: server._web[0].throttled, *clients)
    poll_until(lambda: all(each.status == "lobby" for each in clients), *clients)


def test_a_client_of_the_first_protocol_is_told_both_versions(serve):
    with plain(serve()) as websocket:
        websocket.send(wire.encode([0, 1, "tally"]))
        assert farewell(websocket) == "the server speaks protocol version 2, and the client 1"


def test_a_greeting_that_a_server_did_not_take_with_the_request_is_sent_again(
    serve, connect, monkeypatch
):
    monkeypatch.setattr("net.transport.web_listener.EARLY", "unknown")
    assert settled(connect(serve().local_address)).status == "lobby"
