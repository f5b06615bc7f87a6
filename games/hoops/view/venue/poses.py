"""Where the players' hands and feet want to be, and the ball when it is in their hands.

A *point* is a screen position as a complex number. Hands and feet have two rows, first the trailing
one and then the leading one, and a column for each player.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ecs import Array
from games.hoops.constants import DUNKING
from games.hoops.view.camera import on_screen
from games.hoops.view.moment import Moment
from games.hoops.view.venue.baskets import RIMS
from systems.basketball.components import FORWARD, NOBODY, TEAM

PLAYERS, TEAMS = np.arange(len(TEAM)), np.array(TEAM)
HEIGHT, NECK = 33.0, 20.6
GESTURE_SECONDS = {
    "shot": 0.55,
    "pass": 0.25,
    "swipe": 0.25,
    "hang": 0.26,
    "swat": 0.4,
    "reel": 0.55,
    "cheer": 1.7,
}
APART, LEADING = np.array([[-1.0], [1.0]]), np.array([[False], [True]])

DUNKS = (
    ((0, 0.5, 0.8, 1), (-30, 120, 160, 30)),  # A tomahawk, from behind the head.
    ((0, 0.2, 0.85, 1), (20, 70, -230, -330)),  # A windmill.
    ((0, 0.35, 0.6, 0.85, 1), (0, 80, -70, 110, 30)),  # A double pump.
)
"""Each dunk's keyframes: shares of its time, and the ball's degrees above straight ahead."""
DUNK_REACH = 14

Point = Array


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


def ball_in_hands(now: Moment) -> complex | None:
    """Return where the holder has the ball, unless it is dribbled."""
    who = now.holder
    if who == NOBODY or not (now.gathered or now.faking[who]):
        return None
    neck, way = complex(on_screen(now.feet[who])) - NECK * 1j, FORWARD[TEAM[who]]
    if now.soaring[who]:
        angle = np.radians(np.interp(dunk_share(now)[who], *DUNKS[(now.points + who) % len(DUNKS)]))
        return neck + DUNK_REACH * complex(way * np.cos(angle), -np.sin(angle))
    raised = now.feet[who, 2] > 0 or now.faking[who]
    return neck + (way * 5 - 14j if raised else way * 7 + 3j)


def hands(now: Moment, doing: Doing, neck: Point, ball_at: complex, swing: Array) -> Point:
    """Return where the hands reach, from the neck. The first pose that applies is taken."""
    f, holding, left = doing.facing, doing.holding, doing.gestures
    apart, to_ball, soaring = APART * f, ball_at - neck, now.soaring > 0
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

    poses: list[tuple[Array, Callable[[], Point]]] = [
        (hang & LEADING, lambda: RIMS[1 - TEAMS] - f * 5 - neck),
        (swat & LEADING, swatting),
        (swat | hang, lambda: -f * 9 + 3j),
        (left["reel"] > 0, lambda: apart * 9 + f * 3 + 1j * (wave * 5 - 3)),
        (left["cheer"] > 0, lambda: apart * 7 + 1j * (wave * 2 - 8)),
        (left["shot"] > 0, lambda: f * 6 + apart * 4 - 12j),
        (left["pass"] > 0, lambda: toward() * 13 + apart),
        ((left["swipe"] > 0) & LEADING, lambda: toward() * 16),
        (soaring & holding, lambda: np.where(LEADING, to_ball * 0.85, -f * 10 + 2j)),
        (soaring, lambda: apart * 7 + f * 3 - 14j),
        (holding & (now.faking | (not now.dribbling)), lambda: to_ball + apart * 2.6 + 1j),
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
    striking = (now.soaring > 0) | (doing.gestures["swat"] > 0)
    stretch: Array = 1 + 0.3 * reaching + 0.3 * striking + 0.5 * (doing.gestures["hang"] > 0)
    return stretch


def feet_in_the_air(now: Moment, doing: Doing) -> Point:
    """Return how the feet leave their stance: tucked, split for a dunk, or swinging on."""
    if not np.count_nonzero(doing.air):
        return np.zeros((2, len(PLAYERS)), complex)
    f, left = doing.facing, doing.gestures
    tucked = -f * np.array([[3.5], [0.5]]) - np.array([[3.5j], [1.5j]])
    split = f * np.array([[-9.0], [6.0]]) - np.array([[4.5j], [5.5j]])
    swung = f * np.array([[7.0], [5.0]]) - 3j
    pose = np.where((left["hang"] > 0) | (left["reel"] > 0), swung, tucked)
    feet: Point = doing.air * np.where(now.soaring > 0, split, pose)
    return feet


def lean(now: Moment, doing: Doing) -> Array:
    """Return how far ahead of the hips the neck is: back for a wind-up, forward for the blow."""
    left = doing.gestures
    winding = np.interp(dunk_share(now), (0, 0.3, 0.8, 1), (0, -2, -3.5, 4))
    forward = winding + 4 * (left["swat"] > 0) - 6 * left["reel"] - 2 * (left["hang"] > 0)
    wobble = now.off_balance * (1 - doing.air) * 2.2 * np.sin(doing.time * 16)
    tilt: Array = doing.facing * forward + wobble
    return tilt
