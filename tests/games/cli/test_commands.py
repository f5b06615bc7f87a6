import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from games.catalog import working_games
from games.cli import COMMANDS, main

GAME_FILE = """
import dataclasses
from games.hoops import HOOPS as _base
MINE = dataclasses.replace(_base, name="mine", view=None)
del _base
"""


def backcourt(*arguments, check="", **environment):
    """Run the command in a new process, with no display unless one is given."""
    code = f"import sys; from games.cli import main; status = main()\n{check}\nsys.exit(status)"
    inherited = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        env=inherited | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )


def sim(capsys, *arguments):
    assert main(["sim", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_sim_gives_match_i_the_seed_plus_i(capsys):
    report = sim(capsys, "hoops", "--matches", 3, "--seed", 5, "--ticks", 200)
    assert [(m["seed"], m["ticks"], m["winner"]) for m in report["matches"]] == [
        (seed, 200, None) for seed in (5, 6, 7)
    ]
    assert sim(capsys, "hoops", "--seed", 6, "--ticks", 200)["matches"] == report["matches"][1:2]
    assert report["seconds"] > 0


def test_sim_adds_up_totals_but_not_records(capsys):
    arguments = ["pong", "--matches", "3", "--ticks", "2000"]
    stats = [match["stats"] for match in sim(capsys, *arguments)["matches"]]
    returns, rallies = ([each[name] for each in stats] for name in ("returns", "longest_rally"))
    assert max(rallies) < sum(rallies)
    assert main(["sim", *arguments]) == 0
    assert f"returns {sum(returns)}, longest rally {max(rallies)}\n" in capsys.readouterr().out


def test_several_cores_give_the_same_matches(capsys):
    arguments = ("hoops", "--matches", 5, "--ticks", 300)
    assert sim(capsys, *arguments, "--cores", 2)["matches"] == sim(capsys, *arguments)["matches"]


def test_a_match_has_the_same_checksum_with_the_cpus_features_off(capsys):
    arguments = ("hoops", "--matches", 12, "--ticks", 1200)
    plain = backcourt(
        "sim", *arguments, "--json",
        NPY_DISABLE_CPU_FEATURES="X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
        GLIBC_TUNABLES="glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4",
    )  # fmt: skip
    assert json.loads(plain.stdout)["matches"] == sim(capsys, *arguments)["matches"]


def test_sim_imports_neither_pyglet_nor_the_transports():
    check = "assert not {'pyglet', 'cryptography', 'websockets'} & sys.modules.keys()"
    run = backcourt("sim", "hoops", "--ticks", 5, check=check)
    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 lets a process have no display")
@pytest.mark.parametrize("arguments", [(), ("play", "hoops")])
def test_no_display_gets_one_line_that_points_to_sim_and_serve(arguments):
    run = backcourt(*arguments)
    (line,) = run.stderr.splitlines()
    assert run.returncode == 3
    assert "`backcourt sim`" in line
    assert "`backcourt serve`" in line


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_play_quits_after_its_ticks_and_saves_the_picture(display, tmp_path, locale):
    picture = tmp_path / "court.png"
    words = ["play", "hoops", "--ticks", 10, "--screenshot", picture]
    run = backcourt(*words, DISPLAY=display, LC_ALL=locale)
    assert (run.returncode, run.stderr) == (0, "")
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert picture.stat().st_size > 50_000


def test_join_names_a_damaged_file_of_pins_in_one_line(display, tmp_path):
    (tmp_path / "backcourt").mkdir()
    (tmp_path / "backcourt" / "known_servers.json").write_text("{")
    run = backcourt("join", "127.0.0.1", "--name=Ada", DISPLAY=display, XDG_DATA_HOME=str(tmp_path))
    (line,) = run.stderr.splitlines()
    assert "known_servers.json" in line
    assert run.returncode == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("sim hops", "no game 'hops'"),
        ("sim missing.py", "no such file"),
        ("sim hoops --matches 0", "--matches"),
        ("sim hoops --matches 100000000000", "--matches"),
        ("sim hoops --seed -1", "--seed"),
        ("sim hoops --ticks many", "--ticks"),
        ("sim hoops --level brutal", "brutal"),
        ("sim hoops --set winning_score", "NAME=VALUE"),
        ("sim hoops --set winning_score=0", "1 to 99"),
        ("play hoops --set wining_score=3", "it has: "),
        ("sim hoops --fast", "--fast"),
        ("play hoops --screenshot a.png", "needs --ticks"),
        ("play hoops --ticks 1 --screenshot no/such/a.png", "no folder"),
        ("dance", "dance"),
    ],
)
def test_a_mistake_gets_one_line(capsys, arguments, cause):
    assert main(arguments.split()) != 0
    out, err = capsys.readouterr()
    (line,) = err.splitlines()
    assert cause in line
    assert not out


def test_a_game_can_be_a_file_and_a_clashing_module_beside_it_is_named(capsys, tmp_path):
    (tmp_path / "mine.py").write_text(GAME_FILE)
    (tmp_path / "systems.py").touch()
    assert main(["sim", str(tmp_path / "mine.py"), "--ticks", "3"]) == 0
    assert "systems.py cannot be imported" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x = 1\ndef (", "mine.py:2: SyntaxError"),
        ("import ecs\n\necs.Wrold()", "mine.py:3: AttributeError"),
        ("x = 1", "defines 0 games"),
    ],
)
def test_a_fault_in_a_game_file_is_one_line_with_its_place(capsys, tmp_path, source, cause):
    (tmp_path / "mine.py").write_text(source)
    assert main(["sim", str(tmp_path / "mine.py")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_each_mistake_in_a_games_rules_has_lines_of_its_own(capsys, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "import dataclasses, ecs\nfrom games.pong import PONG\n"
        "@ecs.rule\ndef wrong(match: ecs.OneMatch) -> None:\n    match.win()\n    print(1)\n"
        "PONG = dataclasses.replace(PONG, name='mine', schedule=ecs.Schedule(wrong))\n"
    )
    assert main(["sim", str(path)]) == 1
    first, first_source, second, second_source = capsys.readouterr().err.splitlines()
    assert first.startswith(f"backcourt: {path}:5: in wrong: ")
    assert second.startswith(f"{path}:6: in wrong: ")
    assert (first_source, second_source) == ("    match.win()", "    print(1)")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def (", "'broken' does not load: SyntaxError"),
        ("from games.pong import PONG as GAME", "'broken' must have its game's name, 'pong'"),
    ],
)
def test_a_broken_installed_game_stops_no_other(tmp_path, monkeypatch, capsys, source, cause):
    (tmp_path / "broken_game.py").write_text(source)
    (tmp_path / "broken-1.dist-info").mkdir()
    (tmp_path / "broken-1.dist-info" / "METADATA").write_text("Name: broken")
    entry = "[backcourt.games]\nbroken = broken_game:GAME"
    (tmp_path / "broken-1.dist-info" / "entry_points.txt").write_text(entry)
    monkeypatch.syspath_prepend(tmp_path)
    assert "hoops" in [game.name for game in working_games()]
    assert main(["sim", "broken"]) == 1
    assert capsys.readouterr().err.count(cause) == 2
    sys.modules.pop("broken_game", None)


@pytest.mark.parametrize("command", ["", *COMMANDS, "admin rooms"])
def test_version_is_the_packages_after_any_command(capsys, command):
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text("utf-8"))
    assert main([*command.split(), "--version"]) == 0
    assert capsys.readouterr().out.strip() == project["project"]["version"]


def test_a_game_file_may_end_in_capitals_and_must_be_in_utf_8(tmp_path, capsys):
    (path := tmp_path / "MINE.PY").write_text(GAME_FILE, encoding="utf-8-sig")
    assert len(sim(capsys, path, "--ticks", 1)["matches"]) == 1
    path.write_text(GAME_FILE, encoding="utf-16")
    assert main(["sim", str(path)]) == 1
    assert f"{path} is not in UTF-8" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full, which takes no bytes")
@pytest.mark.parametrize("flag", ["--save", "--trace"])
def test_a_write_that_finds_no_space_names_its_file(capsys, flag):
    assert main(["profile", "pong", "--matches", "1", "--ticks", "2", flag, "/dev/full"]) == 1
    assert "/dev/full: No space left" in capsys.readouterr().err


def test_sim_takes_the_games_settings_on_any_number_of_cores(capsys):
    arguments = ("hoops", "--matches", 2, "--set", "winning_score=1")
    matches = sim(capsys, *arguments)["matches"]
    assert all(sorted(match["score"]) in ([0, 2], [0, 3]) for match in matches)
    assert sim(capsys, *arguments, "--cores", 2)["matches"] == matches


@pytest.mark.parametrize("line", ["# café", "\n\n# café", "\n\nNAME = 'café'"])
@pytest.mark.parametrize("wrong", ["mine.py", "accented.py"])
def test_a_game_file_or_its_module_in_cp1252_is_refused(tmp_path, line, wrong):
    texts = {"mine.py": f"import accented{GAME_FILE}", "accented.py": ""}
    for name, text in texts.items():
        (tmp_path / name).write_text(f"{line}\n{text}", "cp1252" if name == wrong else "utf-8")
    done = backcourt("sim", tmp_path / "mine.py", "--ticks", 1)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert f"{tmp_path / wrong} is not in UTF-8" in done.stderr


def test_a_game_file_may_declare_another_encoding(tmp_path, capsys):
    (path := tmp_path / "mine.py").write_text(f"# coding: cp1252\n# café{GAME_FILE}", "cp1252")
    assert sim(capsys, path, "--ticks", 1)["matches"][0]["ticks"] == 1
