"""Arcade in a real window: its moves with real keys, on the practice court, and its look."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from games.hoops import HOOPS
from games.hoops.practice import LESSONS
from systems import Position
from systems.basketball.components import OVER, PLAY, Ball, Player, Scoreboard, Tally
from tests.games.hoops.conftest import hand


def play(match, condition, ticks=400):
    """Run until a condition holds. Drawing is slow, so only some ticks are drawn."""
    for tick in range(ticks):
        if condition():
            return
        if tick % 12 == 11:
            match.window.frame(1 / 40)
        else:
            match.update(1 / 40)
            match.window.devices.end_frame()
    raise AssertionError(f"still waiting after {ticks} ticks")


def feet(match, who=0):
    return match.world.grid(Player, Position)[1].xyz[0, who]


def player(match):
    return match.world.grid(Player)[0]


def tally(match):
    return match.world.grid(Tally)[0]


@pytest.fixture
def lesson(window, desk):
    from games.app.modes.practice import PracticeCourt

    def start(title):
        window.push(court := PracticeCourt(window))
        court.practice.turn_to([each.title for each in LESSONS].index(title))
        return court

    yield start
    desk.xdotool("keyup", "d", "Shift_L")


def passes(court):
    number = court.practice.number
    play(court, lambda: court.practice.passed, 120)
    play(court, lambda: court.practice.number == number + 1, 200)


def test_a_sprint_and_a_jump_dunk(desk, lesson):
    court = lesson("Dunk")
    desk.xdotool("keydown", "d", "Shift_L")
    play(court, lambda: feet(court)[0] > 412)
    desk.tap("space")
    play(court, lambda: tally(court).dunks[0, 0] == 1, 30)
    passes(court)


def test_a_timed_jump_blocks_and_an_early_one_does_not(desk, lesson):
    court = lesson("Block")
    desk.tap("space")
    play(court, lambda: tally(court).shots[0, 2] == 1)
    assert not court.practice.passed
    play(court, lambda: tally(court).shots[0, 2] == 0)
    play(court, lambda: feet(court, 2)[2] > 20)
    desk.tap("space")
    play(court, lambda: tally(court).blocks[0, 0] == 1, 20)
    passes(court)


def test_a_right_click_throws_an_alley_oop(desk, lesson):
    court = lesson("Throw an alley-oop")
    play(court, lambda: feet(court, 1)[2] > 10)
    desk.click(3)
    play(court, lambda: tally(court).alley_oops[0, 1] == 1, 40)
    passes(court)


def test_every_other_lesson_can_be_passed_as_it_says(desk, lesson):
    def jump_shot():
        desk.tap("space")
        play(court, lambda: feet(court)[2] > 32.5)
        desk.click()

    def sprint(condition):
        desk.xdotool("keydown", "d", "Shift_L")
        play(court, condition)
        desk.tap("space")
        desk.xdotool("keyup", "d", "Shift_L")

    court = lesson("Turbo")
    sprint(lambda: court.practice.passed)
    passes(court)
    jump_shot()
    passes(court)
    desk.click(3)
    play(court, lambda: court.world.per_match(Ball)[0].holder[0] == 0)
    jump_shot()
    passes(court)
    desk.tap("t", "t")
    sprint(lambda: feet(court)[0] > 425)
    passes(court)
    desk.tap("e")
    play(court, lambda: feet(court, 2)[2] > 31.5)
    play(court, lambda: feet(court, 2)[2] < 25)
    jump_shot()
    passes(court)
    desk.tap("t")
    desk.xdotool("keydown", "d")
    play(court, lambda: feet(court)[0] > 104)
    desk.xdotool("keyup", "d")
    while not court.practice.passed:
        play(court, lambda: player(court).swipe_wait[0, 0] == 0)
        desk.click()
    passes(court)
    desk.xdotool("keydown", "d")
    play(court, lambda: feet(court)[0] > 112)
    desk.xdotool("keyup", "d")
    while not court.practice.passed:
        play(court, lambda: player(court).turbo[0, 0] == 1 and not player(court).swipe_wait[0, 0])
        desk.xdotool("keydown", "Shift_L")
        desk.click()
        play(court, lambda: player(court).shoving[0, 0] == 1)
        desk.xdotool("keyup", "Shift_L")
        play(court, lambda: not player(court).shoving[0, 0])
    passes(court)
    play(court, lambda: player(court).shoving[0, 2])
    desk.xdotool("keydown", "Shift_L")
    desk.tap("e")
    passes(court)
    desk.xdotool("keyup", "Shift_L")
    for streak in (1, 2, 3):
        play(court, lambda: feet(court)[0] == 330)
        sprint(lambda: feet(court)[0] > 412)
        play(court, lambda streak=streak: player(court).streak[0, 0] == streak)
    passes(court)
    assert court.practice.lesson is LESSONS[-1]


@pytest.fixture
def match(window, desk):
    """Past the countdown, with bots that stand still."""
    from games.app.local.together import DropInMatch

    game = replace(HOOPS, bots=None)
    window.push(match := DropInMatch(window, game, {0: None}, 1, settings=game.settings()))
    match.world.resource(Scoreboard).phase[0] = PLAY
    return match


def test_two_people_share_the_keyboard_with_every_move(desk, match):
    desk.tap("Tab", "Return")
    assert match.names[:2] == ["P1", "P2"]
    match.world.resource(Scoreboard).phase[0] = PLAY
    desk.xdotool("keydown", "Right", "m", "w")
    play(match, lambda: feet(match, 1)[0] > 120)
    assert player(match).pace[0, :2].tolist() == pytest.approx([1, 1.45])
    desk.xdotool("keyup", "Right", "m", "w")
    assert feet(match, 0)[0] == 80
    assert feet(match, 0)[1] < -30
    desk.tap("comma", "f")
    assert (feet(match, 0)[2], feet(match, 1)[2] > 0) == (0, True)
    assert (player(match).swipe_wait[0, :2] > 0).tolist() == [True, False]
    play(match, lambda: feet(match, 1)[2] == 0)
    match.world.per_match(Ball, Position)[1].xyz[0] = feet(match, 0)
    desk.wait(2)
    desk.tap("g")
    play(match, lambda: match.world.per_match(Ball)[0].holder[0] == 1, 40)


@pytest.mark.parametrize(
    ("holder", "button", "move"), [(0, "fake", "slipping"), (2, "shoot", "shoving")]
)
def test_one_finger_spins_and_shoves_since_turbo_latches(desk, match, holder, button, move):
    def touch(name):
        desk.point(*match.presenter._touch._places[name][:2])
        desk.click()
        desk.wait()

    match.window.preferences.values.touch_controls = True
    hand.run(match.world, holder)
    desk.wait()
    touch("turbo")
    touch(button)
    assert getattr(player(match), move)[0, 0] > 0
    spent = player(match).turbo[0, 0]
    touch("turbo")
    assert player(match).turbo[0, 0] > spent, "a second tap lets go, and the bar refills"


@pytest.mark.parametrize("x", [-40, 490])
def test_the_camera_is_close_and_keeps_the_ball_and_the_player_in_view(desk, match, x):
    feet(match)[0] = match.world.per_match(Ball, Position)[1].xyz[0, 0] = x
    desk.wait(8, seconds=0.25)
    view, canvas = match.presenter.view, match.window.canvas
    view.project(canvas, feet(match))
    left, top, right, bottom = canvas.bounds
    assert left + 15 < x < right - 15
    stands_end = -103
    assert (stands_end - top) / (bottom - top) < 1 / 8


def test_the_camera_widens_at_once_for_every_person_and_paints_the_court_only_once(desk, match):
    desk.tap("Tab", "Return")
    view, canvas, luck = match.presenter.view, match.window.canvas, np.random.default_rng(0)
    ball, painted, widths = match.world.per_match(Ball, Position)[1].xyz[0], canvas._backdrop, []
    for _ in range(8):
        for each in (feet(match, 0), feet(match, 1), ball):
            each[:2] = luck.uniform((-35, -100), (485, 100))
        desk.wait(2)
        x, y = view.project(canvas, match.presenter.poses.at(match._clock.fraction, 0)[[0, 1, 4]])
        left, top, right, bottom = canvas.bounds
        assert (left + 8 < x).all()
        assert (x < right - 8).all()
        assert (top + 55 < y).all()
        assert (y < bottom - 25).all()
        widths.append(right - left)
    assert max(widths) > 500
    assert canvas._backdrop is painted


def test_no_tag_covers_another_or_the_rim_or_the_holder(desk, match):
    match.reseat({0: None, 1: None})
    match.names, luck = ["Wilhelmina the Third", "Bo", "x" * 20, "Bot 4"], np.random.default_rng(0)
    view, shown = match.presenter.view, 0
    for turn in range(12):
        for who in range(4):
            feet(match, who)[:2] = luck.uniform(-16, 16, 2) + np.array([turn % 2 * 90 - 10, 0])
        hand.run(match.world, turn % 4)
        desk.wait()
        tags, kept = view._tags.boxes.values(), view._venue.kept_clear
        assert len(kept) >= 3
        assert not any(a.overlaps(b) for a, b in (*combinations(tags, 2), *product(tags, kept)))
        shown += len(tags)
    assert shown >= 24


@pytest.mark.parametrize("skipped", [False, True])
def test_the_winning_shot_is_shown_again_slowly_before_the_result(desk, match, skipped):
    board, view = match.world.resource(Scoreboard), match.presenter.view
    board.score[0] = (10, 0)
    feet(match)[:2] = match.world.per_match(Ball, Position)[1].xyz[0, :2] = (380, 0)
    desk.xdotool("keydown", "d", "Shift_L")
    play(match, lambda: feet(match)[0] > 412)
    desk.tap("space")
    desk.xdotool("keyup", "d", "Shift_L")
    while board.phase[0] != OVER:
        desk.wait(seconds=0.1)
    desk.wait(10, seconds=0.25)
    assert match.on_top
    assert view._slow_motion.playing
    if skipped:
        desk.tap("space")
    else:
        replay, heights = view._slow_motion, []
        while not replay.ended:
            heights.append(view._tape.at(replay._time).feet[0, 2])
            desk.wait(seconds=0.25)
        assert sum(height > 5 for height in heights) >= 7, "0.9 seconds in the air take 2"
        desk.wait(2)
    assert not match.on_top
