"""Which `Game` a game file stands for."""

import json
import sys

import pytest

from games.catalog import find_game
from games.cli import main
from games.errors import UsageError

REPLACE = "from dataclasses import replace\n"
HOOPS = REPLACE + "from games.hoops import HOOPS\n"
MINE = "MINE = replace(HOOPS, name='mine')\n"


@pytest.fixture
def game_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "beside.py").write_text(HOOPS + "BESIDE = replace(HOOPS, name='beside')")

    def write(source):
        (tmp_path / "mine.py").write_text(source)
        return str(tmp_path / "mine.py")

    yield write
    sys.modules.pop("beside", None)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (HOOPS + MINE, "mine"),
        (HOOPS + MINE + "ALIAS = MINE", "mine"),
        (HOOPS + "from games.pong import PONG\n" + MINE, "mine"),
        (HOOPS + "HOOPS = replace(HOOPS, name='mine')", "mine"),
        (HOOPS + "_MINE = replace(HOOPS, name='mine')", "mine"),
        (HOOPS + "_DRAFT = replace(HOOPS, name='draft')\n" + MINE, "mine"),
        (REPLACE + "from games.hoops import *\n" + MINE, "mine"),
        (REPLACE + "import games.hoops\nHOOPS = games.hoops.HOOPS\n" + MINE, "mine"),
        (REPLACE + "from beside import BESIDE\nMINE = replace(BESIDE, name='mine')", "mine"),
        (HOOPS, "hoops"),
        ("from beside import BESIDE", "beside"),
    ],
)
def test_a_file_is_the_game_that_it_makes_or_else_the_one_it_imports(game_file, source, name):
    path = game_file(source)
    assert [find_game(path).name for _ in range(2)] == [name, name]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (HOOPS + MINE + "OTHER = replace(MINE)", r"defines 2 games \(MINE, OTHER\).* with _"),
        (HOOPS + "from games.pong import PONG", r"defines 2 games \(HOOPS, PONG\)"),
    ],
)
def test_a_file_with_no_clear_game_is_told_which_it_has(game_file, source, cause):
    with pytest.raises(UsageError, match=cause):
        find_game(game_file(source))


def test_a_variant_of_hoops_is_what_plays(game_file, capsys):
    path = game_file(
        HOOPS + "from ecs import Schedule\nSTILL = replace(HOOPS, schedule=Schedule())"
    )
    checksums = set()
    for game in (path, "hoops"):
        assert main(["sim", game, "--ticks", "5", "--json"]) == 0
        checksums.add(json.loads(capsys.readouterr().out)["matches"][0]["checksum"])
    assert len(checksums) == 2


def test_a_file_that_is_named_from_another_folder_finds_assets_by_its_own_path(
    game_file, tmp_path, monkeypatch
):
    game_file(
        "from pathlib import Path\nfrom systems.tilemap import TileMap\n"
        "assert TileMap(Path(__file__).with_name('beside.py')).path.is_file()\n" + HOOPS + MINE
    )
    monkeypatch.chdir(tmp_path.parent)
    assert find_game(f"{tmp_path.name}/mine.py").name == "mine"
