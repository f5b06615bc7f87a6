"""Rooms whose players say when each match starts, on the simulated network."""

from dataclasses import replace

import pytest

from ecs import BOT, I32, U32, Component, Match, Results, default
from games.pong import PONG
from games.pong.components import Play
from games.pong.constants import Phase
from net.hosting.drain import Drain
from net.protocol import wire
from net.replay import Replay
from net.server.waiting_room import COUNTDOWN, VOTE_TIME
from tests.net.network import Network, Weather
from tests.net.tally import TALLY, Controls, Walker


class Terms(Component):
    length: I32 = default(60, within=(10, 9000))
    memory: U32


def results(world):
    """The second side wins, once the match has run for its length."""
    match, rules = world.per_match(Match, Terms)
    over = match.tick >= rules.length
    return Results(world.grid(Walker)[0].points[:, :2].copy(), over, over * 2)


def bots(level):
    def play(world):
        inputs = TALLY.blank_inputs(world, BOT)
        inputs.steer = len(level) - 2 - 3 * (level == "easy")
        return inputs

    return play


def setup(world, matches):
    TALLY.setup(world, matches)
    world.add(matches, TALLY.settings())


DUEL = replace(TALLY, settings=Terms, results=results, bots=bots, setup=setup)
STEER = {"easy": -1, "normal": 4, "hard": 2}


def gather(network, count=2, **options):
    """Return the players of a new waiting room, the host first."""
    players = [network.connect(Weather(**options), name="Ada", votes=True)]
    players[0].create_room()
    network.until(lambda: players[0].status == "playing")
    for name in ["Grace", "Lin"][: count - 1]:
        players.append(network.connect(Weather(**options), name=name, votes=True))
        players[-1].join(players[0].room)
    network.until(lambda: all(each.status == "playing" for each in players))
    network.run(0.3)
    return players


def status(player):
    return player.waiting_room.status


def start(network, *players):
    matches = status(players[0]).matches
    for player in players:
        player.waiting_room.set_ready(True)
    network.until(lambda: all(each.match_key[1] == matches + 1 for each in players))


def refusal(network, player):
    network.until(lambda: player.refusal, 2)
    refused, player.refusal = player.refusal, ""
    return refused


@pytest.fixture
def network():
    return Network(DUEL)


def test_the_match_starts_from_nil_once_all_are_ready_with_the_hosts_choices(network):
    other_room = network.seat()
    ada, grace = gather(network, lag=0.15, loss=0.05)
    ada.waiting_room.configure({"length": 9000}, "hard")
    ada.waiting_room.set_ready(True)
    network.run(COUNTDOWN + 1)
    assert status(grace) == wire.RoomStatus(
        "waiting", False, 0, 0, [0], {"length": 9000}, "hard", [], 0, "winner", False, ["tally"]
    )
    grace.waiting_room.set_ready(True)
    network.until(lambda: status(ada).starting)
    assert ada.countdown == pytest.approx(COUNTDOWN, abs=0.3)
    network.until(lambda: ada.match_key[1])
    assert ada.confirmed_tick < 10
    network.run(2)
    for player, level in [(ada, "hard"), (grace, "hard"), (other_room, "normal")]:
        assert player.world.grid(Controls)[0].steer[0, 2] == STEER[level]
        assert player.stats.checksums_compared > 0 == player.stats.desyncs
    assert grace.world.per_match(Terms)[0].length[0] == 9000


def test_a_newcomer_a_change_of_mind_or_new_settings_stop_the_countdown(network):
    (ada,) = gather(network, 1)
    grace = network.connect(votes=True)
    for interrupt in (
        lambda: ada.waiting_room.set_ready(False),
        lambda: ada.waiting_room.configure({"length": 99}, "easy"),
        lambda: grace.join(ada.room),
    ):
        ada.waiting_room.set_ready(True)
        network.until(lambda: status(ada).starting)
        interrupt()
        network.until(lambda: not status(ada).starting, 1)
    network.run(COUNTDOWN)
    assert status(ada).matches == 0


def test_what_is_not_allowed_is_refused_and_changes_nothing(network):
    ada, grace = gather(network)
    watcher = network.seat(room=ada.room, spectate=True, votes=True)
    grace.waiting_room.set_ready(True)
    network.run(0.3)
    before = status(ada)
    for player, ask, arguments, reason in [
        (grace, "configure", ({}, "hard"), "only the host"),
        (ada, "configure", ({"memory": 2**31}, "hard"), "can set only: length"),
        (ada, "configure", ({"length": 9}, "hard"), "Terms.length"),
        (ada, "configure", ({"length": float("nan")}, "hard"), "Terms.length"),
        (ada, "configure", ({}, None), "those bots"),
        (ada, "configure", ({}, "superb"), "those bots"),
        (ada, "take_seat", (1,), "Grace is ready"),
        (ada, "take_seat", (3,), "another seat"),
        (watcher, "take_seat", (2,), "another seat"),
        (watcher, "set_ready", (True,), "no vote"),
    ]:
        getattr(player.waiting_room, ask)(*arguments)
        assert reason in refusal(network, player)
    assert status(ada) == before
    stranger = network.stranger().greet().say(wire.Quick()).say(wire.Ready(True))
    assert "in a waiting room" in stranger.last(wire.Refused).reason


def test_players_change_places_and_the_next_in_line_becomes_host(network):
    ada, grace, lin = gather(network, 3)
    seat = lin.seat
    lin.waiting_room.take_seat(0)
    network.until(lambda: (lin.seat, ada.seat, status(grace).host) == (0, seat, seat))
    ada.leave()
    network.until(lambda: status(lin).host not in (None, seat))
    start(network, grace, lin)
    lin.each_frame = lambda: lin.feed(Controls(turn=1))
    network.run(1)
    assert network.simulation.world.grid(Walker)[0].turned[0].nonzero()[0].tolist() == [0]


def test_a_vote_brings_a_rematch_and_the_series_belongs_to_the_line_up(network):
    ada, grace = gather(network)
    for wins in (1, 2):
        start(network, ada, grace)
        network.until(lambda: status(ada).stage == status(grace).stage == "voting")
        assert status(grace).series == [0, wins]
    assert grace.countdown == pytest.approx(VOTE_TIME, abs=0.5)
    grace.waiting_room.set_ready(False)
    network.until(lambda: status(ada).stage == "waiting", 1)
    assert status(ada).series == [0, 2]
    grace.waiting_room.take_seat(2)
    network.until(lambda: status(ada).series == [], 1)
    start(network, ada, grace)
    network.until(lambda: status(ada).series == [0, 1])


def test_a_vote_that_runs_out_leads_back_to_the_waiting_room(network, monkeypatch):
    monkeypatch.setattr("net.server.waiting_room.VOTE_TIME", 1)
    ada, grace = gather(network)
    start(network, ada, grace)
    network.until(lambda: status(ada).stage == "voting")
    ada.waiting_room.set_ready(True)
    network.until(lambda: status(ada).stage == "waiting", 2)
    assert (status(ada).ready, status(ada).matches) == ([0], 1)


def test_a_client_without_a_vote_plays_at_once_and_holds_nobody_up(network):
    (ada,) = gather(network, 1)
    plain = network.seat(room=ada.room)
    assert "when the others are ready" in plain.chat[-1].text
    start(network, ada)
    network.run(1)
    assert 0 < plain.confirmed_tick < 60
    assert plain.stats.desyncs == 0
    plain.create_room()
    ada.quick_match()
    network.until(lambda: plain.waiting_room is ada.waiting_room is None)


def test_a_player_who_reconnects_finds_the_room_as_it_is(network):
    _, grace = gather(network)
    grace.waiting_room.set_ready(True)
    network.run(0.3)
    grace.lose_session()
    network.until(lambda: grace.stats.reconnects and grace.status == "playing")
    assert status(grace).ready == [1]


def test_a_game_that_waits_needs_a_full_room_or_bots():
    network = Network(PONG)
    (ada,) = gather(network, 1)
    ada.waiting_room.set_ready(True)
    network.run(0.5)
    assert not status(ada).starting
    grace = network.seat(room=ada.room, votes=True)
    assert ada.world.per_match(Play)[0].phase[0] == Phase.WAITING
    grace.leave()
    ada.waiting_room.configure({"speed": 0.03}, "easy")
    start(network, ada)
    network.until(lambda: PONG.results(ada.world).score.any(), 5)


def test_a_server_records_each_match_and_no_warm_up(tmp_path):
    class Store:
        started = finished = failed = staticmethod(lambda what: None)
        name = staticmethod(lambda game, code: tmp_path / "room.replay")

    network = Network(DUEL, replays=Store)
    (ada,) = gather(network, 1)
    for _ in range(2):
        start(network, ada)
        network.until(lambda: status(ada).stage == "voting")
    replays = [Replay(path) for path in tmp_path.glob("*.replay")]
    assert [(each.ticks, each.verify(DUEL).verified) for each in replays] == [(60, True)] * 2


def test_settings_that_the_rules_cannot_open_leave_the_room_waiting():
    def picky(world, matches):
        assert world.get(matches, Terms).length != 13
        setup(world, matches)

    network = Network(replace(DUEL, setup=picky))
    (ada,) = gather(network, 1)
    ada.waiting_room.configure({"length": 13}, "normal")
    ada.waiting_room.set_ready(True)
    network.until(lambda: ada.chat)
    assert "stopped the match from starting" in ada.chat[-1].text
    ada.waiting_room.configure({"length": 14}, "normal")
    start(network, ada)


def test_a_server_that_drains_starts_no_match(network):
    (ada,) = gather(network, 1)
    assert Drain(network.core, 500, network.now).advance(network.now)
    network.until(lambda: ada.status == "closed")
