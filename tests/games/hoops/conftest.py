import numpy as np
import pytest

from ecs import PERSON, OneMatch, rule
from games.hoops import HOOPS
from systems import Position, Velocity
from systems.basketball.components import PLAY, Ball, Player, Scoreboard, Tally
from systems.basketball.possession import give_ball

HOOP = 476


@rule
def hand(match: OneMatch, who: int) -> None:
    give_ball(match, who)


class Gym:
    """Matches in which nobody moves unless told to. Arrays have a first axis for the match."""

    def __init__(self, matches=1, style="classic", **terms):
        self.world = world = HOOPS.new_world()
        HOOPS.open(world, np.arange(matches), HOOPS.settings(style=style, **terms))
        self.player, self.tally, at, velocity = world.grid(Player, Tally, Position, Velocity)
        self.ball, ball_at, flight = world.per_match(Ball, Position, Velocity)
        (self.board,) = world.per_match(Scoreboard)
        self.feet, self.run, self.ball_at, self.flight = (
            at.xyz,
            velocity.xyz,
            ball_at.xyz,
            flight.xyz,
        )
        self.occupants = PERSON
        self.stamped = True

    def place(self, who, x, y):
        self.feet[:, who, 0], self.feet[:, who, 1] = x, y

    def give_ball(self, who):
        hand.run(self.world, who)

    def hand_ball(self, who, **controls):
        self.give_ball(who)
        self.step(seat=who, **controls)

    def step(self, ticks=1, seat=0, **controls):
        for _ in range(ticks):
            inputs = HOOPS.blank_inputs(self.world, self.occupants)
            for name, value in controls.items():
                getattr(inputs, name)[:, seat] = value
            if self.stamped:
                HOOPS.stamp(self.world, inputs)
            HOOPS.step(self.world, inputs)


@pytest.fixture
def gym():
    return Gym


@pytest.fixture
def court():
    """In Arcade, player 0 has the ball, 100 from the hoop, and the defenders are out of the way."""

    def start(matches=1, x=HOOP - 100):
        g = Gym(matches, style="arcade")
        g.board.phase[:] = PLAY
        g.place(0, x, 0)
        g.place(2, 100, 80)
        g.place(3, 100, -80)
        g.hand_ball(0)
        return g

    return start


def sprint_to(g, x, seat=0):
    while g.feet[0, seat, 0] < x:
        g.step(seat=seat, move_x=8, turbo=1)
