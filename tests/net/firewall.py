"""Stands on loopback between clients and a real server. It counts bytes, and can block UDP."""

import selectors
import socket
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from threading import Thread

from net.transport.ports import bind

UDP_HEADERS = 28
"""Of IPv4 and UDP."""


class Firewall:
    def __init__(self, address, *, udp=True, first_lost=0):
        self._to_lose = first_lost
        self.passes_udp = udp
        self.outside = "127.0.0.1", 0
        """Whence UDP leaves for the server: an IP address, and a number that changes the port."""
        self.udp_bytes = Counter()
        self.tcp_seen = bytearray()
        ((self._tcp, self._udp),) = bind(["127.0.0.1"], 0)
        self.address = replace(address, port=self._tcp.getsockname()[1])
        self._server, self._outward, self._running = (address.host, address.port), {}, True
        self._selector = selectors.DefaultSelector()
        self._watch(self._tcp, self._accept)
        self._watch(self._udp, self._udp_up)
        self._thread = Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._running = False
        self._thread.join()
        for key in list(self._selector.get_map().values()):
            key.fileobj.close()
        self._selector.close()

    def _watch(self, source, action):
        self._selector.register(source, selectors.EVENT_READ, action)

    def _run(self):
        while self._running:
            for key, _ in self._selector.select(0.05):
                with suppress(OSError):
                    key.data()

    def _udp_up(self):
        packet, client = self._udp.recvfrom(2048)
        if (mapping := (client, self.outside)) not in self._outward:
            outward = self._outward[mapping] = socket.socket(type=socket.SOCK_DGRAM)
            outward.bind((self.outside[0], 0))
            outward.connect(self._server)
            self._watch(outward, lambda: self._udp_down(outward.recv(2048), *mapping))
        self._to_lose -= 1
        if self.passes_udp and self._to_lose < 0:
            self.udp_bytes["up"] += UDP_HEADERS + self._outward[mapping].send(packet)

    def _udp_down(self, packet, client, outside):
        if self.passes_udp and outside == self.outside:
            self.udp_bytes["down"] += UDP_HEADERS + self._udp.sendto(packet, client)

    def _accept(self):
        ends = self._tcp.accept()[0], socket.create_connection(self._server)
        for source, target in (ends, ends[::-1]):
            source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._watch(source, lambda source=source, target=target: self._copy(source, target))

    def _copy(self, source, target):
        data = b""
        with suppress(OSError):
            data = source.recv(65536)
        self.tcp_seen += data
        if data:
            target.sendall(data)
        else:
            self._selector.unregister(source)
            source.close()
            target.shutdown(socket.SHUT_WR)
