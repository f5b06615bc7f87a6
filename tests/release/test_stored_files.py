"""What each release stored, besides its matches, still applies."""

import json
import runpy
import shutil

import pytest
from msgspec import to_builtins

from ecs import load_world
from games.hoops import HOOPS
from games.pong import PONG
from net import Client, Server
from tests.platforms import move_data
from tests.release.installs import MAIN, RELEASES, SAMPLES, wait_for


@pytest.fixture(params=RELEASES)
def stored(request):
    return SAMPLES / request.param


def pin_in(folder):
    """Return the one server that a release's client has pinned, and its fingerprint."""
    (pin,) = json.loads((folder / "known_servers.json").read_bytes())["servers"].items()
    return pin


def put(sample, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(sample, path)


def settled(client):
    """Ask for a match, and return the status once the client plays or has given up."""
    client.quick_match()
    wait_for(lambda: client.poll() or client.status in ("playing", "closed"))
    return client.status


def test_the_server_config_and_the_bans_apply(today, stored):
    config = put(stored / "server.toml", today.home / "server.toml")
    put(stored / "coins.py", today.home / "mine" / "coins.py")
    put(stored / "bans.json", today.home / "state" / "bans.json")
    for name in ("chain.pem", "key.pem"):
        put(stored / "server.pem", today.home / "tls" / name)
    with today.serve("--config", config) as server:
        assert (server["games"], server["fingerprint"]) == ("hoops, coins", pin_in(stored)[1])
        bans = today.json("admin", "bans", "--config", config)
        assert bans["banned"] == ["192.0.2.7/32", "2001:db8::/64"]
        with Client(HOOPS, server["address"], folder=today.home) as stranger:
            assert settled(stranger) == "closed"
            assert "password" in stranger.reason
        with Client(HOOPS, server["address"], password="sésame", folder=today.home) as player:
            assert settled(player) == "playing"
            assert player.world.resource(HOOPS.settings).winning_score.tolist() == [21]


@pytest.mark.parametrize("kept", [True, False], ids=["kept certificate", "new certificate"])
def test_a_pin_holds_a_server_to_its_certificate(kept, stored, tmp_path):
    if kept:
        put(stored / "server.pem", tmp_path / "server.pem")
    with Server([PONG], hosts=["127.0.0.1"], port=0, folder=tmp_path).start() as server:
        address = f"127.0.0.1:{server.port}"
        pins = (stored / "known_servers.json").read_text("utf-8")
        (tmp_path / "known_servers.json").write_text(pins.replace(pin_in(stored)[0], address))
        with Client(PONG, address, folder=tmp_path) as client:
            assert settled(client) == ("playing" if kept else "closed")
            assert kept or pin_in(stored)[1] in client.reason


def test_the_settings_apply_and_survive_being_saved_again(today, stored, display):
    path = put(stored / "settings.json", today.home / "config" / "backcourt" / "settings.json")
    before = json.loads(path.read_bytes())
    with (
        Server([PONG], hosts=["127.0.0.1"], port=0, folder=today.home).start() as server,
        Client(PONG, server.local_address, folder=today.home) as other,
    ):
        assert settled(other) == "playing"
        with today.start(*MAIN, "join", server.local_address, "--game", "pong"):
            wait_for(lambda: other.poll() or before["name"] in other.names)
            wait_for(lambda: json.loads(path.read_bytes())["servers"] != before["servers"])
    after = json.loads(path.read_bytes())
    assert after["servers"][1:] == before["servers"]
    for key in before.keys() - {"version", "servers"}:
        assert after[key] == before[key]


def test_a_crash_folder_raises_its_error_again(stored):
    game, folder = runpy.run_path(str(SAMPLES / "fragile.py"))["FRAGILE"], stored / "crash"
    inputs = game.input(**json.loads((folder / "tick.json").read_text())["inputs"])
    with pytest.raises(ValueError, match="the fuse has burnt down"):
        game.step(load_world(folder / "world.bcw", game), inputs)


def test_a_saved_profile_is_compared(stored, today):
    report = today.json("profile", "pong", "--ticks", 5, "--compare", stored / "profile.json")
    assert (report["compared"]["matches"], report["compared"]["ticks"]) == (1, 20)


def test_the_records_are_read_whole_and_survive_being_saved_again(tmp_path, monkeypatch, display):
    from games.app.records import RecordBook

    move_data(monkeypatch, tmp_path)
    path = put(SAMPLES / "60a92c2" / "records.json", tmp_path / "backcourt" / "records.json")
    before, book = json.loads(path.read_bytes()), RecordBook()
    book.change(lambda records: None)
    for found in (to_builtins(book.records), json.loads(path.read_bytes())):
        for key in before.keys() - {"version"}:
            assert found[key] == before[key]
    assert not book.problem
