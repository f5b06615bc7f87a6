"""Addresses, certificates and pins."""

import os
from dataclasses import replace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from net import Address, NetError
from net.transport.certificate import Certificate
from net.transport.pins import CertificatePin
from tests.net.loopback import settled

PRINT = "ab" * 32
PINS_VERSION_1 = f'{{"version": 1, "servers": {{"court.example:7777": "{PRINT}"}}}}'


@pytest.mark.parametrize(
    ("text", "address"),
    [
        (" Court.Example\n", Address("court.example", 7777)),
        ("10.0.0.2:9/abcde", Address("10.0.0.2", 9, "ABCDE")),
        (f"[::1]:9/#{PRINT.upper()}", Address("::1", 9, None, PRINT)),
        ("fd00::2/ABCDE", Address("fd00::2", 7777, "ABCDE")),
        ("h#" + ":".join(["AB"] * 32), Address("h", 7777, None, PRINT)),
    ],
)
def test_addresses_read_as_people_write_them(text, address):
    assert Address.parse(text) == address == Address.parse(str(address))


@pytest.mark.parametrize(
    "text",
    ["", ":7", "h:", "h:0", "h:70000", "h:x", "ws://h:1", "[h]", "a:b:c", "h/AB", "h#abc", "a b"],
)
def test_a_bad_address_is_refused(text):
    with pytest.raises(NetError):
        Address.parse(text)


def test_the_certificate_is_made_once_and_kept_private(data_folder):
    assert Certificate().fingerprint == Certificate().fingerprint
    (kept,) = data_folder.iterdir()
    assert os.name != "posix" or kept.stat().st_mode & 0o077 == 0


@pytest.fixture
def own(tmp_path, data_folder):
    """A host's RSA certificate and key, in the old key format and with Windows line ends."""
    Certificate()
    key = rsa.generate_private_key(65537, 2048)
    usual = x509.load_pem_x509_certificate((data_folder / "server.pem").read_bytes())
    times = usual.not_valid_before_utc, usual.not_valid_after_utc
    builder = x509.CertificateBuilder(usual.subject, usual.subject, key.public_key(), 1, *times)
    signed, pem = builder.sign(key, hashes.SHA256()), serialization.Encoding.PEM
    old_format = serialization.PrivateFormat.TraditionalOpenSSL
    files = {"certificate": tmp_path / "own.crt", "key": tmp_path / "own.key"}
    texts = (
        signed.public_bytes(pem),
        key.private_bytes(pem, old_format, serialization.NoEncryption()),
    )
    for path, text in zip(files.values(), texts, strict=True):
        path.write_bytes(text.replace(b"\n", b"\r\n"))
    return files


def test_a_changed_certificate_is_refused_until_its_fingerprint_is_given(serve, connect, own):
    def status(address):
        client = settled(connect(address))
        return client.reason or client.status

    first = serve()
    bare = replace(first.local_address, fingerprint=None)
    assert status(bare) == "lobby"
    first.stop()
    second = serve(port=first.port, **own)
    assert f"has changed: it is {second.fingerprint}, not {first.fingerprint}" in status(bare)
    assert "is not the one in the address" in status(first.local_address)
    assert not second._core.lobby.guests
    assert status(second.local_address) == status(bare) == "lobby"


def test_a_bad_certificate_gets_one_line_that_names_the_file(own, tmp_path, data_folder):
    chain, key = own.values()
    for files, cause in [
        ((tmp_path / "absent.pem",), "absent.pem: No such file"),
        ((key,), "own.key does not hold a certificate"),
        ((chain,), "own.crt does not hold a certificate and its key"),
        ((chain, data_folder / "server.pem"), "is not that of the certificate"),
        ((None, key), "needs its certificate"),
    ]:
        with pytest.raises(NetError, match=cause):
            Certificate(*files)


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_pins_of_version_1_still_open(tmp_path, start):
    (path := tmp_path / "pins.json").write_text(start + PINS_VERSION_1, encoding="utf-8")
    assert CertificatePin(Address("court.example"), path).fingerprint == PRINT


@pytest.mark.parametrize(("text", "cause"), [("{", "mend or delete"), ('{"version": 2}', "newer")])
def test_unreadable_pins_are_neither_ignored_nor_overwritten(tmp_path, text, cause):
    (path := tmp_path / "pins.json").write_text(text)
    with pytest.raises(NetError, match=f"pins.json.*{cause}"):
        CertificatePin(Address("h"), path)
    CertificatePin(Address("h", fingerprint=PRINT), path).check(PRINT)
    assert path.read_text() == text
