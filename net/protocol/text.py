"""What people type: names, chat lines and room codes."""

from unicodedata import category

from net.errors import NetError

NAME_LENGTH = 20
CHAT_LENGTH = 200
CODE_LENGTH = 5
CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
"""The letters of room codes, without those that are read as each other: I, L, O, 0 and 1."""

_JOINERS = "\u200c\u200d"  # Persian, the Indic scripts and emoji need the zero-width joiners.


def plain(text: str) -> str:
    """Return one line with nothing in it that could steer a terminal or reorder other text."""
    kept = (
        letter
        for letter in " ".join(text.split())
        if category(letter) not in ("Cc", "Cf", "Cs") or letter in _JOINERS
    )
    return "".join(kept).strip()


def player_name(text: str) -> str:
    return _within(text, NAME_LENGTH, "a name") or "Player"


def chat_line(text: str) -> str:
    return _within(text, CHAT_LENGTH, "a chat line")


def room_code(text: str) -> str:
    code = text.strip().upper()
    if len(code) != CODE_LENGTH or not (code.isascii() and code.isalnum()):
        raise NetError(
            f"{text[:20]!r} is not a room code, which is {CODE_LENGTH} letters or digits"
        )
    return code


def _within(text: str, length: int, what: str) -> str:
    line = plain(text)
    if len(line) > length:
        raise NetError(f"{what} has at most {length} characters; this one has {len(line)}")
    return line
