"""Drawing: each game's frame, and the time to a first frame."""

import subprocess
import sys
import timeit

import numpy as np
import pytest

from games.catalog import find_game, installed
from tests.conftest import _own_user_folders, display, window  # noqa: F401


def time_frames(window):  # noqa: F811
    """Describe a frame at 1280 by 720: the Python's share, and then with software GL."""
    from pyglet import gl

    def frame():
        window.frame(1 / 60)
        gl.glFinish()

    window.native.set_size(1280, 720)
    window.native.set_vsync(False)
    whole = np.median(timeit.repeat(frame, number=1, repeat=300)[60:])
    gl.glEnable(gl.GL_RASTERIZER_DISCARD)
    window.native.flip = lambda: None
    share = np.median(timeit.repeat(frame, number=1, repeat=240))
    return f"{share * 1e3:.1f} ms without rasterising, {whole * 1e3:.1f} ms in software"


@pytest.mark.parametrize("name", installed())
def test_a_frame(figure, window, name):  # noqa: F811
    from games.app.local.match import LocalMatch

    window.push(LocalMatch(window, find_game(name), {}, seed=1))
    figure(f"A frame of {name}", time_frames(window))


@pytest.mark.parametrize("name", installed())
def test_from_command_to_first_frame(benchmark, figure, display, name):  # noqa: F811
    """Until the process has ended, so closing the window is counted too."""
    code = "from games.cli import main; main()"
    command = [sys.executable, "-c", code, "play", name, "--watch", "--ticks", "1"]
    benchmark.pedantic(subprocess.check_call, (command,), rounds=3)
    figure(f"From command to first frame of {name}", f"{benchmark.stats['min']:.2f} s")
