"""Keys go by position, whatever is printed on them.

A key's *name* is pyglet's for the key at that place on a US keyboard: W is the key above S, also
on a French keyboard, where its *label* is Z, and on a Russian one, where it is Ц.
"""

from string import ascii_uppercase
from typing import NamedTuple

_ROWS = {
    2: [*(f"_{digit}" for digit in "1234567890"), "MINUS", "EQUAL"],
    16: [*"QWERTYUIOP", "BRACKETLEFT", "BRACKETRIGHT"],
    30: [*"ASDFGHJKL", "SEMICOLON", "APOSTROPHE", "GRAVE"],
    43: ["BACKSLASH", *"ZXCVBNM", "COMMA", "PERIOD", "SLASH"],
}
NAMES = {first + place: name for first, row in _ROWS.items() for place, name in enumerate(row)}
"""By a PC keyboard's scan code, the keys that differ between layouts."""


class Legend(NamedTuple):
    """What a layout puts on a key: pyglet's name for that symbol, and the character, if any."""

    symbol: str
    character: str


legends: dict[str, Legend] = {}
"""By key name, the system's present layout. The window keeps it up to date."""


def key_label(name: str) -> str:
    """Return what a person would call a key or a mouse button."""
    if name.startswith("MOUSE_"):
        return f"{name.removeprefix('MOUSE_').capitalize()} click"
    if name in legends and (character := legends[name].character):
        return character.upper() if len(character.upper()) == 1 else character
    if name[1:] in ("SHIFT", "CTRL", "ALT"):
        return f"{'Left' if name[0] == 'L' else 'Right'} {name[1:].capitalize()}"
    return name.strip("_").replace("_", " ").capitalize()


def shortcut_letter(name: str) -> str:
    """Return the letter that a key means with Ctrl: its label if that is Latin, or its name."""
    label = key_label(name)
    return label if label in ascii_uppercase else name


def key_with_symbol(symbol: str) -> str:
    """Return the name of the key on which the present layout puts a symbol."""
    return next((name for name, each in legends.items() if each.symbol == symbol), symbol)
