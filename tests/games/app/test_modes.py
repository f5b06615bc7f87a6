"""Hoops' ladder and Breaker's high scores, and the file that keeps them."""

import json
import shutil
from pathlib import Path

import pytest

from games.breaker import BREAKER
from games.breaker.components import Progress
from games.hoops import HOOPS
from systems.basketball.components import OVER, Scoreboard, Tally
from tests.games.app.test_menus import choose
from tests.platforms import move_data

SAMPLE = Path(__file__).parent / "samples" / "records-1.json"


@pytest.fixture
def path(tmp_path, monkeypatch):
    move_data(monkeypatch, tmp_path)
    (tmp_path / "backcourt").mkdir()
    return tmp_path / "backcourt" / "records.json"


def open_title(desk, game):
    from games.app.title import TitleScreen

    desk.window.push(TitleScreen(desk.window, [game]))
    desk.wait()


def to_the_result(desk):
    match = desk.window.screens[-1]
    while match.on_top:
        match.update(0.25)
    desk.window.screens[-1].update(1)
    return desk.window.screens[-1]


def finish(desk, score, dunks=0):
    world = desk.window.screens[-1].world
    (board,) = world.per_match(Scoreboard)
    board.score[0], board.phase[0], board.phase_left[0] = score, OVER, 400
    world.grid(Tally)[0].dunks[0, 0] = dunks
    return to_the_result(desk)


def test_a_win_on_the_ladder_opens_the_next_team_and_records_are_kept(desk, window, path):
    shutil.copy(SAMPLE, path)
    open_title(desk, HOOPS)
    choose(desk, "Ladder")
    ladder = window.screens[-1]
    shown = [item.value for item in ladder.items()[:3]]
    assert shown == ["Won 2, lost 1. By 7, in 1:15", "Next", "Locked"]
    choose(desk, "3   Magpies")
    assert (ladder.on_top, ladder.note()) == (True, "Beat the Moths first.")

    choose(desk, "2   Moths")
    assert [item.label for item in window.screens[-1].items()] == ["Play as", "Start", "Back"]
    desk.tap("Right", "Return", "t")
    desk.wait(3)
    assert window.screens[-1].presenter.view.rematch_seat(window.screens[-1].world, 0) == 0
    assert finish(desk, (3, 11)).items()[0].label == "Rematch"
    desk.tap("Return")
    result = finish(desk, (12, 8), dunks=4)
    assert (result.items()[0].label, result.note()) == (
        "Next: the Magpies",
        "New records: 4 dunks.",
    )
    desk.wait()
    assert result._in_view(len(result.items())) == [0, 1, 2, 3], "Leave match needs no scrolling"
    desk.tap("Return")
    assert window.screens[-1].items()[0].value == "Zip", "the last character is remembered"
    desk.tap("Return")
    assert window.screens[-1].names[2:] == ["Mitts", "Zip"]
    stored = json.loads(path.read_text())
    assert [stored["ladder"]["Moths"][key] for key in ("won", "lost", "best_margin")] == [1, 1, 4]
    assert stored["match_bests"]["points"] == 9
    assert stored["breaker"] == json.loads(SAMPLE.read_text())["breaker"]


def end_breaker(desk, score):
    (progress,) = desk.window.screens[-1].world.per_match(Progress)
    progress.score[0], progress.lives[0], progress.over[0] = score, 0, True
    return to_the_result(desk).note()


def scores(path):
    return [each["score"] for each in json.loads(path.read_text())["breaker"]]


def test_breaker_keeps_the_scores_of_fair_games_even_if_they_are_left(desk, window, path):
    open_title(desk, BREAKER)
    choose(desk, "Play Breaker")
    assert end_breaker(desk, 900) == "A new high score!"
    desk.tap("Return")
    assert end_breaker(desk, 400) == "Number 2 of your high scores. The best is 900."
    desk.tap("Return", "F6", "F5")
    assert "no stepping" in end_breaker(desk, 5000)
    desk.tap("Return")
    window.screens[-1].world.per_match(Progress)[0].score[0] = 600
    window.unwind(1)
    window.preferences.values.games = {"breaker": {"lives": 9}}
    choose(desk, "Play Breaker")
    assert "usual settings" in end_breaker(desk, 7000)
    window.unwind(1)
    choose(desk, "High scores")
    assert scores(path) == [900, 600, 400]


@pytest.mark.parametrize("text", ['{"version": 1, "breaker": [', '{"version": 3}'])
def test_records_that_cannot_be_read_are_named_and_left_alone(desk, path, text):
    path.write_text(text)
    open_title(desk, BREAKER)
    choose(desk, "Play Breaker")
    assert str(path) in end_breaker(desk, 900)
    assert path.read_text() == text


def test_two_windows_add_to_each_others_records(display, path):
    from games.app.records import HighScore, RecordBook

    for book, score in ((RecordBook(), 1), (RecordBook(), 2)):
        book.change(lambda records, score=score: records.breaker.append(HighScore(score, 1, "")))
    assert scores(path) == [1, 2]
