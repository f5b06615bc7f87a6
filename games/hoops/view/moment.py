"""What the venue is drawn from: a copy of the little that it needs of a world."""

from typing import NamedTuple

from ecs import Array, World
from systems import Velocity
from systems.basketball.components import HOT_STREAK, Ball, Player, Scoreboard


class Moment(NamedTuple):
    """What the stage shows at one instant. Each array but `ball_at` has a row for each player."""

    feet: Array
    velocity: Array
    soaring: Array
    faking: Array
    off_balance: Array
    sprinting: Array
    hot: Array
    ball_at: Array
    state: int
    holder: int
    thrower: int
    dribbling: bool
    gathered: bool
    spin: float
    possession: int
    points: int
    """The sum of both teams' scores."""


def moment_of(world: World, pose: Array) -> Moment:
    player, velocity = world.grid(Player, Velocity)
    (ball,), (board,) = world.per_match(Ball), world.per_match(Scoreboard)
    return Moment(
        feet=pose[:-1],
        velocity=velocity.xyz[0].copy(),
        soaring=player.soaring[0].copy(),
        faking=player.faking[0] > 0,
        off_balance=player.off_balance[0] > 0,
        sprinting=player.pace[0] > 1,
        hot=player.streak[0] >= HOT_STREAK,
        ball_at=pose[-1],
        state=ball.state.item(),
        holder=ball.holder.item(),
        thrower=ball.thrower.item(),
        dribbling=ball.dribbling.item(),
        gathered=ball.gathered.item(),
        spin=ball.spin.item(),
        possession=board.possession.item(),
        points=int(board.score.sum()),
    )
