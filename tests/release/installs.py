"""Runs one version of Backcourt in processes of its own, as a user would."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
SAMPLES = Path(__file__).parent / "samples"
RELEASES = sorted(path.parent.name for path in SAMPLES.glob("*/matches.json"))
"""By commit. Each has a folder of the files that it stored."""
MAIN = ("-c", "import sys; from games.cli import main; sys.exit(main())")
PATIENCE = 120
"""Seconds."""


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"nothing came of waiting {PATIENCE} seconds"
        time.sleep(0.01)
    return found


@dataclass
class Install:
    packages: Path
    home: Path
    """The working folder, which also holds `config/backcourt` and `data/backcourt`."""

    @contextmanager
    def start(self, *arguments, **streams):
        """Run the interpreter for as long as the block lasts."""
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("BACKC", "AGONES"))}
        environment |= {
            "PYTHONPATH": str(self.packages),
            "XDG_CONFIG_HOME": str(self.home / "config"),
            "XDG_DATA_HOME": str(self.home / "data"),
        }
        command = [sys.executable, *map(str, arguments)]
        with subprocess.Popen(command, cwd=self.home, env=environment, text=True, **streams) as run:
            try:
                yield run
            finally:
                run.kill()

    def python(self, *arguments, status=0):
        """Run the interpreter to its end, and return what it printed."""
        with self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
            out, errors = run.communicate(timeout=PATIENCE)
        assert run.returncode == status, errors
        return out

    def backcourt(self, *arguments):
        return self.python(*MAIN, *arguments)

    def json(self, *arguments, status=0):
        return json.loads(self.python(*MAIN, *arguments, "--json", status=status))

    @contextmanager
    def serve(self, *arguments):
        """Run a server on loopback, and give its log's `started` event, with an `address`."""
        log = self.home / "server.log"
        local = ["--host", "127.0.0.1", "--port", 0, "--metrics-host", "127.0.0.1"]
        command = [*MAIN, "serve", *local, "--metrics-port", 0, "--log-format", "json", *arguments]

        def started():
            assert server.poll() is None, log.read_text("utf-8")
            lines = log.read_text("utf-8").split("\n")[:-1]
            return [json.loads(line) for line in lines if '"started"' in line]

        with (
            log.open("w") as file,
            self.start(*command, stdout=subprocess.DEVNULL, stderr=file) as server,
        ):
            (event,) = wait_for(started)
            yield event | {"address": f"127.0.0.1:{event['port']}"}
