"""The replays and saved worlds that each release made open whole, and the worlds play on."""

import json
import runpy
from typing import NamedTuple

import pytest

from ecs import Game, Match, load_world
from games.breaker import BREAKER
from games.hoops import HOOPS
from games.pong import PONG
from net.replay import Replay
from systems.bodies import Body
from tests.release.installs import RELEASES, SAMPLES

FACTS = {each: json.loads((SAMPLES / each / "matches.json").read_bytes()) for each in RELEASES}
BUILT_IN = {game.name: game for game in (HOOPS, PONG, BREAKER)}

SKIMMER = """
import dataclasses, json, pyglet, ecs, games.{name}

def tap(_, key):
    for window in list(pyglet.app.windows):
        window.dispatch_event("on_key_press", key, 0)
        window.dispatch_event("on_key_release", key, 0)

def view():
    shown = games.{name}.{upper}.view()
    draw = shown.draw

    def draw_and_skip_ahead(canvas, frame):
        draw(canvas, frame)
        tick = int(frame.world.per_match(ecs.Match)[0].tick[0])
        print(json.dumps([tick, GAME.results(frame.world).score[0].tolist()]))
        key = pyglet.window.key.RIGHT if tick < {ticks} else pyglet.window.key.ESCAPE
        pyglet.clock.schedule_once(tap, 0, key)

    shown.draw = draw_and_skip_ahead
    return shown

GAME = dataclasses.replace(games.{name}.{upper}, view=view)
"""
"""A built-in game whose view prints what it shows, and presses Right until the replay's end."""


class Sample(NamedTuple):
    game: Game
    source: str
    """What `--game` takes."""
    stem: str
    facts: dict

    @property
    def has_todays_rules(self):
        return self.game.rules_version == self.facts["rules_version"]


@pytest.fixture(params=[f"{release}/{name}" for release in FACTS for name in FACTS[release]])
def sample(request):
    (release, name), stem = request.param.split("/"), str(SAMPLES / request.param)
    source = name if name in BUILT_IN else f"{stem}.py"
    game = BUILT_IN.get(name) or runpy.run_path(source)["COINS"]
    return Sample(game, source, stem, FACTS[release][name])


def test_a_replay_opens_and_verifies_under_the_rules_that_it_had(sample, today):
    facts, same, source = sample.facts, sample.has_todays_rules, sample.source
    file = f"{sample.stem}.replay"
    report = today.json("replay", file, "--game", source, "--verify", status=0 if same else 1)
    for key in ("ticks", "score", "checksum"):
        assert report[key] == facts[key]
    assert not report["cut_short"]
    assert report["verified"] if same else "rules version" in report["reason"]


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("release", RELEASES)
def test_a_replay_is_watched_to_its_end(release, name, today, display):
    facts, skimmer = FACTS[release][name], today.home / "skimmer.py"
    skimmer.write_text(SKIMMER.format(name=name, upper=name.upper(), ticks=facts["ticks"]))
    printed = today.backcourt("replay", SAMPLES / release / f"{name}.replay", "--game", skimmer)
    first, *_, (tick, score) = map(json.loads, printed.splitlines())
    assert not any(first[1])
    assert (tick, score) == (facts["ticks"], facts["score"])


def test_a_saved_world_opens_whole_and_plays_on(sample):
    game, facts, bots = sample.game, sample.facts, sample.game.new_bots()
    world = load_world(f"{sample.stem}.bcw", game)
    (match,) = world.matches.ids.tolist()
    assert len(world) == facts["entities"]
    assert world.get(match, Match).tick == facts["ticks"]
    assert game.results(world).score.tolist() == [facts["score"]]
    loaded = f"{world.checksum():016x}"

    ticks, later = facts["played_on"]
    for _ in range(ticks):
        game.step_offline(world, bots)
    if sample.has_todays_rules:
        assert (loaded, f"{world.matches.checksum(match):016x}") == (facts["world_checksum"], later)

    while game.results(world).score.tolist() == [facts["score"]]:
        assert world.get(match, Match).tick < 20_000, "nobody scores any more"
        game.step_offline(world, bots)
    world.validate()


def test_a_players_own_recording_of_an_online_match_is_watched():
    replay = Replay(SAMPLES / "60a92c2" / "online.replay")
    assert (replay.online, replay.ticks, replay.cut_short) == (True, 60, False)
    playback = replay.watch(PONG)
    playback.seek(60)
    assert playback.names == ["Zoë", "Ada"]
    assert playback.world.per_match(Match)[0].tick.tolist() == [60]


def test_saved_rigid_bodies_open_whole_and_play_on():
    game = runpy.run_path(str(SAMPLES / "examples" / "topple.py"))["TOPPLE"]
    world = load_world(SAMPLES / "60a92c2" / "topple.bcw", game)
    assert world.query(Body).count() > 10
    game.step_offline(world, game.new_bots())
    assert world.per_match(Match)[0].tick.tolist() == [121]
    world.validate()
