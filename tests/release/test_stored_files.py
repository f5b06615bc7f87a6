"""The settings, server config, bans, pins and certificate that the release stored still apply."""

import json
import shutil
from pathlib import Path

import pytest

from games.hoops import HOOPS
from games.pong import PONG
from net import Client, Server
from tests.release.installs import MAIN, wait_for

SAMPLES = Path(__file__).parent / "samples"
PINS = (SAMPLES / "known_servers.json").read_text("utf-8")
((PINNED_SERVER, FINGERPRINT),) = json.loads(PINS)["servers"].items()


def put(sample, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(sample, path)


def settled(client):
    """Ask for a match, and return the status once the client plays or has given up."""
    client.quick_match()
    wait_for(lambda: client.poll() or client.status in ("playing", "closed"))
    return client.status


def test_the_server_config_and_the_bans_apply(today, released_source):
    config = put(SAMPLES / "server.toml", today.home / "server.toml")
    put(released_source / "examples" / "coins.py", today.home / "mine" / "coins.py")
    put(SAMPLES / "bans.json", today.home / "state" / "bans.json")
    for name in ("chain.pem", "key.pem"):
        put(SAMPLES / "server.pem", today.home / "tls" / name)
    with today.serve("--config", config) as server:
        assert (server["games"], server["fingerprint"]) == ("hoops, coins", FINGERPRINT)
        bans = today.json("admin", "bans", "--config", config)
        assert bans["banned"] == ["192.0.2.7/32", "2001:db8::/64"]
        with Client(HOOPS, server["address"], folder=today.home) as stranger:
            assert settled(stranger) == "closed"
            assert "password" in stranger.reason
        with Client(HOOPS, server["address"], password="sésame", folder=today.home) as player:
            assert settled(player) == "playing"
            assert player.world.resource(HOOPS.settings).winning_score.tolist() == [21]


@pytest.mark.parametrize("kept", [True, False], ids=["kept certificate", "new certificate"])
def test_a_pin_holds_a_server_to_its_certificate(kept, tmp_path):
    if kept:
        put(SAMPLES / "server.pem", tmp_path / "server.pem")
    with Server([PONG], hosts=["127.0.0.1"], port=0, folder=tmp_path).start() as server:
        address = f"127.0.0.1:{server.port}"
        (tmp_path / "known_servers.json").write_text(PINS.replace(PINNED_SERVER, address))
        with Client(PONG, address, folder=tmp_path) as client:
            assert settled(client) == ("playing" if kept else "closed")
            assert kept or FINGERPRINT in client.reason


def test_the_settings_apply_and_survive_being_saved_again(today, display):
    path = put(SAMPLES / "settings.json", today.home / "config" / "backcourt" / "settings.json")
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
