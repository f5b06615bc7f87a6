"""The invite as one word: `invite1`, and then base32, which no chat takes for a link or for markup.

| Bytes | Holds |
|---|---|
| 2 | The number of bytes that follow |
| 2 | The low half of the CRC-32 of the fields |
| the rest | Fields: a byte that is the kind, or 128 plus a name's length; then the value |

Numbers are big-endian. A port holds for the hosts after it.
"""

import re
from base64 import b32decode, b32encode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple
from zlib import crc32

from net.errors import NetError
from net.protocol.text import CODE_LENGTH, room_code

MARK = "invite1"
KEY_BYTES = 8
FINGERPRINT_BYTES = 16
"""The invite keeps half of a fingerprint. To forge a certificate for it takes 2**128 tries."""
MOST_ENDPOINTS = 8
LONGEST_NAME = 127
_PORT, _IPV4, _IPV6, _ROOM, _FINGERPRINT, _KEY, _NAME = *range(6), 128
_SIZES = {
    _PORT: 2,
    _IPV4: 4,
    _IPV6: 16,
    _ROOM: CODE_LENGTH,
    _FINGERPRINT: FINGERPRINT_BYTES,
    _KEY: KEY_BYTES,
}
_HEADER = 4
_DAMAGED = re.compile(rf"{MARK}[a-z2-7]{{12}}", re.IGNORECASE)
Endpoint = tuple[str, int]


class Contents(NamedTuple):
    endpoints: Sequence[Endpoint]
    room: str | None
    fingerprint: str | None
    key: bytes


def encode(contents: Contents) -> str:
    fields = b"".join(bytes([kind]) + value for kind, value in _fields(contents) if value)
    data = (len(fields) + 2).to_bytes(2) + _checksum(fields) + fields
    return MARK + b32encode(data).decode().rstrip("=").lower()


def find(text: str) -> Contents | None:
    """Return the last invite in a text, whatever line breaks or quotation marks interrupt it."""
    _, *candidates = re.sub("[^a-z0-9]", "", text.lower()).split(MARK)
    for candidate in candidates[-1:]:
        letters = re.split("[0189]", candidate)[0] + "a" * 8
        data = b32decode(letters[: len(letters) // 8 * 8].upper())
        fields = data[_HEADER : 2 + int.from_bytes(data[:2])]
        if data[2:_HEADER] == _checksum(fields):
            with suppress(ValueError, KeyError, NetError):
                return _read(fields)
    if _DAMAGED.search(text):
        raise NetError("this invite is cut short or mistyped; copy it whole")
    return None


def _checksum(fields: bytes) -> bytes:
    return (crc32(fields) & 0xFFFF).to_bytes(2)


def _fields(contents: Contents) -> Iterator[tuple[int, bytes]]:
    last_port = None
    for host, port in contents.endpoints:
        if port != last_port:
            yield _PORT, (last_port := port).to_bytes(2)
        yield _host_field(host)
    yield _ROOM, (contents.room or "").encode()
    yield _FINGERPRINT, bytes.fromhex(contents.fingerprint or "")[:FINGERPRINT_BYTES]
    yield _KEY, contents.key


def _host_field(host: str) -> tuple[int, bytes]:
    with suppress(ValueError):
        if "%" not in host:
            ip = ip_address(host)
            return _IPV4 if ip.version == 4 else _IPV6, ip.packed
    if len(name := host.encode()) > LONGEST_NAME:
        raise NetError(f"a host's name in an invite has at most {LONGEST_NAME} bytes")
    return _NAME + len(name), name


def _read(fields: bytes) -> Contents:
    endpoints: list[Endpoint] = []
    values: dict[int, bytes] = {}
    while fields:
        kind = fields[0]
        size = kind - _NAME if kind > _NAME else _SIZES[kind]
        values[kind], fields = fields[1 : 1 + size], fields[1 + size :]
        if len(value := values[kind]) < size:
            raise ValueError("a field is cut short")
        if kind in (_IPV4, _IPV6) or kind > _NAME:
            host = value.decode() if kind > _NAME else str(ip_address(value))
            endpoints.append((host, int.from_bytes(values[_PORT])))
    usable = all(port and re.fullmatch(r"[\w.:%-]+", host) for host, port in endpoints)
    if not (usable and 0 < len(endpoints) <= MOST_ENDPOINTS):
        raise ValueError("no address, a bad one, or too many")
    room = room_code(values[_ROOM].decode()) if _ROOM in values else None
    return Contents(
        endpoints, room, values.get(_FINGERPRINT, b"").hex() or None, values.get(_KEY, b"")
    )
