"""Pong in a real window, alone and online, and its bots as real clients."""

import json

import numpy as np
import pytest

from games.cli import main
from games.pong import PONG
from games.pong.components import Paddle
from tests.games.app.test_online import choose, top, type_in, until


def heights(world):
    return world.grid(Paddle)[0].y[0].tolist()


def hold(desk, *keys, frames=4):
    desk.xdotool("keydown", *keys)
    desk.wait(frames)
    desk.xdotool("keyup", *keys)
    desk.wait(2)


@pytest.fixture
def match(window, desk):
    from games.app.local.together import DropInMatch

    window.push(DropInMatch(window, PONG, {0: None}, 1))
    desk.wait(2)
    return window.screens[-1]


def test_a_drag_moves_the_paddle_as_far_as_the_pointer_however_fast(desk, match):
    desk.point(300, 100)
    desk.xdotool("mousedown", 1)
    desk.point(300, 169)
    desk.xdotool("mouseup", 1)
    desk.wait(10)
    assert heights(match.world)[0] == pytest.approx(0.25)
    column = desk.picture()[:, 61].astype(int)
    (rows,) = ((column[:, 2] > 240) & (column[:, 1] > 180)).nonzero()
    assert rows.mean() == pytest.approx(52 + 0.75 * 276, abs=2)


def test_tab_seats_a_second_player_at_the_arrow_keys(desk, match):
    hold(desk, "Up")
    assert heights(match.world) == pytest.approx([0.65, 0.5])
    desk.tap("Tab")
    hold(desk, "s", "Up")
    assert (match.names, heights(match.world)) == (["P1", "P2"], pytest.approx([0.5, 0.65]))
    desk.tap("Tab")
    assert match.names == ["You", "Bot 2"]


def test_tab_asks_before_a_newcomer_starts_the_score_again(desk, window, match):
    while not PONG.results(match.world).score.any():
        match.advance(0.25)
    desk.tap("Tab", "Return")
    assert match.on_top
    assert PONG.results(match.world).score.any()
    desk.tap("Tab", "Down", "Return")
    assert match.names == ["P1", "P2"]


def test_the_menu_shares_the_keyboard_when_there_is_no_gamepad(desk, window):
    from games.app.local.together import TogetherMenu

    window.push(TogetherMenu(window, PONG))
    choose(desk, "Start")
    hold(desk, "w", "Down")
    assert heights(window.screens[-1].world) == pytest.approx([0.65, 0.35])


def test_a_whole_match_sounds_every_cue_and_ends_in_a_result(desk, window, match, monkeypatch):
    played = []
    monkeypatch.setattr(window.speaker, "play", played.append)
    while match.on_top:
        match.advance(0.25)
    desk.wait()
    summary = match.presenter.summary(match.world, match.names)
    assert (top(window), summary.headline) == ("ResultMenu", "Bot 2 wins")
    assert len(set(played)) >= 5
    assert all(0.05 < np.abs(sound()).max() <= 1 for sound in set(played))


def test_a_window_from_the_menu_shares_a_room_with_a_json_client(desk, window, server, connect):
    from games.app.online.servers import ServersMenu

    other = connect(server, "?name=Bo")
    window.push(ServersMenu(window, PONG))
    choose(desk, "Type an address")
    type_in(desk, str(server.local_address))
    client = window.screens[-1].client
    choose(desk, "Quick match")
    until(desk, lambda: top(window) == "OnlineMatch")
    assert (client.room, client.seat, client.names[0]) == (other.init["room"], 1, "Bo")
    other.move(-0.04)
    desk.xdotool("keydown", "w")
    until(desk, lambda: heights(client.world) == pytest.approx([0.46, 0.9]))
    desk.xdotool("keyup", "w")
    other.until(lambda state: state["player2"]["y"] == pytest.approx(0.9))


def test_bots_play_as_real_clients(server, connect, capsys):
    other = connect(server)
    assert main(["bot", str(server.local_address), "--game=pong", "--ticks=150", "--json"]) == 0
    (report,) = json.loads(capsys.readouterr().out)["players"]
    assert (report["room"], report["rollbacks"]) == (other.init["room"], 0)
    assert report["confirmed_ticks"] >= 150
    other.until(lambda state: state["player2"]["y"] > 0.6)


@pytest.mark.parametrize("lag", [1, 10, 30])
def test_a_drag_arrives_though_the_network_bunches_its_moves(lag):
    from games.pong.view.steering import Steering
    from render import Pad

    steering, sent, ys = Steering(), [0] * lag, [0.5]
    for tick in range(400):
        pad = Pad(drag=(0, -30 * (tick == 0)), seconds=1 / 60)
        sent.append(steering.move(pad, ys[-1], 100))
        bunch = sum(sent[tick - 2 : tick + 1]) if tick % 3 == 2 else 0
        ys.append(ys[-1] + min(bunch, 0.05))
    assert (ys[-1], max(ys)) == pytest.approx((0.8, 0.8))
