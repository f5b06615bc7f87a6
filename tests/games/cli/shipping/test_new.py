import subprocess
import sys
import tomllib

import pytest

from games.cli import main


def files_in(folder):
    found = (each for each in folder.rglob("*") if each.is_file())
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in found}


def test_a_new_project_has_its_name_throughout(project):
    files = files_in(project.parent)
    assert files.keys() == {
        "gem_run.py", "gem_run_assets/hero.png", "test_gem_run.py", "pyproject.toml", "README.md",
        ".gitignore",
    }  # fmt: skip
    assert not any(b"starter" in content.lower() for content in files.values())
    declared = tomllib.loads(files["pyproject.toml"].decode())["project"]
    assert declared["entry-points"] == {"backcourt.games": {"gem_run": "gem_run:GAME"}}
    assert b'title = "Gem Run"' in files["gem_run.py"]


def test_a_new_project_passes_its_own_tests_and_synctest(project):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest"]
    done = subprocess.run(command, cwd=project.parent, capture_output=True, text=True, timeout=120)
    assert "2 passed" in done.stdout
    assert main(["synctest", str(project), "--ticks", "100"]) == 0


def test_a_repository_that_was_made_ahead_is_filled_and_keeps_its_files(tmp_path, monkeypatch):
    (folder := tmp_path / "Comet").mkdir()
    (folder / ".gitignore").write_text("mine")
    monkeypatch.chdir(folder)
    assert main(["new", "."]) == 0
    assert (folder / ".gitignore").read_text() == "mine"
    assert 'name="Comet"' in (folder / "Comet.py").read_text()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("my game", "such as my_game"),
        ("space-race", "such as space_race"),
        ("2048", "starting with a letter"),
        ("x" * 33, "up to 32"),
        ("class", "try my_class"),
        ("random", "try my_random"),
        ("render", "try my_render"),
        ("pong", "try my_pong"),
        ("used", "is not an empty folder"),
    ],
)
def test_a_name_that_cannot_work_is_refused_and_nothing_is_made(tmp_path, capsys, name, cause):
    (tmp_path / "used").mkdir()
    (tmp_path / "used" / "notes.txt").write_text("mine")
    assert main(["new", str(tmp_path / name)]) == 1
    assert cause in capsys.readouterr().err
    assert [each.name for each in tmp_path.rglob("*")] == ["used", "notes.txt"]
