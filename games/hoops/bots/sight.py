"""What bots see of the court, and the decisions that their roles fill in."""

from typing import NamedTuple

import numpy as np

from ecs import PERSON, Array, Match, World, roll
from games.hoops.constants import COURT
from systems import Gravity, Position, Velocity
from systems.basketball.components import MATE, PLAY, TEAM, Ball, Player, Scoreboard, Tally, Terms
from systems.basketball.court import attack_sign
from systems.basketball.plane import length
from systems.basketball.possession import PLAYERS

RIVALS = np.array([[2, 3], [2, 3], [0, 1], [0, 1]])
FORWARD = attack_sign(TEAM)
TARGET = COURT.hoop_x(TEAM)
"""The x of the hoop that each player attacks."""


class Skill(NamedTuple):
    speed: Array
    """The share of full stick that it runs with."""
    reaction_seconds: Array
    """The seconds by which it trails the player whom it guards."""
    guard_distance: Array
    """How far it stands off that player."""
    swipe_chance: Array
    """The chance, each tick, that it swipes at a ball in reach."""
    rush_chance: Array
    """The chance, each tick, that it shoots on the run or from too far."""
    act_chance: Array
    """The chance, each tick, that it acts on a good shot or pass."""


SKILLS = np.array(
    [
        [0.72, 0.26, 24, 0.025, 0.035, 0.08],
        [0.88, 0.16, 21, 0.045, 0.006, 0.16],
        [1.00, 0.04, 17, 0.200, 0.000, 0.50],
    ],
    np.float32,
)
NORMAL = 1


class Sight:
    """Columns of shape (matches, players), or (matches,) for the ball and the match."""

    def __init__(self, world: World, rank: int) -> None:
        self.world = world
        self.player, tally, at, velocity = world.grid(Player, Tally, Position, Velocity)
        self.ball, ball_at, flight, gravity = world.per_match(Ball, Position, Velocity, Gravity)
        self.match, self.terms, self.board = world.per_match(Match, Terms, Scoreboard)
        self.x, self.y, self.z = np.moveaxis(at.xyz, -1, 0).copy()
        self.vx, self.vy, _ = np.moveaxis(velocity.xyz, -1, 0).copy()
        self.ball_x, self.ball_y, self.ball_z = ball_at.xyz.T
        self.ball_vx, self.ball_vy, self.ball_vz = flight.xyz.T
        self.ball_pull = gravity.pull

        self.playing = self.board.phase == PLAY
        self.holding = self.ball.holder[:, None] == PLAYERS
        self.attacking = self.board.possession[:, None] == TEAM
        self.from_ball = length(self.x - self.ball_x[:, None], self.y - self.ball_y[:, None])
        self.person = self.player.occupant >= PERSON
        # An easy level is for the opponents: a person's own teammate plays at least normally.
        ranks = np.where(self.person[:, MATE], max(rank, NORMAL), rank)
        self.skill = Skill(*SKILLS.T.take(ranks, axis=1))
        self.whim = self.luck("bot whim", self.match.tick)
        self.possessions = (tally.shots + tally.steals).sum(axis=1)

        self.goal_x, self.goal_y = self.x.copy(), self.y.copy()
        self.aim_x, self.aim_y = TARGET - self.x, -self.y
        self.jump, self.shoot, self.throw = np.zeros((3, *self.x.shape), np.bool_)

    def luck(self, purpose: str, period: Array) -> Array:
        """Return a roll for each player that lasts as long as the match's `period` is the same."""
        return roll(self.match.seed[:, None], period[:, None], purpose, PLAYERS)

    def head_for(self, x: Array, y: Array, where: Array) -> None:
        np.copyto(self.goal_x, x, where=where)
        np.copyto(self.goal_y, y, where=where)


def nearer_of_team(distance: Array) -> Array:
    """Tell which one player of each team has the smaller distance."""
    mate = distance[:, MATE]
    nearer: Array = (distance < mate) | ((distance == mate) & (PLAYERS < MATE))
    return nearer
