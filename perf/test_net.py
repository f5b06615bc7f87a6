"""What online Hoops costs: bytes on the wire, a rollback by its depth, and the server's tick."""

import time
from dataclasses import replace
from timeit import timeit

import numpy as np
import pytest

from ecs import BOT
from games.hoops import HOOPS
from net import Client, Impairment, Server
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.orders import OutgoingOrders
from net.protocol.stats import Stats
from net.rollback.deltas import TickInputs
from net.rollback.timeline import Timeline
from net.server.config import ServerConfig
from net.server.core import ServerCore
from tests.net.firewall import Firewall
from tests.net.loopback import play, poll_until
from tests.net.network import hello

SECONDS = 10
MOST_BYTES_A_SECOND = 10_000
LAYOUT = InputLayout(HOOPS)


def restless(level):
    """Worse than any play, to show a ceiling: every stick changes on every tick, with clicks."""
    dice = np.random.default_rng(0)

    def decide(world):
        inputs = HOOPS.blank_inputs(world, BOT)
        for field in LAYOUT.controls:
            if field.mode == "held":
                values = dice.integers(*field.within, inputs.occupant.shape, endpoint=True)
                setattr(inputs, field.name, values)
        inputs.shoot = dice.random(inputs.occupant.shape) < 5 / HOOPS.tick_rate
        return inputs

    return decide


@pytest.mark.parametrize("style", ["bots", "restless"])
def test_bytes_a_second_on_the_wire(figure, tmp_path, style):
    """Counted between a real client and server, with the UDP and IPv4 headers."""
    game = HOOPS if style == "bots" else replace(HOOPS, bots=restless)
    bots, slow = game.new_bots(), Impairment(lag=0.15, jitter=0.02)
    with (
        Server([game], hosts=["127.0.0.1"], port=0, folder=tmp_path).start() as server,
        Firewall(server.local_address) as firewall,
        Client(game, firewall.address, impairment=slow, folder=tmp_path) as client,
    ):
        client.quick_match()
        play(client, ticks=40)
        before, started = firewall.udp_bytes.copy(), time.perf_counter()

        def frame():
            client.feed(bots(client.world)[0, client.seat])
            return time.perf_counter() > started + SECONDS

        poll_until(frame, client)
        counted, seconds = firewall.udp_bytes - before, time.perf_counter() - started
    up, down = (counted[way] / seconds for way in ("up", "down"))
    figure(f"Bytes a second at 150 ms, {style}", f"{up:,.0f} up, {down:,.0f} down")
    assert min(up, down) > 0
    assert style == "restless" or max(up, down) < MOST_BYTES_A_SECOND


def in_mid_play(matches):
    world, bots = HOOPS.new_world(), HOOPS.new_bots()
    ids = HOOPS.open(world, np.arange(matches))
    for _ in range(100):
        HOOPS.step_offline(world, bots)
    return world, ids, bots


@pytest.mark.parametrize("depth", [1, 2, 4, 8, 16, 32])
def test_a_rollback_beside_the_bare_steps(benchmark, ratio, depth):
    """One wrong prediction, `depth` ticks back: the restore, the steps, snapshots and checksums.

    The sides take turns, so that a drift in the machine's speed meets both.
    """
    world, (match,), _ = in_mid_play(1)
    state, start, stats = world.matches.export(match), world.snapshot(), Stats()
    timeline = Timeline(HOOPS, LAYOUT, stats, lambda *_: None, OutgoingOrders())
    records = np.zeros((1, HOOPS.seats), LAYOUT.dtype)
    records["occupant"] = BOT
    guessed = records.tobytes()
    records["move_x"] = 1

    def mispredict():
        timeline.load(state, 100, guessed)
        for _ in range(2):  # One call gains only so many ticks.
            timeline.advance(100 + depth)
        timeline._newest = records.tobytes()
        timeline._known.append(TickInputs(timeline._newest, None))

    def bare():
        for _ in range(depth):
            HOOPS.step(world, LAYOUT.inputs(records))

    def both():
        ours = timeit(lambda: timeline.advance(100 + depth), mispredict, number=1)
        rounds.append((ours, timeit(bare, lambda: world.restore(start), number=1)))

    rounds = []
    benchmark.pedantic(both, rounds=100)
    assert stats.rollback_depth == depth
    ours, theirs = np.min(rounds, axis=0)
    ratio(f"Hoops, a rollback {depth} deep", ours, "the bare steps", theirs, at_least=0.6)


class Sink:
    address, datagram_port, congested = "sink", 0, False

    def send(self, message):
        pass


def test_a_tick_of_100_rooms_and_400_clients_beside_the_bare_step(benchmark, versus):
    """Each client's message in and out, one at a time as over WebSocket, but with no socket."""
    core, behind = ServerCore([HOOPS], ServerConfig()), 7
    peers = [core.accept(Sink(), 0.0) for _ in range(100 * HOOPS.seats)]
    for peer in peers:
        peer.received(wire.encode(hello(HOOPS)), 0.0)
        peer.received(wire.encode(wire.Quick()), 0.0)
    simulation, bots, packets = core.simulations["hoops"], HOOPS.new_bots(), []

    def decide():
        tick, moves = simulation.rooms[0].tick, bots(simulation.world)
        controls = [LAYOUT.pack(moves[divmod(n, HOOPS.seats)]) for n in range(len(peers))]
        ack = max(0, tick - behind)
        packets[:] = [
            wire.encode(wire.Inputs(1, tick + 1, ack, tick + 1, each * behind)) for each in controls
        ]

    def tick():
        now = simulation.clock.due
        for peer, packet in zip(peers, packets, strict=True):
            peer.received(packet, now)
        core.advance(now)

    benchmark.pedantic(tick, setup=decide, rounds=60, warmup_rounds=40)
    assert len(core.peers) == len(peers)
    inputs = LAYOUT.inputs(simulation.model.records)
    work = "A server's tick, 100 rooms and 400 clients, one message at a time"
    versus(work, "the bare step", lambda: HOOPS.step(simulation.world, inputs))
