"""Breaker in a window."""

from collections.abc import Sequence

import numpy as np

from ecs import Array, World
from games.breaker import constants as c
from games.breaker.components import Ball, BreakerInput, Paddle, Progress, Tally
from games.breaker.levels import LEVELS
from games.breaker.view import backdrop, hud, sounds
from games.breaker.view.cues import read_cues
from games.breaker.view.effects import Effects
from games.breaker.view.solids import Solids
from games.breaker.view.steering import Steering
from games.breaker.view.style import BALL, CAMERA, LIGHT, PIECE_COLORS
from render import Action, Canvas, Cue, Frame, Pad, Scene, Speaker, Summary, View, theme
from systems import Position

__all__: list[str] = []

STREAK_NOTES = len(sounds.BRICKS)


class BreakerView(View):
    title = "Breaker"
    tagline = "Six levels. Three balls. One paddle."
    directions = ("left", "right")
    actions = (Action("serve", "Serve now", ("SPACE", "MOUSE_LEFT"), ("a",)),)
    leap = 0.9
    draws_cursor = True

    def __init__(self) -> None:
        self._scene, self._solids, self._effects = Scene(CAMERA, LIGHT), Solids(), Effects()
        self._steering, self._hud = Steering(), hud.Hud()
        self._pixels = (1280, 720)
        self._ball: Array = np.array(c.SERVE_FROM, float)

    def controls(self, world: World, seat: int, pad: Pad) -> BreakerInput:
        return self._steering.controls(pad, self._pixels)

    def pose(self, world: World) -> Array:
        _, ball = world.per_match(Ball, Position)
        _, paddle = world.per_match(Paddle, Position)
        return np.concatenate([ball.xyz, paddle.xyz])

    def project(self, canvas: Canvas, xyz: Array) -> tuple[Array, Array]:
        canvas.show(*theme.PAGE)
        return CAMERA.project(canvas, xyz)[:2]

    def cues(self, world: World) -> list[Cue]:
        return read_cues(world)

    def react(self, cue: Cue, speaker: Speaker) -> None:
        effects = self._effects
        match cue.name:
            case "brick":
                streak = int(cue.amount)
                speaker.play(sounds.BRICKS[min(streak, STREAK_NOTES) - 1])
                effects.shatter(cue.who, c.BRICK_POINTS * streak)
            case "paddle":
                speaker.play(sounds.paddle)
                self._solids.flash()
                effects.sparks(self._ball, 8, BALL)
            case "wall":
                speaker.play(sounds.wall)
                effects.sparks(self._ball, 5, theme.WHITE)
            case "serve":
                speaker.play(sounds.serve)
                effects.ripple(c.SERVE_FROM, BALL)
            case "miss":
                speaker.play(sounds.miss)
                effects.sparks(self._ball, 40, theme.BAD, speed=7)
                effects.alarm = 1
                left = "Last ball" if cue.amount == 1 else f"{cue.amount:.0f} balls left"
                self._hud.announce("MISSED", left, theme.BAD, 1.1)
            case "left" | "idle":
                speaker.play(sounds.recall)
                reason = "Out of the arena" if cue.name == "left" else "Going nowhere"
                self._hud.announce("FREE BALL", reason, BALL, 1.1)
            case "cleared":
                speaker.play(sounds.cleared)
                self._hud.announce(
                    "CLEARED", f"+{cue.amount:.0f} for the balls you kept", theme.GOOD, 0.9
                )
            case "won":
                speaker.play(sounds.won)
                for x, color in zip(range(-6, 7, 2), np.unique(PIECE_COLORS, axis=0), strict=False):
                    effects.sparks((x, 1 + x % 4, 0), 40, color, speed=8, life=2.2)
            case "lost":
                speaker.play(sounds.lost)

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        self._pixels, self._ball = canvas.pixels, frame.pose[0]
        canvas.show(*theme.PAGE)
        canvas.backdrop(backdrop.paint_backdrop)
        backdrop.draw_floor_line(canvas, self._effects.alarm)
        self._solids.add(self._scene, canvas, frame)
        self._effects.add_debris(self._scene, frame.seconds)
        self._scene.draw(canvas)
        self._effects.draw(canvas, frame.seconds, points=frame.hud)
        if frame.hud:
            self._hud.draw(canvas, frame)
            self._steering.draw_cursor(canvas, frame)

    def summary(self, world: World, names: Sequence[str]) -> Summary:
        progress, tally = world.per_match(Progress, Tally)
        won = progress.lives[0] > 0
        headline = "Every level cleared!" if won else f"Game over on level {progress.level[0]}"
        columns = ("", "SCORE", "LEVELS", "BRICKS", "BEST STREAK", "RETURNS")
        counts = (tally.bricks, tally.longest_streak, tally.returns)
        cells = [names[0], f"{progress.score[0]:,}", f"{tally.levels[0]}/{len(LEVELS)}"]
        return Summary(headline, columns, [(BALL, [*cells, *(str(n[0]) for n in counts)])])
