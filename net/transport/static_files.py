"""The files of a game's page. They are read once, so that no request ever names a file on disk."""

from dataclasses import dataclass
from email.utils import formatdate
from http import HTTPStatus
from pathlib import Path

from websockets.datastructures import Headers
from websockets.http11 import Response

TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}
POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'"
"""The browser is to load nothing from elsewhere, and to run no inline script."""
DOOR_POLICY = f"{POLICY}; connect-src 'self' ws: wss:"
"""A front door's page must also open a WebSocket to another server."""


@dataclass(frozen=True)
class StaticFile:
    content_type: str
    body: bytes
    policy: str = POLICY

    def response(self) -> Response:
        headers = {
            "Date": formatdate(usegmt=True),
            "Content-Type": self.content_type,
            "Content-Length": str(len(self.body)),
            "Content-Security-Policy": self.policy,
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-cache",
            "Connection": "close",
        }
        return Response(HTTPStatus.OK, "OK", Headers(headers), self.body)


def read_static_files(game: str, folder: Path, policy: str = POLICY) -> dict[str, StaticFile]:
    """Return a folder's pages by path: `/GAME.html` for its index, and `/GAME/FILE` for others."""
    return {
        f"/{game}.html" if file.name == "index.html" else f"/{game}/{file.name}": StaticFile(
            TYPES[file.suffix], file.read_bytes(), policy
        )
        for file in folder.iterdir()
        if file.suffix in TYPES
    }
