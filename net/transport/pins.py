"""The certificate that each server had when this user last reached it."""

import logging
from collections.abc import Sequence
from pathlib import Path

from msgspec import field

from net.errors import NetError
from net.stored import VersionedFile, read_stored, write_stored
from net.transport.address import Address
from net.transport.certificate import system_trusts

log = logging.getLogger("backcourt.net")
VERSION = 1
PINS_FILE = "known_servers.json"


class _File(VersionedFile):
    servers: dict[str, str] = field(default_factory=dict)
    """Fingerprints by `host:port`."""


class CertificatePin:
    """Holds one server to the fingerprint in its address, or else to the one that it had before.

    A certificate that the system trusts for the server's name may take the place of the latter.
    """

    def __init__(self, address: Address, path: Path) -> None:
        self._address, self._path = address, path
        self.fingerprint = address.fingerprint or self._read().servers.get(address.endpoint)

    def check(self, found: str, chain: Sequence[bytes] = ()) -> None:
        """Raise `NetError` unless the server is the one expected, and remember it if so."""
        endpoint = self._address.endpoint
        if self.fingerprint not in (None, found) and not self._renewed(chain):
            how = "is not the one in the address" if self._address.fingerprint else "has changed"
            raise NetError(
                f"the certificate of {endpoint} {how}: it is {found}, not {self.fingerprint}. "
                "Someone may be posing as the server. If its host confirms the new one, "
                f"connect to {endpoint}#{found}"
            )
        self.fingerprint = found
        try:
            self._remember(endpoint, found)
        except (OSError, NetError) as error:
            log.warning("cannot remember the certificate of %s: %s", endpoint, error)

    def _renewed(self, chain: Sequence[bytes]) -> bool:
        return not self._address.fingerprint and system_trusts(chain, self._address.host)

    def _remember(self, endpoint: str, fingerprint: str) -> None:
        known = self._read()
        if known.servers.get(endpoint) != fingerprint:
            known.servers[endpoint] = fingerprint
            write_stored(self._path, known)

    def _read(self) -> _File:
        return read_stored(self._path, _File, VERSION)
