"""Random numbers with no state: each is a hash of when, why and for whom it is drawn.

Draws therefore have no order, and nothing about them needs saving in a snapshot.
"""

from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The increment and the two multipliers of SplitMix64, and the small numbers used with them.
# The constants are arrays because numpy takes an array operand in half the time of a scalar.
_GOLDEN = np.array(0x9E3779B97F4A7C15, np.uint64)
_FIRST = np.array(0xBF58476D1CE4E5B9, np.uint64)
_SECOND = np.array(0x94D049BB133111EB, np.uint64)
_1, _27, _30, _31, _32, _40 = (np.array(n, np.uint64) for n in (1, 27, 30, 31, 32, 40))


def _words(values: ArrayLike) -> NDArray[np.uint64]:
    # At least one axis, because numpy warns when scalars wrap around, and a hash is meant to.
    return np.array(values, ndmin=1, copy=None).astype(np.uint64, copy=False)


def _mix(word: NDArray[np.uint64]) -> NDArray[np.uint64]:
    word = (word ^ (word >> _30)) * _FIRST
    word = (word ^ (word >> _27)) * _SECOND
    return word ^ (word >> _31)


def random_words(
    seed: ArrayLike, tick: ArrayLike, purpose: str, seat: ArrayLike = 0, stamp: ArrayLike = 0
) -> NDArray[np.uint64]:
    """Return 64 random bits for each element of the arguments, broadcast together."""
    word = _mix(_words(seed) * _GOLDEN + crc32(purpose.encode()))
    word = _mix(word + _words(tick) * _GOLDEN)
    return _mix(word + ((_words(seat) << _32) + _words(stamp) + _1) * _GOLDEN)


def roll(
    seed: ArrayLike, tick: ArrayLike, purpose: str, seat: ArrayLike = 0, stamp: ArrayLike = 0
) -> NDArray[np.float32]:
    """Return a number from 0 up to, but never, 1 for each element of the broadcast arguments.

    made = roll(match.seed, match.tick, "shot", seat, inputs.stamp) < chance
    """
    top_bits = random_words(seed, tick, purpose, seat, stamp) >> _40
    return top_bits.astype(np.float32) / np.float32(1 << 24)
