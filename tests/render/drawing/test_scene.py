"""The 3D layer, seen in a window of 640 by 360, and its camera."""

import numpy as np
import pytest

from render import Camera, Light, Scene, rgb
from systems.collision import BOX, CAPSULE, SPHERE, Shape, Shapes, raycast

RED, GREEN, WHITE, GREY = map(rgb, ("#ff0000", "#00ff00", "#ffffff", "#808080"))
AHEAD = Camera((0, 0, 10))
ASKEW = Camera((4, 3, 8), forward=(-4, -3, -8), field_of_view=40)


@pytest.fixture
def shot(window, desk):
    from render.window import Screen

    def shoot(add, camera=AHEAD, light=None, behind=(0, 0, 0, 1)):
        def draw(canvas):
            scene = Scene(camera, light or Light(), bevel=0)
            canvas.fill(behind)
            add(scene)
            scene.draw(canvas)
            canvas.box(635, 355, 10, 10, GREEN)

        screen = Screen(window)
        screen.draw, screen.opaque = draw, True
        window.push(screen)
        return desk.picture().astype(int)

    return shoot


@pytest.mark.parametrize(
    ("kind", "size"), [(SPHERE, (2, 0, 0)), (BOX, (2, 0.5, 1)), (CAPSULE, (0.8, 1.5, 0))]
)
def test_what_is_seen_is_what_a_ray_hits(shot, kind, size):
    at, turn = (0.5, -0.3, 0), (1, 2, 3, 4)
    shape = Shape(kind=kind, size=size)
    picture = shot(lambda scene: scene.add(shape, at, RED, rotation=turn, unlit=True), ASKEW)
    pixels = np.mgrid[3:640:7, 3:360:7].reshape(2, -1).T
    aims = [ASKEW.on_plane(pixel + 0.5, (640, 360), normal=(4, 3, 8)) for pixel in pixels]
    rays = raycast(Shapes(kind, size, at, turn), (4, 3, 8), np.subtract(aims, (4, 3, 8)), 99)
    hit, seen = rays["shape"] == 0, picture[pixels[:, 1], pixels[:, 0], 0] > 127
    assert hit.sum() > 300
    assert (hit != seen).sum() < 0.03 * hit.sum()


def test_columns_give_a_solid_for_each_row_and_the_nearest_hides_the_rest(shot):
    shapes = Shape(kind=[SPHERE, BOX, CAPSULE], size=[(0.5, 0, 0), (3, 1, 1), (0.5, 1, 0)])
    places, colors = [(0, 0, 2), (0, 0, 0), (0, 0, -3)], np.array([RED, GREEN, WHITE])
    picture = shot(lambda scene: scene.add(shapes, places, colors, unlit=True, scale=[1, 1, 3]))
    assert picture[[180, 180, 100], [320, 380, 320]].tolist() == [
        [255, 0, 0],
        [0, 255, 0],
        [255, 255, 255],
    ]


def test_edges_blend_into_what_is_behind(shot):
    picture = shot(lambda s: s.add(Shape.sphere(3), (0, 0, 0), RED, unlit=True), behind=GREEN)
    edge = picture[(picture[..., 0] > 0) & (picture[..., 0] < 255)]
    assert len(edge) > 200
    assert np.abs(edge[:, 0] + edge[:, 1] - 255).max() <= 2


def test_the_sky_lights_the_top_and_a_directional_light_the_side_that_faces_it(shot):
    def ball(scene):
        scene.add(Shape.sphere(3), (0, 0, 0), GREY, roughness=1)

    sky = shot(ball, light=Light(1, 0))[..., 0]
    assert sky[100, 320] > sky[180, 320] > sky[260, 320] > 0
    sun = shot(ball, light=Light(0, 2, direction=(-1, 0, 0)))[..., 0]
    assert sun[180, 400] > sun[180, 340] > sun[180, 260] == 0
    dusk = shot(ball, light=Light(1, 0, dusk=(5, 7)))[..., 0]
    assert dusk[180, 320] <= 1


def test_a_smoother_solid_has_a_brighter_glint(shot):
    def glint(roughness):
        picture = shot(lambda s: s.add(Shape.sphere(3), (0, 0, 0), RED, roughness=roughness))
        return picture[:340, :, 2].max()

    assert glint(0.2) > glint(0.5) > glint(0.9)


def test_the_picture_is_letterboxed_and_the_canvas_draws_on_afterwards(shot):
    wall = Shape.box((99, 99, 1))
    picture = shot(lambda s: s.add(wall, (0, 0, 0), RED, unlit=True), Camera((0, 0, 10), aspect=1))
    assert picture[180, [139, 140, 499, 500], 0].tolist() == [0, 255, 255, 0]
    assert picture[355, 635].tolist() == [0, 255, 0]


def test_no_solids_draw_nothing(shot):
    picture = shot(lambda scene: scene.add(Shape.sphere(1), np.zeros((0, 3)), RED))
    assert not picture[:340].any()


@pytest.mark.parametrize("pixels", [(640, 360), (300, 900), (1999, 401)])
def test_a_projected_point_is_found_again_under_the_pointer(window, pixels):
    canvas = window.canvas
    canvas.begin(*pixels)
    x, y, _ = ASKEW.project(canvas, (1, -2, 0))
    assert ASKEW.on_plane((x, y), pixels) == pytest.approx([1, -2, 0])
    _, top, unit = AHEAD.project(canvas, (0, 10 * np.tan(np.pi / 6), 0))
    _, margin, _, height = AHEAD.viewport(pixels)
    assert (top, unit) == pytest.approx((margin, height / 20 / np.tan(np.pi / 6)))


def test_a_pointer_at_or_above_the_horizon_is_on_no_floor():
    floor = {"through": (0, -1, 0), "normal": (0, 1, 0)}
    assert AHEAD.on_plane((320, 180), (640, 360), **floor) is None
    assert AHEAD.on_plane((320, 100), (640, 360), **floor) is None
    assert AHEAD.on_plane((320, 300), (640, 360), **floor)[1] == pytest.approx(-1)


@pytest.mark.parametrize("bad", [{"forward": (0, 2, 0)}, {"field_of_view": 180}, {"near": 0}])
def test_an_impossible_camera_is_refused(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Camera((0, 0, 0), **bad)
