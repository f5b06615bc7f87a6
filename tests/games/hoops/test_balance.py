"""Arcade's balance, on fewer matches than `python -m tests.games.hoops.balance` plays.

Every match is seeded, so each aim is held exactly.
"""

import pytest

from games.hoops import HOOPS
from tests.games.hoops.balance.contest import contest
from tests.games.hoops.balance.match_ups import MATCH_UPS

MATCHES = 50


@pytest.mark.parametrize("name", ["normal", "hard"])
def test_a_match_up_ends_as_it_should(name):
    least, most = MATCH_UPS[name].wins
    assert least <= MATCH_UPS[name].play(MATCHES).wins <= most


@pytest.mark.parametrize("level", ["easy", "normal", "hard"])
def test_bots_use_every_move_and_no_way_of_scoring_rules(level):
    bots = HOOPS.new_bots(level)
    found = contest(bots, bots, MATCHES)
    total = {name: each.sum() for name, each in found.tally.items()}
    assert max(found.ways([0, 1]).values()) <= 0.6
    assert total["shots"] >= 3 * total["steals"]
    assert min(total[name] for name in ("threes", "alley_oops", "blocks", "steals", "shoves")) > 0
