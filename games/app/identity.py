"""What makes a window a standalone game's own."""

from ecs import Game
from games.app.presenter import view_of
from render.window import Window


def brand(window: Window, game: Game) -> None:
    view = view_of(game)
    window.native.set_caption(view.title or game.name.capitalize())
