"""The release, taken from this repository's history and built once for each interpreter."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.release.installs import Install

RELEASE = "9386120"
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def released_source(tmp_path_factory):
    """The folder of the released checkout. A shallow clone needs `git fetch --unshallow`."""
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


@pytest.fixture(scope="session")
def released(released_source, pytestconfig, tmp_path_factory):
    """The released packages, with today's versions of the libraries that they need."""
    built = pytestconfig.cache.mkdir(f"release-{RELEASE}") / sys.implementation.cache_tag
    if not built.exists():
        draft = built.with_suffix(".draft")
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--no-index"]
        options = ["--no-deps", "--no-build-isolation", "--target", draft]
        subprocess.run([*install, *options, released_source], check=True)
        draft.rename(built)
    release = Install(built, tmp_path_factory.mktemp("released"))
    assert release.python("-c", "import net; print(net.__file__)").startswith(str(built))
    return release


@pytest.fixture
def today(tmp_path):
    return Install(ROOT, tmp_path)
