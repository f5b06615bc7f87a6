"""The REST API of the Agones sidecar. Every call blocks, so none is made on the server's loop."""

from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from typing import TypeVar

from msgspec import DecodeError, Struct, field, json

from net.transport.address import Address

TIMEOUT = 2.0
COUNTER = "/v1beta1/counters/rooms"
_PERMANENT = 2
"""The `code` of an error that trying again would not cure."""
T = TypeVar("T")


class UnreachableError(Exception):
    """The sidecar is absent, slow or failing. A call may have taken effect all the same."""


class RefusedError(Exception):
    """A counter is missing, or would leave its range."""


class Counter(Struct):
    count: int = 0
    capacity: int = 0


class _Port(Struct):
    name: str = ""
    port: int = 0


class Status(Struct):
    state: str = ""
    address: str = ""
    ports: list[_Port] | None = None

    def public_address(self, fingerprint: str | None) -> Address | None:
        """Return None until Agones has scheduled the server, and the server has a fingerprint."""
        if not (self.address and self.ports and fingerprint):
            return None
        udp = [each for each in self.ports if each.name.endswith("-udp")]
        return Address(self.address, (udp or self.ports)[0].port, None, fingerprint)


class _Metadata(Struct):
    labels: dict[str, str] = {}


class GameServer(Struct):
    status: Status
    object_meta: _Metadata = field(default_factory=_Metadata)


class _Reply(Struct):
    code: int = 0
    message: str = ""


class Sidecar:
    def __init__(self, port: int) -> None:
        self._port = port

    def post(self, verb: str) -> None:
        """Say `health`, `ready`, `allocate` or `shutdown`."""
        self._call("POST", f"/{verb}", {}, _Reply)

    def publish(self, kind: str, key: str, value: str) -> None:
        """Set an `annotation` or a `label`. Its key gains the prefix `agones.dev/sdk-`."""
        self._call("PUT", f"/metadata/{kind}", {"key": key, "value": value}, _Reply)

    def game_server(self) -> GameServer:
        return self._call("GET", "/gameserver", None, GameServer)

    def rooms(self) -> Counter:
        return self._call("GET", COUNTER, None, Counter)

    def add_rooms(self, difference: int) -> None:
        self._call("PATCH", COUNTER, {"countDiff": str(difference)}, Counter)

    def set_capacity(self, capacity: int) -> None:
        self._call("PATCH", COUNTER, {"capacity": str(capacity)}, Counter)

    def _call(self, method: str, path: str, body: dict[str, str] | None, kind: type[T]) -> T:
        data = None if body is None else json.encode(body)
        try:
            with closing(HTTPConnection("localhost", self._port, timeout=TIMEOUT)) as call:
                call.request(method, path, data, {"Content-Type": "application/json"})
                response = call.getresponse()
                reply = response.read()
            if response.status == HTTPStatus.OK:
                return json.decode(reply, type=kind, strict=False)  # 64-bit numbers are strings.
            problem = json.decode(reply, type=_Reply)
        except (OSError, HTTPException, DecodeError) as error:
            raise UnreachableError(f"{method} {path}: {error}") from None
        permanent = problem.code == _PERMANENT and path == COUNTER
        raise (RefusedError if permanent else UnreachableError)(
            f"{method} {path}: {problem.message}"
        )
