"""How the court is laid onto the screen, and the colours of the teams."""

from typing import Any

import numpy as np

from games.hoops.constants import COURT
from render import rgb

SHOWN = (COURT.centre - 296, -216.0, COURT.centre + 296, 117.0)
"""What the camera always shows: the whole floor, and the highest shot."""
TILT = 0.72
TRUE_HEIGHT = 66
HEADROOM = 84
"""Heights above TRUE_HEIGHT are squeezed into this much, so that a long shot stays on screen."""

TEAM_NAMES = ("Embers", "Tides")
TEAM_COLORS = np.array([rgb("#ff5a3c"), rgb("#2f9bff")])
TEAM_TRIM = np.array([rgb("#ffe3a8"), rgb("#e4f4ff")])


def screen_y(y: Any, z: Any = 0.0) -> Any:
    above = np.maximum(z - TRUE_HEIGHT, 0)
    return y * TILT - (z - above) - HEADROOM * (1 - np.exp(-above / HEADROOM / 1.15))
