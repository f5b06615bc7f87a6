"""Drawing: sprites beside pyglet's own, the time to a first frame, and each game's frame."""

import subprocess
import sys
import time

import numpy as np
import pytest

from games.catalog import find_game, installed
from tests.conftest import _own_user_folders, display, window  # noqa: F401

SPRITES = 10_000


def test_updating_10000_moving_sprites(benchmark, versus, window):  # noqa: F811
    """Both sides end with the new positions on the GPU. Neither side's drawing is timed."""
    import pyglet

    from render import rgb

    chance = np.random.default_rng(0)
    x, y = chance.uniform(0, 360, (2, SPRITES)).astype(np.float32)
    canvas, white = window.canvas, rgb("#ffffff")

    def ours():
        canvas.disc(x + 1, y + 1, 4, white)
        for _, rows in canvas._batches():
            canvas._buffer.upload(rows)

    image = pyglet.image.SolidColorImagePattern((255, 255, 255, 255)).create_image(8, 8)
    batch = pyglet.graphics.Batch()
    sprites = [pyglet.sprite.Sprite(image, batch=batch) for _ in range(SPRITES)]
    positions = sprites[0]._vertex_list.domain.attrib_name_buffers["position"]

    def theirs():
        for sprite, sx, sy in zip(sprites, (x + 1).tolist(), (y + 1).tolist(), strict=True):
            sprite.position = (sx, sy, 0)
        positions.commit()

    benchmark.pedantic(ours, rounds=20)
    versus("Update 10,000 moving sprites", "pyglet Sprites", theirs, at_least=50)
    assert [sprite.x for sprite in sprites] == canvas._rows[:SPRITES, 0].tolist()


@pytest.mark.parametrize("name", installed())
def test_a_frame(benchmark, figure, window, name):  # noqa: F811
    """A frame of a bot match at 1280 by 720: the Python's share, and then with software GL."""
    from pyglet import gl

    from games.app.local.match import LocalMatch

    window.native.set_size(1280, 720)
    window.native.set_vsync(False)
    match = LocalMatch(window, find_game(name), {}, seed=1)
    window.push(match)

    def frame():
        window.frame(1 / 60)
        gl.glFinish()

    benchmark.pedantic(frame, rounds=240, warmup_rounds=60)
    whole = benchmark.stats["median"]
    gl.glEnable(gl.GL_RASTERIZER_DISCARD)
    window.native.flip = lambda: None
    spent = []
    for _ in range(240):
        started = time.perf_counter()
        frame()
        spent.append(time.perf_counter() - started)
    figure(
        f"A frame of {name}",
        f"{np.median(spent) * 1e3:.1f} ms without rasterising, {whole * 1e3:.1f} ms in software",
    )


@pytest.mark.parametrize("name", installed())
def test_from_command_to_first_frame(benchmark, figure, display, name):  # noqa: F811
    """Until the process has ended, so closing the window is counted too."""
    code = "from games.cli import main; main()"
    command = [sys.executable, "-c", code, "play", name, "--watch", "--ticks", "1"]
    benchmark.pedantic(subprocess.check_call, (command,), rounds=3)
    figure(f"From command to first frame of {name}", f"{benchmark.stats['min']:.2f} s")
