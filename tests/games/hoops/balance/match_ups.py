"""Match-ups of fixed opponents, each with the share of wins that it aims at."""

from collections.abc import Callable
from functools import partial
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from ecs import BOT, OneMatch, bot
from games.hoops import HOOPS
from games.hoops.bots import play
from games.hoops.bots.skills import ARCADE_SKILLS, CLASSIC_SKILLS
from games.hoops.characters import CHARACTERS, Pick
from games.hoops.constants import COURT
from games.hoops.controls import HoopsInput
from systems import Position, Velocity
from systems.basketball.components import MATE, NOBODY, TEAM, Ball, Player
from systems.basketball.plane import direction, length, vector
from tests.games.hoops.balance.contest import contest

hard_without = play.using_one_of(
    {
        move: (CLASSIC_SKILLS["hard"], ARCADE_SKILLS["hard"]._replace(**{move: False}))
        for move in ("jumps", "passes", "sprints")
    }
)
"""Makes a hard team that knows that it lacks a move, and plays round that."""


def hard_with_dead(button):
    """A hard team with a button that does nothing. For a jump with the ball, it shoots."""
    hard = HOOPS.new_bots("hard")

    def bots(world):
        inputs = hard(world)
        if button == "jump":
            inputs.shoot |= inputs.jump & (world.per_match(Ball)[0].holder[:, None] == range(4))
        getattr(inputs, button)[...] = 0
        return inputs

    return bots


@bot
def rim_runner(match: OneMatch, seat: int) -> HoopsInput:
    """Runs to the rim, stops and shoots; stays goal-side of the ball, and swipes all the time."""
    ball, ball_at = match.single(Ball, Position)
    _, at, velocity = match.player(seat, Player, Position, Velocity)
    ours, theirs = vector(COURT.hoop_x(TEAM[seat]), 0), vector(COURT.hoop_x(1 - TEAM[seat]), 0)
    goal, shoot = ball_at.xyz[:2], True
    if ball.holder in (seat, MATE[seat]):
        arrived = length(ours - at.xyz[:2]) < 36
        goal = at.xyz[:2] if arrived else ours
        shoot = ball.holder == seat and arrived and length(velocity.xyz) < 15
    elif ball.holder != NOBODY:
        goal = goal + direction(theirs - goal) * 8
    way = goal - at.xyz[:2]
    x, y = way * (8 / max(length(way), 4))
    return HoopsInput(move_x=round(x), move_y=round(y), shoot=shoot)


class MatchUp(NamedTuple):
    challenger: Callable
    """Makes the challenger's bots."""
    level: str
    """The other team's."""
    wins: tuple[float, float]
    """The range that the challenger's share must be in."""
    is_person: bool = False
    """The challenger is one person, with a bot for a teammate."""

    def play(self, matches):
        others = HOOPS.new_bots(self.level)
        if self.is_person:
            return contest(others, others, matches, person=self.challenger())
        return contest(self.challenger(), others, matches)


MATCH_UPS = {
    "hard that never jumps": MatchUp(partial(hard_without, "jumps"), "hard", (0, 0.4)),
    "hard that never passes": MatchUp(partial(hard_without, "passes"), "hard", (0, 0.4)),
    "hard that never sprints": MatchUp(partial(hard_without, "sprints"), "hard", (0, 0.4)),
    "hard with a dead jump button": MatchUp(partial(hard_with_dead, "jump"), "hard", (0, 0.4)),
    "hard with a dead pass button": MatchUp(partial(hard_with_dead, "throw"), "hard", (0, 0.4)),
    "hard with a dead turbo button": MatchUp(partial(hard_with_dead, "turbo"), "hard", (0, 0.4)),
    "normal": MatchUp(partial(HOOPS.new_bots, "normal"), "easy", (0.7, 1)),
    "hard": MatchUp(partial(HOOPS.new_bots, "hard"), "normal", (0.7, 1)),
    "an idle person": MatchUp(lambda: HOOPS.blank_inputs, "easy", (0, 0.15), True),
    "the rim runner, at easy": MatchUp(lambda: rim_runner, "easy", (0, 1), True),
    "the rim runner, at normal": MatchUp(lambda: rim_runner, "normal", (0, 1), True),
    "the rim runner, at hard": MatchUp(lambda: rim_runner, "hard", (0, 0.3), True),
}


def against_the_field(level, matches):
    """Return each pair of characters' share of wins, in so many matches against all the pairs."""
    pairs = np.array(list(combinations_with_replacement(range(len(CHARACTERS)), 2)))
    rounds, ours = np.divmod(np.arange(len(pairs) * matches // 2), len(pairs))
    # In each round, every pair plays once on the left and once on the right.
    left, right = ours, (ours + 1 + rounds % (len(pairs) - 1)) % len(pairs)
    picks, bots = np.hstack([pairs[left], pairs[right]]), HOOPS.new_bots(level)

    def prepare(world):
        inputs, (row, seat) = HOOPS.blank_inputs(world, BOT), np.indices(picks.shape)
        inputs.add_order(Pick(match=row.ravel(), seat=seat.ravel(), character=picks.ravel()))
        HOOPS.step(world, inputs)

    won = contest(bots, bots, len(picks), prepare=prepare).left_won
    shares = (np.bincount(left, won) + np.bincount(right, 1 - won)) / matches
    return {
        tuple(CHARACTERS[n].name for n in each): s for each, s in zip(pairs, shares, strict=True)
    }
