"""Online play in real windows, through a real server on loopback."""

import subprocess
import sys
import time
from dataclasses import replace
from functools import partial

import pytest
from msgspec.msgpack import encode

from games.hoops import HOOPS
from net import Client, Server
from net.discovery import SIGNATURE, Beacon
from systems import Position
from systems.basketball.components import Player

PATIENCE = 60


@pytest.fixture
def server():
    still_bots = replace(HOOPS, bots=None)
    with Server([still_bots], hosts=["127.0.0.1"], port=0, password="sesame").start() as running:
        yield running


def until(desk, condition, *others):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"still waiting, on {desk.window.screens}"
        for client in others:
            client.poll()
        desk.wait()
        time.sleep(0.005)


def top(window):
    return type(window.screens[-1]).__name__


def choose(desk, label):
    menu = desk.window.screens[-1]
    menu.selected = next(n for n, item in enumerate(menu.items()) if item.label.startswith(label))
    desk.tap("Return")


def type_in(desk, text):
    desk.xdotool("type", "--delay", 2, text)
    desk.tap("Return")


def enter(window, desk, server):
    from games.app.online.lobby import Lobby

    lobby = Lobby(window, HOOPS, server.local_address, name="Ada", password="sesame")
    window.push(lobby)
    lobby.client.quick_match()
    until(desk, lambda: top(window) == "OnlineMatch" and lobby.client.stats.confirmed_ticks > 10)
    return lobby


def x_of(client, who):
    return float(client.world.grid(Player, Position)[1].xyz[0, who, 0])


def test_from_the_menu_to_a_private_room_and_back(window, desk, server):
    from games.app.online.servers import ServersMenu

    window.push(ServersMenu(window, HOOPS))
    choose(desk, "Name")
    desk.xdotool("type", "--delay", 2, "Adam")
    desk.tap("BackSpace", "Return")
    choose(desk, "Type an address")
    type_in(desk, "no such:thing")
    assert "not an address" in window.screens[-1].problem
    desk.tap("Escape")
    choose(desk, "Type an address")
    type_in(desk, str(server.local_address))
    lobby = window.screens[-1]
    until(desk, lambda: "password" in lobby.note())
    choose(desk, "Type the password")
    type_in(desk, "sesame")
    choose(desk, "Create a private room")
    until(desk, lambda: top(window) == "OnlineMatch" and "Ada" in window.screens[-1].names)

    desk.tap("Escape")
    choose(desk, "Copy the invite")
    invite = replace(server.local_address, room=lobby.client.room)
    assert window.native.get_clipboard_text() == str(invite)
    choose(desk, "Leave match")
    until(desk, lambda: lobby.client.status == "lobby")
    assert window.screens[-1] is lobby
    assert window.preferences.values.servers == [server.local_address.endpoint]


def test_two_windows_play_and_chat_in_one_room(window, desk, server):
    client = enter(window, desk, server).client
    command = [sys.executable, "-c", "from games.cli import main; main()", "join"]
    options = ["--name", "Grace", "--password", "sesame"]
    with subprocess.Popen([*command, str(server.local_address), *options]) as other:
        try:
            until(desk, lambda: "Grace" in client.names)
            seat = client.names.index("Grace")
            start = x_of(client, seat)
            search = ["xdotool", "search", "--name", "^Backcourt$"]
            (theirs,) = set(subprocess.check_output(search, text=True).split()) - {desk.id}
            desk.xdotool("windowfocus", "--sync", theirs, "keydown", "a")
            until(desk, lambda: x_of(client, seat) < start - 30)
            desk.xdotool("keyup", "a", "key", "Return")
            desk.xdotool("type", "[b]wasd[/b] {x}")
            desk.xdotool("key", "Return")
            until(desk, lambda: client.chat)
        finally:
            other.terminate()
    assert [(line.name, line.text) for line in client.chat] == [("Grace", "[b]wasd[/b] {x}")]
    assert client.stats.checksums_compared > 0 == client.stats.desyncs


def test_ones_own_move_shows_on_the_next_tick_and_typing_moves_nobody(window, desk, server):
    client = enter(window, desk, server).client
    start = x_of(client, client.seat)
    desk.tap("Return")
    desk.xdotool("keydown", "d")
    typed_at = client.tick
    until(desk, lambda: client.tick > typed_at + 3)
    assert x_of(client, client.seat) == start
    desk.xdotool("key", "Escape")
    pressed_at = client.tick
    until(desk, lambda: client.tick > pressed_at)
    desk.xdotool("keyup", "d")
    assert x_of(client, client.seat) > start


def test_a_spectator_picks_a_room_from_the_list(window, desk, server):
    from games.app.online.lobby import Lobby

    with Client(HOOPS, server.local_address, name="Grace", password="sesame") as player:
        player.quick_match()
        until(desk, lambda: player.status == "playing", player)
        lobby = Lobby(window, HOOPS, server.local_address, password="sesame")
        window.push(lobby)
        lobby.browse(spectate=True)
        until(desk, lambda: lobby.client.rooms, player)
        choose(desk, player.room)
        until(desk, lambda: player.spectators and top(window) == "OnlineMatch", player)
        assert window.screens[-1].presenter.players == {}


def test_a_server_that_stops_sends_its_players_back_to_the_menu(window, desk, server):
    lobby = enter(window, desk, server)
    server.stop()
    until(desk, lambda: window.screens == [lobby])
    assert "stopped" in lobby.note()


def test_a_host_is_asked_before_their_guests_are_dropped(window, desk, monkeypatch):
    from games.app.online import servers

    on_loopback = partial(servers.HostedServer, hosts=["127.0.0.1"])
    monkeypatch.setattr(servers, "HostedServer", on_loopback)
    window.push(servers.ServersMenu(window, HOOPS))
    choose(desk, "Host a game")
    until(desk, lambda: top(window) == "OnlineMatch")
    lobby = window.screens[1]
    with Client(HOOPS, window.screens[-1]._invite, name="Guest") as guest:
        until(desk, lambda: guest.status == "playing" and lobby._guests(), guest)
        window.on_close()
        assert window.screens[-1].heading == "Quit?"
        window.unwind(2)
        desk.tap("Escape")
        assert "One other player" in window.screens[-1].note()
        desk.tap("Escape", "Escape", "Down", "Return")
        until(desk, lambda: guest.status == "closed", guest)
    assert "stopped" in guest.reason


def test_a_game_on_the_local_network_is_joined_and_then_among_the_replays(
    window, desk, monkeypatch, tmp_path
):
    from games.app.online.servers import ServersMenu
    from games.app.replays.recent import ReplaysMenu

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr("games.app.recordings.SHORTEST_SECONDS", 0.2)
    window.push(menu := ServersMenu(window, HOOPS))
    desk.tap("Down")
    with Server([HOOPS], hosts=["127.0.0.1"], port=0).start() as server:
        for number, game in enumerate(["pong", "hoops"]):
            beacon = Beacon(f"Ada's\x1b {game}", server.port, [game], hosted=True)
            listening = menu._browser.socket
            listening.sendto(SIGNATURE + encode((number, beacon)), listening.getsockname())
        until(desk, lambda: len(menu.items()) == 5)
        assert menu.items()[menu.selected].label == "Host a game"
        choose(desk, "Ada's hoops")
        until(desk, lambda: window.screens[1].client.stats.confirmed_ticks > 40)
        window.unwind(0)
    window.push(ReplaysMenu(window, [HOOPS]))
    choose(desk, "Hoops online")
    assert window.screens[-1].playback.names == ["Player", "Bot 2", "Bot 3", "Bot 4"]
