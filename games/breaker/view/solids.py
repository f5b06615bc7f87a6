"""Draws the world's entities, each from the same `Shape` that it collides with."""

import math
from collections import deque

import numpy as np

from ecs import Array, Scenery
from games.breaker import constants as c
from games.breaker.components import Ball, Hint, Paddle, Placed, Progress
from games.breaker.view import backdrop, style
from games.breaker.view.style import CAMERA
from render import Canvas, Frame, Scene, fade, mix
from systems import Position, Rotation
from systems.collision import Collider, Shape

TRAIL_SECONDS = 0.22
TRAIL_DOTS = 32
LAMP = Shape.capsule(0.045, 0.78)
LYING = (0, 0, 1, 1)


class Solids:
    def __init__(self) -> None:
        self._clock = self._flash = 0.0
        self._level, self._level_began = 0, 0.0
        self._trail: deque[tuple[float, float, float, float]] = deque()

    def flash(self) -> None:
        self._flash = 1

    def add(self, scene: Scene, canvas: Canvas, frame: Frame) -> None:
        """Add the solids to the scene, and draw their shadows and glows on the canvas."""
        self._clock += frame.seconds
        self._flash *= math.exp(-9 * frame.seconds)
        for _, shape, at, collider in frame.world.query(Scenery, Shape, Position, Collider):
            walls = collider.channel == c.Channel.WALL
            wall = Shape(kind=shape.kind[walls], size=shape.size[walls])
            scene.add(wall, at.xyz[walls], style.SLATE, roughness=0.55)
        self._add_pieces(scene, canvas, frame)
        self._add_paddle(scene, canvas, frame)
        progress = frame.world.resource(Progress)
        if not progress.over[0]:
            self._add_ball(scene, canvas, frame, int(progress.wait[0]))

    def _add_pieces(self, scene: Scene, canvas: Canvas, frame: Frame) -> None:
        progress = frame.world.resource(Progress)
        if self._level != progress.level[0]:
            self._level, self._level_began = progress.level[0], self._clock
        # A new level grows from left to right, but is whole as soon as the ball is in play.
        age = self._clock - self._level_began if progress.wait[0] else np.inf
        for placed, shape, at, turn in frame.world.query(Placed, Shape, Position, Rotation):
            grown = 1 - (1 - np.clip(age * 3 - (at.xyz[:, 0] + c.SIDE) / 10, 0, 1)) ** 3
            color = style.PIECE_COLORS[placed.piece]
            scene.add(shape, at.xyz, color, rotation=turn.xyzw, scale=grown, roughness=0.45)
            backdrop.draw_shadows(canvas, shape, at.xyz, turn.xyzw, grown)

    def _add_paddle(self, scene: Scene, canvas: Canvas, frame: Frame) -> None:
        _, shape = frame.world.per_match(Paddle, Shape)
        at, flash = frame.pose[1], self._flash
        scene.add(shape, at, mix(style.SLATE, style.BALL, 0.6 * flash), roughness=0.5)
        lamp = mix(style.BALL, style.HINT, flash)
        scene.add(LAMP, np.add(at, (0, 0, c.HALF_DEPTH)), lamp, rotation=LYING, unlit=True)
        x, y, unit = CAMERA.project(canvas, at)
        glow = fade(style.BALL, 0.16 + 0.4 * flash)
        canvas.box(x, y, 2.2 * unit, 0.7 * unit, glow, corner=unit, blur=0.5 * unit)

    def _add_ball(self, scene: Scene, canvas: Canvas, frame: Frame, wait: int) -> None:
        _, shape = frame.world.per_match(Ball, Shape)
        _, hint_shape, hint = frame.world.per_match(Hint, Shape, Position)
        at = frame.pose[0]
        scene.add(shape, at, style.BALL, roughness=style.BALL_ROUGHNESS)
        scene.add(hint_shape, hint.xyz, style.HINT, unlit=True)
        backdrop.draw_glow(canvas, at, 0.55, fade(style.BALL, 0.3))
        backdrop.draw_glow(canvas, hint.xyz, 0.2, fade(style.HINT, 0.3))
        if wait:
            self._trail.clear()
            self._draw_aim(canvas, at, hint.xyz[0], wait)
        else:
            self._draw_trail(canvas, at, frame.seconds)

    def _draw_aim(self, canvas: Canvas, at: Array, hint: Array, wait: int) -> None:
        """Close a ring on the waiting ball, and dot the way that it will go."""
        x, y, unit = CAMERA.project(canvas, at)
        left = min(wait / c.SERVE_WAIT, 1)
        canvas.disc(x, y, (0.24 + 0.5 * left) * unit, fade(style.BALL, 0.9 - 0.6 * left), stroke=2)
        shares = (np.arange(1, 11) + self._clock * 2 % 1) / 11
        x, y, _ = CAMERA.project(canvas, at + (hint - at) * shares[:, None])
        canvas.disc(x, y, 2.2, fade(style.BALL, 0.75 - 0.55 * shares))

    def _draw_trail(self, canvas: Canvas, at: Array, seconds: float) -> None:
        trail = self._trail
        if seconds or not trail:
            trail.append((self._clock, at[0], at[1], at[2]))
        while len(trail) > 1 and trail[1][0] < self._clock - TRAIL_SECONDS:
            trail.popleft()
        times, *axes = np.transpose(trail)
        fresh = np.linspace(0, 1, TRAIL_DOTS)
        moments = self._clock - TRAIL_SECONDS * (1 - fresh)
        places = np.transpose([np.interp(moments, times, axis) for axis in axes])
        x, y, unit = CAMERA.project(canvas, places)
        radius = c.BALL_RADIUS * unit * (0.3 + 0.65 * fresh)
        canvas.disc(x, y, radius, fade(style.BALL, 0.16 * fresh), blur=3)
