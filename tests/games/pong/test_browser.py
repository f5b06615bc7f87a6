"""The page, in real Chromium and Firefox. Screenshots are left in each test's temporary folder."""

import json
import os
import shutil
import signal
import socket
from contextlib import closing
from dataclasses import replace
from urllib.parse import quote

import pytest

from games.pong import PONG
from net import Client, Limits
from net.hosting.drain import Drain
from net.transport.web_listener import WebConnection
from tests.games.pong import hurried
from tests.games.pong.browser import PROGRAMS, Page, launch
from tests.net.frontdoor.doors import ServedDoor
from tests.net.nginx import Nginx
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
NO_STORAGE = """() => ['localStorage', 'sessionStorage'].forEach(name => Object.defineProperty(
    window, name, {get() { throw new DOMException('Access is denied', 'SecurityError') }}))"""
"""What a browser does when it is told to block a site's data."""
COUNT_NOTES = """() => {
    const {start} = OscillatorNode.prototype;
    window.notes = 0;
    OscillatorNode.prototype.start = function (when) { notes++; start.call(this, when) };
}"""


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


def play(page, server, query=""):
    visit(page, server, query)
    page.click("find")


def port_of(page):
    return int(page.value("sessionStorage.getItem('server')").rpartition(":")[2])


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
    play(desktop, server)
    desktop.shows("waiting")
    desktop.click("name")
    desktop.press("<b>A" + ENTER)
    desktop.says("<b>A (you)")
    desktop.click("name")
    desktop.press("d")  # The opponent comes, and the match starts, before Enter does.
    desktop.screenshot(tmp_path / "waiting.png")
    play(phone, server, "?name=")
    desktop.says("Get ready")
    phone.says("orange one, on the right")
    phone.screenshot(tmp_path / "ready.png")
    # The server's own thread ends the wait, as it goes through `sidelined` in every tick.
    server._after_turn = lambda now, ticked: server._core.simulations["pong"].sidelined.clear()
    desktop.says("The match has begun")
    desktop.screenshot(tmp_path / "typing.png")
    desktop.press("a" + ENTER)
    phone.says("<b>Ada")
    for player, (page, down) in enumerate([(desktop, -90), (phone, 100)], 1):
        page.shows(*IN_PLAY)
        page.drag(12, 300, down)  # At the edge, where no result's button can come up.
        for each in pages:
            sees_paddle(each, player, 0.5 - down / field_height(page))
    for page, name in zip(pages, ("desktop", "phone"), strict=True):
        page.until("document.getElementById('score1').textContent > 0")
        page.screenshot(tmp_path / f"{name}.png")
        loaded = page.value("performance.getEntriesByType('resource').map(each => each.name)")
        assert {url.split("/")[2] for url in loaded} == {f"127.0.0.1:{server.port}"}
    with desktop.holding("s"):
        sees_paddle(phone, 1, 0.1)


def test_a_drag_goes_on_under_a_second_finger_and_then_passes_to_it(server, pages):
    _, phone = pages
    play(phone, server)
    phone.shows("waiting")
    first = [(12, 500), "Down", (12, 480), None, None, (12, 450), None, (12, 420), "Up"]
    second = [None, None, None, (378, 300), "Down", None, (378, 340), None, None, (378, 320), "Up"]
    phone.touch(first, second)
    sees_paddle(phone, 1, 0.5 + 100 / field_height(phone))


def test_friends_meet_by_a_link_or_a_code_while_a_stranger_waits(server, pages, connect, tmp_path):
    desktop, phone = pages
    stranger = connect(server)
    visit(phone, server)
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

    phone.value("localStorage.clear()")
    desktop.go(f"{link.lower()}.")
    desktop.says(f"Room {code}")
    desktop.screenshot(tmp_path / "invited.png")
    desktop.click("name")
    desktop.press("Bob")
    desktop.click("accept")
    phone.shows(*IN_PLAY)
    desktop.click("leave")
    phone.says("Bob has left")
    desktop.click("code")
    desktop.press(" " + ENTER)
    desktop.shows("menu")
    desktop.paste()
    desktop.press("&fbclid=x" + ENTER)
    phone.shows(*IN_PLAY)
    assert "has left" not in phone.value("document.body.innerText")
    assert server._core.lobby.rooms[stranger.init["room"]].players_seated == 1


@one_browser
def test_a_code_is_found_in_whatever_is_pasted(server, pages):
    desktop, _ = pages
    visit(desktop, server)
    link = "https://room.example/pong.html?room=ABC23"
    codes = [" abc23. ", "AB C23", "Room ABC23", '"ABC23"', "the code: ABC23!", quote(link, "")]
    links = [f"{link}.", f"({link})", f"{link}&fbclid=room", f"{link}#x", f"Play {link} now"]
    others = ["", " ", "ABC2", f"{link}4", "https://example.org/", "ÀBC23"]
    texts = json.dumps(codes + links + others)
    desktop.value(f"import('/pong/links.js').then(m => window.found = {texts}.map(m.findCode))")
    assert desktop.until("window.found") == ["ABC23"] * len(codes + links) + [None] * len(others)


@one_browser
def test_a_double_click_takes_one_choice_and_no_button_moves(server, pages):
    desktop, _ = pages
    visit(desktop, server)
    desktop.shows("menu")
    footer = [desktop.box(name) for name in ("leave", "sound")]
    # The two clicks carry their own times, so a busy machine cannot part them.
    x, y = desktop.centre("friend")
    click = f"new MouseEvent('click', {{bubbles: true, detail: 1, clientX: {x}, clientY: {y}}})"
    desktop.value(f"window.clicks = [{click}, {click}]")
    desktop.value("document.getElementById('friend').dispatchEvent(clicks[0])")
    desktop.shows("inviting")
    desktop.value("document.getElementById('leave').dispatchEvent(clicks[1])")
    copy = desktop.box("copy")
    desktop.click("copy")
    desktop.says("Copied")
    desktop.click("sound")
    desktop.says("Sound off")
    assert [desktop.box(name) for name in ("leave", "sound", "copy")] == [*footer, copy]


def test_a_hidden_tab_without_storage_keeps_its_link_and_calls_its_player(
    server, pages, connect, cleanup
):
    desktop = cleanup(closing(Page(pages[0].browser, 640, 480)))
    desktop.preload(NO_STORAGE)
    desktop.preload(COUNT_NOTES)
    visit(desktop, server)
    desktop.click("friend")
    desktop.shows("inviting")
    code, lobby = room_of(desktop), server._core.lobby
    with desktop.hidden():
        with desktop.browser.asleep():
            (guest,) = lobby.guests.values()
            guest.peer._connection._socket.shutdown(socket.SHUT_RDWR)
            wait_for(lambda: guest.peer is None)
            guest.held_until = 0
            wait_for(lambda: not lobby.rooms)
        wait_for(lambda: code in lobby.rooms)
        desktop.shows("inviting")
        assert (desktop.text("news"), desktop.value("notes")) == ("", 0)
        friend = connect(server, f"?room={code}&name=Bob")
        desktop.until("document.title.includes('Bob\u2069 is here')")
        if desktop.browser.kind == "chromium":  # Firefox makes no sound without a sound card.
            assert desktop.value("notes") == 4
    desktop.shows(*IN_PLAY)
    desktop.drag(200, 200, 90)
    friend.until(lambda state: state["player1"]["y"] < 0.4)


def test_a_page_that_sleeps_takes_its_seat_back_or_says_that_it_has_lost_it(server, pages, connect):
    _, phone = pages
    opponent = connect(server)
    play(phone, server)
    phone.until("document.getElementById('score1').textContent > 0")

    def score_after_sleep(hold_ends):
        guest = guest_of(server, phone)
        with phone.browser.asleep():
            guest.peer._connection._socket.shutdown(socket.SHUT_RDWR)
            opponent.until(lambda state: state["phase"] == "paused")
            if hold_ends:
                guest.held_until = 0
                opponent.until(lambda state: state["phase"] == "waiting")
        return opponent.until(lambda state: state["phase"] == "serving")["player1"]["score"]

    assert score_after_sleep(hold_ends=False) > 0
    with phone.comes_to_say("You were away for too long"):  # It is shown until the next point.
        assert score_after_sleep(hold_ends=True) == 0


@one_browser
def test_a_hold_is_counted_down_and_then_the_next_to_wait_plays(serve, pages, connect, tmp_path):
    patient = replace(PONG, broadcast=replace(PONG.broadcast, seat_hold=100))
    server = serve(patient, Limits(seat_hold=100))
    desktop, phone = pages
    play(desktop, server)
    room, leaver = room_of(desktop), connect(server, "?name=Bob")
    leaver.socket.close()
    desktop.says("Bob has dropped. Their seat is held for 9")
    desktop.screenshot(tmp_path / "paused.png")
    play(phone, server)
    phone.shows("waiting")
    server._core.lobby.guests[leaver.init["sessionId"]].held_until = 0
    desktop.shows(*IN_PLAY)
    assert "Bob" not in desktop.value("document.body.innerText")
    phone.shows(*IN_PLAY)
    phone.reload()
    assert (room_of(phone), phone.until("document.getElementById('name2').textContent")) == (
        room,
        "You",
    )


@one_browser
def test_a_result_stays_when_the_loser_goes_and_another_is_found(serve, pages, connect, tmp_path):
    server, (desktop, _) = serve(hurried.HURRIED), pages
    play(desktop, server)
    room, loser = room_of(desktop), connect(server, "?name=Bob")
    state = loser.until(
        lambda state: state["winner"] or loser.move(0.05 if state["ball"]["y"] < 0.5 else -0.05)
    )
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
    desktop.says(f"Room {other.init['room']}")
    assert other.init["room"] != room


@one_browser
def test_a_page_says_that_nobody_else_waits_and_that_no_rematch_follows(
    serve, pages, connect, tmp_path
):
    server, (_, phone) = serve(hurried.HURRIED), pages
    play(phone, server)
    room = room_of(phone)
    connect(server)
    phone.catch("another")
    phone.says("Nobody else is waiting")
    phone.screenshot(tmp_path / "nobody.png")
    phone.click("anyone")
    phone.says(f"Room {room}")
    phone.shows(*IN_PLAY)
    Drain(server._core, 60, 0)
    phone.says("The server will stop after this match")
    phone.screenshot(tmp_path / "stopping.png")
    phone.says("There is no rematch")


@one_browser
def test_a_full_room_leaves_a_way_on_long_names_fit_and_choices_are_kept(
    server, pages, connect, tmp_path
):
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
    connect(server, f"?name={'W' * 20}")
    phone.says("W" * 20)
    for width, height in [(320, 568), (568, 320), (390, 700)]:
        phone.resize(width, height)
        phone.screenshot(tmp_path / f"names-{width}.png")
        assert phone.value("""[...document.querySelectorAll('.name')].every(
            box => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight + 1
        )""")


@one_browser
def test_a_page_asks_for_the_password_and_says_what_became_of_the_server(
    serve, pages, tmp_path, monkeypatch
):
    urls, answer = [], WebConnection._answer
    monkeypatch.setattr(WebConnection, "_answer", lambda *a: urls.append(a[1].path) or answer(*a))
    server, (_, phone) = serve(password="sesame"), pages
    visit(phone, server, "?room=ZZZZZ&name=")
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
    serve(password="sesame", port=server.port)
    phone.shows("waiting")
    assert "stopped" not in phone.value("document.body.innerText")


@one_browser
def test_a_page_joins_a_waiting_room_and_plays_once_its_host_is_ready(server, pages, monkeypatch):
    monkeypatch.setattr("net.server.waiting_room.COUNTDOWN", 0.1)
    desktop, _ = pages
    with Client(PONG, server.local_address, name="Ada", votes=True) as host:
        host.create_room()
        wait_for(lambda: host.poll() or host.waiting_room)
        visit(desktop, server, f"?room={host.room}&name=")
        desktop.says("when the others are ready")
        host.waiting_room.set_ready(True)
        wait_for(lambda: host.poll() or host.match_key[1])
        desktop.until("document.getElementById('name1').textContent == 'Ada'")
        wait_for(lambda: host.poll() or desktop.value("document.body.dataset.showing") in IN_PLAY)


@pytest.fixture
def door(cleanup, tmp_path):
    options = ["--game", hurried.__file__, "--workers", "2", "--limit", "busy=1"]
    return cleanup(ServedDoor(tmp_path, *options))


@one_browser
def test_behind_two_workers_another_opponent_is_the_one_who_waits(door, pages, cleanup):
    ada, bob = pages
    cy = cleanup(closing(Page(ada.browser, 320, 568)))
    for page, name in [(ada, "Ada"), (bob, "Bob"), (cy, "Cy")]:
        play(page, door.address, f"?name={name}")
        room_of(page)
    cy.shows("waiting")
    assert port_of(ada) == port_of(bob) != port_of(cy)
    bob.catch("another")
    bob.says("Cy")
    ada.says("Bob has left.")
    assert room_of(bob) == room_of(cy) != room_of(ada)


@one_browser
def test_friends_and_strangers_meet_through_a_front_door(door, pages, connect):
    desktop, phone = pages
    visit(desktop, door.address, "?name=")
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


def test_a_page_plays_by_https_through_the_nginx_recipe(serve, pages, connect, cleanup, tmp_path):
    server, (_, phone) = serve(password="sesame"), pages
    nginx = cleanup(Nginx(tmp_path / "nginx", server.port))
    site = f"https://localhost:{nginx.port}/"
    phone.go(site)
    phone.click("friend")
    phone.shows("refused")
    phone.press("sesame" + ENTER)
    phone.shows("inviting")
    code = room_of(phone)
    assert phone.value("document.getElementById('link').value") == f"{site}?room={code}"
    friend = connect(server, f"?room={code}&password=sesame")
    phone.shows(*IN_PLAY)
    phone.drag(200, 300, 100)
    friend.until(lambda state: state["player1"]["y"] < 0.4)
    session = phone.value("sessionStorage.getItem('sessionId')")
    phone.reload()
    phone.shows(*IN_PLAY)
    assert phone.value("sessionStorage.getItem('sessionId')") == session
    log = tmp_path / "nginx" / "access.log"
    wait_for(lambda: log.read_text().count('HTTP/1.1" 101') >= 2)
    assert "sesame" not in log.read_text()
    assert session not in log.read_text()


def _connected(connect, address):
    try:
        return connect(address)
    except OSError:
        return None
