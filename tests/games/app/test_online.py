"""Online play in real windows, through a real server on loopback."""

import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from threading import Thread

import pytest
from msgspec.msgpack import encode

from ecs import Match
from games.hoops import HOOPS
from games.pong import PONG
from net import Client, Server
from net.discovery import SIGNATURE, Beacon
from systems import Position
from systems.basketball.components import Player
from tests.platforms import move_data

PATIENCE = 120
FRIEND = """
import sys, time
from pathlib import Path
from games.app.title import TitleScreen
from games.hoops import HOOPS
from net.discovery import ServerBrowser
from render.preferences import PreferenceFile
from render.window import Window

ServerBrowser.__init__.__defaults__ = ("127.0.0.1", 0)
window, said = Window(PreferenceFile(Path(sys.argv[1])), (320, 180)), None
window.push(TitleScreen(window, [HOOPS]))
print(window.native._window, flush=True)
while True:
    window.native.dispatch_events()
    window.frame(1 / 20)
    top = window.screens[-1]
    name = type(top).__name__
    detail = top.items()[top.selected].label if hasattr(top, "items") else ""
    if name == "OnlineMatch":
        detail = HOOPS.results(top.client.world).score[0].tolist()
    if (name, detail) != said:
        print(*(said := (name, detail)), flush=True)
    time.sleep(0.05)
"""
"""A second player's window, which prints each screen that it comes to."""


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
    until(desk, lambda: top(window) == "WaitingRoom" and "Ada" in lobby.client.names)

    choose(desk, "Copy the invite")
    invite = replace(server.local_address, room=lobby.client.room)
    assert window.native.get_clipboard_text() == str(invite)
    choose(desk, "Leave")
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
    until(desk, lambda: top(window) == "WaitingRoom")
    lobby = window.screens[1]
    with Client(HOOPS, replace(window.screens[2].invite.address, room=None)) as guest:
        guest.quick_match()
        until(desk, lambda: guest.room == lobby.client.room and lobby._guests(), guest)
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

    move_data(monkeypatch, tmp_path)
    monkeypatch.setattr("games.app.recordings.SHORTEST_SECONDS", 0.2)
    window.push(menu := ServersMenu(window, HOOPS))
    desk.tap("Down")
    with Server([HOOPS], hosts=["127.0.0.1"], port=0).start() as server:
        for number, game in enumerate(["pong", "hoops"]):
            beacon = Beacon(f"Ada's\x1b {game}", server.port, [game], hosted=True)
            listening = menu._browser.socket
            listening.sendto(SIGNATURE + encode((number, beacon)), listening.getsockname())
        until(desk, lambda: len(menu.items()) == 6)
        assert menu.items()[menu.selected].label == "Host a game"
        choose(desk, "Ada's hoops")
        until(desk, lambda: window.screens[1].client.stats.confirmed_ticks > 40)
        window.unwind(0)
    window.push(ReplaysMenu(window, [HOOPS]))
    entry = window.screens[-1].items()[0]
    assert entry.value.startswith("Hoops online")
    choose(desk, entry.label)
    assert window.screens[-1].playback.names == ["Player", "Bot 2", "Bot 3", "Bot 4"]


def test_two_windows_go_from_the_menu_through_the_waiting_room_to_nil_nil(window, desk, tmp_path):
    from games.app.title import TitleScreen

    def their_keys(*command):
        heard = len(told)
        desk.xdotool("windowfocus", "--sync", told[0], *command)
        until(desk, lambda: len(told) > heard)

    def they_choose(screen, label):
        until(desk, lambda: told[-1].startswith(screen))
        for _ in range(50):
            if told[-1].startswith(f"{screen} {label}"):
                return their_keys("key", "Return")
            their_keys("key", "Down")
        raise AssertionError(f"{screen} has no {label}: {told}")

    told = []
    with Server([HOOPS], hosts=["127.0.0.1"], port=0).start() as server:
        window.push(TitleScreen(window, [HOOPS]))
        choose(desk, "Play online")
        type_in(desk, "Ada")
        choose(desk, "Type an address")
        type_in(desk, str(server.local_address))
        choose(desk, "Create a private room")
        until(desk, lambda: top(window) == "WaitingRoom")
        client, match = window.screens[2].client, window.screens[3]
        choose(desk, "Copy the invite")
        choose(desk, "Winning score")
        choose(desk, "Bots")

        command = [sys.executable, "-c", FRIEND, tmp_path / "friend.json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as other:
            try:
                lines = map(str.strip, other.stdout)
                Thread(target=told.extend, args=[lines], daemon=True).start()
                until(desk, lambda: told)
                they_choose("TitleScreen", "Play online")
                desk.xdotool("type", "--delay", 2, "Grace")
                their_keys("key", "Return")
                they_choose("ServersMenu", "Type an address")
                desk.xdotool("type", "--delay", 2, window.native.get_clipboard_text())
                their_keys("key", "Return")
                they_choose("WaitingRoom", "Change sides")
                they_choose("SeatMenu", match.presenter.view.seat_label(2))
                they_choose("WaitingRoom", "Ready")
                desk.xdotool("windowfocus", "--sync", desk.id)
                until(desk, lambda: client.waiting_room.status.ready == [2])
                assert top(window) == "WaitingRoom"
                choose(desk, "Ready")
                until(desk, lambda: top(window) == "OnlineMatch")
                ours = HOOPS.results(client.world).score[0].tolist()
                until(desk, lambda: told[-1].startswith("OnlineMatch"))
            finally:
                other.kill()
        assert (ours, told[-1]) == ([0, 0], "OnlineMatch [0, 0]")
        assert client.world.per_match(HOOPS.settings)[0].winning_score[0] == 12
        assert client.waiting_room.status.bots == "hard"
        assert client.names == ["Ada", "", "Grace", ""]


def test_a_guest_with_another_game_selected_gives_the_password_and_waits(window, desk):
    from games.app.online.lobby import Lobby

    with (
        Server([PONG], hosts=["127.0.0.1"], port=0).start() as server,
        Client(PONG, server.local_address, name="Ada", votes=True) as host,
    ):
        host.create_room()
        until(desk, lambda: host.me, host)
        host.add_player("Bo")
        host.waiting_room.set_password("sesame")
        until(desk, lambda: all(host.names) and host.waiting_room.status.has_password, host)
        invite = replace(server.local_address, room=host.room)
        window.push(lobby := Lobby(window, HOOPS, invite, [HOOPS, PONG]))
        until(desk, lambda: top(window) == "TextEntry", host)
        type_in(desk, "sesame")
        until(desk, lambda: top(window) == "FullRoom", host)
        assert window.screens[-1].heading.endswith("is full: watch or wait?")
        choose(desk, "Wait")
        until(desk, lambda: top(window) == "WaitingRoom", host)
        assert (lobby.client.game, lobby.client.me.bench) == (PONG, 1)
        host.waiting_room.remove(lobby.client.me)
        until(desk, lambda: window.screens == [lobby], host)
        assert "removed you" in lobby.note()


def test_two_at_one_keyboard_change_the_game_and_both_play(window, desk, monkeypatch):
    from games.app.online.lobby import Lobby

    monkeypatch.setattr("net.server.waiting_room.COUNTDOWN", 0)
    games = [PONG, replace(HOOPS, bots=None)]
    with Server(games, hosts=["127.0.0.1"], port=0).start() as server:
        window.push(lobby := Lobby(window, PONG, server.local_address, games))
        client = lobby.client
        choose(desk, "Create a private room")
        until(desk, lambda: top(window) == "WaitingRoom")
        choose(desk, "Names")
        for row, name in [("Your name", "Ada"), ("Add a player", "Bo")]:
            choose(desk, row)
            type_in(desk, name)
        until(desk, lambda: client.names == ["Ada", "Bo"])
        desk.tap("Escape")
        choose(desk, "Game")
        choose(desk, "Hoops")
        (bo,) = client.partners
        until(desk, lambda: bo.game is client.game is games[1] and bo.seat and client.seat == 0)
        until(desk, lambda: top(window) == "WaitingRoom" and bo.people)
        choose(desk, "Ready")
        until(desk, lambda: top(window) == "OnlineMatch" and bo.confirmed_tick > 10)
        ada_from, bo_from = x_of(bo, 0), x_of(client, 1)
        desk.xdotool("keydown", "a", "keydown", "Right")
        until(desk, lambda: x_of(bo, 0) < ada_from - 30 and x_of(client, 1) > bo_from + 30)
        desk.xdotool("keyup", "a", "keyup", "Right")
    assert window.preferences.values.name == "Ada"


def test_after_a_match_come_its_result_a_vote_and_the_records(window, desk, monkeypatch, tmp_path):
    from games.app.online.lobby import Lobby

    def results(world):
        over = world.per_match(Match)[0].tick > 20
        return replace(HOOPS.results(world), over=over, winner=over * 1)

    brief = replace(HOOPS, results=results)
    monkeypatch.setattr("net.server.waiting_room.COUNTDOWN", 0)
    monkeypatch.setattr("games.app.online.match.RESULT_AFTER", 0.2)
    monkeypatch.setattr("games.app.online.waiting_room.IGNORE_INPUT_SECONDS", -1)
    move_data(monkeypatch, tmp_path)
    with Server([brief], hosts=["127.0.0.1"], port=0).start() as server:
        window.push(lobby := Lobby(window, brief, server.local_address, name="Ada"))
        choose(desk, "Create a private room")
        until(desk, lambda: top(window) == "WaitingRoom")
        choose(desk, "Character")
        desk.tap("Left", "Return")
        lobby.client.add_player("Bo")
        (bo,) = lobby.client.partners
        until(desk, lambda: bo.waiting_room and bo.waiting_room.take_seat(2) is None)
        until(desk, lambda: bo.seat == 2 and lobby.client.names[2] == "Bo")
        until(desk, lambda: window.screens[-1].items()[1].value == "Nova")
        with monkeypatch.context() as slow_motion:
            slow_motion.setattr("games.hoops.view.HoopsView.holds_result", lambda _: True)
            choose(desk, "Ready")
            until(desk, lambda: window.screens[1]._seconds_between > 0.4)
            assert top(window) == "OnlineMatch"
        until(desk, lambda: top(window) == "RematchVote")
        first = window.screens[-1]
        assert first.series == "Series 1-0"
        choose(desk, "Rematch")
        until(desk, lambda: top(window) == "RematchVote" and window.screens[-1] is not first)
        assert window.screens[-1].series == "Series 2-0"
        choose(desk, "Back to the waiting room")
        until(desk, lambda: top(window) == "WaitingRoom")
        assert window.screens[-1]._lines()[0] == "Head to head: Ada 2-0 Bo"
        choose(desk, "Records")
        assert [item.value for item in window.screens[-1].items()] == ["2-0", "0-2", ""]
        desk.tap("Escape")
        choose(desk, "Chat")
        type_in(desk, "gg")
        until(desk, lambda: lobby.client.chat)
        assert (top(window), lobby.client.chat[0].text) == ("WaitingRoom", "gg")
