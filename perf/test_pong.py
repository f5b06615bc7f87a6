"""What a Pong room costs the server in a tick, with two moving players on real WebSockets."""

import json
import resource
import socket
import time
from collections import Counter
from contextlib import ExitStack, suppress
from statistics import median

import numpy as np
import pytest
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from games.pong import PONG
from net import Limits, Server
from net.broadcast.messages import StateCodec

ROOMS = [10, 100, 1000]
TICKS = 150
STAGES = ("receiving", "stepping", "encoding", "sending", "the rest")


class Bench:
    """A server that is turned by hand, on a clock that moves one tick at a time."""

    def __init__(self, server):
        self.server, self.simulation = server, server._core.simulations["pong"]
        self.now, self.spent = time.perf_counter(), Counter()
        self.players = []
        codec = self.simulation.model._codec
        self.simulation._step = self.timed("stepping", self.simulation._step)
        self.simulation.model.publish = self.timed("confirming", self.simulation.model.publish)
        codec.encode = self.timed("encoding", codec.encode)
        self.simulation.model.gather = self.timed("the rest", self.simulation.model.gather)

    def timed(self, stage, work):
        def run(*arguments):
            started = time.thread_time()
            result = work(*arguments)
            self.spent[stage] += time.thread_time() - started
            return result

        return run

    def read(self):
        for key, _ in self.server._selector.select(0):
            key.data.on_ready(self.now)

    def seat(self, tcp):
        """Open a WebSocket, and keep a frame for a move each way."""
        protocol = ClientProtocol(parse_uri(f"ws://127.0.0.1:{self.server.port}/pong"))
        protocol.send_request(protocol.connect())
        tcp.sendall(b"".join(protocol.data_to_send()))
        guests, deadline = self.server._core.lobby.guests, time.perf_counter() + 5
        while len(guests) == len(self.players):
            assert time.perf_counter() < deadline, "the server has not let the player in"
            self.server._work_until = deadline  # A handshake waits for time to spare.
            self.read()
        tcp.setblocking(False)
        tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        move = {"sessionId": next(reversed(guests)), "action": "player:move"}
        texts = [json.dumps(move | {"payload": {"dy": dy}}).encode() for dy in (0.013, -0.011)]
        frames = [Frame(Opcode.TEXT, text).serialize(mask=True) for text in texts]
        self.players.append((tcp, frames))

    def tick(self, number):
        """Return the seconds of CPU that each stage took, and the bytes that players got."""
        for tcp, frames in self.players:
            tcp.send(frames[number // 20 % 2])
        self.now, self.spent = self.simulation.clock.due, Counter()
        self.timed("receiving", self.read)()
        self.timed("advancing", self.simulation.advance)(self.now)
        self.timed("sending", self.server._flush)(self.now)
        spent, received = self.spent, 0
        # What the simulation does after its tick is to frame each peer's message.
        inside = spent["stepping"] + spent["confirming"] + spent["the rest"]
        spent["sending"] += spent["advancing"] - inside
        spent["the rest"] += spent["confirming"] - spent["encoding"]
        for tcp, _ in self.players:
            with suppress(BlockingIOError):
                received += len(tcp.recv(65536))
        return spent, received


@pytest.mark.parametrize("rooms", ROOMS)
def test_cpu_per_room_and_tick(figure, tmp_path, rooms):
    """Medians of the server thread's CPU time. Sending includes the kernel's loopback delivery."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4 * rooms + 100), hard))
    limits = Limits(rooms=rooms, connections=2 * rooms, connections_per_address=2 * rooms)
    with ExitStack() as stack:
        server = Server([PONG], hosts=["127.0.0.1"], port=0, limits=limits, folder=tmp_path)
        bench = Bench(stack.enter_context(server))
        for _ in range(2 * rooms):
            bench.seat(stack.enter_context(socket.create_connection(("127.0.0.1", server.port))))
        ticks = [bench.tick(number) for number in range(TICKS)]
        assert len(bench.simulation.model.states) == rooms == len(server._core.peers) / 2
        assert PONG.results(bench.simulation.world).score.any(axis=1).all()
    each = {stage: median(spent[stage] for spent, _ in ticks) / rooms * 1e6 for stage in STAGES}
    parts = ", ".join(f"{stage} {micros:.2f}" for stage, micros in each.items())
    size = median(received for _, received in ticks) / (2 * rooms)
    assert size > 200
    figure(f"Pong, µs a room and tick, {rooms:,} rooms", f"{sum(each.values()):.1f}: {parts}")
    if rooms == ROOMS[0]:
        figure("Pong, bytes a second to a player", f"{size * PONG.tick_rate:,.0f}")


def in_mid_play(matches):
    world, bots = PONG.new_world(), PONG.new_bots()
    PONG.open(world, np.arange(matches))
    for _ in range(200):
        inputs = PONG.step_offline(world, bots)
    return world, inputs


def test_encoding_a_thousand_rooms(benchmark, versus):
    (world, _), codec = in_mid_play(1000), StateCodec(PONG)
    messages = [json.loads(text) for text in benchmark.pedantic(codec.encode, (world,), rounds=30)]
    versus(
        "Pong, encoding 1,000 states",
        "json.dumps, from dicts",
        lambda: [json.dumps(message).encode() for message in messages],
        at_least=2,
    )
