import json
import subprocess
import sys

import numpy as np
import pytest

from games.progress import Progress, load_progress, save_progress


class Saved(Progress):
    version: int = 3
    stars: dict[int, int] = {}  # noqa: RUF012
    pace: float = 1

    @staticmethod
    def upgrade(fields, version):
        if version == 1:
            fields["won"] = fields.pop("level") - 1
        else:
            fields["stars"] = dict.fromkeys(range(fields.pop("won")), 1)


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr("net.stored.user_data_path", lambda *_, **__: tmp_path)
    (tmp_path / "progress").mkdir()
    return tmp_path / "progress" / "towers.json"


def test_a_record_starts_as_its_defaults_and_comes_back_as_saved(path):
    saved = load_progress("towers", Saved)
    assert (saved, saved.problem, path.exists()) == (Saved(), "", False)
    saved.stars[np.int32(2)] = np.uint8(3)
    assert save_progress("towers", saved)
    assert load_progress("towers", Saved) == Saved(stars={2: 3})
    assert json.loads(path.read_text()) == {"version": 3, "stars": {"2": 3}, "pace": 1}


@pytest.mark.parametrize("text", ['{"version": 1, "level": 3}', '\ufeff{"version": 2, "won": 2}'])
def test_an_older_version_is_upgraded_a_step_at_a_time(path, text):
    path.write_text(text, "utf-8")
    assert load_progress("towers", Saved) == Saved(stars={0: 1, 1: 1})


def test_a_newer_version_is_never_overwritten(path):
    path.write_text(text := '{"version": 4, "moons": 2}')
    saved = load_progress("towers", Saved)
    assert not save_progress("towers", saved)
    assert f"{path} is of version 4" in saved.problem
    assert [each.read_text() for each in path.parent.iterdir()] == [text]


@pytest.mark.parametrize(
    "data",
    [
        b"{",
        b"\xff",
        b"[]",
        b'{"version": 1}',
        b'{"version": 3, "pace": ""}',
        b'{"version":3,"x":1}',
    ],
)
def test_a_file_that_cannot_be_read_is_kept_and_named(path, data, capsys):
    for times in (1, 2):
        path.write_bytes(data)
        saved = load_progress("towers", Saved)
        assert str(path) in saved.problem
        assert saved.problem in capsys.readouterr().err
        assert save_progress("towers", saved)
        kept = sorted(path.parent.glob("*.unread"))
        assert [each.read_bytes() for each in kept] == [data] * times
        assert str(kept[-1]) in saved.problem


def test_defaults_do_not_replace_a_file_that_was_unreadable_only_for_a_while(path):
    path.write_text("{")
    saved = load_progress("towers", Saved)
    path.write_text(mended := '{"version": 3, "pace": 7}')
    save_progress("towers", saved)
    assert [each.read_text() for each in path.parent.glob("*.unread")] == [mended]


@pytest.mark.parametrize("pace", [float("nan"), "fast", object()])
def test_a_record_that_would_not_load_is_not_saved(path, pace):
    with pytest.raises(TypeError):
        save_progress("towers", Saved(pace=pace))
    assert not path.exists()


class Untyped(Progress):
    stars = {}  # noqa: RUF012


class Puzzle(Progress):
    problem: int = 0


class Lap(Progress):
    best: float | None = float("inf")


def test_what_a_save_would_drop_is_refused(path):
    misspelt = Saved()
    misspelt.pase = 2
    for record, cause in [
        (misspelt, "Saved.pase would not be saved"),
        (Untyped(), "Untyped.stars would not be saved"),
        (Puzzle(), "give the field another name"),
        (Lap(), "Out of range float"),
    ]:
        with pytest.raises(TypeError, match=cause):
            save_progress("towers", record)
    assert not path.exists()


def test_a_name_cannot_leave_the_folder():
    with pytest.raises(ValueError, match="letters, digits"):
        load_progress("../records", Saved)


def test_a_crash_in_mid_save_loses_nothing(path):
    path.write_text(text := '{"version": 1}')
    program = (
        "import os, pathlib, sys, games.progress as p\n"
        "p.data_folder, os.fsync = lambda: pathlib.Path(sys.argv[1]), lambda _: os._exit(9)\n"
        "p.save_progress('towers', p.Progress())"
    )
    assert subprocess.run([sys.executable, "-c", program, path.parent.parent]).returncode == 9
    assert path.read_text() == text
