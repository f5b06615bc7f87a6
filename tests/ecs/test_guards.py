"""A world refuses a signal's handler, a second thread, and going on from half a tick."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import numpy as np
import pytest

from ecs import (
    I64,
    Component,
    EcsError,
    OneMatch,
    Prefab,
    Profiler,
    Schedule,
    World,
    rule,
    save_world,
    system,
)
from tests.ecs.tiny import Frozen, Health, Ping


class Work(Component):
    turns: I64
    done: I64


@rule
def labour(work: Work) -> None:
    while work.done < work.turns:
        work.done += 1 + work.done % 3 // 3


@system()
def idle(world): ...


class Scene:
    def __init__(self, turns=0):
        self.world = world = World()
        self.match = world.matches.open(1)
        self.entity = world.spawn(Work(turns=turns), Health(), match=self.match)
        self.saved, self.exported = world.snapshot(), world.matches.export(self.match)


MOVES = {
    "spawn": lambda s: s.world.spawn(Work()),
    "spawn_batch": lambda s: s.world.spawn_batch(1000, Work(), Health(), match=s.match),
    "despawn": lambda s: s.world.despawn(s.entity),
    "add": lambda s: s.world.add([s.entity], Frozen()),
    "restore": lambda s: s.world.restore(s.saved),
    "close": lambda s: s.world.matches.close(s.match),
    "prefab": lambda s: Prefab(Work()).spawn(s.world),
}
USES = MOVES | {
    "set": lambda s: s.world.set(s.entity, Health(points=1)),
    "queue": lambda s: s.world.commands.despawn(s.entity),
    "queue many": lambda s: s.world.commands.despawn([s.entity]),
    "emit": lambda s: s.world.emit(Ping(match=0)),
    "open": lambda s: s.world.matches.open(2),
    "adopt": lambda s: s.world.matches.adopt(s.exported),
    "export": lambda s: s.world.matches.export(s.match),
    "snapshot": lambda s: s.world.snapshot(s.saved),
    "checksum": lambda s: s.world.checksum(),
    "save": lambda s: save_world(s.world, "never written"),
    "tick": lambda s: Schedule(idle).run(s.world),
    "rule": lambda s: labour.run(s.world),
    "get": lambda s: s.world.get(s.entity, Health),
    "get many": lambda s: s.world.get([s.entity], Health),
    "alive": lambda s: s.world.alive(s.entity),
    "has": lambda s: s.world.has(s.entity, Health),
    "find": lambda s: s.world.matches.find(0, 1),
    "events": lambda s: s.world.events(Ping),
    "validate": lambda s: s.world.validate(),
}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no interval timers")
@pytest.mark.usefixtures("rules_mode")
@pytest.mark.parametrize("systems", [[labour], [idle, labour]], ids=["rules", "mixed"])
def test_a_signals_handler_can_read_during_a_rule_but_moves_no_row(systems):
    schedule = Schedule(*systems)
    schedule.run(Scene().world)
    scene, refused = Scene(turns=2**62), []

    def handle(*_):
        if not scene.world.get(scene.entity, Work).done:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.01)
            return
        for name, move in MOVES.items():
            try:
                move(scene)
            except EcsError:
                refused.append(name)
        raise KeyboardInterrupt

    usual = signal.signal(signal.SIGVTALRM, handle)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.01)
        with pytest.raises(KeyboardInterrupt):
            schedule.run(scene.world)
    finally:
        signal.signal(signal.SIGVTALRM, usual)
    assert refused == list(MOVES)
    assert len(scene.world) == 2
    scene.world.restore(scene.saved)
    scene.world.validate()


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_a_second_thread_is_refused_during_a_tick_and_welcome_after_it(use, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene = Scene()

    @system(writes=[Health, Frozen, Ping, Work])
    def call_for_help(world):
        before = world.checksum()
        with pytest.raises(EcsError, match="another thread is using this world"):
            other.submit(use, scene).result()
        assert world.checksum() == before

    with ThreadPoolExecutor(1) as other:
        Schedule(call_for_help).run(scene.world)
        other.submit(use, scene).result()


def test_a_thread_that_spawns_beside_compiled_ticks_is_refused_or_comes_between_them():
    """Both threads rest outside the world. One that never did could shut the other out for good."""
    scene, schedule, stop = Scene(turns=100_000), Schedule(labour), Event()
    world, rest = scene.world, 1e-4

    def tick():
        while not stop.wait(rest):
            with suppress(EcsError):
                world.set(scene.entity, Work(turns=100_000))
                schedule.run(world)

    spawned = refused = 0
    with ThreadPoolExecutor(1) as other:
        ticking = other.submit(tick)
        try:
            for _ in range(100_000):
                if (spawned >= 200 and refused >= 20) or ticking.done():
                    break
                stop.wait(rest)
                try:
                    world.spawn_batch(1, Work(), Health(), match=scene.match)
                    spawned += 1
                except EcsError:
                    refused += 1
        finally:
            stop.set()
        ticking.result()
    assert spawned >= 200
    assert refused >= 20
    assert len(world) == 2 + spawned
    schedule.run(world)
    world.validate()
    assert world.get(scene.entity, Work).done == 100_000


def test_two_worlds_tick_on_two_threads_at_once():
    first, second = Scene(turns=5), Scene(turns=7)

    @system()
    def step_the_other(world):
        other.submit(Schedule(labour).run, second.world).result()

    with ThreadPoolExecutor(1) as other:
        Schedule(step_the_other, labour).run(first.world)
    assert [each.world.get(each.entity, Work).done for each in (first, second)] == [5, 7]


@rule
def spawn_then_divide(match: OneMatch, work: Work) -> None:
    work.done += 1
    match.spawn(Frozen())
    work.done += 6 // work.turns


@system(writes=[Work])
def spawn_then_divide_columns(world):
    (work,) = world.per_match(Work)
    work.done += 1
    world.commands.spawn(Frozen(), match=world.matches.ids[0])
    work.done += np.array([6 // work.turns.item()])


@pytest.mark.usefixtures("rules_mode")
@pytest.mark.parametrize("profiled", [False, True])
@pytest.mark.parametrize("failing", [spawn_then_divide, spawn_then_divide_columns])
def test_half_a_tick_is_neither_run_nor_copied_until_a_restore(failing, profiled, tmp_path):
    scene, schedule = Scene(), Schedule(failing)
    world = scene.world
    if profiled:
        Profiler(world).start()
    with pytest.raises(ZeroDivisionError):
        schedule.run(world)
    world.flush()
    half = world.checksum()
    for use in (
        lambda: schedule.run(world),
        lambda: Schedule(idle).run(world),
        lambda: world.snapshot(scene.saved),
        lambda: world.matches.export(scene.match),
        lambda: save_world(world, tmp_path / "half.bcw"),
    ):
        with pytest.raises(EcsError, match="half done; restore a snapshot"):
            use()
    assert (world.checksum(), list(tmp_path.iterdir())) == (half, [])
    world.restore(scene.saved)
    world.set(scene.entity, Work(turns=2))
    schedule.run(world)
    assert (world.get(scene.entity, Work).done, world.query(Frozen).count()) == (4, 1)
