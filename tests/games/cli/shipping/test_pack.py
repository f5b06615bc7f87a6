"""What goes into a packed program, and what is refused. `.ci/pack` packs one and plays it."""

import pytest

from games.cli import main
from games.cli.shipping import own_files
from games.errors import UsageError

HERO = "gem_run_assets/hero.png"


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_files_beside_a_game_are_packed_but_not_secrets_or_what_tools_leave(project):
    folder = project.parent
    touch(folder, "maps/é 1.tmx", "maps/build/wall.png", "art/hero.xcf", "notes/todo.txt")
    touch(folder, "server.pem", "host/server.toml", "bans.json", ".env", ".git/config", "a.replay")
    touch(folder, "env/pyvenv.cfg", "env/lib/x.txt", "dist/x", "old/_internal/x", "tests/x.png")
    (folder / "maps" / "loop").symlink_to(folder)
    found = own_files.own_files(str(project), ["*.xcf", "notes/"])
    assert set(found.files) == {"README.md", HERO, "maps/é 1.tmx", "maps/build/wall.png"}


def test_a_game_in_a_crowded_folder_is_refused(project, monkeypatch):
    monkeypatch.setattr(own_files, "MOST_FILES", 5)
    touch(project.parent, *"abcd")
    with pytest.raises(UsageError, match=r"over 5 files.*a folder of its own"):
        own_files.own_files(str(project), [])


@pytest.mark.parametrize(
    ("right", "wrong", "options", "cause"),
    [
        (HERO, "gone.png", [], "gone.png, and there is no such file"),
        (HERO, "../outside.png", [], "outside.png, which is outside"),
        (HERO, HERO, ["--exclude", "*.png"], "hero.png, which is among the files that are left"),
        ('name="gem_run"', 'name="gem/run"', [], "cannot name a program"),
        ("player.gems += 1", "player.gems += 1.5", [], "in collect"),
    ],
)
def test_a_program_that_would_fail_on_a_players_machine_is_not_made(
    display, project, tmp_path, capsys, right, wrong, options, cause
):
    touch(tmp_path, "outside.png")
    project.write_text(project.read_text().replace(right, wrong))
    assert main(["pack", str(project), "--output", str(tmp_path / "out"), *options]) == 1
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.glob("out/*"))


def test_a_folder_that_is_no_packed_program_is_left_alone(display, project, tmp_path, capsys):
    assert main(["pack", str(project), "--output", str(tmp_path)]) == 1
    assert "is no packed program" in capsys.readouterr().err
    assert project.exists()


def test_without_pyinstaller_the_extra_is_named(monkeypatch, capsys):
    monkeypatch.setattr("games.cli.shipping.pack.find_spec", lambda name: None)
    assert main(["pack", "pong"]) == 1
    assert "extra named pack" in capsys.readouterr().err


def test_a_module_in_cp1252_that_only_the_view_imports_is_named(tmp_path, capsys):
    (tmp_path / "accented_view.py").write_text("\n\n# café", "cp1252")
    (game := tmp_path / "mine.py").write_text(
        "import dataclasses, games.pong\n"
        "MINE = dataclasses.replace(games.pong.PONG, view=lambda: __import__('accented_view'))"
    )
    assert main(["pack", str(game), "--output", str(tmp_path / "dist")]) == 1
    assert (
        "accented_view.py is not in UTF-8, as Python must be (see line 3)"
        in capsys.readouterr().err
    )
