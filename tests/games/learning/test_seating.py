"""`--bots FILE.py`."""

import json
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from pathlib import Path

import pytest

from games.cli import main
from games.cli.analysis.standings import wilson_interval
from games.learning import VectorEnv
from games.pong import PONG

BACKCOURT = [sys.executable, "-c", "from games.cli import main; raise SystemExit(main())"]
FOLLOW = "REPEAT = 3\ndef policy(seen):\n    return (seen[:, [3]] - seen[:, [0]]) / 7\n"
STILL = "from games.pong import PONG\ndef bots(level):\n    return PONG.blank_inputs\n"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "follow.py").write_text(FOLLOW.replace("\n", "\r\n"), "utf-8-sig")
    (tmp_path / "still.py").write_text(STILL)


def sim(capsys, *words):
    assert main(["sim", "pong", "--set", "speed=0.04", "--matches", "4", "--json", *words]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_seated_policy_plays_the_very_episodes_that_it_was_trained_on(capsys):
    report = sim(capsys, "--bots", "2=follow.py", "--level", "easy")
    envs = VectorEnv(PONG, 4, seats=[1], bots="easy", settings=PONG.settings(speed=0.04), repeat=3)
    (seen, _), ends, steps = envs.reset(seed=0), {}, 0
    while len(ends) < 4:
        seen, _, ended, _, infos = envs.step((seen[:, [3]] - seen[:, [0]]) / 7)
        steps += 1
        for env in ended.nonzero()[0]:
            ends.setdefault(env, (infos["score"][env].tolist(), steps))
    expected = [(match["score"], -(-match["ticks"] // 3)) for match in report["matches"]]
    assert [ends[env] for env in range(4)] == expected
    assert len({steps for _, steps in expected}) > 1
    assert [side["bots"] for side in report["sides"]] == ["easy", "follow.py"]


def test_sim_reports_how_two_files_fare_on_any_number_of_cores(capsys):
    words = ["--bots", "still.py", "--bots", "follow.py"]
    report = sim(capsys, *words)
    assert [side["wins"] for side in report["sides"]] == [0, 4]
    assert sim(capsys, *words, "--cores", "2")["matches"] == report["matches"]
    assert main(["sim", "pong", "--set", "speed=0.04", "--matches", "4", *words]) == 0
    line = "Side 2, follow.py: won 100.0% (51.0% to 100.0%), and scored 11.0 ± 0.0."
    assert line in capsys.readouterr().out


def test_the_interval_is_wilsons():
    """The first example of Newcombe's comparison of seven methods."""
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@pytest.mark.parametrize(
    ("words", "source", "message"),
    [
        ("sim pong --bots gone.py", "", "gone.py: no such file"),
        ("sim pong --bots weights.npz", "", "a .py file or one of easy, normal, hard"),
        ("sim pong --bots 3=follow.py", "", "pong has no side 3"),
        ("sim pong --bots 2=still.py --bots follow.py", "", "side 2 is given both"),
        ("sim pong --bots x.py", "", "x.py must define policy(observations), or else bots(level)"),
        ("sim pong --bots x.py", FOLLOW + "REPEAT = 0", "x.py: REPEAT is a whole number"),
        ("play pong --bots x.py", "def policy(seen):\n    1 / 0", "x.py:2: ZeroDivisionError"),
        ("sim pong --bots x.py", "policy = lambda s: s[:, :1] + 9", "x.py, in pong: dy is 9"),
        ("sim breaker --bots still.py", "", "bots must return BreakerInput"),
        ("serve --check --bots follow.py", "", "they play one game; name it with --game"),
        ("serve --check --game pong --bots follow.py", "", "a server of pong seats none"),
        ("serve --check --game breaker --bots follow.py", "", "for stick, pointing, pointer"),
        ("bot 127.0.0.1:1 --game breaker --bots follow.py", "", "the policy of follow.py, in"),
    ],
)
def test_a_mistake_gets_one_line_before_any_match(words, source, message, tmp_path, capsys):
    (tmp_path / "x.py").write_text(source)
    assert main(words.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_servers_file_names_bots_relative_to_itself(tmp_path, capsys):
    (folder := tmp_path / "etc").mkdir()
    (folder / "rest.py").write_text("policy = lambda seen: seen[:, :4] * 0")
    (folder / "server.toml").write_text('games = ["breaker"]\nbots = ["1=rest.py"]')
    assert main(["serve", "--check", "--config", "etc/server.toml"]) == 0
    assert tomllib.loads(capsys.readouterr().out)["bots"] == [f"1={Path('etc/rest.py')}"]


TELLTALE = """
from pathlib import Path
def policy(seen):
    if {seen_it}:
        Path(__file__).with_suffix(".seen").touch()
    return [{action}] * len(seen)
"""
RUNNER = TELLTALE.format(seen_it="(seen[:, 0] > -0.3).any()", action=[8] + [0] * 9)
"""It runs at the other team's hoop, and leaves a file if it gets well away from its mark."""


def test_a_policy_plays_in_the_window(display, tmp_path):
    (tmp_path / "runner.py").write_text(RUNNER)
    words = "play hoops --bots 2=runner.py --ticks 40 --screenshot court.png"
    subprocess.run([*BACKCOURT, *words.split()], check=True, timeout=120)
    assert {"runner.seen", "court.png"} <= {path.name for path in tmp_path.iterdir()}


@contextmanager
def served(*words):
    command = [*BACKCOURT, "serve", "--host", "127.0.0.1", "--port", "0", "--limit", "busy=1"]
    with subprocess.Popen([*command, *words], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.strip() for line in server.stdout if line.startswith("  127.0.0.1"))
        finally:
            server.kill()


def test_policies_play_on_a_server_and_from_a_client(tmp_path, capsys):
    for name in ("host", "guest"):
        (tmp_path / f"{name}.py").write_text(RUNNER)
    with served("--game", "hoops", "--bots", "host.py") as address:
        assert main(["bot", address, "--bots", "guest.py", "--ticks", "80", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["players"][0]["desyncs"] == 0
    assert {path.stem for path in tmp_path.glob("*.seen")} == {"host", "guest"}


def test_a_policy_sees_a_broadcast_game_and_moves_in_it(tmp_path):
    source = TELLTALE.format(seen_it="seen[0, 0] > 0.5", action=[0.02])
    (tmp_path / "up.py").write_text(source)
    words = ["--game", "pong", "--bots", "up.py", "--ticks", "90"]
    with served("--game", "pong") as address:
        assert main(["bot", address, *words]) == 0
    assert (tmp_path / "up.seen").exists()
