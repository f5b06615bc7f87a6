"""Random programs give the same bytes and the same errors, compiled and interpreted."""

from collections import Counter

from tests.ecs.rules.programs import compare


def test_compiled_and_interpreted_programs_agree(tmp_path):
    endings = sum((compare(seed, tmp_path) for seed in (0, 7)), Counter())
    assert endings["finished"] > endings.total() / 4
    assert endings.keys() >= {"OverflowError", "ZeroDivisionError", "IndexError", "ValueError"}
