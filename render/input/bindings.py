"""Which keys work each action, once a player's choices are laid over a game's usual keys.

A key that a player has chosen for one action works no other. In the settings, a game's choices are
under its name, and those of a shared keyboard under its name with `/left` and `/right`.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

from render.input.pad import Action

Bindings = Mapping[str, Sequence[str]]
"""The keys of each action, by its name."""
Side = Literal["", "/left", "/right"]
"""A half of a shared keyboard, or "" for the whole."""
Slot = tuple[Side, str]
"""One person's action, by its name."""
HALVES: tuple[Side, Side] = ("/left", "/right")
ARROWS = {"up": "UP", "left": "LEFT", "down": "DOWN", "right": "RIGHT"}


def resolve(
    actions: Sequence[Action], stored: Mapping[str, Bindings], game: str, *, shared: bool
) -> dict[Slot, list[str]]:
    """Return the keys of every action: for one person, or for both at a shared keyboard.

    An action whose usual keys were all chosen for others gets a usual key that is no longer used.
    """
    sides: Sequence[Side] = HALVES if shared else ("",)
    usual = {(side, each.name): _usual(each, side) for side in sides for each in actions}
    wishes = [
        ((side, name), keys) for side in sides for name, keys in stored.get(game + side, {}).items()
    ]
    if shared:  # Until they choose otherwise, the left person moves as they do alone.
        alone = stored.get(game, {})
        wishes += [
            (("/left", each.name), _letters(alone[each.name]))
            for each in actions
            if each.name in alone and not each.shared
        ]
    chosen: dict[Slot, list[str]] = {}
    taken: set[str] = set()
    for slot, keys in wishes:
        if slot in usual and slot not in chosen and (free := [k for k in keys if k not in taken]):
            chosen[slot] = free
            taken.update(free)
    bound = {
        slot: chosen.get(slot) or [key for key in keys if key not in taken]
        for slot, keys in usual.items()
    }
    used = {key for keys in bound.values() for key in keys}
    spare = [*dict.fromkeys(key for keys in usual.values() for key in keys if key not in used)]
    for slot, keys in bound.items():
        if usual[slot] and not keys and spare:
            keys.append(spare.pop(0))
    return bound


def _usual(action: Action, side: Side) -> Sequence[str]:
    if not side:
        return action.keys
    if action.shared:
        return [action.shared[HALVES.index(side)]]
    if side == "/left":
        return _letters(action.keys)
    return [ARROWS[action.name]] if action.name in ARROWS else []


def _letters(keys: Sequence[str]) -> list[str]:
    return [key for key in keys if key not in ARROWS.values()]
