"""A rule reads cells and objects, from one map or from a list of them, as plain Python does."""

import numpy as np
import pytest

from ecs import F64, Event, Level, OneMatch, Schedule, World, rule
from systems import AssetError
from systems.collision import Collider, Shape, Space
from systems.pathfinding import find_path
from systems.tilemap import TileMap
from tests.systems.tilemap.maps import SOLID, layer, objects, save, tileset


def properties(**values):
    kinds = {int: "int", float: "float", str: "string", bool: "bool"}
    each = (
        f'<property name="{name}" type="{kinds[type(value)]}" value="{str(value).lower()}"/>'
        for name, value in values.items()
    )
    return f"<properties>{''.join(each)}</properties>"


TILES = tileset(
    f'<tile id="1" type="mud">{properties(cost=5, slip=0.5)}</tile><tile id="2">{SOLID}</tile>'
)


def made(folder, *parts, **more):
    folder.mkdir(exist_ok=True)
    return TileMap(save(folder, TILES, *parts, **more), scale=2)


def thing(number, kind, **values):
    return f'<object id="{number}" type="{kind}" x="{number}" y="4">{properties(**values)}</object>'


@pytest.fixture(scope="module")
def maps(tmp_path_factory):
    folder, luck = tmp_path_factory.mktemp("levels"), np.random.default_rng(0)
    small = layer([[1, 2, 3, 0]] * 3), layer([[0, 0, 0, 0], [2, 0, 0, 0], [0, 0, 0, 0]], "top")
    large = layer(luck.integers(0, 4, (20, 30))), layer(np.zeros((20, 30), int), "top")
    doors = thing(1, "door", to=1, speed=1.5, key="red"), thing(2, "door", to=0, locked=True)
    door = objects(thing(3, "door", to=2))
    return [
        made(folder / "0", properties(par=30, title="a"), *small, objects(*doors, thing(5, "kit"))),
        made(folder / "1", properties(par=45), *large, door, size=(30, 20)),
    ]


class Read(Event):
    value: F64


def readings(tiles):
    found = [tiles.properties["par"], tiles.bounds[2], len(tiles.points("kit", missing_ok=True))]
    for door in tiles.objects("door"):
        own = door.properties
        found += [door.x, door.id, 1 << own["to"], own.get("speed", 1), own.get("key") == "red"]
        found.append("locked" in own and own["locked"])
    for point in [(1, 1), (-1, 1), (20, 20), (40, 3), (60, 47), (1, 17), (470, 310), (480, 0)]:
        cell = tiles.cell_at(point)
        found += [cell[0], tiles.centre_of(cell)[1], tiles.is_solid(cell)]
        found.append(tiles.is_solid(cell, "top"))
        for tile in (tiles.tile_at(cell), tiles.tile_at(cell, layer="ground")):
            if tile is not None:
                found += [tile.gid, tile.kind == "mud", tile.properties.get("cost", 1)]
    solid = tiles.solid_cells().copy()
    solid[0, 0] = solid[2, 1] = False
    path = find_path(solid, (0, 0), (1, 2), costs=tiles.cell_values("cost", 1))
    return [*found, len(path), len(np.argwhere(solid))]


def test_a_rule_reads_its_levels_map(maps, rules_mode):
    first = maps[0]

    @rule
    def read(match: OneMatch) -> None:
        for value in readings(maps[match.resource(Level).number]) + readings(first):
            match.emit(Read(value=value))

    world = World()
    world.matches.open([0, 0], Level(number=[1, 0]))
    Schedule(read).run(world)
    events = world.events(Read)
    for row, tiles in enumerate(maps[::-1]):
        assert events.value[events.match == row].tolist() == readings(tiles) + readings(first)


def test_a_missing_property_raises_and_a_missing_label_is_refused(maps, rules_mode):
    @rule
    def speeds(match: OneMatch) -> None:
        for door in maps[match.tick].objects("door"):
            match.emit(Read(value=door.properties["speed"]))

    @rule
    def kits(match: OneMatch) -> None:
        match.emit(Read(value=len(maps[match.tick].objects("kit"))))

    world = World()
    world.matches.open(0)
    with pytest.raises(AssetError, match="has no object 'kit'"):
        Schedule(kits).run(world)
    with pytest.raises(KeyError, match="no key"):
        Schedule(speeds).run(world)


def test_what_a_cell_holds(maps):
    tiles = maps[0]
    assert tiles.solid_cells().tolist() == [[False, False, True, False]] * 3
    assert (tiles.cell_at((17, -1)), tiles.centre_of((1, 2))) == ((1, -1), (24, 40, 0))
    assert tiles.tile_at((0, 1)) == (2, "mud", {"cost": 5, "slip": 0.5})
    assert tiles.tile_at((0, 1), "ground") == (1, "", {})
    assert tiles.tile_at((3, 0)) is tiles.tile_at((-3, 0)) is None
    assert tiles.cell_values("cost", 1)[:2].tolist() == [[1, 5, 1, 1], [5, 5, 1, 1]]


def test_a_cell_is_solid_if_a_wall_covers_its_centre(tmp_path):
    shapes = objects(
        SOLID,
        '<object id="1" x="21" y="-9" width="61" height="19" rotation="40"/>',
        '<object id="2" x="71" y="63" width="55" height="27"><ellipse/></object>',
    )
    moved = layer(np.eye(12, dtype=int) * 3, more='offsetx="-16"')
    tiles, world = made(tmp_path, moved, shapes, size=(12, 12)), World()
    tiles.add_walls(world, Collider())
    centres = [tiles.centre_of((x, y)) for y in range(12) for x in range(12)]
    touched = Space.of(world).overlaps(Shape.sphere(0.001), centres)["probe"]
    assert np.flatnonzero(tiles.solid_cells()).tolist() == np.unique(touched).tolist()


def test_rectangles_that_end_on_the_centres_of_cells_leave_no_gap(tmp_path):
    halves = (f'<object x="{x}" y="4" width="8" height="8"/>' for x in (4, 12, 20))
    solid = made(tmp_path, objects(SOLID, *halves)).solid_cells()
    assert np.argwhere(solid).tolist() == [[0, 0], [0, 1], [0, 2]]


def test_a_solid_polygon_fills_its_cells(tmp_path):
    corner = objects(SOLID, '<object id="1" x="0" y="0"><polygon points="0,0 26,0 0,26"/></object>')
    assert made(tmp_path, corner).solid_cells().sum(axis=1).tolist() == [3, 2, 1]


def test_an_infinite_maps_cells_count_from_its_bounds(tmp_path):
    def chunks(*corners):
        each = (f'<chunk x="{x}" y="{y}" width="1" height="1">3</chunk>' for x, y in corners)
        return f'<layer name="far"><data encoding="csv">{"".join(each)}</data></layer>'

    tiles = made(tmp_path, chunks((-5, -2), (-3, -1)), infinite=1)
    assert tiles.solid_cells().tolist() == [[True, False, False], [False, False, True]]
    assert tiles.cell_at((-33, -1)) == (2, 1)
    with pytest.raises(AssetError, match="9001 by 9001"):
        made(tmp_path, chunks((0, 0), (9000, 9000)), infinite=1).solid_cells()
