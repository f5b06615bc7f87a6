import pytest

from render.menus.line_editor import LineEditor, key

GRAPHEMES = ["e\u0301", "👩‍👩‍👧", "🇫🇷", "🇯🇵", "👍🏽", "\u1112\u1161\u11ab", "x"]


def test_the_cursor_and_both_deletions_take_whole_graphemes():
    line = LineEditor("".join(GRAPHEMES), 99)
    for grapheme in reversed(GRAPHEMES):
        line.move(key.MOTION_LEFT, select=True)
        assert line.text[line.selection] == grapheme
        line.move(key.MOTION_LEFT)
    line.move(key.MOTION_DELETE)
    line.move(key.MOTION_RIGHT)
    line.move(key.MOTION_BACKSPACE)
    assert (line.text, line.cursor) == ("".join(GRAPHEMES[2:]), 0)


@pytest.mark.parametrize("longest", range(2, 22))
def test_a_full_line_cuts_what_is_typed_between_graphemes_and_keeps_what_follows(longest):
    line = LineEditor("ab", longest)
    line.place(1)
    line.insert("".join(GRAPHEMES))
    whole = ["a" + "".join(GRAPHEMES[:count]) + "b" for count in range(len(GRAPHEMES) + 1)]
    assert line.text == [each for each in whole if len(each) <= longest][-1]


def open_entry(desk, **options):
    from render.menus.text_entry import TextEntry

    desk.window.push(entry := TextEntry(desk.window, "", (said := []).append, **options))
    desk.wait()
    return entry, said


def test_keys_move_select_cut_and_paste(desk):
    entry, said = open_entry(desk, text="one two three")
    desk.tap("Home", "ctrl+shift+Right", "ctrl+x", "Delete", "End", "space", "ctrl+v")
    assert entry.text == "two three one"
    desk.tap("ctrl+BackSpace", "Left", "shift+Home", "ctrl+c", "ctrl+a", "x", "ctrl+v", "Return")
    assert said == ["xtwo three"]


def test_the_mouse_places_drags_and_takes_a_word_in_a_line_that_has_scrolled(desk):
    entry, _ = open_entry(desk, text="a long line " * 20 + "ends here")
    line = entry.line
    desk.point(entry._x_of(241) / 2, entry.y / 2)
    desk.xdotool("mousedown", 1)
    desk.point(entry._x_of(235) / 2, entry.y / 2)
    desk.xdotool("mouseup", 1)
    assert line.text[line.selection] == "line e"
    desk.click()
    desk.click()
    assert line.text[line.selection] == "line"


def test_a_secret_is_not_copied(desk, window):
    window.native.set_clipboard_text("before")
    entry, _ = open_entry(desk, text="sesame", secret=True)
    desk.tap("ctrl+a", "ctrl+c", "ctrl+x")
    assert (entry.text, window.native.get_clipboard_text()) == ("sesame", "before")


def test_a_gamepad_and_then_a_finger_type_on_the_screen(desk, window):
    from render.input.devices import Gamepad

    _, said = open_entry(desk)
    window.devices.latest = Gamepad("", print)
    for name in ("ACCEPT", "RIGHT", "DOWN", "ACCEPT"):
        window.screens[-1].on_key(name)
    for x, y in ((1060, 300), (330, 657), (310, 520), (950, 657)):  # Keyboard, Shift, Q, Done.
        desk.point(x / 2, y / 2)
        desk.click()
    assert said == ["qsQ"]
