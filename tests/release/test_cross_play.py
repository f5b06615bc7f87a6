"""The released client plays on today's server, and today's client on the released server."""

import pytest

TICKS = 90


@pytest.mark.parametrize(("server", "client"), [("today", "released"), ("released", "today")])
def test_coins_and_pong_are_played_across_versions(server, client, released_source, request):
    host, guest = map(request.getfixturevalue, (server, client))
    coins = released_source / "examples" / "coins.py"
    options = ["--players", 2, "--ticks", TICKS, "--lag", 60]
    with host.serve("--game", coins, "--game", "pong") as served:
        rollback, broadcast = (
            guest.json("bot", served["address"], "--game", game, *options)["players"]
            for game in (coins, "pong")
        )
    assert len(rollback) == len(broadcast) == 2
    for player in rollback + broadcast:
        assert player["confirmed_ticks"] >= TICKS
        assert player["desyncs"] == 0
    for player in rollback:
        assert player["checksums_compared"] > 0
        assert player["rollbacks"] > 0
