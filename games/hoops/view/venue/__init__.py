"""The *venue*: the arena with all who are in it, its effects and its sounds. It has no HUD."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from ecs import Array
from games.hoops.constants import COURT
from games.hoops.view.camera import STRONGEST_SHAKE, TILT, CourtCamera, on_screen
from games.hoops.view.moment import Moment
from games.hoops.view.teams import AMBER, FLAME, TEAM_COLORS, TURBO
from games.hoops.view.venue import arena, sounds
from games.hoops.view.venue.athletes import Athletes
from games.hoops.view.venue.ball import BallSprite
from games.hoops.view.venue.baskets import HOOPS_X, RIMS, Baskets
from games.hoops.view.venue.crowd import Crowd
from games.hoops.view.venue.effects import Effects
from games.hoops.view.venue.poses import HEIGHT, TEAMS, ball_in_hands
from render import Canvas, Cue, Speaker, fade, rgb, theme
from systems.basketball.components import TEAM

__all__: list[str] = []


class Venue:
    def __init__(self, zoom: float) -> None:
        self.camera, self._athletes, self._ball = CourtCamera(zoom), Athletes(), BallSprite()
        self._baskets, self._crowd, self._effects = Baskets(), Crowd(), Effects()
        self._bounces = cycle(sounds.BOUNCES)
        self._heads = np.zeros(len(TEAM), complex)
        self._mine: Sequence[int] = ()

    def react(self, cue: Cue, speaker: Speaker) -> None:
        effects, who = self._effects, cue.who
        mid_air = complex((self.camera.x + COURT.centre) / 2, -50)
        match cue.name:
            case "bounce":
                speaker.play(next(self._bounces), 0.25 + cue.amount / 6)
            case "jump":
                speaker.play(sounds.squeak)
            case "soar":
                speaker.play(sounds.soar)
                effects.ring(self._heads[who] + HEIGHT * 1j, 22, theme.WHITE, squash=0.45)
            case "catch":
                speaker.play(sounds.catch)
            case "shot" | "pass" | "swipe":
                speaker.play(sounds.whoosh)
                self._athletes.gesture(cue.name, who)
            case "perfect" if who in self._mine:
                speaker.play(sounds.perfect)
                effects.say("PERFECT", self._heads[who] - 20j, 10, theme.GOOD)
            case "early" | "late" if who in self._mine:
                effects.say(cue.name.upper(), self._heads[who] - 20j, 8, theme.WHITE)
            case "slam":
                self._athletes.gesture("hang", who)
            case "rim" | "board":
                speaker.play(sounds.rim if cue.name == "rim" else sounds.board, cue.amount / 5)
                self._baskets.clang(who)
                effects.burst(RIMS[who], int(cue.amount), 50, AMBER, 0.35)
            case "miss" | "airball":
                speaker.play(sounds.groan)
                effects.say(cue.name.upper(), RIMS[who] - 26j, 11, theme.MUTED)
            case "steal":
                speaker.play(sounds.steal)
                self._crowd.cheer(TEAM[who], 0.6)
                effects.burst(self._heads[who] + 18j, 16, 70, theme.WHITE, 0.45)
                effects.say("STEAL!", self._heads[who] - 22j, 14, TEAM_COLORS[TEAM[who]])
            case "block":
                speaker.play(sounds.block)
                self._block(who)
            case "hot":
                speaker.play(sounds.ignite)
                effects.burst(self._heads[who] + 16j, 40, 90, FLAME)
                effects.say("ON FIRE!", mid_air + 60j, 24, FLAME)
            case "swish":
                speaker.play(sounds.swish)
                self._baskets.swish(who)
            case "basket":
                speaker.play(sounds.cheer, cue.amount / 3)
                self._celebrate(TEAM[who], "THREE!" if cue.amount == 3 else "+2", int(cue.amount))
            case "dunk" | "alley-oop":
                speaker.play(sounds.slam)
                speaker.play(sounds.cheer)
                self._celebrate(TEAM[who], f"{cue.name.upper()}!", 3)
                self._baskets.bend(1 - TEAM[who])
                effects.ring(RIMS[1 - TEAM[who]], 60, AMBER)
                self.camera.shake(STRONGEST_SHAKE)
            case "win":
                speaker.play(sounds.buzzer)
                self._crowd.cheer(who, 4)
                for x in np.linspace(-200, 200, 6):
                    effects.burst(mid_air + x - 50j, 60, 130, TEAM_COLORS[who], 2.2)
            case "count":
                speaker.play(sounds.count)
            case "tip-off":
                speaker.play(sounds.whistle)
                effects.say("GO!", complex(COURT.centre, 40), 30, theme.WHITE)
            case "clock":
                speaker.play(sounds.buzzer)
                effects.say("SHOT CLOCK", mid_air, 22, theme.BAD)
            case "out":
                speaker.play(sounds.whistle)
                effects.say("OUT OF BOUNDS", mid_air, 16, theme.WHITE)

    def _block(self, who: int) -> None:
        at = self._ball.at
        self._athletes.gesture("swat", who)
        self._athletes.gesture("reel", self._athletes.last_with_ball)
        self._crowd.cheer(TEAM[who], 1)
        self._effects.ring(at, 30, theme.WHITE)
        self._effects.burst(at, 24, 120, theme.WHITE, 0.4)
        self._effects.say("BLOCKED!", at + COURT.inward(at.real) * 55, 16, TEAM_COLORS[TEAM[who]])
        self.camera.shake(STRONGEST_SHAKE * 0.6)

    def _celebrate(self, team: int, words: str, size: int) -> None:
        rim = RIMS[1 - team]
        self._crowd.cheer(team, 1.3)
        self._athletes.gesture("cheer", team == TEAMS)
        self._effects.burst(rim, 14 * size, 110, TEAM_COLORS[team])
        self._effects.burst(rim, 10 * size, 90, AMBER)
        self._effects.say(words, rim + COURT.inward(rim.real) * 70 - 4j, 18, AMBER)

    def draw(
        self,
        canvas: Canvas,
        now: Moment,
        seconds: float,
        mine: Sequence[int] = (),
        targets: Sequence[int] = (),
    ) -> None:
        """Draw the venue. `mine` are the local players, and `targets` whom they would pass to."""
        feet = on_screen(now.feet)
        self._heads, self._mine = feet - HEIGHT * 1j, mine
        ball_at = self._ball.place(now, ball_in_hands(now), seconds)
        self.camera.watch(now, ball_at, mine)
        self.camera.show(canvas, seconds)
        canvas.backdrop(arena.paint, self.camera.range(canvas))
        self._crowd.draw(canvas, seconds)
        self._mark_floor(canvas, now, mine, targets)
        self._ball.draw_shadow(canvas)
        self._streak(canvas, now, feet)
        with canvas.by_depth():
            self._baskets.draw(canvas, seconds)
            self._athletes.draw(canvas, now, ball_at, seconds)
            self._ball.draw(canvas)
        self._effects.flames(feet[now.hot] - 14j, seconds)
        self._effects.draw(canvas, seconds)

    def _mark_floor(
        self, canvas: Canvas, now: Moment, mine: Sequence[int], targets: Sequence[int]
    ) -> None:
        """Draw shadows, and rings under the players."""
        x, y, z = now.feet.T
        y = y * TILT
        shade = fade(rgb("#1a0e04"), 0.42 - z / 160)
        canvas.disc(x, y, 7.5 - z / 16, shade, squash=0.42, blur=2)
        canvas.disc(HOOPS_X, 0, COURT.rim_radius, rgb("#000000", 0.25), squash=TILT, blur=2)
        if now.hot.any():
            canvas.disc(x[now.hot], y[now.hot], 12, fade(FLAME, 0.75), squash=0.5, blur=6)
        for who in mine:
            canvas.disc(x[who], y[who], 11, theme.WHITE, squash=0.5, stroke=1.6)
        for who in targets:
            canvas.disc(x[who], y[who], 12, theme.GOOD, squash=0.5, stroke=2.2)

    def _streak(self, canvas: Canvas, now: Moment, feet: Array) -> None:
        """Draw speed lines behind whoever sprints or soars."""
        fast = now.sprinting | (now.soaring > 0)
        if fast.any():
            run = now.velocity[fast]
            start = feet[fast] - np.array([[5j], [13j], [21j]])
            back = run[:, 0] + 1j * (run[:, 1] * TILT - run[:, 2] * COURT.tick_rate * 0.8)
            end = start - back * np.array([[0.11], [0.16], [0.09]])
            canvas.line(start.real, start.imag, end.real, end.imag, 1.5, fade(TURBO, 0.7))
