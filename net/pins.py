"""The certificate that each server had when this user last reached it."""

import logging
from pathlib import Path

from msgspec import DecodeError, Struct, field, json

from ecs.atomic import write_whole
from net.address import Address
from net.errors import NetError

log = logging.getLogger("backcourt.net")
VERSION = 1


class _Header(Struct):
    version: int


class _File(_Header):
    servers: dict[str, str] = field(default_factory=dict)
    """Fingerprints by `host:port`."""


class Pin:
    """Holds one server to the fingerprint in its address, or else to the one that it had before."""

    def __init__(self, address: Address, path: Path) -> None:
        self._address, self._path = address, path
        self.fingerprint = address.fingerprint or self._read().servers.get(address.endpoint)

    def check(self, found: str) -> None:
        """Raise `NetError` unless the server is the one expected, and remember it if so."""
        endpoint = self._address.endpoint
        if self.fingerprint not in (None, found):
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

    def _remember(self, endpoint: str, fingerprint: str) -> None:
        known = self._read()
        if known.servers.get(endpoint) != fingerprint:
            known.servers[endpoint] = fingerprint
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(self._path, json.format(json.encode(known)), private=True)

    def _read(self) -> _File:
        try:
            text = self._path.read_text(encoding="utf-8-sig")
            version = json.decode(text, type=_Header).version
            if version > VERSION:
                raise NetError(f"{self._path} is of version {version}, from a newer Backcourt")
            return json.decode(text, type=_File)
        except (FileNotFoundError, NotADirectoryError):
            return _File(VERSION)
        except (OSError, DecodeError, UnicodeDecodeError) as error:
            raise NetError(f"cannot read {self._path} ({error}); mend or delete it") from None
