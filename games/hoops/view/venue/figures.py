"""Draws any number of characters in given poses. Every quantity has a column for each of them.

A *point* is a complex number. A pose's points are measured from the feet, for a size of 1.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from ecs import Array
from games.hoops.view.looks import LOOKS, TRIM, Stroke
from render import Canvas, Color, mix, rgb

Point = Array
APART = np.array([[-1.0], [1.0]])
"""Multiplies an offset into two rows: for the trailing limb, and for the leading one."""
THIGH, ARM = 5.6, 5.0
NO_STROKE: Stroke = (0j, 0j, 0, TRIM)


class Skeleton(NamedTuple):
    facing: Array
    """From -1, to the left, to 1."""
    hip: Point
    neck: Point
    ankles: Point
    hands: Point
    """Where the hands reach, from the neck."""
    stretch: Array | float = 1
    """How much the arms have grown."""
    eyes_open: Array | float = 1


def _bend(root: Point, tip: Point, bone: float | Array, way: Array) -> tuple[Point, Point]:
    """Return the joint and the end of a limb of two bones that reaches for a tip."""
    reach = tip - root + 1e-6
    span = np.minimum(abs(reach), 2 * bone)
    along = reach / abs(reach)
    out = np.sqrt(np.maximum(bone**2 - span**2 / 4, 0))
    return root + along * (span / 2 + 1j * out * way), root + along * span


class Figures:
    """Some characters in their teams' colours. All their parts are lines, drawn in one call."""

    def __init__(self, characters: Sequence[int], jerseys: Array, trims: Array) -> None:
        looks = [LOOKS[each] for each in characters]

        def colors(codes: Sequence[str]) -> Array:
            return np.array([t if c == TRIM else rgb(c) for c, t in zip(codes, trims, strict=True)])

        def layers(strokes: list[tuple[Stroke, ...]]) -> list[tuple[Point, Point, Array, Array]]:
            each = (
                zip(*layer, strict=True) for layer in zip_longest(*strokes, fillvalue=NO_STROKE)
            )
            return [(np.array(a), np.array(b), np.array(w), colors(c)) for a, b, w, c in each]

        self._jersey, self._trim = jerseys, trims
        self._ink, self._white = (colors([code] * len(looks)) for code in ("#161221", "#ffffff"))
        self._girth = np.array([look.girth for look in looks])
        self._limb = (1 + 2 * self._girth) / 3
        self._skin = skin = colors([look.skin for look in looks])
        self._far_skin, self._lips = mix(skin, self._ink, 0.16), mix(skin, self._ink, 0.65)
        self._hand = colors([look.gloves or look.skin for look in looks])
        self._hand_size = np.array([5.4 if look.gloves else 3 for look in looks]) * self._limb
        shoes, ink = colors([look.shoes for look in looks]), self._ink
        self._leg_colors = [
            (mix(skin, ink, gloom), mix(shoes, ink, gloom), mix(jerseys, ink, 0.2 + gloom))
            for gloom in (0.18, 0)
        ]
        """The skin, shoe and shorts of the far leg, and of the near one."""
        self._behind = layers([look.behind for look in looks])
        self._over = layers([look.over for look in looks])
        self._parts: list[tuple[Point, Point, float | Array, Color]] = []

    def draw(self, canvas: Canvas, pose: Skeleton, at: Point, turn: Point, depth: Array) -> None:
        """Draw the figures with their feet `at`. Multiplying by `turn` scales and rotates each."""
        f, apart = pose.facing, APART * pose.facing
        shoulders, hips = pose.neck + 1.4j + apart * 3.2 * self._girth, pose.hip + apart * 1.5
        elbows, hands = _bend(shoulders, pose.neck + pose.hands, ARM * pose.stretch, f)
        self._parts = []
        self._arm(shoulders[1], elbows[1], hands[1], self._far_skin)
        self._legs(hips, *_bend(hips, pose.ankles, THIGH, -f), f)
        self._torso(pose.hip, pose.neck)
        self._arm(shoulders[0], elbows[0], hands[0], self._skin)
        self._head(pose.neck + (pose.neck - pose.hip).real * 0.3 - 4.6j, f, pose.eyes_open)

        starts, ends, sizes, colors = zip(*self._parts, strict=True)
        widths = np.empty((len(sizes), len(at)))
        for part, size in enumerate(sizes):
            widths[part] = size
        widths *= abs(turn)
        shown = widths > 0
        start, end = (at + np.array([starts, ends]) * turn)[:, shown]
        tints, depths = np.array(colors)[shown], np.broadcast_to(depth, shown.shape)[shown]
        canvas.line(start.real, start.imag, end.real, end.imag, widths[shown], tints, depth=depths)

    def _line(self, start: Point, end: Point, width: float | Array, color: Color) -> None:
        self._parts.append((start, end, width, color))

    def _dot(self, at: Point, width: float | Array, color: Color) -> None:
        self._parts.append((at, at, width, color))

    def _two_bones(self, root: Point, joint: Point, tip: Point, width: Array, skin: Color) -> None:
        for thickness, color in ((width + 1.1, self._ink), (width, skin)):
            self._parts += (root, joint, thickness, color), (joint, tip, thickness, color)

    def _arm(self, shoulder: Point, elbow: Point, hand: Point, skin: Color) -> None:
        self._dot(hand, self._hand_size + 1.1, self._ink)
        self._two_bones(shoulder, elbow, hand, 2.2 * self._girth, skin)
        self._dot(hand, self._hand_size, self._hand)

    def _legs(self, hips: Point, knees: Point, ankles: Point, facing: Array) -> None:
        hems, socks = hips + (knees - hips) * 0.62, ankles + (knees - ankles) * 0.3
        toes, calf, thigh = ankles + (facing * 2.2 + 0.3j), 2.5 * self._limb, 4.4 * self._girth
        for leg, (skin, shoe, shorts) in enumerate(self._leg_colors):
            hip, hem, ankle, toe = hips[leg], hems[leg], ankles[leg], toes[leg]
            self._two_bones(hip, knees[leg], ankle, calf, skin)
            self._line(socks[leg], ankle, calf, self._white)
            self._line(ankle, toe, calf + 1.4, self._ink)
            self._line(hip, hem, thigh + 1.1, self._ink)
            self._line(ankle, toe, calf + 0.3, shoe)
            self._line(hip, hem, thigh, shorts)

    def _torso(self, hip: Point, neck: Point) -> None:
        girth = self._girth
        waist, chest = hip - 2.2j * girth, neck + 3j * girth
        self._line(waist, chest, 8 * girth + 1.1, self._ink)
        self._line(waist, chest, 8 * girth, self._jersey)
        middle, half = (waist + chest) / 2, 4 * girth - 0.8
        self._line(middle - half, middle + half, 1.5, self._trim)
        self._dot(neck + 0.3j, 4.6, self._trim)
        self._dot(neck, 3.4, self._skin)

    def _head(self, head: Point, f: Array, eyes_open: Array | float) -> None:
        def placed(point: Point) -> Point:
            return np.asarray(head + point.real * f + 1j * point.imag)

        behind = [(placed(a), placed(b), width, color) for a, b, width, color in self._behind]
        self._parts += [(a, b, (w + 1) * (w > 0), self._ink) for a, b, w, _ in behind]
        self._dot(head, 9.8, self._ink)
        self._parts += behind
        self._dot(head + f * 0.25 + 0.3j, 8.2, self._skin)
        self._parts += [(placed(a), placed(b), width, color) for a, b, width, color in self._over]
        mouth = head + f * 1.4 + 3j
        self._line(mouth - 0.7, mouth + 0.7, 0.55, self._lips)
        for eye in head + f * 1.4 + (APART * 1.35 + 0.4j):
            self._line(eye - 0.2j, eye + 0.2j, 2.0 * eyes_open, self._white)
            self._line(eye + f * 0.3 - 0.15j, eye + f * 0.3 + 0.15j, 1.16, self._ink)
