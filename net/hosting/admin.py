"""The channel from `backcourt admin` to a server: HTTP on loopback, behind a secret.

The server leaves the channel's port and secret in its data folder, in a file that only its own
user can read. So the network cannot reach it, and neither can the machine's other users.
"""

import secrets
from collections.abc import Callable
from contextlib import closing, suppress
from hmac import compare_digest
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from msgspec import DecodeError, Struct, json

from ecs.internal import write_whole
from net.errors import NetError
from net.hosting.http_server import HttpReply, HttpServer

LOOPBACK = "127.0.0.1"
TIMEOUT = 10.0
RunCommand = Callable[[str, str], object]
"""Takes a command and its argument, and returns an answer that JSON can hold."""


class AdminKey(Struct):
    """What a server leaves in `running/`: all that is needed to send it commands."""

    port: int
    """The port that players use."""
    fingerprint: str
    control_port: int
    secret: str

    def ask(self, command: str, argument: str = "") -> Any:
        try:
            with closing(HTTPConnection(LOOPBACK, self.control_port, timeout=TIMEOUT)) as call:
                path = f"/{command}/{quote(argument, safe='', errors='replace')}"
                call.request("POST", path, headers={"Authorization": f"Bearer {self.secret}"})
                reply = call.getresponse()
                body = reply.read()
            if reply.status != HTTPStatus.OK:
                raise NetError(body.decode(errors="replace"))
            return json.decode(body)
        except (OSError, HTTPException, DecodeError) as error:
            raise NetError(f"the server on port {self.port} does not answer: {error}") from None


class AdminServer:
    """The server's end of the channel."""

    def __init__(self, folder: Path, port: int, fingerprint: str, run: RunCommand) -> None:
        self._run, self._secret = run, secrets.token_hex()
        self._http = HttpServer(LOOPBACK, 0, self._answer, posts=True)
        try:
            key = AdminKey(port, fingerprint, self._http.port, self._secret)
            self._path = _leave_key(folder / "running", key)
        except OSError:
            self._http.close()
            raise

    def close(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        self._http.close()

    def _answer(self, request: BaseHTTPRequestHandler) -> HttpReply:
        given = str(request.headers.get("Authorization", "")).encode(errors="replace")
        if not compare_digest(given, f"Bearer {self._secret}".encode()):
            return HttpReply(HTTPStatus.FORBIDDEN, b"the secret is wrong")
        command, _, argument = request.path[1:].partition("/")
        try:
            answer = self._run(command, unquote(argument))
        except NetError as error:
            return HttpReply(HTTPStatus.BAD_REQUEST, str(error).encode())
        return HttpReply(HTTPStatus.OK, json.encode(answer), "application/json")


def _leave_key(folder: Path, key: AdminKey) -> Path:
    """A full disk still takes an empty file, so there the key goes into a file's name."""
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    for stale in folder.glob(f"{key.port}.*"):
        stale.unlink(missing_ok=True)
    try:
        write_whole(path := folder / f"{key.port}.json", json.encode(key), private=True)
    except OSError:
        (path := folder / f"{key.port}.{key.control_port}.{key.secret}.key").touch(0o600)
    return path


def _read_key(path: Path) -> AdminKey:
    if path.suffix == ".json":
        return json.decode(path.read_bytes(), type=AdminKey)
    port, control_port, secret = path.stem.split(".")
    return AdminKey(int(port), "", int(control_port), secret)


def running(folder: Path, port: int | None = None) -> list[AdminKey]:
    """Return the keys of the servers that use a data folder. Stale keys are left out."""
    keys = []
    for path in sorted((folder / "running").glob(f"{port or '[0-9]*'}.*")):
        with suppress(OSError, ValueError, DecodeError, NetError):
            key = _read_key(path)
            if isinstance(fingerprint := key.ask("ping"), str):  # A reload may have changed it.
                key.fingerprint = fingerprint
            keys.append(key)
    return keys
