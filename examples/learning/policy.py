"""A trained policy for `--bots`. `train.py` copies this file to lie beside its `weights.npz`.

The network does not set a stick's 17 by 17 places. It picks from short menus, which `press` turns
into the game's action; that, and deciding only on every fourth tick, make learning far quicker.
"""

from functools import cache
from pathlib import Path

import numpy as np

REPEAT = 4

# Places in Hoops' observation. The manual's page on learning has them all.
HOOP, BALL, MATE = slice(2, 4), slice(5, 7), slice(37, 39)
NEAR_RIVAL, FAR_RIVAL = slice(48, 50), slice(59, 61)
TO_HOOP, SHOT_FLIES, POSSESSION, CAN_SOAR, GATHERED = 4, 12, 14, 17, 18
RISE, HOLDING, MATE_SOARS = 32, 33, 46

# Distances, in the observation's units.
HOOPS_APART = 5.02
GUARDING = 0.16
BEHIND_ARC = 1.27
SHOOTING_RANGE = 1.6
TOP = 0.2
"""The observed upward pace below which a jump is at its top."""

PLACES = 6
"""Where to run: nowhere, to the ball, to the arc, or in the way of the ball or either opponent."""
TURNS = np.exp(2j * np.pi * np.arange(8) / 8)
"""Eight directions in which to run, as turns from the way to the hoop."""
NOTHING, JUMP, SHOOT, THROW, FAKE = MOVES = range(5)


def press_hoops(seen, choices):
    """Run to a place or in a direction; hold turbo or not; and make at most one move.

    Each way of scoring is one choice, or a learner would never find the harder ones. In attack,
    `JUMP` sprints at the rim and soars when it can. With the ball, `SHOOT` stops, rises and lets
    go at the top. A teammate who soars always gets the lob. Ways on the floor are complex numbers.
    """
    way, turbo, move = choices.T
    hoop, ball, mate, near, far = (
        seen[:, each] @ (1, 1j) for each in (HOOP, BALL, MATE, NEAR_RIVAL, FAR_RIVAL)
    )
    ahead, own_hoop = unit(hoop), hoop - HOOPS_APART
    in_the_way = [each + GUARDING * unit(own_hoop - each) for each in (ball, near, far)]
    places = [0 * ball, ball, hoop - BEHIND_ARC * ahead, *in_the_way]
    stick = np.array([*places, *np.outer(TURNS, ahead)])[way, np.arange(len(seen))]

    holds, gathered = seen[:, HOLDING] > 0, seen[:, GATHERED] > 0
    drives = (move == JUMP) & (seen[:, POSSESSION] > 0) & (seen[:, SHOT_FLIES] == 0)
    rises = (move == SHOOT) & holds & (seen[:, TO_HOOP] < SHOOTING_RANGE)
    stick = np.where(rises | (holds & gathered), 0, np.where(drives, ahead, stick))
    jump = np.where(drives, seen[:, CAN_SOAR] > 0, (move == JUMP) | rises)
    shoot = np.where(holds, gathered & (seen[:, RISE] < TOP), move == SHOOT)
    throw = (move == THROW) | (seen[:, MATE_SOARS] > 0)
    stick, aim = np.round(8 * unit(stick)), np.round(31 * unit(mate))
    buttons = jump, shoot, throw, 0 * turbo, np.where(rises, 0, turbo | drives), move == FAKE
    return np.column_stack([stick.real, stick.imag, aim.real, aim.imag, *buttons]).astype(int)


def unit(ways):
    return ways / (abs(ways) + 1e-6)


def press_pong(seen, choices):
    """Move down, stay, or move up."""
    return (choices - 1) * 0.025


MENUS = {"hoops": ([PLACES + len(TURNS), 2, len(MOVES)], press_hoops), "pong": ([3], press_pong)}


def act(game, layers, seen):
    """Take the network's favourite from each menu. `layers` is weights, biases, weights..."""
    sizes, press = MENUS[game]
    signal = seen
    for weights, biases in zip(layers[:-2:2], layers[1:-2:2], strict=True):
        signal = np.maximum(signal @ weights.T + biases, 0)
    scores = np.split(signal @ layers[-2].T + layers[-1], np.cumsum(sizes[:-1], dtype=int), axis=1)
    return press(seen, np.column_stack([each.argmax(axis=1) for each in scores]))


@cache
def saved():
    with np.load(Path(__file__).with_name("weights.npz")) as file:
        return str(file["game"]), [file[name] for name in file if name != "game"]


def policy(observations):
    return act(*saved(), observations)
