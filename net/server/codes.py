"""Room codes, and how servers behind one front door keep theirs apart.

A code is a number, written in five letters. Its last three are random. Behind a door, the first two
are the server's *share* plus a keyed hash of those three. So servers with different shares never
make the same code, and the door reads the share from a code without having seen its room. To anyone
without the key, the codes are as random as a lone server's.
"""

import hmac
from collections.abc import Callable
from typing import NamedTuple

from ecs import Game
from net.protocol.text import CODE_LENGTH, CODE_LETTERS

_BASE = len(CODE_LETTERS)
SHARES = _BASE * _BASE
"""The number of shares. Share 0 is the door's own, and each other can be a server's."""
ROOMS_A_SHARE = 20_000
"""Two thirds of a share's codes, so that a free one is soon found."""
MOST_KEPT = 5_000
"""The most `KeptCodes`. With `ROOMS_A_SHARE`, this leaves a share some codes to give out."""


class _Kept(NamedTuple):
    game: Game
    until: float


class KeptCodes:
    """The codes of private rooms whose player has dropped, perhaps to go and send the link.

    The seat and the room are freed as usual, so nobody finds a ghost in them. Whoever next asks for
    the code opens the room again.
    """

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


def random_code(entropy: Callable[[int], bytes]) -> str:
    return "".join(CODE_LETTERS[int.from_bytes(entropy(4)) % _BASE] for _ in range(CODE_LENGTH))


def in_share(code: str, share: int, key: bytes) -> str:
    """Return the code with its first two letters changed, so that it is one of a share's."""
    first, second = divmod((share + _offset(code, key)) % SHARES, _BASE)
    return CODE_LETTERS[first] + CODE_LETTERS[second] + code[2:]


def share_of(code: str, key: bytes) -> int:
    first, second = CODE_LETTERS.find(code[0]), CODE_LETTERS.find(code[1])
    return (first * _BASE + second - _offset(code, key)) % SHARES


def _offset(code: str, key: bytes) -> int:
    return int.from_bytes(hmac.digest(key, b"code " + code[2:].encode(), "sha256")[:4])
