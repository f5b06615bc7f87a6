"""No error in one game, recording, peer or link reaches another, or ends the server's thread."""

import json
import socket
from dataclasses import replace

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect as open_websocket

from ecs import Broadcast, Results, Schedule, system
from games.hoops import HOOPS
from games.pong import PONG
from net import Client, Server
from net.hosting.archive import Archive
from net.hosting.drain import Drain
from net.log import PEER_ERROR
from net.protocol import wire
from net.replay import Replay
from tests.net.loopback import play, poll_until, without_udp
from tests.net.network import Network, Weather
from tests.net.tally import SEATS, TALLY, Controls, Walker, burn, walk

SOUND = replace(TALLY, name="sound")
ENDED = "an error in the rules of tally has ended the match"
NOT_OPENED = "an error in the rules of tally stopped the room"


@pytest.fixture
def _no_contained_errors():
    """These tests cause them on purpose."""


class UnprintableError(Exception):
    def __str__(self):
        raise ValueError

    __repr__ = __str__


def boom(*_, **__):
    raise KeyError("boom")


def unprintable(*_):
    raise UnprintableError


def in_a_query(world, *_):
    for (walker,) in world.query(Walker):
        walker.points += 1
        boom()


def leave_a_command(world, *_):
    world.commands.spawn(Walker(), match=int(world.matches.ids[0]))


def close_a_match(world, *_):
    world.matches.close(world.matches.ids[0])


def shown(world):
    return {"x": world.grid(Walker)[0].x}


class Faulty:
    """A copy of Tally for the server, whose parts run `faults[part]` first, if there is one."""

    def __init__(self, broadcast=False):
        self.faults = {}
        self.clients_game = replace(TALLY, broadcast=Broadcast(state=shown) if broadcast else None)
        self.game = replace(
            TALLY,
            scenery=self.part("scenery", TALLY.scenery),
            setup=self.part("setup", TALLY.setup),
            schedule=Schedule(walk, burn, system(writes=[Walker])(self.part("system"))),
            bots=self.part("new bots", lambda level: self.part("bots", TALLY.bots(level))),
            results=self.part("results", TALLY.results),
            broadcast=Broadcast(state=self.part("state", shown)) if broadcast else None,
        )

    def part(self, name, sound=lambda world: None):
        def run(*arguments):
            wrong = self.faults[name](*arguments) if name in self.faults else None
            return sound(*arguments) if wrong is None else wrong

        return run


def still_plays(network, player):
    before = player.stats.confirmed_ticks
    network.run(1)
    stats = player.stats
    return stats.confirmed_ticks > before + 30 and not (stats.desyncs or stats.reconnects)


def test_a_game_whose_setup_uses_commands_plays_beside_hoops(cleanup):
    def setup(world, matches):
        world.commands.spawn_batch(len(matches) * SEATS, Walker(), match=matches.repeat(SEATS))

    game = replace(TALLY, setup=setup)
    server = cleanup(Server([HOOPS, game], hosts=["127.0.0.1"], port=0).start())
    hooper, player = (cleanup(Client(each, server.local_address)) for each in (HOOPS, game))
    hooper.quick_match()
    play(hooper)
    player.quick_match()
    play(hooper, player, ticks=30)
    for client in (hooper, player):
        assert (client.status, client.stats.reconnects, client.stats.desyncs) == ("playing", 0, 0)
        assert client.stats.checksums_compared > 0


@pytest.mark.parametrize(
    ("part", "fault"),
    [
        *(("system", each) for each in (boom, unprintable, in_a_query, close_a_match)),
        *(("bots", each) for each in (boom, in_a_query, close_a_match, lambda world: "moves")),
        *(("state", each) for each in (boom, in_a_query, lambda world: {"x": 1})),
    ],
)
def test_an_error_in_a_tick_ends_that_game_alone_and_it_starts_again(tmp_path, part, fault):
    faulty = Faulty(broadcast=part == "state")
    network = Network(faulty.game, SOUND, replays=Archive(tmp_path, 10), on_failure=boom)
    player, elsewhere = network.seat(game=faulty.clients_game), network.seat(game=SOUND)
    faulty.faults[part] = fault
    assert still_plays(network, elsewhere)
    assert (player.reason, network.core.counts.rules_errors) == (ENDED, 1)
    assert list(network.core.lobby.rooms) == [elsewhere.room]
    faulty.faults.clear()
    assert still_plays(network, network.seat(game=faulty.clients_game))


@pytest.mark.parametrize(
    "fault",
    [
        boom,
        in_a_query,
        lambda world, matches: (leave_a_command(world), boom()),
        lambda world, matches: (close_a_match(world), boom()),
    ],
)
def test_an_error_in_setup_refuses_the_room_and_leaves_the_others_as_they_were(fault):
    faulty = Faulty()
    network = Network(faulty.game)
    player, newcomer = network.seat(game=TALLY), network.connect(game=TALLY)
    faulty.faults["setup"] = fault
    newcomer.create_room()
    assert still_plays(network, player)
    assert (newcomer.status, newcomer.refusal) == ("lobby", NOT_OPENED)
    faulty.faults.clear()
    newcomer.create_room()
    network.run(1)
    assert still_plays(network, newcomer)


@pytest.mark.parametrize("part", ["scenery", "new bots"])
def test_a_game_that_cannot_start_again_refuses_rooms_until_it_can(part):
    faulty = Faulty()
    network = Network(faulty.game, SOUND)
    network.seat(game=TALLY)
    elsewhere, newcomer = network.seat(game=SOUND), network.connect(game=TALLY)
    faulty.faults |= {"system": boom, part: boom}
    network.run(1)
    newcomer.quick_match()
    assert still_plays(network, elsewhere)
    assert newcomer.refusal == NOT_OPENED
    faulty.faults.clear()
    newcomer.quick_match()
    network.run(1)
    assert still_plays(network, newcomer)


def results_of_no_match(world):
    results = TALLY.results(world)
    return Results(results.score[:0], results.over[:0], results.winner[:0])


@pytest.mark.parametrize("fault", [boom, in_a_query, results_of_no_match])
def test_an_error_in_the_results_that_a_drain_asks_for_ends_that_game_alone(fault):
    faulty = Faulty()
    network = Network(faulty.game, SOUND)
    player, elsewhere = network.seat(game=TALLY), network.seat(game=SOUND)
    faulty.faults["results"] = fault
    assert not Drain(network.core, 100, network.now).advance(network.now)
    assert still_plays(network, elsewhere)
    assert player.reason == ENDED


@pytest.mark.parametrize("broken", ["name", "started", "finished"])
def test_an_error_in_recording_ends_no_match_and_later_rooms_are_recorded(
    tmp_path, monkeypatch, caplog, broken
):
    archive = Archive(tmp_path, 10)
    network = Network(replays=archive)
    player, visitor = network.seat(game=TALLY), network.connect(game=TALLY)
    with monkeypatch.context() as patch:
        patch.setattr(archive, broken, boom)
        visitor.create_room()
        network.run(0.5)
        visitor.leave()
        network.run(0.5)
    assert network.core.counts.recording_errors == 1
    assert "recording_failed" in caplog.text
    assert player.status == "playing"
    visitor.create_room()
    network.run(1)
    assert still_plays(network, visitor)
    network.core.close("done", network.now)
    (path,) = tmp_path.glob(f"*-{visitor.room}.*")
    assert Replay(path).verify(TALLY).verified


@pytest.mark.parametrize(
    ("owner", "method"),
    [
        ("relay", "receive"),
        ("peer", "send_latest"),
        ("link", "send"),
        ("peer", "roster_changed"),
        ("peer", "chat"),
    ],
)
def test_an_error_in_serving_one_peer_drops_it_alone(network, caplog, owner, method):
    victim, player = network.seat(Weather(udp=False)), network.seat()
    peer, link = victim.end.receiver, victim.end.server_end
    owners = {"peer": peer, "relay": peer._relay, "link": link}
    setattr(owners[owner], method, boom)
    player.say("hello")
    player.feed(Controls(press=1))
    network.connect().join(player.room)
    assert still_plays(network, player)
    assert (link.closed, player.away, player.chat[-1].text) == (True, [victim.seat], "hello")
    assert network.truth(player, "presses") == 1
    assert method == "send" or victim.reason == PEER_ERROR
    assert "peer_error address=simulated error=\"KeyError: 'boom'\"" in caplog.text
    assert network.core.counts.rules_errors == 0


def test_a_peer_whose_state_cannot_be_sent_is_dropped_alone(network, monkeypatch):
    player = network.seat()
    monkeypatch.setattr("net.rollback.server.encode_state", boom)
    newcomer = network.stranger().greet().say(wire.Join(player.room))
    assert still_plays(network, player)
    assert newcomer.last(wire.Bye) == wire.Bye(PEER_ERROR, retry=False)


@pytest.mark.parametrize("udp", [True, False])
@pytest.mark.parametrize("method", ["parse", "output"])
def test_an_error_in_one_connection_costs_only_that_client_a_reconnect(serve, connect, method, udp):
    server = serve()
    (victim := without_udp(connect(server.local_address), not udp)).quick_match()
    play(victim)
    (connection,) = server._web[0].connections
    (player := connect(server.local_address)).quick_match()
    play(victim, player)
    setattr(connection._web, method, boom)
    victim.say("hello")
    poll_until(lambda: victim.stats.reconnects and victim.status == "playing", victim, player)
    play(victim, player)
    assert (victim.seat, player.stats.reconnects) == (0, 0)
    assert server._core.counts.peer_errors > 0


def test_an_error_in_accepting_a_caller_leaves_the_server_serving(serve, connect, monkeypatch):
    server = serve()
    (player := connect(server.local_address)).quick_match()
    play(player)
    monkeypatch.setattr("net.transport.web_listener.set_options", boom)
    with socket.create_connection(("127.0.0.1", server.port), 10) as tcp:
        assert tcp.recv(1) == b""
    caller = connect(server.local_address)
    poll_until(lambda: server._core.counts.peer_errors > 1, caller, player)
    play(player)
    assert player.stats.reconnects == 0


def test_a_browser_is_told_of_an_error_in_seating_it(cleanup, monkeypatch):
    server = cleanup(Server([PONG], hosts=["127.0.0.1"], port=0).start())
    url = f"ws://127.0.0.1:{server.port}/pong"
    with monkeypatch.context() as patch:
        patch.setattr("net.server.peers.json_peer.parse_qsl", boom)
        page = cleanup(open_websocket(url, proxy=None))
        assert json.loads(page.recv(10))["payload"]["message"] == PEER_ERROR
        with pytest.raises(ConnectionClosed):
            page.recv(10)
    assert json.loads(cleanup(open_websocket(url, proxy=None)).recv(10))["action"] == "game:init"
