"""The server's certificate: the host's own, or one that is made once and kept."""

import ssl
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)

from ecs.internal import write_whole
from net.errors import NetError
from net.stored import data_folder

_LIFETIME = timedelta(days=100 * 365)  # Clients pin it, and would refuse a renewed one.


def fingerprint_of(der: bytes) -> str:
    return sha256(der).hexdigest()


class Certificate:
    """A PEM chain and its key, which may share a file. With no file, the kept one is used."""

    def __init__(
        self, chain: Path | None = None, key: Path | None = None, folder: Path | None = None
    ) -> None:
        if chain is None:
            if key is not None:
                raise NetError(f"the key {key} needs its certificate")
            chain = data_folder(folder) / "server.pem"
            if not chain.exists():
                _make(chain)
        source = chain
        try:
            certificates = x509.load_pem_x509_certificates(chain.read_bytes())
            source = key or chain
            private = load_pem_private_key(source.read_bytes(), password=None)
            if private.public_key() != certificates[0].public_key():
                raise NetError(f"the key in {source} is not that of the certificate in {chain}")
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.load_cert_chain(chain, key)
        except OSError as error:
            raise NetError(f"cannot use {source}: {error.strerror}") from None
        except (ValueError, TypeError, UnsupportedAlgorithm):
            what = "an unencrypted private key" if source is key else "a certificate and its key"
            raise NetError(f"{source} does not hold {what} in PEM form") from None
        self.fingerprint = fingerprint_of(certificates[0].public_bytes(Encoding.DER))
        self.chain_pem = b"".join(each.public_bytes(Encoding.PEM) for each in certificates)
        self.key_pem = private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())


def _make(path: Path) -> None:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Backcourt server")])
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), None, None
    )
    certificate = certificate.not_valid_before(now - timedelta(days=1))
    signed = certificate.not_valid_after(now + _LIFETIME).sign(key, hashes.SHA256())
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(
        path,
        signed.public_bytes(Encoding.PEM),
        key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()),
        private=True,
        replace=False,  # Another server may have just made one.
    )
