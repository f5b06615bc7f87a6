"""The three calls that a door makes to Kubernetes: list, watch and allocate Agones' game servers.

Every call blocks, so none is made on the door's loop.
"""

import os
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import Self
from urllib.parse import urlencode

from msgspec import DecodeError, Raw, Struct, field, json

from net.errors import NetError
from net.hosting.agones import RETIRED_LABEL
from net.hosting.sidecar import Status

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
FLEET_LABEL = "agones.dev/fleet"
TIMEOUT = 15.0
WATCH_TIME = 45
"""Seconds after which Kubernetes ends a watch. So a connection that died in silence is noticed."""


class KubernetesError(Exception):
    """A call has failed, and may be made again."""


class TooOldError(KubernetesError):
    """A watch cannot go on from where it was, so the servers must be listed again."""


class Metadata(Struct, rename="camel"):
    name: str = ""
    resource_version: str = ""
    deletion_timestamp: str | None = None
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}


class GameServer(Struct):
    metadata: Metadata
    status: Status = field(default_factory=Status)


class GameServerList(Struct):
    metadata: Metadata
    items: list[GameServer]


class _Event(Struct):
    type: str
    object: Raw


class _Failure(Struct):
    code: int = 0
    message: str = ""


class _Outcome(Struct, rename="camel"):
    state: str
    game_server_name: str = ""


class _Allocation(Struct):
    status: _Outcome


class Kubernetes:
    """`account` is a folder with `ca.crt`, `token` and `namespace`, as every pod has."""

    def __init__(self, host: str, port: int, account: Path, fleet: str) -> None:
        self._host, self._port, self._token = host, port, account / "token"
        namespace, _, self._fleet = fleet.rpartition("/")
        try:
            self._tls = ssl.create_default_context(cafile=account / "ca.crt")
            self._namespace = namespace or (account / "namespace").read_text("ascii").strip()
        except OSError as error:
            cause = error.strerror
            raise NetError(f"cannot read the service account in {account}: {cause}") from None

    @classmethod
    def from_pod(cls, fleet: str) -> Self:
        host, port = (os.environ.get(f"KUBERNETES_SERVICE_{name}", "") for name in ("HOST", "PORT"))
        if not (host and port.isdecimal()):
            raise NetError(
                "the front door of a fleet runs in its cluster, but KUBERNETES_SERVICE_HOST or "
                "KUBERNETES_SERVICE_PORT is not set"
            )
        return cls(host, int(port), SERVICE_ACCOUNT, fleet)

    def list(self) -> GameServerList:
        with self._call(self._servers_path()) as reply:
            return json.decode(reply.read(), type=GameServerList)

    def watch(self, version: str) -> Iterator[tuple[str, GameServer]]:
        """Yield each change since a version: `ADDED`, `MODIFIED`, `DELETED`, or a `BOOKMARK`."""
        path = self._servers_path(
            watch=1, resourceVersion=version, allowWatchBookmarks="true", timeoutSeconds=WATCH_TIME
        )
        with self._call(path, timeout=WATCH_TIME + TIMEOUT) as reply:
            for line in reply:
                event = json.decode(line, type=_Event)
                if event.type == "ERROR":
                    raise _error(HTTPStatus.INTERNAL_SERVER_ERROR, bytes(event.object))
                yield event.type, json.decode(event.object, type=GameServer)

    def allocate(self) -> str | None:
        """Take a whole server, and return its name. None means "try again", and not "full"."""
        ready = {
            "gameServerState": "Ready",
            "matchLabels": {FLEET_LABEL: self._fleet},
            "matchExpressions": [{"key": RETIRED_LABEL, "operator": "DoesNotExist"}],
        }
        version = "allocation.agones.dev/v1"
        asked = {"apiVersion": version, "kind": "GameServerAllocation"}
        path = f"/apis/{version}/namespaces/{self._namespace}/gameserverallocations"
        with self._call(path, json.encode(asked | {"spec": {"selectors": [ready]}})) as reply:
            outcome = json.decode(reply.read(), type=_Allocation).status
        return outcome.game_server_name if outcome.state == "Allocated" else None

    def _servers_path(self, **query: object) -> str:
        query["labelSelector"] = f"{FLEET_LABEL}={self._fleet}"
        return f"/apis/agones.dev/v1/namespaces/{self._namespace}/gameservers?{urlencode(query)}"

    @contextmanager
    def _call(
        self, path: str, body: bytes | None = None, timeout: float = TIMEOUT
    ) -> Iterator[HTTPResponse]:
        call = HTTPSConnection(self._host, self._port, timeout=timeout, context=self._tls)
        try:
            with closing(call):
                token = self._token.read_text("ascii").strip()  # Kubernetes renews it.
                headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
                call.request("POST" if body else "GET", path, body, headers)
                reply = call.getresponse()
                if reply.status not in (HTTPStatus.OK, HTTPStatus.CREATED):
                    raise _error(reply.status, reply.read())
                yield reply
        except (OSError, HTTPException, DecodeError, ValueError) as error:
            raise KubernetesError(str(error) or type(error).__name__) from None


def _error(status: int, body: bytes) -> KubernetesError:
    try:
        failure = json.decode(body, type=_Failure)
    except DecodeError:  # A proxy may answer in the API's place.
        failure = _Failure()
    code = failure.code or status
    kind = TooOldError if code == HTTPStatus.GONE else KubernetesError
    return kind(f"status {code}: {failure.message:.300}")
