"""Players' windows in different homes, behind real NAT and a real miniupnpd."""

import textwrap
from dataclasses import replace

import pytest
from websockets.sync.client import connect

from games.catalog import OWN_SERVER, OWN_SOURCE
from games.pong import PONG
from net import Address, Client, Server
from tests.net.loopback import settled
from tests.net.portmap.homes import INTERNET, Machine, wait_for


class Player:
    """A window on a machine, at *Play online*."""

    def __init__(self, machine, settings):
        from games.app.online.servers import ServersMenu
        from render.preferences import PreferenceFile
        from render.window import Window

        self.machine, self.window = machine, Window(PreferenceFile(settings), (320, 180))
        with machine:
            self.window.push(ServersMenu(self.window, PONG))

    @property
    def top(self):
        return self.window.screens[-1]

    @property
    def client(self):
        return self.window.screens[1].client

    def shows(self, screen):
        return type(self.top).__name__ == screen

    def step(self):
        with self.machine:
            for screen in list(self.window.screens):
                if screen in self.window.screens:
                    screen.update(0.01)

    def choose(self, label):
        with self.machine:
            next(item for item in self.top.items() if item.label == label).choose()

    def copy(self, label="Copy the invite"):
        self.choose(label)
        return self.window.native.get_clipboard_text()

    def paste(self, text, label="Type an address"):
        self.choose(label)
        with self.machine:
            self.window.on_text(" ".join(text.split()))
            self.top.on_key("RETURN")

    def leave(self):
        with self.machine:
            self.window.unwind(0)


class Players(list):
    def until(self, condition):
        wait_for(condition, lambda: [each.step() for each in self], 120)

    def host(self, host):
        host.choose("Host a game")
        self.until(lambda: host.shows("WaitingRoom"))

    def open(self, host):
        host.choose("Open to the internet")
        self.until(lambda: "Asking" not in host.top.note())
        return host.top.note()

    def fails(self, guest):
        self.until(lambda: guest.client.status == "closed")
        return guest.top.note()

    def play(self, *players):
        self.until(lambda: all(each.shows("WaitingRoom") for each in players))
        for each in players:
            each.choose("Ready")
        self.until(lambda: all(each.shows("OnlineMatch") for each in players))
        goal = players[0].client.confirmed_tick + 10
        self.until(lambda: all(each.client.confirmed_tick > goal for each in players))
        self.until(lambda: all(each.client.stats.transport == "udp" for each in players))


@pytest.fixture
def players():
    return Players()


@pytest.fixture
def sit(display, cleanup, players, tmp_path):
    def sit(machine):
        players.append(player := Player(machine, tmp_path / f"{len(players)}.json"))
        cleanup.callback(player.window.close)
        return player

    return sit


def test_friends_in_two_homes_play_and_strangers_stay_out(new_home, sit, players, tmp_path):
    home, theirs = new_home(), new_home()
    host, guest, sister = sit(home.computer()), sit(theirs.computer(30)), home.computer(21)
    home.start_miniupnpd(pcp=False)
    players.host(host)

    guest.paste(early := host.copy())
    assert "open the game to the internet" in players.fails(guest)
    assert home.mappings() == []
    assert "192.168.1.20" not in (tmp_path / "2.log").read_text()  # The router was asked nothing.
    guest.choose("Change the address")
    assert guest.top.text == early
    guest.window.pop()

    assert players.open(host).startswith(f"Open to the internet, at {home.public}:7777.")
    assert home.mappings() == [7777, 7777]
    invite = host.copy()
    assert len(invite) < 100
    host.choose("Back")

    with theirs.computer(40):
        for address, reason in [
            (f"{home.public}/{host.client.room}", "needs its invite"),
            (replace(Address.parse(invite), key=b"guessing"), "needs a newer invite"),
        ]:
            assert reason in settled(Client(PONG, address, folder=tmp_path)).reason
        with connect(f"ws://{home.public}:7777/pong", proxy=None) as browser:
            assert "needs its invite" in browser.recv(60)
    with sister, Client(PONG, "192.168.1.20", folder=tmp_path) as neighbour:
        assert settled(neighbour).status == "lobby"

    with theirs.computer(20):  # In the guest's home, another server has the host's local address.
        lookalike = Server([PONG], folder=tmp_path / "lookalike").start()
    with lookalike:
        guest.paste("Come and play: " + textwrap.fill(invite, 40) + ".")
        players.play(host, guest)
        assert lookalike.guests == 0
    host.leave()
    wait_for(lambda: not home.mappings())


def test_a_router_that_refuses_is_opened_by_hand_and_the_guest_retries(new_home, sit, players):
    home = new_home()
    host, guest = sit(home.computer()), sit(new_home().computer())
    home.start_miniupnpd(pcp=False, allows=False)
    players.host(host)
    assert players.open(host) == (
        "Your router refuses to open port 7777. "
        "Allow UPnP in it, or forward UDP and TCP port 7777 to 192.168.1.20."
    )
    guest.paste(host.copy())
    assert "router or firewall keeps you out" in players.fails(guest)
    home.run("nft add rule inet filter prerouting th dport 7777 dnat ip to 192.168.1.20")
    home.run("nft insert rule inet filter forward ct status dnat accept")
    guest.choose("Try again")
    players.until(lambda: guest.shows("WaitingRoom"))
    assert guest.client.room == host.client.room


def test_friends_with_only_ipv6_play_through_a_pinhole(new_home, sit, players):
    home, theirs = new_home(), new_home()
    host, guest = (sit(each.computer(ipv4=False, ipv6=True)) for each in (home, theirs))
    without = sit(theirs.computer(30))
    home.start_miniupnpd()
    players.host(host)
    assert "only for friends who have IPv6" in players.open(host)
    assert home.mappings() == [7777, 7777]
    guest.paste(invite := host.copy())
    without.paste(invite)
    assert "IPv6, which your network lacks" in players.fails(without)
    host.choose("Back")
    players.play(host, guest)
    host.leave()
    wait_for(lambda: not home.mappings())


def test_behind_two_layers_of_nat_a_games_own_server_takes_five_letters(
    new_home, internet, cleanup, sit, players, monkeypatch, tmp_path
):
    with Machine(cleanup).plug("eth0", internet, f"{INTERNET}.99/24"):
        server = cleanup.enter_context(Server([PONG], folder=tmp_path).start())
    monkeypatch.setenv(OWN_SOURCE, "games.pong:PONG")
    monkeypatch.setenv(OWN_SERVER, f"{INTERNET}.99#{server.fingerprint}")
    monkeypatch.setattr("net.server.waiting_room.COUNTDOWN", 0)
    host, guest = (sit(new_home(shared=True).computer()) for _ in range(2))
    players.host(host)
    code = host.copy("Copy the code")
    assert code == host.client.room
    guest.paste(f"{code.lower()}.", "Join by code")
    players.play(host, guest)
