"""Random numbers as hashes."""

from zlib import crc32

import numpy as np
import pytest

from ecs import roll

MANY = np.arange(50_000)


def reference(seed, tick, purpose, seat, stamp):
    """The same hash in Python's exact integers, which no CPU or numpy release can change."""

    def mix(word):
        word %= 2**64
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        return word ^ word >> 31

    golden = 0x9E3779B97F4A7C15
    word = mix(mix(seed * golden + crc32(purpose.encode())) + tick * golden)
    return (mix(word + ((seat << 32) + stamp + 1) * golden) >> 40) / 2**24


@pytest.mark.parametrize(
    "arguments", [(0, 0, "", 0, 0), (7, 100, "shot", -1, 5), (2**64 - 1, 2**40, "é", 3, 2**32 - 1)]
)
def test_a_roll_is_a_fixed_hash_of_its_arguments(arguments):
    assert roll(*arguments).tolist() == [reference(*arguments)]


def test_a_draw_is_the_same_alone_and_in_a_batch():
    batch = roll(np.arange(3)[:, None], 5, "shot", np.arange(4))
    assert batch.dtype == np.float32
    assert batch.tolist() == [[roll(s, 5, "shot", n)[0] for n in range(4)] for s in range(3)]


@pytest.mark.parametrize("varied", ["seed", "tick", "seat", "stamp"])
def test_rolls_are_even_and_independent_along_each_argument(varied):
    arguments = {"seed": 1, "tick": 1, varied: MANY}
    draws = roll(purpose="shot", **arguments)
    assert 0 <= draws.min() < draws.max() < 1
    assert np.abs(np.bincount((draws * 10).astype(int)) - 5000).max() < 300
    assert abs(np.corrcoef(draws[1:], draws[:-1])[0, 1]) < 0.02
    assert abs(np.corrcoef(draws, roll(purpose="steal", **arguments))[0, 1]) < 0.02
