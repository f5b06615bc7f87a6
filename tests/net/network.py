"""A server and its clients on a simulated network: no sockets, no waiting, and one seed."""

from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from math import inf
from random import Random

from ecs.internal import rules_digest
from net import Limits
from net.client.core import ClientCore
from net.native import ffi
from net.native.batch import Batch
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.server.config import ServerConfig
from net.server.core import ServerCore
from net.transport.websocket import SLICE
from tests.net.tally import TALLY, Walker


@dataclass
class Weather:
    """How one client's network behaves. A test may change it at any time."""

    lag: float = 0.1
    jitter: float = 0.0
    loss: float = 0.0
    burst: float = 0.0
    """The chance that a lost packet takes the next one with it."""
    duplication: float = 0.0
    out_until: float = 0.0
    uplink_out: bool = False
    udp: bool = True
    blocks_sealed: str = ""
    """The way in which all datagrams are lost: `up` or `down`."""
    port: int = 0
    """A router may change it."""
    bytes_a_second: float = 1e7
    """For large messages."""


class Way:
    """One direction of a client's network. A message is sent again until it gets through."""

    def __init__(self, network, weather, deliver, *, up):
        self.network, self.weather, self.deliver, self.up = network, weather, deliver, up
        self.last_reliable = self.held_until = 0.0
        self.losing = self.cut = False
        self.sizes = []

    def lost(self, when):
        weather, chance = self.weather, self.network.random.random()
        self.losing = chance < max(weather.loss, self.losing * weather.burst)
        return self.losing or when < weather.out_until

    def delay(self):
        jitter = self.network.random.uniform(-1, 1) * self.weather.jitter
        return max(0.0005, self.weather.lag / 2 + jitter)

    @property
    def congested(self):
        return self.network.now < self.held_until

    def send(self, message):
        when = self.network.now
        self.sizes.append(len(message))
        if self.up and self.weather.uplink_out and message[1] == wire.Inputs.__struct_config__.tag:
            return
        while self.lost(when):
            when += self.weather.lag + 0.03
        if len(message) > SLICE:
            when = self.held_until = when + len(message) / self.weather.bytes_a_second
        self.last_reliable = max(self.last_reliable, when + self.delay())
        self.network.at(self.last_reliable, self.arrive, message)

    def send_datagram(self, packet):
        weather = self.weather
        if not weather.udp or weather.blocks_sealed == ("up" if self.up else "down"):
            return
        self.sizes.append(len(packet))
        if not self.lost(self.network.now) and not (self.up and weather.uplink_out):
            for _ in range(1 + (self.network.random.random() < weather.duplication)):
                self.network.at(self.network.now + self.delay(), self.arrive, packet)

    def arrive(self, message):
        if not self.cut:
            self.deliver(message)


class ServerEnd:
    address, datagram_port, receiver, closed = "simulated", 0, None, False

    def __init__(self, way):
        self.way, self.send = way, way.send

    @property
    def congested(self):
        return self.way.congested

    def close(self):
        self.closed = True


class ClientEnd:
    """One WebSocket."""

    failure, congested, heard_at = None, False, -inf

    def __init__(self, network, weather, first):
        self.network, self.arrived = network, []
        self.up = Way(network, weather, self.reach_server, up=True)
        self.down = Way(network, weather, self.arrived.append, up=False)
        self.server_end, self.send = ServerEnd(self.down), self.up.send
        for message in first:
            self.send(message)

    @property
    def receiver(self):
        return self.server_end.receiver

    def reach_server(self, message):
        end, now = self.server_end, self.network.now
        end.receiver = end.receiver or self.network.core.accept(end, now)
        if not end.closed:
            end.receiver.received(message, now)

    def receive(self, now):
        messages, self.arrived[:] = list(self.arrived), []
        if messages or self.down.congested:
            self.heard_at = now
        return messages

    def check(self, now=None):
        pass

    flush = close = check
    """The server is not told of a close, as when a cable is pulled."""

    def cut(self, *, reset=False):
        """End the WebSocket alone. With `reset`, the server hears of it too."""
        self.failure = "the cable was pulled"
        self.up.cut = self.down.cut = True
        if reset and self.receiver and not self.server_end.closed:
            self.server_end.closed = True
            self.receiver.disconnected("reset", self.network.now)


class Sockets:
    """A client's `Transport`. `end` is its latest WebSocket, and the ways are its datagrams'."""

    def __init__(self, network, weather):
        self.network, self.weather, self.packets, self.end = network, weather, [], None
        self.number, self.moved = len(network.clients), False
        self.up = Way(network, weather, self.reach_server, up=True)
        self.down = Way(network, weather, self.packets.append, up=False)
        network.clients.append(self)

    def reach_server(self, packet):
        self.network.inject(packet, (self.number, self.weather.port))

    def dial(self, first, now):
        self.end = ClientEnd(self.network, self.weather, first)
        self.end.up.sizes, self.end.down.sizes = self.up.sizes, self.down.sizes
        return self.end

    def move(self):
        """Take another address. The WebSocket falls silent, and neither end is told."""
        self.weather.port += 1
        self.moved = self.end.up.cut = self.end.down.cut = True

    def follow_address(self):
        moved, self.moved = self.moved, False
        return moved

    def send_datagrams(self, packets, now):
        for packet in () if self.moved else packets:
            self.up.send_datagram(packet)

    def receive_datagrams(self, now):
        packets, self.packets[:] = list(self.packets), []
        return [] if self.moved else packets

    def settle(self, datagram_port=None):
        pass

    close = settle


class Player(ClientCore):
    """A client with its own clock and frame rate. `each_frame` feeds it.

    It claims the server's digest, so that a test can give the two sides different rules.
    """

    def __init__(self, network, game, weather, *, fps=60, drift=0.0, **options):
        self.sockets = Sockets(network, weather)
        super().__init__(game, lambda redirect: self.sockets, **options)
        self._router.hello.digest = network.core.lobby.digests.get(game.name, "")
        self.network, self.weather, self.fps, self.drift = network, weather, fps, drift
        self.clock_offset = network.random.uniform(0, 1e5)
        self.stalled_until = 0.0
        self.each_frame = lambda: None
        network.at(network.now + network.random.random() / fps, self.frame)

    @property
    def end(self):
        return self.sockets.end

    @property
    def session(self):
        return self._router.session

    def frame(self):
        now = self.network.now
        if now >= self.stalled_until:
            self.each_frame()
            self.poll(self.clock_offset + now * (1 + self.drift))
        if self.status != "closed":
            self.network.at(now + self.network.random.uniform(0.9, 1.1) / self.fps, self.frame)

    def stall(self, seconds):
        self.stalled_until = self.network.now + seconds

    def lose_session(self):
        """End the WebSocket with no datagrams flowing, so that a new session must begin."""
        self.end.cut()
        self.session.keys, self.session._sealing = None, False

    @property
    def lead(self):
        return self.tick - self.network.room_of(self).tick


class Network:
    def __init__(self, game=TALLY, *others, seed=0, limits=None, **options):
        self.game, self.random, self.now = game, Random(seed), 0.0
        config = ServerConfig(limits=limits or Limits(), entropy=self.random.randbytes, **options)
        self.core = ServerCore([game, *others], config)
        self.simulation = self.core.simulations[game.name]
        self.server_stalled_until = 0.0
        self.clients, self._datagrams = [], Batch()
        self.tap = lambda packet, address, up: None
        """Sees each sealed datagram that reaches the server or leaves it."""
        self._events, self._numbers, self._server_due = [], count(), 0.0

    def at(self, when, action, *arguments):
        heappush(self._events, (when, next(self._numbers), action, arguments))

    def inject(self, packet, source):
        """Give the server a datagram. An address is a client's number, and a port."""
        self.tap(packet, source, True)
        address = ffi.new("bn_address *", (source[0], 4, 0, list(source[1].to_bytes(4))))
        self._datagrams.add(0, packet, address)
        self.core.receive_datagrams(self._datagrams, self.now)
        self._send_sealed()

    def _send_sealed(self):
        datagrams = self.core.sealed.seal()
        for index, (_, packet) in enumerate(datagrams if len(datagrams) else ()):
            address = datagrams.c.addresses[index]
            number, port = address.socket, int.from_bytes(bytes(address.bytes[0:4]))
            self.tap(packet, (number, port), False)
            if number < len(self.clients) and port == self.clients[number].weather.port:
                self.clients[number].down.send_datagram(packet)
        datagrams.clear()

    def run(self, seconds):
        end = self.now + seconds
        while True:
            due = max(min(self._server_due, self.simulation.clock.due), self.server_stalled_until)
            when = min(due, self._events[0][0]) if self._events else due
            if when > end:
                self.now = end
                return
            self.now = max(self.now, when)
            if when == due:
                self._server_due = self.core.advance(self.now)
                self._send_sealed()
                for simulation in self.core.simulations.values():
                    simulation.write_replays()
            else:
                _, _, action, arguments = heappop(self._events)
                action(*arguments)

    def until(self, condition, seconds=20):
        end = self.now + seconds
        while not condition():
            assert self.now < end, f"nothing came of waiting {seconds} simulated seconds"
            self.run(0.025)

    def connect(self, weather=None, *, game=None, **options):
        return Player(self, game or self.game, weather or Weather(), **options)

    def seat(self, weather=None, *, room=None, spectate=False, **options):
        """Return a client that is in a room, with its clock settled."""
        player = self.connect(weather, **options)
        if room:
            player.join(room, spectate=spectate)
        else:
            player.quick_match()
        self.until(lambda: player.status == "playing")
        self.run(1 if spectate else 2)
        return player

    def room_of(self, player):
        return self.core.lobby.rooms[player.room]

    def truth(self, player, field, kind=Walker):
        """Return the server's value for a player's seat."""
        row = self.simulation.rooms.index(self.room_of(player))
        return getattr(self.simulation.world.grid(kind)[0], field)[row, player.seat]

    def stranger(self):
        return Stranger(self)


class Stranger:
    """A peer that says whatever a test wants, straight to the server."""

    address, datagram_port, congested = "stranger", 0, False

    def __init__(self, network):
        self.network, self.heard, self.closed = network, [], False
        self.receiver = network.core.accept(self, network.now)

    def send(self, message):
        self.heard.append(wire.decode(wire.FROM_SERVER, message))

    def close(self):
        self.closed = True

    def say(self, message):
        data = message if isinstance(message, bytes) else wire.encode(message)
        self.receiver.received(data, self.network.now)
        return self

    def greet(self, **changes):
        return self.say(hello(self.network.game, **changes))

    def last(self, kind):
        return [message for message in self.heard if isinstance(message, kind)][-1]


def hello(of, **changes):
    usual = {"protocol": wire.PROTOCOL, "game": of.name, "rules": of.rules_version, "name": "Eve"}
    usual |= {"layout": InputLayout(of).hash, "digest": rules_digest(of)}
    return wire.Hello(**usual | changes)
