"""The four players, posed and drawn together: every quantity is a column with a row for each."""

import numpy as np

from ecs import Array
from games.hoops.constants import MOVEMENT
from games.hoops.view.camera import TILT, on_screen
from games.hoops.view.moment import Moment
from games.hoops.view.teams import TEAM_COLORS, TEAM_TRIM
from games.hoops.view.venue import poses
from games.hoops.view.venue.poses import APART, GESTURE_SECONDS, PLAYERS, TEAMS, Doing, Point
from render import Canvas, Color, mix, rgb
from systems.basketball.components import HELD, LOB, MATE, NOBODY

SKIN = np.array([rgb(code) for code in ("#a86b42", "#f2c6a0", "#6e4428", "#d9a06f")])
HAIR = np.array([rgb(code) for code in ("#1d1410", "#d9822b", "#15100e", "#3a2417")])
HAIR_SIZE = np.array([5.6, 4.7, 4.3, 4.7])
BUN_SIZE = np.array([0, 0, 0, 2.5])
JERSEY, TRIM = TEAM_COLORS[TEAMS], TEAM_TRIM[TEAMS]
OUTLINE, WHITE = (np.tile(rgb(code), (4, 1)) for code in ("#161221", "#ffffff"))
FAR_SKIN, LIPS = mix(SKIN, OUTLINE, 0.16), mix(SKIN, OUTLINE, 0.65)
LEG_COLORS = [
    (mix(SKIN, OUTLINE, gloom), mix(TRIM, OUTLINE, gloom), mix(JERSEY, OUTLINE, 0.2 + gloom))
    for gloom in (0.18, 0)
]
"""The skin, shoe and shorts of the far leg, and of the near one."""
LEG_PHASES = np.array([[np.pi], [0]])
THIGH, ARM = 5.6, 5.0
STRIDE = 58.0
"""The distance run in one full cycle of the legs."""


def _bend(root: Point, tip: Point, bone: float | Array, way: Array) -> tuple[Point, Point]:
    """Return the joint and the end of a limb of two bones that reaches for a tip."""
    reach = tip - root + 1e-6
    span = np.minimum(abs(reach), 2 * bone)
    along = reach / abs(reach)
    out = np.sqrt(np.maximum(bone**2 - span**2 / 4, 0))
    return root + along * (span / 2 + 1j * out * way), root + along * span


class Figures:
    """Lines with round ends, each with a column for every player, that are drawn in one call."""

    def __init__(self) -> None:
        self._parts: list[tuple[Point, Point, float | Array, Color]] = []

    def line(self, start: Point, end: Point, width: float | Array, color: Color) -> None:
        self._parts.append((start, end, width, color))

    def disc(self, at: Point, radius: float | Array, color: Color) -> None:
        self._parts.append((at, at, 2 * radius, color))

    def limb(self, root: Point, joint: Point, tip: Point, width: float, skin: Color) -> None:
        for thickness, color in ((width + 1.1, OUTLINE), (width, skin)):
            self._parts += (root, joint, thickness, color), (joint, tip, thickness, color)

    def arm(self, shoulder: Point, elbow: Point, hand: Point, skin: Color) -> None:
        self.disc(hand, 2.05, OUTLINE)
        self.limb(shoulder, elbow, hand, 2.2, skin)
        self.disc(hand, 1.5, skin)

    def legs(self, hips: Point, knees: Point, ankles: Point, facing: Array) -> None:
        hems, socks = hips + (knees - hips) * 0.62, ankles + (knees - ankles) * 0.3
        toes = ankles + (facing * 2.2 + 0.3j)
        for leg, (skin, shoe, shorts) in enumerate(LEG_COLORS):
            hip, hem, ankle, toe = hips[leg], hems[leg], ankles[leg], toes[leg]
            self.limb(hip, knees[leg], ankle, 2.5, skin)
            self.line(socks[leg], ankle, 2.5, WHITE)
            self.line(ankle, toe, 3.9, OUTLINE)
            self.line(hip, hem, 5.5, OUTLINE)
            self.line(ankle, toe, 2.8, shoe)
            self.line(hip, hem, 4.4, shorts)

    def torso(self, hip: Point, neck: Point) -> None:
        waist, chest = hip - 2.2j, neck + 3j
        self.line(waist, chest, 9.1, OUTLINE)
        self.line(waist, chest, 8, JERSEY)
        middle = (waist + chest) / 2
        self.line(middle - 3.2, middle + 3.2, 1.5, TRIM)
        self.disc(neck + 0.3j, 2.3, TRIM)
        self.disc(neck, 1.7, SKIN)

    def head(self, head: Point, f: Array) -> None:
        hair, bun = head - f * 0.9 - 1j * (HAIR_SIZE - 3.4), head - f * 4.2 - 4.4j
        self.disc(bun, BUN_SIZE * 1.2, OUTLINE)
        self.disc(hair, HAIR_SIZE + 0.5, OUTLINE)
        self.disc(head, 4.9, OUTLINE)
        self.disc(bun, BUN_SIZE, HAIR)
        self.disc(hair, HAIR_SIZE, HAIR)
        self.disc(head + f * 0.25 + 0.3j, 4.1, SKIN)
        self.line(head - (3.7 + 2.1j), head + (3.7 - 2.1j), 1.5, TRIM)
        mouth = head + f * 1.4 + 2.7j
        self.line(mouth - 0.7, mouth + 0.7, 0.55, LIPS)

    def draw(self, canvas: Canvas, depth: Array) -> None:
        starts, ends, sizes, colors = zip(*self._parts, strict=True)
        start, end, widths = np.array(starts), np.array(ends), np.empty((len(sizes), len(depth)))
        for part, size in enumerate(sizes):
            widths[part] = size
        canvas.line(
            start.real, start.imag, end.real, end.imag, widths, np.array(colors), depth=depth
        )


class Athletes:
    def __init__(self) -> None:
        self._stride = np.array([0.0, 1.3, 2.1, 4.0])
        self._facing = 1.0 - 2 * TEAMS
        self._running = np.zeros(4)
        self._crouch = np.zeros(4)
        self._hands = np.zeros((2, 4), complex)
        self._tuck = np.zeros((2, 4), complex)
        self._lean, self._stretch = np.zeros(4), np.ones(4)
        self._gestures = {name: np.zeros(4) for name in GESTURE_SECONDS}
        self._time = 0.0
        self.last_with_ball = 0

    def gesture(self, name: str, who: int | Array) -> None:
        self._gestures[name][who] = 1

    def draw(self, canvas: Canvas, now: Moment, ball_at: complex, seconds: float) -> None:
        """Draw the four players. `ball_at` is where the ball is on screen."""
        floor, (vx, vy, _) = on_screen(now.feet), now.velocity.T
        doing = self._advance(now, floor, ball_at, seconds)
        f, quick = self._facing, min(seconds * 28, 1)
        self._lean += (poses.lean(now, doing) - self._lean) * quick
        self._tuck += (poses.feet_in_the_air(now, doing) - self._tuck) * quick
        self._stretch += (poses.arm_stretch(now, doing) - self._stretch) * quick

        run = self._running * (1 - doing.air)
        bob = run * 1.1 * np.cos(2 * self._stride) + 0.25 * np.sin(self._time * 3 + PLAYERS)
        hip = floor - 1j * (11.4 - 1.7 * self._crouch - 0.8 * run + bob)
        lean = np.clip(vx / MOVEMENT.top_speed, -1.5, 1.5) * 2.2 + f * self._crouch + self._lean
        neck = hip + lean - 9.2j

        swing = np.sin(self._stride + LEG_PHASES)
        lift = np.maximum(np.cos(self._stride + LEG_PHASES), 0)
        apart = APART * f
        heading = (vx + 1j * vy * TILT * 0.6) / np.maximum(np.hypot(vx, vy), 1)
        stance = apart * (2.2 + 1.8 * self._crouch) * (1 - 0.7 * run)
        ankles = floor - 1.2j + stance + run * (swing * 6.5 * heading - 4.2j * lift) + self._tuck
        shoulders = neck + 1.4j + apart * 3.2
        self._hands += (poses.hands(now, doing, neck, ball_at, -swing * run) - self._hands) * quick

        elbows, hands = _bend(shoulders, neck + self._hands, ARM * self._stretch, f)
        hips, head, depth = hip + apart * 1.5, neck + lean * 0.3 - 4.6j, now.feet[:, 1]
        figures = Figures()
        figures.arm(shoulders[1], elbows[1], hands[1], FAR_SKIN)
        figures.legs(hips, *_bend(hips, ankles, THIGH, -f), f)
        figures.torso(hip, neck)
        figures.arm(shoulders[0], elbows[0], hands[0], SKIN)
        figures.head(head, f)
        figures.draw(canvas, depth)
        eyes = head + f * 1.4 + (APART * 1.35 + 0.4j)
        open_eyes = (self._time + PLAYERS * 0.9) % 3.7 >= 0.12
        canvas.disc(eyes.real, eyes.imag, 1.0 * open_eyes, WHITE, squash=1.2, depth=depth)
        canvas.disc(eyes.real + f * 0.3, eyes.imag, 0.58, OUTLINE, squash=1.25, depth=depth)

    def _advance(self, now: Moment, floor: Point, ball_at: complex, seconds: float) -> Doing:
        self._time += seconds
        if now.holder != NOBODY or now.state == LOB:
            self.last_with_ball = MATE[now.thrower] if now.state == LOB else now.holder
        for name, left in self._gestures.items():
            np.maximum(left - seconds / GESTURE_SECONDS[name], 0, out=left)
        holding, air = np.equal(now.holder, PLAYERS), np.minimum(now.feet[:, 2] / 6, 1)
        guarding: Array = np.not_equal(now.possession, TEAMS) & (abs(floor - ball_at) < 60)
        guarding &= now.state == HELD and now.possession != NOBODY
        low, (vx, vy, _) = holding | guarding, now.velocity.T

        speed, ease = np.hypot(vx, vy), min(seconds * 16, 1)
        self._stride += speed * seconds * 2 * np.pi / STRIDE
        self._running += (np.minimum(speed / 80, 1) - self._running) * ease
        self._crouch += ((low & ~now.faking) * (1 - air) - self._crouch) * ease
        look = np.where(low | (abs(vx) < 25), ball_at.real - floor.real, vx)
        attacking = (now.soaring > 0) | (self._gestures["hang"] + self._gestures["reel"] > 0)
        look = np.where(attacking | (holding & (now.gathered | now.faking)), 9 - 18 * TEAMS, look)
        way = np.sign(np.where(abs(look) > 2, look, self._facing))
        self._facing += (way - self._facing) * ease
        return Doing(holding, guarding, self._facing, air, self._gestures, self._time)
