import pytest

from tests.release.installs import ROOT, Install


@pytest.fixture
def today(tmp_path):
    return Install(ROOT, tmp_path)
