"""The JSON protocol, against a real server."""

import json
import time
from contextlib import suppress
from itertools import pairwise
from statistics import median

import pytest
from websockets.exceptions import ConnectionClosed

from net import Limits
from tests.net.hosting.served import wait_for

ROUNDED = 1e-9


def phase(name):
    return lambda state: state["phase"] == name


def paddle_at(y, player="player1"):
    return lambda state: abs(state[player]["y"] - y) < ROUNDED


def test_three_messages_play_a_whole_match_at_sixty_states_a_second(server, connect):
    one, two = connect(server), connect(server)
    state, arrivals = one.next(), []
    while max(state["player1"]["score"], state["player2"]["score"]) < 11:
        one.move(state["ball"]["y"] - state["player1"]["y"])
        two.move(-0.05 if state["ball"]["vy"] > 0 else 0.05)
        state = one.next()
        arrivals.append(time.monotonic())
        assert len(arrivals) < 60 * 120
    # A server makes up only `MAX_CATCH_UP` of a stall, which would lower the whole match's mean.
    rates = [120 / (last - first) for first, last in zip(arrivals, arrivals[120:], strict=False)]
    assert median(rates) == pytest.approx(60, abs=3)
    assert two.until(lambda seen: seen["winner"]) == state


def test_arrivals_are_paired_and_told_who_they_are(server, connect):
    players = [connect(server) for _ in range(3)]
    assert {player.first["action"] for player in players} == {"game:init"}
    seats = [(player.init["player"], player.init["roomId"]) for player in players]
    assert seats == [("player1", 1), ("player2", 1), ("player1", 2)]
    assert len({player.init["sessionId"] for player in players}) == 3
    assert players[2].receive() == {
        "action": "game:setState",
        "payload": {
            "player1": {"y": 0.5, "score": 0},
            "player2": {"y": 0.5, "score": 0},
            "ball": {"x": 0.5, "y": 0.5, "vx": 0.02, "vy": 0.02},
            "phase": "waiting",
            "winner": None,
            "contact": None,
            "wait": 60,
            "rally": 0,
        },
    }


def test_more_messages_buy_nothing(server, connect):
    player = connect(server)
    for _ in range(50):
        player.move(1)
    moved = player.until(lambda state: state["player1"]["y"] != 0.5)
    ys = [0.5, moved["player1"]["y"], *(player.next()["player1"]["y"] for _ in range(29))]
    assert max(b - a for a, b in pairwise(ys)) == pytest.approx(0.05)


def test_each_bad_message_gets_an_error_and_changes_nothing(server, connect):
    player, other = connect(server), connect(server)
    good = {"sessionId": player.init["sessionId"], "action": "player:move", "payload": {"dy": 0.01}}
    moves = [None, "0.01", True, [0.01], float("nan"), float("inf"), 1.0001, -2, 10**400]
    changes = [
        *({"payload": {"dy": dy}} for dy in moves),
        *({"payload": payload} for payload in ({}, None, 0.01)),
        *({"action": action} for action in ("player:win", "game:setState", 7)),
        *({"sessionId": each} for each in (other.init["sessionId"], "", None, "\ud800")),
    ]
    bad = [json.dumps(good | change) for change in changes]
    bad += ["", "{", "null", "[]", "{}", '{"x":' + "[" * 2000, json.dumps(good).encode()]
    for message in bad:
        player.socket.send(message)
        error = player.next("game:error")
        assert other.init["sessionId"] not in error["message"]
    assert [player.next()[each]["y"] for each in ("player1", "player2")] == [0.5, 0.5]
    text = json.dumps(good)
    player.socket.send([text[:9], text[9:]])
    player.until(paddle_at(0.51))


def test_a_message_that_is_too_long_ends_the_connection(server, connect):
    player = connect(server)
    player.socket.send(" " * 2049)
    with pytest.raises(ConnectionClosed, match="1009"):
        player.until(lambda state: False)


def test_messages_beyond_the_rate_are_ignored_and_a_flood_is_dropped(serve, connect):
    player = connect(serve(limits=Limits(message_rate=0.5, message_burst=10)))
    for _ in range(15):
        player.move(0.001)
    assert "messages a second" in player.next("game:error")["message"]
    assert [player.next() for _ in range(10)][-1]["player1"]["y"] == pytest.approx(0.51)
    with suppress(ConnectionClosed):  # The server may hang up before the last is sent.
        for _ in range(10):
            player.move(0.001)
    assert player.next("game:error", lambda error: error.get("closing"))["retry"] is False


def test_a_held_seat_is_kept_for_its_session_id(server, connect):
    stayer, leaver = connect(server), connect(server)
    stayer.until(lambda state: state["player1"]["score"] == 1)
    leaver.socket.close()
    paused = stayer.until(phase("paused"))
    assert connect(server, "?sessionId=guess").init["roomId"] == 2
    assert stayer.next()["ball"] == paused["ball"]
    back = connect(server, f"?sessionId={leaver.init['sessionId']}")
    assert back.init == leaver.init
    assert back.until(phase("playing"))["player1"]["score"] >= 1
    assert server._core.simulations["pong"].game.broadcast.seat_hold == 15


def test_a_seat_that_is_held_too_long_goes_to_the_next_arrival_at_nil(serve, connect):
    server = serve(limits=Limits(seat_hold=0.2))
    stayer, leaver = connect(server), connect(server)
    stayer.until(lambda state: state["player1"]["score"] == 1)
    leaver.socket.close()
    stayer.until(phase("waiting"))
    heir = connect(server, f"?sessionId={leaver.init['sessionId']}")
    assert (heir.init["roomId"], heir.init["player"]) == (1, "player2")
    assert heir.init["sessionId"] != leaver.init["sessionId"]
    assert heir.until(phase("serving"))["player1"]["score"] == 0

    heir.socket.close()
    stayer.socket.close()
    simulation, end = server._core.simulations["pong"], time.monotonic() + 10
    while len(simulation.world) or simulation.model.states or simulation.model.room_ids:
        assert time.monotonic() < end, "the empty room was never freed"
        time.sleep(0.02)


def test_nobody_is_paired_with_a_player_who_has_dropped(server, connect):
    connect(server).socket.close()
    one, two = connect(server), connect(server)
    assert one.init["roomId"] == two.init["roomId"]


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("", "needs a password"),
        ("?password=%ff", "wrong password"),
        ("?password=s%C3%A9same&room=ZZZZZ", "no room ZZZZZ"),
        ("?password=s%C3%A9same&name=" + "n" * 21, "at most 20"),
    ],
)
def test_a_refused_arrival_is_told_why_and_takes_no_seat(serve, connect, query, reason):
    server = serve(password="sésame")
    refused = connect(server, query)
    assert refused.first["action"] == "game:error"
    assert reason in refused.init["message"]
    assert connect(server, "?password=s%C3%A9same").init["player"] == "player1"


def test_a_slow_reader_skips_to_the_present_and_delays_nobody(serve, connect):
    server = serve(limits=Limits(silence=1))
    slow, quick = connect(server, max_queue=4), connect(server)
    present = [quick.next() for _ in range(240)]
    assert {state["phase"] for state in present} == {"serving", "playing"}
    quick.move(0.01)
    quick.until(paddle_at(0.51, "player2"))
    assert any(paddle_at(0.51, "player2")(slow.next()) for _ in range(81))


@pytest.mark.parametrize("stays", [0, 1])
def test_one_who_comes_during_a_hold_plays_when_it_ends_on_the_side_they_were_told(
    server, connect, stays
):
    pair = [connect(server), connect(server)]
    stayer, leaver = pair[stays], pair[1 - stays]
    leaver.socket.close()
    stayer.until(phase("paused"))
    heir = connect(server)
    server._core.lobby.guests[leaver.init["sessionId"]].held_until = 0

    def serves():
        message = heir.receive()
        assert message["action"] == "game:setState"
        return message["payload"]["phase"] == "serving"

    assert any(serves() for _ in range(60 * 60))
    heir.move(0.01)
    stayer.until(paddle_at(0.51, heir.init["player"]))


def test_two_who_wait_on_the_same_side_are_paired_and_one_is_told_so(serve, connect):
    server = serve(limits=Limits(seat_hold=0.1))
    one, first, other, second = (connect(server) for _ in range(4))
    first.socket.close()
    second.socket.close()
    assert other.next("game:init") == other.init | one.init | {
        "sessionId": other.init["sessionId"],
        "player": "player2",
    }


def test_a_client_that_asks_hears_of_its_room_and_can_leave_it(server, connect):
    host = connect(server, "?roster=1&private=1&name=Ada")
    assert host.first["action"] == "game:hello"
    host.init = host.next("game:init")
    assert connect(server).init["room"] != host.init["room"]
    friend = connect(server, f"?room={host.init['room']}")
    assert connect(server, f"?room={host.init['room']}").init["message"].endswith("is full")
    room = host.next("game:room", lambda room: room["start"])
    assert room == {
        "names": ["Ada", "Player"],
        "away": [],
        "hold": 0,
        "start": pytest.approx(3, abs=1),
        "private": True,
        "seeking": False,
        "stopping": False,
        "stage": None,
        "bots": None,
    }
    assert host.next()["phase"] == "waiting"
    friend.ask("player:name", name="n" * 21)
    assert "at most 20" in friend.next("game:error")["message"]
    friend.ask("player:name", name="Grace")
    host.next("game:room", lambda room: room["names"] == ["Ada", "Grace"])
    friend.ask("player:leave")
    assert host.next("game:room")["names"] == ["Ada", ""]


@pytest.mark.parametrize("both_ask", [False, True])
def test_one_who_asks_for_another_opponent_does_not_get_the_same(server, connect, both_ask):
    ada, bob = connect(server, "?name=Ada"), connect(server, "?roster=1&name=Bob")
    bob.init, lobby = bob.next("game:init"), server._core.lobby
    bob.ask("player:next")
    bob.next("game:room", lambda room: room["seeking"])
    if both_ask:
        ada.ask("player:next")
        wait_for(lambda: ada.init["room"] not in lobby.rooms)
    wait_for(lambda: lobby._paired_revision == lobby.revision)
    assert sorted(room.names for room in lobby.rooms.values()) == [["Ada", ""], ["Bob", ""]]
    ada.ask("player:leave")
    wait_for(lambda: len(lobby.rooms) == 1)
    connect(server, "?name=Cy")
    assert not bob.next("game:room", lambda room: room["names"] == ["Bob", "Cy"])["seeking"]


def test_a_private_rooms_code_outlasts_its_dropped_player_but_not_the_idle_limit(serve, connect):
    server = serve(limits=Limits(seat_hold=0.01))
    lobby = server._core.lobby
    dropped, left, public = (connect(server, query) for query in ("?private=1", "?private=1", ""))
    left.ask("player:leave")
    for each in (dropped, public):
        each.socket.close()
    wait_for(lambda: not lobby.rooms)
    for each in (left, public):
        assert "no room" in connect(server, f"?room={each.init['room']}").init["message"]

    link = f"?room={dropped.init['room']}"
    friend, stranger = connect(server, link), connect(server)
    host = connect(server, f"{link}&sessionId={dropped.init['sessionId']}")
    assert friend.init["room"] == host.init["room"] == dropped.init["room"] != stranger.init["room"]
    lobby.limits = Limits(seat_hold=0.01, idle=1e-9)
    for each in (friend, host):
        each.socket.close()
    wait_for(lambda: len(lobby.rooms) == 1)
    assert "no room" in connect(server, link).init["message"]


def test_a_server_that_stops_tells_its_clients_to_try_again(server, connect):
    player = connect(server)
    server._core.admission.draining = True
    assert connect(server).init["retry"] is True
    server.stop()
    assert player.next("game:error") == {
        "message": "the server has stopped",
        "closing": True,
        "retry": True,
    }
