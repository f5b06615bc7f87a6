"""The page, in real Chromium. Screenshots are left in each test's temporary folder."""

import os
import shutil
import signal
from dataclasses import replace

import pytest

from ecs import Schedule, system
from games.pong import PONG
from games.pong.components import Paddle
from games.pong.game import SCHEDULE
from net.transport.web_listener import WebLink
from tests.games.pong.browser import Browser, chromedriver
from tests.net.frontdoor.doors import ServedDoor

ENTER = "\ue007"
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


@pytest.fixture(scope="module")
def browsers():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        report = pytest.fail if os.environ.get("CI") else pytest.skip
        report("browser tests need chromium and chromedriver")
    with (
        chromedriver() as port,
        Browser(port, 1280, 720) as desktop,
        Browser(port, 390, 780, phone=True) as phone,
    ):
        yield desktop, phone


@pytest.fixture
def pages(browsers):
    yield browsers
    for browser in browsers:
        browser.ask("/url", url="about:blank")
        browser.ask("/se/log", type="browser")


def visit(browser, server, query=""):
    browser.ask("/url", url=f"http://127.0.0.1:{server.port}/{query}")


def sees_paddle(browser, player, y):
    browser.until(f"Math.abs({PADDLE_Y % player} - {y}) < 0.012")


def test_two_pages_drag_their_paddles_and_both_see_a_point(server, pages, tmp_path):
    desktop, phone = pages
    visit(desktop, server)
    desktop.shows("waiting")
    desktop.screenshot(tmp_path / "waiting.png")
    visit(phone, server)
    phone.until("document.getElementById('name2').textContent == 'You'")
    for player, (browser, down) in enumerate([(desktop, -120), (phone, 100)], 1):
        box = browser.value("document.getElementById('table').getBoundingClientRect()")
        assert min(box["left"], box["top"]) > 0
        assert box["right"] < browser.value("innerWidth")
        assert box["bottom"] < browser.value("innerHeight")
        browser.drag(200, 400, down)
        field = box["height"] - min(box["width"], box["height"]) / 26
        for each in pages:
            sees_paddle(each, player, 0.5 - down / field)
    for browser, name in zip(pages, ("desktop", "phone"), strict=True):
        browser.until("document.getElementById('score1').textContent > 0")
        browser.shows("playing")
        browser.screenshot(tmp_path / f"{name}.png")
        loaded = browser.value("performance.getEntriesByType('resource').map(each => each.name)")
        assert {url.split("/")[2] for url in loaded} == {f"127.0.0.1:{server.port}"}
        assert browser.ask("/se/log", type="browser") == []
    desktop.press("s", 1500)
    sees_paddle(phone, 1, 0.1)


def test_a_page_shows_a_pause_takes_its_seat_back_and_shows_the_result(serve, pages, tmp_path):
    hurried = []

    @system(writes=[Paddle])
    def hurry(world):
        if hurried:
            world.grid(Paddle)[0].score = hurried.pop()

    server = serve(replace(PONG, schedule=Schedule(*SCHEDULE.systems, hurry)))
    desktop, phone = pages
    for browser in pages:
        visit(browser, server)
        browser.until("document.getElementById('room').textContent")
    desktop.until("document.getElementById('score1').textContent > 0")
    phone.ask("/url", url="about:blank")
    desktop.shows("paused")
    desktop.screenshot(tmp_path / "paused.png")
    visit(phone, server)
    phone.shows("serving")
    phone.ask("/refresh")
    phone.until("document.getElementById('score1').textContent > 0")
    assert (phone.text("name2"), phone.text("room")) == ("You", desktop.text("room"))
    desktop.until("document.body.dataset.showing != 'paused'")

    hurried.append((10, 10))
    desktop.until("['won', 'lost'].includes(document.body.dataset.showing)")
    winner, loser = pages if desktop.text("score1") == "11" else pages[::-1]
    for browser, name in ((winner, "won"), (loser, "lost")):
        browser.shows(name)
        browser.screenshot(tmp_path / f"{name}.png")


def test_a_page_asks_for_the_password_and_says_when_the_server_stops(
    serve, pages, tmp_path, monkeypatch
):
    urls, answer = [], WebLink._answer
    monkeypatch.setattr(WebLink, "_answer", lambda *a: (urls.append(a[1].path), answer(*a)))
    server, (_, phone) = serve(password="sesame"), pages
    visit(phone, server, "?room=ZZZZZ")
    phone.shows("refused")
    phone.press("wrong" + ENTER)
    phone.until("document.getElementById('detail').textContent == 'Wrong password.'")
    phone.screenshot(tmp_path / "password.png")
    phone.press("sesame" + ENTER)
    phone.until("document.getElementById('detail').textContent == 'There is no room ZZZZZ.'")
    phone.value("document.querySelector('form button').click()")
    phone.shows("waiting")
    assert {url for url in urls if url.startswith("/pong?")} == {"/pong?room=ZZZZZ"}
    (peer,) = server._core.peers
    peer.notice("<b>Soon</b>")
    phone.until("document.getElementById('told').textContent == '<b>Soon</b>'")
    server.stop()
    phone.until("document.getElementById('detail').textContent == 'The server has stopped.'")


def test_two_friends_meet_by_a_link_through_a_front_door(pages, cleanup, tmp_path):
    options = ["--game", "pong", "--workers", "2", "--password", "sesame", "--limit", "busy=1"]
    door, (desktop, phone) = cleanup(ServedDoor(tmp_path, *options)), pages

    def enter(browser, query=""):
        visit(browser, door.address, query)
        browser.shows("refused")
        browser.press("sesame" + ENTER)
        browser.until("document.getElementById('room').textContent")
        return browser.text("room").removeprefix("Room ")

    room = enter(desktop)
    assert enter(phone, f"?room={room}") == room
    desktop.until("document.getElementById('score1').textContent > 0")
    phone.ask("/refresh")
    phone.until("document.getElementById('score1').textContent > 0")
    assert (phone.text("name2"), phone.text("room")) == ("You", f"Room {room}")
    phone.screenshot(tmp_path / "through-a-door.png")
    assert desktop.ask("/se/log", type="browser") == []

    port = int(desktop.value("sessionStorage.getItem('server')").rpartition(":")[2])
    os.kill(door.workers()[port], signal.SIGKILL)
    phone.until(f"document.getElementById('detail').textContent == 'There is no room {room}.'")
    desktop.shows("waiting")
