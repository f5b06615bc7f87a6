"""The server's certificate: the host's own, or one that is made once and kept."""

import ssl
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)
from qh3._hazmat import ServerVerifier

from ecs.internal import write_whole
from net.errors import NetError
from net.stored import data_folder, read_small
from net.transport.quic import configuration

STREAM_WINDOW = 64 * 1024
EXPIRY_NOTICE = timedelta(days=7)
KEPT_FILE = "server.pem"
_LIFETIME = timedelta(days=100 * 365)  # Clients pin it, and would refuse a renewed one.


def fingerprint_of(der: bytes) -> str:
    return sha256(der).hexdigest()


def system_trusts(chain: Sequence[bytes], name: str) -> bool:
    """Tell whether a DER chain is now valid for a host, by the system's certificate authorities.

    Reading those takes about 0.1 s.
    """
    try:
        roots = ssl.create_default_context().get_ca_certs(binary_form=True)
        ServerVerifier(roots).verify(chain[0], list(chain[1:]), name.encode("idna").decode(), b"")
    except Exception:  # qh3 has a class for each cause, and they share no base.
        return False
    return True


class Certificate:
    """A PEM chain and its key, which may share a file. With no file, the kept one is used."""

    def __init__(
        self, chain: Path | None = None, key: Path | None = None, folder: Path | None = None
    ) -> None:
        if chain is None:
            if key is not None:
                raise NetError(f"the key {key} needs its certificate")
            chain = data_folder(folder) / KEPT_FILE
            if not chain.exists():
                _make(chain)
        source = chain
        try:
            certificates = x509.load_pem_x509_certificates(read_small(chain))
            source = key or chain
            private = load_pem_private_key(read_small(source), password=None)
            if private.public_key() != certificates[0].public_key():
                raise NetError(f"the key in {source} is not that of the certificate in {chain}")
            _check_key(certificates[0], chain)
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.load_cert_chain(chain, key)
        except ssl.SSLError as error:
            raise NetError(f"TLS cannot use {chain}: {error.reason or error}") from None
        except OSError as error:
            raise NetError(f"cannot use {source}: {error.strerror}") from None
        except (ValueError, TypeError, UnsupportedAlgorithm):
            what = "an unencrypted private key" if source is key else "a certificate and its key"
            raise NetError(f"{source} does not hold {what} in PEM form") from None
        self.fingerprint = fingerprint_of(certificates[0].public_bytes(Encoding.DER))
        self.chain_pem = b"".join(each.public_bytes(Encoding.PEM) for each in certificates)
        self.key_pem = private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        self._chain = certificates
        self._valid = certificates[0].not_valid_before_utc, certificates[0].not_valid_after_utc
        self.quic = configuration(is_client=False, window=STREAM_WINDOW)
        try:
            self.quic.load_cert_chain(self.chain_pem, self.key_pem)
        except Exception as error:  # qh3 has its own parser, which raises several kinds.
            raise NetError(f"QUIC cannot use {chain}: {error}") from None

    def trusted_name(self) -> str | None:
        """Return the first of the certificate's names, if the system trusts it for that name."""
        try:
            listed = self._chain[0].extensions.get_extension_for_class(x509.SubjectAlternativeName)
        except (x509.ExtensionNotFound, x509.DuplicateExtension, ValueError):
            return None
        names = [name for name in listed.value.get_values_for_type(x509.DNSName) if "*" not in name]
        chain = [each.public_bytes(Encoding.DER) for each in self._chain]
        return names[0] if names and system_trusts(chain, names[0]) else None

    def warning(self) -> str | None:
        """Say what is wrong with the certificate's dates. Clients that pin it do not mind them."""
        (start, end), now = self._valid, datetime.now(UTC)
        if now < start:
            return f"the certificate is not valid before {start:%Y-%m-%d %H:%M} UTC"
        if now > end - min(EXPIRY_NOTICE, (end - start) / 6):
            return f"the certificate {'expired' if now > end else 'expires'} on {end:%Y-%m-%d}"
        return None


def _check_key(certificate: x509.Certificate, path: Path) -> None:
    """Refuse a key whose signatures a QUIC client does not offer to check."""
    key = certificate.public_key()
    if isinstance(key, ec.EllipticCurvePublicKey):
        kind, usable = key.curve.name, key.curve.name in ("secp256r1", "secp384r1")
    elif certificate.public_key_algorithm_oid == x509.PublicKeyAlgorithmOID.RSASSA_PSS:
        kind, usable = "RSA-PSS", False
    elif isinstance(key, rsa.RSAPublicKey):
        kind, usable = f"RSA of {key.key_size} bits", 2048 <= key.key_size <= 4096
    else:
        kind, usable = type(key).__name__.removesuffix("PublicKey"), False
    if not usable:
        raise NetError(
            f"the key of {path} is {kind}, which QUIC clients do not accept; "
            "use P-256, P-384, or RSA of 2048 to 4096 bits"
        )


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
