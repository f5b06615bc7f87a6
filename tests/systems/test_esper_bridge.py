"""The same processors give the same results in esper and through the bridge."""

import subprocess
import sys
from dataclasses import dataclass, replace

import esper
import pytest

from ecs import F64, I32, Component, EcsError, Schedule, Vec2, World, synctest
from systems.esper_bridge import bridge
from tests.ecs import tiny


class Spark(Component):
    place: Vec2
    fuel: F64


class Hot(Component): ...


class Count(Component):
    sparks: I32


@dataclass
class OldSpark:
    place: list
    fuel: float


class OldHot: ...


@dataclass(slots=True)
class OldCount:
    sparks: int


CLASSES = {Spark: OldSpark, Hot: OldHot, Count: OldCount}


class Burn(esper.Processor):
    def process(self, rate):
        for entity, spark in esper.get_component(OldSpark):
            spark.place[1] += 1
            spark.fuel -= rate
            if spark.fuel <= 0:
                esper.delete_entity(entity, immediate=spark.place[1] > 3)
                esper.create_entity(OldSpark([spark.place[0], 0], 1 + spark.place[0]))
                esper.dispatch_event("burnt out")
            elif esper.has_component(entity, OldHot):
                esper.remove_component(entity, OldHot)
            else:
                esper.add_component(entity, OldHot())


class Tally(esper.Processor):
    def process(self, rate):
        for _, count in esper.get_component(OldCount):
            count.sparks += len(esper.get_component(OldHot))


BRIDGED = bridge(Burn(), Tally(), classes=CLASSES, writes=CLASSES, args=[0.3])


@pytest.fixture(autouse=True)
def _own_esper_world():
    before = esper.current_world
    esper.switch_world("test")
    yield
    assert esper.current_world == "test"
    esper.switch_world(before)
    esper.delete_world("test")
    assert esper.list_worlds() == [before]


def test_processors_that_edit_create_and_delete_do_as_they_do_in_esper():
    world = World()
    tally, theirs = world.spawn(Count()), OldCount(0)
    esper.create_entity(theirs)
    for x in range(3):
        world.spawn(Spark(place=(x, 0), fuel=x))
        esper.create_entity(OldSpark([x, 0], x))
    esper.add_processor(Burn())
    esper.add_processor(Tally())
    for _ in range(20):
        esper.process(0.3)
        esper.clear_dead_entities()
        Schedule(BRIDGED).run(world)
        ours = [
            e for (s,) in world.query(Spark) for e in zip(s.place.tolist(), s.fuel, strict=True)
        ]
        assert sorted(ours) == sorted((s.place, s.fuel) for _, s in esper.get_component(OldSpark))
        assert world.get(tally, Count).sparks == theirs.sparks
    assert theirs.sparks > 10


def test_a_bridged_game_rolls_back_and_keeps_its_matches_apart():
    def setup(world, matches):
        tiny.setup(world, matches)
        world.add(matches, Count())
        world.spawn_batch(2 * len(matches), Spark(fuel=1), match=matches.repeat(2))

    schedule = Schedule(*tiny.GAME.schedule.systems, BRIDGED)
    assert synctest(replace(tiny.GAME, setup=setup, schedule=schedule), 15) is None


def test_scenery_is_seen_in_every_match():
    world = World()
    world.matches.add_scenery(3, Hot())
    matches = world.matches.open([1, 2], Count())
    Schedule(BRIDGED).run(world)
    assert world.get(matches, Count).sparks.tolist() == [3, 3]


def test_the_handlers_of_esper_events_are_called():
    def handler():
        calls.append(1)

    world, calls = World(), []
    world.spawn(Spark())
    esper.set_handler("burnt out", handler)
    Schedule(BRIDGED).run(world)
    assert calls == [1]
    esper.remove_handler("burnt out", handler)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"classes": CLASSES, "writes": [Hot]}, "'Burn' writes Spark"),
        ({"classes": {Spark: OldSpark}, "writes": [Spark]}, "made a OldHot"),
        ({"classes": {Spark: OldSpark, Hot: OldSpark}}, "different esper class"),
        ({"classes": {}}, "at least one"),
    ],
)
def test_a_mistake_says_what_to_do(options, advice):
    world = World()
    world.spawn(Spark(fuel=5))
    with pytest.raises(EcsError, match=advice):
        Schedule(bridge(Burn(), args=[1], **options)).run(world)


def test_nothing_else_imports_esper():
    code = "import sys, ecs, systems; sys.exit('esper' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
