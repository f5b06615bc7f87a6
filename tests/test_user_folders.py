import os
from pathlib import Path

import platformdirs
import pytest
from platformdirs import windows


@pytest.mark.parametrize("kind", ["config", "data", "cache"])
def test_tests_keep_out_of_the_users_folders(kind, tmp_path_factory):
    folder = getattr(platformdirs, f"user_{kind}_path")("backcourt", appauthor=False)
    assert folder.is_relative_to(tmp_path_factory.getbasetemp())


def test_the_folder_of_windows_is_moved_too(monkeypatch, tmp_path_factory):
    monkeypatch.setattr(windows, "_is_fully_qualified", os.path.isabs)
    folder = Path(windows.get_win_folder("CSIDL_LOCAL_APPDATA"))
    assert folder.is_relative_to(tmp_path_factory.getbasetemp())
