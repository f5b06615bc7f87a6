"""Windows, drawing, devices and sound. It knows no particular game, and never writes to a world.

A *view* is what a game supplies in order to be played in a window. A *frame* is one picture that
the window shows, and a `Frame` is all that a view draws it from. A *pose* is the array of what
moves, which is interpolated between ticks. A *screen* is one layer of the window's stack: a match,
a menu or a prompt.

The parts, each of which imports only from the parts after it: `overlays` and `offscreen`; `view`;
`menus`; `window`; `input`, `audio` and `preferences`; `theme` and `synth`; `drawing`.
"""

import pyglet

# By default, importing pyglet's GL opens a hidden window, which fails where there is no display.
pyglet.options.shadow_window = False

from render import synth, theme  # noqa: E402
from render.audio.cues import Cue  # noqa: E402
from render.audio.mixer import Voice  # noqa: E402
from render.audio.sound import Sound  # noqa: E402
from render.audio.speaker import Speaker  # noqa: E402
from render.drawing.camera import Camera  # noqa: E402
from render.drawing.camera2d import Camera2D  # noqa: E402
from render.drawing.canvas import Canvas  # noqa: E402
from render.drawing.color import Color, fade, mix, rgb  # noqa: E402
from render.drawing.font import Font  # noqa: E402
from render.drawing.image import Image  # noqa: E402
from render.drawing.interpolation import Pose  # noqa: E402
from render.drawing.scene import Light, Scene  # noqa: E402
from render.input.pad import Action, Pad  # noqa: E402
from render.menus.items import Item, Panel  # noqa: E402
from render.view import Frame, Highlight, Setup, Summary, View  # noqa: E402

__all__ = [  # noqa: RUF022
    "View", "Frame", "Pose", "Cue", "Summary", "Action", "Pad", "Speaker", "Sound", "Voice",
    "Canvas", "Image", "Font", "Camera2D", "Color", "rgb", "fade", "mix", "theme", "synth",
    "Item", "Panel", "Setup", "Highlight", "Scene", "Camera", "Light",
]  # fmt: skip
