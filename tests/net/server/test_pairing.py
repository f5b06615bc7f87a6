"""Two who wait in a game that waits are always paired."""

from dataclasses import replace
from random import Random

import pytest

from games.pong import PONG
from net import Limits
from tests.net.network import Network
from tests.net.tally import TALLY


@pytest.mark.parametrize("seed", range(3))
def test_after_any_comings_and_goings_at_most_one_player_is_alone(seed):
    network, random, players = (
        Network(PONG, limits=Limits(seat_hold=1, silence=1)),
        Random(seed),
        [],
    )
    for _ in range(24):
        if len(players) < 5 or random.random() < 0.5:
            players.append(network.connect(fps=10))
            players[-1].quick_match()
        else:
            player = players.pop(random.randrange(len(players)))
            player.close() if random.random() < 0.5 else player.stall(1000)
        network.run(random.random() / 4)
    network.run(3)
    assert {player.status for player in players} == {"playing"}
    assert sum("" in player.names for player in players) == len(players) % 2


def test_nobody_is_moved_out_of_a_private_room_or_one_that_awaits_a_party():
    network = Network(PONG)
    lone, private, party = (network.connect() for _ in range(3))
    lone.quick_match()
    network.run(0.5)
    private.create_room()
    party.quick_match(2)
    network.run(1.5)
    assert len({lone.room, private.room, party.room} - {None}) == 3


@pytest.mark.parametrize("first_watches", [False, True])
def test_two_at_one_machine_stay_together_when_their_room_is_merged(first_watches):
    network = Network(replace(TALLY, empty_seat="wait"))
    (stranger := network.connect()).quick_match(party=2)  # Nobody is moved in until two have come.
    (first := network.connect(name="Ada")).create_room(public=True)
    network.until(lambda: stranger.room and first.me)
    (second := network.connect(name="Bo")).stall(60)  # The first client polls it.
    first._add_partner(second)
    network.until(lambda: second.me)
    first.join(first.room, spectate=first_watches)
    network.run(0.5)
    network.room_of(stranger).party = 1
    network.core.lobby.revision += 1
    network.run(1)
    assert (first.partners, first.room, second.room) == ([second], stranger.room, stranger.room)
    assert (second.status, first.seat is None) == ("playing", first_watches)
    first.create_room()
    network.until(lambda: second.status == "closed")
