"""Light clients that take their turn together: each reads its socket, and sends one packet.

A client is a row in C, in `net/native/c/light.c`. Once it plays a rollback game with sealed
datagrams, Python serves it only when its QUIC connection has work. It decodes no state, so it can
find no desync.
"""

from math import inf
from typing import Any

from ecs import Game
from net.errors import NetError
from net.loadtest.client import LightClient
from net.loadtest.target import NAME, Target
from net.native import ffi, lib
from net.native.batch import Batch
from net.protocol import wire
from net.protocol.handshake import SILENCE_TIMEOUT, hello_for
from net.rollback.outgoing import RESEND_TIME
from net.sealed.sessions import PROBE, Sessions
from net.transport.connections import QuicClient
from net.transport.datagrams import Reader, send_all

MOST_CLIENTS = 1024
READ_AT_ONCE = 64
CHECK_INTERVAL = 0.5
"""Seconds between looks for clients that hear nothing, or whose QUIC has a timer due."""


class Crowd:
    """Each client has a socket of its own, as players' machines do."""

    def __init__(self, game: Game, target: Target, controls: list[bytes]) -> None:
        self._game, self._target, self._controls = game, target, controls
        self._hello = hello_for(game, NAME, target.password)
        self._clients: list[LightClient] = []
        self._served: set[int] = set()
        """The rows that Python serves in this turn."""
        self._check_at = -inf
        self._sessions, self._reader = Sessions(is_server=False), Reader([])
        self._sockets: list[int] = []
        self._rows_of_sessions = ffi.new("int32_t[]", MOST_CLIENTS)
        self._unsealed, self._datagrams = Batch(), Batch()
        self._script = ffi.from_buffer(b"".join(controls))
        self._rows = ffi.new("bn_light[]", MOST_CLIENTS)
        size, rate = len(controls[0]), game.tick_rate
        resent = min(round(RESEND_TIME * rate), wire.DATAGRAM_PAYLOAD // max(1, size))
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
        self._served.add(row)
        return self._clients[row]

    def turn(self, now: float) -> None:
        self._read(now)
        if now >= self._check_at:
            self._check_at = now + CHECK_INTERVAL
            self._check(now)
        served = [row for row in self._served if not self._clients[row].failure]
        for row in served:
            self._receive(row, now)
        if not self._game.broadcast:
            lib.bn_lights_send(self._c, now, self._sessions.outgoing.c, self._unsealed.c)
        self._sessions.seal(self._datagrams)
        send_all(self._datagrams)
        for row, message in self._unsealed.take():
            self._clients[row].connection.send_latest(message)
        self._served = {row for row in served if self._flush(row, now)}

    def close(self, now: float) -> None:
        while self._clients:
            self._clients.pop().quit(now)
        self._c.count = 0

    def _read(self, now: float) -> None:
        sessions, datagrams = self._sessions, self._reader.datagrams
        self._reader.read(READ_AT_ONCE)
        sessions.unseal(datagrams, now)
        lib.bn_lights_receive(self._c, sessions.messages.c, self._rows_of_sessions, now)
        sessions.messages.clear()
        for session, control in sessions.controls.take():
            if control != PROBE:
                sessions.outgoing.add(session, control)
        for row, packet in datagrams.take():
            self._quic(row).pass_on(packet, now)
            self._served.add(row)

    def _check(self, now: float) -> None:
        for row, client in enumerate(self._clients):
            if self._sockets[row] >= 0:
                heard_at = self._sessions.c.rows[self._rows[row].session].heard_at
                handshake = client.handshake
                handshake.deadline = max(handshake.deadline, heard_at + SILENCE_TIMEOUT)
                if now >= min(handshake.deadline, self._quic(row).flush_due):
                    self._served.add(row)

    def _receive(self, row: int, now: float) -> None:
        client, light = self._clients[row], self._rows + row
        for message in client.receive(now):
            match message:
                case wire.Welcome() if message.keys:
                    self._seal(row, message.keys)
                case wire.State():
                    light.epoch = message.epoch
                    lib.bn_light_reach(self._c, light, message.tick, now)
                case wire.Shown():
                    lib.bn_light_reach(self._c, light, message.tick, now)
                case wire.Confirmed():
                    self._unsealed.add(row, wire.encode(message))
                    lib.bn_lights_receive(self._c, self._unsealed.c, ffi.NULL, now)
                    self._unsealed.clear()
        if client.failure:
            light.playing, self._sockets[row] = False, -1
            self._reader.watch(self._sockets)
        elif client.playing and self._game.broadcast:
            light.inputs += 1
            controls = self._controls[(light.script_start + light.inputs) % len(self._controls)]
            client.connection.send(wire.encode(wire.Move(controls)))
            if light.inputs % (self._game.tick_rate // 4 or 1) == 0:
                client.connection.send_latest(wire.encode(wire.Ping(0)))

    def _seal(self, row: int, keys: wire.Keys) -> None:
        if self._game.broadcast:
            self._clients[row].connection.seal(keys)
        elif self._rows[row].session < 0 and not self._sessions.has(keys.session):
            self._sockets[row] = socket = self._quic(row).lend_socket()
            self._reader.watch(self._sockets)
            self._rows[row].session = session = self._sessions.open(keys, socket)
            self._rows_of_sessions[session] = row

    def _flush(self, row: int, now: float) -> bool:
        """Send a client's QUIC packets, and tell whether it needs Python in the next turn too."""
        client = self._clients[row]
        if client.failure:
            return False
        client.connection.flush(now)
        if not client.playing or self._sockets[row] < 0:
            return True
        return self._quic(row).flush_due < now + CHECK_INTERVAL

    def _quic(self, row: int) -> QuicClient:
        winner = self._clients[row].connection.winner
        assert isinstance(winner, QuicClient)
        return winner
