"""Collider outlines, joints, contacts and rays, drawn over the game."""

from collections import deque
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from ecs import Array, Entity, Member, World, optional
from render import theme
from render.drawing.canvas import Canvas
from render.drawing.color import Color, fade, rgb
from render.view import View
from systems import Position, Rotation
from systems.bodies import Body, Joint, JointKind, OneWay, Part
from systems.collision import BOX, CAPSULE, Collider, Hit, OverlapBegin, Polygon, Shape
from systems.collision.in_rules import take_casts
from systems.collision.polygons import MOST_POINTS
from systems.collision.space import RECORDED_CASTS

MOST_SHAPES = 500
"""The most shapes of one table, or marks of one tick, that are drawn."""
LINGER_SECONDS = 0.5
OUTLINE, ONE_WAY, CONTACT, RAY = rgb("#39ff88"), rgb("#4cc9ff"), rgb("#ff3df0"), rgb("#ffe83d")
JOINT = rgb("#ff9a3d")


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


def _shape_edges(shape: Shape, enabled: Array) -> Iterator[tuple[Array, Array]]:
    """Yield some rows, and their edges in their own frames, as (rows, segments, ends, xyz)."""
    rows = np.flatnonzero((shape.kind == BOX) & enabled)[:MOST_SHAPES]
    yield rows, BOX_EDGES * shape.size[rows, None, None]
    rows = np.flatnonzero((shape.kind != BOX) & enabled)[:MOST_SHAPES]
    size = shape.size[rows, None, None]
    edges = ROUND_EDGES * size[..., :1]
    # A capsule is a sphere whose halves are pulled apart along y.
    pull = size[..., 1] * (shape.kind[rows, None, None] == CAPSULE)
    edges[..., 1] += np.sign(ROUND_EDGES[..., 1]) * pull
    yield rows, edges


def _polygon_edges(polygon: Polygon, enabled: Array) -> Iterator[tuple[Array, Array]]:
    """Yield as `_shape_edges` does. A polygon with few points repeats its edges."""
    rows = np.flatnonzero(enabled)[:MOST_SHAPES]
    count = polygon.count[rows, None, None].clip(1, MOST_POINTS)
    flat = polygon.points[rows[:, None, None], (np.arange(MOST_POINTS)[:, None] + [0, 1]) % count]
    yield rows, np.pad(flat, [(0, 0), (0, 0), (0, 0), (0, 1)])


def _arrows(edges: Array, normals: Array) -> Array:
    """Return a line from the middle of each platform, out through its solid side."""
    low, high = edges.min(axis=(1, 2)), edges.max(axis=(1, 2))
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    ways = np.divide(normals, lengths, out=np.zeros_like(low), where=lengths > 0)
    reach = ((high - low) * np.abs(ways)).sum(axis=1) / 2 + (high - low)[:, :2].max(axis=1) / 8
    middle = (low + high) / 2
    return np.stack([middle, middle + ways * reach[:, None]], axis=1)[:, None]


def outlines(world: World, *, one_way: bool = False) -> Array:
    """Return the edges of the level's colliders that are not disabled, as (segments, ends, xyz).

    They are those of the `OneWay` platforms, or else of all other colliders.
    """
    found = [np.zeros((0, 2, 3))]
    terms = optional(Shape), optional(Polygon), optional(Rotation), optional(OneWay)
    colliders = world.query(Position, Collider, *terms).on_level()
    for at, collider, shape, polygon, turn, side in colliders:
        if (side is not None) != one_way:
            continue
        if polygon is not None:
            parts = _polygon_edges(polygon, ~collider.disabled)
        elif shape is not None:
            parts = _shape_edges(shape, ~collider.disabled)
        else:
            continue
        for rows, edges in parts:
            if side is not None:
                edges = np.concatenate([edges, _arrows(edges, side.normal[rows])], axis=1)
            edges = edges + collider.offset[rows, None, None]
            if turn is not None:
                edges = _turned(edges, turn.xyzw[rows, None, None])
            found.append((edges + at.xyz[rows, None, None]).reshape(-1, 2, 3))
    return np.concatenate(found)


def _frames(world: World, ids: Array) -> tuple[Array, Array]:
    """Return some entities' positions and rotations. One that lacks them is at the origin."""
    frames = np.zeros((len(ids), 3)), np.tile([0.0, 0, 0, 1], (len(ids), 1))
    for frame, kind in zip(frames, (Position, Rotation), strict=True):
        has = world.has(ids, kind)
        (frame[has],) = vars(world.get(ids[has], kind)).values()
    return frames


def joint_lines(world: World, axis_length: float) -> tuple[Array, Array]:
    """Return the anchors of the joints that have been simulated, and their lines.

    A joint's lines run from each body to its anchor, between the anchors, and along its axis.
    """
    anchors, lines = [np.zeros((0, 3))], [np.zeros((0, 2, 3))]
    for entity, joint in world.query(Entity, Joint):
        match = np.full(len(entity.id), -1)
        if len(match) and world.has(entity.id[0], Member):
            match = world.get(entity.id, Member).match
        ends = np.array([world.matches.find(match, names) for names in (joint.a, joint.b)])
        rows = np.flatnonzero(joint.placed & ends.all(axis=0))[:MOST_SHAPES]
        points = []
        for ids, anchor in ((ends[1, rows], joint.anchor_b), (ends[0, rows], joint.anchor_a)):
            is_part = world.has(ids, Part)
            ids[is_part] = world.hierarchy.parents(ids[is_part])
            at, turn = _frames(world, ids)
            points.append(at + _turned(anchor[rows], turn))
            lines.append(np.stack([at, points[-1]], axis=1)[world.has(ids, Body)])
        half = _turned(joint.axis_a[rows], turn) * axis_length
        has_axis = np.isin(joint.kind[rows], (JointKind.HINGE, JointKind.SLIDER))
        lines.append(np.stack([points[1] - half, points[1] + half], axis=1)[has_axis])
        lines.append(np.stack(points, axis=1))
        anchors += points
    return np.concatenate(anchors), np.concatenate(lines)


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
        self._lines(canvas, platforms := outlines(self._world, one_way=True), ONE_WAY)
        if len(by_rules := take_casts(self._world)):
            self._casts.append(by_rules)
        while self._casts:
            self.marks.append((self._time, self._casts.popleft()[:MOST_SHAPES], RAY))
        arrow = np.ptp(edges.reshape(-1, 3), axis=0).max() / 40 if len(edges) else 0
        anchors, joints = joint_lines(self._world, arrow / 8)
        self._lines(canvas, joints, JOINT)
        canvas.disc(*self._view.project(canvas, anchors), 3 / canvas.scale, JOINT)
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
        legend = [("colliders", OUTLINE), ("contacts", CONTACT), ("rays", RAY)]
        legend += [("one-way", ONE_WAY)] * bool(len(platforms))
        for name, color in legend + [("joints", JOINT)] * bool(len(joints)):
            left += 14 + canvas.text(name, left + 14, bottom - 70, 13, color, align="left")

    def _lines(self, canvas: Canvas, segments: Array, color: Color) -> tuple[Array, Array]:
        x, y = self._view.project(canvas, segments)
        canvas.line(x[:, 0], y[:, 0], x[:, 1], y[:, 1], 1.3 / canvas.scale, color)
        return x, y
