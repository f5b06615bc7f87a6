"""Layouts and the clipboard, on a real X server."""

import signal
import subprocess
from contextlib import contextmanager

import pytest

from render.input.layout import key_label
from render.input.pad import MOVES
from tests.release.installs import wait_for

ABOVE_S, LEFT_OF_S, RIGHT_OF_C, PERIOD, SEMICOLON, CONTROL, SHIFT = 25, 38, 55, 60, 47, 37, 50
"""X keycodes, which xdotool presses as they are."""


@pytest.fixture
def use_layout(desk):
    def use(name):
        desk.xdotool("key", SHIFT)  # The first press from xdotool's device would reset the layout.
        subprocess.run(["setxkbmap", *name.split()], check=True)
        desk.xdotool("key", SHIFT, SHIFT)

    yield use
    use("us")


@pytest.fixture
def entry(window):
    from render.menus.text_entry import TextEntry

    window.push(TextEntry(window, "", print))
    return window.screens[-1]


@contextmanager
def copied(data):
    """Have another program own the clipboard."""
    command = ["xclip", "-quiet", "-selection", "clipboard"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as owner:
        owner.stdin.write(data)
        owner.stdin.close()
        read = ["xclip", "-o", "-selection", "clipboard"]
        try:
            wait_for(lambda: subprocess.run(read, capture_output=True, timeout=20).stdout == data)
            yield owner
        finally:
            owner.kill()


def paste(desk, key=RIGHT_OF_C):
    desk.xdotool("keydown", CONTROL, "key", key, "keyup", CONTROL)


@pytest.mark.parametrize(
    ("name", "labels", "v"),
    [("fr", "ZQSD", RIGHT_OF_C), ("ru", "ЦФЫВ", RIGHT_OF_C), ("us dvorak", ",AOE", PERIOD)],
)
def test_keys_go_by_position_and_show_their_labels(
    desk, window, entry, use_layout, name, labels, v
):
    use_layout(name)
    keyboard = window.devices.keyboard
    desk.xdotool("keydown", ABOVE_S, "keydown", LEFT_OF_S)
    assert keyboard.pad(MOVES, {}, 0).move == (-1, -1)
    desk.xdotool("keyup", ABOVE_S, "keyup", LEFT_OF_S)
    assert "".join(keyboard.prompt(move, {}) for move in MOVES) == labels
    with copied(b"invite"):
        paste(desk, v)
    assert entry.text == labels[:2].lower() + "invite"


def test_a_key_that_is_let_go_under_shift_is_up(desk, window):
    desk.xdotool("keydown", SEMICOLON, "keydown", SHIFT, "keyup", SEMICOLON, "keyup", SHIFT)
    assert window.devices.keyboard.down == set()


@pytest.mark.parametrize(
    ("name", "stored", "label"), [("fr", "Z", "Z"), ("ru", "user_key(19)", "Ц")]
)
def test_a_binding_of_version_1_stays_on_its_key(tmp_path, use_layout, name, stored, label):
    from render.preferences import PreferenceFile
    from render.window import Window

    use_layout(name)
    path = tmp_path / "old.json"
    path.write_text(f'{{"version": 1, "bindings": {{"hoops": {{"jump": ["{stored}", "UP"]}}}}}}')
    for _ in range(2):
        Window(file := PreferenceFile(path)).close()
        assert file.values.bindings == {"hoops": {"jump": ["W", "UP"]}}
        file.save()
    assert key_label("W") == label


def test_a_silent_clipboard_pastes_nothing_then_or_later(desk, entry, monkeypatch):
    with copied(b"late") as owner, monkeypatch.context() as patch:
        patch.setattr("render.input.x11.CLIPBOARD_SECONDS", 0.05)
        owner.send_signal(signal.SIGSTOP)
        paste(desk)
        owner.send_signal(signal.SIGCONT)
        subprocess.run(["xclip", "-o", "-selection", "clipboard"], capture_output=True, timeout=20)
    assert entry.text == ""
    with copied("\x1b 👩‍🚀\r\n".encode() + b"\xffok"):
        paste(desk)
    assert entry.text == "👩‍🚀 ok"
