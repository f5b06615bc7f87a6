"""What the built-in games add to a plain match: Hoops' ladder and practice, and high scores."""

from ecs import Game
from games.app.local.together import DropInMatch
from games.app.modes.high_scores import HighScoresMenu, ScoredMatch
from games.app.modes.ladder import LadderMenu
from games.app.modes.practice import PracticeCourt
from games.breaker import BREAKER
from games.hoops import HOOPS
from render.menus.menu import Item
from render.window import Window

__all__: list[str] = []


def mode_items(window: Window, game: Game) -> list[Item]:
    """Return a game's own rows of the title screen."""
    if game is HOOPS:
        return [
            Item("Ladder", lambda: window.push(LadderMenu(window))),
            Item("Practice", lambda: window.push(PracticeCourt(window))),
        ]
    if game is BREAKER:
        return [Item("High scores", lambda: window.push(HighScoresMenu(window)))]
    return []


def match_screen(game: Game) -> type[DropInMatch]:
    return ScoredMatch if game is BREAKER else DropInMatch
