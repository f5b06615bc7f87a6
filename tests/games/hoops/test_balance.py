"""Arcade's balance, on fewer matches than `python -m tests.games.hoops.balance` plays."""

import pytest

from games.hoops import HOOPS
from tests.games.hoops.balance import MATCH_UPS, contest

MATCHES = 50
LUCK = 0.1
"""By how much a share of so few matches may stray: about one and a half standard errors."""


@pytest.mark.parametrize("name", [name for name, each in MATCH_UPS.items() if each.wins != (0, 1)])
def test_a_match_up_ends_as_it_should(name):
    least, most = MATCH_UPS[name].wins
    assert least - LUCK <= MATCH_UPS[name].play(MATCHES).wins <= most + LUCK


@pytest.mark.parametrize("level", ["easy", "normal", "hard"])
def test_bots_use_every_move_and_no_kind_of_shot_rules(level):
    bots = HOOPS.new_bots(level)
    found = contest(bots, bots, MATCHES)
    assert max(found.points.values()) <= (0.6 + LUCK / 2) * found.points.total()
    assert found.stats["shots"] >= 3 * found.stats["steals"]
    assert min(found.stats[name] for name in ("threes", "alley_oops", "blocks", "steals")) > 10
