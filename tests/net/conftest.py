import os
from contextlib import ExitStack

import pytest

from net import Client, Limits, Server
from net.hosting.host import Host
from net.hosting.settings import Settings
from tests.net.network import Network
from tests.net.tally import TALLY


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """Keep certificates, pins and dumps out of the real user's folders."""
    monkeypatch.setattr("net.stored.user_data_path", lambda *_, **__: tmp_path / "data")
    return tmp_path / "data"


@pytest.fixture(autouse=True)
def _no_contained_errors(caplog):
    """The server survives an error in serving a peer, so a test would pass over it unless told."""
    yield
    logged = [record.getMessage() for record in caplog.get_records("call")]
    assert [line for line in logged if line.startswith("peer_error")] == []


@pytest.fixture
def network():
    return Network()


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def serve(cleanup):
    """Start real servers on loopback."""

    def start(**options):
        return cleanup(Server([TALLY], **{"hosts": ["127.0.0.1"], "port": 0} | options).start())

    return start


@pytest.fixture
def connect(cleanup):
    return lambda address, **options: cleanup(Client(TALLY, address, **options))


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("BACKCOURT_", "AGONES_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def host(cleanup):
    """Start hosts on loopback. However busy this machine is, they are not overloaded."""

    def start(*games, **settings):
        usual = {"hosts": ("127.0.0.1",), "port": 0, "metrics_port": 0, "limits": Limits(busy=1)}
        made = Host(games or [TALLY], Settings(**usual | settings))
        cleanup(made.server.start())
        return made

    return start


@pytest.fixture
def any_rules(monkeypatch):
    """Let a client with sound rules into a server of this process that has faulty ones."""
    monkeypatch.setattr("net.protocol.handshake.rules_digest", lambda game: "")
