"""The profiler, the survey, and the list of tables. The clock is a fake one."""

import pytest

import ecs.diagnostics.profiler
from ecs import EcsError, Entity, Profiler, Schedule, Survey, World, system
from games.hoops import HOOPS
from tests.ecs import nests
from tests.ecs.tiny import Frozen, Health, Ping, Position, Velocity, opened, play


@pytest.fixture
def busy(monkeypatch):
    """Return a function that makes a system which takes so many microseconds."""
    now = [0]
    monkeypatch.setattr(ecs.diagnostics.profiler, "perf_counter_ns", lambda: now[0])
    return lambda name, us: system(name=name)(lambda world: now.append(now.pop() + us * 1000))


def test_a_frame_holds_what_happened_since_the_last_one(busy):
    world, schedule = World(), Schedule(busy("slow", 30), busy("quick", 2))
    with Profiler(world) as profiler:
        saved = world.snapshot()
        schedule.run(world)
        first = profiler.frame()
        world.restore(saved)
        with profiler.section("resimulate"):
            schedule.run(world)
            schedule.run(world)
        second = profiler.frame()
    assert (first.ticks, first.rollbacks, second.ticks, second.rollbacks) == (1, 0, 2, 1)
    assert {n: t.tolist() for n, t in second.times().items()} == {"slow": [30, 30], "quick": [2, 2]}
    assert second.times("tick")["tick"].tolist() == [32, 32]
    assert second.times("section")["resimulate"].tolist() == [64]
    assert list(first.times("engine")) == ["snapshot", "commands"]


def test_a_trace_has_each_system_inside_its_tick(busy):
    world = World()
    with Profiler(world) as profiler:
        for _ in range(2):
            Schedule(busy("a", 3), busy("b", 4)).run(world)
    events = profiler.frame().trace()["traceEvents"]
    assert [(e["name"], e["ts"], e["dur"]) for e in events if e["cat"] != "engine"] == [
        *[("tick", 0, 7), ("a", 0, 3), ("b", 3, 4)],
        *[("tick", 7, 7), ("a", 7, 3), ("b", 10, 4)],
    ]
    assert {event["ph"] for event in events} == {"X"}


def test_a_stopped_profiler_leaves_no_trace_and_reads_no_clock(monkeypatch):
    world, _ = opened(1)
    before = dict(vars(world)), dict(vars(world.matches))
    profiler = Profiler(world)
    for switch in (profiler.start, profiler.start, profiler.stop, profiler.stop):
        switch()
    monkeypatch.setattr(ecs.diagnostics.profiler, "perf_counter_ns", lambda: pytest.fail("timed"))
    play(world, 2)
    world.restore(world.snapshot())
    assert (vars(world), vars(world.matches)) == before


def test_an_unread_profiler_keeps_only_its_limit():
    world, _ = opened(1)
    with Profiler(world, limit=10) as profiler:
        play(world, 20)
    assert len(profiler.frame().spans) == 10


def test_a_tick_that_is_one_call_into_c_has_every_span_in_its_place():
    (world, _), (plain, _) = opened(1, HOOPS), opened(1, HOOPS)
    names = ["inputs", *(each.name for each in HOOPS.schedule.systems), "commands", "tick"]
    with Profiler(world, limit=len(names) + 3) as profiler:
        for each in (world, plain) * 3:
            HOOPS.step_offline(each, HOOPS.new_bots())
    spans = profiler.frame().spans
    assert [span.name for span in spans] == names[-3:] + names
    *parts, tick = spans[4:]
    ends = [span.start + span.duration for span in parts]
    assert [span.start for span in parts] == [tick.start, *ends[:-1]]
    assert ends[-1] == tick.start + tick.duration
    assert world.checksum() == plain.checksum()


def test_a_world_has_one_observer():
    world = World()
    with Survey(world) as survey:
        with pytest.raises(EcsError, match="stop that one first"):
            Profiler(world).start()
        Profiler(world).stop()
        assert survey.running


@pytest.mark.parametrize("observer", [Profiler, Survey])
def test_observing_alters_no_result(observer):
    (watched, _), (plain, _) = opened([1, 2], nests.GAME), opened([1, 2], nests.GAME)
    with observer(watched):
        play(watched, 20, nests.GAME)
    play(plain, 20, nests.GAME)
    assert watched.checksum() == plain.checksum()


def test_a_survey_finds_reads_and_counts_each_row_once():
    @system(writes=[Position, Ping], watches=[Position])
    def move(world):
        for _ in range(2):
            for at, velocity in world.query(Position, Velocity):
                at.xyz += velocity.xyz
        world.emit(Ping(value=[1, 2]))

    @system()
    def listen(world):
        world.events(Ping)
        world.get(patients[:3], Health)

    def always(world):
        return True

    world, schedule = World(), Schedule(move, listen.when(always))
    world.spawn_batch(10, Position(), Velocity())
    patients = world.spawn_batch(50, Health())
    schedule.run(world)
    with Survey(world) as survey:
        schedule.run(world)
        schedule.run(world)
    assert survey.rows() == {"move": 10, "listen": 5}
    lines = [
        " 1 move",
        "     watches Position",
        "     reads   Velocity",
        "     writes  Ping, Position",
        " 2 listen",
        "     when    always",
        "     reads   Health, Ping",
    ]
    assert survey.describe(schedule).splitlines() == lines
    assert str(schedule).splitlines() == [line for line in lines if "reads" not in line]


def test_tables_are_listed_with_their_memory():
    world = World()
    world.despawn(world.spawn_batch(100, Position(), Frozen())[10:])
    assert world.tables() == [("Frozen+Position", (Entity, Frozen, Position), 10, 200, 2000)]
