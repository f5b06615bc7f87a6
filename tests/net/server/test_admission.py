"""Who is refused, on the simulated network."""

import pytest

from net import Limits
from net.counts import LoadMeter, TickTimes
from net.protocol import wire
from tests.net.network import Network, Stranger


def visitor(network, address):
    return type("Visitor", (Stranger,), {"address": address})(network)


@pytest.mark.parametrize(
    ("first", "second", "elsewhere"),
    [("192.0.2.1", "192.0.2.1", "192.0.2.2"), ("2001:db8::1", "2001:db8::2", "2001:db8:1::1")],
)
def test_one_address_gets_only_its_share_of_connections(first, second, elsewhere):
    network = Network(limits=Limits(connections_per_address=1))
    inside = visitor(network, first).greet()
    assert "1 connections from one address" in visitor(network, second).last(wire.Bye).reason
    assert not visitor(network, elsewhere).closed
    inside.say(wire.Quit())
    assert not visitor(network, second).closed
    assert network.core.counts.refusals == {"address": 1}


def test_a_lan_party_behind_one_address_gets_in_by_default(network):
    assert not any(visitor(network, "192.0.2.1").greet().closed for _ in range(200))


def test_only_those_in_no_room_are_idle():
    network = Network(limits=Limits(idle=3))
    idler, player = network.connect(), network.seat()
    network.run(2)
    assert (idler.status, idler.reason) == ("closed", "you were in no room for 3 seconds")
    player.leave()
    network.run(2)
    assert player.status == "lobby"


def test_an_overloaded_server_refuses_newcomers_and_rooms_but_takes_its_players_back(network):
    player, waiting = network.seat(), network.connect()
    network.run(1)
    network.core.admission.overloaded = True
    newcomer = network.connect()
    waiting.create_room()
    player.lose_session()
    network.run(2)
    assert "overloaded" in newcomer.reason
    assert "overloaded" in waiting.refusal
    assert (player.status, player.stats.reconnects) == ("playing", 1)


def test_one_stall_is_no_overload_but_a_second_of_work_is():
    load = LoadMeter(0)
    load.add_wait(0, 30)
    assert load.busy == 0.25
    for step in range(1, 101):
        load.add_wait(0.001, 30 + step / 100)
    assert load.busy == pytest.approx(0.9, abs=0.03)


def test_tick_times_give_percentiles_and_overruns():
    times = TickTimes()
    for seconds in [0.0025] * 98 + [0.024, 0.026]:
        times.add(seconds, allowed=0.025)
    assert 0.002 < times.quantile(0.5) < 0.003
    assert (times.quantile(0.99), times.overruns) == (0.025, 1)


def test_late_inputs_and_desyncs_are_counted(network):
    player = network.seat()
    player.weather.uplink_out = True
    network.run(1)
    player.weather.uplink_out = False
    player.session.send(wire.encode(wire.Heal()))
    network.run(2)
    assert network.core.counts.late_inputs == player.stats.late_inputs > 20
    assert network.core.counts.desyncs == 1


def opens_a_room(network, address):
    (guest := visitor(network, address).greet()).say(wire.Create())
    return guest


def test_no_few_addresses_take_every_room_but_the_machines_own_may():
    network = Network(limits=Limits(rooms=8))
    rooms, guests = network.core.lobby.rooms, []
    for addresses, total in [("2001:db8::{}", 4), ("192.0.2.1", 6), ("192.0.2.2", 7), ("::1", 8)]:
        guests += [opens_a_room(network, addresses.format(n)) for n in range(8)]
        assert len(rooms) == total
    assert "its share of this server's rooms" in guests[4].last(wire.Refused).reason
    for guest in guests:
        guest.say(wire.Quit())
    for _ in range(8):
        opens_a_room(network, "2001:db8::1")
    assert len(rooms) == 4


@pytest.mark.parametrize(
    ("address", "share", "admitted"),
    [("192.0.2.1", 0.5, 3), ("192.0.2.1", 1, 6), ("127.0.0.1", 0.5, 6)],
)
def test_an_address_leaves_connections_for_others(address, share, admitted):
    network = Network(limits=Limits(connections=6, address_share=share))
    assert sum(not visitor(network, address).closed for _ in range(8)) == admitted


def test_wrong_passwords_slow_their_own_address_alone():
    network = Network(password="sesame")

    def answer(address, password):
        guest = visitor(network, address).greet(password=password)
        return guest.last(wire.Bye).reason if guest.closed else "in"

    assert {answer(f"2001:db8::{n}", b"guess") for n in range(10)} == {"wrong password"}
    assert answer("2001:db8::1", b"sesame").endswith("try again in 10 s")
    assert answer("192.0.2.1", b"sesame") == "in"
    network.run(10.1)
    assert answer("2001:db8::1", b"sesame") == "in"
