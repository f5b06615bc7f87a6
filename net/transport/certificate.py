"""The server's certificate: the host's own, or one that is made once and kept."""

import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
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
from net.stored import data_folder, read_small

EXPIRY_NOTICE = timedelta(days=7)
KEPT_FILE = "server.pem"
_LIFETIME = timedelta(days=100 * 365)  # Clients pin a certificate, and refuse a renewed one.


class UntrustedError(NetError):
    """A server's certificate has changed, and is accepted only if the system trusts it."""


def fingerprint_of(der: bytes) -> str:
    return sha256(der).hexdigest()


@cache
def any_server() -> ssl.SSLContext:
    """Return a client's TLS that takes any certificate. The caller compares the fingerprint."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def trusted_servers() -> ssl.SSLContext:
    """Return a client's TLS that asks the system's authorities. Reading those takes about 0.1 s."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.hostname_checks_common_name = False
    context.load_default_certs()
    return context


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
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.num_tickets = 0
            self.tls.load_cert_chain(chain, key)
            self._shake_hands(any_server())  # A key may load, and yet be one that no client takes.
        except ssl.SSLError as error:
            cure = "use a key of P-256, P-384, or RSA of 2048 bits or more"
            raise NetError(f"TLS cannot use {chain}: {error.reason or error}; {cure}") from None
        except OSError as error:
            raise NetError(f"cannot use {source}: {error.strerror}") from None
        except (ValueError, TypeError, UnsupportedAlgorithm):
            what = "an unencrypted private key" if source is key else "a certificate and its key"
            raise NetError(f"{source} does not hold {what} in PEM form") from None
        self.fingerprint = fingerprint_of(certificates[0].public_bytes(Encoding.DER))
        self._own = certificates[0]

    def trusted_name(self) -> str | None:
        """Return the first of the certificate's names, if the system trusts it for that name."""
        try:
            listed = self._own.extensions.get_extension_for_class(x509.SubjectAlternativeName)
        except (x509.ExtensionNotFound, x509.DuplicateExtension, ValueError):
            return None
        names = [name for name in listed.value.get_values_for_type(x509.DNSName) if "*" not in name]
        for name in names[:1]:
            with suppress(ssl.SSLError, ValueError):
                self._shake_hands(trusted_servers(), name)
                return name
        return None

    def warning(self) -> str | None:
        """Say what is wrong with the certificate's dates. Clients that pin it do not mind them."""
        start, end = self._own.not_valid_before_utc, self._own.not_valid_after_utc
        now = datetime.now(UTC)
        if now < start:
            return f"the certificate is not valid before {start:%Y-%m-%d %H:%M} UTC"
        if now > end - min(EXPIRY_NOTICE, (end - start) / 6):
            return f"the certificate {'expired' if now > end else 'expires'} on {end:%Y-%m-%d}"
        return None

    def _shake_hands(self, client: ssl.SSLContext, name: str | None = None) -> None:
        """Play a client's TLS handshake with this certificate in memory, or raise `SSLError`."""
        up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
        ends = client.wrap_bio(down, up, False, name), self.tls.wrap_bio(up, down, True)
        for end in ends * 3:
            with suppress(ssl.SSLWantReadError):
                end.do_handshake()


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
