"""`backcourt rules`: print the C that a game's rules are translated to."""

from ecs.internal import c_source
from games.catalog import find_game


def rules(game: str, rule: str | None = None, /) -> None:
    """Print the C of a game's rules, with each Python line above what it became.

    Args:
        game: An installed game's name, or a Python file.
        rule: One rule's name, or "bots". By default, the whole schedule.
    """
    print(c_source(find_game(game), rule), end="")
