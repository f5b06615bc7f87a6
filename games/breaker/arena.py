"""Builds what collides. Each entity's one `Shape` is both its collider and its mesh."""

import numpy as np

from ecs import Array, World, system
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


def set_up(world: World, matches: Array) -> None:
    """Give each new match a ball, a paddle, a hint and its first level."""
    count, terms = len(matches), world.get(matches, Terms)
    level = terms.first_level
    progress = Progress(
        level=level, lives=terms.lives, bricks_left=BRICKS[level], wait=c.LEVEL_WAIT
    )
    world.add(matches, progress, Tally())
    world.spawn_batch(
        count,
        Ball(),
        Position(xyz=c.SERVE_FROM),
        Velocity(xyz=c.SERVE_VELOCITY),
        Shape.sphere(c.BALL_RADIUS),
        Collider(channel=Channel.BALL, block=c.SOLID),
        match=matches,
    )
    world.spawn_batch(
        count,
        Paddle(),
        Position(xyz=(0, c.PADDLE_Y, 0)),
        Velocity(),
        Shape.box(c.PADDLE_HALF),
        Collider(channel=Channel.PADDLE, block=Channel.BALL),
        match=matches,
    )
    hint = Hint(), Position(xyz=c.SERVE_FROM), Shape.sphere(c.HINT_RADIUS)
    world.spawn_batch(count, *hint, match=matches)
    place_pieces(world, matches, level)


def place_pieces(world: World, matches: Array, levels: Array) -> None:
    """Spawn a level's bricks and bumpers in each of these matches."""
    home, rows = np.nonzero(levels[:, None] == PIECES["level"])
    pieces = PIECES[rows]
    world.spawn_batch(
        len(rows),
        Placed(piece=rows, spin=pieces["spin"]),
        Position(xyz=pieces["at"]),
        Rotation(xyzw=pieces["rotation"]),
        Shape(kind=pieces["kind"], size=pieces["size"]),
        Collider(channel=pieces["channel"], block=Channel.BALL),
        match=matches[home],
    )


@system(writes=[Rotation])
def spin(world: World) -> None:
    """Turn pieces about z: multiply each one's quaternion by (0, 0, spin, 1), made a unit."""
    for placed, rotation in world.query(Placed, Rotation):
        (rows,) = placed.spin.nonzero()
        if len(rows):
            step, (x, y, z, w) = placed.spin[rows], rotation.xyzw[rows].T
            turned = np.array([x - step * y, y + step * x, z + step * w, w - step * z])
            rotation.xyzw[rows] = (turned / np.sqrt(1 + step * step)).T
