"""Drawing: each game's frame, and the time to a first frame."""

import subprocess
import sys
import time

import numpy as np
import pytest

from games.catalog import find_game, installed
from tests.conftest import _own_user_folders, display, window  # noqa: F401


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
