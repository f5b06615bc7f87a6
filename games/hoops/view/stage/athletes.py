"""The four players, posed and drawn together: every quantity is a column with a row for each."""

import numpy as np

from ecs import Array
from games.hoops.constants import MOVEMENT
from games.hoops.view.camera import TILT, on_screen
from games.hoops.view.moment import Moment
from games.hoops.view.stage import poses
from games.hoops.view.stage.poses import APART, GESTURE_SECONDS, PLAYERS, TEAMS, Doing, Point
from games.hoops.view.teams import TEAM_COLORS, TEAM_TRIM
from render import Canvas, Color, mix, rgb
from systems.basketball.components import HELD, LOB, MATE, NOBODY

SKIN = np.array([rgb(code) for code in ("#a86b42", "#f2c6a0", "#6e4428", "#d9a06f")])
HAIR = np.array([rgb(code) for code in ("#1d1410", "#d9822b", "#15100e", "#3a2417")])
HAIR_SIZE = np.array([5.6, 4.7, 4.3, 4.7])
BUN_SIZE = np.array([0, 0, 0, 2.5])
JERSEY, TRIM = TEAM_COLORS[TEAMS], TEAM_TRIM[TEAMS]
OUTLINE, WHITE = rgb("#161221"), rgb("#ffffff")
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
        """`ball_at` is where the ball is on screen."""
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

        swing = np.sin(self._stride + np.array([[np.pi], [0]]))
        lift = np.maximum(np.cos(self._stride + np.array([[np.pi], [0]])), 0)
        apart = APART * f
        heading = (vx + 1j * vy * TILT * 0.6) / np.maximum(np.hypot(vx, vy), 1)
        stance = apart * (2.2 + 1.8 * self._crouch) * (1 - 0.7 * run)
        ankles = floor - 1.2j + stance + run * (swing * 6.5 * heading - 4.2j * lift) + self._tuck
        shoulders = neck + 1.4j + apart * 3.2
        self._hands += (poses.hands(now, doing, neck, ball_at, -swing * run) - self._hands) * quick

        self._canvas, self._depth = canvas, now.feet[:, 1]
        self._arm(shoulders[1], neck + self._hands[1], mix(SKIN, OUTLINE, 0.16))
        for leg, gloom in enumerate((0.18, 0)):
            self._leg(hip + apart[leg] * 1.5, ankles[leg], gloom)
        self._torso(hip, neck)
        self._arm(shoulders[0], neck + self._hands[0], SKIN)
        self._head(neck + lean * 0.3 - 4.6j)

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

    def _line(self, start: Point, end: Point, width: float | Array, color: Color) -> None:
        ends = start.real, start.imag, end.real, end.imag
        self._canvas.line(*ends, width, color, depth=self._depth)

    def _disc(self, at: Point, radius: float | Array, color: Color, squash: float = 1) -> None:
        self._canvas.disc(at.real, at.imag, radius, color, squash=squash, depth=self._depth)

    def _limb(self, root: Point, joint: Point, tip: Point, width: float, skin: Color) -> None:
        starts, ends = np.stack([root, joint]), np.stack([joint, tip])
        self._line(starts, ends, width + 1.1, OUTLINE)
        self._line(starts, ends, width, skin)

    def _arm(self, shoulder: Point, hand: Point, skin: Color) -> None:
        elbow, hand = _bend(shoulder, hand, ARM * self._stretch, self._facing)
        self._disc(hand, 2.05, OUTLINE)
        self._limb(shoulder, elbow, hand, 2.2, skin)
        self._disc(hand, 1.5, skin)

    def _leg(self, hip: Point, ankle: Point, gloom: float) -> None:
        knee, ankle = _bend(hip, ankle, THIGH, -self._facing)
        hem, toe = hip + (knee - hip) * 0.62, ankle + self._facing * 2.2 + 0.3j
        self._limb(hip, knee, ankle, 2.5, mix(SKIN, OUTLINE, gloom))
        self._line(ankle + (knee - ankle) * 0.3, ankle, 2.5, WHITE)
        self._line(np.stack([ankle, hip]), np.stack([toe, hem]), np.array([[3.9], [5.5]]), OUTLINE)
        self._line(ankle, toe, 2.8, mix(TRIM, OUTLINE, gloom))
        self._line(hip, hem, 4.4, mix(JERSEY, OUTLINE, 0.2 + gloom))

    def _torso(self, hip: Point, neck: Point) -> None:
        waist, chest = hip - 2.2j, neck + 3j
        self._line(waist, chest, 9.1, OUTLINE)
        self._line(waist, chest, 8, JERSEY)
        middle = (waist + chest) / 2
        self._line(middle - 3.2, middle + 3.2, 1.5, TRIM)
        self._disc(neck + 0.3j, 2.3, TRIM)
        self._disc(neck, 1.7, SKIN)

    def _head(self, head: Point) -> None:
        f = self._facing
        hair, bun = head - f * 0.9 - 1j * (HAIR_SIZE - 3.4), head - f * 4.2 - 4.4j
        self._disc(np.stack([bun, hair]), np.stack([BUN_SIZE * 1.2, HAIR_SIZE + 0.5]), OUTLINE)
        self._disc(head, 4.9, OUTLINE)
        self._disc(np.stack([bun, hair]), np.stack([BUN_SIZE, HAIR_SIZE]), HAIR)
        self._disc(head + f * 0.25 + 0.3j, 4.1, SKIN)
        self._line(head - 3.7 - 2.1j, head + 3.7 - 2.1j, 1.5, TRIM)
        blink = np.where((self._time + PLAYERS * 0.9) % 3.7 < 0.12, 0.0, 1.0)
        eyes = head + f * 1.4 + np.array([[-1.35], [1.35]]) + 0.4j
        self._disc(eyes, 1.0 * blink, WHITE, 1.2)
        self._disc(eyes + f * 0.3, 0.58, OUTLINE, 1.25)
        mouth = head + f * 1.4 + 2.7j
        self._line(mouth - 0.7, mouth + 0.7, 0.55, mix(SKIN, OUTLINE, 0.65))
