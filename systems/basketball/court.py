"""The shape of the floor and the hoops."""

from dataclasses import dataclass

import numpy as np

from ecs import Array, World
from systems.basketball.components import FORWARD, Channel
from systems.basketball.plane import compass, hypot
from systems.collision import Collider, Shape
from systems.movement import Position, Rotation

RIM_PIECES = 16


@dataclass(frozen=True)
class Court:
    length: float
    half_depth: float
    flare: float
    """How much further out each baseline lies at the near sideline than at the far one."""
    apron: float
    """How far the floor runs on behind each baseline."""
    hoop_setback: float
    hoop_height: float
    rim_radius: float
    rim_thickness: float
    board_setback: float
    board_width: float
    board_thickness: float
    board_bottom: float
    board_top: float
    tick_rate: int

    @property
    def centre(self) -> float:
        return self.length / 2

    @property
    def hoop_reach(self) -> float:
        """The distance from the centre of the court to either hoop."""
        return self.centre + self.hoop_setback

    def hoop_x(self, team: int) -> float:
        """Return the x of the hoop that a team attacks."""
        return self.centre + self.hoop_reach * FORWARD[team]

    def from_hoop(self, team: int, place: Array) -> float:
        return hypot(place[0] - self.hoop_x(team), place[1])

    def from_nearest_hoop(self, place: Array) -> float:
        return hypot(abs(place[0] - self.centre) - self.hoop_reach, place[1])

    def inward(self, x: float) -> int:
        """Return 1 or -1: the direction along x from a place toward the centre line."""
        return 1 if x < self.centre else -1

    def baseline(self, y: float) -> float:
        """Return the distance from the centre line to either baseline, at a y."""
        return self.centre + self.flare * (y + self.half_depth) / (2 * self.half_depth)

    def on_floor(self, x: float, y: float) -> bool:
        return abs(y) <= self.half_depth and abs(x - self.centre) <= self.baseline(y) + self.apron


def build_hoops(world: World, court: Court) -> None:
    """Add both rims, each a ring of capsules, and both backboards, as scenery."""
    solid = Collider(channel=Channel.HOOP, block=Channel.BALL)
    corners = compass(RIM_PIECES) * court.rim_radius
    chords = np.roll(corners, -1, axis=0) - corners
    spans = np.sqrt(chords[:, 0] * chords[:, 0] + chords[:, 1] * chords[:, 1])
    flat = np.zeros(RIM_PIECES)
    # The quaternion that turns +Y onto a chord is (Y x chord, |chord| + Y . chord).
    turns = np.stack([flat, flat, -chords[:, 0], spans + chords[:, 1]], axis=1)
    board_height = court.board_top - court.board_bottom
    for side in (-1, 1):
        hoop = court.centre + side * court.hoop_reach
        middles = np.column_stack([corners + chords / 2 + (hoop, 0), flat + court.hoop_height])
        world.matches.add_scenery(
            RIM_PIECES,
            Position(xyz=middles),
            Rotation(xyzw=turns),
            Shape.capsule(court.rim_thickness / 2, spans / 2),
            solid,
        )
        board = hoop + side * (court.board_setback + court.board_thickness / 2)
        world.matches.add_scenery(
            1,
            Position(xyz=(board, 0, court.board_bottom + board_height / 2)),
            Rotation(),
            Shape.box((court.board_thickness / 2, court.board_width / 2, board_height / 2)),
            solid,
        )
