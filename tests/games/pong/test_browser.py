"""The page, in real Chromium and Firefox. Screenshots are left in each test's temporary folder."""

import os
import shutil
import signal
import socket
from dataclasses import replace

import pytest

from ecs import Schedule, system
from games.pong import PONG
from games.pong.components import Paddle
from games.pong.game import SCHEDULE
from net import Client, Limits
from net.transport.web_listener import WebConnection
from tests.games.pong.browser import PROGRAMS, Page, launch
from tests.net.frontdoor.doors import ServedDoor
from tests.release.installs import wait_for

ENTER = "\ue007"
IN_PLAY = ("serving", "playing")
PADDLE_Y = """(() => {
    const canvas = document.getElementById('table'), {width, height} = canvas;
    const r = Math.min(width, height) / 52, inset = 0.03 * (width - 4 * r) + r / 4;
    const x = %d == 1 ? inset : width - inset;
    const {data} = canvas.getContext('2d').getImageData(x, 0, 1, height);
    const solid = y => data[4 * y + 3] == 255 && Math.abs(data[4 * y] - data[4 * y + 2]) > 150;
    const rows = [...Array(height).keys()].filter(solid);
    return (height - r - (rows[0] + rows.at(-1)) / 2) / (height - 2 * r);
})()"""
"""Where a paddle is drawn, read from the canvas's pixels."""


one_browser = pytest.mark.parametrize("windows", ["chromium"], indirect=True)
"""For what no browser could do in its own way."""


@pytest.fixture(scope="module", params=PROGRAMS)
def windows(request, tmp_path_factory):
    if not all(map(shutil.which, PROGRAMS[request.param])):
        report = pytest.fail if os.environ.get("CI") else pytest.skip
        report(f"these tests need {' and '.join(PROGRAMS[request.param])}")
    with launch(request.param, tmp_path_factory.mktemp(request.param)) as browser:
        yield Page(browser, 960, 540), Page(browser, 390, 700, phone=True)


@pytest.fixture
def pages(windows, monkeypatch):
    monkeypatch.setattr("net.server.pairing.GET_READY", 0.1)
    yield windows
    for page in windows:
        page.go("about:blank")
    errors, page.browser.errors = page.browser.errors, []
    assert errors == []


def visit(page, server, query=""):
    page.go(f"http://127.0.0.1:{server.port}/{query}")


def room_of(page):
    return page.until("document.getElementById('room').textContent").removeprefix("Room ")


def sees_paddle(page, player, y):
    page.until(f"Math.abs({PADDLE_Y % player} - {y}) < 0.012")


def field_height(page):
    box = page.box("table")
    return box["height"] - min(box["width"], box["height"]) / 26


def guest_of(server, page):
    return server._core.lobby.guests[page.value("sessionStorage.getItem('sessionId')")]


def small_controls(page):
    """Return the buttons and boxes that are under 44 pixels tall, or not wholly on screen."""
    return page.value("""[...document.querySelectorAll('button, input')].filter(each => {
        const {top, left, right, bottom, height} = each.getBoundingClientRect();
        const outside = Math.min(top, left, innerWidth - right, innerHeight - bottom) < 0;
        return each.checkVisibility() && (height < 44 || outside);
    }).map(each => each.outerHTML)""")


def test_two_pages_are_paired_get_ready_and_steer(server, pages, tmp_path, monkeypatch):
    monkeypatch.setattr("net.server.pairing.GET_READY", 600)
    desktop, phone = pages
    visit(desktop, server)
    desktop.click("name")
    desktop.press("<b>A" + ENTER)
    desktop.says("<b>A (you)")
    desktop.click("name")
    desktop.press("da")  # The opponent comes before Enter does.
    desktop.screenshot(tmp_path / "waiting.png")
    visit(phone, server, "?name=")
    phone.says("<b>Ada")
    desktop.says("Get ready")
    phone.says("orange one, on the right")
    phone.screenshot(tmp_path / "ready.png")
    room = guest_of(server, phone).room
    wait_for(lambda: not server._core.simulations["pong"].sidelined.pop(room, None))
    for player, (page, down) in enumerate([(desktop, -90), (phone, 100)], 1):
        page.shows(*IN_PLAY)
        page.drag(200, 300, down)
        for each in pages:
            sees_paddle(each, player, 0.5 - down / field_height(page))
    for page, name in zip(pages, ("desktop", "phone"), strict=True):
        page.until("document.getElementById('score1').textContent > 0")
        page.screenshot(tmp_path / f"{name}.png")
        loaded = page.value("performance.getEntriesByType('resource').map(each => each.name)")
        assert {url.split("/")[2] for url in loaded} == {f"127.0.0.1:{server.port}"}
    desktop.press("s", 800)
    phone.until(f"{PADDLE_Y % 1} < 0.6")


def test_a_drag_goes_on_under_a_second_finger_and_then_passes_to_it(server, pages):
    _, phone = pages
    visit(phone, server)
    phone.shows("waiting")
    first = [(12, 500), "Down", (12, 480), None, None, (12, 450), None, (12, 420), "Up"]
    second = [None, None, None, (378, 300), "Down", None, (378, 340), None, None, (378, 320), "Up"]
    phone.touch(first, second)
    sees_paddle(phone, 1, 0.5 + 100 / field_height(phone))


def test_friends_meet_by_a_link_or_a_code_while_a_stranger_waits(server, pages, connect, tmp_path):
    desktop, phone = pages
    stranger = connect(server)
    visit(phone, server)
    phone.click("leave")
    for width, height in [(320, 568), (667, 375), (390, 700)]:
        phone.resize(width, height)
        phone.screenshot(tmp_path / f"menu-{width}.png")
        assert small_controls(phone) == []
    phone.click("friend")
    phone.click("copy")
    phone.says("Copied")
    phone.screenshot(tmp_path / "invite.png")
    assert small_controls(phone) == []
    code, link = room_of(phone), phone.value("location.href")
    assert link == f"http://127.0.0.1:{server.port}/?room={code}"

    visit(desktop, server)
    assert room_of(desktop) == stranger.init["room"]
    desktop.go(link)
    assert room_of(desktop) == code
    phone.shows(*IN_PLAY)
    desktop.click("leave")
    phone.says("Your opponent has left")
    desktop.click("code")
    desktop.paste()
    assert desktop.value("document.getElementById('code').value") == link
    desktop.press(ENTER)
    phone.shows(*IN_PLAY)
    assert stranger.until(lambda state: state["phase"] == "waiting")


def test_a_page_that_sleeps_takes_its_seat_back_or_says_that_it_has_lost_it(server, pages, connect):
    _, phone = pages
    opponent = connect(server)
    visit(phone, server)
    phone.until("document.getElementById('score1').textContent > 0")
    for hold_ends in (False, True):
        guest = guest_of(server, phone)
        with phone.browser.asleep():
            guest.peer._connection._socket.shutdown(socket.SHUT_RDWR)
            opponent.until(lambda state: state["phase"] == "paused")
            if hold_ends:
                guest.held_until = 0
                opponent.until(lambda state: state["phase"] == "waiting")
        state = opponent.until(lambda state: state["phase"] == "serving")
        assert (state["player1"]["score"] == 0) == hold_ends
    phone.says("You were away for too long")


@one_browser
def test_a_hold_is_counted_down_and_then_the_next_to_wait_plays(serve, pages, connect, tmp_path):
    patient = replace(PONG, broadcast=replace(PONG.broadcast, seat_hold=100))
    server = serve(patient, Limits(seat_hold=100))
    desktop, phone = pages
    visit(desktop, server)
    room, leaver = room_of(desktop), connect(server, "?name=Bob")
    leaver.socket.close()
    desktop.says("Bob has dropped. Their seat is held for 9")
    desktop.screenshot(tmp_path / "paused.png")
    visit(phone, server)
    phone.shows("waiting")
    server._core.lobby.guests[leaver.init["sessionId"]].held_until = 0
    desktop.says("Bob has left")
    phone.shows(*IN_PLAY)
    phone.reload()
    assert (room_of(phone), phone.until("document.getElementById('name2').textContent")) == (
        room,
        "You",
    )


@one_browser
def test_a_result_stays_when_the_loser_goes_and_another_is_found(serve, pages, connect, tmp_path):
    @system(writes=[Paddle])
    def hurry(world):
        (paddle,) = world.grid(Paddle)
        paddle.score[paddle.score == 1] = 10

    server, (desktop, _) = serve(replace(PONG, schedule=Schedule(*SCHEDULE.systems, hurry))), pages
    visit(desktop, server)
    room, loser = room_of(desktop), connect(server, "?name=Bob")
    while not (state := loser.next())["winner"]:
        loser.move(0.05 if state["ball"]["y"] < 0.5 else -0.05)
    loser.socket.close()
    desktop.says("Bob has dropped")
    assert (
        desktop.text("headline") == {"player1": "You won!", "player2": "You lost"}[state["winner"]]
    )
    desktop.screenshot(tmp_path / "result.png")
    server._core.lobby.guests[loser.init["sessionId"]].held_until = 0
    desktop.says(f"{state['player1']['score']}-{state['player2']['score']}. Bob has left.")
    desktop.screenshot(tmp_path / "left.png")
    connect(server).socket.close()
    desktop.shows("paused")
    other = connect(server)
    desktop.click("another")
    assert room_of(desktop) == other.init["room"] != room


@one_browser
def test_a_full_room_and_a_long_name_leave_a_way_on_and_choices_are_kept(server, pages, connect):
    _, phone = pages
    room = connect(server).init["room"]
    connect(server)
    visit(phone, server, f"?room={room}&name={'🔥' * 25}")
    phone.says(f"Room {room} is full.")
    phone.click("sound")
    phone.click("find")
    phone.says("🔥" * 20 + " (you)")
    phone.reload()
    phone.shows("waiting")
    assert phone.text("sound") == "Sound off"
    assert phone.value("document.getElementById('name').value") == "🔥" * 20


@one_browser
def test_a_page_asks_for_the_password_and_says_what_became_of_the_server(
    serve, pages, tmp_path, monkeypatch
):
    urls, answer = [], WebConnection._answer
    monkeypatch.setattr(WebConnection, "_answer", lambda *a: urls.append(a[1].path) or answer(*a))
    server, (_, phone) = serve(password="sesame"), pages
    visit(phone, server, "?room=ZZZZZ")
    phone.shows("refused")
    phone.press("wrong" + ENTER)
    phone.says("Wrong password.")
    phone.screenshot(tmp_path / "password.png")
    phone.press("sesame" + ENTER)
    phone.says("There is no room ZZZZZ.")
    phone.click("find")
    phone.shows("waiting")
    assert {url for url in urls if url.startswith("/pong?")} == {
        "/pong?room=ZZZZZ&roster=1",
        "/pong?roster=1",
    }
    (peer,) = server._core.peers
    peer.notice("<b>Soon</b>")
    phone.says("<b>Soon</b>")

    server._core.close = lambda reason, now: None  # As in a crash, nobody is told.
    server.stop()
    phone.says("Reconnecting")
    server = serve(password="sesame", port=server.port)
    phone.says("The server has restarted")
    phone.screenshot(tmp_path / "restarted.png")
    server.stop()
    phone.says("The server has stopped.")


@one_browser
def test_a_page_joins_a_waiting_room_and_plays_once_its_host_is_ready(server, pages, monkeypatch):
    monkeypatch.setattr("net.server.waiting_room.COUNTDOWN", 0.1)
    desktop, _ = pages
    with Client(PONG, server.local_address, name="Ada", votes=True) as host:
        host.create_room()
        wait_for(lambda: host.poll() or host.waiting_room)
        visit(desktop, server, f"?room={host.room}")
        desktop.says("when the others are ready")
        host.waiting_room.set_ready(True)
        wait_for(lambda: host.poll() or host.match_key[1])
        desktop.until("document.getElementById('name1').textContent == 'Ada'")
        wait_for(lambda: host.poll() or desktop.value("document.body.dataset.showing") in IN_PLAY)


@one_browser
def test_friends_and_strangers_meet_through_a_front_door(pages, cleanup, connect, tmp_path):
    options = ["--game", "pong", "--workers", "2", "--limit", "busy=1"]
    door, (desktop, phone) = cleanup(ServedDoor(tmp_path, *options)), pages

    def port_of(page):
        return int(page.value("sessionStorage.getItem('server')").rpartition(":")[2])

    visit(desktop, door.address)
    desktop.click("friend")
    desktop.shows("inviting")
    room = room_of(desktop)
    phone.go(desktop.value("location.href"))
    assert room_of(phone) == room
    phone.reload()
    phone.says("You")
    assert (phone.text("name2"), room_of(phone)) == ("You", room)

    os.kill(door.workers()[port_of(desktop)], signal.SIGKILL)
    phone.says(f"There is no room {room}.")
    phone.says("The server has restarted")
    phone.click("find")
    phone.shows("waiting")
    other = next(port for port in door.workers() if port != port_of(phone))
    stranger = wait_for(lambda: _connected(connect, replace(door.address, port=other)))
    phone.until(f"document.getElementById('room').textContent == 'Room {stranger.init['room']}'")


def _connected(connect, address):
    try:
        return connect(address)
    except OSError:
        return None
