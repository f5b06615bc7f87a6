"""Clients that are killed and start again, and a whole evening in one room, on real sockets."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest

from ecs import Match
from games import pong
from net import Client, Server
from net.client.dropped_seats import DroppedSeats
from tests.ecs.ledger import LEDGER, Sell
from tests.games.pong.outsider import Outsider
from tests.net.loopback import poll_until
from tests.net.server.test_waiting_room import DUEL, status


def left_wins_soon(world):
    over = world.per_match(Match)[0].tick > 20
    return replace(pong.PONG.results(world), over=over, winner=over * 1)


PONG = replace(pong.PONG, results=left_wins_soon)
DOOMED = """
import sys, time
from pathlib import Path
from games.pong import PONG
from net import Client

client = Client(PONG, sys.argv[1], name="Bo", folder=Path(sys.argv[2]))
while True:
    client.poll()
    time.sleep(0.02)
"""


@pytest.fixture
def server(cleanup, monkeypatch):
    monkeypatch.setattr("net.server.waiting_room.COUNTDOWN", 0)
    for wait in ("RESULT_TIME", "VOTE_TIME"):  # Newcomers must reach the bench before either ends.
        monkeypatch.setattr(f"net.server.waiting_room.{wait}", 600)
    return cleanup(Server([DUEL, PONG], hosts=["127.0.0.1"], port=0).start())


@pytest.fixture
def come(cleanup):
    """Make a client, and poll it and all before it until it has a place or a refusal."""

    def make(name, address, game=DUEL, ask=lambda client: None, **options):
        client = cleanup(
            Client(game, address, name=name, votes=True, games=[DUEL, PONG], **options)
        )
        ask(client)
        make.living.append(client)
        until(lambda: (client.status == "playing" and client.me) or client.refusal)
        return client

    def until(condition):
        poll_until(condition, *make.living, seconds=60)

    def kill(client):
        """Do what the system does for a dead process: free its lock, and send nothing."""
        make.living.remove(client)
        client._seats.release(void=False)
        client._router.session.live = False

    make.living, make.until, make.kill = [], until, kill
    return make


def test_a_killed_process_leaves_its_seat_to_a_namesake_alone(server, come, data_folder):
    ada = come("Ada", server.local_address, PONG, Client.create_room)
    invite = replace(server.local_address, room=ada.room)
    with subprocess.Popen([sys.executable, "-c", DOOMED, str(invite), data_folder]) as doomed:
        try:
            come.until(lambda: ada.names[1] and len([*data_folder.glob("seats/*.json")]) == 2)
            assert come("Bo", invite, PONG).obstacle.kind == "full"
        finally:
            doomed.kill()
    number = ada.people[1].number
    assert come("Eve", invite, PONG).obstacle.kind == "full"
    again = come("Bo", invite, PONG)
    assert (again.seat, again.me.number, len(again.people)) == (1, number, 2)
    for each in come.living:
        each.close()
    assert [*data_folder.glob("seats/*")] == []


def test_a_quick_match_finds_the_seat_too_and_a_token_goes_to_no_other_server(
    server, come, cleanup
):
    invite = replace(server.local_address, key=b"12345678")  # An invite leaves no pin behind.
    bo = come("Bo", invite, ask=Client.create_room)
    bo.rename("Bob")
    come.until(lambda: bo.names[0] == "Bob")
    come.kill(bo)
    folder = bo._folder / "elsewhere"
    other = cleanup(Server([DUEL], hosts=["127.0.0.1"], port=0, folder=folder).start())
    assert come("Bo", other.local_address, ask=Client.quick_match).room != bo.room
    again = come("Bo", server.local_address.endpoint, PONG, Client.quick_match)
    assert (again.room, again.game, again.name, again.me.hosts) == (bo.room, DUEL, "Bob", True)


def test_a_place_that_is_gone_or_a_broken_file_costs_nothing(server, come, data_folder):
    ada = come("Ada", server.local_address, ask=Client.create_room)
    invite = replace(server.local_address, room=ada.room)
    come.kill(bo := come("Bo", invite))
    ada.waiting_room.remove(bo.me)
    come.until(lambda: len(ada.people) == 1)
    (data_folder / "seats" / "broken.json").write_text("{")
    again = come("Bo", invite)
    assert (again.seat, again.refusal) == (1, "")


def test_orders_go_on_after_a_crash(cleanup, come):
    server = cleanup(Server([LEDGER], hosts=["127.0.0.1"], port=0).start())
    for _ in range(2):
        bo = come("Bo", server.local_address, LEDGER, Client.quick_match)
        bo.send(Sell(price=1))
        come.until(lambda client=bo: not client.unplayed_orders)
        assert len(bo.people) == 1
        come.kill(bo)


def test_five_go_through_three_matches_with_a_bench_a_crash_and_a_change_of_game(server, come):
    def everyone():
        return [each for client in come.living for each in (client, *client.partners)]

    def start():
        matches = status(ada).matches
        for each in everyone():
            if each.me.plays_next:
                each.waiting_room.set_ready(True)
        come.until(lambda: all(each.match_key[1] > matches for each in everyone()))
        return "".join(ada.names)

    def finish():
        come.until(lambda: all(status(each).stage == "voting" for each in everyone()))

    ada = come("A", server.local_address, ask=Client.create_room)
    ada.waiting_room.configure({"length": 20}, "normal")
    invite = replace(server.local_address, room=ada.room)
    bo, cy = come("B", invite, PONG), come("C", invite)
    assert start() == "ABC"
    finish()
    ada.waiting_room.set_password("sesame")
    come.kill(cy)
    cy = come("C", invite)
    assert (cy.seat, status(cy).series, cy.me.wins) == (2, [0, 1], 1)

    dee = come("D", invite, password="sesame")
    assert dee.obstacle.kind == "full"
    dee.join(ada.room, wait=True)
    come.until(lambda: dee.me)
    eve = bo.add_player("E")
    come.until(lambda: eve.me)
    assert start() == "DEC"
    finish()
    assert [each.wins for each in ada.people] == [0, 0, 2, 0, 0]

    ada.waiting_room.change_game("pong")
    come.until(lambda: all(e.game is PONG and e.status == "playing" and e.me for e in everyone()))
    assert start() == "DE"
    finish()
    assert [each.wins for each in ada.people] == [0, 0, 2, 1, 0]
    assert {(each.room, each.stats.desyncs) for each in everyone()} == {(invite.room, 0)}


def test_a_seats_file_of_version_1_opens_and_an_old_one_is_deleted(tmp_path):
    (tmp_path / "seats").mkdir()
    sample = '{"version": 1, "server": "ab", "room": "ABCDE", "token": "cd", "names": ["Bo", "B"]}'
    (tmp_path / "seats" / "0123.json").write_text(sample)
    (tmp_path / "seats" / "old.json").write_text(sample.replace("ABCDE", "FGHJK"))
    os.utime(tmp_path / "seats" / "old.json", (0, 0))
    seats = DroppedSeats(tmp_path, "Bo")
    assert seats.claim("ab", "ABCDE", "Eve") is None
    assert seats.claim("ab", "ABCDE", "Bo").token == "cd"
    seats.release(void=True)
    assert [*tmp_path.glob("seats/*")] == []


def test_a_json_client_gives_the_rooms_password_and_never_goes_to_the_bench(server, come, cleanup):
    ada = come("Ada", server.local_address, PONG, Client.create_room)
    ada.waiting_room.set_password("sesame")
    come.until(lambda: status(ada).has_password)
    refused = cleanup(Outsider(server.port, f"?room={ada.room}"))
    assert refused.init["message"].endswith("needs a password")
    cleanup(Outsider(server.port, f"?room={ada.room}&password=sesame&name=Page"))
    come("Bo", server.local_address, PONG, lambda c: c.join(ada.room, wait=True), password="sesame")
    ada.waiting_room.set_ready(True)
    come.until(lambda: status(ada).stage == "voting")
    assert [each.name for each in ada.people if each.plays_next] == ["Ada", "Page"]
