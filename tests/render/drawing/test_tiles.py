import numpy as np
import pytest
from PIL import Image

from systems import AssetError
from systems.tilemap import TileMap
from tests.systems.tilemap import maps
from tests.systems.tilemap.maps import layer, objects, paint, save, tileset


@pytest.fixture
def drawn(painted):
    """Draw a map with a pixel to a unit, from the corner `at`."""

    def draw(path, *layers, at=(0, 0), zoom=1, scale=1, **options):
        level = TileMap(path, scale=scale)

        def frame(canvas):
            canvas.show(*at, at[0] + 640 / zoom, at[1] + 360 / zoom)
            canvas.tilemap(level, *layers, **options)

        return painted(frame)

    return draw


def test_tiles_are_cut_past_margins_and_flipped_all_eight_ways(tmp_path, drawn):
    tile = paint(tmp_path, gap=2)[3]
    picture = drawn(save(tmp_path, tileset(gap=2), layer([[4 | way << 29 for way in range(8)]])))
    for way in range(8):
        expected = tile.swapaxes(0, 1) if way & 1 else tile
        expected = expected[:: -1 if way & 2 else 1, :: -1 if way & 4 else 1]
        assert np.array_equal(picture[:8, 8 * way : 8 * way + 8], expected)


def test_layers_keep_their_order_and_can_be_drawn_by_name(tmp_path, drawn):
    small, tall = paint(tmp_path), paint(tmp_path, "tall", (8, 16))
    path = save(
        tmp_path,
        tileset(),
        tileset(first=5, name="tall", size=(8, 16)),
        layer([[1, 2], [5, 1]]),
        layer([[0, 3]], "roofs"),
        layer([[4, 4]], "notes", more='visible="0"'),
        '<imagelayer name="sketch" visible="0"><image source="gone.png"/></imagelayer>',
    )
    assert np.array_equal(
        drawn(path)[:16, :16], np.hstack([tall[0], np.vstack([small[2], small[0]])])
    )
    assert np.array_equal(drawn(path, "ground")[:8, 8:16], small[1])
    assert np.array_equal(drawn(path, "notes")[:8, :8], small[3])
    with pytest.raises(AssetError, match="no layer 'roof'; it has 'ground', 'notes', 'roofs'"):
        drawn(path, "roof")


def test_a_group_moves_and_tints_and_a_far_layer_lags(tmp_path, drawn):
    tile = paint(tmp_path)[0]
    style = 'offsetx="3" offsety="5" opacity="0.5" tintcolor="#ff0000"'
    far = layer([[1]], more='parallaxx="0.5" parallaxy="0.5"')
    picture = drawn(save(tmp_path, tileset(), f"<group {style}>{layer([[1]])}</group>", far))
    assert np.abs(picture[5:13, 3:11] - tile * (0.5, 0, 0)).max() <= 1
    assert np.array_equal(picture[90:98, 160:168], tile)


def test_tile_objects_animations_and_image_layers(tmp_path, drawn):
    tiles = paint(tmp_path)
    Image.fromarray(np.uint8([[(255, 0, 255), (9, 8, 7)]])).save(tmp_path / "sky.png")
    steps = '<frame tileid="1" duration="100"/><frame tileid="2" duration="300"/>'
    path = save(
        tmp_path,
        tileset(f'<tile id="0"><animation>{steps}</animation></tile>'),
        '<imagelayer repeatx="1"><image source="sky.png" trans="ff00ff"/></imagelayer>',
        objects(f'<object id="1" gid="{1 | maps.FLIP_X}" x="20" y="30" rotation="90"/>'),
        more='backgroundcolor="#010203"',
    )
    for time, tile in [(0.05, 1), (0.15, 2), (0.45, 1)]:
        picture = drawn(path, time=time)
        assert np.array_equal(picture[30:38, 20:28], np.rot90(tiles[tile][:, ::-1], -1))
    assert picture[:2, 600:602].tolist() == [[[1, 2, 3], [9, 8, 7]], [[1, 2, 3]] * 2]


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("zoom", [0.37, 1, 2.71])
def test_no_seam_shows_at_any_zoom(tmp_path, drawn, smooth, zoom):
    sheet = np.zeros((16, 16, 3), np.uint8)
    sheet[:8, :8] = 200
    Image.fromarray(sheet).save(tmp_path / "tiles.png")
    path = save(tmp_path, tileset(), layer(np.ones((130, 230), int)))
    assert (drawn(path, at=(0.033, 0.071), zoom=zoom * 100, scale=0.01, smooth=smooth) == 200).all()


def test_a_large_map_sends_only_what_is_seen_in_one_call(tmp_path, window):
    paint(tmp_path)
    level = TileMap(save(tmp_path, tileset(), *[layer(np.ones((300, 300), int))] * 2))
    window.canvas.begin(640, 360)
    window.canvas.show(800, 800, 1440, 1160)
    window.canvas.tilemap(level)
    assert [len(rows) for _, rows in window.canvas._batches()] == [2 * 80 * 45]


def test_a_tile_is_sorted_by_its_bottom_edge(tmp_path, painted):
    tile = paint(tmp_path)[0]
    level = TileMap(save(tmp_path, tileset(), layer([[1], [1]])))

    def draw(canvas):
        with canvas.by_depth():
            canvas.box(0, 0, 99, 99, (1.0, 1.0, 1.0, 1.0), depth=12)
            canvas.tilemap(level)

    assert np.array_equal(painted(draw)[:16, :8], np.vstack([np.full_like(tile, 255), tile]))


def test_an_old_tileset_has_as_many_tiles_as_fit_in_its_picture(tmp_path, drawn):
    tile, old = paint(tmp_path, gap=1)[2], tileset(gap=1).replace('tilecount="4" columns="2"', "")
    assert np.array_equal(drawn(save(tmp_path, old, layer([[3]])))[:8, :8], tile)
    with pytest.raises(AssetError, match=r"tiles\.png is too small to have a tile 4"):
        drawn(save(tmp_path, old, layer([[5]])))


def test_a_tile_object_has_its_opacity_and_may_keep_its_proportions(tmp_path, drawn):
    tile = paint(tmp_path)[0]
    faint = objects('<object gid="1" y="8" width="16" height="8" opacity="0.5"/>')
    picture = drawn(save(tmp_path, tileset(more='fillmode="preserve-aspect-fit"'), faint))
    assert np.abs(picture[:8, 4:12] - tile / 2).max() <= 1


def test_a_picture_too_small_for_its_tileset_is_named(tmp_path, drawn):
    paint(tmp_path, size=(4, 4))
    with pytest.raises(AssetError, match=r"tiles\.png is smaller than the 16 by 16 pixels"):
        drawn(save(tmp_path, tileset(), layer([[1]])))
