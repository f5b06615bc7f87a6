"""The teams, each with its colours and its court, and the colours of the game."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from games.hoops.bots.ladder import LADDER
from render import Color, rgb, theme

AMBER, FLAME, TURBO = rgb("#ffd84a"), rgb("#ff7a1a"), rgb("#6ff3ff")


class Team(NamedTuple):
    name: str
    color: str
    trim: str
    surface: Literal["planks", "parquet", "asphalt"]
    floor: tuple[str, str]
    """The palest and the darkest shade of the team's own floor."""
    surround: str


EMBERS = Team("Embers", "#ff5a3c", "#ffe3a8", "planks", ("#ecc48a", "#d7a465"), "#1a2744")
TIDES = EMBERS._replace(name="Tides", color="#2f9bff", trim="#e4f4ff")
LADDER_TEAMS = (
    Team("Snails", "#7fc243", "#f4f1c9", "asphalt", ("#8d968b", "#757f76"), "#22361f"),
    Team("Moths", "#d99bf0", "#3b2450", "planks", ("#d9cbbd", "#b9a797"), "#2a1f3d"),
    Team("Magpies", "#eef1f8", "#1b1d2b", "asphalt", ("#6d7585", "#596070"), "#15171f"),
    Team("Otters", "#19bfae", "#fff3d6", "planks", ("#f0dcb0", "#d9bd88"), "#0d3a47"),
    Team("Hornets", "#ffd21f", "#1d1a12", "parquet", ("#e0ac5c", "#b9803a"), "#26200f"),
    Team("Rams", "#3156d9", "#ffd06b", "planks", ("#b98a63", "#946543"), "#2d1c18"),
    Team("Wolves", "#55627d", "#d7f1ff", "parquet", ("#d5dde6", "#aebac9"), "#142232"),
    Team("Comets", "#9b4dff", "#7ff7ff", "parquet", ("#5b5a8c", "#45446f"), "#120c2b"),
)


class Matchup:
    """The Embers and a team that has them as guests on its own court. Arrays are by team."""

    def __init__(self, hosts: Team) -> None:
        self.hosts, self.names = hosts, (EMBERS.name, hosts.name)
        self.colors = np.array([rgb(EMBERS.color), rgb(hosts.color)])
        self.trims = np.array([rgb(EMBERS.trim), rgb(hosts.trim)])


USUAL = Matchup(TIDES)
LADDER_MATCHUPS = {team.name: Matchup(team) for team in LADDER_TEAMS}


def matchup_against(bots: Sequence[str]) -> Matchup:
    """Know a team of the ladder by the names of its two bots, which a replay keeps too."""
    return next((LADDER_MATCHUPS[r.team] for r in LADDER if r.players == tuple(bots)), USUAL)


def ink_on(color: Color) -> Color:
    """Return white or black: whichever reads better on a colour."""
    return theme.INK if np.dot(color, (0.3, 0.59, 0.11, 0)) > 0.6 else theme.WHITE
