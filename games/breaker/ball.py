"""The ball: its bounce, its serve, and the hint of where it is heading."""

import numpy as np

from ecs import Array, Entity, Member, World, system
from games.breaker import constants as c
from games.breaker.arithmetic import rank_in_match
from games.breaker.components import Ball, BreakerInput, Hint, Progress, Served, Strayed, Tally
from games.breaker.constants import Channel
from systems import Position, Velocity, dot
from systems.collision import Collider, Hit, Space


@system(writes=[Position, Velocity])
def bounce(world: World) -> None:
    """Back the ball out of what it hit, and mirror its velocity if it is still moving inward."""
    # `between` turns each pair so that its normal points from the solid to the ball.
    hits = world.events(Hit).between(c.SOLID, Channel.BALL)
    if not len(hits):
        return
    _, at, velocity = world.per_match(Ball, Position, Velocity)
    found_at = at.xyz[hits.match]
    came_inward = dot(velocity.xyz[hits.match], hits.normal) < 0

    # A ball can have several hits in a tick, and each must see what the one before it did, or
    # two mirrors would cancel. So take every match's first hit, then every match's second...
    rank = rank_in_match(hits.match)
    for each in range(rank.max() + 1):
        now = rank == each
        match, normal = hits.match[now], hits.normal[now]
        depth = hits.depth[now] - dot(at.xyz[match] - found_at[now], normal)
        at.xyz[match] += normal * np.where(depth > 0, depth, 0)[:, None]
        outward = dot(velocity.xyz[match], normal)
        mirrored = came_inward[now] & (outward < 0)
        velocity.xyz[match] -= normal * np.where(mirrored, 2 * outward, 0)[:, None]


def serve_again(progress: Progress, match: Array, wait: int = c.SERVE_WAIT) -> None:
    """Have the balls of these matches served again, after a wait."""
    progress.wait[match] = wait
    progress.streak[match] = 0


@system(writes=[Progress, Tally, Strayed])
def recall_strays(world: World) -> None:
    """Take back a ball that has left the arena, or has met no brick or paddle for too long."""
    _, at = world.per_match(Ball, Position)
    progress, tally = world.per_match(Progress, Tally)
    left = (np.abs(at.xyz) - c.ARENA).max(axis=1) > 0
    (match,) = ((left | (progress.idle >= c.IDLE_LIMIT)) & (progress.wait == 0)).nonzero()
    progress.idle += 1
    if len(match):
        serve_again(progress, match)
        tally.strays[match] += 1
        world.emit(Strayed(match=match, left=left[match]))


@system(writes=[Position, Velocity, Progress, Served])
def serve(world: World) -> None:
    """Hold a waiting ball on its spot, and let it go when its wait is up or the player says so."""
    progress = world.resource(Progress)
    (match,) = progress.wait.nonzero()
    if not len(match):
        return
    (controls,) = world.per_match(BreakerInput)
    _, at, velocity = world.per_match(Ball, Position, Velocity)
    at.xyz[match], velocity.xyz[match] = c.SERVE_FROM, c.SERVE_VELOCITY
    progress.idle[match] = 1
    match = match[~progress.over[match]]
    progress.wait[match] = np.where(controls.serve[match], 0, progress.wait[match] - 1)
    world.emit(Served(match=match[progress.wait[match] == 0]))


@system(writes=[Position])
def point_hint(world: World) -> None:
    """Put the hint where a ray along the ball's heading first hits. With no hit, it stays."""
    world.flush()  # The ray must not find the bricks that broke in this tick.
    _, entity, member, collider = world.per_match(Ball, Entity, Member, Collider)
    _, at, velocity = world.per_match(Ball, Position, Velocity)
    # The ray has the ball's channels, so it also finds the floor, which overlaps the ball.
    ahead = Space.of(world).raycast(
        at.xyz,
        velocity.xyz,
        c.HINT_REACH,
        match=member.match,
        ignore=entity.id[:, None],
        channel=collider.channel,
        overlap=collider.overlap,
        block=collider.block,
    )
    _, hint = world.per_match(Hint, Position)
    hint.xyz = np.where(ahead["entity"][:, None] != 0, ahead["point"], hint.xyz)
