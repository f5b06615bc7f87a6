"""The replays and saved worlds that the release made open whole, and the worlds play on."""

import json
import runpy
from pathlib import Path

import pytest

from ecs import Match, load_world
from games.breaker import BREAKER
from games.hoops import HOOPS
from games.pong import PONG

SAMPLES = Path(__file__).parent / "samples"
FACTS = json.loads((SAMPLES / "matches.json").read_text("utf-8"))
BUILT_IN = {game.name: game for game in (HOOPS, PONG, BREAKER)}
PINNED = {"pong", "breaker", "coins"}
"""These keep their checksums. Another game does so until its rules_version rises."""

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


@pytest.fixture(params=FACTS)
def game(request, released_source):
    coins = released_source / "examples" / "coins.py"
    return BUILT_IN.get(request.param) or runpy.run_path(str(coins))["COINS"]


def has_released_rules(game):
    return game.name in PINNED or game.rules_version == FACTS[game.name]["rules_version"]


def test_a_replay_opens_and_verifies_under_the_rules_that_it_had(game, released_source, today):
    facts, same = FACTS[game.name], has_released_rules(game)
    source = game.name if game.name in BUILT_IN else released_source / "examples" / "coins.py"
    file = SAMPLES / f"{game.name}.replay"
    report = today.json("replay", file, "--game", source, "--verify", status=0 if same else 1)
    for key in ("ticks", "score", "checksum"):
        assert report[key] == facts[key]
    assert not report["cut_short"]
    assert report["verified"] if same else "rules version" in report["reason"]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_replay_is_watched_to_its_end(name, today, display):
    facts, skimmer = FACTS[name], today.home / "skimmer.py"
    skimmer.write_text(SKIMMER.format(name=name, upper=name.upper(), ticks=facts["ticks"]))
    printed = today.backcourt("replay", SAMPLES / f"{name}.replay", "--game", skimmer)
    first, *_, (tick, score) = map(json.loads, printed.splitlines())
    assert not any(first[1])
    assert (tick, score) == (facts["ticks"], facts["score"])


def test_a_saved_world_opens_whole_and_plays_on(game):
    facts, bots = FACTS[game.name], game.new_bots()
    world = load_world(SAMPLES / f"{game.name}.bcw", game)
    (match,) = world.matches.ids.tolist()
    assert len(world) == facts["entities"]
    assert world.get(match, Match).tick == facts["ticks"]
    assert game.results(world).score.tolist() == [facts["score"]]
    loaded = f"{world.checksum():016x}"

    ticks, later = facts["played_on"]
    for _ in range(ticks):
        game.step_offline(world, bots)
    if has_released_rules(game):
        assert (loaded, f"{world.matches.checksum(match):016x}") == (facts["world_checksum"], later)

    while game.results(world).score.tolist() == [facts["score"]]:
        assert world.get(match, Match).tick < 20_000, "nobody scores any more"
        game.step_offline(world, bots)
    world.validate()
