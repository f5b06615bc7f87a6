"""Windows, drawing, devices and sound. It knows no particular game, and never writes to a world."""

import pyglet

# By default, importing pyglet's GL opens a hidden window, which fails where there is no display.
pyglet.options.shadow_window = False

from render import synth, theme  # noqa: E402
from render.camera import Camera  # noqa: E402
from render.canvas import Canvas  # noqa: E402
from render.color import Color, fade, mix, rgb  # noqa: E402
from render.pad import Action, Pad  # noqa: E402
from render.scene import Light, Scene  # noqa: E402
from render.sound import Speaker  # noqa: E402
from render.view import Cue, Frame, Summary, View  # noqa: E402

__all__ = [  # noqa: RUF022
    "View", "Frame", "Cue", "Summary", "Action", "Pad", "Speaker",
    "Canvas", "Color", "rgb", "fade", "mix", "theme", "synth",
    "Scene", "Camera", "Light",
]  # fmt: skip
