"""A door's calls to Kubernetes: it lists, watches and allocates game servers, and stores bans.

Every call blocks, so none is made on the door's loop.
"""

import os
import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse, HTTPSConnection
from ipaddress import ip_network
from pathlib import Path
from typing import Self
from urllib.parse import urlencode

from msgspec import DecodeError, Raw, Struct, field, json

from net.errors import NetError
from net.frontdoor.messages import BanHistory, merged
from net.hosting.agones import RETIRED_LABEL
from net.hosting.sidecar import Status

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
FLEET_LABEL = "agones.dev/fleet"
TIMEOUT, BANS_TIMEOUT = 15.0, 3.0
WATCH_TIME = 45
"""Seconds after which Kubernetes ends a watch, so that a connection that died is noticed."""
LONGEST_WAIT = 3600.0
"""The most seconds for which a `Retry-After` is obeyed."""
BANS_KEY = "history-1.json"
"""The entry of the ConfigMap `FLEET-bans` that holds the bans. Its name has its version."""


class KubernetesError(NetError):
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


class _ConfigMap(Struct):
    metadata: Metadata
    data: dict[str, str] = {}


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
        self._refusal, self._refused_until = KubernetesError(), 0.0
        """Until the time that a `Retry-After` has named, every call fails with its error."""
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
        with self._call(
            path, json.encode(asked | {"spec": {"selectors": [ready]}}), "POST"
        ) as reply:
            outcome = json.decode(reply.read(), type=_Allocation).status
        return outcome.game_server_name if outcome.state == "Allocated" else None

    def store_bans(self, history: BanHistory) -> BanHistory:
        """Merge bans into the fleet's ConfigMap, and return all that it then holds."""
        path = f"/api/v1/namespaces/{self._namespace}/configmaps/{self._fleet}-bans"
        with self._call(path, timeout=BANS_TIMEOUT) as reply:
            found = json.decode(reply.read(), type=_ConfigMap)
            stored = json.decode(found.data.get(BANS_KEY, "{}"), type=BanHistory)
            list(map(ip_network, stored))
        if (history := merged(stored, history)) != stored:
            # With the version that was read, Kubernetes refuses if another door got in between.
            patch = {
                "metadata": {"resourceVersion": found.metadata.resource_version},
                "data": {BANS_KEY: json.encode(history).decode()},
            }
            with self._call(path, json.encode(patch), "PATCH", BANS_TIMEOUT):
                pass
        return history

    def _servers_path(self, **query: object) -> str:
        query["labelSelector"] = f"{FLEET_LABEL}={self._fleet}"
        return f"/apis/agones.dev/v1/namespaces/{self._namespace}/gameservers?{urlencode(query)}"

    @contextmanager
    def _call(
        self, path: str, body: bytes | None = None, method: str = "GET", timeout: float = TIMEOUT
    ) -> Iterator[HTTPResponse]:
        if time.perf_counter() < self._refused_until:
            raise KubernetesError(*self._refusal.args)
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        call = HTTPSConnection(self._host, self._port, timeout=timeout, context=self._tls)
        try:
            with closing(call):
                token = self._token.read_text("ascii").strip()  # Kubernetes renews it.
                headers = {"Authorization": f"Bearer {token}", "Content-Type": kind}
                call.request(method, path, body, headers)
                reply = call.getresponse()
                if reply.status not in (HTTPStatus.OK, HTTPStatus.CREATED):
                    refusal = _error(reply.status, reply.read())
                    if wait := _seconds(reply.getheader("Retry-After", "")):
                        self._refusal, self._refused_until = refusal, time.perf_counter() + wait
                    raise refusal
                yield reply
        except (OSError, HTTPException, DecodeError, ValueError) as error:
            raise KubernetesError(str(error) or type(error).__name__) from None


def _seconds(retry_after: str) -> float:
    """Read a number of seconds or a date (RFC 9110, 10.2.3). Anything else is 0."""
    with suppress(ValueError):
        if retry_after.strip().isdecimal():
            return min(int(retry_after), LONGEST_WAIT)
        return min(parsedate_to_datetime(retry_after).timestamp() - time.time(), LONGEST_WAIT)
    return 0.0


def _error(status: int, body: bytes) -> KubernetesError:
    try:
        failure = json.decode(body, type=_Failure)
    except DecodeError:  # A proxy may answer in the API's place.
        failure = _Failure()
    code = failure.code or status
    kind = TooOldError if code == HTTPStatus.GONE else KubernetesError
    return kind(f"status {code}: {failure.message:.300}")
