"""A server and its clients on a simulated network: no sockets, no waiting, and one seed."""

from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from random import Random

from ecs.internal import rules_digest
from net import Limits
from net.client.session import Session
from net.native import ffi
from net.native.batch import Batch
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.sealed.client import SealedClient
from net.server.config import ServerConfig
from net.server.core import ServerCore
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
    """Whether the server offers sealed datagrams."""
    blocks_sealed: str = ""
    """The way in which they are all lost: `up` or `down`."""
    port: int = 0
    """A router may change it."""


class Way:
    """One direction of a connection. A reliable message is sent again until it gets through."""

    def __init__(self, network, weather, deliver, *, up):
        self.network, self.weather, self.deliver, self.up = network, weather, deliver, up
        self.last_reliable = 0.0
        self.losing = self.cut = False
        self.sizes = []

    def lost(self, when):
        weather, chance = self.weather, self.network.random.random()
        self.losing = chance < max(weather.loss, self.losing * weather.burst)
        return self.losing or when < weather.out_until

    def delay(self):
        jitter = self.network.random.uniform(-1, 1) * self.weather.jitter
        return max(0.0005, self.weather.lag / 2 + jitter)

    def send(self, message):
        when = self.network.now
        while self.lost(when):
            when += self.weather.lag + 0.03
        self.last_reliable = max(self.last_reliable, when + self.delay())
        self.network.at(self.last_reliable, self.arrive, message)

    def send_latest(self, message, deliver=None):
        self.sizes.append(len(message))
        if not self.lost(self.network.now) and not (self.up and self.weather.uplink_out):
            for _ in range(1 + (self.network.random.random() < self.weather.duplication)):
                self.network.at(self.network.now + self.delay(), self.arrive, message, deliver)

    def send_sealed(self, packet, deliver):
        if self.weather.blocks_sealed != ("up" if self.up else "down"):
            self.send_latest(packet, deliver)

    def arrive(self, message, deliver=None):
        if not self.cut:
            (deliver or self.deliver)(message)


class ServerEnd:
    address = "simulated"

    def __init__(self, way):
        self.send, self.send_latest, self.closed = way.send, way.send_latest, False
        if way.weather.udp:
            self.move_to = lambda address: None

    def close(self):
        self.closed = True


class ClientEnd:
    transport, ready, failure = "simulated", True, None

    def __init__(self, network, weather):
        self.network, self.arrived, self.receiver = network, [], None
        self.up = Way(network, weather, self.reach_server, up=True)
        self.down = Way(network, weather, self.arrived.append, up=False)
        self.server_end = ServerEnd(self.down)
        self.weather, self.number = weather, len(network.ends)
        self.sealed, self.packets, self.latest = None, [], []
        self.send, self.send_latest = self.up.send, self.latest.append
        network.ends.append(self)

    def seal(self, keys):
        self.sealed = SealedClient(keys)

    def reach_server(self, message):
        self.receiver = self.receiver or self.network.core.accept(self.server_end, self.network.now)
        self.receiver.received(message, self.network.now)

    def receive(self, now):
        messages, self.arrived[:] = list(self.arrived), []
        if self.packets:
            messages += self.sealed.unseal(self.packets, now)[0]
            self.packets.clear()
        return messages

    def flush(self, now):
        if self.sealed:
            source = self.number, self.weather.port
            for packet in self.sealed.seal(self.latest, now):
                self.up.send_sealed(packet, lambda packet: self.network.inject(packet, source))
        self.send_unsealed()

    def send_unsealed(self):
        for message in self.latest:
            self.up.send_latest(message)
        self.latest.clear()

    def close(self, now):
        """The server is not told, as when a cable is pulled."""
        self.send_unsealed()

    def cut(self):
        self.failure = "the cable was pulled"
        self.up.cut = self.down.cut = True


class Player(Session):
    """A client with its own clock and frame rate. `each_frame` feeds it.

    It claims the server's digest, so that a test can give the two sides different rules.
    """

    def __init__(self, network, game, weather, *, fps=60, drift=0.0, **options):
        super().__init__(game, self.dial, **options)
        self._connector._hello.digest = network.core.lobby.digests.get(game.name, "")
        self.network, self.weather, self.fps, self.drift = network, weather, fps, drift
        self.clock_offset = network.random.uniform(0, 1e5)
        self.stalled_until = 0.0
        self.each_frame = lambda: None
        self.end = None
        network.at(network.now + network.random.random() / fps, self.frame)

    def dial(self, now):
        self.end = ClientEnd(self.network, self.weather)
        return self.end

    def frame(self):
        now = self.network.now
        if now >= self.stalled_until:
            self.each_frame()
            self.poll(self.clock_offset + now * (1 + self.drift))
        if self.status != "closed":
            self.network.at(now + self.network.random.uniform(0.9, 1.1) / self.fps, self.frame)

    def stall(self, seconds):
        self.stalled_until = self.network.now + seconds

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
        self.ends, self._datagrams = [], Batch()
        self.tap = lambda packet, address, up: None
        """Sees each sealed datagram that reaches the server or leaves it."""
        self._events, self._numbers, self._server_due = [], count(), 0.0

    def at(self, when, action, *arguments):
        heappush(self._events, (when, next(self._numbers), action, arguments))

    def inject(self, packet, source):
        """Give the server a datagram. An address is the number of a client's end, and a port."""
        self.tap(packet, source, True)
        address = ffi.new("bn_address *", (source[0], 4, list(source[1].to_bytes(4))))
        self._datagrams.add(0, packet, address)
        self.core.receive_datagrams(self._datagrams, self.now)
        self._datagrams.clear()
        self._send_sealed()

    def _send_sealed(self):
        datagrams = self._datagrams
        self.core.sealed.seal(datagrams)
        for index, (_, packet) in enumerate(datagrams if len(datagrams) else ()):
            address = datagrams.c.addresses[index]
            number, port = address.socket, int.from_bytes(bytes(address.bytes[0:4]))
            self.tap(packet, (number, port), False)
            if number < len(self.ends) and port == (end := self.ends[number]).weather.port:
                end.down.send_sealed(packet, end.packets.append)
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

    address = "stranger"

    def __init__(self, network):
        self.network, self.heard, self.closed = network, [], False
        self.receiver = network.core.accept(self, network.now)

    def send(self, message):
        self.heard.append(wire.decode(wire.FROM_SERVER, message))

    send_latest = send

    def move_to(self, address):
        pass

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
