"""A real `backcourt serve` on loopback, in a process and a folder of its own."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection

from prometheus_client.parser import text_string_to_metric_families

from net import Address

WITHOUT_PYGLET = (
    "import sys; sys.modules['pyglet'] = None; from games.cli import main; sys.exit(main())"
)


def wait_for(condition, seconds=30):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, f"nothing came of waiting {seconds} seconds"
        time.sleep(0.02)
    return found


def fetch(port, path, method="GET", **headers):
    with closing(HTTPConnection("127.0.0.1", port, timeout=20)) as call:
        call.request(method, path, headers=headers)
        reply = call.getresponse()
        return reply.status, reply.read().decode()


def metric(port, name, **labels):
    """Return the sum of a metric's samples that have these labels."""
    families = text_string_to_metric_families(fetch(port, "/metrics")[1])
    samples = [s for family in families for s in family.samples if s.name == name]
    assert samples, name
    return sum(s.value for s in samples if labels.items() <= s.labels.items())


class Served:
    def __init__(self, folder, *arguments, own_session=False, **environment):
        self.folder, self.log, self.out = folder, folder / "log", folder / "out"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("BACKC", "AGONES"))}
        flags = {"--host": "127.0.0.1", "--port": "0", "--metrics-port": "0", "--data": folder}
        usual = [word for flag in flags.items() if flag[0] not in arguments for word in flag]
        with self.log.open("w") as log, self.out.open("w") as out:
            self.process = subprocess.Popen(
                [sys.executable, "-c", WITHOUT_PYGLET, "serve", *usual, *arguments],
                env=inherited | {"BACKCOURT_LOG_FORMAT": "json"} | environment,
                stdout=out,
                stderr=log,
                start_new_session=own_session,
            )
        try:
            (started,) = wait_for(lambda: self.events("started"), seconds=120)
        except BaseException:
            self.__exit__()
            raise
        self.address = Address("127.0.0.1", started["port"], None, started["fingerprint"])
        self.metrics_port = started["metrics_port"]

    def events(self, name):
        """Every whole line of the log must be JSON."""
        lines = self.log.read_text(encoding="utf-8").split("\n")[:-1]
        return [event for event in map(json.loads, lines) if event["event"] == name]

    def metric(self, name, **labels):
        return metric(self.metrics_port, name, **labels)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
