"""A game file is edited while it is played in a real window."""

import re

import numpy as np
import PIL.Image
import pytest

from ecs import Match
from ecs.internal import classes_by_name
from games.catalog import find_game
from systems import Position

SPEED = "SPEED, REACH, WINNING_SCORE = 7,"
GEMS = "    gems: U8\n"
DRAW = "canvas.show(0, 0, WIDTH, HEIGHT)"
WALK = "    x, y = controls.x, controls.y\n"


class Editor:
    def __init__(self, desk, file):
        from games.app.reloading.match import ReloadingMatch

        self.desk, self.file, self.first = desk, file, file.read_text()
        self.match = ReloadingMatch(str(file), desk.window, find_game(str(file)), {0: None}, 1)
        desk.window.push(self.match)
        for _ in range(15):
            self.match.advance(0.1)
        assert self.gems().any()

    def save(self, *replacements):
        """Save the first text with these changes, and wait until it has been loaded and run."""
        text = self.first
        for old, new in zip(replacements[::2], replacements[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        self.write(self.file, text.encode())

    def write(self, path, content):
        """As editors do: beside the file, and then over it."""
        path.with_suffix(".tmp").write_bytes(content)
        path.with_suffix(".tmp").replace(path)
        self.desk.wait(2, seconds=0.15)
        self.desk.wait(2)

    def column(self, kind, field):
        return getattr(self.match.world.grid(self.component(kind))[0], field)[0]

    def component(self, name):
        return classes_by_name(self.match.game)[name]

    def gems(self):
        return self.match.game.results(self.match.world).score[0]

    def tick(self):
        return int(self.match.world.per_match(Match)[0].tick[0])

    def problem(self):
        screen = self.desk.window.screens[-1]
        return None if screen is self.match else f"{screen.heading}: {screen.text}"

    def speed(self):
        """Return how far the player goes in a tick."""
        self.desk.xdotool("keydown", "d")
        self.desk.wait(2)
        (tick, x) = self.tick(), self._x()
        self.desk.wait(2)
        self.desk.xdotool("keyup", "d")
        return (self._x() - x) / (self.tick() - tick)

    def _x(self):
        return self.match.world.grid(self.component("Player"), Position)[1].xyz[0, 0, 0]


@pytest.fixture
def editor(desk, project):
    return Editor(desk, project)


def test_saved_rules_and_view_apply_to_the_match_as_it_stands(editor, desk):
    tick, gems = editor.tick(), editor.gems()
    assert editor.speed() == 7
    editor.save(SPEED, SPEED.replace("7", "3"), "theme.RAISED, shade=theme.PANEL", 'rgb("#008000")')
    assert editor.match.notice == "Reloaded gem_run.py"
    assert editor.tick() > tick
    assert (editor.gems() >= gems).all()
    assert editor.speed() == 3
    assert desk.picture()[10, 10].tolist() == [0, 128, 0]


def test_fields_and_components_may_come_widen_and_go(editor):
    gems = editor.gems()
    editor.save(
        GEMS, "    lives: U8 = ecs.default(3)\n    gems: ecs.I32\n\n\nclass Hat(Component):\n"
        "    size: U8\n", "Player(seat=seat),", "Player(seat=seat), Hat(size=5 + seat),",
    )  # fmt: skip
    assert editor.column("Player", "lives").tolist() == [3, 3]
    assert editor.column("Hat", "size").tolist() == [5, 6]
    editor.save()
    assert editor.match.notice == "Reloaded gem_run.py, without Hat, Player.lives"
    assert (editor.gems() >= gems).all()


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        (WALK, WALK + "    if x\n", r"was not loaded: gem_run.py:\d+: SyntaxError"),
        (WALK, WALK + "    x += nothing\n", r"loaded: gem_run.py:\d+: in walk"),
        (WALK, WALK + "    at.xyz[1] = 0\n    player.gems = 300 + x\n", "does not fit Player.gems"),
        (DRAW, "canvas.shwo()", r"has failed: gem_run.py:\d+: AttributeError"),
        (DRAW, "raise SystemExit", "SystemExit"),
        ("hero.png", "hreo.png", "hreo.png: no such file"),
        (GEMS, "    gms: U8\n", "gems"),
    ],
    ids=["syntax", "name", "overflow", "view", "exit", "picture", "field"],
)
def test_an_error_holds_the_match_until_it_is_mended(editor, desk, right, wrong, cause):
    gems = editor.gems()
    editor.save(right, wrong)
    assert re.search(cause, editor.problem())
    tick = editor.tick()
    desk.wait(3)
    assert editor.tick() == tick
    editor.save()
    assert editor.problem() is None
    assert editor.tick() > tick
    assert (editor.gems() >= gems).all()
    assert editor.match.presenter.view.pose(editor.match.world)[0].tolist() == [320, 360, 0]


def test_a_change_that_the_match_cannot_take_leaves_the_choice(editor, desk):
    three = (
        "(960, 360, 0)]",
        "(960, 360, 0), (640, 600, 0)]",
        '"#5cb2ff")',
        '"#5cb2ff"), rgb("#ffffff")',
        "match.player(1, Player).gems",
        "match.player(1, Player).gems, match.player(2, Player).gems",
    )
    editor.save(*three)
    assert "the game had 2 seats, and has 3" in editor.problem()
    desk.tap("Escape")
    assert (editor.problem(), len(editor.gems()), editor.gems().any()) == (None, 2, True)
    editor.save(*three)
    desk.tap("Down", "Return")
    assert (editor.problem(), editor.gems().tolist()) == (None, [0, 0, 0])


def test_a_rematch_is_played_and_reloaded_like_the_first(editor, desk):
    editor.match.rematch()
    editor.save(SPEED, SPEED.replace("7", "5"))
    assert (editor.problem(), editor.gems().any(), editor.speed()) == (None, False, 5)


def test_a_module_beside_the_game_and_a_picture_are_watched_too(editor, desk, project):
    (tuning := project.with_name("tuning.py")).write_text("PACE = 2\n")
    editor.save(SPEED, "from tuning import PACE\n" + SPEED.replace("7", "PACE"))
    assert editor.speed() == 2
    editor.write(tuning, b"PACE = 4\n")
    assert editor.speed() == 4
    PIL.Image.new("RGB", (8, 8), "#ff0000").save(red := project.with_name("red.png"))
    editor.write(project.parent / "gem_run_assets" / "hero.png", red.read_bytes())
    assert np.all(desk.picture() == (255, 0, 0), axis=2).sum() > 500


def test_a_file_that_is_saved_in_cp1252_is_named_and_the_next_save_mends_it(editor):
    editor.write(editor.file, f"{editor.first}# café\n".encode("cp1252"))
    assert ": gem_run.py is not in UTF-8" in editor.problem()
    editor.save()
    assert editor.problem() is None


def test_the_overlays_outlast_a_reload_and_a_rematch(editor, desk):
    desk.tap("F1", "F2")
    editor.save(SPEED, SPEED.replace("7", "3"))
    assert editor.match.notice == "Reloaded gem_run.py"
    assert [*editor.match.presenter.overlays.shown] == ["F1", "F2"]
    editor.match.rematch()
    desk.wait(2)
    assert editor.match.presenter.overlays.shown["F1"].frames


OWN_SCREEN = """
import dataclasses, render

class Settings(ecs.Component):
    level: ecs.U8

def own_view(view=GAME.view):
    def before_match(setup):
        level = render.Item.text("Level", "", lambda text: setup.change(level={"a": 2}[text]))
        return render.Panel(f"{setup.settings.level}", [level])

    (made := view()).before_match = before_match
    return made

GAME = dataclasses.replace(GAME, settings=Settings, view=own_view)
"""


def test_a_games_own_screen_outlasts_a_new_setting_and_an_error(editor, desk):
    first, end = editor.first, '\nif __name__ == "__main__":'
    assert end in first
    editor.first = first.replace(end, OWN_SCREEN + end)
    editor.save()
    desk.tap("Down", "Return")  # A match with no settings cannot go on.
    desk.tap("Escape", "Up", "Up", "Return", "Return", "b", "Return")
    assert "KeyError: 'b'" in editor.problem()
    desk.tap("Return", "Return", "a", "Return")
    editor.save("level: ecs.U8", "level: ecs.U8\n    par: ecs.U8", ".level}", ".par}")
    assert desk.window.screens[-1].heading == "0"
    desk.tap("Down", "Return")
    assert (editor.problem(), editor.match.settings.level) == (None, 2)
