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
TO_HOOP, CHANCE, CAN_SOAR, GATHERED, SHOT_CLOCK, RISE, HOLDING = 4, 15, 17, 18, 21, 32, 33
COMPASS = [(0, 0), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
HOOPS_APART = (5.02, 0)
GUARDING = 0.16
JUMP, SHOOT, THROW, FAKE = range(1, 5)
RANGE, LEAST_CHANCE, LATE = 1.4, 0.1, 0.8
"""A dribbler may go up within an observed distance of the hoop: with the least chance from the
floor, or for a dunk, or once a share of the shot clock has run."""
TOP = 0.2
"""The observed upward pace below which a jump is at its top."""


def press_hoops(seen, choices):
    """Run in a direction or to a place; hold turbo or not; and press at most one button."""
    way, turbo, button = choices.T
    ball, hoop = seen[:, BALL], seen[:, HOOP]
    guarded = (ball, seen[:, NEAR_RIVAL], seen[:, FAR_RIVAL])
    in_the_way = [each + GUARDING * unit(hoop - HOOPS_APART - each) for each in guarded]
    stick = np.take(COMPASS, way, axis=0, mode="clip").astype(np.float32)
    for number, place in enumerate((ball, hoop, *in_the_way), len(COMPASS)):
        stick[way == number] = place[way == number]
    stick, aim = np.rint(8 * unit(stick)), np.rint(31 * unit(seen[:, MATE]))
    button = np.where((seen[:, HOLDING] > 0) & (button != THROW), with_ball(seen, button), button)
    jump, shoot, throw, fake = (button == each for each in (JUMP, SHOOT, THROW, FAKE))
    return np.column_stack([stick, aim, jump, shoot, throw, 0 * turbo, turbo, fake]).astype(int)


def with_ball(seen, button):
    """Make every shot a jump shot that leaves at the top, and take no hopeless one."""
    hopeful = (seen[:, CHANCE] > LEAST_CHANCE) | (seen[:, SHOT_CLOCK] > LATE)
    may_rise = (seen[:, TO_HOOP] < RANGE) & (hopeful | (seen[:, CAN_SOAR] > 0))
    dribbling = np.where((button == JUMP) | (button == SHOOT), JUMP * may_rise, button)
    return np.where(seen[:, GATHERED] > 0, SHOOT * (seen[:, RISE] < TOP), dribbling)


def unit(ways):
    return ways / (np.sqrt((ways * ways).sum(axis=1, keepdims=True)) + 1e-6)


def press_pong(seen, choices):
    """Move down, stay, or move up."""
    return (choices - 1) * 0.025


MENUS = {"hoops": ([len(COMPASS) + 5, 2, 5], press_hoops), "pong": ([3], press_pong)}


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
