"""Pong: two paddles and a ball. It is the example of a game whose state is broadcast.

The *field* is the unit square, with y up. A paddle's *face* is the line at which it returns the
ball, and a *rally* is the returns since the serve. `Pace` holds a match's settings, and `Play` how
it stands. `page/` is the client for browsers.
"""

from games.pong.game import PONG

__all__ = ["PONG"]
