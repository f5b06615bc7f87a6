"""Breaker: a ball, a paddle and bricks. It is the example of how to use collision events.

A level is made of *pieces*: *bricks*, which break, and *bumpers*, which do not. A *streak* is the
bricks broken since the paddle or the serve. The *hint* is the dot where the ball is heading. A
*stray* is a ball that has left the arena or met nothing for too long. `Terms` are the settings.
"""

from games.breaker.game import BREAKER

__all__ = ["BREAKER"]
