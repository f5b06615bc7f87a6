"""The second tutorial's game: its rules, its page, and its window."""

import ast
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from ecs import PERSON, Member, OneMatch, synctest
from systems import Position

ROOT = Path(__file__).parent.parent
FILE = ROOT / "examples" / "arena" / "arena.py"
TILE = 48


@pytest.fixture(scope="module")
def arena():
    return SimpleNamespace(**runpy.run_path(str(FILE), run_name="arena"))


class Duel:
    """A match in which only seat 0 presses anything."""

    def __init__(self, arena):
        self.arena, self.game = arena, arena.ARENA
        self.world = self.game.new_world()
        self.game.open(self.world, 0)
        self.heard = []

    def place(self, seat, x, y, **fields):
        ids = self.world.matches.find(0, [self.serial(seat)])
        self.world.add(ids, Position(xyz=(x, y, 0)))
        if fields:
            self.world.add(ids, self.arena.Fighter(seat=seat, **fields))

    def serial(self, seat):
        return OneMatch.of(self.world).player(seat, Member, self.arena.Fighter)[0].serial

    def play(self, ticks, **controls):
        for _ in range(ticks):
            inputs = self.game.blank_inputs(self.world, PERSON)
            for name, value in controls.items():
                getattr(inputs, name)[0, 0] = value
            self.game.step(self.world, inputs)
            heard = self.world.events(self.arena.Heard)
            self.heard += [self.arena.Noise(each).name for each in heard.noise]

    def fighters(self, field):
        return getattr(self.world.grid(self.arena.Fighter)[0], field)[0].tolist()

    def at(self, seat):
        return self.world.grid(self.arena.Fighter, Position)[1].xyz[0, seat, :2].tolist()

    def bullets(self):
        return len(OneMatch.of(self.world).query(self.arena.Bullet))


@pytest.fixture
def duel(arena):
    return Duel(arena)


def test_the_pages_blocks_are_the_example():
    page = (ROOT / "docs" / "arena.md").read_text("utf-8")
    pasted = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    example = ast.parse(FILE.read_text("utf-8"))
    del example.body[0]  # Its docstring.
    assert ast.dump(ast.parse(pasted)) == ast.dump(example)


def test_a_fighter_slides_along_a_wall_at_full_pace(duel, arena):
    duel.play(100, x=8, y=-8)
    along = 100 * arena.PACE / 2**0.5
    assert duel.at(0) == pytest.approx([2.5 * TILE + along, 2 * TILE + arena.RADIUS], abs=0.1)


def test_a_wall_stops_a_bullet(duel):
    duel.place(1, 11 * TILE, 3.5 * TILE)  # Behind the crates.
    duel.play(1, fire=1)
    assert duel.bullets() == 1
    duel.play(40)
    assert (duel.bullets(), duel.fighters("health"), duel.heard) == (0, [4] * 4, ["shot"])


def test_four_hits_kill_and_credit_the_shooter_and_the_victim_comes_back(duel, arena):
    duel.place(2, 4 * TILE, 3.5 * TILE)
    duel.play(4 * arena.RELOAD_TICKS, fire=1)
    assert duel.heard == ["shot", "hit"] * 3 + ["shot", "kill"]
    assert (duel.fighters("health"), duel.fighters("kills")) == ([4, 4, 0, 4], [1, 0, 0, 0])
    assert duel.bullets() == 0
    duel.play(arena.RESPAWN_TICKS)
    assert (duel.fighters("health")[2], duel.at(2)) == (4, arena.STARTS[2, :2].tolist())


def test_a_kit_heals_once_and_grows_back(duel, arena):
    x, y, _ = arena.LEVEL.points("kit")[0]
    for ticks, health in ((1, 4), (arena.KIT_TICKS - 5, 1), (10, 4)):
        duel.place(0, x, y, health=1)
        duel.play(ticks)
        assert duel.fighters("health")[0] == health
    assert duel.heard == ["heal", "heal"]


def test_the_tenth_kill_wins_and_a_rematch_follows(duel, arena):
    duel.place(0, *duel.at(0), health=2, kills=9)
    duel.place(1, 4 * TILE, 3.5 * TILE, health=1, kills=9)
    duel.play(arena.REMATCH_TICKS - 10, fire=1)
    assert duel.game.results(duel.world).winner.tolist() == [1]
    duel.play(20)
    assert (duel.fighters("health"), duel.fighters("kills")) == ([4] * 4, [0] * 4)


def test_bots_finish_a_match_that_survives_rollback(duel, arena):
    bots = arena.ARENA.new_bots()
    for _ in range(9000):
        arena.ARENA.step_offline(duel.world, bots)
        assert duel.bullets() < 40
        if (results := arena.ARENA.results(duel.world)).over[0]:
            break
    assert results.score.max() == 10
    assert results.score.min() > 0
    assert synctest(arena.ARENA, ticks=400) is None


def test_a_player_shoots_at_the_mouse_and_sees_and_hears_it(window, desk, arena, monkeypatch):
    from games.app.local.match import LocalMatch

    played, play = [], window.speaker.play
    monkeypatch.setattr(window.speaker, "play", lambda sound: played.append(play(sound) and sound))
    window.push(match := LocalMatch(window, arena.ARENA, {0: None}, seed=0))
    desk.wait()
    start = round(2.5 * TILE * 640 / 1120)  # The camera is in the map's corner.
    desk.point(start, start + 200)
    desk.click()
    desk.wait(4)
    bullet, at = OneMatch.of(match.world).single(arena.Bullet, Position)
    assert (bullet.owner, at.xyz[0]) == (0, pytest.approx(2.5 * TILE, abs=3))
    assert [sound.path.name for sound in played] == ["shot.wav"]
    below = desk.picture()[start + 60 : start + 180, start - 3 : start + 3]
    assert (below == (0xFF, 0x7A, 0x5C)).all(axis=2).any()
