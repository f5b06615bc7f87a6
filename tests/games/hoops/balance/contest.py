"""Many matches between two kinds of bots. The *challenger* plays half of them on each side."""

from typing import NamedTuple

import numpy as np

from ecs import BOT, PERSON, Match
from games.hoops import HOOPS
from systems.basketball.components import OVER, TEAM, WAYS, Scoreboard, Tally

LONGEST = 12_000
"""Ticks after which a match goes to whoever leads."""
LOOK_TICKS = 40
"""Ticks between two looks for finished matches, whose results stay up for longer than that."""


class Outcome(NamedTuple):
    """Each array has a row for each match, and then the challenger before the other team."""

    score: np.ndarray
    seconds: np.ndarray
    tally: dict[str, np.ndarray]

    @property
    def won(self):
        """For each match: 1, 0, or a half for a tie."""
        return (np.sign(self.score[:, 0] - self.score[:, 1]) + 1) / 2

    @property
    def wins(self):
        return self.won.mean()

    @property
    def left_won(self):
        return np.where(np.arange(len(self.won)) % 2, 1 - self.won, self.won)

    @property
    def left_wins(self):
        return self.left_won.mean()

    def ways(self, teams=0):
        """Return the shares of the challenger's points, or of other `teams`, by way of scoring."""
        made, threes, dunks, oops = (
            self.tally[name][:, teams].sum() for name in ("made", "threes", "dunks", "alley_oops")
        )
        points = np.array([2 * (made - threes - dunks), 3 * threes, 2 * (dunks - oops), 2 * oops])
        return dict(zip(WAYS, points / max(points.sum(), 1), strict=True))


def contest(
    challenger, other, matches, *, person=None, seed=0, prepare=None, longest=LONGEST, **terms
):
    """Play matches with the seeds from `seed` on. `terms` are their settings.

    Bots given as `person` play the challenger's first seat, as a person. `prepare(world)` is
    called after the first tick, in which bots get their characters.
    """
    world, rows = HOOPS.new_world(), np.arange(matches)
    live = HOOPS.open(world, seed + rows, HOOPS.settings(**terms))
    score, seconds = np.zeros((matches, 2), int), np.zeros(matches)
    tally = {name: np.zeros((matches, 2)) for name in Tally.dtype.names}

    def both(world):
        inputs = other(world)
        if challenger is not other:
            _take(inputs, challenger(world), theirs)
        inputs.occupant = BOT
        if person:
            _take(inputs, person(world), first := theirs & (np.arange(4) % 2 == 0))
            inputs.occupant[first] = PERSON
        return inputs

    while len(rows):
        theirs = np.array(TEAM) == rows[:, None] % 2
        for _ in range(LOOK_TICKS):
            HOOPS.stamp(world, inputs := both(world))
            HOOPS.step(world, inputs)
            prepare = prepare and prepare(world)
        match, board = world.per_match(Match, Scoreboard)
        if (over := (board.phase == OVER) | (match.tick >= longest)).any():
            ended, (counts,) = rows[over], world.grid(Tally)
            order = np.flatnonzero(over)[:, None], (ended[:, None] + (0, 1)) % 2
            score[ended], seconds[ended] = board.score[order], match.tick[over] / HOOPS.tick_rate
            for name, by_team in tally.items():
                by_team[ended] = getattr(counts, name).reshape(-1, 2, 2).sum(axis=2)[order]
            world.matches.close(live[over])
            live, rows = live[~over], rows[~over]
    return Outcome(score, seconds, tally)


def _take(inputs, others, seats):
    """Give some seats the inputs of others, by whole records where no order has to go along."""
    if inputs.get_orders() or others.get_orders():
        inputs.put(seats, others[seats])
    else:
        np.copyto(inputs.occupant.base, others.occupant.base, where=seats)
