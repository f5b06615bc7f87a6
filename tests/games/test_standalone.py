import json
import os
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from games.catalog import OWN_SOURCE, installed, server_address, stand_alone
from games.cli import open_menu
from games.cli.shipping.own_files import OwnFiles
from games.cli.shipping.own_server import named_server
from games.errors import UsageError
from games.hoops import HOOPS
from games.standalone import OWN_COMMANDS, run
from net import Address
from net.stored import APPLICATION, data_folder


@pytest.fixture(autouse=True)
def _environment_is_restored(monkeypatch):
    for name in (APPLICATION, OWN_SOURCE):
        monkeypatch.setenv(name, "")


def status(game, *arguments):
    with pytest.raises(SystemExit) as ended:
        run(game, arguments)
    return ended.value.code


def test_a_game_is_the_only_one_in_its_application_and_has_its_own_folder(capsys):
    assert status(HOOPS, "sim", "--ticks", "20", "--json") == 0
    assert json.loads(capsys.readouterr().out)["matches"][0]["ticks"] == 20
    assert installed() == ["hoops"]
    assert data_folder().name == "hoops"


@pytest.mark.parametrize("command", OWN_COMMANDS)
def test_no_command_asks_which_game(capsys, command):
    assert status(HOOPS, command, "--help") == 0
    usage = capsys.readouterr().out
    assert f"hoops {command}" in usage
    assert "--game " not in usage
    assert "GAME" not in usage


@pytest.mark.parametrize(
    ("game", "arguments", "line"),
    [
        (lambda: HOOPS, ["pack"], "hoops: there is no command 'pack'; there are: play, join"),
        (lambda: HOOPS, ["admin", "rooms"], "hoops: no server is running"),
        (lambda: "hoops", [], "backcourt: run() takes an ecs.Game, not 'hoops'"),
        (lambda: replace(HOOPS, name="../up"), [], "backcourt: '../up' cannot name a program"),
        (lambda: replace(HOOPS, name="mine"), [], "backcourt: run() needs mine to be a global"),
    ],
)
def test_a_mistake_gets_one_line(capsys, game, arguments, line):
    assert status(game(), *arguments) == 1
    assert capsys.readouterr().err.startswith(line)


def test_a_games_own_server_is_checked_and_five_letters_name_a_room_on_it(capsys):
    def named(server):
        with pytest.raises(SystemExit) as ended:
            run(HOOPS, ["--version"], server=server)
        return ended.value.code

    assert (named("example.org#abc"), named(7777)) == (1, 1)
    assert capsys.readouterr().err.count("run()'s server") == 2
    assert (named(None), server_address("qk7td")) == (0, Address("qk7td"))
    assert named(f"example.org:7000#{'a' * 64}") == 0
    assert server_address('"qk7td."') == Address("example.org", 7000, "QK7TD", "a" * 64)
    assert server_address("qk7td:7777") == Address("qk7td")


@pytest.mark.parametrize(
    ("call", "server"),
    [
        ("run(GAME)", ""),
        ("run(GAME, server='example.org')", "example.org:7777"),
        ("HOME: str = 'example.org:1'; standalone.run(GAME, server=HOME)", "example.org:1"),
        ("run(GAME, server=input())", None),
        ("HOME = 'a'; HOME = 'b'; run(GAME, server=HOME)", None),
    ],
)
def test_packing_finds_the_server_that_a_game_names(tmp_path, call, server):
    (tmp_path / "game.py").write_text(f"from games.standalone import run\n{call}\n")
    own = OwnFiles(tmp_path, "game.py", [], loose=True)
    if server is None:
        with pytest.raises(UsageError, match=r"game\.py:2: to be packed"):
            named_server(own)
    else:
        assert named_server(own) == server


def test_the_window_has_the_games_title_icon_settings_and_menu(project, display, monkeypatch):
    from pyglet.window import Window as Native

    from render.window import Window

    seen = {}

    def look(window):
        (menu,) = window.screens
        seen.update(title=window.native.caption, heading=menu.heading, path=window.preferences.path)
        seen.update(items=[item.label for item in menu.items()])
        window.close()

    monkeypatch.setattr(Window, "run", look)
    monkeypatch.setattr(Native, "set_icon", lambda _, *icons: seen.update(icons=icons))
    stand_alone("gem_run", str(project))
    open_menu()
    assert (seen["title"], seen["heading"]) == ("Gem Run", "GEM RUN")
    assert seen["path"].parts[-2:] == ("gem_run", "settings.json")
    assert seen["items"][:3] == ["Play Gem Run", "Play online", "Play together"]
    assert [icon.width for icon in seen["icons"]] == [16, 32, 48, 128]


def test_the_server_that_a_player_hosts_finds_a_game_that_is_not_installed(project):
    from games.app.online.hosted_server import HostedServer

    stand_alone("gem_run", str(project))
    server = HostedServer("gem_run", "Ann's game", ["127.0.0.1"])
    try:
        deadline = time.monotonic() + 60
        while not (addresses := server.addresses()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        options = ["--players", "2", "--ticks", "30", "--json"]
        command = [sys.executable, project, "bot", str(addresses[0]), *options]
        environment = os.environ | {APPLICATION: "", OWN_SOURCE: ""}
        report = json.loads(subprocess.check_output(command, env=environment, timeout=120))
    finally:
        server.stop()
    assert [player["desyncs"] for player in report["players"]] == [0, 0]
