"""Orders and presses online, under rollback and under broadcast."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecs import PERSON, Input, RuleError, Schedule, load_world, system
from net import Limits, NetError
from net.errors import WireError
from net.hosting.crashes import save_crash
from net.protocol import wire
from net.protocol.controls import InputLayout
from net.protocol.orders import OrderCodec
from net.replay import Recorder, Replay
from net.rollback.deltas import DeltaCodec
from tests.ecs.ledger import (
    LEDGER,
    Book,
    Build,
    Controls,
    Deck,
    Sell,
    books,
    hash_of,
    random_order,
    words,
)
from tests.net.network import Network, Weather
from tests.net.protocol.test_wire import damaged
from tests.net.storm import SHOWN_LEDGER
from tests.net.tally import TALLY

both_models = pytest.mark.parametrize("game", [LEDGER, SHOWN_LEDGER], ids=["rollback", "broadcast"])
quick = settings(max_examples=200, deadline=None, derandomize=True)
CODEC = OrderCodec(LEDGER)
SAMPLE = Path(__file__).with_name("replay") / "samples" / "ledger-3.replay"


def deck(last_card):
    return Deck(cards=[0] * 511 + [last_card])


def some_orders(count):
    return [Sell(price=n) if n % 3 else Build(x=n, workers=range(16)) for n in range(count)]


def book(network, player):
    return [int(network.truth(player, field, Book)) for field in ("count", "hash")]


@both_models
def test_a_burst_of_orders_arrives_in_order_even_if_sent_before_the_seat(game):
    network, orders = Network(game), some_orders(20)
    player = network.connect(Weather(lag=0.15, loss=0.2))
    player.quick_match()
    for order in orders:
        player.send(order)
    assert [*map(words, player.unplayed_orders)] == [*map(words, orders)]
    network.until(lambda: not player.unplayed_orders)
    assert book(network, player) == [20, hash_of(orders)]
    assert (player.refusal, player.stats.desyncs) == ("", 0)


def test_ones_own_order_shows_at_once_and_stays_while_it_is_late():
    network = Network(LEDGER)
    player, shown = network.seat(Weather(lag=0.2)), []
    player.weather.out_until = network.now + 0.4
    player.send(Build(x=1))
    network.run(0.06)
    assert book(network, player) == [0, 0]
    player.each_frame = lambda: shown.append(books(player.world).count[0, player.seat])
    network.run(1.5)
    assert ({*shown}, book(network, player), player.stats.desyncs) == ({1}, [1, 3], 0)


def test_an_order_in_time_is_played_in_the_tick_that_predicted_it_and_is_stamped():
    network, ticks = Network(LEDGER), set()
    player = network.seat(Weather(lag=0.1))

    def note(world, tick, final):
        if books(world).count[0, 0]:
            ticks.add((tick, final and bool(world.grid(Controls)[0].stamp[0, 0])))

    player.on_tick = note
    player.send(Sell())
    network.run(0.5)
    assert sorted(ticks)[:2] == [(min(ticks)[0], False), (min(ticks)[0], True)]


@both_models
@pytest.mark.parametrize("delay", [0, 0.1, 0.2])
def test_orders_survive_a_new_session_whether_or_not_they_had_arrived(game, delay):
    network, orders = Network(game), some_orders(9)
    player = network.connect(Weather(lag=0.15))
    player.bring(deck(1))
    player.quick_match()
    network.until(lambda: player.status == "playing")
    network.run(0.5)
    for order in orders[:6]:
        player.send(order)
    network.run(delay)
    player.lose_session()
    network.until(lambda: player.status == "reconnecting")
    for order in orders[6:]:
        player.send(order)
    network.until(lambda: not player.unplayed_orders)
    assert book(network, player) == [9, hash_of(orders)]
    assert network.truth(player, "decks", Book) == 1


@both_models
def test_orders_past_the_rate_wait_and_the_sender_is_told(game):
    network, orders = Network(game, limits=Limits(order_rate=10, order_burst=5)), [Sell()] * 20
    player = network.seat()
    for order in orders:
        player.send(order)
    network.run(0.6)
    assert 9 <= book(network, player)[0] <= 11
    assert player.refusal == "more than 10 orders a second; the rest are played late"
    network.run(1.2)
    assert book(network, player) == [20, hash_of(orders)]


def test_a_client_refuses_what_it_cannot_send():
    network = Network(LEDGER)
    player = network.seat()
    with pytest.raises(NetError, match="only a player"):
        network.seat(room=player.room, spectate=True).send(Sell())
    with pytest.raises(NetError, match="finite"):
        player.bring(Sell(price=float("inf")))
    with pytest.raises(NetError, match="one order at a time"):
        player.send(Sell(price=[1, 2]))
    for _ in range(256):
        player.send(Sell())
    with pytest.raises(NetError, match="256 orders are yet to be played"):
        player.send(Sell())
    player.leave()
    assert player.unplayed_orders == []


@both_models
def test_what_a_player_brings_is_seen_in_the_room_and_opens_every_match(game):
    network = Network(game)
    ada = network.connect(votes=True)
    ada.bring(deck(1))
    ada.create_room()
    network.until(lambda: ada.waiting_room)
    bo = network.seat(room=ada.room, votes=True)
    assert [each and each.cards[-1] for each in bo.brought] == [1, None]
    for number, last_card in enumerate([99, 7], 1):  # A 99 ends the match.
        ada.bring(deck(last_card))
        bo.bring(deck(5))
        for player in (ada, bo):
            player.waiting_room.set_ready(True)
        network.until(lambda: bo.match_key[1] == number)  # noqa: B023
        network.run(1.2)  # Two such decks in one tick fit in no packet, so the state is sent.
        assert [each.cards[-1] for each in bo.brought] == [last_card, 5]
        for world in [network.simulation.world, *[ada.world, bo.world] * (not game.broadcast)]:
            assert books(world).last_card.tolist() == [[last_card, 5]]
            assert books(world).decks.tolist() == [[1, 1]]
    assert ada.stats.desyncs == bo.stats.desyncs == 0


def test_a_game_with_orders_needs_no_controls():
    class Nothing(Input): ...

    seen = []
    note = system(writes=[], name="note")(lambda world: seen.extend(world.events(Build).x))
    network = Network(replace(LEDGER, input=Nothing, schedule=Schedule(note), bots=None))
    player = network.seat()
    player.send(Build(x=4))
    network.until(lambda: not player.unplayed_orders)
    assert {*seen} == {4}


def test_an_order_that_breaks_the_rules_ends_its_room_alone_and_is_in_the_crash_folder(tmp_path):
    network = Network(LEDGER, on_failure=lambda failure: save_crash(tmp_path, failure))
    players = [network.connect(), network.connect()]
    for player, x in zip(players, [-13, 2], strict=True):
        player.bring(Build(x=x))
    network.server_stalled_until = 0.5  # So that both orders are played in one tick.
    for player in players:
        player.create_room()
    network.run(1.5)
    assert (players[0].status, book(network, players[1])) == ("closed", [1, 6])
    assert players[1].stats.desyncs == 0
    (folder,) = tmp_path.iterdir()
    inputs = LEDGER.input(**json.loads((folder / "tick.json").read_text())["inputs"])
    with pytest.raises(RuleError, match="unlucky"):
        LEDGER.step(load_world(folder / "world.bcw", LEDGER), inputs)


SELL = CODEC.encode(Sell(price=1))
MISDEEDS = {
    "empty": (1, [b""], "a class that the game does not have"),
    "no such class": (1, [b"\x03"], "a class that the game does not have"),
    "too long": (1, [b"\x01" + bytes(6)], "a Sell is over its 5 bytes"),
    "out of range": (1, [SELL, b"\x00\x03"], "Build.kind takes 0 to 2; got 3"),
    "no Bool": (1, [b"\x01\0\0\0\0\x02"], "Sell.hurry takes 0 to 1; got 2"),
    "NaN": (1, [b"\x01\0\0\xc0\x7f"], "finite numbers"),
    "a gap": (2, [SELL], "number has been skipped"),
    "a flood": (1, [b"\x01"] * 257, "more than 256 orders are waiting"),
}


@pytest.mark.parametrize(("first", "orders", "reason"), MISDEEDS.values(), ids=MISDEEDS)
def test_the_server_drops_the_sender_of_a_malformed_order_with_the_reason(first, orders, reason):
    network = Network(LEDGER)
    peer = network.stranger().greet().say(wire.Quick())
    peer.say(wire.Orders(peer.last(wire.Entered).sitting, first, [(0, each) for each in orders]))
    network.run(0.1)
    assert reason in peer.last(wire.Bye).reason
    assert not books(network.simulation.world).count.any()


def test_the_server_checks_what_is_brought_and_ignores_another_sittings_orders():
    network = Network(LEDGER)
    assert "Build.kind" in network.stranger().greet(brought=b"\0\3").last(wire.Bye).reason
    peer = network.stranger().greet().say(wire.Bring(b"\0\3")).say(wire.Quick())
    assert "Build.kind" in peer.last(wire.Refused).reason
    peer.say(wire.Orders(peer.last(wire.Entered).sitting + 1, 1, [(0, SELL)]))
    network.run(0.1)
    assert (peer.closed, books(network.simulation.world).count.any()) == (False, False)
    stray = Network(TALLY).stranger().greet().say(wire.Orders(1, 1, []))
    assert "tally has no use for Orders" in stray.last(wire.Bye).reason


SOUND = [CODEC.encode(random_order(Random(seed))) for seed in range(6)]
MALFORMED = st.binary(max_size=80) | st.one_of([damaged(each) for each in SOUND])


@quick
@given(MALFORMED)
def test_any_bytes_give_an_order_in_range_or_a_clean_refusal(data):
    with suppress(WireError):
        assert CODEC.encode(CODEC.decode(data)) == data[:1] + data[1:].rstrip(b"\0")


@settings(quick, max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 3), st.lists(MALFORMED, max_size=3)), max_size=4))
def test_no_orders_from_a_peer_harm_the_room(messages):
    network = Network(replace(LEDGER, schedule=Schedule()))
    peer = network.stranger().greet().say(wire.Quick())
    for first, orders in messages:
        entries = [(2 ** (20 * first), each) for each in orders]
        peer.say(wire.Orders(peer.last(wire.Entered).sitting, first, entries))
        network.run(0.05)
    assert (network.core.lobby.counts.rules_errors, len(network.simulation.rooms)) == (0, 1)
    assert not peer.closed or re.search("order|malformed|over its", peer.last(wire.Bye).reason)


ORDERED = wire.encode([wire.PlayedOrder(0, 1, SELL)])
DELTA = b"\x01" + len(ORDERED).to_bytes(2, "little") + ORDERED


@quick
@given(damaged(DELTA) | st.binary(max_size=40))
def test_any_bytes_give_a_delta_with_orders_or_a_clean_refusal(data):
    layout = InputLayout(LEDGER)
    codec, before = DeltaCodec(layout), bytes(2 * layout.dtype.itemsize)
    assert codec.decode(DELTA, 1, 1, before)[0].orders == ((0, 1, SELL),)
    with suppress(WireError):
        assert len(codec.decode(data, 1, 1, before)) == 1


def record(path):
    world, bots, pick = LEDGER.new_world(), LEDGER.new_bots(), Random(1)
    _, match = LEDGER.open(world, [4, 5]).tolist()
    recorder = Recorder(LEDGER, world)
    recorder.start(match, path)
    for tick in range(130):
        inputs = LEDGER.blank_inputs(world)
        inputs.occupant[:, 1] = PERSON
        order = deck(1) if tick == 0 else random_order(pick)
        inputs.add_order(type(order)(**vars(order) | {"match": pick.randrange(2), "seat": 1}))
        recorder.record(LEDGER.step_offline(world, bots, inputs))
    recorder.close()
    return path


def test_a_replay_holds_its_orders_and_the_sample_of_version_3_still_verifies(tmp_path):
    for path in (record(tmp_path / "new.replay"), SAMPLE):
        replay = Replay(path)
        assert (path.read_bytes()[8], replay.verify(LEDGER).verified) == (3, True)
        (playback := replay.watch(LEDGER)).seek(130)
        assert books(playback.world).count[0, 1] == replay.score[1] > 50
    with pytest.raises(NetError, match="the game has no order 'Sell'"):
        replay.verify(replace(LEDGER, orders=[Build, Deck]))


@both_models
@pytest.mark.parametrize("weather", [{}, {"lag": 0.15, "jitter": 0.08, "loss": 0.3, "burst": 0.5}])
def test_each_press_acts_once_and_whole_however_close_or_late(game, weather):
    played = []

    @system(writes=[])
    def note(world):
        (c,) = world.grid(Controls)
        if world is network.simulation.world:
            played.append([each[0, 0] for each in (c.verb, c.x, c.y, c.aim)])

    network = Network(replace(game, schedule=Schedule(note), orders=(), bots=None))
    player, pressed = network.seat(), []
    vars(player.weather).update(weather)
    for n in range(20):
        for press in ([1, 0, 50 + n, -n], [1, 900, 300, n]):
            pressed.append(press)
            player.feed(Controls(**dict(zip(("verb", "x", "y", "aim"), press, strict=True))))
        player.feed(Controls(aim=77))
        network.run(0.1)
    network.run(1.5)
    assert [each for each in played if each[0]] == pressed
    assert played[-1] == [0, 0, 0, 77]
    if weather:
        assert game.broadcast or player.stats.late_inputs > 0
    else:
        assert played[played.index(pressed[0]) + 1] == pressed[1]
