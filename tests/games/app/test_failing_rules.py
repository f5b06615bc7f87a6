"""A match whose rules fail stops, and the window says why."""

from dataclasses import replace

import pytest

from ecs import Match, OneMatch, Schedule, rule, system
from games.pong import PONG


@rule
def never_ends(match: OneMatch) -> None:
    while match.tick == 10:
        pass


@system(writes=[])
def raises(world):
    if world.per_match(Match)[0].tick[0] == 10:
        raise KeyError("boom")


def start(desk, fault):
    from games.app.local.match import LocalMatch

    game = replace(PONG, schedule=Schedule(*PONG.schedule.systems, fault), match_time=0.1)
    desk.window.push(match := LocalMatch(desk.window, game, {0: None}, 1))
    return match


@pytest.mark.parametrize(
    ("fault", "words"),
    [(never_ends, "test_failing_rules.py:13: in never_ends"), (raises, ":20: KeyError: 'boom'")],
)
def test_the_window_shows_the_error_and_starts_a_new_match(desk, fault, words):
    match = start(desk, fault)
    desk.until(lambda: not match.on_top)
    assert words in desk.window.screens[-1].text
    assert match.world.per_match(Match)[0].tick[0] == 10
    desk.tap("Down", "Return")
    assert (match.on_top, match.seed) == (True, 2)


def test_a_run_that_is_to_quit_by_itself_raises(desk):
    start(desk, raises).quit_after(20, None)
    with pytest.raises(KeyError):
        desk.wait(30)
