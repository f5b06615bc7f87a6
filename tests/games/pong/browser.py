"""Drives Chromium and Firefox, in the few words of WebDriver BiDi that the tests need."""

import base64
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from itertools import count
from math import dist

from websockets.sync.client import connect

PATIENCE = 60
PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr",)}
FEWER_FRAMES = """() => {
    const request = requestAnimationFrame;
    requestAnimationFrame = (draw) => setTimeout(() => request(draw), 80);
}"""
"""With no GPU, drawing every frame would take most of the tests' time."""
ANY_CERTIFICATE = {"acceptInsecureCerts": True}
"""A browser does not know a test's own authority."""
DOUBLE_CLICK = 0.5
CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-renderer-backgrounding",  # A busy machine would starve all windows but one.
    "--disable-sync",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]


@contextmanager
def _running(command, log, announcement):
    """Run a program and its children as one group. Give that, and the port that it announces."""
    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file, start_new_session=True) as process,
    ):
        try:
            end = time.monotonic() + PATIENCE
            while not (found := re.search(announcement, log.read_text())):
                assert process.poll() is None and time.monotonic() < end, log.read_text()  # noqa: PT018
                time.sleep(0.03)
            yield process.pid, int(found[1])
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def _chromium(stack, folder, proxy):
    started = _running(
        ["chromedriver", "--port=0"], folder / "log", r"successfully on port (\d+)\."
    )
    group, port = stack.enter_context(started)
    flags = [
        *CHROMIUM_FLAGS,
        f"--user-data-dir={folder}/profile",
        f"--proxy-server=127.0.0.1:{proxy}",
    ]
    options = {"binary": shutil.which("chromium"), "args": flags}
    wanted = {
        "alwaysMatch": {"goog:chromeOptions": options, "webSocketUrl": True} | ANY_CERTIFICATE
    }
    driver = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    stack.callback(driver.close)
    driver.request("POST", "/session", json.dumps({"capabilities": wanted}))
    return group, json.load(driver.getresponse())["value"]["capabilities"]["webSocketUrl"]


def _firefox(stack, folder, proxy):
    preferences = {
        "network.proxy.type": 1,
        "network.proxy.socks": "127.0.0.1",
        "network.proxy.socks_port": proxy,
        "network.proxy.failover_direct": False,
        "network.proxy.allow_bypass": False,
        "network.dns.disabled": True,
        "network.connectivity-service.enabled": False,
        "network.captive-portal-service.enabled": False,
        "network.websocket.delay-failed-reconnects": False,
        "dom.w3c_touch_events.enabled": 1,
    }
    lines = (f"user_pref({json.dumps(item)[1:-1]});\n" for item in preferences.items())
    (folder / "user.js").write_text("".join(lines))
    command = ["firefox-esr", "--headless", "--profile", folder, "--remote-debugging-port", "0"]
    group, port = stack.enter_context(_running(command, folder / "log", r"ws://\S+:(\d+)\s"))
    return group, f"ws://localhost:{port}/session"


@contextmanager
def launch(kind, folder):
    """Whatever a browser would ask of another machine goes to a proxy that takes no call."""
    with ExitStack() as stack:
        dead_end = stack.enter_context(socket.socket())
        dead_end.bind(("127.0.0.1", 0))
        start = {"chromium": _chromium, "firefox": _firefox}[kind]
        group, url = start(stack, folder, dead_end.getsockname()[1])
        options = {"proxy": None, "max_size": None, "ping_interval": None, "close_timeout": 0}
        browser = Browser(kind, group, stack.enter_context(connect(url, **options)))
        if kind == "firefox":
            browser.ask("session.new", capabilities={"alwaysMatch": ANY_CERTIFICATE})
        browser.ask("session.subscribe", events=["log.entryAdded"])
        browser.ask("script.addPreloadScript", functionDeclaration=FEWER_FRAMES)
        yield browser


class Browser:
    def __init__(self, kind, group, channel):
        self.kind, self._group, self._channel, self._numbers = kind, group, channel, count(1)
        self.errors = []
        """Those that its pages' scripts have raised."""

    def ask(self, method, **params):
        number = next(self._numbers)
        self._channel.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self._channel.recv(PATIENCE))).get("id") != number:
            if answer.get("params", {}).get("level") == "error":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    @contextmanager
    def asleep(self):
        """Stop all its processes, as a phone that is locked does."""
        os.killpg(self._group, signal.SIGSTOP)
        try:
            yield
        finally:
            os.killpg(self._group, signal.SIGCONT)


class Page:
    """A window of its own."""

    def __init__(self, browser, width, height, *, phone=False):
        self.browser, self._pointer = browser, "touch" if phone else "mouse"
        self._context = browser.ask("browsingContext.create", type="window")["context"]
        self._clicked = (0, 0), 0
        self.resize(width, height)

    @contextmanager
    def hidden(self):
        """Cover the page with another tab. Chromium opens tabs only in its newest window."""
        tab = self.browser.ask("browsingContext.create", type="tab", referenceContext=self._context)
        try:
            self.browser.ask("browsingContext.activate", context=tab["context"])
            self.until("document.hidden")
            yield
        finally:
            self.browser.ask("browsingContext.close", context=tab["context"])
            self.ask("browsingContext.activate")

    def preload(self, function):
        """Have a function run before the scripts of each page that the window loads."""
        self.browser.ask(
            "script.addPreloadScript", functionDeclaration=function, contexts=[self._context]
        )

    def close(self):
        self.ask("browsingContext.close")

    def resize(self, width, height):
        self.ask("browsingContext.setViewport", viewport={"width": width, "height": height})

    def ask(self, method, **params):
        return self.browser.ask(method, context=self._context, **params)

    def go(self, url):
        self.ask("browsingContext.navigate", url=url, wait="complete")

    def reload(self):
        self.ask("browsingContext.reload", wait="complete")

    def value(self, expression):
        answer = self.browser.ask(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self._context},
            awaitPromise=False,
        )
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def text(self, name):
        return self.value(f"document.getElementById('{name}').textContent")

    def box(self, name):
        return self.value(f"document.getElementById('{name}').getBoundingClientRect()")

    def until(self, expression):
        end = time.monotonic() + PATIENCE
        while not (found := self.value(expression)):
            assert time.monotonic() < end, (expression, self.value("document.body.innerText"))
            time.sleep(0.03)
        return found

    def shows(self, *names):
        self.until(f"{list(names)}.includes(document.body.dataset.showing)")

    def says(self, words):
        """Wait for words to be on screen, less the marks that set off a name."""
        text = "document.body.innerText.replace(/[\\u2068\\u2069]/g, '')"
        self.until(f"{text}.includes({json.dumps(words)})")

    @contextmanager
    def comes_to_say(self, words):
        """Wait after the block for words that may be on screen too briefly for `says` to see."""
        note = f"() => window.said ||= document.body.innerText.includes({json.dumps(words)})"
        changes = "{subtree: true, childList: true}"
        self.value(f"new MutationObserver({note}).observe(document.body, {changes})")
        yield
        self.until("window.said")

    def touch(self, *fingers):
        """A finger is a list of steps: a point to move to, `Down`, `Up`, or None to keep still."""

        def step(what):
            if isinstance(what, tuple):
                return {"type": "pointerMove", "x": round(what[0]), "y": round(what[1])}
            return {"type": f"pointer{what}", "button": 0} if what else {"type": "pause"}

        pointer = {"type": "pointer", "parameters": {"pointerType": self._pointer}}
        actions = [
            pointer | {"id": f"{self._pointer}{number}", "actions": [*map(step, steps)]}
            for number, steps in enumerate(fingers)
        ]
        self.ask("input.performActions", actions=actions)

    def drag(self, x, y, down):
        self.touch([(x, y), "Down", (x, y + down / 2), (x, y + down), "Up"])

    def centre(self, name):
        self.until(
            f"document.getElementById('{name}').checkVisibility({{visibilityProperty: true}})"
        )
        box = self.box(name)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, name):
        """Click once: a click near the last one waits, so that the two are no double click."""
        point, (last, when), pointer = self.centre(name), self._clicked, self._pointer
        if dist(point, last) < 30:
            time.sleep(max(when + DOUBLE_CLICK - time.monotonic(), 0))
        self._pointer = "mouse"
        self.touch([point, "Down", "Up"])
        self._pointer, self._clicked = pointer, (point, time.monotonic())

    def catch(self, name):
        """Press a button that is shown for too short a time to aim at on a busy machine."""
        self.until(f"(button => button.checkVisibility() && !button.click())({name})")

    def press(self, keys):
        self._keys([{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")])

    @contextmanager
    def holding(self, key):
        """A key moves a paddle in each frame, and a busy machine draws few in any fixed time."""
        self._keys([{"type": "keyDown", "value": key}])
        try:
            yield
        finally:
            self._keys([{"type": "keyUp", "value": key}])

    def paste(self):
        keys = [("keyDown", "\ue009"), ("keyDown", "v"), ("keyUp", "v"), ("keyUp", "\ue009")]
        self._keys([{"type": kind, "value": key} for kind, key in keys])

    def _keys(self, steps):
        self.ask("input.performActions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.ask("browsingContext.captureScreenshot")["data"]))
