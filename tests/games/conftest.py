import sys

import pytest

from games.catalog import module_files
from games.cli import main
from systems.assets import named_files


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    """The file of a game that `backcourt new` has made. Modules beside it are forgotten after."""
    monkeypatch.setattr(sys, "path", [*sys.path])
    named_files.clear()
    assert main(["new", str(tmp_path / "gem_run")]) == 0
    capsys.readouterr()
    yield tmp_path / "gem_run" / "gem_run.py"
    for name, file in module_files().items():
        if file.startswith(str(tmp_path)):
            del sys.modules[name]
