"""What Windows and macOS do to a window, played out on any system."""

import pyglet

from render.input.devices import Devices


class BrokenLibrary:
    def __getattr__(self, name):
        raise AttributeError("function ordinal 108 not found")


def test_without_the_gamepad_library_the_keyboard_works_and_that_is_said_once(monkeypatch, capsys):
    monkeypatch.setattr(pyglet, "input", BrokenLibrary())
    for _ in range(2):
        devices = Devices(print)
        assert devices.all == [devices.keyboard, *devices.halves]
    said = capsys.readouterr().err
    assert said == "backcourt: gamepads will not work: function ordinal 108 not found\n"


def test_the_systems_quit_asks_the_question_and_then_leaves_by_the_event_loop(window, monkeypatch):
    from render.input.native import CANCEL_TERMINATION, answer_quit_request
    from render.window import Screen

    hosting, question, exits = Screen(window), Screen(window), []
    hosting.question_before_quitting = lambda: question
    window.push(hosting)
    monkeypatch.setattr(pyglet.app, "exit", lambda: exits.append(True))
    for exited in ([], [True]):
        assert answer_quit_request() == CANCEL_TERMINATION
        window.native.dispatch_events()
        assert (window.screens, exits) == ([hosting, question], exited)
