"""The practice court: a lesson for each move of Arcade, with partners who follow a script.

The learner is player 0, their teammate player 1, and the opponent player 2. A lesson is tried in
*attempts*, each from the same places.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from ecs import BOT, PERSON, Array, Input, OneMatch, World
from games.hoops.characters import NUMBERS, Pick
from games.hoops.constants import (
    AIM_STEPS,
    ARCADE_SHOOTING,
    BLOCKING,
    COURT,
    DUNKING,
    FOOTWORK,
    SHOVING,
    STICK_STEPS,
)
from games.hoops.controls import HoopsInput
from games.hoops.game import HOOPS
from systems import Position
from systems.basketball import events
from systems.basketball.arcade.dunks import can_lob, can_soar, to_hoop
from systems.basketball.components import (
    ALLEY_OOP,
    DUNK,
    HELD,
    LOOSE,
    MAKE,
    MISS,
    PLAY,
    PLAYERS,
    TEAM,
    Ball,
    Player,
    Scoreboard,
    is_hot,
)
from systems.basketball.plane import direction, length

LEARNER, MATE, RIVAL = range(3)
SETTINGS = HOOPS.settings(style="arcade", winning_score=99, shot_clock_seconds=120)
ENDINGS = (events.Basket, events.Missed, events.Blocked, events.Stole, events.WentOut)
PAUSE_TICKS = 55
"""Ticks from the end of an attempt to the start of the next."""
STRAY_TICKS = 100
"""Ticks for which a pass may roll away before the attempt ends."""
READY_TICKS = 40
"""How long a partner waits before starting their move."""
BITE_TICKS = 4

Script = Callable[[OneMatch], HoopsInput]


def _at(match: OneMatch, who: int) -> Array:
    place: Array = match.player(who, Player, Position)[1].xyz
    return place


def _running(way: Array, power: float = 1, **buttons: bool) -> HoopsInput:
    x, y = way[:2] * (power * STICK_STEPS / max(length(way), 9))
    return HoopsInput(move_x=round(x), move_y=round(y), **buttons)


def feed(match: OneMatch) -> HoopsInput:
    """Pass to the learner when they call, and lob when they soar."""
    x, y = direction(_at(match, LEARNER) - _at(match, MATE)) * AIM_STEPS
    wanted = match.player(LEARNER, Player).calling > 0 or can_lob(match, MATE, COURT, DUNKING)
    throw = wanted and match.single(Ball).holder == MATE
    return HoopsInput(aim_x=round(x), aim_y=round(y), throw=throw)


def cut(match: OneMatch) -> HoopsInput:
    """Sprint at the rim, and go up for a lob."""
    way, jump = to_hoop(match, MATE, COURT), can_soar(match, MATE, COURT, DUNKING)
    going = match.tick > READY_TICKS and length(way) > 2 * DUNKING.arm
    return _running(way, going, turbo=going, jump=jump)


def bite(match: OneMatch) -> HoopsInput:
    """Stay in front of the learner, and jump at their first move."""
    spot = _at(match, LEARNER)[:2] + direction(to_hoop(match, LEARNER, COURT)) * 11
    faked = 0 < match.player(LEARNER, Player).faking <= FOOTWORK.fake_ticks - BITE_TICKS
    jump = faked or bool(_at(match, LEARNER)[2] > BLOCKING.lowest)
    return _running(spot - _at(match, RIVAL)[:2], jump=jump)


def barge(match: OneMatch) -> HoopsInput:
    """Stay with the learner, and shove them once."""
    way, shoves = _at(match, LEARNER) - _at(match, RIVAL), match.tick == READY_TICKS
    return _running(
        direction(way) * max(length(way) - SHOVING.reach / 2, 0), turbo=shoves, shoot=shoves
    )


def pull_up(match: OneMatch) -> HoopsInput:
    """Walk up to the learner, stop, and take a jump shot."""
    walking = READY_TICKS < match.tick <= READY_TICKS + 30
    jump, shoot = match.tick == READY_TICKS + 42, match.tick == READY_TICKS + 56
    return HoopsInput(move_x=-4 * walking, aim_x=-AIM_STEPS, jump=jump, shoot=shoot)


def dribble(match: OneMatch) -> HoopsInput:
    return HoopsInput(aim_x=-AIM_STEPS)


class Attempt:
    """What has happened in an attempt so far."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._latest: dict[type[events.PlayerEvent], int] = {}

    @property
    def learner(self) -> Player:
        return OneMatch.of(self._world).player(LEARNER, Player)

    def did(self, kind: type[events.PlayerEvent], who: int = LEARNER, /, **like: int) -> bool:
        """Tell whether the last tick had an event of a kind, by `who`, with the given fields."""
        return any(
            each.player == who and all(getattr(each, name) == like[name] for name in like)
            for each in OneMatch.of(self._world).events(kind)
        )

    def shot_after(self, kind: type[events.PlayerEvent], ticks: int) -> bool:
        """Tell whether the learner has just shot, within `ticks` of their event of another kind."""
        now = OneMatch.of(self._world).tick
        if self.did(kind):
            self._latest[kind] = now
        return self.did(events.Shot) and now - self._latest.get(kind, -math.inf) <= ticks


class Lesson(NamedTuple):
    title: str
    advice: str
    """What the lesson tells the learner. An action's name in braces stands for its key."""
    places: dict[int, tuple[float, float]]
    """Where each player starts. A player who is not listed waits at the far end."""
    passed: Callable[[Attempt], bool]
    holder: int = LEARNER
    mate: Script = feed
    rival: Script = dribble
    most_ticks: int = 4000


LESSONS = (
    Lesson(
        "Turbo",
        "Hold {turbo} as you run, until the bar at your feet is almost empty. Let go to refill it.",
        {LEARNER: (120, 0)},
        lambda a: a.learner.turbo < 0.25,
    ),
    Lesson(
        "Jump shot",
        "Stand still. Press {jump}, and then {shoot} at the top, when the meter turns green.",
        {LEARNER: (400, 20)},
        lambda a: a.did(events.Shot, perfect=True),
    ),
    Lesson(
        "Catch and shoot",
        "Call for the ball with {throw}. A shot within a second of the catch has a better chance.",
        {LEARNER: (365, 55), MATE: (340, -45)},
        lambda a: a.shot_after(events.Caught, ARCADE_SHOOTING.catch_ticks),
        holder=MATE,
    ),
    Lesson(
        "Dunk",
        "Sprint at the rim with {turbo}, and press {jump} when DUNK shows.",
        {LEARNER: (290, 0)},
        lambda a: a.did(events.Basket, kind=DUNK),
    ),
    Lesson(
        "Throw an alley-oop",
        "Your teammate runs at the rim. Press {throw} while they are in the air.",
        {LEARNER: (345, 45), MATE: (310, -55)},
        lambda a: a.did(events.Basket, MATE, kind=ALLEY_OOP),
        mate=cut,
        most_ticks=150,
    ),
    Lesson(
        "Finish an alley-oop",
        "Sprint at the rim with {turbo}, and press {jump} inside the painted lane. The lob comes.",
        {LEARNER: (300, 0), MATE: (350, -65)},
        lambda a: a.did(events.Basket, kind=ALLEY_OOP),
        holder=MATE,
    ),
    Lesson(
        "Pump fake",
        "The coach jumps at anything. Press {fake}, and take a jump shot as the coach comes down.",
        {LEARNER: (400, 0), RIVAL: (411, 0)},
        lambda a: a.shot_after(events.Faked, FOOTWORK.fake_ticks + FOOTWORK.jump_recovery_ticks),
        rival=bite,
    ),
    Lesson(
        "Block",
        "Stay close in front. The coach stops, then rises to shoot: press {jump} at that moment.",
        {LEARNER: (57, 0), RIVAL: (120, 0)},
        lambda a: a.did(events.Blocked),
        holder=RIVAL,
        rival=pull_up,
    ),
    Lesson(
        "Steal",
        "Get next to the ball and press {shoot}. One swipe in four works, and a miss slows you.",
        {LEARNER: (70, 0), RIVAL: (130, 0)},
        lambda a: a.did(events.Stole),
        holder=RIVAL,
    ),
    Lesson(
        "Shove",
        "Next to the coach, hold {turbo} and press {shoot}. It works best on a sprinter.",
        {LEARNER: (70, 0), RIVAL: (130, 0)},
        lambda a: a.did(events.Shoved, floored=True),
        holder=RIVAL,
    ),
    Lesson(
        "Spin",
        "As the coach winds up a shove, hold {turbo} and press {fake}. It beats close guards too.",
        {LEARNER: (380, 0), RIVAL: (393, 0)},
        lambda a: a.did(events.Slipped),
        rival=barge,
        most_ticks=120,
    ),
    Lesson(
        "Hot streak",
        "Score three in a row. Until you miss, turbo is free and you can dunk through defenders.",
        {LEARNER: (330, 0)},
        lambda a: is_hot(a.learner),
    ),
    Lesson(
        "Shoot around",
        "That is every move. The court is yours, and the ladder is waiting.",
        {LEARNER: (330, 20), MATE: (340, -60)},
        lambda _: False,
    ),
)
KEEPS_STREAK = len(LESSONS) - 2
"""The first lesson in which a streak lasts from one attempt to the next."""


class Practice:
    """Takes over a world of one match. Play it with `partners`, and `review` each tick."""

    def __init__(self, world: World) -> None:
        self._world = world
        world.per_match(Scoreboard)[0].phase[0] = PLAY
        self._start = world.snapshot()
        self.turn_to(0)

    @property
    def lesson(self) -> Lesson:
        return LESSONS[self.number]

    def turn_to(self, number: int) -> None:
        self.number, self.passed = number % len(LESSONS), False
        self._set_up(streak=0)

    def _set_up(self, streak: int) -> None:
        self._world.restore(self._start)
        self._ticks_left, self._ended = self.lesson.most_ticks, False
        self._attempt = Attempt(self._world)
        player, at = self._world.grid(Player, Position)
        ball, ball_at = self._world.per_match(Ball, Position)
        holder, places = self.lesson.holder, self.lesson.places
        far_end = COURT.length + 30 if holder == RIVAL else -30
        at.xyz[0, :, :2] = [places.get(who, (far_end, 50 + 12 * who)) for who in PLAYERS]
        player.last_person[0, LEARNER], player.streak[0, LEARNER] = PERSON, streak
        ball.state[0], ball.holder[0], ball_at.xyz[0] = HELD, holder, at.xyz[0, holder]
        self._world.resource(Scoreboard).possession[0] = TEAM[holder]

    def partners(self, world: World) -> Input:
        match, inputs = OneMatch.of(world), HOOPS.blank_inputs(world, BOT)
        if match.tick == 0:  # The lessons are timed for partners of average speed.
            inputs.add_order(Pick(seat=[MATE, RIVAL], character=NUMBERS["Ace"]))
        elif not self._ended:
            inputs.put((0, MATE), self.lesson.mate(match))
            inputs.put((0, RIVAL), self.lesson.rival(match))
        return inputs

    def review(self) -> None:
        match = OneMatch.of(self._world)
        ball = match.single(Ball)
        self.passed = self.passed or self.lesson.passed(self._attempt)
        in_flight = ball.state in (MAKE, MISS)
        over = (self.passed and not in_flight) or any(len(self._world.events(k)) for k in ENDINGS)
        lost = ball.holder >= RIVAL and ball.holder != self.lesson.holder
        if not self._ended and (over or lost or (ball.state == LOOSE and ball.age > STRAY_TICKS)):
            self._ticks_left, self._ended = PAUSE_TICKS, True
        self._ticks_left -= 1
        if self._ticks_left <= 0:
            streak = match.player(LEARNER, Player).streak * (self.number >= KEEPS_STREAK)
            self.number, self.passed = self.number + self.passed, False
            self._set_up(streak)
