"""QUIC itself on long, lossy, narrow and changing paths, with real sockets and simulated time."""

import socket
from collections import Counter
from contextlib import suppress
from random import Random
from statistics import median

import pytest

from net import Impairment, Limits
from net.backlog import Backlog
from net.counts import Counts
from net.transport.certificate import Certificate
from net.transport.connections import Endpoint, QuicClient
from net.transport.impairment import DelayLine
from net.transport.quic_listener import QuicListener

TICK = 0.025
PERFECT = Impairment()


def drain(udp):
    with suppress(BlockingIOError):
        while True:
            yield udp.recvfrom(2048)


class Route:
    """A client, a router and a server that echoes the stream. Each end sends a datagram a tick."""

    def __init__(self, cleanup, certificate, weather=PERFECT, *, seed=0, largest=2048, size=180):
        self.cleanup, self.largest, self.now = cleanup, largest, 0.0
        self.up_bytes = self.down_bytes = size
        self.listener = QuicListener(
            self.open(), certificate, Limits(), self.accept, Counts(), Backlog(), lambda *_: None
        )
        self.inside, self.outside = self.open(), self.open()
        self.up, self.down = (DelayLine(weather, Random(seed + n), ordered=False) for n in (0, 99))
        self.client = QuicClient(Endpoint(socket.AF_INET, self.inside.getsockname()), PERFECT, 0.0)
        cleanup(self.client._socket)
        self.link = self.dropped = None
        self.echoed_at, self.datagrams, self.captured = {}, Counter(), []
        self.run(20, until=lambda: self.client.ready)
        self.say(b"hello")

    def open(self, host="127.0.0.1"):
        udp = self.cleanup(socket.socket(type=socket.SOCK_DGRAM))
        try:
            udp.bind((host, 0))
        except OSError:
            pytest.skip(f"{host} is not a loopback address here")
        udp.setblocking(False)
        return udp

    def accept(self, link, now):
        self.link = link
        return self

    def received(self, message, now):
        if message.startswith(b"\0"):
            self.datagrams["up"] += 1
        else:
            self.link.send(message)

    def drop(self, reason, now, *, retry=False):
        self.dropped = reason, retry

    def to_server(self, udp, packet):
        udp.sendto(packet, self.listener.socket.getsockname())

    def tick(self):
        now = self.now = self.now + TICK
        if self.link:
            self.client.send_latest(bytes(self.up_bytes))
            self.link.send_latest(bytes(self.down_bytes))
        self.client.flush(now)
        for packet, source in drain(self.inside):
            self.client_at = source
            self.captured.append(packet)
            if len(packet) <= self.largest:
                self.up.put(packet, now)
        for packet in self.up.take(now):
            self.to_server(self.outside, packet)
        self.listener.on_ready(now)
        self.listener.check_timers(now)
        self.listener.flush(now)
        for packet, _ in drain(self.outside):
            if len(packet) <= self.largest:
                self.down.put(packet, now)
        for packet in self.down.take(now):
            self.inside.sendto(packet, self.client_at)
        for message in self.client.receive(now):
            if message.startswith(b"\0"):
                self.datagrams["down"] += 1
            else:
                self.echoed_at[message] = now

    def run(self, seconds, until=lambda: False):
        end = self.now + seconds
        while self.now < end and not until():
            self.tick()

    def say(self, message, *, by=None):
        """Return the seconds until the client has a message that it, or the server, has sent."""
        started = self.now
        (by or self.client).send(message)
        self.run(30, until=lambda: message in self.echoed_at)
        return self.echoed_at.pop(message) - started


@pytest.fixture
def route(cleanup, tmp_path):
    certificate = Certificate(folder=tmp_path)
    return lambda *weather, **options: Route(cleanup, certificate, *weather, **options)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("lag", [0.4, 0.6])
def test_datagrams_do_not_starve_the_stream_nor_the_stream_them(route, lag, seed):
    path = route(Impairment(lag=lag, loss=0.05), seed=seed)
    path.run(10)
    path.datagrams.clear()
    started, trips = path.now, []
    for line in range(40):
        trips.append(path.say(b"chat %d" % line) / lag)
        path.run(0.5)
    assert median(trips) < 1.2
    assert sorted(trips)[-4] < 3
    assert max(trips) < 5
    assert path.say(b"state" * 2000, by=path.link) < 15 * lag
    assert min(path.datagrams.values()) > 0.92 * (path.now - started) / TICK


def test_a_stream_that_passes_a_full_window_still_takes_little_of_a_congested_path(route):
    path = route(Impairment(lag=0.6, loss=0.05))
    path.run(10)
    path.link.send(b"x" * 200_000)
    path.run(6)
    assert 5_000 < 200_000 - path.link.quic.get_send_buffer_size() < 10 * 2400


def test_a_connection_outlasts_the_idle_timeout_while_every_tick_goes_sealed(route):
    path = route()
    path.client.send_latest = path.link.send_latest = lambda message: None
    path.run(70)
    assert (path.dropped, path.client.failure) == (None, None)
    assert path.say(b"still here", by=path.link) < 0.2


def test_a_lost_message_is_sent_again_at_once_on_a_connection_that_was_idle(route):
    path = route()
    path.client.send_latest = path.link.send_latest = lambda message: None
    path.run(3.1)
    path.link.send(b"lost")
    path.largest = 0
    path.tick()
    path.largest = 2048
    path.run(0.3)
    assert b"lost" in path.echoed_at


def test_a_path_that_carries_only_1200_bytes_carries_everything(route):
    path = route(largest=1200, size=1100)
    assert path.now < 0.2
    assert path.say(b"long" * 500) < 0.2
    assert path.say(b"state" * 2000, by=path.link) < 0.2
    assert min(path.datagrams["up"], path.datagrams["down"]) > 0


@pytest.mark.parametrize("hosts", [["127.0.0.1"], [f"127.0.0.{n}" for n in range(1, 7)]])
def test_a_client_may_change_its_address_any_number_of_times_and_change_back(route, hosts):
    path = route(Impairment(lag=0.05))
    visited = [path.outside] + [path.open(hosts[n % len(hosts)]) for n in range(1, 12)]
    for path.outside in visited + visited[::-1]:
        path.datagrams.clear()
        assert path.say(b"chat") < 0.5
        path.run(0.5)
        assert min(path.datagrams["up"], path.datagrams["down"]) > 15
    assert path.dropped is None


@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.2"])
def test_replayed_and_altered_packets_do_not_move_the_client(route, host):
    path = route()
    path.run(1)
    other = path.open(host)
    for packet in list(path.captured):
        for copy in (packet, packet[:-1] + bytes([packet[-1] ^ 1]), packet[:20]):
            path.to_server(other, copy)
        path.listener.on_ready(path.now)
        assert path.link.path.current == path.outside.getsockname()
    assert path.say(b"chat") < 0.2
    assert list(drain(other)) == []


def test_a_new_ip_address_is_sent_at_most_three_times_what_came_from_it(route):
    path = route()
    path.run(1)
    path.client.send_latest(bytes(100))
    path.client.flush(path.now)
    ((packet, _),) = drain(path.inside)
    path.to_server(other := path.open("127.0.0.2"), packet)
    path.listener.on_ready(path.now)
    path.link.send(b"state" * 2000)
    for tick in range(100):
        path.link.send_latest(bytes(50))
        path.listener.flush(path.now + tick * TICK)
    path.listener.close(path.now + 3)
    assert 0 < sum(len(reply) for reply, _ in drain(other)) <= 3 * len(packet)


@pytest.mark.parametrize(("host", "ended"), [("127.0.0.1", False), ("127.0.0.2", True)])
def test_a_client_that_needs_more_at_a_new_ip_address_is_told_to_connect_again(route, host, ended):
    path = route()
    path.up_bytes, path.down_bytes, path.outside = 10, 1000, path.open(host)
    path.run(2)
    assert path.dropped == (("the address has changed", True) if ended else None)
    assert bool(path.client.failure) == ended
