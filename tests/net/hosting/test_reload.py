"""Reloading, `serve --check`, and the file of bans while servers run."""

import errno
import os
import signal
import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_network

import pytest

from games.cli import main
from net import NetError
from net.hosting.admin import running
from net.hosting.bans import BanList, read_bans
from net.hosting.host import Host
from net.hosting.settings import load
from net.transport.certificate import Certificate
from tests.net.hosting.served import WITHOUT_PYGLET, Served, wait_for
from tests.net.loopback import play, poll_until, settled, without_udp
from tests.net.tally import TALLY


@pytest.fixture
def config(tmp_path):
    (path := tmp_path / "server.toml").write_text('password = "old"')
    return path


@pytest.fixture
def hosted(config, cleanup):
    def read():
        return load(config, {}, {"hosts": ["127.0.0.1"], "port": 0, "limits": ["busy=1"]})

    made = Host([TALLY], read(), reread=read)
    cleanup(made.server.start())
    return made


def dial(connect, address, transport, **options):
    return without_udp(connect(address, **options), transport != "udp")


@pytest.mark.parametrize("transport", ["udp", "websocket"])
def test_a_reload_holds_for_newcomers_and_drops_nobody(
    hosted, config, connect, tmp_path, capsys, data_folder, transport
):
    (player := dial(connect, hosted.server.local_address, transport, password="old")).create_room()
    play(player)
    renewed = Certificate(folder=tmp_path).fingerprint
    config.write_text(
        'password = "new"\ncertificate = "server.pem"\ndrain_seconds = 1\n'
        "[limits]\nrooms = 1\nhistory = 2"
    )
    assert main(["admin", "reload"]) == 0
    assert "These take a restart: drain_seconds, limits.history." in capsys.readouterr().out
    address = hosted.server.local_address
    assert address.fingerprint == running(data_folder)[0].fingerprint == renewed
    stale, fresh = (dial(connect, address, transport, password=each) for each in ("old", "new"))
    fresh.create_room()
    poll_until(lambda: stale.reason and fresh.refusal, stale, fresh, player)
    assert (stale.reason, player.stats.transport) == ("wrong password", transport)
    assert "all 1 rooms" in fresh.refusal
    play(player)
    assert player.stats.reconnects == 0


def test_a_player_reconnects_across_a_change_of_password(hosted, config, connect):
    (player := connect(hosted.server.local_address, password="old")).create_room()
    play(player)
    config.write_text('password = "new"')
    hosted.reload()
    player._router.session.retry(time.perf_counter())
    poll_until(lambda: player.stats.reconnects or player.reason, player)
    assert not player.reason


@pytest.mark.parametrize("bad", ["prot = 1", 'certificate = "absent"', "[limits]\nrooms = 0", "["])
def test_a_bad_file_is_logged_and_changes_nothing(hosted, config, connect, caplog, bad):
    config.write_text(f'password = "new"\n{bad}')
    assert main(["admin", "reload"]) == 1
    assert "reload_failed" in caplog.text
    assert settled(connect(hosted.server.local_address, password="old")).status == "lobby"


@pytest.mark.skipif(os.name != "posix", reason="only POSIX has SIGHUP")
def test_sighup_reloads(tmp_path):
    (config := tmp_path / "server.toml").write_text("")
    with Served(tmp_path, "--game", "pong", "--config", config) as served:
        config.write_text('password = "sesame"')
        served.process.send_signal(signal.SIGHUP)
        assert wait_for(lambda: served.events("reloaded"))[0]["password"] is True
        assert "sesame" not in served.log.read_text()


@pytest.mark.skipif(os.name != "posix", reason="only POSIX has SIGHUP")
def test_a_server_whose_terminal_closes_drains(tmp_path):
    ours, theirs = os.openpty()
    options = ["--host", "127.0.0.1", "--port", "0", "--data", tmp_path, "--game", "pong"]
    command = [sys.executable, "-c", WITHOUT_PYGLET, "serve", *options]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs) as server:
        try:
            os.close(theirs)
            with os.fdopen(ours, "rb") as terminal:
                assert any(b"started" in line for line in terminal)
            server.send_signal(signal.SIGHUP)
            server.wait(20)
            assert not list((tmp_path / "running").iterdir())
        finally:
            server.kill()


def test_check_prints_what_would_hold_and_writes_nothing(config, capsys, data_folder):
    flags = ["serve", "--check", "--config", str(config), "--set", "hoops.winning_score=5"]
    assert main([*flags, "--limit", "rooms=7"]) == 0
    printed = capsys.readouterr().out
    assert "Players need the password" in printed
    assert '"old"' not in printed
    assert tomllib.loads(printed)["settings"]["hoops"]["winning_score"] == 5
    assert not data_folder.exists()
    for bad in (["--certificate", str(config)], ["--record", str(config)], ["--game", "chess"]):
        assert main(flags + bad) == 1
    config.write_text(printed)
    assert load(config, {}, {}).limits.rooms == 7


def test_servers_that_share_a_folder_share_their_bans(host, connect):
    first, second = host(), host()
    assert main(["admin", "ban", "127.0.0.1", "--port", str(first.server.port)]) == 0
    wait_for(lambda: second.core.admission.bans)
    assert "banned" in settled(connect(second.server.local_address)).reason
    assert main(["admin", "unban", "127.0.0.1", "--port", str(second.server.port)]) == 0
    wait_for(lambda: not first.core.admission.bans)


def test_bans_that_are_made_at_once_are_all_kept(tmp_path):
    path, networks = tmp_path / "bans.json", [ip_network(f"192.0.2.{n}") for n in range(24)]
    with ThreadPoolExecutor(4) as pool:
        causes = pool.map(lambda each: BanList(path, len).change({each: True}), networks)
    assert not any(causes)
    assert sorted(read_bans(path)) == networks


def test_a_damaged_file_of_bans_lifts_none_and_is_not_overwritten(tmp_path, caplog):
    bans = BanList(path := tmp_path / "bans.json", len)
    bans.change({ip_network("192.0.2.1"): True})
    path.write_text("{")
    bans.refresh()
    bans.refresh()
    assert caplog.text.count("reload_failed") == 1
    assert "mend or delete" in bans.change({ip_network("192.0.2.2"): True})
    assert (len(bans.networks), path.read_text()) == (2, "{")


@pytest.mark.parametrize("key", ["bans", "Banned"])
def test_a_misspelt_key_of_bans_is_named_and_a_blank_file_bans_nobody(tmp_path, key):
    (path := tmp_path / "bans.json").write_text(f'{{"version": 1, "{key}": ["192.0.2.1"]}}')
    with pytest.raises(NetError, match=f"bans.json.*unknown field `{key}`"):
        read_bans(path)
    for blank in ("", "\r\n", "\ufeff"):
        path.write_text(blank, encoding="utf-8")
        assert read_bans(path) == []


def test_on_a_full_disk_a_ban_holds_and_is_said_to_be_unsaved(
    host, connect, monkeypatch, capsys, data_folder
):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    Certificate()
    with monkeypatch.context() as disk:
        disk.setattr("os.fsync", full)
        hosted = host()
        assert main(["admin", "ban", "127.0.0.1"]) == 1
        assert "holds until the server restarts, but was not saved" in capsys.readouterr().err
    assert os.name != "posix" or (data_folder / "running").stat().st_mode & 0o077 == 0
    hosted.reload()
    assert "banned" in settled(connect(hosted.server.local_address)).reason
    assert main(["admin", "ban", "192.0.2.1"]) == 0
    assert len(read_bans(data_folder / "bans.json")) == 2
