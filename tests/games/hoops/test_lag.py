"""Arcade over a simulated network with a round trip of 150 ms, which loses 5% of packets."""

from collections import Counter

import pytest

from games.hoops import HOOPS
from render import Speaker
from render.audio.cues import CueDeduplicator
from systems.basketball import events
from systems.basketball.components import PLAY, Scoreboard, Tally
from tests.net.network import Network, Weather

SECONDS = 50


class Watched:
    """A client played by a bot, with a view, as an online match has."""

    def __init__(self, network, room=None):
        from games.hoops.view import HoopsView

        self.client = client = network.seat(Weather(lag=0.15, loss=0.05), room=room, fps=45)
        self.view, self.cues, self.bots = HoopsView(), CueDeduplicator(), HOOPS.new_bots("hard")
        self.celebrated, self.scores = Counter(), []
        self.shots = {False: {}, True: {}}
        """Its own, as first predicted and as confirmed: by tick, whether each was perfect."""
        self.tick = self.decided = client.tick
        client.on_tick, client.each_frame = self.on_tick, self.frame

    def on_tick(self, world, tick, final):
        self.cues.note(tick, self.view.cues(world))
        shots = world.events(events.Shot)
        if final or tick > self.tick:
            for perfect in shots.perfect[shots.player == self.client.seat]:
                self.shots[final][tick] = perfect
        self.tick = max(self.tick, tick)

    def frame(self):
        client = self.client
        for cue in self.cues.due(client.tick, client.confirmed_tick):
            self.view.react(cue, Speaker(lambda: 0))
            self.celebrated[cue.name] += 1
        self.scores.append(self.view.score(client.world).sum())
        if client.tick != self.decided:
            self.decided = client.tick
            client.feed(self.bots(client.world)[0, client.seat])


@pytest.fixture(scope="module")
def played():
    network = Network(HOOPS, seed=1)
    first = Watched(network)
    everyone = [first, *(Watched(network, first.client.room) for _ in range(2))]
    network.run(SECONDS)
    board = network.simulation.world.resource(Scoreboard)
    network.until(lambda: board.phase[0] != PLAY, 60)
    network.run(1)
    return everyone, network.simulation.world


def test_a_shot_leaves_on_the_tick_that_its_player_saw(played):
    seen, confirmed = ([each.shots[final] for each in played[0]] for final in (False, True))
    pairs = [(tick, a, b) for a, b in zip(seen, confirmed, strict=True) for tick in a.keys() & b]
    assert sum(a[tick] for tick, a, _ in pairs) >= 2
    assert all(a[tick] == b[tick] for tick, a, b in pairs)
    assert sum(each.client.stats.desyncs for each in played[0]) == 0


def test_nothing_that_was_celebrated_is_taken_back(played):
    (first, *_), world = played
    (tally,) = world.grid(Tally)
    told = first.celebrated
    assert told["dunk"] + told["alley-oop"] == tally.dunks.sum() > 0
    assert (told["block"], told["steal"]) == (tally.blocks.sum(), tally.steals.sum())
    assert first.scores == sorted(first.scores)
    assert first.scores[-1] == tally.points.sum()


def test_a_dunk_that_is_only_predicted_is_not_in_the_score_yet(gym):
    from games.hoops.view import HoopsView

    g, view = gym(style="arcade"), HoopsView()
    g.board.phase[:] = PLAY
    g.place(0, 400, 0)
    g.hand_ball(0)
    while not g.board.score.any():
        g.step(move_x=8, turbo=1, jump=g.feet[0, 0, 0] > 410)
    cues = view.cues(g.world)
    assert view.score(g.world).tolist() == [0, 0]
    assert {cue.name for cue in cues if cue.certain} == {"swish", "dunk"}
    for cue in cues:
        view.react(cue, Speaker(lambda: 0))
    assert view.score(g.world).tolist() == [2, 0]
