"""A stand-in for Kubernetes with Agones, on loopback: what a door may list, watch and allocate."""

import json
import ssl
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Condition, Thread
from urllib.parse import parse_qsl, urlsplit

from net.frontdoor.kubernetes import Kubernetes
from tests.net.authority import Authority

SERVERS = "/apis/agones.dev/v1/namespaces/default/gameservers"
ALLOCATIONS = "/apis/allocation.agones.dev/v1/namespaces/default/gameserverallocations"
BANS = "/api/v1/namespaces/default/configmaps/backcourt-bans"


def failure(code, message):
    return {"kind": "Status", "status": "Failure", "message": message, "code": code}


class Cluster(ThreadingHTTPServer):
    """`refused` has the verbs that get status 403, and `calls` every verb that was asked."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Call)
        authority, tls = Authority(folder), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*authority.issue().values())
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.folder, self.token = folder, "first"
        authority.root.rename(folder / "ca.crt")
        (folder / "namespace").write_text("default")
        (folder / "token").write_text(self.token)
        self.servers, self.events, self.calls, self.refused = {}, [], [], set()
        self.bans = {"metadata": {"resourceVersion": "1"}}
        self.retry_after = {}
        """By verb: the header of a 429, which the next such call gets."""
        self.changed, self.oldest, self.generation = Condition(), 0, 0
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.end_watches()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A door has hung up."""

    def client(self):
        return Kubernetes("localhost", self.server_address[1], self.folder, "backcourt")

    def put(self, name, backend, state="Ready", labels=()):
        address = backend.server.local_address
        ports = [{"name": f"game-{each}", "port": address.port} for each in ("tcp", "udp")]
        metadata = {
            "name": name,
            "labels": {"agones.dev/fleet": "backcourt", **dict(labels)},
            "annotations": {"agones.dev/sdk-fingerprint": address.fingerprint},
        }
        status = {"state": state, "address": address.host, "ports": ports}
        self._change("MODIFIED" if name in self.servers else "ADDED", metadata, status)

    def delete(self, name):
        self._change("DELETED", **self.servers[name])

    def end_watches(self, *, compact=False):
        """With `compact`, no watch can go on from a version that a door has seen."""
        with self.changed:
            self.generation += 1
            if compact:
                self.events.append(None)
                self.oldest = len(self.events)
            self.changed.notify_all()

    def allocated(self):
        return {name for name, its in self.servers.items() if its["status"]["state"] == "Allocated"}

    def list(self):
        with self.changed:
            version = {"resourceVersion": str(len(self.events))}
            return 200, {"metadata": version, "items": [*self.servers.values()]}

    def allocate(self, asked):
        (selector,) = asked["spec"]["selectors"]
        absent = {each["key"] for each in selector["matchExpressions"]}
        with self.changed:
            for name, server in self.servers.items():
                labels, status = server["metadata"]["labels"], server["status"]
                fits = selector["matchLabels"].items() <= labels.items() and not absent & {*labels}
                if fits and status["state"] == selector["gameServerState"]:
                    self._change("MODIFIED", server["metadata"], status | {"state": "Allocated"})
                    return 201, {"status": {"state": "Allocated", "gameServerName": name}}
        return 201, {"status": {"state": "UnAllocated", "gameServerName": ""}}

    def patch(self, asked):
        with self.changed:
            version = self.bans["metadata"]["resourceVersion"]
            if asked["metadata"]["resourceVersion"] != version:
                return 409, failure(409, "the object has been modified")
            self.bans = {"metadata": {"resourceVersion": version + "1"}, "data": asked["data"]}
            return 200, self.bans

    def watch(self, version):
        generation = self.generation
        if version < self.oldest:
            yield {"type": "ERROR", "object": failure(410, "too old resource version")}
            return
        while True:
            with self.changed:
                while generation == self.generation and version == len(self.events):
                    self.changed.wait()
            if generation != self.generation:
                return
            yield self.events[version]
            version += 1

    def _change(self, kind, metadata, status):
        with self.changed:
            metadata = metadata | {"resourceVersion": str(len(self.events) + 1)}
            self.servers[metadata["name"]] = server = {"metadata": metadata, "status": status}
            if kind == "DELETED":
                del self.servers[metadata["name"]]
            self.events.append({"type": kind, "object": server})
            self.changed.notify_all()


class Call(BaseHTTPRequestHandler):
    def do_GET(self):
        cluster, url = self.server, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        verb = "create" if body else "watch" if "watch" in query else "list"
        verb = self.command.lower() if url.path == BANS else verb
        cluster.calls.append(verb)
        if self.headers["Authorization"] != f"Bearer {cluster.token}":
            self.reply(401, [failure(401, "Unauthorized")])
        elif wait := cluster.retry_after.pop(verb, None):
            self.reply(429, [failure(429, "Too many requests")], {"Retry-After": wait})
        elif verb in cluster.refused or url.path not in (BANS, ALLOCATIONS if body else SERVERS):
            self.reply(403, [failure(403, f"the account cannot {verb} this resource")])
        elif verb == "get":
            self.reply(200, [cluster.bans])
        elif verb == "patch":
            assert self.headers["Content-Type"] == "application/merge-patch+json"
            status, reply = cluster.patch(json.loads(body))
            self.reply(status, [reply])
        elif verb == "watch":
            self.reply(200, cluster.watch(int(query["resourceVersion"])))
        else:
            status, reply = cluster.allocate(json.loads(body)) if body else cluster.list()
            self.reply(status, [reply])

    do_POST = do_PATCH = do_GET  # noqa: N815

    def reply(self, status, lines, headers=None):
        self.send_response(status)
        for header in (headers or {}).items():
            self.send_header(*header)
        self.end_headers()
        for line in lines:
            self.wfile.write(json.dumps(line).encode() + b"\n")

    def log_message(self, *_):
        pass
