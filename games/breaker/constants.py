"""Breaker's numbers. Distances are in units, speeds in units a second, and times in ticks."""

import math
from enum import IntFlag

RULES_VERSION = 2
TICK_RATE = 60


class Channel(IntFlag):
    BALL = 1
    BRICK = 2
    PADDLE = 4
    WALL = 8
    FLOOR = 16


SOLID = Channel.BRICK | Channel.PADDLE | Channel.WALL
"""What the ball bounces off."""

HALF_DEPTH = 0.5
"""Half the extent of every box along z."""
SIDE, TOP, BOTTOM = 8.0, 4.5, -4.5
"""The inner faces of the walls and the floor."""
ARENA = (8.5, 5.0, 3.0)
"""How far from the middle a ball can go along each axis before it has left the arena."""

BALL_RADIUS = 0.2
SERVE_FROM = (0, -1.5, 0)
SERVE_VELOCITY = (3.6, 6, 0)
SERVE_SPEED = math.sqrt(3.6 * 3.6 + 6 * 6)
SERVE_WAIT = TICK_RATE
LEVEL_WAIT = 2 * TICK_RATE
IDLE_LIMIT = 10 * TICK_RATE

HINT_RADIUS = 0.08
HINT_REACH = 40

PADDLE_Y = -3.6
PADDLE_HALF = (1.0, 0.15, HALF_DEPTH)
PADDLE_TRAVEL = SIDE - PADDLE_HALF[0]
PADDLE_REACH = PADDLE_HALF[0] + BALL_RADIUS
"""How far from the paddle's middle a ball can be, and still meet it."""
WIDEST_SLOPE = 1.7
"""The ball's vx over its vy as it leaves the paddle's very end: about 60 degrees from upright."""
STICK_SPEED = 14
STICK_RESPONSE = 0.3
"""The share of the way to the stick's speed that the paddle goes in a tick."""
STICK_STEPS = 16
POINTER_SPEED = 45
POINTER_STEPS = 64
"""The pointer's steps in one unit of distance."""

BRICK_POINTS = 10
"""The points for the first brick of a streak. The second is worth twice as much, and so on."""
LIFE_POINTS = 100
"""The points for each life that is left, whenever a level is cleared."""
