"""Made-up controls, which change about as often as a person's."""

from math import ceil, floor
from random import Random

import numpy as np

from ecs import Array, Game
from net.protocol.controls import HEADER, InputLayout

SCRIPT_TICKS = 6400
CHANGES_A_SECOND, ACTIONS_A_SECOND = 3, 0.3
"""How often each held or summed control changes, and how often each one-shot control acts."""


def script(game: Game, random: Random) -> list[bytes]:
    """Return some minutes of one seat's controls."""
    layout, rng = InputLayout(game), np.random.default_rng(random.getrandbits(32))
    records = np.zeros(SCRIPT_TICKS, layout.dtype)
    values: Array
    for field in layout.controls:
        low, high = field.within or (0, 0)
        if field.dtype.kind == "f":
            values = (low + high) / 2 + rng.uniform(-0.4, 0.4, SCRIPT_TICKS) * (high - low)
        else:
            values = rng.integers(ceil(low), floor(high), SCRIPT_TICKS, endpoint=True)
        rate = ACTIONS_A_SECOND * 2 if field.mode == "one-shot" else CHANGES_A_SECOND
        moments = rng.random(SCRIPT_TICKS) < rate / game.tick_rate
        held = values[moments.cumsum() % SCRIPT_TICKS]
        records[field.name] = np.where(moments, values, 0) if field.mode == "one-shot" else held
    return [record.tobytes()[HEADER:] for record in records]
