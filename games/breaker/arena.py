"""Builds what collides. Each entity's one `Shape` is both its collider and its mesh."""

import math

from ecs import OneMatch, World, rule
from games.breaker import constants as c
from games.breaker.components import Ball, Hint, Paddle, Placed, Progress, Tally, Terms
from games.breaker.constants import Channel
from games.breaker.levels import BRICKS, PIECES
from systems import Position, Rotation, Velocity
from systems.collision import Collider, Shape


def build_walls(world: World) -> None:
    """Add the scenery. The floor overlaps the ball, so it notices the ball without stopping it."""
    world.matches.add_scenery(
        3,
        Position(xyz=[(0, 4.75, 0), (-8.25, 0, 0), (8.25, 0, 0)]),
        Shape.box([(8.5, 0.25, c.HALF_DEPTH), *[(0.25, 4.5, c.HALF_DEPTH)] * 2]),
        Collider(channel=Channel.WALL, block=Channel.BALL),
    )
    world.matches.add_scenery(
        1,
        Position(xyz=(0, -4.75, 0)),
        Shape.box((8, 0.25, c.HALF_DEPTH)),
        Collider(channel=Channel.FLOOR, overlap=Channel.BALL),
    )


def set_up(match: OneMatch) -> None:
    """Give a new match a ball, a paddle, a hint and its first level."""
    terms = match.single(Terms)
    level = terms.first_level
    progress = Progress(
        level=level, lives=terms.lives, bricks_left=BRICKS[level], wait=c.LEVEL_WAIT
    )
    match.add(match.serial, progress, Tally())
    match.spawn(
        Ball(),
        Position(xyz=c.SERVE_FROM),
        Velocity(xyz=c.SERVE_VELOCITY),
        Shape.sphere(c.BALL_RADIUS),
        Collider(channel=Channel.BALL, block=c.SOLID),
    )
    match.spawn(
        Paddle(),
        Position(xyz=(0, c.PADDLE_Y, 0)),
        Velocity(),
        Shape.box(c.PADDLE_HALF),
        Collider(channel=Channel.PADDLE, block=Channel.BALL),
    )
    match.spawn(Hint(), Position(xyz=c.SERVE_FROM), Shape.sphere(c.HINT_RADIUS))
    place_pieces(match, level)


def place_pieces(match: OneMatch, level: int) -> None:
    """Spawn a level's bricks and bumpers."""
    for number, piece in enumerate(PIECES):
        if piece.level == level:
            match.spawn(
                Placed(piece=number, spin=piece.spin),
                Position(xyz=piece.at),
                Rotation(xyzw=piece.rotation),
                Shape(kind=piece.kind, size=piece.size),
                Collider(channel=piece.channel, block=Channel.BALL),
            )


def remove_piece(match: OneMatch, serial: int) -> None:
    """Despawn a piece. It lasts until the tick ends, so take it off its channels for the hint."""
    collider = match.get(serial, Collider)
    collider.channel = collider.block = 0
    match.despawn(serial)


@rule
def spin(placed: Placed, rotation: Rotation) -> None:
    """Turn a piece about z: multiply its quaternion by (0, 0, spin, 1), made a unit."""
    if step := placed.spin:
        x, y, z, w = rotation.xyzw
        rotation.xyzw += (-step * y, step * x, step * w, -step * z)
        rotation.xyzw /= math.sqrt(1 + step * step)
