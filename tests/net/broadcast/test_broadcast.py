"""State broadcast, with a game that was written for rollback."""

import json
from dataclasses import replace
from http.client import HTTPConnection

import numpy as np
import pytest
from websockets.sync.client import connect

from ecs import Broadcast, Match
from net import Client, NetError, Server
from net.broadcast.messages import StateCodec
from net.errors import WireError
from net.protocol import wire
from net.protocol.control_queue import ControlQueue
from net.protocol.controls import InputLayout
from tests.net.loopback import play, poll_until
from tests.net.network import Network, Weather
from tests.net.tally import RATE, TALLY, Controls, Walker


def state(world):
    (walker,), (match,) = world.grid(Walker), world.per_match(Match)
    return {"walkers": {"x": walker.x, "turned": walker.turned}, "the seed": match.seed}


SHOWN = replace(TALLY, broadcast=Broadcast(state=state))
LAYOUT = InputLayout(SHOWN)


@pytest.fixture
def network():
    return Network(SHOWN)


def test_moves_are_merged_by_mode_and_limited_once():
    moves = ControlQueue(LAYOUT)
    for controls in [(1, 0, 100), (2, 0, 100), (3, 0, -100), (4, 1, -75)]:
        moves.put(controls)
    assert moves.take() == LAYOUT.pack(Controls(steer=4, press=1, turn=25))
    assert moves.take() == LAYOUT.pack(Controls(steer=4))
    for _ in range(3):
        moves.add(LAYOUT.pack(Controls(turn=-50)))
    assert moves.take() == LAYOUT.pack(Controls(turn=-100))


@pytest.mark.parametrize("fps", [30, 240])
def test_no_move_is_lost_and_at_most_one_is_sent_a_tick(network, fps):
    player = network.seat(Weather(loss=0.2, jitter=0.02), fps=fps)
    fed, sent, send = [], [], player.session.send_latest
    player.session.send_latest = lambda message: (sent.append(message), send(message))
    player.each_frame = lambda: (fed.append(0.25), player.feed(Controls(turn=0.25)))
    network.run(3)
    player.each_frame = lambda: None
    network.run(2)
    assert player.world.grid(Walker)[0].turned[0, player.seat] == sum(fed)
    moves = [each for each in sent if type(wire.decode(wire.FROM_CLIENT, each)) is wire.Move]
    assert 3 * min(fps, RATE) * 0.9 < len(moves) <= 3.5 * RATE


def test_drawing_moves_evenly_through_jitter_and_loss(network):
    player = network.seat(Weather(jitter=0.015, loss=0.05, duplication=0.1), fps=144)
    network.run(3)
    ticks, drawn = [player.tick - 1, player.tick], []
    player.on_tick = lambda world, tick, final: ticks.append(tick)
    player.each_frame = lambda: drawn.append(np.interp(player.fraction, (0, 1), ticks[-2:]))
    network.run(10)
    steps = np.diff(drawn[10:]) * 144 / RATE
    assert ticks == sorted(set(ticks))
    assert 0 <= steps.min() <= steps.max() < 1.5
    assert (steps < 0.7).mean() < 0.03
    assert -8 < player.lead < 0
    assert player.stats.round_trip == pytest.approx(0.1, abs=0.05)


def test_a_client_catches_up_after_a_stall_and_keeps_its_seat_through_a_reconnect(network):
    network.seat()
    player = network.seat()
    player.stall(3)
    network.run(3.3)
    assert -10 < player.lead < 0
    player.lose_session()
    network.run(2)
    assert (player.status, player.seat, player.stats.reconnects) == ("playing", 1, 1)


def test_spectators_chat_and_changing_rooms_work_as_with_rollback(network):
    player = network.seat(name="Ada")
    watcher = network.seat(room=player.room, spectate=True)
    player.say("hello")
    player.feed(Controls(turn=5))
    network.run(1)
    assert (watcher.seat, watcher.chat[-1].text) == (None, "hello")
    assert watcher.world.grid(Walker)[0].turned[0, 0] == 5
    watcher.create_room()
    network.run(1)
    assert watcher.tick < player.tick
    assert watcher.world.grid(Walker)[0].turned[0, 0] == 0


@pytest.mark.parametrize(
    "message",
    [
        wire.Move(1, b"\0"),
        wire.Move(1, b"\x05" + bytes(5)),
        wire.Move(1, bytes(2) + np.float32("nan").tobytes()),
        wire.Inputs(0, 1, 0, 1, bytes(6)),
        wire.Heal(),
    ],
)
def test_a_bad_move_or_a_rollback_message_drops_its_sender(network, message):
    stranger = network.stranger().greet().say(wire.Quick())
    assert not stranger.closed
    assert stranger.say(message).closed


@pytest.mark.parametrize(
    "payload",
    [None, {}, {"walkers": {"x": [0], "turned": [0]}}, {"walkers": {"x": "far", "turned": {}}}],
)
def test_a_malformed_state_is_a_wire_error(payload):
    world = SHOWN.new_world()
    SHOWN.open(world, 1)
    with pytest.raises(WireError, match="malformed state"):
        StateCodec(SHOWN).decode(world, json.dumps({"action": "", "payload": payload}).encode())


def test_a_state_too_big_for_a_datagram_still_arrives(cleanup):
    def large(world):
        return {f"copy {number}": state(world) for number in range(30)}

    game = replace(TALLY, broadcast=Broadcast(state=large))
    server = cleanup(Server([game], hosts=["127.0.0.1"], port=0).start())
    client = cleanup(Client(game, server.local_address))
    client.quick_match()
    play(client)
    assert (client.stats.transport, client.stats.reconnects) == ("udp", 0)


def test_any_game_gets_the_json_protocol_and_shares_a_private_room(cleanup):
    server = cleanup(Server([SHOWN], hosts=["127.0.0.1"], port=0).start())
    client = cleanup(Client(SHOWN, server.local_address))
    client.create_room()
    play(client, ticks=1)
    url = f"ws://127.0.0.1:{server.port}/tally?room={client.room}"
    socket = cleanup(connect(url, proxy=None, max_queue=None))
    session = json.loads(socket.recv(10))["payload"]["sessionId"]
    controls = {"steer": 0, "press": 0, "turn": 7}
    socket.send(json.dumps({"sessionId": session, "action": "player:move", "payload": controls}))
    poll_until(lambda: client.world.grid(Walker)[0].turned[0, 1] == 7, client)
    assert list(json.loads(socket.recv(10))["payload"]) == ["walkers", "the seed"]


def test_a_page_is_served_and_nothing_else(cleanup, tmp_path):
    folder = tmp_path / "page"
    folder.mkdir()
    game = replace(TALLY, broadcast=Broadcast(state=state, page=folder))
    with pytest.raises(NetError, match=r"no index\.html"):
        Server([game], hosts=["127.0.0.1"], port=0)
    for name in ("index.html", "a.js", "notes.txt", "../beside.js"):
        (folder / name).write_text(name)
    server = cleanup(Server([game], hosts=["127.0.0.1"], port=0).start())

    def get(path):
        connection = HTTPConnection("127.0.0.1", server.port, timeout=10)
        connection.request("GET", path)
        with connection.getresponse() as response:
            return response.status, response.read(), response.headers["Content-Type"]

    assert get("/?room=A") == get("/tally.html") == (200, b"index.html", "text/html; charset=utf-8")
    assert get("/tally/a.js") == (200, b"a.js", "text/javascript; charset=utf-8")
    for path in ("notes.txt", "../beside.js", "%2e%2e/beside.js", "", "a.js/", f"{folder}/a.js"):
        assert get(f"/tally/{path}")[0] == 404
