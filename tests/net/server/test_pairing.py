"""Two who wait in a game that waits are always paired."""

from random import Random

import pytest

from games.pong import PONG
from net import Limits
from tests.net.network import Network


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
