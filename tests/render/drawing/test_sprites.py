"""Sprites, checked as pixels."""

import array
import math

import numpy as np
import PIL.Image
import pytest

from render import Image, rgb

R, G, B, W, BLACK = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255], [0, 0, 0]


@pytest.fixture
def image(tmp_path):
    def save(pixels, **options):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.png"
        PIL.Image.fromarray(np.array(pixels, np.uint8)).save(path)
        return Image(path, **options)

    return save


def colors_in(picture):
    return np.unique(picture.reshape(-1, 3), axis=0).tolist()


@pytest.mark.parametrize("like", [list, tuple, lambda pair: array.array("d", pair)])
def test_every_argument_of_every_shape_takes_any_array_like(window, image, like):
    dot, canvas = image([[W]]), window.canvas

    def rows(pair, colors):
        a, flags = pair([3, 5]), pair([1, 0])
        style = {"stroke": a, "blur": a, "shade": colors, "depth": a}
        canvas.box(a, a, a, a, colors, corner=a, angle=a, **style)
        canvas.disc(a, a, a, colors, squash=a, **style)
        canvas.line(a, a, a, a, a, colors, **style)
        canvas.sprite(dot, a, a, 32, tint=colors)
        canvas.sprite(dot, 0, 0, a, flip_x=flags, flip_y=flags, frame=a, opacity=a, depth=a)
        canvas.sprite(dot, 0, 0, height=a, axes=(a, a, a, a))
        canvas.disc(pair([]), pair([]), 1, colors[:0])
        return canvas._table.take().copy()

    colors = (rgb("#ff0000"), rgb("#00ff00"))
    expected = rows(np.array, np.array(colors))
    assert len(expected) == 12
    assert np.array_equal(rows(like, colors), expected)
    assert np.array_equal(rows(like, list(colors)), expected)
    with pytest.raises(ValueError, match="takes numbers or arrays"):
        canvas.sprite(dot, [1, None], 0)


def test_a_sprite_is_upright_until_it_is_flipped_and_then_turned(painted, image):
    corners = image([[R, G], [B, W]], smooth=False)
    cases = [
        ({}, [[R, G], [B, W]]),
        ({"flip_x": True}, [[G, R], [W, B]]),
        ({"flip_y": np.array([True])}, [[B, W], [R, G]]),
        ({"angle": math.pi / 2}, [[B, R], [W, G]]),
        ({"angle": math.pi / 2, "flip_x": True}, [[W, G], [B, R]]),
    ]

    def draw(canvas):
        for place, (options, _) in enumerate(cases):
            canvas.sprite(corners, 20 + 40 * place, 20, 40, 40, **options)

    seen = painted(draw)[10:40:20, 10:200:20]
    assert [each.tolist() for each in np.split(seen, 5, axis=1)] == [case[1] for case in cases]


@pytest.mark.parametrize("smooth", [True, False])
def test_at_its_own_size_a_picture_is_copied_exactly(painted, image, smooth):
    pixels = np.random.default_rng(0).integers(0, 256, (38, 50, 3))
    noise = image(pixels, smooth=smooth)
    picture = painted(lambda canvas: canvas.sprite(noise, 125, 119))
    assert np.array_equal(picture[100:138, 100:150], pixels)
    assert picture.sum() == pixels.sum()
    assert noise.size == (50, 38)


def test_one_side_alone_keeps_the_proportions(painted, image):
    wide = image([[W, W]])
    assert painted(lambda canvas: canvas.sprite(wide, 99, 99, 40))[..., 0].sum() == 255 * 40 * 20
    assert painted(lambda c: c.sprite(wide, 99, 99, height=40))[..., 0].sum() == 255 * 80 * 40


def test_frames_count_along_rows_round_down_and_wrap(painted, image):
    sheet = image([[R, G, B], [W, R, G]], frames=(3, 2))
    frames = np.array([0, 1, 2, 3, 1.99, 6, 9, -1, 6_000_002])
    picture = painted(
        lambda canvas: canvas.sprite(sheet, np.arange(9) * 10 + 5, 5, 10, frame=frames)
    )
    assert picture[5, 5:90:10].tolist() == [R, G, B, W, G, R, W, G, B]


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("side", [1, 5, 16, 37, 100])
def test_no_frame_bleeds_at_any_scale_place_or_angle(painted, image, smooth, side):
    pixels = np.full((3 * side, 3 * side, 3), R)
    pixels[side:-side, side:-side] = G
    before, sheet = image(np.full((9, 9, 3), B)), image(pixels, frames=(3, 3), smooth=smooth)
    x, y, angle = np.random.default_rng(1).uniform(0, 360, (3, 200))

    def draw(canvas):
        canvas.sprite(before, -99, -99)
        canvas.sprite(sheet, x * 1.7, y, np.geomspace(150, 1, 200), frame=4, angle=angle)

    assert colors_in(painted(draw)) == [BLACK, G]


def test_smooth_pixels_blend_and_sharp_ones_do_not(painted, image):
    smooth, sharp = image([[R, G]]), image([[R, G]], smooth=False)
    assert colors_in(painted(lambda c: c.sprite(sharp, 99.3, 99, 77, angle=1))) == [BLACK, G, R]
    assert len(colors_in(painted(lambda canvas: canvas.sprite(smooth, 99, 99, 80)))) > 30


def test_fine_detail_shrinks_to_its_average(painted, image):
    stripes = image(np.tile([[W, BLACK, BLACK, BLACK]], (128, 32, 1)))
    picture = painted(lambda canvas: canvas.sprite(stripes, 50, 50, 14))
    assert picture[44:56, 44:56] == pytest.approx(64, abs=2)


def test_an_invisible_pixel_leaves_no_fringe(painted, image):
    edge = image([[[*W, 255], [*R, 0]]])

    def draw(canvas):
        canvas.fill(rgb("#ffffff"))
        canvas.sprite(edge, 200, 100, 200)

    assert painted(draw).min() >= 254


def test_tint_and_opacity_multiply(painted, image):
    orange = image([[[200, 100, 0, 255], [200, 100, 0, 128]]], smooth=False)
    tints, opacity = np.array([(1, 1, 1, 1), (0.5, 1, 1, 1), (1, 1, 1, 1)]), np.array([1, 1, 0.5])

    def draw(canvas):
        canvas.fill(rgb("#0000c8"))
        canvas.sprite(orange, np.array([10, 30, 50]), 10, 20, 20, tint=tints, opacity=opacity)

    expected = [(200, 100, 0), (100, 50, 100), (100, 100, 0), (50, 50, 100)]
    expected += [(100, 50, 100), (50, 25, 150)]
    assert painted(draw)[10, 5:60:10] == pytest.approx(np.array(expected), abs=1.5)


@pytest.mark.parametrize("length", [1, 3000], ids=["one page", "two pages"])
@pytest.mark.parametrize("by_depth", [False, True])
def test_sprites_take_their_turn_among_shapes(painted, image, length, by_depth):
    red, blue = image([[R]]), image([[B] * length])
    steps = [
        lambda canvas: canvas.box(50, 50, 100, 100, rgb("#ffffff"), depth=0),
        lambda canvas: canvas.sprite(red, 50, 50, 80, 80, depth=1),
        lambda canvas: canvas.sprite(blue, 50, 50, 60, 60, depth=2),
        lambda canvas: canvas.box(50, 50, 40, 40, rgb("#00ff00"), depth=3),
        lambda canvas: canvas.sprite(red, 50, 50, 20, 20, depth=4),
    ]

    def draw(canvas):
        with canvas.by_depth():
            for step in reversed(steps) if by_depth else ():
                step(canvas)
        for step in () if by_depth else steps:
            step(canvas)

    assert painted(draw)[50, 5:50:10].tolist() == [W, R, B, G, R]


def test_many_images_and_text_take_one_draw_call(painted, image, monkeypatch):
    from pyglet import gl

    images, calls = [image(np.full((40, 40, 3), 20 * each)) for each in range(10)], []

    def draw(canvas):
        canvas.text("A", 300, 300, 20, rgb("#ffffff"))
        for place, each in enumerate(images):
            canvas.sprite(each, place * 40 + 20, 20)
        canvas.text("A", 300, 300, 20, rgb("#ffffff"))

    assert painted(draw)[20, 20:400:40, 0].tolist() == list(range(0, 200, 20))
    monkeypatch.setattr(gl, "glDrawArraysInstanced", lambda *arguments: calls.append(arguments))
    painted(draw)
    assert len(calls) == 1


def test_images_go_on_to_a_new_page_when_one_is_full(painted, image):
    images = [image(np.full((1000, 1000, 3), 40 * each)) for each in range(6)]

    def draw(canvas):
        for place, each in enumerate(images):
            canvas.sprite(each, place * 40 + 20, 20, 40)

    assert painted(draw)[20, 20:240:40, 0].tolist() == list(range(0, 240, 40))
