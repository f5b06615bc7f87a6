"""The same processors give the same results in esper and through the bridge."""

import inspect
import subprocess
import sys
import threading
from dataclasses import dataclass, replace

import esper
import pytest

from ecs import F64, I32, I64, Component, EcsError, Level, Schedule, Vec2, World, optional, synctest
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


def test_scenery_is_seen_in_every_match_on_its_level():
    world = World()
    world.matches.add_scenery(3, Hot())
    world.matches.add_scenery(3, Hot(), Level(number=[0, 1, 1]))
    matches = [world.matches.open(1, Count()), world.matches.open(2, Count(), Level(number=1))]
    Schedule(BRIDGED).run(world)
    assert world.get(matches, Count).sparks.tolist() == [3, 5]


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


class Does(esper.Processor):
    def __init__(self, action):
        self.action = action

    def process(self):
        self.action()


def through_the_bridge(action, world):
    Schedule(bridge(Does(action), classes=CLASSES, writes=CLASSES)).run(world)


def contents_of_esper():
    esper.clear_dead_entities()
    return sorted(
        (spark.fuel, esper.has_component(entity, OldHot))
        for entity, spark in esper.get_component(OldSpark)
    )


def alias_and_take_it_off():
    esper.add_component(1, OldHot(), type_alias=OldCount)
    return type(esper.remove_component(1, OldCount))


def start_again():
    esper.clear_database()
    return esper.create_entity(OldSpark([0, 0], 9))


def visit_another_world():
    home = esper.current_world
    esper.switch_world("elsewhere")
    found = list(esper.get_entities())
    esper.switch_world(home)
    esper.delete_world("elsewhere")
    return found


AS_IN_ESPER = {
    "create_entity": lambda: esper.create_entity(OldSpark([0, 0], 9), OldHot()),
    "delete_entity": lambda: (esper.delete_entity(1), esper.delete_entity(2, immediate=True)),
    "clear_dead_entities": lambda: (esper.delete_entity(1), esper.clear_dead_entities()),
    "entity_exists": lambda: (esper.delete_entity(1), *map(esper.entity_exists, (1, 2, 3))),
    "get_entities": lambda: list(esper.get_entities()),
    "add_component": lambda: (
        esper.add_component(1, OldSpark([0, 0], 9)),
        esper.add_component(1, OldHot(), type_alias=OldHot),
        alias_and_take_it_off(),
    ),
    "remove_component": lambda: type(esper.remove_component(2, OldHot)),
    "try_remove_component": lambda: [type(esper.try_remove_component(e, OldHot)) for e in (1, 2)],
    "component_for_entity": lambda: esper.component_for_entity(2, OldSpark),
    "components_for_entity": lambda: {type(each) for each in esper.components_for_entity(2)},
    "has_component": lambda: [esper.has_component(entity, OldHot) for entity in (1, 2)],
    "has_components": lambda: [esper.has_components(e, OldSpark, OldHot) for e in (1, 2)],
    "try_component": lambda: (esper.try_component(1, OldSpark), esper.try_component(1, OldHot)),
    "try_components": lambda: [bool(esper.try_components(e, OldSpark, OldHot)) for e in (1, 2)],
    "get_component": lambda: esper.get_component(OldSpark),
    "get_components": lambda: [entity for entity, _ in esper.get_components(OldSpark, OldHot)],
    "get_processor": lambda: type(esper.get_processor(Does)),
    "clear_cache": esper.clear_cache,
    "clear_database": start_again,
    "switch_world": visit_another_world,
    "delete_world": visit_another_world,
    "list_worlds": lambda: {"test", esper.current_world} <= set(esper.list_worlds()),
}
TESTED_APART = {
    "dispatch_event", "set_handler", "remove_handler", "add_processor", "remove_processor",
}  # fmt: skip
THE_BRIDGES_OWN_JOB = {"process", "timed_process"}


def test_every_function_of_esper_is_accounted_for():
    functions = {name for name, value in vars(esper).items() if inspect.isfunction(value)}
    public = {name for name in functions if not name.startswith("_")}
    assert public == AS_IN_ESPER.keys() | TESTED_APART | THE_BRIDGES_OWN_JOB


@pytest.mark.parametrize("function", AS_IN_ESPER)
def test_a_function_of_esper_returns_and_leaves_what_it_does_there(function):
    world, returned = World(), []
    world.spawn(Spark(fuel=1))
    world.spawn(Spark(fuel=2), Hot())
    through_the_bridge(lambda: returned.append(AS_IN_ESPER[function]()), world)
    ours = [
        (fuel, hot is not None)
        for spark, hot in world.query(Spark, optional(Hot))
        for fuel in spark.fuel
    ]

    esper.create_entity(OldSpark([0, 0], 1))
    esper.create_entity(OldSpark([0, 0], 2), OldHot())
    esper.add_processor(Does(lambda: returned.append(AS_IN_ESPER[function]())))
    esper.process()
    assert returned[0] == returned[1]
    assert sorted(ours) == contents_of_esper()


def test_an_entity_made_after_clear_database_is_a_new_one_though_it_has_an_old_number():
    world = World()
    old = world.spawn(Spark(), tiny.Frozen())
    through_the_bridge(start_again, world)
    assert not world.alive(old)
    assert (world.query(Spark).count(), world.query(tiny.Frozen).count()) == (1, 0)


def test_handlers_that_a_processor_sets_or_removes_stay_so():
    def handler():
        calls.append(1)

    world, calls = World(), []
    through_the_bridge(lambda: esper.set_handler("ping", handler), world)
    through_the_bridge(lambda: esper.dispatch_event("ping"), world)
    through_the_bridge(lambda: esper.remove_handler("ping", handler), world)
    through_the_bridge(lambda: esper.dispatch_event("ping"), world)
    assert (calls, esper.event_registry) == ([1], {})


class Flare(OldSpark): ...


def set_spark(**values):
    return lambda: vars(esper.component_for_entity(1, OldSpark)).update(values)


@pytest.mark.parametrize(
    ("action", "advice"),
    [
        (lambda: esper.add_component(1, Flare([0, 0], 1), OldSpark), "Flare with type_alias=OldS"),
        (lambda: esper.add_component(1, OldHot(), OldCount), "OldHot with type_alias=OldCount"),
        (lambda: esper.add_component(1, OldHot(), Flare), "OldHot with type_alias=Flare"),
        (lambda: esper.add_processor(Does(int), priority=-1), "added or removed a processor"),
        (lambda: esper.remove_processor(Does), "added or removed a processor"),
        (lambda: esper.switch_world("test"), "switched to the esper world 'test'"),
        (lambda: through_the_bridge(int, World()), "cannot run another bridge"),
        (lambda: vars(esper.component_for_entity(1, OldSpark)).clear(), "each field of Spark"),
        (set_spark(age=1), "OldSpark.age, which would be lost"),
        (set_spark(fuel=[1, 2]), "Spark.fuel"),
        (set_spark(place=[[1, 2], [3, 4]]), "Spark.place"),
    ],
)
def test_what_the_bridge_cannot_keep_is_refused_and_changes_nothing(action, advice):
    world = World()
    world.spawn(Spark(fuel=5))
    before = world.checksum()
    with pytest.raises(EcsError, match=advice):
        through_the_bridge(action, world)
    assert world.checksum() == before


@pytest.mark.parametrize("matches", [1, 2, 3])
def test_one_number_for_a_vector_is_refused_among_any_number_of_matches(matches):
    def fill():
        for _, spark in esper.get_component(OldSpark):
            spark.place = spark.fuel

    world = World()
    world.matches.open([0] * matches, Spark(fuel=range(1, matches + 1)))
    with pytest.raises(EcsError, match=r"Spark.place takes shape \(2,\)"):
        through_the_bridge(fill, world)


def test_a_float_in_one_match_does_not_round_an_integer_in_another():
    class Large(Component):
        sparks: I64

    def count():
        for _, each in esper.get_component(OldCount):
            each.sparks = 2**53 + 1 if each.sparks else 1.0

    world = World()
    ids = world.matches.open([0, 0], Large(sparks=[0, 1]))
    Schedule(bridge(Does(count), classes={Large: OldCount}, writes=[Large])).run(world)
    assert world.get(ids, Large).sparks.tolist() == [1, 2**53 + 1]


def test_worlds_on_two_threads_take_turns_in_esper():
    def start_the_other_thread():
        other.start()
        other.join(0.05)
        set_spark(fuel=1)()

    worlds = World(), World()
    sparks = [world.spawn(Spark()) for world in worlds]
    other = threading.Thread(target=through_the_bridge, args=(set_spark(fuel=2), worlds[1]))
    through_the_bridge(start_the_other_thread, worlds[0])
    other.join()
    assert [w.get(e, Spark).fuel for w, e in zip(worlds, sparks, strict=True)] == [1, 2]


def test_a_field_may_be_a_property_but_no_other_slot_may_be_left():
    class Tally:
        __slots__ = ("_points", "note")
        points = property(lambda self: self._points, lambda self, n: setattr(self, "_points", n))

    def run(name):
        action = Does(lambda: setattr(esper.component_for_entity(1, Tally), name, 7))
        Schedule(bridge(action, classes={tiny.Health: Tally}, writes=[tiny.Health])).run(world)

    world = World()
    entity = world.spawn(tiny.Health())
    run("points")
    assert world.get(entity, tiny.Health).points == 7
    with pytest.raises(EcsError, match=r"Tally\.note, which would be lost"):
        run("note")
