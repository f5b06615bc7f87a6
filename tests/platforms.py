"""What tests need in order to run on Windows as well."""

import os
import signal

import pytest

KILL = getattr(signal, "SIGKILL", signal.SIGTERM)
"""On Windows, `os.kill` with SIGTERM ends a process at once."""


def posix_only(where):
    """Skip a test on Windows. `where` ends the sentence "It needs a system where"."""
    return pytest.mark.skipif(os.name != "posix", reason=f"needs a system where {where}")


def cache_in(folder):
    """Return the variables that move the user's cache."""
    return dict.fromkeys(("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(folder))


def data_in(folder):
    """Return the variables that move the user's data folder."""
    return dict.fromkeys(("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(folder))


def move_data(monkeypatch, folder):
    for name, value in data_in(folder).items():
        monkeypatch.setenv(name, value)


def no_compilers(folder, environment):
    """Return the variables under which a new process finds no C compiler that works."""
    (hiding := folder / "no compilers").mkdir(exist_ok=True)
    (hiding / "ziglang.py").write_text("raise SystemExit('ziglang is broken')")
    imports = os.pathsep.join([str(hiding), environment.get("PYTHONPATH", "")])
    return {"CC": "", "PATH": str(hiding), "PYTHONPATH": imports}
