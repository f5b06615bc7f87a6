import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ecs import OneMatch, Schedule, World, rule
from systems import AssetError, Position, Velocity
from systems.collision import Collider, Shape, Space, overlap_shape
from systems.tilemap import TileMap
from tests.systems.tilemap.maps import (
    DIAGONAL,
    FLIP_X,
    FLIP_Y,
    SOLID,
    layer,
    objects,
    save,
    tileset,
)

WALL = Collider(channel=1)


def walls_of(level, **options):
    world = World()
    ids = level.add_walls(world, WALL, **options)
    world.matches.open(0)
    return world, ids


def solid_at(world, points, radius=0.01):
    at = np.column_stack([points, np.zeros(len(points))])
    found = Space.of(world).overlaps(Shape.sphere(radius), at, match=0, block=1)
    return np.isin(np.arange(len(at)), found["probe"]).tolist()


@pytest.mark.parametrize("seed", range(5))
def test_walls_cover_the_solid_tiles_and_nothing_else(tmp_path, seed):
    rows = np.random.default_rng(seed).choice([0, 1, 2, 2 | FLIP_X], (9, 12))
    level = TileMap(save(tmp_path, tileset(f'<tile id="1">{SOLID}</tile>'), layer(rows)), scale=2)
    world, ids = walls_of(level)
    centres = np.argwhere(rows >= 0)[:, ::-1] * 16 + 8
    assert solid_at(world, centres, 7.99) == (rows > 1).ravel().tolist()
    assert 4 * world.get(ids, Shape).size[:, :2].prod(axis=1).sum() == 256 * (rows > 1).sum()


def test_a_room_is_four_boxes_from_a_hidden_group_or_a_named_layer(tmp_path):
    room = np.pad(np.zeros((5, 9), int), 1, constant_values=1)
    group = f'<group name="solids" visible="0">{SOLID}{layer(room, "room")}</group>'
    level = TileMap(save(tmp_path, tileset(), layer([[0, 1, 1]], "water"), group))
    assert len(walls_of(level)[1]) == 4
    world, (pond,) = walls_of(level, layer="water")
    assert world.get(pond, Position).xyz.tolist() == [16, 4, 0]


def test_a_tiles_own_shapes_flip_with_it(tmp_path):
    ledge = objects('<object id="1" x="0" y="0" width="6" height="2"/>')
    whole = objects('<object id="1" x="0" y="0" width="8" height="8"/>')
    shaped = tileset(f'<tile id="0">{ledge}</tile><tile id="1">{whole}</tile>')
    rows = [[1, 1 | FLIP_X, 1 | DIAGONAL, 2, 2]]
    world, ids = walls_of(TileMap(save(tmp_path, shaped, layer(rows))))
    assert len(ids) == 4
    assert all(solid_at(world, [(1, 1), (15, 1), (17, 5), (39, 7)]))
    assert not any(solid_at(world, [(7, 1), (9, 1), (1, 3), (19, 1), (17, 7)]))


def test_solid_objects_keep_their_shapes(tmp_path):
    shapes = objects(
        SOLID,
        '<object id="1" x="0" y="0" width="40" height="4" rotation="45"/>',
        '<object id="2" x="100" y="0" width="20" height="20"><ellipse/></object>',
        '<object id="3" x="200" y="0" width="40" height="10"><ellipse/></object>',
        '<object id="4" x="300" y="0"><polygon points="0,0 40,0 0,40"/></object>',
        '<object id="5" x="400" y="0"><point/></object>',
    )
    world, _ = walls_of(TileMap(save(tmp_path, shapes)))
    assert all(solid_at(world, [(25, 27), (110, 19), (239, 5), (320, 20), (310, 10)]))
    assert not any(solid_at(world, [(27, 25), (101, 1), (220, 11), (321, 21), (400, 0)]))


def test_polygons_are_solid_whatever_their_shape_and_polylines_are_not(tmp_path):
    comb = " ".join(f"{x},{20 if x % 8 else 4}" for x in range(0, 65, 4)) + " 64,0 32,0 0,0 0,0"
    shapes = objects(
        f'<object id="1" x="0" y="0"><polygon points="{comb}"/></object>',
        '<object id="2" x="100" y="0" rotation="90"><polygon points="0,0 9,0 0,9"/></object>',
        '<object id="3" x="200" y="0"><polygon points="0,0 8,8 8,0 0,8"/></object>',
        '<object id="4" x="300" y="0"><polyline points="0,0 40,0 0,40 0,0"/></object>',
        '<object id="5" x="400" y="0"><polygon points="0,0 8,0"/></object>',
    )
    world, _ = walls_of(TileMap(save(tmp_path, shapes), scale=2), layer="things")
    solid = [(4, 19), (60, 19), (8, 2), (97, 3), (202, 2), (320, 20), (404, 0)]
    empty = [(8, 6), (56, 19), (103, 3), (201, 4), (310, 10)]
    assert solid_at(world, np.multiply(solid + empty, 2)) == [True] * 7 + [False] * 5


def test_a_tiles_own_polygon_flips_with_it(tmp_path):
    ramp = objects('<object id="1" x="0" y="8"><polygon points="0,0 8,0 8,-4"/></object>')
    rows = [[1, 1 | FLIP_X, 1 | FLIP_Y, 1 | DIAGONAL]]
    level = TileMap(save(tmp_path, tileset(f'<tile id="0">{ramp}</tile>'), layer(rows)))
    world, ids = walls_of(level)
    assert len(ids) == 4
    assert all(solid_at(world, [(7, 5), (9, 5), (23, 3), (29, 7)]))
    assert not any(solid_at(world, [(1, 5), (15, 5), (17, 3), (23, 5), (29, 1)]))


@rule
def slide(match: OneMatch, at: Position, velocity: Velocity, shape: Shape) -> None:
    at.xyz += velocity.xyz
    for _ in range(2):
        depth, x, y = 0.0, 0.0, 0.0
        for touch in overlap_shape(match, shape, at.xyz, block=1):
            if touch.depth > depth:
                depth, x, y = touch.depth, touch.normal[0], touch.normal[1]
        at.xyz -= (x * depth, y * depth, 0)


def test_a_body_slides_along_a_wall_of_many_boxes_into_a_corner(tmp_path):
    rows = [[1, 1, 0, 0], [0, 1, 0, 0]] * 3 + [[1, 1, 1, 1]]
    world = World()
    TileMap(save(tmp_path, tileset(), layer(rows, inside=SOLID))).add_walls(world, WALL)
    body = Position(xyz=(20, 4, 0)), Velocity(xyz=(-2, 1, 0)), Shape.sphere(4)
    ball, schedule = world.spawn(*body, match=world.matches.open(0)), Schedule(slide)
    for tick in range(1, 50):
        schedule.run(world)
        assert world.get(ball, Position).xyz.tolist() == [20, min(4 + tick, 44), 0]


def test_objects_are_found_by_name_class_or_layer_with_their_centres(tmp_path):
    worth = '<properties><property name="worth" type="int" value="5"/></properties>'
    things = objects(
        '<object id="3" name="red" type="start" x="10" y="20"><point/></object>',
        '<object id="2" class="start" x="0" y="0" width="8" height="4" rotation="90"/>',
        '<object id="4" gid="1" x="16" y="16" width="16" height="8"/>',
        more='offsetx="100" offsety="0"',
    )
    level = TileMap(save(tmp_path, tileset(f'<tile id="0" type="coin">{worth}</tile>'), things))
    assert level.points("start").tolist() == [[98, 4, 0], [110, 20, 0]]
    assert level.points("red").tolist() == [[110, 20, 0]]
    assert [each.angle for each in level.objects("things")] == [math.pi / 2, 0, 0]
    assert level.objects("coin") == [("", "coin", 124, 12, 16, 8, 0, (), {"worth": 5}, 4)]
    assert (level.bounds, level.tile_size) == ((0, 0, 32, 24), (8, 8))
    with pytest.raises(AssetError, match="no object 'Start'; it has 'coin', 'red', 'start', 'thi"):
        level.points("Start")


def test_a_template_in_a_group_finds_its_tile(tmp_path):
    (tmp_path / "gems.tsx").write_text(tileset('<tile id="1" type="gem"/>', name="gems"))
    (tmp_path / "gem.tx").write_text(
        '<template><tileset firstgid="1" source="gems.tsx"/><object gid="2"/></template>'
    )
    gem = objects('<object id="1" template="gem.tx" x="0" y="8"/>')
    gems = '<tileset firstgid="5" source="gems.tsx"/>'
    level = TileMap(save(tmp_path, tileset(), gems, gem, f"<group>{gem}</group>"))
    assert level.points("gem").tolist() == [[4, 4, 0]] * 2


SAMPLES = Path(__file__).parent / "samples"


@pytest.mark.parametrize(
    "name", ["csv.tmx", "zlib.tmx", "gzip.tmj", "infinite.tmx", "infinite.tmj"]
)
def test_a_map_reads_the_same_however_tiled_saved_it(name):
    level = TileMap(f"samples/{name}")
    world, _ = walls_of(level)
    assert level.bounds == (0, 0, 32, 24)
    assert solid_at(world, [(4, 4), (12, 12), (28, 20), (20, 12)]) == [True, False, True, False]
    assert level.points("départ").tolist() == [[12, 12, 0]]


def test_a_map_from_a_windows_editor_reads(tmp_path):
    path = save(tmp_path, tileset(), layer([[1]], inside=SOLID))
    path.write_text(path.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert len(walls_of(TileMap(path))[1]) == 1


@pytest.mark.parametrize(
    ("parts", "options", "cause"),
    [
        ([layer([[1]])], {"orientation": "isometric"}, "is isometric, and not orthogonal"),
        ([tileset(), layer([[5]])], {}, "tile 5, which is in none of its tilesets"),
        (['<tileset firstgid="1" source="gone.tsx"/>'], {}, r"gone\.tsx: no such file"),
        ([tileset(), layer([[1, 1]]).replace("1,1", "1")], {}, "does not have 2 by 1 tiles"),
        (["<layer"], {}, "cannot be read as a Tiled map"),
        ([tileset(), layer([[1]])], {}, 'has no walls; .* "solid"'),
    ],
)
def test_an_unusable_map_is_named_with_the_cause(tmp_path, parts, options, cause):
    with pytest.raises(AssetError, match=rf"^\S+carte à jouer\.TMX .*{cause}.*$"):
        walls_of(TileMap(save(tmp_path, *parts, **options)))


def test_a_server_reads_a_map_with_no_picture_and_no_decoder():
    code = f"""import sys; from systems.tilemap import TileMap
TileMap({str(SAMPLES / "csv.tmx")!r}).bounds
assert not {{"PIL", "pyglet"}} & sys.modules.keys()"""
    assert not list(SAMPLES.glob("*.png"))
    subprocess.run([sys.executable, "-c", code], check=True)
