"""Where the players' hands and feet want to be, and the ball when it is in their hands.

Hands and feet have two rows, first the trailing one and then the leading one, and a column for each
player.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ecs import Array
from games.hoops.constants import DUNKING
from games.hoops.view.camera import on_screen
from games.hoops.view.moment import Moment
from games.hoops.view.venue.figures import APART, Point
from systems.basketball.components import FORWARD, NOBODY, TEAM, DunkStyle

PLAYERS, TEAMS = np.arange(len(TEAM)), np.array(TEAM)
HEIGHT, NECK = 33.0, 20.6
GESTURE_SECONDS = {
    "shot": 0.55,
    "pass": 0.25,
    "swipe": 0.25,
    "push": 0.3,
    "hang": 0.26,
    "swat": 0.4,
    "reel": 0.55,
    "cheer": 1.7,
}
LEADING = APART > 0


class Dunk(NamedTuple):
    name: str
    shares: tuple[float, ...]
    degrees: tuple[float, ...]
    """The keyframes: at each share of the dunk's time, the ball's degrees above straight ahead."""
    feet: tuple[complex, complex]
    """How far each foot is from its stance, for a player who faces +x."""
    two_handed: bool = False
    turns: float = 0
    """How many times the player turns round."""


SPLIT, CURLED, PIKED = (-9 - 4.5j, 6 - 5.5j), (-7 - 6j, -9 - 5j), (9 - 7j, 7 - 8j)
DUNKS = {
    DunkStyle.ONE_HAND: Dunk("Dunk", (0, 0.6, 1), (-20, 75, 35), (-2, 3 - 6j)),
    DunkStyle.TOMAHAWK: Dunk("Tomahawk", (0, 0.5, 0.8, 1), (-30, 120, 160, 30), SPLIT),
    DunkStyle.WINDMILL: Dunk("Windmill", (0, 0.2, 0.85, 1), (20, 70, -230, -330), SPLIT),
    DunkStyle.SPIN: Dunk("Three-sixty", (0, 0.7, 0.85, 1), (-35, -20, 100, 30), CURLED, turns=1),
    DunkStyle.TWO_HANDS: Dunk("Power slam", (0, 0.5, 0.85, 1), (0, 100, 135, 30), CURLED, True),
    DunkStyle.REVERSE: Dunk("Reverse", (0, 0.4, 0.65, 1), (60, 30, -45, 145), PIKED, True, 0.5),
}
DUNK_REACH = 14
TURNING_SHARE = 0.7
"""The share of a dunk's time that each whole turn takes."""


def dunk_of(now: Moment, who: int) -> Dunk:
    return DUNKS[now.dunk_style[who] % len(DUNKS)]


class Doing(NamedTuple):
    """What each player is doing."""

    holding: Array
    guarding: Array
    facing: Array
    air: Array
    """How airborne each player is: from 0 on the floor to 1 when well off it."""
    gestures: dict[str, Array]
    """The share of each gesture that is still to come."""
    time: float


def dunk_share(now: Moment) -> Array:
    """Return how far each player who soars has come through the motion of a dunk."""
    share: Array = np.maximum(1 - now.soaring / DUNKING.dunk_ticks, 0) * (now.soaring > 0)
    return share


def twirl(now: Moment) -> Array:
    """Return what multiplies each player's facing: 1, but through -1 as they spin or turn."""
    turned = now.spinning.copy()
    for who in np.flatnonzero(now.soaring).tolist():
        turned[who] = min(dunk_share(now)[who] / TURNING_SHARE, dunk_of(now, who).turns)
    facing: Array = np.cos(2 * np.pi * turned)
    return facing


def ball_in_hands(now: Moment) -> complex | None:
    """Return where the holder has the ball, unless it is dribbled."""
    who = now.holder
    if who == NOBODY or not (now.gathered or now.faking[who] or now.spinning[who]):
        return None
    feet, way = complex(on_screen(now.feet[who])), FORWARD[TEAM[who]] * twirl(now)[who]
    from_neck = way * 5 - 14j if now.feet[who, 2] > 0 or now.faking[who] else way * 7 + 3j
    if now.soaring[who]:
        dunk = dunk_of(now, who)
        angle = np.radians(np.interp(dunk_share(now)[who], dunk.shares, dunk.degrees))
        from_neck = DUNK_REACH * complex(way * np.cos(angle), -np.sin(angle))
    return complex(feet + (from_neck - NECK * 1j) * now.size[who])


def hands(now: Moment, doing: Doing, to_ball: Point, to_rim: Point, swing: Array) -> Point:
    """Return where the hands reach, from the neck. The first pose that applies is taken."""
    f, holding, left = doing.facing, doing.holding, doing.gestures
    apart, soaring = APART * f, now.soaring > 0
    wave, high = APART * math.sin(doing.time * 11), doing.air > 0.5
    defending = (now.possession != NOBODY) & (now.possession != TEAMS)
    hang, swat = left["hang"] > 0, left["swat"] > 0

    def toward() -> Point:
        unit: Point = to_ball / np.maximum(abs(to_ball), 1e-6)
        return unit

    def swatting() -> Point:
        angle = np.radians(-40 + 170 * left["swat"] ** 2)
        hand: Point = 16 * (f * np.cos(angle) - 1j * np.sin(angle))
        return hand

    def dunking() -> Point:
        both = [dunk_of(now, who).two_handed for who in PLAYERS.tolist()]
        hand: Point = np.where(LEADING | both, to_ball * 0.85 + apart * both, -f * 10 + 2j)
        return hand

    poses: list[tuple[Array, Callable[[], Point]]] = [
        (now.down > 0, lambda: f * 9 + apart * 2 + 1j * (wave * 2 + APART * 5)),
        (now.winding > 0, lambda: -f * 9 + apart * 2 + 1j * (2 + APART)),
        (left["push"] > 0, lambda: f * 17 + 1j * (1 - 2 * APART)),
        (hang & LEADING, lambda: to_rim - f * 5),
        (swat & LEADING, swatting),
        (swat | hang, lambda: -f * 9 + 3j),
        (left["reel"] > 0, lambda: apart * 9 + f * 3 + 1j * (wave * 5 - 3)),
        (left["cheer"] > 0, lambda: apart * 7 + 1j * (wave * 2 - 8)),
        (left["shot"] > 0, lambda: f * 6 + apart * 4 - 12j),
        (left["pass"] > 0, lambda: toward() * 13 + apart),
        ((left["swipe"] > 0) & LEADING, lambda: toward() * 16),
        (soaring & holding, dunking),
        (soaring, lambda: apart * 7 + f * 3 - 14j),
        (
            holding & (now.faking | (now.spinning > 0) | (not now.dribbling)),
            lambda: to_ball + apart * 2.6 + 1j,
        ),
        (holding & LEADING, lambda: to_ball.real + 1j * (to_ball.imag - 4).clip(-3, 8)),
        (high & defending, lambda: apart * 7 + f * 2 - 15j),
        (high, lambda: apart * 8 - 10j),
        (now.off_balance, lambda: apart * 10 + 1j * wave * 6),
        (doing.guarding, lambda: apart * 11 + 1j * (wave * 1.6 - 1 - 3 * LEADING)),
    ]
    wanted: Point = apart * 4.6 + f * swing * 5.5 + 1j * (10 - 3.5 * abs(swing).max(axis=0))
    for when, pose in reversed(poses):
        if np.count_nonzero(when):
            wanted = np.where(when, pose(), wanted)
    return wanted


def arm_stretch(now: Moment, doing: Doing) -> Array:
    """Return how much arms grow for a reach above the head, which they are too short for."""
    reaching = (doing.air > 0.5) | now.faking
    striking = (now.soaring > 0) | (doing.gestures["swat"] + doing.gestures["push"] > 0)
    stretch: Array = 1 + 0.3 * reaching + 0.3 * striking + 0.5 * (doing.gestures["hang"] > 0)
    return stretch


def feet_in_the_air(now: Moment, doing: Doing) -> Point:
    """Return how the feet leave their stance: tucked, in a dunk's style, or swinging on."""
    if not np.count_nonzero(doing.air):
        return np.zeros((2, len(PLAYERS)), complex)
    f, left = doing.facing, doing.gestures
    tucked = -f * np.array([[3.5], [0.5]]) - np.array([[3.5j], [1.5j]])
    styled = np.array([dunk_of(now, who).feet for who in PLAYERS.tolist()]).T
    swung = f * np.array([[7.0], [5.0]]) - 3j
    pose = np.where((left["hang"] > 0) | (left["reel"] > 0), swung, tucked)
    feet: Point = doing.air * np.where(now.soaring > 0, f * styled.real + 1j * styled.imag, pose)
    return feet


def lean(now: Moment, doing: Doing) -> Array:
    """Return how far ahead of the hips the neck is: back for a wind-up, forward for the blow."""
    left = doing.gestures
    winding = np.interp(dunk_share(now), (0, 0.3, 0.8, 1), (0, -2, -3.5, 4))
    forward = winding + 4 * (left["swat"] > 0) - 6 * left["reel"] - 2 * (left["hang"] > 0)
    forward += 8 * left["push"] - 7 * now.winding
    wobble = now.off_balance * (1 - doing.air) * 2.2 * np.sin(doing.time * 16)
    tilt: Array = doing.facing * forward + wobble
    return tilt
