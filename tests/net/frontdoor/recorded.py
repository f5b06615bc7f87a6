"""Checks the door's calls to Kubernetes against replies that a real cluster gave.

python -m tests.net.frontdoor.recorded FILE, whose lines are JSON objects with a call's `method`,
`path`, `status` and `reply`. A watch's reply is one event.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from net.frontdoor.fleet import standing
from net.frontdoor.kubernetes import KubernetesError
from tests.net.frontdoor.cluster import Cluster


def check(cluster, call):
    """Have the stand-in give the recorded reply, and return what the door makes of it."""
    client, reply = cluster.client(), call["reply"]
    cluster.list = cluster.allocate = lambda *_: (call["status"], reply)
    cluster.watch = lambda version: [reply]
    if call["method"] == "POST":
        try:
            name = client.allocate()
        except KubernetesError as error:
            name = str(error)
        failed = call["status"] >= 400 and f"status {call['status']}: {reply['message']}"
        assert name == (failed or reply["status"]["gameServerName"] or None)
        return name
    if "watch=" in call["path"]:
        servers, recorded = [server for _, server in client.watch("1")], [reply["object"]]
    else:
        servers, recorded = client.list().items, reply["items"]
    for server, its in zip(servers, recorded, strict=True):
        (address, allocated, _), status = standing(server), its["status"]
        assert (address.host, address.port) == (status["address"], status["ports"][-1]["port"])
        assert allocated == (status["state"] == "Allocated")
    return [standing(server)[0].endpoint for server in servers]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, Cluster(Path(scratch)) as stand_in:
        for call in map(json.loads, Path(sys.argv[1]).read_text("utf-8").splitlines()):
            print(call["method"], call["status"], check(stand_in, call))
