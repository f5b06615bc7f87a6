"""A host's own certificate: its kind of key, and its dates."""

import subprocess

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, rsa

from net import NetError
from net.transport.certificate import Certificate
from tests.net.authority import Authority
from tests.net.hosting.served import wait_for
from tests.net.loopback import settled


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path / "authority")


@pytest.mark.parametrize(
    "make",
    [
        lambda: ec.generate_private_key(ec.SECP384R1()),
        lambda: rsa.generate_private_key(65537, 2560),
    ],
)
def test_a_key_that_is_taken_works_over_quic(authority, serve, connect, make):
    client = settled(connect(serve(**authority.issue(key=make())).local_address))
    assert (client.status, client.stats.transport) == ("lobby", "quic")


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        ("Ed25519", ed25519.Ed25519PrivateKey.generate),
        ("Ed448", ed448.Ed448PrivateKey.generate),
        ("secp521r1", lambda: ec.generate_private_key(ec.SECP521R1())),
        ("secp256k1", lambda: ec.generate_private_key(ec.SECP256K1())),
        ("RSA of 1024 bits", lambda: rsa.generate_private_key(65537, 1024)),
    ],
)
def test_a_key_that_quic_cannot_use_is_refused_by_name(authority, kind, make):
    with pytest.raises(NetError, match=f"chain.pem is {kind}, .* use P-256"):
        Certificate(*authority.issue(key=make()).values())


def test_an_rsa_pss_key_is_refused_by_name(tmp_path):
    command = "openssl req -x509 -newkey rsa-pss -nodes -subj /CN=x -keyout key -out chain"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    with pytest.raises(NetError, match="chain is RSA-PSS"):
        Certificate(tmp_path / "chain", tmp_path / "key")


@pytest.mark.parametrize(
    ("days", "warning"),
    [((-90, -1), "expired on"), ((-88, 2), "expires on"), ((1, 90), "not valid before")],
)
def test_bad_dates_get_a_warning(authority, host, caplog, days, warning):
    assert Certificate(*authority.issue().values()).warning() is None
    host(**authority.issue(days=days))
    wait_for(lambda: "certificate_dates" in caplog.text)
    assert warning in caplog.text
