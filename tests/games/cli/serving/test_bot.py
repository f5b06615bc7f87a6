import json

import pytest

from games.cli import main
from games.cli.serving import bot
from games.hoops import HOOPS
from net import Impairment, Server
from tests.net import tally
from tests.net.firewall import Firewall
from tests.net.loopback import poll_until
from tests.platforms import move_data


@pytest.fixture
def server(tmp_path, monkeypatch):
    move_data(monkeypatch, tmp_path)
    with Server(
        [HOOPS, tally.TALLY], hosts=["127.0.0.1"], port=0, password="pw"
    ).start() as running:
        yield running


def players(capsys, address, options):
    assert main(["bot", str(address), "--password", "pw", "--json", *options]) == 0
    return json.loads(capsys.readouterr().out)["players"]


def test_four_bots_play_hoops_together_through_lag_and_loss(server, capsys):
    options = "--game hoops --players 4 --ticks 150 --lag 150 --jitter 20 --loss 0.05"
    reports = players(capsys, server.local_address, options.split())
    assert [report["room"] for report in reports] == [reports[0]["room"]] * 4
    for report in reports:
        assert report["confirmed_ticks"] >= 150
        assert report["checksums_compared"] >= 14
        assert report["rollbacks"] > 0
        assert (report["desyncs"], report["transport"]) == (0, "udp")
        assert isinstance(report["late_inputs"], int)


def test_with_udp_blocked_bots_play_a_game_file_over_websocket_and_fill_rooms(server, capsys):
    with Firewall(server.local_address, udp=False) as firewall:
        options = ["--game", tally.__file__, "--players", "5", "--ticks", "60"]
        reports = players(capsys, firewall.address, options)
    assert {(report["transport"], report["desyncs"]) for report in reports} == {("websocket", 0)}
    first, second = reports[0]["room"], reports[3]["room"]
    assert [report["room"] for report in reports] == [first] * 3 + [second] * 2
    assert first != second


def test_a_bot_keeps_its_room_open_until_the_rest_of_its_party_has_played(server, monkeypatch):
    monkeypatch.setattr(bot, "_shared", shared := bot.SharedProgress(2), raising=False)
    run = bot.BotRun(server.local_address, "hoops", (), 2, 1, "pw", Impairment())
    first = bot._Player(run, HOOPS, 0)
    with first.client:
        poll_until(lambda: not first.turn() or shared.ticks[0] > 1)
        assert first.client.status == "playing"
        second = bot._Player(run, HOOPS, 1)
        with second.client:
            poll_until(lambda: not second.turn(), first.client)
        assert not first.turn()


@pytest.mark.parametrize(
    ("ending", "options", "cause"),
    [
        ("", ["--players", "2"], "this server needs a password"),
        ("/AAAAA", ["--password", "pw"], "there is no room AAAAA"),
        ("#12", [], "64 hexadecimal digits"),
        ("", ["--loss", "5"], "loss must be a fraction"),
        ("", ["--lag", "nan"], "lag must be from 0 to 2000 ms"),
        ("", ["--players", "999"], "at most 256"),
    ],
)
def test_a_mistake_gets_one_line(server, capfd, ending, options, cause):
    assert main(["bot", server.local_address.endpoint + ending, "--ticks", "5", *options]) == 1
    out, error = capfd.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert cause in error
