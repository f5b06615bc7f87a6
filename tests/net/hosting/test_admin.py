import json
import os
import shutil
from pathlib import Path

import pytest
from websockets.sync.client import connect as browse

from games.cli import main
from games.pong import PONG
from net import NetError
from net.hosting.admin import running
from tests.net.hosting.served import fetch
from tests.net.loopback import play, poll_until, settled


@pytest.fixture
def admin(capsys):
    def run(*arguments, status=0):
        assert main(["admin", *arguments]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def seated(connect, hosted, name):
    (client := connect(hosted.server.local_address, name=name)).quick_match()
    play(client, ticks=1)
    return client


def test_rooms_lists_names_as_text_and_no_token(host, connect, admin):
    player = seated(connect, host(), "[bold]Ada")
    assert {player.room, "[bold]Ada", "127.0.0.1"} <= set(admin("rooms").split())
    listing = admin("rooms", "--json")
    assert json.loads(listing)["rooms"][0]["guests"][0]["seat"] == 0
    assert player._router.session.token not in listing


def test_a_kicked_player_is_told_loses_the_seat_and_may_come_back(host, connect, admin):
    hosted = host()
    first, second = seated(connect, hosted, "Ada"), seated(connect, hosted, "Ada")
    assert "2 players are named 'Ada'; give a number: 1, 2" in admin("kick", "Ada", status=1)
    assert "there is no player 'Bob'" in admin("kick", "Bob", status=1)
    assert "Removed player 1, Ada" in admin("kick", "1")
    poll_until(lambda: first.status == "closed" and second.names[0] == "", first, second)
    assert first.reason == "the host has removed you from the server"
    assert seated(connect, hosted, "Ada").seat == 0


def test_a_ban_outlasts_a_restart_until_it_is_lifted(host, connect, admin):
    hosted = host()
    player = seated(connect, hosted, "Eve")
    assert "Banned 127.0.0.1/32" in admin("ban", "Eve")
    poll_until(lambda: player.status == "closed", player)
    hosted.server.stop()
    hosted = host()
    assert "banned" in player.reason
    assert "banned" in settled(connect(hosted.server.local_address)).reason
    assert admin("bans") == "127.0.0.1/32\n"
    assert "is not banned" in admin("unban", "192.0.2.1", status=1)
    admin("unban", "127.0.0.1")
    assert settled(connect(hosted.server.local_address)).status == "lobby"


def test_a_browser_is_listed_and_banned_like_anyone(host, admin):
    address = f"ws://127.0.0.1:{host(PONG).server.port}/pong?name=Eve"
    with browse(address, proxy=None) as page:
        page.recv(20)
        assert "Eve" in admin("rooms")
        admin("ban", "127.0.0.0/8")
        assert "banned" in list(page)[-1]
    with browse(address, proxy=None) as page:
        assert "banned" in page.recv(20)


def test_the_bans_of_version_1_still_read_and_damaged_ones_stop_the_start(host, admin, data_folder):
    data_folder.mkdir()
    shutil.copy(Path(__file__).with_name("samples") / "bans-1.json", data_folder / "bans.json")
    host()
    assert admin("bans").split() == ["192.0.2.7/32", "2001:db8::/64"]
    for damaged in ("{", '{"version": 1, "banned": ["nobody"]}'):
        (data_folder / "bans.json").write_text(damaged)
        with pytest.raises(NetError, match="mend or delete it"):
            host()


def test_the_channel_needs_a_secret_that_only_the_servers_user_can_read(host, data_folder):
    hosted = host()
    (key,), (file,) = running(data_folder), (data_folder / "running").iterdir()
    assert os.name != "posix" or file.stat().st_mode & 0o077 == 0
    assert fetch(key.control_port, "/rooms/", "POST")[0] == 403
    assert fetch(key.control_port, "/rooms/", "POST", Authorization="Bearer é")[0] == 403
    assert fetch(hosted.metrics_port, "/rooms/", "POST")[0] == 405
    assert fetch(hosted.metrics_port, "/rooms/")[0] == 404
    hosted.server.stop()
    assert not file.exists()


def test_admin_says_when_there_is_no_server_or_several(host, admin):
    assert "no server is running" in admin("rooms", status=1)
    first, _ = host(), host()
    assert "choose one with --port" in admin("rooms", status=1)
    assert admin("rooms", "--port", str(first.server.port)) == "Nobody is connected.\n"
