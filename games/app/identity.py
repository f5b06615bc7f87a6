"""A standalone game's title and icon, on its window."""

from pyglet.image import ImageData

from ecs import Game
from games.app.presenter import view_of
from render.drawing.icon import icon_of
from render.window import Window

ICON_SIDES = (16, 32, 48, 128)
"""Icon sizes in pixels. Windows takes the small ones as they are; X11 and macOS scale the last."""


def brand(window: Window, game: Game) -> None:
    view = view_of(game)
    window.native.set_caption(view.title or game.name.capitalize())
    if view.icon is not None:
        icons = (icon_of(view.icon, side) for side in ICON_SIDES)
        rows_from_top = [
            ImageData(*each.size, "RGBA", each.tobytes(), -4 * each.width) for each in icons
        ]
        window.native.set_icon(*rows_from_top)
