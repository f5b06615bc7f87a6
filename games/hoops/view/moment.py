"""What the venue is drawn from: a copy of the little that it needs of a world."""

from typing import NamedTuple

import numpy as np

from ecs import PERSON, Array, World
from games.hoops.constants import SHOVING
from games.hoops.view.looks import SIZES
from games.hoops.view.tension import tension
from systems import Velocity
from systems.basketball.components import ARCADE, HOT_STREAK, Ball, Player, Scoreboard, Terms


class Moment(NamedTuple):
    """What the stage shows at one instant. Each array but `ball_at` has a row for each player."""

    feet: Array
    velocity: Array
    characters: tuple[int, ...]
    size: Array
    playing: Array
    """False for those who sit out a match of one against one."""
    soaring: Array
    dunk_style: Array
    winding: Array
    """How far each player has wound up a shove: 0 for none, and up to 1 as it lands."""
    spinning: Array
    """The share of a spin that is left."""
    down: Array
    faking: Array
    off_balance: Array
    sprinting: Array
    hot: Array
    turbo: Array | None
    """The share of each turbo bar that is left; or None in Classic."""
    ball_at: Array
    state: int
    holder: int
    thrower: int
    dribbling: bool
    gathered: bool
    spin: float
    possession: int
    tension: float


def moment_of(world: World, pose: Array) -> Moment:
    player, velocity = world.grid(Player, Velocity)
    (ball,), (board,) = world.per_match(Ball), world.per_match(Scoreboard)
    characters, shoving = player.character[0] % len(SIZES), player.shoving[0]
    if not characters.any():  # As in an old replay, where nobody had a character.
        characters = np.where(player.occupant[0] >= PERSON, 0, np.arange(len(characters)))
    return Moment(
        feet=pose[:-1],
        velocity=velocity.xyz[0].copy(),
        characters=tuple(characters.tolist()),
        size=SIZES[characters],
        playing=~player.benched[0],
        soaring=player.soaring[0].copy(),
        dunk_style=player.dunk_style[0].copy(),
        winding=(shoving > 0) * (1 - (shoving - 1.0) / SHOVING.wind_up_ticks),
        spinning=player.slipping[0] / SHOVING.slip_ticks,
        down=player.down[0].copy(),
        faking=player.faking[0] > 0,
        off_balance=player.off_balance[0] > 0,
        sprinting=player.pace[0] > 1,
        hot=player.streak[0] >= HOT_STREAK,
        turbo=player.turbo[0].copy() if world.resource(Terms).style[0] == ARCADE else None,
        ball_at=pose[-1],
        state=ball.state.item(),
        holder=ball.holder.item(),
        thrower=ball.thrower.item(),
        dribbling=ball.dribbling.item(),
        gathered=ball.gathered.item(),
        spin=ball.spin.item(),
        possession=board.possession.item(),
        tension=tension(world),
    )
