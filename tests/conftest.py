"""Fixtures for tests that need a real window: a virtual screen, and hands to work it."""

import os
import shutil
import subprocess
import sys

import pytest

WINDOW_TOOLS = ("Xvfb", "xdotool")
SIZE = (640, 360)
FRAME = 1 / 40
USER_FOLDERS = (
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"),
    *("WIN_PD_OVERRIDE_LOCAL_APPDATA", "WIN_PD_OVERRIDE_APPDATA"),
)
"""The variables that move platformdirs' folders: on Linux and macOS, and on Windows."""


@pytest.fixture(autouse=True, scope="session")
def _own_user_folders(tmp_path_factory):
    """Keep tests, and the commands that they start, out of the user's settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in USER_FOLDERS:
            patch.setenv(name, str(tmp_path_factory.mktemp(name.lower())))
        yield


@pytest.fixture(scope="session")
def display():
    """Start Xvfb on a free display, and point DISPLAY at it."""
    if sys.platform != "linux" or not all(map(shutil.which, WINDOW_TOOLS)):
        report = pytest.fail if os.environ.get("CI") else pytest.skip
        report("window tests need Linux, with the packages in .ci/window-packages.txt")
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", "1400x900x24"]
    server = subprocess.Popen([*command, "-terminate"], pass_fds=[write], stderr=subprocess.DEVNULL)
    os.close(write)
    with os.fdopen(read) as pipe, pytest.MonkeyPatch.context() as patch:
        name = f":{pipe.readline().strip()}"
        patch.setenv("DISPLAY", name)
        import render  # noqa: F401
        from pyglet.display import get_display  # isort: skip

        # Xlib ends a process whose server goes away. So the server is never stopped from here:
        # with -terminate, it leaves by itself when this first connection closes at exit.
        get_display()
        yield name
    server.returncode = 0


@pytest.fixture
def window(display, tmp_path, monkeypatch):
    """An empty `render` window with its own settings file. Nothing runs until `desk.wait`."""
    from render.preferences import PreferenceFile
    from render.window import Window

    # The list of local servers must listen on no real network.
    monkeypatch.setattr("net.discovery.ServerBrowser.__init__.__defaults__", ("127.0.0.1", 0))
    opened = Window(PreferenceFile(tmp_path / "settings.json"), SIZE)
    yield opened
    opened.close()


class Desk:
    """Presses real keys and buttons, and runs the window's frames with a clock of its own."""

    def __init__(self, window):
        self.window = window
        self.id = str(window.native._window)
        self.xdotool("windowfocus", "--sync", self.id)
        self.point(2, 2)

    def xdotool(self, *arguments):
        from pyglet.libs.x11.xlib import XSync

        subprocess.run(["xdotool", *map(str, arguments)], check=True, timeout=20)
        XSync(self.window.native._x_display, False)
        self.window.native.dispatch_events()

    def wait(self, frames=1, seconds=FRAME):
        for _ in range(frames):
            self.window.native.dispatch_events()
            self.window.frame(seconds)

    def until(self, condition, frames=400):
        for _ in range(frames):
            if condition():
                return
            self.wait()
        raise AssertionError(f"still waiting after {frames} frames")

    def tap(self, *keys):
        for key in keys:
            self.xdotool("key", key)
            self.wait()

    def point(self, x, y):
        self.xdotool("mousemove", "--window", self.id, round(x), round(y))

    def click(self, button=1):
        self.xdotool("click", "--delay", 0, button)
        self.wait()

    def picture(self):
        """Return the next frame as rows of RGB pixels, from the top."""
        import numpy as np
        from pyglet import gl

        native, flip = self.window.native, self.window.native.flip
        native.flip = lambda: None
        self.wait()
        native.flip = flip
        width, height = native.get_framebuffer_size()
        pixels = np.zeros((height, width, 4), np.uint8)
        gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        return pixels[::-1, :, :3]


@pytest.fixture
def desk(window):
    return Desk(window)


@pytest.fixture(params=["c", "python"])
def rules_mode(request, monkeypatch):
    """Run a test with the schedules that it makes compiled, and again with them interpreted."""
    monkeypatch.setenv("BACKCOURT_RULES", request.param)
    return request.param
