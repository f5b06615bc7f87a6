"""The ball: its bounce, its serve, and the hint of where it is heading."""

from ecs import Member, OneMatch, rule
from games.breaker import constants as c
from games.breaker.components import Ball, BreakerInput, Hint, Progress, Served, Strayed, Tally
from games.breaker.constants import Channel
from systems import Position, Velocity, dot
from systems.collision import Collider, Hit, cast_ray


@rule
def bounce(match: OneMatch, _: Ball, at: Position, velocity: Velocity) -> None:
    """Back the ball out of what it hit, and mirror its velocity if it is still moving inward."""
    found_at, found_velocity = at.xyz, velocity.xyz
    # `between` turns each pair so that its normal points from the solid to the ball.
    for hit in match.events(Hit).between(c.SOLID, Channel.BALL):
        # A tick can bring several hits. Each allows for the earlier ones, or two mirrors would
        # cancel, and two bricks side by side would push the ball out twice as far.
        depth = hit.depth - dot(at.xyz - found_at, hit.normal)
        at.xyz += hit.normal * max(depth, 0.0)
        outward = dot(velocity.xyz, hit.normal)
        if outward < 0 and dot(found_velocity, hit.normal) < 0:
            velocity.xyz -= hit.normal * (2 * outward)


def serve_again(progress: Progress, wait: int = c.SERVE_WAIT) -> None:
    """End the streak, and have the ball served again after `wait` ticks."""
    progress.wait, progress.streak = wait, 0


@rule
def recall_strays(match: OneMatch, progress: Progress, tally: Tally) -> None:
    """Take back a ball that has left the arena, or has met no brick or paddle for too long."""
    _, at = match.single(Ball, Position)
    left = any(abs(place) > limit for place, limit in zip(at.xyz, c.ARENA, strict=True))
    if progress.wait == 0 and (left or progress.idle >= c.IDLE_LIMIT):
        serve_again(progress)
        tally.strays += 1
        match.emit(Strayed(left=left))
    progress.idle += 1


@rule
def serve(match: OneMatch, progress: Progress) -> None:
    """Hold a waiting ball on its spot, and let it go when its wait is up or the player says so."""
    if progress.wait == 0:
        return
    _, at, velocity = match.single(Ball, Position, Velocity)
    at.xyz, velocity.xyz = c.SERVE_FROM, c.SERVE_VELOCITY
    progress.idle = 1
    if not progress.over:
        progress.wait = 0 if match.single(BreakerInput).serve else progress.wait - 1
        if progress.wait == 0:
            match.emit(Served())


@rule
def point_hint(match: OneMatch, _: Hint, hint: Position) -> None:
    """Put the hint where a ray along the ball's heading first hits. With no hit, it stays."""
    _ball, member, at, velocity, collider = match.single(Ball, Member, Position, Velocity, Collider)
    # The ray has the ball's channels, so it also finds the floor, which overlaps the ball.
    ahead = cast_ray(
        match,
        at.xyz,
        velocity.xyz,
        c.HINT_REACH,
        ignore=member.serial,
        channel=collider.channel,
        block=collider.block,
    )
    if ahead is not None:
        hint.xyz = ahead.point
