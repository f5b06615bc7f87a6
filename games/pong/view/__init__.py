"""Pong in a window. It reads only what is broadcast, so it is the same online."""

import math
from collections.abc import Sequence

import numpy as np

from ecs import Array, World
from games.pong import constants as c
from games.pong.components import Ball, Paddle, Play, PongInput
from games.pong.constants import Contact, Phase
from games.pong.view import hud, sounds, table
from games.pong.view.effects import Sparks, Trail
from games.pong.view.steering import Steering
from games.pong.view.style import BALL, HEIGHT, SIDES, on_page
from render import Canvas, Cue, Frame, Pad, Speaker, Summary, View, theme

__all__: list[str] = []


class PongView(View):
    title = "Pong"
    tagline = "Two paddles. First to eleven."
    directions = ("up", "down")
    leap = 0.3

    def __init__(self) -> None:
        self._steering = [Steering(), Steering()]
        self._trail, self._sparks = Trail(), Sparks()
        self._flashes = np.zeros(2)
        self._field_pixels: float = HEIGHT
        self._ball = on_page(np.full(2, c.CENTRE))
        self._seats_here: set[int] = set()

    def controls(self, world: World, seat: int, pad: Pad) -> PongInput:
        y = float(world.grid(Paddle)[0].y[0, seat])
        return PongInput(dy=self._steering[seat].move(pad, y, self._field_pixels))

    def pose(self, world: World) -> Array:
        (ball,), (paddle,) = world.per_match(Ball), world.grid(Paddle)
        return np.array([(ball.x[0], ball.y[0]), *zip(c.FACES, paddle.y[0], strict=True)])

    def cues(self, world: World) -> list[Cue]:
        ball, play = world.per_match(Ball, Play)
        # The ball leaves a paddle for the other side, and is served away from whoever scored.
        seat, y = int(ball.vx[0] < 0), float(ball.y[0])
        match ball.contact[0]:
            case Contact.WALL:
                return [Cue("wall", amount=y)]
            case Contact.PADDLE:
                return [Cue("paddle", seat, y)]
            case Contact.GOAL:
                return [Cue("win" if play.winner[0] else "point", seat)]
        return [Cue("serve")] if play.phase[0] == Phase.SERVING and not play.wait[0] else []

    def react(self, cue: Cue, speaker: Speaker) -> None:
        glad = cue.who in self._seats_here or not self._seats_here
        match cue.name:
            case "serve":
                speaker.play(sounds.serve)
            case "wall":
                speaker.play(sounds.wall)
                at = np.array([self._ball[0], on_page(np.array([0, cue.amount]))[1]])
                self._sparks.burst(at, 6, 260, BALL, 0.3)
            case "paddle":
                speaker.play(sounds.PADDLES[cue.who])
                self._flashes[cue.who] = 1
                at = on_page(np.array([c.FACES[cue.who], cue.amount]))
                self._sparks.burst(at, 16, 480, SIDES[cue.who])
            case "point":
                speaker.play(sounds.scored if glad else sounds.conceded)
                self._sparks.burst(self._ball, 60, 1000, SIDES[cue.who], 0.9)
            case "win":
                speaker.play(sounds.won if glad else sounds.lost)
                for x in (0.2, 0.5, 0.8):
                    self._sparks.burst(on_page(np.array([x, 0.6])), 90, 1100, SIDES[cue.who], 1.8)

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        ball, play = frame.world.per_match(Ball, Play)
        canvas.show(*theme.PAGE)
        self._field_pixels, self._seats_here = HEIGHT * canvas.scale, set(frame.pads)
        self._ball, *faces = on_page(frame.pose)
        self._flashes *= math.exp(-9 * frame.seconds)
        canvas.backdrop(table.paint_table)
        if play.phase[0] == Phase.PLAYING:
            color = SIDES[int(ball.vx[0] < 0)] if play.rally[0] else BALL
            self._trail.draw(canvas, self._ball, frame.seconds, color)
        else:
            self._trail.clear()
        if play.phase[0] == Phase.SERVING:
            velocity = np.array([ball.vx[0], ball.vy[0]])
            table.draw_serve(canvas, velocity, 1 - int(play.wait[0]) / c.SERVE_WAIT)
        for seat, face in enumerate(faces):
            table.draw_paddle(canvas, seat, face, self._flashes[seat])
        table.draw_ball(canvas, self._ball)
        self._sparks.draw(canvas, frame.seconds)
        if frame.hud:
            hud.draw_hud(canvas, frame)

    def summary(self, world: World, names: Sequence[str]) -> Summary:
        (play,), (paddle,) = world.per_match(Play), world.grid(Paddle)
        rows = [(SIDES[seat], [names[seat], str(paddle.score[0, seat])]) for seat in range(2)]
        return Summary(hud.headline(names[play.winner[0] - 1]), ("", "POINTS"), rows)

    def seat_label(self, seat: int) -> str:
        return ("Left paddle", "Right paddle")[seat]
