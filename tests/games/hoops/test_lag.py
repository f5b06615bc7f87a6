"""Arcade over a simulated network with a round trip of 150 ms, which loses 5% of packets."""

from collections import Counter

import pytest

from games.hoops import HOOPS
from games.hoops.constants import SCORING
from render import Speaker
from render.audio.cues import CueDeduplicator
from systems.basketball import events
from systems.basketball.components import PAUSE, PLAY, Scoreboard, Tally
from tests.net.network import Network, Weather

LONGEST = 300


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

    def releases(self):
        """Return whether each of its shots was perfect: as first predicted, and as confirmed."""
        seen, confirmed = self.shots[False], self.shots[True]
        return [(seen[tick], confirmed[tick]) for tick in seen.keys() & confirmed]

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
    """Play until there is something to judge, and stop a second into the pause after a basket."""
    network = Network(HOOPS, seed=1, game_settings={"hoops": HOOPS.settings(winning_score=99)})
    first = Watched(network)
    everyone = [first, *(Watched(network, first.client.room) for _ in range(2))]
    world = network.simulation.world

    def has_seen_enough():
        board, (tally,) = world.resource(Scoreboard), world.grid(Tally)
        quiet = board.phase[0] == PAUSE and board.phase_left[0] < SCORING.pause_ticks / 2
        perfect = sum(seen for each in everyone for seen, _ in each.releases())
        return quiet and tally.dunks.any() and (tally.blocks + tally.steals).any() and perfect >= 2

    network.until(has_seen_enough, LONGEST)
    return everyone, world


def test_a_shot_leaves_on_the_tick_that_its_player_saw(played):
    assert all(seen == confirmed for each in played[0] for seen, confirmed in each.releases())
    assert sum(each.client.stats.desyncs for each in played[0]) == 0


def test_nothing_that_was_celebrated_is_taken_back(played):
    (first, *_), world = played
    (tally,) = world.grid(Tally)
    told = first.celebrated
    assert told["dunk"] + told["alley-oop"] == tally.dunks.sum()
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
