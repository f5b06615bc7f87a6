"""Costly work waits for the time between ticks. The sockets are real, and the time is simulated."""

from collections import Counter

import pytest

from net import Limits
from net.loadtest.client import LightClient
from net.loadtest.target import Target
from net.protocol import wire
from net.rollback import server as rollback
from net.server.config import ServerConfig
from net.server.core import ServerCore
from net.server.loop import ServerLoop
from net.transport import web_listener
from net.transport.certificate import Certificate
from tests.net.network import hello
from tests.net.tally import TALLY

COST = 0.006
CROWD = 16


class Clock:
    """It moves only while the server waits, or does something that has been made costly."""

    def __init__(self, monkeypatch):
        self.now, self.calls, self.monkeypatch = 0.0, Counter(), monkeypatch
        monkeypatch.setattr("net.server.loop.time", self)

    def perf_counter(self):
        return self.now

    def sleep(self, seconds):
        self.now += max(seconds, 1e-5)

    def drive(self, selector):
        select = selector.select
        selector.select = lambda seconds: select(0) or self.sleep(seconds) or []

    def make_costly(self, owner, name):
        function = getattr(owner, name)

        def costly(*arguments, **options):
            self.now += COST
            self.calls[name] += 1
            return function(*arguments, **options)

        self.monkeypatch.setattr(owner, name, costly)


@pytest.mark.parametrize("waits", [True, False], ids=["with the backlog", "without it"])
def test_a_crowd_that_calls_joins_and_heals_at_once_makes_no_room_late(
    monkeypatch, tmp_path, waits
):
    clock, clients, healed = Clock(monkeypatch), [], set()
    clock.make_costly(web_listener, "WebSocket")
    clock.make_costly(rollback, "encode_state")
    core = ServerCore([TALLY], ServerConfig(limits=Limits(silence=60)))

    def play(now, ticked):
        if not clients or (clients[0].playing and len(clients) == 1):
            callers = range(CROWD if clients else 1)
            clients.extend(LightClient(hello(TALLY), target, None, now) for _ in callers)
            for client in clients:  # They connect on threads, in real time.
                client.stream._call.result(20)
        all_in = len(clients) > 1 and all(client.playing for client in clients)
        for client in clients:
            if any(type(each) is wire.State and each.epoch > 1 for each in client.receive(now)):
                healed.add(client)
            if all_in and ticked:
                client.stream.send(wire.encode(wire.Inputs(1, 1, 0, 0, b"")))
                client.stream.send(wire.encode(wire.Heal()))
            client.stream.flush(now)
        if len(healed) > CROWD or now > 20:
            loop.stop()

    loop = ServerLoop(core, Certificate(folder=tmp_path), ["127.0.0.1"], 0, after_turn=play)
    target = Target(loop.local_address, None)
    clock.drive(loop._selector)
    if not waits:
        core.backlog.has_time = lambda: True
    loop.run()
    for client in clients:
        client.quit(clock.now)

    times = core.simulations[TALLY.name].times
    assert len(healed) == clock.calls["WebSocket"] == 1 + CROWD
    assert (times.overruns == 0) == waits
    assert (times.quantile(1) <= COST) == waits
