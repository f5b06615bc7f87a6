"""A certificate authority of a test's own."""

from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


def signed(name, key, issuer, issuer_key, extension, days=(-1, 90)):
    subject, issuer = (x509.Name.from_rfc4514_string(f"CN={each}") for each in (name, issuer))
    dates = (datetime.now(UTC) + timedelta(days=each) for each in days)
    serial = x509.random_serial_number()
    builder = x509.CertificateBuilder(issuer, subject, key.public_key(), serial, *dates)
    certificate = builder.add_extension(extension, critical=False).sign(issuer_key, hashes.SHA256())
    return certificate.public_bytes(Encoding.PEM)


class Authority:
    """It signs through an intermediate, as public ones do. `root` is the file for a trust store."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        root_key, may_sign = new_key(), x509.BasicConstraints(ca=True, path_length=None)
        self.root, self._folder, self._key = folder / "root.pem", folder, new_key()
        self.root.write_bytes(signed("Root", root_key, "Root", root_key, may_sign))
        self._intermediate = signed("Intermediate", self._key, "Root", root_key, may_sign)

    def issue(self, name="localhost", key=None, days=(-1, 90)):
        """Write a chain and its key over the last ones, and return them as a server's settings."""
        key, names = key or new_key(), x509.SubjectAlternativeName([x509.DNSName(name)])
        files = {"certificate": self._folder / "chain.pem", "key": self._folder / "key.pem"}
        own = signed(name, key, "Intermediate", self._key, names, days)
        files["certificate"].write_bytes(own + self._intermediate)
        files["key"].write_bytes(
            key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        )
        return files
