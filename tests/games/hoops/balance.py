"""Match-ups that show whether Arcade is balanced.

    python -m tests.games.hoops.balance [MATCHES]

prints them all. A *challenger* plays half its matches on each side.
"""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from ecs import BOT, PERSON, OneMatch, bot
from games.hoops import HOOPS
from games.hoops.bots import make_bots, play
from games.hoops.bots.ladder import LADDER
from games.hoops.bots.skills import ARCADE_SKILLS, CLASSIC_SKILLS
from games.hoops.constants import COURT
from games.hoops.controls import HoopsInput
from systems import Position, Velocity
from systems.basketball.components import JUMP_SHOT, MATE, NOBODY, SET_SHOT, TEAM, Ball, Player
from systems.basketball.events import Basket, Shot
from systems.basketball.plane import direction, length, vector

KINDS = ("set shots", "jump shots", "dunks", "alley-oops")
LONGEST = 20_000


@dataclass
class Outcome:
    wins: float
    """The challenger's share."""
    left_wins: float
    seconds: float
    """The median length."""
    stats: Counter
    points: Counter
    """By kind of shot."""
    shots: np.ndarray
    """A row for each shot that took a roll: its chance from 0 to 1, and whether it scored."""

    def by_chance(self):
        """Return the count, the mean chance and the share scored, for each quarter of chances."""
        quarter = np.minimum(self.shots[:, 0] // 0.25, 3)
        return [
            (len(each), *each.mean(axis=0))
            for q in range(4)
            if len(each := self.shots[quarter == q])
        ]


def contest(challenger, defender, matches, *, person=None, style="arcade"):
    """Each of these is bots. A `person` plays the challenger's first seat, as a person."""
    world = HOOPS.new_world()
    live = HOOPS.open(world, np.arange(matches), HOOPS.settings(style=style))
    side = np.arange(matches) % 2
    winners, wins, ticks, stats, points = [], 0, [], Counter(), Counter()
    shots, latest = [], {}
    for tick in range(LONGEST):
        inputs = defender(world)
        if challenger is not defender:
            _take(inputs, challenger(world), np.array(TEAM) == side[:, None])
        inputs.occupant = BOT
        if person:
            seats = np.arange(4) == 2 * side[:, None]
            _take(inputs, person(world), seats)
            inputs.occupant[seats] = PERSON
        HOOPS.stamp(world, inputs)
        HOOPS.step(world, inputs)
        taken, baskets = world.events(Shot), world.events(Basket)
        for row, kind, chance in zip(taken.match, taken.kind, taken.chance, strict=True):
            latest[live[row]] = [chance / 100, False]
            if kind in (SET_SHOT, JUMP_SHOT):
                shots.append(latest[live[row]])
        for row in baskets.match:
            latest[live[row]][1] = True
        for kind, worth in zip(baskets.kind.tolist(), baskets.points.tolist(), strict=True):
            points[KINDS[kind]] += worth
        if len(baskets) and (over := (results := HOOPS.results(world)).over).any():
            winners += results.winner[over].tolist()
            wins += (results.winner == side + 1).sum()
            ticks += [tick] * over.sum()
            stats.update({name: each[over].sum().item() for name, each in results.stats.items()})
            world.matches.close(live[over])
            live, side = live[~over], side[~over]
            if not len(live):
                break
    assert not len(live), f"{len(live)} matches have no end"
    seconds = np.median(ticks) / HOOPS.tick_rate
    left_wins = winners.count(1) / matches
    return Outcome(wins / matches, left_wins, seconds, stats, points, np.array(shots))


def _take(inputs, others, seats):
    np.copyto(inputs.occupant.base, others.occupant.base, where=seats)


def hard_without(move):
    """A hard team that knows that it lacks a move, and plays round that."""
    return play.using((CLASSIC_SKILLS["hard"], ARCADE_SKILLS["hard"]._replace(**{move: False})))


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


def main(matches=400):
    for style, level in product(("arcade", "classic"), ARCADE_SKILLS):
        bots = HOOPS.new_bots(level)
        found = contest(bots, bots, matches, style=style)
        print(
            f"{style}, {level}: the left side wins {found.left_wins:.0%}, in {found.seconds:.0f} s"
        )
        print("  a match:", ", ".join(f"{n} {v / matches:.1f}" for n, v in found.stats.items()))
        total = found.points.total()
        print("  points:", ", ".join(f"{kind} {found.points[kind] / total:.0%}" for kind in KINDS))
        for count, shown, scored in found.by_chance():
            print(f"  {count} shots shown at {shown:.1%} scored {scored:.1%}")
    for name, each in MATCH_UPS.items():
        wins, (least, most) = each.play(matches).wins, each.wins
        print(
            f"{name} beats {each.level} {wins:.1%}", "" if least <= wins <= most else "OUT OF RANGE"
        )
    for lower, upper in pairwise(LADDER):
        wins = contest(make_bots(upper.team), make_bots(lower.team), matches).wins
        print(f"the {upper.team} beat the {lower.team} {wins:.1%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
