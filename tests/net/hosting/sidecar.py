"""A stand-in for the Agones sidecar, on loopback. It answers as the real one's local mode does."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

STATES = {"/ready": "Ready", "/allocate": "Allocated", "/shutdown": "Shutdown"}


class StandIn(ThreadingHTTPServer):
    """It holds its port from the start, but refuses calls until `start`."""

    def __init__(self, capacity=3):
        super().__init__(("127.0.0.1", 0), Call, bind_and_activate=False)
        self.server_bind()
        self.port, self.started = self.server_address[1], False
        self.state, self.count, self.capacity = "Scheduled", 0, capacity
        self.metadata = {"annotation": {}, "label": {}}
        self.ports = [{"name": "game-tcp", "port": 7654}, {"name": "game-udp", "port": 7654}]
        self.calls, self.awake = [], Event()
        self.before_patch = lambda: None
        self.awake.set()

    def start(self):
        self.server_activate()
        self.started = True
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.awake.set()
        if self.started:
            self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """The server has given up on a slow answer."""

    def allocate(self):
        """Do what deploy/agones/allocation.yaml does."""
        self.state, self.count = "Allocated", self.count + 1

    def answer(self, method, path, body):
        self.calls.append(path)
        if method == "POST" and path in ("/health", *STATES):
            self.state = STATES.get(path, self.state)
        elif method == "PUT" and path.startswith("/metadata/"):
            self.metadata[path.split("/")[2]][f"agones.dev/sdk-{body['key']}"] = body["value"]
        elif (method, path) == ("GET", "/gameserver"):
            counters = {"rooms": {"count": str(self.count), "capacity": str(self.capacity)}}
            status = {"state": self.state, "address": "127.0.0.1", "ports": self.ports}
            return 200, {
                "object_meta": {"annotations": self.metadata["annotation"]},
                "status": status | {"players": None, "counters": counters},
            }
        elif path.startswith("/v1beta1/counters/"):
            return self.counter(path.rpartition("/")[2], body)
        else:
            return 404, {"code": 5, "message": "Not Found", "details": []}
        return 200, {}

    def counter(self, name, change):
        if name != "rooms" or self.capacity is None:
            return 500, {
                "code": 2,
                "message": f"not found. {name} Counter not found",
                "details": [],
            }
        if change:
            ((key, value),) = change.items()
            assert key in ("countDiff", "capacity")
            assert isinstance(value, str)
            self.before_patch()
            count = self.count + int(change.get("countDiff", 0))
            if not 0 <= count <= self.capacity:
                message = (
                    "out of range. Count must be within range [0,Capacity]. "
                    f"Found Count: {count}, Capacity: {self.capacity}"
                )
                return 500, {"code": 2, "message": message, "details": []}
            self.count, self.capacity = count, int(change.get("capacity", self.capacity))
        return 200, {"name": name, "count": str(self.count), "capacity": str(self.capacity)}


class Call(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        self.server.awake.wait()
        status, reply = self.server.answer(self.command, self.path, body)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_POST = do_PUT = do_PATCH = do_GET  # noqa: N815

    def log_message(self, *_):
        pass
