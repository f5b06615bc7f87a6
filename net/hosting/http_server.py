"""A small HTTP server on threads of its own, for the metrics and for the admin's commands."""

import socket
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import BoundedSemaphore, Thread
from typing import Any, NamedTuple

from net.errors import NetError

MAX_CONNECTIONS = 16
"""The most requests that are served at once. Any more are closed unanswered."""
TIMEOUT = 5.0
POLL_INTERVAL = 0.1


class HttpReply(NamedTuple):
    status: HTTPStatus
    body: bytes
    content_type: str = "text/plain; charset=utf-8"


Answer = Callable[[BaseHTTPRequestHandler], HttpReply]


class HttpServer(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = hasattr(socket, "AF_UNIX")  # On Windows it would share a port in use.
    request_queue_size = MAX_CONNECTIONS

    def __init__(self, host: str, port: int, answer: Answer, *, posts: bool = False) -> None:
        self.answer = answer
        self.methods = ("GET", "HEAD", "POST") if posts else ("GET", "HEAD")
        self._slots = BoundedSemaphore(MAX_CONNECTIONS)
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Request)
        except (OSError, TypeError) as error:
            cause = getattr(error, "strerror", error)
            raise NetError(f"cannot listen on port {port} ({host}): {cause}") from None
        self.port: int = self.socket.getsockname()[1]
        Thread(
            target=self.serve_forever, args=(POLL_INTERVAL,), name="backcourt http", daemon=True
        ).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self._slots.acquire(blocking=False)

    def process_request_thread(self, request: Any, client_address: Any) -> None:
        try:
            super().process_request_thread(request, client_address)
        finally:
            self._slots.release()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Print nothing. The base class prints a traceback whenever a caller hangs up early."""


class _Request(BaseHTTPRequestHandler):
    server: HttpServer
    timeout = TIMEOUT

    def do_GET(self) -> None:
        reply = HttpReply(HTTPStatus.METHOD_NOT_ALLOWED, b"Method Not Allowed.\n")
        if self.command in self.server.methods:
            reply = self.server.answer(self)
        self.send_response(reply.status)
        self.send_header("Allow", ", ".join(self.server.methods))
        self.send_header("Content-Type", reply.content_type)
        self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)

    do_HEAD = do_POST = do_GET  # noqa: N815

    def log_message(self, format: str, *args: Any) -> None:
        """Print nothing. The base class prints a line for every request."""
