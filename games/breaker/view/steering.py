"""Turns a pad into Breaker's input. The mouse and the stick take over from each other."""

from games.breaker import constants as c
from games.breaker.components import BreakerInput
from games.breaker.view.style import BALL, CAMERA
from render import Canvas, Frame, Pad, fade


class Steering:
    def __init__(self) -> None:
        self._pointer: tuple[float, float] | None = None
        self._pointing = False

    def controls(self, pad: Pad, pixels: tuple[int, int]) -> BreakerInput:
        """Follow the mouse from when it moves until a key or a stick is pushed."""
        stick, serve = round(pad.move[0] * c.STICK_STEPS), "serve" in pad.pressed
        self._pointing = not stick and (self._pointing or pad.pointer != self._pointer)
        self._pointer = pad.pointer
        spot = CAMERA.on_plane(pad.pointer, pixels) if pad.pointer and self._pointing else None
        if spot is None:
            return BreakerInput(stick=stick, serve=serve)
        x = min(max(spot[0], -c.PADDLE_TRAVEL), c.PADDLE_TRAVEL)
        return BreakerInput(pointing=1, pointer=round(x * c.POINTER_STEPS), serve=serve)

    def draw_cursor(self, canvas: Canvas, frame: Frame) -> None:
        """Draw a faint ring, which cannot be taken for the ball or the hint."""
        for pad in frame.pads.values():
            if pad.pointer:
                color = fade(BALL, 0.5 if self._pointing else 0.2)
                canvas.disc(*canvas.locate(*pad.pointer), 7, color, stroke=1.5)
