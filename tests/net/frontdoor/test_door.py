"""A door before a fixed list of servers, all on threads of this process."""

import json
import ssl
import time
from dataclasses import replace
from http.client import HTTPConnection
from ipaddress import ip_network
from unittest.mock import Mock

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect as open_websocket

from ecs import Schedule
from games.cli import main
from games.pong import PONG
from net import NetError
from net.frontdoor import messages
from net.frontdoor.pool import Pool
from net.hosting.admin import running
from net.protocol.wire import Create, Redirect
from net.server.rooms import Guest
from tests.games.pong.outsider import Outsider
from tests.net.frontdoor.doors import SECRET, port_of, refusal, seated
from tests.net.hosting.served import fetch, metric, wait_for
from tests.net.loopback import play, poll_until, settled
from tests.net.tally import TALLY


@pytest.fixture
def pair(backend):
    return backend(), backend()


def ask(host, command, target=""):
    (key,) = running(host.settings.data)
    return key.ask(command, target)


def listed(client):
    client.list_rooms()
    poll_until(lambda: client.rooms is not None, client)
    return {room.code for room in client.rooms}


@pytest.mark.parametrize("udp", [True, False])
def test_codes_lead_players_and_spectators_to_rooms_on_both_servers(pair, door, enter, udp):
    front = door(*pair)
    hosts = [seated(enter(front, udp=udp)) for _ in pair]
    assert {port_of(each) for each in hosts} == {each.server.port for each in pair}
    friends = [enter(front, "join", each.room, name="Bo", udp=udp) for each in hosts]
    watcher = enter(front, "join", hosts[1].room, spectate=True, name="Cy", udp=udp)
    play(*hosts, *friends, watcher)
    assert [each.room for each in friends] == [each.room for each in hosts]
    assert (hosts[1].names[1], hosts[1].spectators, watcher.seat) == ("Bo", ["Cy"], None)
    assert {each.stats.transport for each in friends} == {"udp" if udp else "websocket"}
    assert front.core.simulations == {}
    assert {each.stats.reconnects for each in friends} == {0}
    poll_until(lambda: not front.core.peers, *hosts, *friends, watcher)


def test_people_who_arrive_together_meet_even_at_two_doors(pair, door, enter):
    doors = door(*pair), door(*pair)
    clients = [enter(doors[n % 2], "quick_match") for n in range(2)]
    seated(*clients)
    third = enter(doors[0], "quick_match")
    seated(third, *clients)
    assert len({each.room for each in (*clients, third)}) == 1


def test_a_player_lists_every_servers_rooms_and_moves_among_them(pair, door, enter):
    front = door(*pair)
    first, second = (seated(enter(front, "quick_match", 3)) for _ in pair)
    assert port_of(first) != port_of(second)
    mover = seated(enter(front, "join", first.room))
    poll_until(lambda: listed(mover) == {first.room, second.room}, first, second)
    mover.join("AAAAA")
    assert (refusal(mover), mover.room) == ("there is no room AAAAA", first.room)
    mover.join(second.room)
    poll_until(lambda: second.names[1] and not first.names[1], first, second, mover)
    play(mover, first, second)
    mover.leave()
    assert listed(mover) == {first.room, second.room}
    assert (mover.status, port_of(mover)) == ("lobby", front.server.port)


def test_a_match_and_a_reconnect_need_no_door_and_a_new_one_knows_the_room(pair, door, enter):
    front = door(*pair)
    player = seated(enter(front))
    room = player.room
    front.server.stop()
    player._router.session.retry(time.perf_counter())
    poll_until(lambda: player.stats.reconnects, player)
    play(player)
    friend = enter(door(*pair, linked=False), "join", room)
    seated(friend, player)
    assert (player.room, player.seat, friend.room) == (room, 0, room)


def test_a_client_in_the_lobby_goes_on_to_the_next_door(pair, door, connect):
    front = door(*pair)
    client = settled(connect(front.server.local_address))
    front.drain()
    poll_until(lambda: client.status == "reconnecting", client)
    client.quick_match()
    wait_for(lambda: not running(front.settings.data))
    door(*pair, port=front.server.port, data=front.settings.data)
    seated(client)


def test_a_server_that_refuses_is_followed_by_another(backend, door, enter, monkeypatch):
    liar, honest = backend(), backend(rooms=1)

    def refuse(open_rooms, *_):
        liar.core.admission.draining = True
        raise NetError("not after all")

    monkeypatch.setattr(liar.core.admission, "check_new_room", refuse)
    front = door(liar, honest)
    player = seated(enter(front))
    assert (port_of(player), player.refusal) == (honest.server.port, "")
    assert "every server of tally is full or down" in refusal(enter(front))


def test_servers_with_one_share_are_parted_and_keep_their_rooms(backend, door, enter, connect):
    twins = backend(share=9), backend(share=9)
    early = [connect(each.server.local_address) for each in twins]
    for each in early:
        each.create_room()
    seated(*early)
    front = door(*twins)
    poll_until(lambda: len(front.door.servers.directory._by_share) == 2, *early)
    friends = [enter(front, "join", each.room) for each in early]
    seated(*friends, *early)
    assert [*map(port_of, friends)] == [each.server.port for each in twins]


def test_a_server_checks_the_password_and_bans_whatever_the_door_let_in(backend, door, enter):
    server = backend(password="hunter2")
    front = door(server)
    assert refusal(enter(front)) == "this server needs a password"
    seated(enter(front, password="hunter2"))
    server.core.admission.bans = [ip_network("127.0.0.1")]
    assert "banned" in refusal(enter(front, password="hunter2"))


def test_a_client_holds_a_server_to_the_fingerprint_that_the_door_gave(backend, connect):
    address = backend().server.local_address
    sockets = connect(address)._sockets_to(Redirect(Create(), address.host, address.port, "0" * 64))
    stream = sockets.dial([], 0)
    with pytest.raises(NetError, match="not the server that the front door named"):
        wait_for(lambda: (stream.receive(0), stream.flush(0)) and stream.fingerprint)
    stream.close(0)


def test_a_caller_without_the_secret_learns_nothing(backend):
    server = backend().server
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    url = f"wss://127.0.0.1:{server.port}{messages.PATH}"
    for proof in (
        messages.proof("door", b"another secret", server.fingerprint),
        messages.proof("door", SECRET.encode(), "another certificate"),
        messages.proof("server", SECRET.encode(), server.fingerprint),
    ):
        with open_websocket(url, ssl=tls, proxy=None) as link:
            link.send(proof)
            with pytest.raises(ConnectionClosed):
                link.recv(20)


def test_only_a_server_that_ends_without_draining_is_warned_of(pair, door, caplog):
    caplog.set_level("INFO", "backcourt.net")
    door(*pair)

    def levels():
        return [each.levelname for each in caplog.records if "server_lost" in each.getMessage()]

    pair[0].drain()
    assert wait_for(levels) == ["INFO"]
    pair[1].server.stop()
    assert wait_for(lambda: levels()[1:]) == ["WARNING"]


def test_a_door_says_why_it_cannot_link(backend, host, door, caplog):
    other = backend(door_secret="another secret, as long").server.local_address
    pinned = replace(backend().server.local_address, fingerprint="0" * 64)
    door(pool=Pool([other, pinned, host().server.local_address]))
    causes = ("another door_secret", "not the one in its address", "takes no front door")
    wait_for(lambda: all(cause in caplog.text for cause in causes))


def test_a_json_client_is_sent_on_in_a_message_and_in_words(backend, door, cleanup):
    server = backend().server
    front = door(pool=Pool([server.local_address]))
    wait_for(lambda: front.stats.servers)
    outsider = cleanup(Outsider(front.server.port))
    place = {"host": "127.0.0.1", "port": server.port}
    assert outsider.first == {"action": "game:redirect", "payload": place}
    assert f"port {server.port} of 127.0.0.1" in outsider.next("game:error")["message"]
    assert "connect-src" in _policy(front.server.port)
    assert "connect-src" not in _policy(server.port)


def _policy(port):
    call = HTTPConnection("127.0.0.1", port, timeout=20)
    call.request("GET", "/")
    policy = call.getresponse().headers["Content-Security-Policy"]
    call.close()
    return policy


def test_an_address_that_asks_and_never_comes_holds_only_its_share(backend, door):
    front = door(backend(rooms=8))

    def sent_on(address, now):
        peer = Mock()
        guest = Guest("token", "Ada", TALLY, peer, 0, 1, address, 0)
        for _ in range(20):
            front.door.redirects._send_on(guest, Create(), now, 0)
        return peer.refuse_entry.call_count

    both = front.on_loop(lambda now: (sent_on("192.0.2.1", now), sent_on("192.0.2.2", now)))
    assert both == (4, 2)


def test_a_game_goes_only_to_servers_that_have_it(backend, door, enter):
    pong_only, both = backend(games=[PONG]), backend(rooms=2)
    assert port_of(seated(enter(door(pong_only, both)))) == both.server.port


def test_admin_and_metrics_cover_all_servers(pair, door, enter, capsys):
    front = door(*pair)
    ada, bo = (seated(enter(front, name=name)) for name in ("Ada", "Bo"))
    rooms = ask(front, "rooms")["rooms"]
    assert {room["code"] for room in rooms} == {ada.room, bo.room}
    assert len({room["guests"][0]["number"] for room in rooms}) == 2
    poll_until(lambda: metric(front.metrics_port, "backcourt_players") == 2, ada, bo)
    assert metric(front.metrics_port, "backcourt_servers") == 2
    assert [each["name"] for each in ask(front, "kick", "Bo")["removed"]] == ["Bo"]
    poll_until(lambda: bo.status == "closed", ada, bo)
    gone = next(each for each in pair if each.server.port != port_of(ada))
    gone.server.stop()
    poll_until(lambda: front.stats.servers == 1, ada)
    assert metric(front.metrics_port, "backcourt_rooms_opened_total") == 2
    assert fetch(front.metrics_port, "/healthz")[0] == 200
    assert main(["admin", "rooms", "--json", "--data", str(front.settings.data)]) == 0
    printed = capsys.readouterr()
    assert [room["code"] for room in json.loads(printed.out)["rooms"]] == [ada.room]
    assert f"leaves out the server 127.0.0.1:{gone.server.port}" in printed.err


def test_a_ban_reaches_every_server_and_outlives_the_door(pair, backend, door, enter, connect):
    front = door(*pair)
    players = [seated(enter(front, name=name)) for name in ("Ada", "Bo")]
    answer = ask(front, "ban", "Ada")
    assert (answer["banned"], len(answer["removed"])) == ("127.0.0.1/32", 2)
    poll_until(lambda: all("banned" in each.reason for each in players), *players)
    front.server.stop()
    servers = (*pair, backend())
    heir = door(*servers)
    wait_for(lambda: ask(heir, "bans")["banned"] == ["127.0.0.1/32"])
    wait_for(lambda: servers[2].core.admission.door_bans)
    for each in (heir, *servers):
        assert "banned" in settled(connect(each.server.local_address)).reason
    ask(heir, "unban", "127.0.0.1")
    stale = door(*servers, data=front.settings.data)
    wait_for(lambda: not ask(stale, "bans")["banned"])
    seated(enter(stale))


def test_bans_that_doors_make_apart_are_all_kept(backend, door):
    server, apart = backend(), [door(pool=Pool()) for _ in range(2)]
    for each, address in zip(apart, ("192.0.2.1", "192.0.2.2"), strict=True):
        each.run_command("ban", address)
        each.server.stop()
    doors = [door(server, data=each.settings.data) for each in apart]
    both = ["192.0.2.1/32", "192.0.2.2/32"]
    wait_for(lambda: all(sorted(each.run_command("bans")["banned"]) == both for each in doors))
    assert sorted(map(str, server.core.admission.door_bans)) == both


def test_an_edit_of_a_stopped_doors_bans_reaches_its_servers(backend, door, tmp_path):
    server = backend()
    first = door(server, data=tmp_path)
    first.run_command("ban", "192.0.2.1")
    first.server.stop()
    (tmp_path / "bans.json").write_text('{"version": 1, "banned": ["192.0.2.2"]}')
    door(server, data=tmp_path)
    wait_for(lambda: [*map(str, server.core.admission.door_bans)] == ["192.0.2.2/32"])


def test_a_history_of_version_1_outweighs_an_older_ban_elsewhere(backend, door, tmp_path):
    server = backend()
    door(server).run_command("ban", "192.0.2.1")
    history = {"192.0.2.1/32": [4e12, False], "192.0.2.2/32": [1.5, True]}
    (tmp_path / "ban_history.json").write_text(json.dumps({"version": 1, "history": history}))
    (tmp_path / "bans.json").write_text('{"version": 1, "banned": ["192.0.2.2"]}')
    door(server, data=tmp_path)
    wait_for(lambda: [*map(str, server.core.admission.door_bans)] == ["192.0.2.2/32"])


def test_a_long_ban_list_passes_a_servers_limit_on_messages(backend, door, tmp_path):
    networks = [f"10.0.{n // 256}.{n % 256}/32" for n in range(3000)]
    (tmp_path / "bans.json").write_text(json.dumps({"version": 1, "banned": networks}))
    server = backend(limits={"message_bytes": 200, "queue_bytes": 1000})
    door(server, data=tmp_path)
    wait_for(lambda: {*map(str, server.core.admission.door_bans)} == {*networks})


def test_a_load_test_opens_its_rooms_where_the_door_says(backend, door, capsys):
    servers = [backend(rooms=2), backend(rooms=2)]
    options = [str(door(*servers).server.local_address), "--game", "pong", "--seconds", "1"]
    assert main(["loadtest", *options, "--rooms", "3", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["rooms_held"], report["failures"]) == (3, {})
    assert sorted(each.stats.counts.rooms_opened for each in servers) == [1, 2]
    assert main(["loadtest", *options, "--rooms", "5"]) == 1
    assert "the front door has no place for 5 rooms" in capsys.readouterr().err


def test_a_server_with_other_rules_gets_no_players(backend, door, enter, caplog):
    edited = replace(TALLY, schedule=Schedule(*reversed(TALLY.schedule.systems)))
    same = backend(rooms=2)
    front = door(backend(games=[edited]), same)
    assert {port_of(seated(enter(front))) for _ in range(2)} == {same.server.port}
    assert caplog.text.count("its rules of tally differ from the front door's") == 1


def test_a_server_of_another_protocol_gets_no_players(backend, door, enter, caplog, monkeypatch):
    monkeypatch.setattr("net.frontdoor.servers.PROTOCOL", 3)
    assert "full or down" in refusal(enter(door(backend())))
    assert "it speaks protocol version 2, and the front door 3" in caplog.text


def test_a_server_takes_a_page_of_another_site_once_its_door_has_sent_one(backend, door, cleanup):
    server, site = backend(), "https://door.example"
    front, port = door(server, origins=(site,)), server.server.port
    for each, origin in [(port, site), (front.server.port, "https://other.example")]:
        with pytest.raises(InvalidStatus, match="403"):
            cleanup(Outsider(each, origin=origin))
    assert cleanup(Outsider(front.server.port, origin=site)).init["port"] == port
    assert "sessionId" in cleanup(Outsider(port, origin=site)).init
