"""A door before a fleet, whose Kubernetes is a stand-in and whose servers are real."""

import time
from collections import Counter
from dataclasses import replace
from email.utils import formatdate

import pytest

from net import NetError
from net.frontdoor.fleet import Fleet
from net.frontdoor.kubernetes import Kubernetes, KubernetesError
from net.hosting.agones import RETIRED_LABEL
from tests.net.frontdoor.cluster import Cluster
from tests.net.frontdoor.doors import port_of, seated
from tests.net.hosting.served import wait_for
from tests.net.loopback import play, poll_until, settled
from tests.net.tally import TALLY


@pytest.fixture
def cluster(cleanup, tmp_path, monkeypatch):
    monkeypatch.setattr("net.frontdoor.fleet.WATCH_PAUSES", (0.01, 0.05))
    monkeypatch.setattr("net.frontdoor.fleet.ALLOCATION_PAUSE", 0.05)
    return cleanup(Cluster(tmp_path / "account"))


@pytest.fixture
def front(cluster, door):
    made = door(pool=Fleet(cluster.client()))
    wait_for(lambda: "watch" in cluster.calls)
    return made


def follows(front, *backends):
    ports = {each.server.port for each in backends}
    wait_for(lambda: {address.port for address in front.door.servers.pool.servers} == ports)


def test_a_server_is_allocated_for_a_player_and_the_next_before_it_is_full(
    cluster, front, backend, enter
):
    for name in "abc":
        cluster.put(name, backend(rooms=6))
    wait_for(lambda: len(front.door.servers.pool.reserves) == 3)
    assert "create" not in cluster.calls
    players = [seated(enter(front)) for _ in range(4)]
    assert cluster.allocated() == {"a"}
    players.append(seated(enter(front)))
    poll_until(lambda: front.stats.servers == 2, *players)
    players.append(seated(enter(front)))
    assert len({*map(port_of, players)}) == 1
    assert cluster.allocated() == {"a", "b"}


def test_a_burst_takes_every_free_room_and_the_rest_wait_for_the_fleet_to_grow(
    cluster, front, backend, enter
):
    for name in "ab":
        cluster.put(name, backend(rooms=4))
    players = [enter(front) for _ in range(10)]
    expected = {"playing": 8, "lobby": 2}
    poll_until(lambda: Counter(each.status for each in players) == expected, *players)
    waiting = [each for each in players if each.status == "lobby"]
    poll_until(lambda: all(each.chat for each in waiting), *players)
    assert {each.chat[0].text for each in waiting} == {"Waiting for a server."}
    assert [each for each in players if each.asking] == waiting
    cluster.put("c", backend(rooms=4))
    seated(*players)
    assert len({each.room for each in players}) == 10


def test_after_an_upgrade_newcomers_get_a_new_server_and_friends_the_old(
    cluster, front, backend, enter
):
    old, idle, new = backend(), backend(), backend()
    cluster.put("old", old)
    player = seated(enter(front, "quick_match"))
    cluster.put("old", old, "Allocated", {RETIRED_LABEL: "true"})
    cluster.put("idle", idle, "Ready", {RETIRED_LABEL: "true"})
    cluster.put("new", new)
    poll_until(lambda: not front.door.servers.directory.free_rooms, player)
    newcomer, friend = enter(front, "quick_match"), enter(front, "join", player.room)
    play(newcomer, friend, player)
    assert (port_of(newcomer), port_of(friend)) == (new.server.port, old.server.port)
    cluster.delete("old")
    follows(front, new)


def test_the_door_is_no_guest_so_an_empty_server_can_give_itself_back(cluster, front, backend):
    server = backend()
    cluster.put("a", server, "Allocated")
    wait_for(lambda: front.stats.servers)
    taken_at = server.stats.taken_at
    wait_for(lambda: server.stats.taken_at > taken_at)
    assert server.stats.guests == 0
    cluster.put("a", server, "Ready")
    wait_for(lambda: not front.stats.servers and not server.backend.doors)
    assert "create" not in cluster.calls


def test_a_watch_that_ends_goes_on_and_one_that_is_too_old_lists_again(
    cluster, front, backend, caplog
):
    first, second = backend(), backend()
    cluster.end_watches()
    cluster.put("a", first, "Allocated")
    follows(front, first)
    assert cluster.calls.count("list") == 1
    with cluster.changed:
        cluster.delete("a")
        cluster.put("b", second, "Allocated")
        cluster.end_watches(compact=True)
    follows(front, second)
    assert cluster.calls.count("list") == 2
    assert "kubernetes_failed" not in caplog.text


def test_while_kubernetes_refuses_the_known_servers_are_used_and_it_is_logged_once(
    cluster, front, backend, enter, caplog
):
    first, second = backend(), backend()
    cluster.put("a", first, "Allocated")
    follows(front, first)
    cluster.refused = {"watch"}
    cluster.end_watches()
    wait_for(lambda: cluster.calls.count("watch") > 4)
    assert caplog.text.count("status 403: the account cannot watch") == 1
    cluster.token, cluster.refused = "renewed", set()
    cluster.end_watches()
    wait_for(lambda: "status 401" in caplog.text)
    assert port_of(seated(enter(front))) == first.server.port
    cluster.put("b", second, "Allocated")
    (cluster.folder / "token").write_text("renewed")
    follows(front, first, second)


def test_a_refused_allocation_is_logged_and_tried_again(cluster, front, backend, enter, caplog):
    cluster.refused = {"create"}
    cluster.put("a", backend())
    player = enter(front)
    poll_until(lambda: cluster.calls.count("create") > 2, player)
    assert caplog.text.count("status 403: the account cannot create") == 1
    cluster.refused = set()
    seated(player)


@pytest.mark.parametrize(
    "header", [lambda: "600", lambda: formatdate(time.time() + 600, usegmt=True)]
)
def test_no_call_is_made_before_the_time_that_a_refusal_names(cluster, monkeypatch, header):
    client, cluster.retry_after = cluster.client(), {"create": header()}
    for call in (client.allocate, client.allocate, client.list, lambda: client.store_bans({})):
        with pytest.raises(KubernetesError, match="status 429"):
            call()
    assert cluster.calls == ["create"]
    assert client._refused_until - time.perf_counter() == pytest.approx(600, abs=60)
    client._refused_until -= 600
    assert client.list().items == []


def test_a_player_is_seated_once_the_wait_that_kubernetes_asked_for_is_over(
    cluster, front, backend, enter
):
    cluster.put("a", backend())
    cluster.retry_after, started = {"create": "1"}, time.perf_counter()
    seated(enter(front))
    assert time.perf_counter() - started > 1


def test_bans_hold_when_every_process_restarts_with_an_empty_disk(
    cluster, front, door, backend, connect
):
    for command, target in [("ban", "127.0.0.1"), ("ban", "192.0.2.1"), ("unban", "192.0.2.1")]:
        assert "not_saved" not in front.run_command(command, target)
    front.server.stop()
    server = backend()
    (early := connect(server.server.local_address)).quick_match()
    play(early)
    cluster.put("a", server, "Allocated")
    heir = door(pool=Fleet(cluster.client()))
    assert heir.run_command("bans") == {"banned": ["127.0.0.1/32"]}
    assert "banned" in settled(connect(heir.server.local_address)).reason
    poll_until(lambda: "banned" in early.reason, early)


def test_a_ban_that_kubernetes_refuses_holds_and_is_stored_later(cluster, front):
    cluster.refused = {"patch"}
    assert "cannot patch" in front.run_command("ban", "192.0.2.1")["not_saved"]
    cluster.refused = set()
    wait_for(lambda: "192.0.2.1/32" in str(cluster.bans))


def test_a_door_outside_a_cluster_says_so(monkeypatch, tmp_path):
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    with pytest.raises(NetError, match="runs in its cluster"):
        Kubernetes.from_pod("backcourt")
    with pytest.raises(NetError, match="cannot read the service account"):
        Kubernetes("localhost", 1, tmp_path, "backcourt")


def test_no_more_servers_are_allocated_while_one_has_other_rules(cluster, front, backend, enter):
    for name in "abc":
        cluster.put(name, backend(games=[replace(TALLY, rules_version=9)]))
    player = enter(front)
    poll_until(lambda: front.stats.servers, player)
    taken_at = front.stats.taken_at
    poll_until(lambda: front.stats.taken_at > taken_at + 1, player)
    assert (cluster.calls.count("create"), player.asking) == (1, True)
