"""Who did what: the box score, the result's table, and the plays that a replay's bar marks."""

from collections.abc import Sequence

import numpy as np

from ecs import World
from games.hoops.characters import CHARACTERS
from games.hoops.view.teams import Matchup
from render import Highlight, Summary
from systems.basketball.components import (
    ARCADE,
    COUNTED,
    LINE_UPS,
    TEAM,
    Player,
    Scoreboard,
    Tally,
    Terms,
    counts,
    way_of,
)
from systems.basketball.events import Basket

ARCADE_COLUMNS = ("dunks", "blocks")
WAY_NAMES = ("Two", "Three", "Dunk", "Alley-oop")


def basket_mark(basket: Basket, matchup: Matchup) -> Highlight:
    way = WAY_NAMES[way_of(basket.kind, basket.points)]
    return Highlight(way, matchup.colors[TEAM[basket.player]])


def box_score(world: World, who: int) -> dict[str, int]:
    """Return what a player has done since their present occupant took them over."""
    player, tally = world.grid(Player, Tally)
    own = np.array(counts(tally))[:, 0, who] - player.inherited[0, who]
    return dict(zip(COUNTED, own.tolist(), strict=True))


def seats_by_team(world: World) -> list[list[int]]:
    """Return the seats of those on the court. A switch of team moves a seat to another player."""
    (player,) = world.grid(Player)
    return [
        [int(player.seat[0, who]) for who in line_up if not player.benched[0, who]]
        for line_up in LINE_UPS
    ]


def summary(world: World, names: Sequence[str], matchup: Matchup) -> Summary:
    (terms, board), (player,) = world.per_match(Terms, Scoreboard), world.grid(Player)
    left_out = ("made", *(() if terms.style[0] == ARCADE else ARCADE_COLUMNS))
    columns = [name for name in COUNTED if name not in left_out]
    rows = []
    for who in np.flatnonzero(~player.benched[0]).tolist():
        name, character = names[player.seat[0, who]], CHARACTERS[player.character[0, who]].name
        line, label = box_score(world, who), name if name == character else f"{name} ({character})"
        cells = {**line, "shots": f"{line['made']}/{line['shots']}"}
        rows.append((matchup.colors[TEAM[who]], [label, *(str(cells[c]) for c in columns)]))
    score = board.score[0]
    headline = f"{matchup.names[int(score.argmax())]} win {score.max()}-{score.min()}"
    return Summary(headline, ["", *map(str.upper, columns)], rows)
