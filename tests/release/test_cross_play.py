"""The released client plays on today's server, and today's client on the released server."""

import re
import subprocess

import pytest

from tests.net.frontdoor.doors import ServedDoor
from tests.release.installs import MAIN, PATIENCE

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


def test_a_front_door_tells_the_released_client_where_it_can_play(released, tmp_path):
    with ServedDoor(tmp_path, "--game", "pong", "--workers", "1", "--limit", "busy=1") as door:
        options = ["--game", "pong", "--ticks", 10]
        with released.start(*MAIN, "bot", door.address, *options, stderr=subprocess.PIPE) as run:
            told = run.communicate(timeout=PATIENCE)[1]
        port = re.search(r"front door: upgrade Backcourt, or join port (\d+) instead", told)[1]
        (player,) = released.json("bot", f"127.0.0.1:{port}", *options)["players"]
    assert player["confirmed_ticks"] >= 10
