"""Pong: two paddles and a ball. It is the example of a game whose state is broadcast."""

from games.pong.game import PONG

__all__ = ["PONG"]
