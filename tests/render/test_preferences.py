import json
import os
from pathlib import Path

import pytest

from render.preferences import PreferenceFile, Preferences

SAMPLE = Path(__file__).parent / "samples" / "settings-1.json"
VERSION_1 = Preferences(
    version=1,
    volume=40,
    hints=False,
    bot_level="hard",
    full_screen=True,
    touch_controls=True,
    bindings={"hoops": {"jump": ["J", "MOUSE_MIDDLE"]}},
)


def test_version_1_opens_whole():
    assert PreferenceFile(SAMPLE).values == VERSION_1


def test_only_its_owner_can_read_the_file_since_a_recent_server_may_have_an_invites_key(tmp_path):
    (file := PreferenceFile(tmp_path / "settings.json")).save()
    assert os.name != "posix" or file.path.stat().st_mode & 0o077 == 0


def test_version_2_opens_whole():
    file = PreferenceFile(SAMPLE.with_stem("settings-2"))
    assert (file.values.bindings, file.problem) == ({"hoops": {"jump": ["SEMICOLON"]}}, "")
    assert file.values.games == {"hoops": {"winning_score": 21}}


def test_version_3_opens_whole_and_is_what_older_versions_become():
    file, older = (PreferenceFile(SAMPLE.with_stem(f"settings-{n}")) for n in (3, 2))
    older.upgrade(str.lower)
    older.values.ambience_volume = 30
    assert (file.values, file.problem) == (older.values, "")


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ({"volume": 900}, "'volume' is not used (Expected `int` <= 100)"),
        ({"Volume": 10}, "'Volume' is no setting (try 'volume')"),
        ({"bindings": {"hoops": {"jump": ["J"], "pass": "K"}}}, "'bindings.hoops.pass' is not"),
        ({"\x1b[2J": 1}, r"'\x1b[2J' is no setting"),
    ],
)
def test_one_mistake_is_named_and_the_rest_is_kept(tmp_path, mistake, named):
    path = tmp_path / "settings.json"
    path.write_text(json.dumps({"name": "Zoë", "bindings": {"hoops": {"jump": ["J"]}}} | mistake))
    written = path.read_bytes()
    file = PreferenceFile(path)
    assert named in file.problem
    assert file.values == Preferences(version=1, name="Zoë", bindings={"hoops": {"jump": ["J"]}})
    file.save()
    assert [kept.read_bytes() for kept in tmp_path.glob("*.unread")] == [written]


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "settings.json"
    path.write_text(SAMPLE.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert PreferenceFile(path).values == VERSION_1


@pytest.mark.parametrize(
    "content",
    [b"", b"{", b"\xff\xfe{", b"[]", b'{"version": 4}', b'{"a":' * 100_000],
    ids=lambda content: repr(content[:16]),
)
def test_an_unreadable_file_is_reported_and_never_lost(tmp_path, capsys, content):
    path = tmp_path / "settings.json"
    path.write_bytes(content)
    file = PreferenceFile(path)
    assert file.values == Preferences()
    assert str(path) in capsys.readouterr().err
    file.values.volume = 10
    file.save()
    assert PreferenceFile(path).values.volume == 10
    assert [kept.read_bytes() for kept in tmp_path.glob("*.unread")] == [content]


def test_a_folder_that_cannot_be_written_stops_nothing(tmp_path):
    (tmp_path / "file").touch()
    file = PreferenceFile(tmp_path / "file" / "settings.json")
    file.save()
    assert file.problem.startswith("Settings were not saved")
