"""Turns a pad into a seat's input, with a little help in passing to the teammate."""

import cmath

import numpy as np

from ecs import Match, World
from games.hoops.constants import AIM_STEPS, COURT, PASSING, STICK_STEPS
from games.hoops.controls import HoopsInput
from games.hoops.view.camera import TILT
from games.hoops.view.venue.poses import HEIGHT
from render import Pad
from systems import Position, Velocity
from systems.basketball.components import FORWARD, MATE, TEAM, Ball, Player, Terms

SNAP_ANGLE = 0.3
SNAP_DISTANCE = 22
"""How near to the teammate an aim snaps to them: on screen, or by `SNAP_ANGLE` in radians."""


def player_at(world: World, seat: int) -> int:
    (player,) = world.grid(Player)
    return int(np.argmax(player.seat[0] == seat))


class Aiming:
    def __init__(self) -> None:
        self.locked: set[int] = set()
        """The seats whose pass would now go to their teammate."""
        self._threw_at: dict[int, int] = {}

    def controls(self, world: World, seat: int, pad: Pad) -> HoopsInput:
        cursor = None if pad.cursor is None else complex(*pad.cursor)
        (match,) = world.per_match(Match)
        if "throw" in pad.pressed:
            self._threw_at[seat] = int(match.tick[0])
        aim = self._aim(world, seat, pad, cursor, self._threw_at.get(seat) == match.tick[0])
        aim *= AIM_STEPS / (abs(aim) or 1)
        return HoopsInput(
            move_x=round(pad.move[0] * STICK_STEPS),
            move_y=round(pad.move[1] * STICK_STEPS),
            aim_x=round(aim.real),
            aim_y=round(aim.imag),
            **{name: name in pad.pressed for name in ("jump", "shoot", "throw", "switch", "fake")},
            turbo="turbo" in pad.held,
        )

    def _aim(
        self, world: World, seat: int, pad: Pad, cursor: complex | None, throwing: bool
    ) -> complex:
        (ball,) = world.per_match(Ball)
        player, at, velocity = world.grid(Player, Position, Velocity)
        who = player_at(world, seat)
        self.locked.discard(seat)
        if ball.holder[0] != who:
            # Aim does nothing without the ball, and a steady input is predicted well online.
            return FORWARD[TEAM[who]]
        me, mate = (complex(*at.xyz[0, each, :2]) for each in (who, MATE[who]))
        speed = PASSING[world.resource(Terms).style[0]].speed
        lead = complex(*velocity.xyz[0, MATE[who], :2]) * abs(mate - me) / speed
        if cursor is not None:
            aim = complex(cursor.real, cursor.imag / TILT) - me
            on_mate = (
                abs(cursor - complex(mate.real, mate.imag * TILT - HEIGHT / 2)) < SNAP_DISTANCE
            )
        elif any(pad.aim):
            aim, on_mate = complex(*pad.aim), False
        else:
            aim, on_mate = COURT.hoop_x(TEAM[who]) - me, throwing
        pointed = cursor is not None or any(pad.aim)
        on_mate |= pointed and abs(cmath.phase(aim / (mate - me or 1))) < SNAP_ANGLE
        if on_mate and not player.benched[0, MATE[who]]:
            self.locked.add(seat)
            return mate + lead * 0.8 - me
        return aim
