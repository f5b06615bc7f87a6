"""Drives Chromium through ChromeDriver, in the few words of WebDriver that the tests need."""

import base64
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection

PATIENCE = 30
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]


@contextmanager
def chromedriver():
    """Yield the port of a running ChromeDriver."""
    with subprocess.Popen(
        ["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True
    ) as driver:
        try:
            lines = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout)
            yield int(next(filter(None, lines))[1])
        finally:
            driver.terminate()


class Browser:
    def __init__(self, port, width, height, *, phone=False):
        self._port, self._session = port, "/session"
        self._pointer = "touch" if phone else "mouse"
        metrics = {"width": width, "height": height, "pixelRatio": 1 + phone}
        options = {
            "binary": shutil.which("chromium"),
            "args": FLAGS,
            "mobileEmulation": {"deviceMetrics": metrics | {"touch": phone, "mobile": phone}},
        }
        wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}}
        self._session += "/" + self.ask("", capabilities={"alwaysMatch": wanted})["sessionId"]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.ask("", "DELETE")

    def ask(self, path, method="POST", **body):
        connection = HTTPConnection("127.0.0.1", self._port, timeout=2 * PATIENCE)
        connection.request(
            method, self._session + path, json.dumps(body) if method == "POST" else None
        )
        response = connection.getresponse()
        value = json.load(response)["value"]
        connection.close()
        assert response.status == 200, value
        return value

    def value(self, expression):
        return self.ask("/execute/sync", script=f"return {expression}", args=[])

    def text(self, name):
        return self.value(f"document.getElementById('{name}').textContent")

    def until(self, expression):
        end = time.monotonic() + PATIENCE
        while not self.value(expression):
            assert time.monotonic() < end, (expression, self.value("document.body.innerText"))
            time.sleep(0.03)

    def shows(self, name):
        self.until(f"document.body.dataset.showing == '{name}'")

    def drag(self, x, y, down):
        steps = [
            {"type": "pointerMove", "x": x, "y": y},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "x": x, "y": y + down, "duration": 100},
            {"type": "pointerUp", "button": 0},
        ]
        pointer = {"type": "pointer", "id": "hand", "parameters": {"pointerType": self._pointer}}
        self.ask("/actions", actions=[pointer | {"actions": steps}])

    def press(self, keys, milliseconds=0):
        steps = []
        for key in keys:
            hold = {"type": "pause", "duration": milliseconds}
            steps += [{"type": "keyDown", "value": key}, hold, {"type": "keyUp", "value": key}]
        self.ask("/actions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.ask("/screenshot", "GET")))
