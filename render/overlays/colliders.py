"""Collider outlines, contacts and rays, drawn over the game."""

from collections import deque
from itertools import combinations, product

import numpy as np

from ecs import Array, World, optional
from render import theme
from render.drawing.canvas import Canvas
from render.drawing.color import Color, fade, rgb
from render.view import View
from systems import Position, Rotation
from systems.collision import BOX, CAPSULE, Collider, Hit, OverlapBegin, Shape
from systems.collision.in_rules import take_casts
from systems.collision.space import RECORDED_CASTS

MOST_SHAPES = 500
"""The most shapes of one table, or marks of one tick, that are drawn."""
LINGER_SECONDS = 0.5
OUTLINE, CONTACT, RAY = rgb("#39ff88"), rgb("#ff3df0"), rgb("#ffe83d")


def _round_edges() -> Array:
    """Return three circles about the origin, as (segments, ends, xyz). None lies on y = 0."""
    turn = (np.arange(17) + 0.5) * np.pi / 8
    circle = np.stack([np.cos(turn), np.sin(turn), np.full(17, 1e-6)], axis=1)
    rings = np.stack([np.roll(circle, shift, axis=1) for shift in range(3)])
    return np.stack([rings[:, :-1], rings[:, 1:]], axis=2).reshape(-1, 2, 3)


ROUND_EDGES = _round_edges()
BOX_EDGES = np.array(
    [
        pair
        for pair in combinations(product((-1, 1), repeat=3), 2)
        if np.count_nonzero(np.subtract(*pair)) == 1
    ]
)


def _turned(points: Array, quaternions: Array) -> Array:
    unit = quaternions / np.linalg.norm(quaternions, axis=-1, keepdims=True)
    twist = 2 * np.cross(unit[..., :3], points)
    return np.asarray(points + unit[..., 3:] * twist + np.cross(unit[..., :3], twist))


def outlines(world: World) -> Array:
    """Return the edges of the level's colliders that are not disabled, as (segments, ends, xyz)."""
    found = [np.zeros((0, 2, 3))]
    colliders = world.query(Position, Shape, Collider, optional(Rotation))
    for at, shape, collider, turn in colliders.on_level():
        for boxes in (True, False):
            rows = np.flatnonzero(((shape.kind == BOX) == boxes) & ~collider.disabled)[:MOST_SHAPES]
            size = shape.size[rows, None, None]
            if boxes:
                edges = BOX_EDGES * size
            else:  # A capsule is a sphere whose halves are pulled apart along y.
                pull = size[..., 1] * (shape.kind[rows, None, None] == CAPSULE)
                edges = ROUND_EDGES * size[..., :1]
                edges[..., 1] += np.sign(ROUND_EDGES[..., 1]) * pull
            edges = edges + collider.offset[rows, None, None]
            if turn is not None:
                edges = _turned(edges, turn.xyzw[rows, None, None])
            found.append((edges + at.xyz[rows, None, None]).reshape(-1, 2, 3))
    return np.concatenate(found)


class ColliderOverlay:
    """Draws colliders. Contacts and rays, which last only a tick, are left to fade for a moment."""

    def __init__(self, world: World, view: View) -> None:
        self._world, self._view = world, view
        self._casts = RECORDED_CASTS[world] = deque(maxlen=64)
        self.marks: deque[tuple[float, Array, Color]] = deque(maxlen=64)
        self._time = 0.0

    def close(self) -> None:
        del RECORDED_CASTS[self._world]

    def draw(self, canvas: Canvas, seconds: float) -> None:
        self._time += seconds
        edges = outlines(self._world)
        self._lines(canvas, edges, OUTLINE)
        if len(by_rules := take_casts(self._world)):
            self._casts.append(by_rules)
        while self._casts:
            self.marks.append((self._time, self._casts.popleft()[:MOST_SHAPES], RAY))
        arrow = np.ptp(edges.reshape(-1, 3), axis=0).max() / 40 if len(edges) else 0
        for kind in (Hit, OverlapBegin):
            if len(contacts := self._world.events(kind)):
                ends = contacts.point, contacts.point + contacts.normal * arrow
                self.marks.append((self._time, np.stack(ends, axis=1)[:MOST_SHAPES], CONTACT))
        for when, segments, color in self.marks:
            if (left := 1 - (self._time - when) / LINGER_SECONDS) > 0:
                x, y = self._lines(canvas, segments, fade(color, left * left))
                end = 0 if color is CONTACT else 1
                canvas.disc(x[:, end], y[:, end], 3 / canvas.scale, fade(color, left))
        canvas.show(*theme.PAGE)
        left, _, _, bottom = canvas.bounds
        for name, color in (("colliders", OUTLINE), ("contacts", CONTACT), ("rays", RAY)):
            left += 14 + canvas.text(name, left + 14, bottom - 70, 13, color, align="left")

    def _lines(self, canvas: Canvas, segments: Array, color: Color) -> tuple[Array, Array]:
        x, y = self._view.project(canvas, segments)
        canvas.line(x[:, 0], y[:, 0], x[:, 1], y[:, 1], 1.3 / canvas.scale, color)
        return x, y
