"""A match goes on when its scenery changes: in a real window, and by serial."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ecs import I64, Component, Game, Input, Match, Member, OneMatch, Results, Schedule, rule
from games.app.reloading.carry_over import Progress, carry_over, contents_of
from games.catalog import find_game
from systems import Position, Velocity
from systems.bodies import Body, Mover, move_characters
from systems.collision import Shape
from tests.systems.bodies.scenes import DOWN, DT, FALLING, SOLID, heap, pen

ARENA = Path(__file__).parents[3] / "examples" / "arena"


class Door(Component):
    number: I64


class Key(Component):
    door: I64
    holder: I64
    opens: I64
    doors: I64


@rule
def try_key(match: OneMatch, key: Key) -> None:
    key.opens = match.get(key.door, Door).number + match.has(key.holder, Mover)
    key.doors = sum(match.has(serial, Door) for serial in range(99))
    match.spawn()


def version(floors, doors=(70,), *more):
    """Return a game with some floors, each as its left and right, and then some doors."""

    def scenery(world):
        left, right = np.transpose(floors)
        at = Position(xyz=np.outer((left + right) / 2, (1, 0, 0)))
        boxes = Shape.box([(each, 1, 1) for each in (right - left) / 2])
        world.matches.add_scenery(len(floors), at, boxes, SOLID)
        world.matches.add_scenery(len(doors), Door(number=doors))

    def set_up(world, matches):
        walker = Position(xyz=(1, 1.5, 0)), Velocity(), Shape.sphere(0.5), SOLID, Mover(), *more
        holder = world.get(world.spawn(*walker, match=matches[0]), Member).serial
        world.spawn(Key(door=len(floors), holder=holder), match=matches[0])

    schedule = Schedule(move_characters.using(dt=DT, gravity=DOWN), try_key)
    game = Game(
        name="doors", rules_version=1, tick_rate=60, seats=1, input=Input, scenery=scenery,
        setup=set_up, schedule=schedule, results=lambda _: Results(score=0, over=False, winner=0),
    )  # fmt: skip
    game.open(world := game.new_world(), 0)
    return Progress(game, world, contents_of(world))


def test_serials_keep_their_meaning_as_scenery_comes_and_goes(rules_mode):
    now = version([(0, 2), (5, 6)])
    for floors, doors, more in [
        ([(7, 8), (9, 10), (0, 4), (5, 6)], (10, 70), []),
        ([(0, 9)], (70,), [Door(number=5)]),
        ([(-n - 1, -n) for n in range(9)] + [(0, 2)], (70, 10, 20), [Door(number=5)]),
    ]:
        for _ in range(3):
            now.game.step(now.world, now.game.blank_inputs(now.world))
        new = version(floors, doors, *more)
        now = new._replace(world=carry_over(now, new)[0])
        now.game.step(now.world, now.game.blank_inputs(now.world))
        now.world.validate()
        match = OneMatch.of(now.world)
        key, (mover, at) = match.single(Key), match.single(Mover, Position)
        assert (key.opens, key.doors) == (71, len(doors) + len(more))
        assert mover.standing
        assert at.xyz == pytest.approx((1, 1.5, 0), abs=0.02)


def test_bodies_fall_on_added_scenery_as_on_the_first():
    """Added pieces have higher serials than the bodies, yet come first among their contacts."""

    def heap_among(count):
        def scenery(world):
            _, at, boxes, _ = pen(2.6)
            pieces = Position(xyz=at.xyz[:count]), Shape.box(boxes.size[:count]), SOLID
            world.matches.add_scenery(count, *pieces)

        game = replace(
            version([(0, 1)]).game, scenery=scenery, schedule=FALLING,
            setup=lambda world, matches: heap(world, 40, 3, 0, matches[0]),
        )  # fmt: skip
        game.open(world := game.new_world(), 0)
        return Progress(game, world, contents_of(world))

    whole = heap_among(5)
    worlds = whole.world, carry_over(heap_among(1), whole)[0]
    for _ in range(200):
        for world in worlds:
            FALLING.run(world)
    first, added = (world.grid(Position, Body)[0].xyz for world in worlds)
    assert np.array_equal(first, added)


def test_a_wall_that_is_painted_in_mid_match_is_drawn_and_stops_a_player(desk, tmp_path):
    from games.app.reloading.match import ReloadingMatch

    folder = shutil.copytree(ARENA, tmp_path / "arena")
    file, tiles = folder / "arena.py", folder / "assets" / "arena.tmx"
    game = replace(find_game(str(file)), bots=None)
    desk.window.push(match := ReloadingMatch(str(file), desk.window, game, {0: None}, 1))
    desk.wait(3)
    world, tick, before = match.world, match.world.per_match(Match)[0].tick[0], desk.picture()

    head, walls = tiles.read_text("utf-8").split('name="walls"')
    lines = walls.split("\n")
    first = next(n for n, line in enumerate(lines) if "<data" in line) + 1
    cells = lines[first + 3].split(",")
    cells[4] = cells[0]
    lines[first + 3] = ",".join(cells)
    tiles.write_text(head + 'name="walls"' + "\n".join(lines), "utf-8")
    desk.wait(3, seconds=0.15)
    assert (desk.window.screens[-1], match.notice) == (match, "Reloaded arena.py")
    assert match.world.query(Shape).count() > world.query(Shape).count()
    assert match.world.per_match(Match)[0].tick[0] > tick > 0
    painted = np.s_[87:105, 114:132]
    assert np.abs(desk.picture()[painted].astype(int) - before[painted]).mean() > 10

    desk.xdotool("keydown", "d")
    desk.wait(6, seconds=0.1)
    desk.xdotool("keyup", "d")
    _, at = OneMatch.of(match.world).player(0, Mover, Position)
    assert at.xyz[0] == pytest.approx(4 * 48 - 20, abs=0.1)
