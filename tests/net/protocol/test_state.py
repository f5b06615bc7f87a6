"""A late joiner gets the match, or is told how its game differs from the server's."""

import re
from dataclasses import replace
from types import ModuleType

import pytest

from ecs import F32, F64, Component, EcsError, Schedule, load_world, save_world, synctest, system
from games.cli.analysis.sim import simulate
from net.replay import Replay
from tests.net.network import Network
from tests.net.tally import TALLY


def component(name, **fields):
    return type(name, (Component,), {"__annotations__": fields})


parts = ModuleType("parts")
parts.Ember, parts.Wind = component("Ember", heat=F32), component("Wind", speed=F32)


@system()
def smoulder(world):
    world.commands.spawn_batch(len(world.matches), parts.Ember(heat=2), match=world.matches.ids)


UNLISTED = replace(TALLY, schedule=Schedule(*TALLY.schedule.systems, smoulder))
LISTED = replace(UNLISTED, classes=[parts.Ember])


def late_joiner(served, joining):
    network = Network(served)
    first = network.seat()
    network.run(0.3)
    second = network.connect(game=joining)
    second.join(first.room)
    network.until(lambda: second.status in ("playing", "closed"))
    network.run(0.5)
    return second


def test_synctest_names_a_class_that_must_be_listed_and_the_cure():
    found = synctest(UNLISTED, 5)
    assert (found.tick, found.check, found.component) == (1, "classes", "Ember")
    assert str(found).endswith("list it: Game(classes=[Ember])")
    assert synctest(LISTED, 5) is None


def test_a_listed_class_reaches_a_late_joiner_a_replay_and_a_saved_world(tmp_path):
    joiner = late_joiner(LISTED, LISTED)
    assert (joiner.status, joiner.stats.desyncs) == ("playing", 0)
    assert joiner.world.query(parts.Ember).count() == joiner.tick

    save_world(joiner.world, tmp_path / "saved")
    assert load_world(tmp_path / "saved", LISTED).checksum() == joiner.world.checksum()

    simulate(LISTED, range(1), 9, record=tmp_path)
    playback = Replay(tmp_path / "tally-seed-0.replay").watch(LISTED)
    playback.seek(9)
    assert playback.world.query(parts.Ember).count() == 9


@pytest.mark.parametrize("classes", [parts.Ember, [parts.Ember()], "Ember"])
def test_classes_must_be_a_list_of_classes(classes):
    with pytest.raises(EcsError, match=r"must be a list|expected a component class"):
        replace(TALLY, classes=classes)


def with_scenery(add):
    def scenery(world):
        if TALLY.scenery:
            TALLY.scenery(world)
        add(world)

    return replace(LISTED, scenery=scenery)


@pytest.mark.parametrize(
    ("joining", "reason"),
    [
        (
            with_scenery(lambda world: world.matches.add_scenery(1, parts.Wind())),
            "^your map differs",
        ),
        (with_scenery(lambda world: world.add_resource(parts.Wind())), "^your map differs"),
        (UNLISTED, r"^the server's match holds 'Ember'.* Game\(classes="),
        (replace(LISTED, classes=[component("Ember", heat=F64)]), "^the server's Ember has other"),
        (replace(LISTED, classes=[component("Ember", glow=F32)]), "^the server's Ember has other"),
    ],
)
def test_a_joiner_whose_game_differs_is_told_how(joining, reason):
    joiner = late_joiner(LISTED, joining)
    assert joiner.status == "closed"
    assert re.search(reason, joiner.reason)


def test_recording_names_a_class_that_its_replay_will_not_show(tmp_path, caplog):
    simulate(LISTED, range(1), 9, record=tmp_path / "listed")
    assert not caplog.messages
    simulate(UNLISTED, range(2), 300, record=tmp_path)
    (line,) = caplog.messages
    assert "Ember is recorded, but a replay will not show it until you list it" in line
    playback = Replay(tmp_path / "tally-seed-0.replay").watch(LISTED)
    playback.seek(5)
    assert playback.world.query(parts.Ember).count() == 5
