"""Real clients and a real server, on loopback."""

import json
import socket
import sys
import threading
from dataclasses import replace

import pytest

from net import Impairment, Limits, NetError, Server
from tests.net.firewall import Firewall
from tests.net.loopback import play, poll_until, sealing, settled, without_udp
from tests.net.tally import TALLY, Controls, Walker


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


def test_udp_and_websocket_players_share_a_room_when_one_has_udp_blocked(serve, connect, cleanup):
    server = serve(password="open sesame")
    firewall = cleanup(Firewall(server.local_address, udp=False))
    bad = Impairment(lag=0.06, jitter=0.01, loss=0.05)
    direct, walled = (
        connect(address, name=name, password="open sesame", impairment=bad)
        for address, name in [(server.local_address, "Ada"), (firewall.address, "Bo")]
    )
    direct.quick_match()
    walled.quick_match()
    play(direct, walled)
    walled.feed(Controls(press=1))
    walled.say("over TCP")
    play(direct, walled, ticks=40)
    poll_until(lambda: direct.chat, direct, walled)
    assert (direct.stats.transport, walled.stats.transport) == ("udp", "websocket")
    assert direct.world.grid(Walker)[0].presses[0, walled.seat] == 1
    assert direct.chat[0][1:] == ("Bo", "over TCP")
    assert direct.stats.desyncs == walled.stats.desyncs == 0 < walled.stats.checksums_compared
    assert firewall.tcp_seen[0] == 0x16
    assert b"over TCP" not in firewall.tcp_seen


def test_losing_the_first_datagrams_is_no_reason_to_do_without_them(serve, connect, cleanup):
    sealing(connect(cleanup(Firewall(serve().local_address, first_lost=3)).address))


@pytest.mark.parametrize("udp", [True, False])
def test_ipv4_and_ipv6_are_served_on_one_port(serve, connect, monkeypatch, udp):
    if not has_ipv6():
        pytest.skip("this machine has no IPv6 loopback")
    server = serve(hosts=["127.0.0.1", "::1"])
    clients = [connect(invite) for invite in server.invites()]
    for client in clients:
        without_udp(client, not udp)
        client.quick_match()
    play(*clients)
    assert [client.address.host for client in clients] == ["127.0.0.1", "::1"]
    assert {(c.room, c.stats.transport) for c in clients} == {
        (clients[0].room, "udp" if udp else "websocket")
    }


def test_losing_udp_in_mid_match_moves_the_ticks_to_the_websocket(serve, connect, cleanup):
    firewall = cleanup(Firewall(serve().local_address))
    (client := connect(firewall.address)).quick_match()
    play(client)
    sealing(client)
    firewall.passes_udp = False
    play(client, ticks=60)
    assert (client.stats.transport, client.stats.reconnects) == ("websocket", 0)


@pytest.mark.parametrize("udp", [True, False])
def test_stopping_tells_the_players_and_frees_the_port_and_the_thread(serve, connect, udp):
    server = serve()
    client = connect(server.local_address)
    without_udp(client, not udp)
    client.quick_match()
    play(client)
    server.stop()
    poll_until(lambda: client.status == "closed", client)
    assert client.reason == "the server has stopped"
    assert "backcourt server" not in [thread.name for thread in threading.enumerate()]
    assert serve(port=server.port).fingerprint == server.fingerprint


@pytest.mark.parametrize("udp", [True, False])
def test_closing_a_client_frees_its_seat_at_once(serve, connect, udp):
    server = serve()
    stays, goes = connect(server.local_address, name="A"), connect(server.local_address, name="B")
    without_udp(goes, not udp)
    stays.quick_match()
    goes.quick_match()
    play(stays, goes)
    goes.close()
    poll_until(lambda: "B" not in stays.names, stays, seconds=Limits().seat_hold / 2)


@pytest.mark.skipif(sys.platform != "linux", reason="Windows discards what came before a reset")
def test_a_seat_is_freed_though_the_server_first_writes_to_the_closed_client(serve, connect):
    """A server does so when several players quit together, as it tells each of the others."""
    server = serve()
    (client := without_udp(connect(server.local_address))).quick_match()
    play(client, ticks=1)
    (guest,), done = server._core.lobby.guests.values(), threading.Event()

    def quit_between_turns(now, ticked):
        if not done.is_set():
            client.close()
            for _ in range(3):
                for peer in list(server._core.peers):
                    peer.notice("Someone has left")
                server._flush(now)
            done.set()

    server._after_turn = quit_between_turns
    assert done.wait(60)
    poll_until(lambda: guest.peer is None)
    assert guest.room is None


@pytest.mark.parametrize("udp", [True, False])
def test_a_refusal_at_the_handshake_reaches_the_player(serve, connect, udp):
    client = connect(serve(password="x").local_address, password="y")
    without_udp(client, not udp)
    assert (settled(client).status, client.reason) == ("closed", "wrong password")


def test_a_room_in_the_address_is_joined(serve, connect):
    host = connect(serve().local_address)
    host.create_room()
    play(host)
    guest = connect(str(replace(host.address, room=host.room, host="localhost")))
    play(host, guest)
    assert guest.room == host.room


def test_an_absent_server_is_reported_at_once(serve, connect):
    server = serve()
    server.stop()
    client = settled(connect(server.local_address))
    assert client.reason == f"cannot reach 127.0.0.1:{server.port}: Connection refused"


def test_an_unknown_host_is_reported(connect, monkeypatch):
    def fail(*_, **__):
        raise socket.gaierror(-2, "Name or service not known")

    monkeypatch.setattr("socket.getaddrinfo", fail)
    assert settled(connect("nowhere")).reason == "cannot find nowhere: Name or service not known"


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_a_port_in_use_gets_one_line(kind):
    with socket.socket(type=kind) as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        with pytest.raises(NetError, match=f"cannot listen on port {port} .*: .* in use"):
            Server([TALLY], hosts=["127.0.0.1"], port=port)


def test_a_desync_is_dumped_and_the_server_logs_it(serve, connect, data_folder, caplog):
    client = connect(serve().local_address)
    client.quick_match()
    play(client)

    def corrupt(world, tick, final):
        world.grid(Walker)[0].x[0, 0] = (
            99 if not client.stats.desyncs else world.grid(Walker)[0].x[0, 0]
        )

    client.on_tick = corrupt
    poll_until(lambda: client.dump, client)
    assert client.dump.parent == data_folder / "desyncs"
    assert json.loads(client.dump.read_text())["first_difference"]["field"] == "x"
    tick = json.loads(client.dump.read_text())["mismatch_tick"]
    assert f"desync player=1 game=tally room={client.room} tick={tick}" in caplog.text
