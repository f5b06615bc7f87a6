"""The names over the players' heads. They make way for each other, and stay in the window."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ecs import PERSON
from games.hoops.view.camera import on_screen
from games.hoops.view.hud.shot import Prospect
from games.hoops.view.moment import Moment
from games.hoops.view.teams import TEAM_COLORS
from games.hoops.view.venue.poses import HEIGHT
from render import Canvas, Color, Frame, fade, mix, theme
from systems.basketball.components import TEAM, Player

SIZE, LONGEST, NAME_HEIGHT = 5, 50, 7.5
BADGE_WIDTH, BADGE_HEIGHT = 25, 10.5
GAP = 0.6
WARNING = 7
"""The gap at which tags begin to make way for each other, so that they glide and seldom jump."""
RAISED_ARMS = 9
BOT_INKS = [tuple(ink) for ink in np.asarray(mix(TEAM_COLORS, theme.WHITE, 0.6)).tolist()]
FADE_RANGE = (40, 70)
"""The distances from the ball over which a bot's tag fades, so as not to hide the play."""


class Box(NamedTuple):
    x: float
    bottom: float
    width: float
    height: float


def stacked(boxes: Sequence[Box], margin: float = 0) -> list[Box]:
    """Lift each box clear of the boxes before it in the list."""
    placed: list[Box] = []
    for box in boxes:
        for other in sorted(placed, key=lambda each: -each.bottom):
            beside = abs(box.x - other.x) >= (box.width + other.width) / 2 + margin
            clear = other.bottom - other.height - GAP
            if not beside and clear < box.bottom < other.bottom + box.height + GAP:
                box = box._replace(bottom=clear)
        placed.append(box)
    return placed


class Tags:
    def __init__(self) -> None:
        self._lifts = [0.0] * len(TEAM)
        self.boxes: list[Box] = []
        """Where the tags were last drawn."""

    def draw(self, canvas: Canvas, frame: Frame, now: Moment, holder: Prospect | None) -> None:
        (player,) = frame.world.grid(Player)
        seats, heads = player.seat[0].tolist(), (on_screen(now.feet) - (HEIGHT + 2) * 1j).tolist()
        left, _, right, _ = canvas.bounds
        people = (player.occupant[0] >= PERSON) | [seat in frame.pads for seat in seats]
        from_ball = np.hypot(*(now.feet - now.ball_at)[:, :2].T)
        opacity = np.where(
            people | (player.calling[0] > 0), 1, np.interp(from_ball, FADE_RANGE, (0, 1))
        )
        if holder:
            opacity[holder.who] = 1
        names, bare, wanted = {}, {}, []
        for who in sorted(range(len(TEAM)), key=lambda who: seats[who] not in frame.pads):
            name, head = frame.names[seats[who]], heads[who]
            if not (name and opacity[who]) or now.soaring[who]:
                continue
            name = "Here!" if player.calling[0, who] else name
            names[who] = (
                f"< {name}" if head.real < left else f"{name} >" if head.real > right else name
            )
            width, height = min(canvas.measure(names[who], SIZE), LONGEST) + 6, NAME_HEIGHT
            if holder and holder.who == who:
                width, height = max(width, BADGE_WIDTH), height + BADGE_HEIGHT + GAP
            x = min(max(head.real, left + width / 2 + 1), right - width / 2 - 1)
            bare[who] = Box(x, head.imag, width, height)
            raised = now.feet[who, 2] > 0 or now.faking[who]
            wanted.append(bare[who]._replace(bottom=head.imag - RAISED_ARMS * raised))

        for who, goal in zip(bare, stacked(wanted, WARNING), strict=True):
            lift = bare[who].bottom - goal.bottom
            self._lifts[who] += (lift - self._lifts[who]) * min(frame.seconds * 18, 1)
        self.boxes = stacked(
            [box._replace(bottom=box.bottom - self._lifts[who]) for who, box in bare.items()]
        )
        for who, (x, bottom, width, height) in zip(bare, self.boxes, strict=True):
            y, color = bottom - NAME_HEIGHT / 2, TEAM_COLORS[TEAM[who]]
            fill: Color = theme.WHITE if seats[who] in frame.pads else color
            ink: Color = theme.INK
            if not people[who]:
                fill = fade(theme.INK, 0.6 * opacity[who])
                ink = fade(BOT_INKS[TEAM[who]], opacity[who])
            canvas.box(x, y, width, NAME_HEIGHT, fill, corner=4)
            canvas.text(names[who], x, y, SIZE, ink, fit=LONGEST)
            if holder and holder.who == who:
                y, (words, tint) = bottom - height + BADGE_HEIGHT / 2, holder.badge()
                canvas.box(x, y, BADGE_WIDTH, BADGE_HEIGHT, fade(theme.INK, 0.88), corner=4)
                canvas.text(words, x, y, 7.2, tint, fit=BADGE_WIDTH - 3)
