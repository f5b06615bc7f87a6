"""The names over the players' heads. They make way for each other, the rims and the holder."""

from collections.abc import Container, Sequence

import numpy as np

from games.hoops.characters import CHARACTERS
from games.hoops.view.camera import on_screen
from games.hoops.view.hud.shot import Prospect
from games.hoops.view.layout import GAP, Box, stacked
from games.hoops.view.moment import Moment
from games.hoops.view.teams import Matchup, ink_on
from games.hoops.view.venue.poses import HEIGHT
from render import Canvas, Color, Frame, fade, mix, theme
from systems.basketball.components import TEAM, Player

SIZE, LONGEST, NAME_HEIGHT = 5, 50, 7.5
BADGE_SIZE, BADGE_WIDTH, BADGE_HEIGHT = 7.2, 25, 10.5
WARNING = 7
"""The gap at which tags begin to make way for each other, so that they glide and seldom jump."""
RAISED_ARMS = 9
BOT_LIFT = 14
"""A bot's tag that has to rise this far is left out, since it would seem to be nobody's."""
FADE_RANGE = (40, 70)
"""The distances from the ball over which a bot's tag fades, so as not to hide the play."""


class Tags:
    def __init__(self, matchup: Matchup) -> None:
        self._colors = matchup.colors
        self._bot_inks = np.asarray(mix(matchup.colors, theme.WHITE, 0.6)).tolist()
        self._lifts = [0.0] * len(TEAM)
        self.boxes: dict[int, Box] = {}
        """Where each player's tag was last drawn."""

    def draw(
        self,
        canvas: Canvas,
        frame: Frame,
        now: Moment,
        holder: Prospect | None,
        people: Container[int],
        obstacles: Sequence[Box],
        ceiling: float,
    ) -> None:
        """Draw the tags clear of the obstacles, leaving out any with no room under `ceiling`."""
        (player,) = frame.world.grid(Player)
        seats, heads = player.seat[0].tolist(), on_screen(now.feet) - (HEIGHT * now.size + 3) * 1j
        left, _, right, _ = canvas.bounds
        badged = holder.who if holder else None
        opacity = np.interp(np.hypot(*(now.feet - now.ball_at)[:, :2].T), FADE_RANGE, (0, 1))
        words, tint = holder.badge() if holder else ("", theme.WHITE)
        badge_width = max(canvas.measure(words, BADGE_SIZE) + 4, BADGE_WIDTH)
        names, widths, bare, wanted = {}, {}, {}, []
        for who in sorted(
            range(len(TEAM)), key=lambda w: (w != badged, seats[w] not in frame.pads)
        ):
            name, head = frame.names[seats[who]], complex(heads[who])
            if who in people or who == badged or player.calling[0, who]:
                opacity[who] = 1
            if not (name and opacity[who] and now.playing[who]):
                continue
            if now.soaring[who] and who != badged:
                continue
            if who not in people and name.startswith("Bot "):
                name = CHARACTERS[now.characters[who]].name
            name = "Here!" if player.calling[0, who] else name
            names[who] = (
                f"< {name}" if head.real < left else f"{name} >" if head.real > right else name
            )
            widths[who] = min(canvas.measure(names[who], SIZE), LONGEST) + 6
            width, height = widths[who], NAME_HEIGHT
            if who == badged:
                width, height = max(width, badge_width), height + BADGE_HEIGHT + GAP
            x = min(max(head.real, left + width / 2 + 1), right - width / 2 - 1)
            bare[who] = Box(x, head.imag, width, height)
            raised = now.feet[who, 2] > 0 or now.faking[who]
            wanted.append(bare[who]._replace(bottom=head.imag - RAISED_ARMS * raised))

        for who, goal in zip(bare, stacked(wanted, obstacles, WARNING), strict=True):
            lift = bare[who].bottom - goal.bottom
            self._lifts[who] += (lift - self._lifts[who]) * min(frame.seconds * 18, 1)
        lifted = [box._replace(bottom=box.bottom - self._lifts[who]) for who, box in bare.items()]
        placed = zip(bare, stacked(lifted, obstacles), strict=True)
        self.boxes = {
            who: box
            for who, box in placed
            if box.top >= ceiling
            and (who in people or who == badged or bare[who].bottom - box.bottom < BOT_LIFT)
        }
        for who, box in self.boxes.items():
            y = box.bottom - NAME_HEIGHT / 2
            fill: Color = theme.WHITE if seats[who] in frame.pads else self._colors[TEAM[who]]
            ink = ink_on(fill)
            if who not in people:
                fill = fade(theme.INK, 0.6 * opacity[who])
                ink = fade(self._bot_inks[TEAM[who]], opacity[who])
            canvas.box(box.x, y, widths[who], NAME_HEIGHT, fill, corner=4)
            canvas.text(names[who], box.x, y, SIZE, ink, fit=LONGEST)
            if who == badged:
                y = box.top + BADGE_HEIGHT / 2
                canvas.box(box.x, y, badge_width, BADGE_HEIGHT, fade(theme.INK, 0.88), corner=4)
                canvas.text(words, box.x, y, BADGE_SIZE, tint)
