"""Random programs give the same results and errors compiled, interpreted and as plain Python."""

from collections import Counter

from tests.ecs.rules import language, three_ways
from tests.ecs.rules.programs import compare


def test_compiled_and_interpreted_programs_agree(tmp_path):
    endings = sum((compare(seed, tmp_path) for seed in (0, 7)), Counter())
    assert endings["finished"] > endings.total() / 4
    assert endings.keys() >= {"OverflowError", "ZeroDivisionError", "IndexError", "ValueError"}


def test_programs_give_what_plain_python_gives(tmp_path):
    refused, endings = three_ways.compare_seed(0, tmp_path)
    assert refused < language.PROGRAMS / 4
    assert endings["finished"] > endings.total() / 3
    assert len(endings) > 2
