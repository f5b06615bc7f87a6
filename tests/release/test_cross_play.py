"""The released client plays on today's server, and today's client on the released server."""

import re
import subprocess
from dataclasses import replace

import pytest

from games.catalog import find_game
from net import Client, Server
from tests.net.frontdoor.doors import ServedDoor
from tests.net.loopback import poll_until
from tests.release.installs import MAIN, PATIENCE

TICKS = 90
GUEST = """
import sys, time
from games.cli.catalog import find_game
from net import Client

with Client(find_game(sys.argv[1]), sys.argv[2], name="Old") as client:
    def poll_until(done):
        while not done():
            assert client.status != "closed", client.reason
            client.poll()
            time.sleep(0.01)

    poll_until(lambda: client.chat and client.tick > 40)
    client.say("warm")
    poll_until(lambda: client.chat[-1].text == "go")
    goal = client.stats.confirmed_ticks + 40
    poll_until(lambda: client.stats.confirmed_ticks > goal)
    print(client.seat, client.stats.desyncs, client.stats.reconnects, client.chat[0].text)
"""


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


@pytest.mark.parametrize("name", ["coins", "pong"])
def test_the_released_client_is_moved_and_plays_in_a_waiting_room(
    name, released, released_source, tmp_path, monkeypatch
):
    monkeypatch.setattr("net.server.waiting_room.COUNTDOWN", 0)
    name = str(released_source / "examples" / "coins.py") if name == "coins" else name
    game = find_game(name)
    with (
        Server([game], hosts=["127.0.0.1"], port=0, folder=tmp_path).start() as server,
        Client(game, server.local_address, folder=tmp_path, votes=True) as host,
    ):
        host.create_room()
        poll_until(lambda: host.waiting_room, host)
        invite = replace(server.local_address, room=host.room)
        with released.start("-c", GUEST, name, invite, stdout=subprocess.PIPE) as guest:
            poll_until(lambda: host.chat, host, seconds=PATIENCE)
            host.waiting_room.take_seat(1)
            host.waiting_room.set_ready(True)
            poll_until(lambda: host.match_key[1], host)
            host.say("go")
            poll_until(lambda: guest.poll() is not None, host, seconds=PATIENCE)
            assert guest.stdout.read().startswith("0 0 0 The next match starts when")
