import os

import pytest

from net import Limits
from net.hosting.host import Host
from net.hosting.settings import Settings
from tests.net.tally import TALLY


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("BACKCOURT_", "AGONES_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def host(cleanup):
    """Start hosts on loopback. However busy this machine is, they are not overloaded."""

    def start(*games, **settings):
        usual = {"hosts": ("127.0.0.1",), "port": 0, "metrics_port": 0, "limits": Limits(busy=1)}
        return cleanup(Host(games or [TALLY], Settings(**usual | settings)).start())

    return start
