"""The HTTP before a WebSocket: reading a request's head, and refusing one as RFC 9110 says."""

import re
from base64 import urlsafe_b64decode
from contextlib import suppress
from http import HTTPMethod, HTTPStatus

from websockets.http11 import Request, Response
from websockets.server import ServerProtocol

HEAD_END = re.compile(rb"\n\r?\n")
_REQUEST_LINE = re.compile(rb"(?P<method>[!-~]+) [!-~]+ HTTP/(?P<major>\d)\.\d\r\n")


def read_request(protocol: ServerProtocol, head: bytes) -> Request | Response:
    """Return a GET or a HEAD, or else the answer that refuses the request."""
    protocol.receive_data(head)
    for request in protocol.events_received():
        if isinstance(request, Request) and request.method in ("GET", "HEAD"):
            return request
    status = _objection(head)
    response = protocol.reject(status, f"{status.phrase}.\n")
    if status is HTTPStatus.METHOD_NOT_ALLOWED:
        response.headers["Allow"] = "GET, HEAD"
    return response


def offered(request: Request, prefix: str) -> list[bytes]:
    """Return what follows `prefix` in base64url, in each of the subprotocols that has it.

    Proxies log URLs, and the list of subprotocols is the one header that a page can set.
    """
    found, header = [], ",".join(request.headers.get_all("Sec-WebSocket-Protocol"))
    for text in re.findall(rf"{re.escape(prefix)}\.([\w-]+)", header):
        with suppress(ValueError):
            found.append(urlsafe_b64decode(text + "=="))
    return found


def _objection(head: bytes) -> HTTPStatus:
    if not (found := _REQUEST_LINE.match(head)):
        return HTTPStatus.BAD_REQUEST
    if found["major"] != b"1":
        return HTTPStatus.HTTP_VERSION_NOT_SUPPORTED
    if (method := found["method"].decode()) not in HTTPMethod.__members__:
        return HTTPStatus.NOT_IMPLEMENTED
    return HTTPStatus.BAD_REQUEST if method in ("GET", "HEAD") else HTTPStatus.METHOD_NOT_ALLOWED
