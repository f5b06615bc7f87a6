"""The scoreboard, and the words for a match that is not in play."""

from games.pong import constants as c
from games.pong.components import Paddle, Play
from games.pong.constants import Phase
from games.pong.view.style import SIDES
from render import Canvas, Color, Frame, theme

PANEL_Y, PANEL_WIDTH = 42, 620
BANNER_Y, CAPTION_Y = 230, 520
LONG_RALLY = 4
DROPPED = "A player has dropped, and their seat is held for a moment."


def draw_hud(canvas: Canvas, frame: Frame) -> None:
    (play,), (paddle,) = frame.world.per_match(Play), frame.world.grid(Paddle)
    scores, phase, middle = paddle.score[0].tolist(), play.phase[0], theme.MIDDLE
    theme.panel(canvas, middle, PANEL_Y, PANEL_WIDTH, 62, 1)
    canvas.box(middle, PANEL_Y, 2, 34, theme.RAISED)
    for seat, way in enumerate((-1, 1)):
        canvas.text(str(scores[seat]), middle + way * 46, PANEL_Y, 40, SIDES[seat])
        x, name = middle + way * 192, frame.names[seat]
        canvas.text(name or "…", x, PANEL_Y, 20, theme.WHITE if name else theme.MUTED, fit=190)
        if seat in frame.pads:
            canvas.box(x, PANEL_Y + 20, 36, 3, SIDES[seat], corner=2)

    if phase == Phase.WAITING and all(frame.names):
        _banner(canvas, "Get ready", "The match is about to start.", theme.WHITE)
    elif phase == Phase.WAITING:
        _banner(canvas, "Waiting for an opponent", "The next to arrive will play.", theme.WHITE)
    elif play.winner[0]:
        winner = int(play.winner[0]) - 1
        detail = DROPPED if phase == Phase.PAUSED else "A rematch follows."
        _banner(canvas, headline(frame.names[winner]), detail, SIDES[winner])
    elif phase == Phase.PAUSED:
        _banner(canvas, "Paused", DROPPED, theme.ACCENT)
    elif phase == Phase.SERVING and max(scores) == c.WINNING_SCORE - 1:
        _caption(canvas, "Match point")
    elif phase == Phase.SERVING and not any(scores):
        _caption(canvas, f"First to {c.WINNING_SCORE}")
    elif play.rally[0] >= LONG_RALLY:
        canvas.text(f"RALLY {play.rally[0]}", middle + 20, 120, 16, theme.MUTED, align="left")


def headline(winner: str) -> str:
    return "You win!" if winner == "You" else f"{winner} wins"


def _caption(canvas: Canvas, words: str) -> None:
    theme.panel(canvas, theme.MIDDLE, CAPTION_Y, 210, 46, 1)
    canvas.text(words, theme.MIDDLE, CAPTION_Y, 22, theme.WHITE)


def _banner(canvas: Canvas, words: str, detail: str, color: Color) -> None:
    theme.panel(canvas, theme.MIDDLE, BANNER_Y, 600, 112, 0.92)
    canvas.text(words, theme.MIDDLE, BANNER_Y - 16, 34, color, fit=560)
    canvas.text(detail, theme.MIDDLE, BANNER_Y + 28, 17, theme.MUTED, bold=False, fit=560)
