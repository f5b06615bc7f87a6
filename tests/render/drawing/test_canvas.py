import numpy as np
import pytest

from render import rgb

RED, GREEN, BLUE = rgb("#ff0000"), rgb("#00ff00"), rgb("#0000ff")


def test_columns_give_a_shape_and_a_colour_for_each_row(painted):
    x = np.arange(2000) % 3 * 100 + 50.0
    colors = np.array([RED, GREEN, BLUE])[np.arange(2000) % 3]
    picture = painted(lambda canvas: canvas.disc(x, 40, 20, colors))
    assert picture[40, [50, 150, 250]].tolist() == (255 * np.eye(3)).tolist()
    assert not picture[57, 67].any(), "the corner of a disc's square is empty"


def test_depth_decides_what_is_in_front(painted):
    def draw(canvas):
        with canvas.by_depth():
            canvas.box(50, 50, 20, 20, RED, depth=2)
            canvas.box(50, 50, 40, 40, GREEN, depth=1)

    picture = painted(draw)
    assert picture[50, [50, 65]].tolist() == [[255, 0, 0], [0, 255, 0]]


@pytest.mark.parametrize("text", ["H", "Ж"], ids=["glyphs", "typeset"])
def test_sorting_leaves_what_came_before_and_puts_text_on_top(painted, text):
    def draw(canvas):
        canvas.box(50, 50, 90, 90, GREEN, depth=9)
        with canvas.by_depth():
            canvas.box(50, 50, 60, 60, RED, depth=2)
            canvas.text(text, 50, 50, 30, (0, 0, 1, 1))
            canvas.box(50, 50, 80, 80, GREEN, depth=1)

    picture = painted(draw)
    assert picture[50, [25, 15]].tolist() == [[255, 0, 0], [0, 255, 0]]
    assert (picture[35:65, 35:65] == (0, 0, 255)).all(axis=-1).any()


def test_show_fits_a_rectangle_into_the_middle(painted):
    def draw(canvas):
        canvas.show(0, 0, 1, 1)
        canvas.box(0.5, 0.5, 1, 1, RED)
        assert canvas.locate(140, 0) == pytest.approx((0, 0))

    columns = np.flatnonzero(painted(draw)[180, :, 0] > 127)
    assert (columns.min(), columns.max()) == (140, 499)


def ink(painted, text):
    picture = painted(lambda canvas: canvas.text(text, 20, 100, 40, GREEN, align="left"))
    canvas_width = np.flatnonzero(picture.any(axis=(0, 2))).max() + 1
    return picture[60:140, :canvas_width].astype(int)


def test_text_beyond_latin_finds_its_fonts_and_its_direction(window, painted):
    def alone(text):
        window.unwind(0)
        return ink(painted, text)

    strokes = [alone(each)[..., 1].sum() for each in "一二三"]
    assert strokes[0] * 1.5 < strokes[1] < strokes[2], "boxes would all be alike"
    assert alone("🔥")[..., 0].max() > 200, "an emoji keeps its colours"
    assert not alone("שלום")[..., 0].any(), "letters take the text's colour"
    last = alone("ם")
    assert np.array_equal(alone("שלום")[:, : last.shape[1]], last), "the last letter is leftmost"
    assert np.array_equal(alone("ם left")[:, : last.shape[1]], last), "English keeps its order"
    assert alone("ببب").shape[1] < alone("ب\u200cب\u200cب").shape[1] * 0.8, "Arabic is joined"


@pytest.mark.parametrize("text", ["{bold True}<b>wide</b> [red]text " * 3, "naïve 日本語 😀 " * 8])
def test_text_is_drawn_as_it_is_and_kept_to_its_room(painted, text):
    picture = painted(lambda canvas: canvas.text(text, 320, 100, 30, GREEN, fit=300))
    columns = np.flatnonzero(picture[..., 1].any(axis=0))
    assert 168 <= columns.min() < 180 < 460 < columns.max() <= 472


def test_direct_drawing_takes_its_place_in_the_call_order(painted):
    import pyglet

    def draw(canvas):
        canvas.show(0, 0, 64, 36)
        canvas.box(10, 10, 12, 12, RED)
        with canvas.direct() as to_pyglet:
            pyglet.shapes.Circle(*to_pyglet(10, 10), 40, color=(0, 255, 0)).draw()
            pyglet.gl.glEnable(pyglet.gl.GL_SCISSOR_TEST)
            pyglet.gl.glScissor(0, 0, 1, 1)
        canvas.disc(10, 10, 2, BLUE)

    assert painted(draw)[100, [50, 70, 100]].tolist() == (255 * np.eye(3)).tolist()


def test_cached_shapes_are_painted_again_only_for_a_new_key(painted):
    from render.drawing.canvas import ShapeCache

    colors = [GREEN, RED]
    cache = ShapeCache(lambda canvas: canvas.box(50, 50, 20, 20, colors.pop()))
    seen = [painted(lambda canvas, key=key: cache.draw(canvas, key))[50, 50] for key in "aab"]
    assert np.array(seen).tolist() == [[255, 0, 0], [255, 0, 0], [0, 255, 0]]
