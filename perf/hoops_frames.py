"""Draws a bot match of Hoops without rasterising, under today's code or the release's.

For each number that it reads, it runs so many frames, and prints the CPU seconds of each.
"""

import sys
import time

from games.hoops import HOOPS
from render.preferences import PreferenceFile
from render.window import Window

from pyglet import gl  # isort: skip

try:
    from games.app.local.match import LocalMatch
except ImportError:
    from games.cli.screens.local import LocalMatch

window = Window(PreferenceFile(), (1280, 720))
window.push(LocalMatch(window, HOOPS, {}, seed=1))
window.frame(1 / 60)
gl.glEnable(gl.GL_RASTERIZER_DISCARD)
window.native.flip = lambda: None
for line in sys.stdin:
    spent = []
    for _ in range(int(line)):
        started = time.thread_time()
        window.frame(1 / 60)
        gl.glFinish()
        spent.append(time.thread_time() - started)
    print(*spent, flush=True)
window.close()
