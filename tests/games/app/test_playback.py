import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from platformdirs.windows import Windows

from games.app import recordings
from games.hoops import HOOPS
from net.replay import Replay
from systems import Position
from systems.basketball.components import Ball, Scoreboard
from systems.basketball.events import Basket, Blocked
from tests.platforms import move_data

SAMPLES = Path(__file__).parents[2] / "release" / "samples"


def test_a_local_match_is_listed_and_can_be_paused_sped_up_and_sought(window, desk):
    from games.app.local.match import LocalMatch
    from games.app.replays.recent import ReplaysMenu

    match = LocalMatch(window, HOOPS, {0: None}, seed=4)
    window.push(match)
    desk.tap("space", "t")
    for _ in range(60):
        match.advance(0.25)
    window.pop()
    replay = Replay(recordings.recent()[0])
    assert (replay.ticks, replay.verify(HOOPS).verified) == (602, True)

    window.push(ReplaysMenu(window, [HOOPS]))
    desk.tap("Return", "space")
    playback = window.screens[-1].playback
    assert playback.names[0] == "You"
    for key, moved in [("Right", 200), ("Right", 200), ("Left", -200), ("comma", -1), ("Up", 0)]:
        before = playback.tick
        desk.tap(key)
        assert playback.tick - before == moved
    desk.tap("space")
    assert playback.tick - before == 2
    desk.tap("space")
    desk.point(320, 338)
    desk.click()
    assert playback.tick == 301


@pytest.mark.parametrize("release", ["9386120", "60a92c2"])
def test_an_old_replay_has_names_marks_and_a_camera_that_follows_a_paused_seek(
    window, desk, monkeypatch, tmp_path, release
):
    from games.app.replays.recent import ReplaysMenu

    move_data(monkeypatch, tmp_path)
    (folder := recordings.new_path(HOOPS).parent).mkdir(parents=True)
    replay = Replay(Path(shutil.copy(SAMPLES / release / "hoops.replay", folder)))
    window.push(menu := ReplaysMenu(window, [HOOPS]))
    assert menu.items()[0].label == "Bot 1 & Bot 2  {}-{}  Bot 3 & Bot 4".format(*replay.score)
    desk.tap("Return", "space", "Home")
    screen, plays = window.screens[-1], []
    desk.wait(3)
    playback = replay.watch(HOOPS)
    for tick in range(1, replay.ticks + 1):
        playback.seek(tick)
        plays += [tick for kind in (Basket, Blocked) if len(playback.world.events(kind))]
    assert screen.highlights.ticks == plays != []
    desk.tap("Next")
    assert screen.playback.tick == plays[0] - 2 * HOOPS.tick_rate
    for tick in (plays[0], 2, replay.ticks):
        screen.seek(tick)
        desk.wait()
        ball = screen.playback.world.per_match(Ball, Position)[1].xyz[0]
        x, y = screen.presenter.view.project(window.canvas, ball)
        left, top, right, bottom = window.canvas.bounds
        assert (screen.paused, left < x < right, top < y < bottom) == (True, True, True)


def test_a_ladder_match_is_replayed_on_its_court_and_to_the_end_of_its_slow_motion(
    window, desk, monkeypatch, tmp_path
):
    from games.app.modes.ladder import LadderMatch, LadderMenu
    from games.app.replays.recent import ReplaysMenu

    move_data(monkeypatch, tmp_path)
    monkeypatch.setattr("secrets.randbits", lambda _: 1)
    window.push(match := LadderMatch(LadderMenu(window), 7))
    match.world.resource(Scoreboard).score[0] = (0, 10)
    for _ in range(2000):
        match.advance(0.05)
        if HOOPS.results(match.world).over[0]:
            break
    window.pop()
    window.push(ReplaysMenu(window, [HOOPS]))
    desk.tap("Return")
    screen = window.screens[-1]
    screen.seek(Replay(recordings.recent()[0]).ticks - 3)
    desk.wait(4)
    view = screen.presenter.view
    assert (view.seat_label(2), view.holds_result()) == ("Comets 1", True)
    desk.wait(25, seconds=0.25)
    assert not view.holds_result()
    assert (screen.highlights.marks[-1].color == view._matchup.colors[1]).all()


def test_only_the_latest_matches_are_kept_and_a_brief_one_pushes_none_out(window, monkeypatch):
    from games.app.local.match import LocalMatch

    def play(seconds):
        window.push(match := LocalMatch(window, replace(HOOPS, bots=None), {0: None}, seed=4))
        for _ in range(seconds * 4):
            match.advance(0.25)
        window.pop()
        return recordings.recent()

    monkeypatch.setattr(recordings, "KEPT", 2)
    play(11)
    kept = play(11)
    assert len(kept) == 2
    assert play(1) == kept
    assert play(11)[1:] == kept[:1]
    for each in recordings.recent():
        each.unlink()


def test_on_windows_too_a_users_files_share_one_folder(monkeypatch, tmp_path):
    from net.stored import data_folder
    from render.preferences import PreferenceFile

    monkeypatch.setattr("platformdirs.PlatformDirs", Windows)
    monkeypatch.setattr("platformdirs.windows.get_win_folder", lambda _: str(tmp_path))
    assert data_folder() == tmp_path / "backcourt"
    assert recordings.new_path(HOOPS).parent == data_folder() / "recent"
    assert PreferenceFile().path.parent == data_folder()
