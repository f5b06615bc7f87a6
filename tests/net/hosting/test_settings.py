from dataclasses import fields
from pathlib import Path

import pytest

from games.hoops import HOOPS
from net import Limits, NetError
from net.hosting.settings import KEYS, Settings, load
from tests.platforms import posix_only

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
        (r'record = "D:\backcourt\replays"', "a backslash is an escape"),
        (r'record = "C:\Users\Ada"', "a backslash is an escape"),
        (r'games = ["D:\tug.py"]', "a backslash is an escape"),
        ('password = "a"\npassword_file = "b"', "not both"),
        ('password_file = "absent"', "absent: No such file"),
        ('trusted_proxies = ["nginx"]', "'nginx' is no IP address"),
        ('trusted_proxies = "127.0.0.1"', "trusted_proxies: expected array"),
        ('origins = ["play.example"]', "such as https://"),
        ('origins = ["https://play.example/pong"]', "such as https://"),
        ("[limits]\naddress_share = 50", "it is a share"),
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
        ({"BACKCOURT_PASS": "x"}, {}, "did you mean BACKCOURT_PASSWORD"),
        ({"backcourt_password": "x"}, {}, "did you mean BACKCOURT_PASSWORD"),
        ({"BACKCOURT_PASSFILE": "x"}, {}, "did you mean BACKCOURT_PASSWORD_FILE"),
        ({"BACKCOURT_CERT": "x"}, {}, "did you mean BACKCOURT_CERTIFICATE"),
        ({"BACKCOURT_CONFIG_FILE": "x"}, {}, "did you mean BACKCOURT_CONFIG"),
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


@pytest.mark.parametrize(
    "text", ["é b", "é b\n", "\ufeffé b\r\n\r\n", "é b ", "é b \t\r\n \n", "\n é b\xa0"]
)
def test_a_password_file_is_read_and_wins_like_any_variable(tmp_path, text):
    (secret := tmp_path / "secret").write_bytes(text.encode())
    config, environment = (
        written(tmp_path, 'password = "a"'),
        {"BACKCOURT_PASSWORD_FILE": str(secret)},
    )
    assert load(config, environment, {}).password == "é b"
    assert load(config, {"BACKCOURT_PASSWORD": text.lstrip("\ufeff")}, {}).password == "é b"
    assert load(config, environment, {"password": "c"}).password == "c"


@pytest.mark.parametrize("data", [b"", b"\n", b" \n", b"a\nb", "a".encode("utf-16"), b"a\0"])
def test_a_password_file_without_one_line_of_text_opens_no_server(tmp_path, data):
    (secret := tmp_path / "secret").write_bytes(data)
    with pytest.raises(NetError, match=r"secret (must hold one line|is not in UTF-8)"):
        load(None, {}, {"password_file": secret})


def test_an_empty_password_leaves_that_of_the_file(tmp_path):
    config = written(tmp_path, 'password = "a"')
    assert load(config, {"BACKCOURT_PASSWORD": ""}, {"password": ""}).password == "a"


def test_the_variables_that_kubernetes_and_the_engine_use_are_no_mistakes():
    names = ["SERVICE_HOST", "SERVICE_PORT", "PORT_7777_TCP_ADDR", "RULES", "TRACEBACK"]
    assert load(None, {f"BACKCOURT_{name}": "1" for name in names}, {}) == Settings()


def test_a_tilde_is_the_home_folder(tmp_path):
    config = written(tmp_path, 'record = "~/replays"\ngames = ["~/TUG.PY"]')
    settings, home = load(config, {"BACKCOURT_DATA": "~"}, {}), Path.home()
    assert (settings.record, settings.data) == (home / "replays", home)
    assert settings.games == (str(home / "TUG.PY"),)


@posix_only("/dev/zero never ends")
@pytest.mark.parametrize("variable", ["BACKCOURT_CONFIG", "BACKCOURT_PASSWORD_FILE"])
def test_a_file_that_never_ends_is_refused(variable):
    with pytest.raises(NetError, match="/dev/zero: it is over 8 MiB"):
        load(None, {variable: "/dev/zero"}, {})


def test_the_manual_names_every_key_and_limit():
    manual = MANUAL.read_text(encoding="utf-8")
    names = [*KEYS, *(field.name for field in fields(Limits))]
    assert [name for name in names if f"`{name}`" not in manual] == []
