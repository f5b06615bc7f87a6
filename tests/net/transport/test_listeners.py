"""What a real server does with peers that are not its own client."""

import random
import socket
import time
from http.client import HTTPConnection

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect as open_websocket

from net import Impairment, Limits
from net.protocol import wire
from net.transport.connections import Endpoint, QuicClient
from tests.net.loopback import play, poll_until, settled
from tests.net.network import hello
from tests.net.tally import TALLY


def plain(server, path="/play", **options):
    return open_websocket(f"ws://127.0.0.1:{server.port}{path}", proxy=None, **options)


def farewell(websocket):
    while not isinstance(last := wire.decode(wire.FROM_SERVER, websocket.recv(10)), wire.Bye):
        pass
    return last.reason


class RawQuic:
    def __init__(self, server):
        place = ("127.0.0.1", server.port)
        self.link, self.heard = (
            QuicClient(Endpoint(socket.AF_INET, place), Impairment(), time.perf_counter()),
            [],
        )
        self.status = self.reason = self.refusal = ""
        poll_until(lambda: self.link.ready, self)
        self.link.send(wire.encode(hello(TALLY)))
        poll_until(lambda: self.heard, self)

    def poll(self):
        self.heard += [
            wire.decode(wire.FROM_SERVER, m) for m in self.link.receive(time.perf_counter())
        ]
        self.link.flush(time.perf_counter())

    def farewell(self):
        poll_until(lambda: any(isinstance(each, wire.Bye) for each in self.heard), self)
        self.link.close(time.perf_counter())
        return next(each.reason for each in self.heard if isinstance(each, wire.Bye))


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
        for _ in range(12):
            websocket.pong()
        assert farewell(websocket) == "too many frames"


def test_an_oversized_quic_message_is_refused_by_its_length_alone(serve):
    peer = RawQuic(serve())
    peer.link.quic.send_stream_data(0, (10**9).to_bytes(4))
    assert peer.farewell() == "a message is over 2048 bytes"


def test_a_second_quic_stream_is_refused(serve):
    peer = RawQuic(serve())
    peer.link.quic.send_stream_data(4, b"x")
    assert peer.farewell() == "a second stream"


def test_a_quic_flood_is_dropped_while_a_room_plays_on(serve, connect):
    server = serve()
    client, peer = connect(server.local_address), RawQuic(server)
    client.quick_match()
    for number in range(700):
        peer.link.send_latest(wire.encode(wire.Ping(number)))
    assert peer.farewell() == "more than 200 messages a second"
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
        b"\xc3\0\0\0\x01\x08",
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
    poll_until(lambda: sum(len(each.links) for each in server._listeners) == 1, client)


def test_unfinished_handshakes_are_limited_in_number_and_time(serve, cleanup):
    server = serve(limits=Limits(handshakes=2, handshake_time=0.5))
    idle = [cleanup(socket.create_connection(("127.0.0.1", server.port), 10)) for _ in range(3)]
    assert [each.recv(1) for each in idle] == [b""] * 3


@pytest.mark.parametrize("transport", ["quic", "websocket"])
def test_a_peer_that_stops_reading_has_a_bounded_queue(serve, connect, caplog, transport):
    caplog.set_level("INFO", "backcourt")
    roomy = {"message_burst": 10**4, "request_burst": 10**4, "silence": 60}
    client = connect(serve(limits=Limits(queue_bytes=20_000, **roomy)).local_address)
    client._connector.dial.skip_quic = transport != "quic"
    client.quick_match()
    play(client)
    for _ in range(3000):  # Each is answered with a whole state, and none is read.
        client.join(client.room)
        client._connector.connection.flush(time.perf_counter())
    poll_until(lambda: "the peer has stopped reading" in caplog.text)


def test_whatever_follows_an_offence_in_the_same_packet_is_ignored(serve, connect):
    server = serve()
    peer = RawQuic(server)
    for stream in (4, 8, 12):
        peer.link.quic.send_stream_data(stream, b"x")
    peer.link.send(wire.encode(wire.Quick()))
    assert peer.farewell() == "a second stream"
    poll_until(lambda: not any(each.links for each in server._listeners))
    assert not server._core.lobby.rooms
    assert settled(connect(server.local_address)).status == "lobby"


def test_abandoned_quic_handshakes_make_way_for_a_player(serve, connect):
    server = serve(limits=Limits(handshakes=2))
    place = ("127.0.0.1", server.port)
    for _ in range(4):
        abandoned = QuicClient(Endpoint(socket.AF_INET, place), Impairment(), time.perf_counter())
        abandoned.flush(time.perf_counter())
        abandoned._socket.close()
    assert settled(connect(server.local_address)).stats.transport == "quic"
    assert len(server._listeners[0].unfinished) <= 2
