"""The certificate that each server had when this user last reached it."""

import logging
from pathlib import Path

from msgspec import field

from net.errors import NetError
from net.stored import VersionedFile, read_stored, write_stored
from net.transport.address import Address
from net.transport.certificate import UntrustedError

log = logging.getLogger("backcourt.net")
VERSION = 1
PINS_FILE = "known_servers.json"


class _File(VersionedFile):
    servers: dict[str, str] = field(default_factory=dict)
    """Each server's fingerprint, by `host:port`."""


class CertificatePin:
    """Holds one server to the fingerprint in its address, or else to the one that it had before.

    A certificate that the system trusts for the server's name may replace the remembered one.
    """

    def __init__(self, address: Address, path: Path) -> None:
        self._address, self._path = address, path
        known = {} if address.fingerprint else read_stored(path, _File, VERSION).servers
        self.fingerprint = address.fingerprint or known.get(address.endpoint)

    def check(self, found: str, trusted: bool = False) -> None:
        """Raise `NetError` unless the server is the one expected, and remember it if so."""
        endpoint = self._address.endpoint
        given = self._address.fingerprint
        if not found.startswith(self.fingerprint or "") and (given or not trusted):
            how = "is not the one in the address" if given else "has changed"
            raise (NetError if given else UntrustedError)(
                f"the certificate of {endpoint} {how}: it is {found}, not {self.fingerprint}. "
                "Someone may be posing as the server. If its host confirms the new one, "
                f"connect to {endpoint}#{found}"
            )
        self.fingerprint = found
        if self._address.others or self._address.key:
            return  # An invite's first address is a local one, which every home may use.
        try:
            known = read_stored(self._path, _File, VERSION)
            if known.servers.get(endpoint) != found:
                known.servers[endpoint] = found
                write_stored(self._path, known)
        except (OSError, NetError) as error:
            log.warning("cannot remember the certificate of %s: %s", endpoint, error)
