"""The codes of private rooms whose player has dropped, perhaps to go and send the link.

The seat and the room are freed as usual, so nobody finds a ghost in them. Whoever next asks for the
code opens the room again.
"""

from typing import NamedTuple

from ecs import Game

MOST_KEPT = 5_000
"""With `ROOMS_A_SHARE`, this leaves a share some codes to give out."""


class _Kept(NamedTuple):
    game: Game
    until: float


class KeptCodes:
    def __init__(self) -> None:
        self._codes: dict[str, _Kept] = {}
        """Oldest first."""

    def keep(self, code: str, game: Game, until: float) -> None:
        self._codes.pop(code, None)
        self._codes[code] = _Kept(game, until)
        if len(self._codes) > MOST_KEPT:
            del self._codes[next(iter(self._codes))]

    def game_of(self, code: str, now: float) -> Game | None:
        """Return the game for which a code is kept, if it still is."""
        kept = self._codes.get(code)
        return kept.game if kept and now < kept.until else None
