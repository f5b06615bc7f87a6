import subprocess
import sys
from pathlib import Path

import pytest

from ecs.saving import atomic
from ecs.saving.atomic import write_whole


def test_a_file_is_replaced_unless_told_otherwise_and_no_draft_is_left(tmp_path):
    path = tmp_path / "kept"
    write_whole(path, b"fir", b"st", replace=False)
    write_whole(path, b"second", replace=False)
    assert path.read_bytes() == b"first"
    write_whole(path, b"third")
    assert path.read_bytes() == b"third"
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_is_saved_while_another_process_reads_it(tmp_path):
    path = tmp_path / "scores"
    write_whole(path, b"old")
    reading = "import sys, time; file = open(sys.argv[1]); print(flush=True); time.sleep(0.2)"
    with subprocess.Popen([sys.executable, "-c", reading, path], stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        write_whole(path, b"new")
    assert path.read_bytes() == b"new"


@pytest.mark.parametrize(("refusals", "kept"), [(3, b"new"), (4, b"old")])
def test_a_file_in_use_is_waited_for_but_not_for_ever(tmp_path, monkeypatch, refusals, kept):
    path, replace, tries = tmp_path / "scores", Path.replace, []
    write_whole(path, b"old")

    def as_on_windows(draft, target):
        tries.append(target)
        if len(tries) <= refusals:
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(atomic, "SHARING_PAUSES", (0, 0, 0))
    if kept == b"old":
        with pytest.raises(PermissionError, match="scores"):
            write_whole(path, b"new")
    else:
        write_whole(path, b"new")
    assert path.read_bytes() == kept
    assert list(tmp_path.iterdir()) == [path]
