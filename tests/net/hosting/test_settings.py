from dataclasses import fields
from pathlib import Path

import pytest

from games.hoops import HOOPS
from net import Limits, NetError
from net.hosting.settings import KEYS, Settings, load

SAMPLE = Path(__file__).with_name("samples") / "server-1.toml"
MANUAL = Path(__file__).parents[3] / "docs" / "hosting.md"


def written(folder, text):
    (path := folder / "server.toml").write_bytes(text.encode())
    return path


def test_the_sample_of_version_1_still_reads():
    settings, here = load(SAMPLE, {}, {}), SAMPLE.parent
    assert (settings.hosts, settings.port) == (("127.0.0.1", "::1"), 7800)
    assert settings.games == ("hoops", str(here / "mine/coins.py"))
    assert (settings.password, settings.key) == ("sésame", here / "tls/key.pem")
    assert (settings.record, settings.keep_replays) == (here / "replays", 200)
    assert (settings.limits.rooms, settings.limits.silence) == (40, 4.5)
    assert settings.game_settings([HOOPS])["hoops"].winning_score == 21
    assert "sésame" not in repr(settings)


def test_a_file_from_windows_reads_like_any_other(tmp_path):
    text = SAMPLE.read_text(encoding="utf-8")
    usual = load(written(tmp_path, text), {}, {})
    assert load(written(tmp_path, "\ufeff" + text.replace("\n", "\r\n")), {}, {}) == usual


def test_a_flag_wins_over_the_environment_and_that_over_the_file():
    environment = {
        "BACKCOURT_CONFIG": str(SAMPLE),
        "BACKCOURT_PORT": "1",
        "BACKCOURT_PASSWORD": "1234",
        "BACKCOURT_GAMES": "hoops, pong",
        "BACKCOURT_LIMITS": "rooms=2,idle=3",
        "BACKCOURT_SETTINGS": "hoops.winning_score=5",
    }
    settings = load(None, environment, {"port": 0, "password": None, "limits": ["rooms=7"]})
    assert (settings.port, settings.password, settings.games) == (0, "1234", ("hoops", "pong"))
    assert (settings.limits.rooms, settings.limits.idle, settings.limits.spectators) == (7, 3, 4)
    assert settings.game_settings([HOOPS])["hoops"].winning_score == 5


def test_with_nothing_given_the_metrics_are_off_and_would_be_on_loopback():
    settings = load(None, {"BACKCOURT_PORT": "", "BACKCOURT_UNRELATED": "x"}, {})
    assert settings == Settings()
    assert (settings.metrics_port, settings.metrics_host) == (None, "127.0.0.1")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("prot = 1", "prot: there is no such key; did you mean port?"),
        ("port = 70000", "port: expected int <= 65535"),
        ('port = "x"', "port: expected int, got str"),
        ("hosts = []", "hosts: expected array of length >= 1"),
        ('log_format = "xml"', 'it is "plain" or "json"'),
        ("drain_seconds = nan", "drain_seconds: expected float"),
        ('record = ""', "record: expected a path"),
        ("version = 2", "version: this Backcourt reads version 1, not 2"),
        ("port = ", "is not TOML: Invalid value"),
        ("limits = 3", "limits: name one limit"),
        ("[limits]\nroom = 1", "limits.room: there is no such limit; did you mean rooms?"),
        ("[limits]\nrooms = 0", "limits.rooms: it must be above 0"),
        ("[limits]\nrooms = 1.5", "limits.rooms: expected int, got float"),
        ("[limits]\nhistory = inf", "limits.history: it must be above 0 and below"),
        ("[limits]\nbusy = 85", "limits.busy: it is a share"),
        ("[settings.chess]\nx = 1", "settings.chess.x: there is no such game"),
        ("[settings.hoops]\nx = 1", "settings.hoops.x: there is no such setting"),
        ("[settings.hoops]\nwinning_score = -1", "settings.hoops.winning_score: Terms"),
        ("[settings.hoops]\nwinning_score = [1, 2]", "it takes one value"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_cause(tmp_path, text, cause):
    path = written(tmp_path, text)
    with pytest.raises(NetError) as error:
        load(path, {}, {"port": 1}).game_settings([HOOPS])
    assert str(error.value).startswith(str(path))
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("environment", "flags", "line"),
    [
        ({"BACKCOURT_PORT": "x"}, {}, "BACKCOURT_PORT: port: expected int"),
        ({"BACKCOURT_PASWORD": "x"}, {}, "did you mean BACKCOURT_PASSWORD"),
        ({"BACKCOURT_HOST": "::1"}, {}, "did you mean BACKCOURT_HOSTS"),
        ({}, {"limits": ["rooms"]}, "--limit: write NAME=NUMBER"),
        ({}, {"limits": [""]}, "--limit: write NAME=NUMBER"),
    ],
)
def test_a_mistake_outside_the_file_names_its_source(environment, flags, line):
    with pytest.raises(NetError, match=line):
        load(None, environment, flags)


@pytest.mark.parametrize("text", ["password = 8675309", "password = 8675309x", 'pasword="8675309"'])
def test_no_error_repeats_a_password(tmp_path, text):
    with pytest.raises(NetError) as error:
        load(written(tmp_path, text), {}, {})
    assert "8675309" not in str(error.value)


def test_the_manual_names_every_key_and_limit():
    manual = MANUAL.read_text(encoding="utf-8")
    names = [*KEYS, *(field.name for field in fields(Limits))]
    assert [name for name in names if f"`{name}`" not in manual] == []
