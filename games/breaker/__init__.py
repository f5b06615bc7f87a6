"""Breaker: a ball, a paddle and bricks. It is the example of how to use collision events."""

from games.breaker.game import BREAKER

__all__ = ["BREAKER"]
