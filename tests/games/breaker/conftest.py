import numpy as np
import pytest

from ecs import PERSON, Entity, Member
from games.breaker import BREAKER
from games.breaker.components import Ball, Hint, Paddle, Placed, Progress, Tally, Terms
from games.breaker.constants import Channel
from systems import Position, Rotation, Velocity
from systems.collision import Collider, Shape

BRICK = Shape.box((0.75, 0.25, 0.5))


class Table:
    """One match, arranged by hand. Vectors are writable views."""

    def __init__(self, **terms):
        self.world = BREAKER.new_world()
        (self.match,) = BREAKER.open(self.world, 0, Terms(**terms))

    def _vector(self, tag, kind=Position):
        return self.world.per_match(tag, kind)[1].xyz[0]

    ball = property(lambda self: self._vector(Ball))
    velocity = property(lambda self: self._vector(Ball, Velocity))
    paddle = property(lambda self: self._vector(Paddle))
    hint = property(lambda self: self._vector(Hint))
    progress = property(lambda self: self.world.per_match(Progress)[0])
    tally = property(lambda self: self.world.per_match(Tally)[0])

    @property
    def pieces(self):
        tables = self.world.query(Placed, Entity, Member)
        return [int(each) for _, entity, _ in tables for each in entity.id]

    def step(self, ticks=1, **controls):
        for _ in range(ticks):
            inputs = BREAKER.blank_inputs(self.world, PERSON)
            for name, value in controls.items():
                setattr(inputs, name, value)
            BREAKER.step(self.world, inputs)

    def until(self, event, ticks=200):
        """Step to the first tick with an event of this class, and return how many that took."""
        for tick in range(1, ticks + 1):
            self.step()
            if len(self.world.events(event)):
                return tick
        raise AssertionError(f"no {event.__name__} in {ticks} ticks")

    def throw(self, at, velocity):
        self.ball[:], self.velocity[:] = at, velocity
        self.progress.wait = 0

    def empty(self):
        """Take the pieces away, though the level still counts them."""
        self.world.despawn(self.pieces)

    def place(self, at, shape=BRICK, rotation=(0, 0, 0, 1), channel=Channel.BRICK):
        parts = Position(xyz=at), Rotation(xyzw=rotation), Collider(channel=channel)
        return self.world.spawn(Placed(), shape, *parts, match=self.match)

    def is_served(self):
        return np.allclose([self.ball, self.velocity], [(0, -1.5, 0), (3.6, 6, 0)])


@pytest.fixture
def new_table():
    return Table


@pytest.fixture
def table():
    return Table()


@pytest.fixture
def bare(table):
    table.empty()
    return table
