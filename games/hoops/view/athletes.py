"""The four players, posed and drawn together: every quantity is a column with a row for each."""

import numpy as np

from ecs import Array, World
from games.hoops.constants import MOVEMENT
from games.hoops.view.camera import TEAM_COLORS, TEAM_TRIM, TILT, screen_y
from render import Canvas, Color, mix, rgb
from systems import Velocity
from systems.basketball.components import HELD, NOBODY, TEAM, Ball, Player, Scoreboard

PLAYERS, TEAMS = np.arange(len(TEAM)), np.array(TEAM)
SKIN = np.array([rgb(code) for code in ("#a86b42", "#f2c6a0", "#6e4428", "#d9a06f")])
HAIR = np.array([rgb(code) for code in ("#1d1410", "#d9822b", "#15100e", "#3a2417")])
HAIR_SIZE = np.array([5.6, 4.7, 4.3, 4.7])
BUN_SIZE = np.array([0, 0, 0, 2.5])
JERSEY, TRIM = TEAM_COLORS[TEAMS], TEAM_TRIM[TEAMS]
OUTLINE, WHITE = rgb("#161221"), rgb("#ffffff")
HEIGHT = 33.0
THIGH, ARM = 5.6, 5.0
STRIDE = 58.0
"""The distance run in one full cycle of the legs."""
GESTURE_SECONDS = {"shot": 0.55, "pass": 0.25, "swipe": 0.25, "cheer": 1.7}

Point = Array
"""Screen positions as complex numbers, one for each player."""


def _bend(root: Point, tip: Point, bone: float, way: Array) -> tuple[Point, Point]:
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
        self._gestures = {name: np.zeros(4) for name in GESTURE_SECONDS}
        self._time = 0.0

    def gesture(self, name: str, who: int | Array) -> None:
        self._gestures[name][who] = GESTURE_SECONDS[name]

    def draw(
        self, canvas: Canvas, world: World, feet: Array, ball_at: complex, seconds: float
    ) -> None:
        """`feet` is each player's x, y and z, and `ball_at` is where the ball is on screen."""
        (ball,) = world.per_match(Ball)
        board = world.resource(Scoreboard)
        _, velocity = world.grid(Player, Velocity)
        x, y, z = feet.T
        vx, vy, _ = velocity.xyz[0].T
        holding = ball.holder[0] == PLAYERS
        possession = board.possession[0]
        guarding = (ball.state[0] == HELD) & (possession != NOBODY) & (possession != TEAMS)
        guarding &= abs(x + 1j * y * TILT - ball_at) < 60
        self._advance(seconds, vx, vy, ball_at.real - x, holding | guarding)

        f, air = self._facing, np.clip(z / 6, 0, 1)
        run = self._running * (1 - air)
        floor = x + 1j * screen_y(y, z)
        bob = run * 1.1 * np.cos(2 * self._stride) + 0.25 * np.sin(self._time * 3 + PLAYERS)
        hip = floor - 1j * (11.4 - 1.7 * self._crouch - 0.8 * run + bob)
        lean = vx / MOVEMENT.top_speed * 2.2 + f * self._crouch
        neck = hip + lean - 9.2j

        swing = np.sin(self._stride + np.array([[np.pi], [0]]))
        lift = np.maximum(np.cos(self._stride + np.array([[np.pi], [0]])), 0)
        apart = np.array([[-1.0], [1.0]]) * f
        heading = (vx + 1j * vy * TILT * 0.6) / np.maximum(np.hypot(vx, vy), 1)
        stance = apart * (2.2 + 1.8 * self._crouch) * (1 - 0.7 * run)
        tucked = air * (-f * np.array([[3.5], [0.5]]) - 1j * np.array([[3.5], [1.5]]))
        ankles = floor - 1.2j + stance + run * (swing * 6.5 * heading - 4.2j * lift) + tucked
        shoulders = neck + 1.4j + apart * 3.2
        hands = self._reach(seconds, ball, holding, guarding, ball_at - neck, -swing * run, air)

        self._canvas, self._depth = canvas, y
        self._arm(shoulders[1], neck + hands[1], mix(SKIN, OUTLINE, 0.16))
        for leg, gloom in enumerate((0.18, 0)):
            self._leg(hip + apart[leg] * 1.5, ankles[leg], gloom)
        self._torso(hip, neck)
        self._head(neck + lean * 0.3 - 4.6j)
        self._arm(shoulders[0], neck + hands[0], SKIN)

    def _advance(self, seconds: float, vx: Array, vy: Array, to_ball: Array, low: Array) -> None:
        self._time += seconds
        speed, ease = np.hypot(vx, vy), min(seconds * 16, 1)
        self._stride += speed * seconds * 2 * np.pi / STRIDE
        self._running += (np.minimum(speed / 80, 1) - self._running) * ease
        self._crouch += (low - self._crouch) * ease
        look = np.where(low | (abs(vx) < 25), to_ball, vx)
        self._facing += (
            np.where(abs(look) > 2, np.sign(look), np.sign(self._facing)) - self._facing
        ) * ease
        for left in self._gestures.values():
            left -= seconds

    def _reach(
        self,
        seconds: float,
        ball: Ball,
        holding: Array,
        guarding: Array,
        to_ball: Point,
        swing: Array,
        air: Array,
    ) -> Point:
        """Return where both hands are, from the neck: first the trailing one, then the leading."""
        f = self._facing
        apart = np.array([[-1.0], [1.0]]) * f
        wave = np.sin(self._time * 11 + np.array([[0], [np.pi]]))
        toward = to_ball / np.maximum(abs(to_ball), 1e-6)
        doing = {name: left > 0 for name, left in self._gestures.items()}
        leading = np.array([[False], [True]])
        patting = to_ball.real + 1j * np.clip(to_ball.imag - 4, -3, 8)
        poses = [
            (doing["cheer"], apart * 7 + 1j * (wave * 2 - 8)),
            (doing["shot"], f * 4 + apart * 3 - 10j),
            (doing["pass"], toward * 13 + apart),
            (doing["swipe"] & leading, toward * 16),
            (holding & ball.dribbling[0] & leading, patting),
            (holding & ~ball.dribbling[0], to_ball + apart * 2.6),
            (air > 0.5, apart * 5.5 - 10j),
            (guarding, apart * 11 + 1j * (wave * 1.6 - 1 - 3 * leading)),
        ]
        resting = apart * 4.6 + f * swing * 5.5 + 1j * (10 - 3.5 * self._running)
        wanted = np.select(
            [np.broadcast_to(when, (2, 4)) for when, _ in poses], [p for _, p in poses], resting
        )
        self._hands += (wanted - self._hands) * min(seconds * 28, 1)
        return self._hands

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
        elbow, hand = _bend(shoulder, hand, ARM, self._facing)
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
