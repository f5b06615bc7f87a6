"""`backcourt serve --workers`, in real processes. Each start takes seconds, so tests share them."""

import json
import os
import signal
from pathlib import Path

import pytest

from games.catalog import find_game
from games.cli import main
from games.pong import PONG
from net import Client, NetError
from net.frontdoor.supervisor import worker_count
from net.frontdoor.worker import decode_settings, encode_settings
from net.hosting.settings import load
from net.replay import Replay
from net.transport.ports import bind
from tests.net import tally
from tests.net.frontdoor.doors import ServedDoor, free_ports, listens, port_of, refusal, seated
from tests.net.frontdoor.soak import passed, soak
from tests.net.hosting.served import wait_for
from tests.net.loopback import play, poll_until, settled
from tests.platforms import KILL, posix_only

needs_signals = posix_only("one process can send another SIGHUP and SIGTERM")


@pytest.fixture
def start(cleanup, tmp_path):
    """Start a door with two workers, always on the same ports and with the same files."""
    port, config = free_ports(3), tmp_path / "server.toml"
    config.write_text('record = "replays"\n[limits]\nbusy = 1\nrooms = 1\nsilence = 60')

    def door(name="first"):
        (tmp_path / name).mkdir()
        options = ["--config", config, "--data", tmp_path, "--port", str(port), "--game", "pong"]
        return cleanup(ServedDoor(tmp_path / name, *options, "--workers", "2"))

    return door


@pytest.fixture
def enter(cleanup):
    def client(door, room=None, **options):
        made = cleanup(Client(PONG, door.address, **options))
        made.join(room) if room else made.create_room()
        return made

    return client


def admin(folder, capsys, *command):
    assert main(["admin", *command, "--json", "--data", str(folder)]) == 0
    return json.loads(capsys.readouterr().out)


@needs_signals
def test_workers_are_one_server_to_their_host_from_the_start_to_the_drain(
    start, enter, tmp_path, capsys
):
    door = start()
    port = door.address.port
    assert f"on ports {port} to {port + 2}, UDP and TCP" in door.out.read_text()
    players = [seated(enter(door, name=name)) for name in ("Ada", "Bo")]
    assert {*map(port_of, players)} == {port + 1, port + 2}
    poll_until(lambda: door.metric("backcourt_rooms") == 2, *players)
    assert "full" in refusal(enter(door))
    rooms = admin(tmp_path, capsys, "rooms")["rooms"]
    assert {room["code"] for room in rooms} == {each.room for each in players}

    config = tmp_path / "server.toml"
    config.write_text('password = "sesame"\n' + config.read_text())
    door.process.send_signal(signal.SIGHUP)
    poll_until(lambda: len(door.events("reloaded")) == 3, *players)
    for worker in door.workers():
        with Client(PONG, f"127.0.0.1:{worker}") as stranger:
            assert settled(stranger).reason == "this server needs a password"
    friends = [enter(door, each.room, password="sesame") for each in players]
    play(*players, *friends)

    door.process.terminate()
    poll_until(lambda: all(each.chat for each in players), *players, *friends)
    assert door.process.poll() is None
    for each in players + friends:
        each.close()
    door.process.terminate()
    assert door.process.wait(30) == 0
    assert not any(map(listens, door.workers()))
    replays = list((tmp_path / "replays").glob("worker-*/*"))
    assert len(replays) >= 2
    assert all(Replay(path).verify(PONG).verified for path in replays)


def test_a_death_ends_only_its_own_rooms_and_a_new_door_adopts_the_workers(start, enter):
    door = start()
    lucky, unlucky = (seated(enter(door)) for _ in range(2))
    room, port, workers = lucky.room, port_of(unlucky), door.workers()
    os.kill(workers[port], KILL)
    poll_until(lambda: unlucky.status == "lobby", lucky, unlucky, seconds=60)
    assert "there is no room" in unlucky.refusal
    poll_until(lambda: door.metric("backcourt_servers") == 2, lucky, unlucky)
    unlucky.create_room()
    seated(unlucky, lucky)
    assert port_of(unlucky) == port
    assert door.workers().items() ^ workers.items() == {
        (port, workers[port]),
        (port, door.workers()[port]),
    }

    door.kill()
    play(lucky, unlucky)
    heir = start("second")
    assert heir.workers() == {}
    friend = enter(heir, room)
    play(friend, lucky)
    assert (friend.room, lucky.room) == (room, room)
    if os.name == "posix":  # On Windows, `terminate` kills.
        heir.process.terminate()
        wait_for(lambda: heir.events("draining"))
        heir.process.terminate()
        assert heir.process.wait(30) == 0
        wait_for(lambda: not any(map(listens, workers)))


@needs_signals
def test_a_short_soak_disturbs_no_match_on_a_living_worker(tmp_path):
    report = soak(tmp_path, seconds=1, kills=2, players=4, workers=2, longest_stay=2)
    assert passed(report), report


def test_a_port_that_something_else_has_is_named(cleanup, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("net.frontdoor.supervisor.ADOPTION_TIME", 0.1)
    port = free_ports(2)
    for each in bind(["127.0.0.1"], port + 1)[0]:
        cleanup(each)
    options = ["--host", "127.0.0.1", "--port", str(port), "--data", str(tmp_path)]
    assert main(["serve", *options, "--game", "pong", "--workers", "1"]) == 1
    assert str(port + 1) in capsys.readouterr().err.partition("worker 1 did not start")[2]
    assert not listens(port)


def test_a_worker_gets_every_kind_of_setting(tmp_path):
    flags = {"trusted_proxies": ["10.0.0.0/8", "::1"], "origins": ["https://example.org"]}
    flags |= {"limits": ["rooms=3"], "settings": ["pong.speed=0.01"], "record": tmp_path}
    settings = load(None, {"BACKCOURT_PASSWORD": "pässword"}, flags)
    copy = decode_settings(encode_settings(settings))
    assert copy == settings
    assert copy.game_settings([PONG])["pong"].speed == pytest.approx(0.01)


def test_auto_takes_a_worker_for_each_core_that_the_process_may_use(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {0, 2, 5}, raising=False)
    assert worker_count(load(None, {"BACKCOURT_WORKERS": "auto"}, {})) == 3
    with pytest.raises(NetError, match="3 workers take the ports after 65533"):
        worker_count(load(None, {}, {"workers": "3", "port": 65533}))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"workers": "0"}, "--workers"),
        ({"workers": "many"}, "a number or auto"),
        ({"workers": "2", "fleet": "backcourt"}, "not both"),
        ({"servers": ["a:1"]}, "set door_secret too"),
        ({"servers": ["a:1", "a:1"], "door_secret": "x" * 16}, "listed twice"),
        ({"fleet": "../pods", "door_secret": "x" * 16}, "--fleet"),
        ({"door_secret": "short"}, "16"),
    ],
)
def test_a_door_that_cannot_work_is_refused(flags, cause):
    with pytest.raises(NetError, match=cause):
        load(None, {}, flags)


def test_a_worker_that_starts_from_an_edited_game_file_is_refused(cleanup, tmp_path):
    text = Path(tally.__file__).read_text("utf-8")
    (file := tmp_path / "tally.py").write_text(text, "utf-8")
    door = cleanup(ServedDoor(tmp_path, "--game", file, "--workers", "2", "--limit", "busy=1"))
    (_, pid), (kept, _) = door.workers().items()
    file.write_text(text.replace("SPARK_TICKS = 6", "SPARK_TICKS = 7"), "utf-8")
    os.kill(pid, KILL)
    (refused,) = wait_for(lambda: door.events("server_refused"))
    assert "its rules of tally differ" in refused["cause"]
    for _ in range(3):
        (player := cleanup(Client(tally.TALLY, door.address))).create_room()
        assert port_of(seated(player)) == kept
    wait_for(lambda: len(door.events("worker_ended")) == 2)
    with Client(find_game(str(file)), door.address) as edited:
        assert "its rules differ" in settled(edited).reason
