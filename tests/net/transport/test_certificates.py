"""A host's own certificate: its kind of key, its dates, and the system's trust in it."""

from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from net import Address, NetError
from net.transport.certificate import Certificate
from tests.net.authority import Authority
from tests.net.hosting.served import Served, wait_for
from tests.net.loopback import settled


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path / "authority")


@pytest.mark.parametrize(
    "make",
    [
        lambda: ec.generate_private_key(ec.SECP384R1()),
        lambda: rsa.generate_private_key(65537, 2560),
        ed25519.Ed25519PrivateKey.generate,
    ],
)
def test_a_key_that_is_taken_works(authority, serve, connect, make):
    client = settled(connect(serve(**authority.issue(key=make())).local_address))
    assert client.status == "lobby"


@pytest.mark.parametrize(
    "make",
    [
        lambda: ec.generate_private_key(ec.SECP256K1()),
        lambda: rsa.generate_private_key(65537, 1024),
    ],
)
def test_a_key_that_no_client_takes_is_refused(authority, make):
    with pytest.raises(NetError, match=r"TLS cannot use .*chain\.pem: .* P-256"):
        Certificate(*authority.issue(key=make()).values())


@pytest.mark.parametrize(
    ("days", "warning"),
    [((-90, -1), "expired on"), ((-88, 2), "expires on"), ((1, 90), "not valid before")],
)
def test_bad_dates_get_a_warning(authority, host, caplog, days, warning):
    assert Certificate(*authority.issue().values()).warning() is None
    host(**authority.issue(days=days))
    wait_for(lambda: "certificate_dates" in caplog.text)
    assert warning in caplog.text


@pytest.fixture
def trusted(authority, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.root))
    return authority


@pytest.fixture
def visit(connect):
    def outcome(address):
        client = settled(connect(address))
        return client.reason or client.status

    return outcome


def test_a_trusted_certificate_replaces_a_pin_and_survives_its_renewal(trusted, serve, visit):
    with serve() as first:
        address = Address("localhost", first.port)
        assert visit(address) == "lobby"
    for _ in range(2):
        with serve(port=first.port, **trusted.issue()):
            assert visit(address) == "lobby"
            invite = replace(address, fingerprint=first.fingerprint)
            assert "is not the one in the address" in visit(invite)


def test_nothing_else_takes_the_place_of_a_trusted_certificate(trusted, serve, visit, tmp_path):
    with serve(**trusted.issue()) as first:
        address = Address("localhost", first.port)
        assert visit(address) == "lobby"
    for files in (
        dict,
        lambda: trusted.issue("other.example"),
        lambda: trusted.issue(days=(-90, -1)),
        Authority(tmp_path / "unknown").issue,
    ):
        with serve(port=first.port, **files()):
            assert "has changed" in visit(address)


def test_the_invite_to_a_trusted_server_is_its_name_alone(trusted, tmp_path):
    assert Certificate(*Authority(tmp_path / "unknown").issue().values()).trusted_name() is None
    chain, key = trusted.issue("court.example").values()
    with Served(tmp_path, "--game", "pong", "--certificate", chain, "--key", key) as served:
        printed = served.out.read_text()
    assert f"\n  court.example:{served.address.port}\n" in printed
    assert "#" not in printed
