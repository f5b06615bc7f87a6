"""The short form of the simulation in `storm.py`."""

import pytest

from games.hoops import HOOPS
from tests.net.storm import GAMES, MISHAPS, weather_matches
from tests.net.tally import TALLY


@pytest.mark.parametrize("seed", range(2))
def test_every_client_ends_with_the_servers_state_and_needs_no_healing(seed):
    counts = weather_matches(TALLY, seed, matches=2, seconds=30, mishaps_a_second=0.8, crowd=3)
    assert counts["desyncs"] == 0
    assert counts["sealed_datagrams"] > counts["ticks"]
    for name in (*MISHAPS, "reconnects", "rollbacks", "checksums_compared"):
        assert counts[name] > 0, name


def test_hoops_weathers_a_storm():
    counts = weather_matches(HOOPS, 0, seconds=12, mishaps_a_second=0.6)
    assert counts["desyncs"] == 0
    assert counts["rollbacks"] > 50


@pytest.mark.parametrize("name", ["ledger", "shown-ledger"])
def test_orders_weather_a_storm_once_whole_and_in_order(name):
    counts = weather_matches(GAMES[name], 2, seconds=12, mishaps_a_second=1)
    assert (counts["desyncs"], counts["orders"] > 60, counts["reconnects"] > 0) == (0, True, True)


def test_a_seed_gives_the_same_storm():
    assert weather_matches(TALLY, 5, seconds=2) == weather_matches(TALLY, 5, seconds=2)
