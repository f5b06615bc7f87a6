"""Light clients that take their turn together: each reads its socket, and sends one packet.

A client is a row in C, in `net/native/c/light.c`. Once it plays a rollback game, Python only
looks at its WebSocket now and then. It decodes no state, so it can find no desync.
"""

from typing import Any

from ecs import Game
from net.errors import NetError
from net.loadtest.client import LightClient
from net.loadtest.target import NAME, Target
from net.native import ffi, lib
from net.native.batch import Batch
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.handshake import SILENCE_TIMEOUT, hello_for
from net.sealed.sessions import PROBE, Sessions
from net.transport.datagrams import Reader, send_all

MOST_CLIENTS = 1024
READ_AT_ONCE = 64
CHECK_INTERVAL = 2.0
"""Seconds between looks at the WebSocket of a client that is playing."""


class Crowd:
    """Each client has sockets of its own, as players' machines do."""

    def __init__(self, game: Game, target: Target, controls: list[bytes]) -> None:
        self._game, self._target, self._controls = game, target, controls
        self._hello = hello_for(game, NAME, target.password)
        self._clients: list[LightClient] = []
        self._seating: set[int] = set()
        """The rows that are on their way to a seat."""
        self._turns = 0
        self._sessions, self._reader = Sessions(is_server=False), Reader([])
        self._sockets: list[int] = []
        self._rows_of_sessions = ffi.new("int32_t[]", MOST_CLIENTS)
        self._datagrams = Batch()
        self._script = ffi.from_buffer(b"".join(controls))
        self._rows = ffi.new("bn_light[]", MOST_CLIENTS)
        size, rate = len(controls[0]), game.tick_rate
        resent = InputLayout(game).most_resent
        self._c = ffi.new(
            "bn_lights *", (rate, size, len(controls), resent, self._script, 0, self._rows)
        )

    @property
    def lights(self) -> list[Any]:
        """Each client's row, with its counts of `ticks`, `inputs` and `late` ones."""
        return [self._rows[row] for row in range(len(self._clients))]

    def dial(self, leader: LightClient | None, script_start: int, now: float) -> LightClient:
        if (row := len(self._clients)) == MOST_CLIENTS:
            raise NetError(f"a crowd holds at most {MOST_CLIENTS} clients")
        self._clients.append(LightClient(self._hello, self._target, leader, now))
        self._rows[row].session, self._rows[row].script_start = -1, script_start
        self._c.count = row + 1
        self._sockets.append(-1)
        self._seating.add(row)
        return self._clients[row]

    def turn(self, now: float) -> None:
        self._read(now)
        self._turns, stride = self._turns + 1, round(CHECK_INTERVAL * self._game.tick_rate)
        for row in self._seating.union(range(self._turns % stride, len(self._clients), stride)):
            if not self._clients[row].failure:
                self._serve(row, now)
        if self._game.broadcast:
            self._move()
        else:
            lib.bn_lights_send(self._c, now, self._sessions.outgoing.c)
        self._sessions.seal(self._datagrams)
        send_all(self._datagrams)

    def close(self, now: float) -> None:
        while self._clients:
            self._clients.pop().quit(now)
        self._c.count = 0

    def _read(self, now: float) -> None:
        sessions, datagrams = self._sessions, self._reader.datagrams
        self._reader.read(READ_AT_ONCE)
        sessions.unseal(datagrams, now)
        lib.bn_lights_receive(self._c, sessions.messages.c, self._rows_of_sessions, now)
        for session, data in sessions.messages.take():
            if type(message := wire.decode(wire.FROM_SERVER, data)) is wire.Shown:
                light = self._rows + self._rows_of_sessions[session]
                lib.bn_light_reach(self._c, light, message.tick, now)
        for session, control in sessions.controls.take():
            if control != PROBE:
                sessions.outgoing.add(session, control)

    def _serve(self, row: int, now: float) -> None:
        """Read and write a client's WebSocket."""
        client, light = self._clients[row], self._rows + row
        for message in client.receive(now):
            match message:
                case wire.Welcome() if message.keys and light.session < 0:
                    self._open_session(row, message.keys)
                case wire.State() | wire.Shown() if light.session >= 0:
                    light.epoch = getattr(message, "epoch", 0)
                    lib.bn_light_reach(self._c, light, message.tick, now)
        client.stream.flush(now)
        if light.playing:
            heard_at = max(self._sessions.c.rows[light.session].heard_at, client.stream.heard_at)
            if now > heard_at + SILENCE_TIMEOUT:
                client.failure = client.failure or "the server does not answer"
        if client.failure:
            light.playing, self._sockets[row] = False, -1
            self._reader.watch(self._sockets)
        if client.playing or client.failure:
            self._seating.discard(row)

    def _open_session(self, row: int, keys: wire.Keys) -> None:
        client = self._clients[row]
        client.sockets.settle(keys.port)
        if client.sockets.udp is None or self._sessions.has(keys.session):
            client.failure = "it got no UDP socket"
            return
        self._sockets[row] = socket = client.sockets.udp.fileno()
        self._reader.watch(self._sockets)
        self._rows[row].session = session = self._sessions.open(keys, socket)
        self._rows_of_sessions[session] = row

    def _move(self) -> None:
        """Send each client's next move in a broadcast game."""
        for light in self.lights:
            if light.playing:
                light.inputs += 1
                controls = self._controls[(light.script_start + light.inputs) % len(self._controls)]
                move = wire.encode(wire.Move(light.inputs, controls))
                self._sessions.outgoing.add(light.session, move)
