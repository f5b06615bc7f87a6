"""The four players in motion, posed together: every quantity is a column with a row for each."""

import numpy as np

from ecs import Array
from games.hoops.constants import MOVEMENT
from games.hoops.view.camera import TILT, on_screen
from games.hoops.view.moment import Moment
from games.hoops.view.teams import Matchup
from games.hoops.view.venue import poses
from games.hoops.view.venue.baskets import RIMS
from games.hoops.view.venue.figures import APART, Figures, Point, Skeleton
from games.hoops.view.venue.poses import GESTURE_SECONDS, PLAYERS, TEAMS, Doing
from render import Canvas
from systems.basketball.components import HELD, LOB, MATE, NOBODY

LEG_PHASES = np.array([[np.pi], [0]])
STRIDE = 58.0
"""The distance run in one full cycle of the legs."""
RISING_TICKS = 7
"""How long before they can move again a floored player starts to get up."""


class Athletes:
    def __init__(self, matchup: Matchup) -> None:
        self._kits = matchup.colors[TEAMS], matchup.trims[TEAMS]
        self._characters: tuple[int, ...] = ()
        self._stride = np.array([0.0, 1.3, 2.1, 4.0])
        self._facing = 1.0 - 2 * TEAMS
        self._running, self._crouch, self._fallen = np.zeros((3, 4))
        self._hands, self._tuck = np.zeros((2, 2, 4), complex)
        self._lean, self._stretch = np.zeros(4), np.ones(4)
        self._gestures = {name: np.zeros(4) for name in GESTURE_SECONDS}
        self._time = 0.0
        self.last_with_ball = 0

    def gesture(self, name: str, who: int | Array) -> None:
        self._gestures[name][who] = 1

    def draw(self, canvas: Canvas, now: Moment, ball_at: complex, seconds: float) -> None:
        """Draw the players. `ball_at` is where the ball is on screen."""
        if now.characters != self._characters:
            if not self._characters:
                seconds = 1  # The first frame has nothing to ease from, even in a pause.
            self._characters, self._figures = now.characters, Figures(now.characters, *self._kits)
        floor, (vx, vy, _) = on_screen(now.feet), now.velocity.T
        doing = self._advance(now, floor, ball_at, seconds)
        f, quick = doing.facing, min(seconds * 28, 1)
        self._lean += (poses.lean(now, doing) - self._lean) * quick
        self._tuck += (poses.feet_in_the_air(now, doing) - self._tuck) * quick
        self._stretch += (poses.arm_stretch(now, doing) - self._stretch) * quick

        run = self._running * (1 - doing.air)
        bob = run * 1.1 * np.cos(2 * self._stride) + 0.25 * np.sin(self._time * 3 + PLAYERS)
        hip = -1j * (11.4 - 1.7 * self._crouch - 0.8 * run + bob)
        lean = np.clip(vx / MOVEMENT.top_speed, -1.5, 1.5) * 2.2 + f * self._crouch + self._lean
        neck = hip + lean - 9.2j

        swing = np.sin(self._stride + LEG_PHASES)
        lift = np.maximum(np.cos(self._stride + LEG_PHASES), 0)
        heading = (vx + 1j * vy * TILT * 0.6) / np.maximum(np.hypot(vx, vy), 1)
        stance = APART * f * (2.2 + 1.8 * self._crouch) * (1 - 0.7 * run)
        ankles = stance - 1.2j + run * (swing * 6.5 * heading - 4.2j * lift) + self._tuck
        to_ball, to_rim = ((each - floor) / now.size - neck for each in (ball_at, RIMS[1 - TEAMS]))
        self._hands += (
            poses.hands(now, doing, to_ball, to_rim, -swing * run) - self._hands
        ) * quick

        eyes_open = ((self._time + PLAYERS * 0.9) % 3.7 >= 0.12) & (now.down == 0)
        pose = Skeleton(f, hip, neck, ankles, self._hands, self._stretch, eyes_open)
        # A floored player tips over backward, about their middle.
        turn = now.size * now.playing * np.exp(-0.47j * np.pi * f * self._fallen)
        at = floor + (f * 14 - 2j) * self._fallen
        self._figures.draw(canvas, pose, at, turn, now.feet[:, 1])
        self.heads = at + (neck - 4.6j) * turn
        """Where the middle of each head was drawn."""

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
        self._crouch += ((low & ~now.faking) * (1 - air) + now.winding - self._crouch) * ease
        self._fallen += ((now.down > RISING_TICKS) - self._fallen) * ease
        look = np.where(low | (abs(vx) < 25), ball_at.real - floor.real, vx)
        attacking = (now.soaring > 0) | (self._gestures["hang"] + self._gestures["reel"] > 0)
        look = np.where(attacking | (holding & (now.gathered | now.faking)), 9 - 18 * TEAMS, look)
        way = np.sign(np.where((abs(look) > 2) & (now.down == 0), look, self._facing))
        self._facing += (way - self._facing) * ease
        facing = self._facing * poses.twirl(now)
        return Doing(holding, guarding, facing, air, self._gestures, self._time)
