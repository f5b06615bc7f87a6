import time
from dataclasses import replace

import pytest

from net import Address
from net.counts import Counts, TickTimes
from net.hosting import agones
from net.hosting.agones import ALLOCATION_WAIT, Agones, Reconciler
from net.hosting.sidecar import Sidecar, UnreachableError
from net.hosting.stats import GameStats, ServerStats
from tests.net.hosting.served import wait_for
from tests.net.hosting.sidecar import StandIn
from tests.net.loopback import play, poll_until

FINGERPRINT = "ab" * 32


def stats(rooms=0, opened=None, **changes):
    games = {"tally": GameStats(rooms, rooms, 0, TickTimes())}
    counts = Counts(rooms_opened=rooms if opened is None else opened)
    return replace(ServerStats(0, games, rooms, rooms, counts, 0, False, False), **changes)


@pytest.fixture(autouse=True)
def _quickly(monkeypatch):
    monkeypatch.setattr(agones, "PERIOD", 0.05)
    monkeypatch.setattr(agones, "HEALTH_PERIOD", 0.05)


@pytest.fixture
def sidecar(cleanup):
    return cleanup(StandIn()).start()


@pytest.fixture
def reconciler(sidecar):
    announced = []
    reconciler = Reconciler(Sidecar(sidecar.port), FINGERPRINT, 500, announced.append)
    reconciler.step(stats(), 0)
    assert announced == [Address("127.0.0.1", 7654, None, FINGERPRINT)]
    return reconciler


def test_the_fingerprint_is_there_before_the_server_is_ready(reconciler, sidecar):
    assert sidecar.calls[:2] == ["/metadata/annotation", "/ready"]
    assert sidecar.metadata["annotation"] == {"agones.dev/sdk-fingerprint": FINGERPRINT}
    assert (sidecar.state, sidecar.capacity) == ("Ready", 3)


def test_a_reloaded_certificate_and_limit_are_published(reconciler, sidecar):
    reconciler.configure("cd" * 32, 2)
    reconciler.step(stats(), 1)
    assert sidecar.metadata["annotation"] == {"agones.dev/sdk-fingerprint": "cd" * 32}
    assert (sidecar.calls.count("/ready"), sidecar.capacity) == (1, 2)


def test_a_server_is_protected_while_anyone_plays_and_then_freed(reconciler, sidecar):
    reconciler.step(stats(2), 1)
    assert (sidecar.state, sidecar.count) == ("Allocated", 2)
    reconciler.step(stats(1, opened=2), 1000)
    reconciler.step(stats(0, opened=2), 1001)
    assert (sidecar.state, sidecar.count) == ("Allocated", 0)
    reconciler.step(stats(0, opened=2), 1000 + ALLOCATION_WAIT)
    assert sidecar.state == "Ready"


def test_an_allocated_room_is_counted_once_when_its_player_comes(reconciler, sidecar):
    sidecar.allocate()
    reconciler.step(stats(), 1)
    sidecar.allocate()
    reconciler.step(stats(1), 2)
    assert sidecar.count == 2
    reconciler.step(stats(2), 3)
    reconciler.step(stats(2), 1000)
    assert sidecar.count == 2


def test_an_allocated_room_that_nobody_joins_is_given_back(reconciler, sidecar):
    sidecar.allocate()
    reconciler.step(stats(), 1)
    reconciler.step(stats(), ALLOCATION_WAIT)
    assert (sidecar.state, sidecar.count) == ("Allocated", 1)
    reconciler.step(stats(), ALLOCATION_WAIT + 1)
    assert (sidecar.state, sidecar.count) == ("Ready", 0)


@pytest.mark.parametrize(("rooms", "count"), [(1, 2), (3, 3)])
def test_an_allocation_between_a_read_and_a_write_is_not_lost(reconciler, sidecar, rooms, count):
    sidecar.before_patch = sidecar.allocate
    reconciler.step(stats(rooms), 1)
    sidecar.before_patch = lambda: None
    reconciler.step(stats(rooms), 2)
    assert sidecar.count == count


def test_a_change_whose_answer_is_lost_is_not_made_twice(reconciler, sidecar):
    def apply_and_hang_up():
        sidecar.count += 1
        raise ConnectionError

    sidecar.before_patch = apply_and_hang_up
    with pytest.raises(UnreachableError):
        reconciler.step(stats(1), 1)
    reconciler.step(stats(1), 2)
    assert sidecar.count == 1


def test_the_counter_stays_in_range_and_its_capacity_within_the_limit(sidecar):
    reconciler = Reconciler(Sidecar(sidecar.port), FINGERPRINT, 2, lambda address: None)
    reconciler.step(stats(5), 0)
    assert (sidecar.count, sidecar.capacity) == (2, 2)
    reconciler.step(stats(1, opened=5), 1)
    assert sidecar.count == 1


def test_a_missing_counter_is_asked_for_once_and_costs_no_protection(reconciler, sidecar, caplog):
    sidecar.capacity, sidecar.calls = None, []
    for now in range(3):
        reconciler.step(stats(1), now)
    assert (sidecar.calls.count("/v1beta1/counters/rooms"), sidecar.state) == (1, "Allocated")
    assert "agones_no_counter" in caplog.text


@pytest.mark.parametrize("why", ["draining", "overloaded"])
def test_a_server_that_would_refuse_a_room_is_labelled(reconciler, sidecar, why):
    assert sidecar.metadata["label"] == {"agones.dev/sdk-accepting": "true"}
    reconciler.step(stats(1, **{why: True}), 1)
    assert sidecar.metadata["label"] == {"agones.dev/sdk-accepting": "false"}


def test_health_is_sent_only_while_the_loop_advances(reconciler, sidecar):
    latest = [stats()]
    reporter = Agones(Sidecar(sidecar.port), reconciler, lambda: latest[0])
    wait_for(lambda: sidecar.calls.count("/gameserver") > 6 and "/health" in sidecar.calls)
    assert sidecar.calls.count("/health") == 1
    latest[0] = stats(taken_at=time.perf_counter())
    wait_for(lambda: sidecar.calls.count("/health") == 2)
    reporter.close()
    assert sidecar.state == "Shutdown"


def test_play_goes_on_while_the_sidecar_is_absent_and_then_stuck(host, connect, cleanup):
    late, hosted = cleanup(StandIn()), host()
    hosted.report_to_agones(late.port, lambda address: None)
    (player := connect(hosted.server.local_address)).quick_match()
    play(player)
    late.awake.clear()
    late.start()
    play(player)
    assert late.calls == []
    late.awake.set()
    poll_until(lambda: (late.state, late.count) == ("Allocated", 1), player)
    hosted.server.stop()
    assert late.state == "Shutdown"
