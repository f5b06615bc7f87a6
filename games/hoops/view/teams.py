"""What the teams are called, and the colours of the game."""

import numpy as np

from render import rgb

TEAM_NAMES = ("Embers", "Tides")
TEAM_COLORS = np.array([rgb("#ff5a3c"), rgb("#2f9bff")])
TEAM_TRIM = np.array([rgb("#ffe3a8"), rgb("#e4f4ff")])
AMBER, FLAME, TURBO = rgb("#ffd84a"), rgb("#ff7a1a"), rgb("#6ff3ff")
