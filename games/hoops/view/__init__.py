"""Hoops in a window: the `venue`, the `hud` over it, and the winning shot in `slow_motion`."""

from collections.abc import Sequence

import numpy as np

from ecs import Array, World
from games.hoops.controls import HoopsInput
from games.hoops.view.aiming import Aiming, player_at
from games.hoops.view.camera import screen_y
from games.hoops.view.cues import BASKETS, read_cues
from games.hoops.view.hud import shot
from games.hoops.view.hud.score import draw_score
from games.hoops.view.hud.tags import Tags
from games.hoops.view.moment import Moment, moment_of
from games.hoops.view.slow_motion import SlowMotion, Tape
from games.hoops.view.teams import TEAM_COLORS, TEAM_NAMES
from games.hoops.view.venue import Venue
from render import Action, Canvas, Cue, Frame, Pad, Speaker, Summary, View, fade, theme
from systems import Position
from systems.basketball.components import (
    ARCADE,
    COUNTED,
    MATE,
    OVER,
    PAUSE,
    TEAM,
    Ball,
    Player,
    Scoreboard,
    Tally,
    Terms,
    counts,
)

__all__: list[str] = []

ARCADE_ONLY = ("turbo", "fake", "dunks", "blocks")
"""The actions, and the columns of the box score, that Classic has no use for."""


class HoopsView(View):
    title = "Hoops"
    tagline = "Two on two. First to 11."
    actions: Sequence[Action] = (
        Action(
            "shoot",
            "Shoot or steal",
            ("MOUSE_LEFT",),
            ("x", "righttrigger"),
            shared=("F", "PERIOD"),
        ),
        Action(
            "throw", "Pass or call", ("MOUSE_RIGHT",), ("b", "lefttrigger"), shared=("G", "SLASH")
        ),
        Action("jump", "Jump", ("SPACE",), ("a", "rightshoulder"), shared=("SPACE", "COMMA")),
        Action("turbo", "Turbo", ("LSHIFT",), ("leftshoulder",), shared=("LSHIFT", "M")),
        Action("fake", "Fake", ("E",), ("y",), shared=("E", "L")),
        Action("switch", "Switch team", ("T",), ("back",), shared=("T", "P")),
    )
    leap = 40
    draws_cursor = True

    def __init__(self) -> None:
        self.team_names: Sequence[str] = TEAM_NAMES
        self.keeps_score = True
        self._aiming, self._tags, self._tape = Aiming(), Tags(), Tape()
        self._venue, self._arcade = Venue(zoom=1), True
        self._slow_motion: SlowMotion | None = None
        self._unconfirmed: Cue | None = None
        """A basket that the world has counted, but that a rollback may still take back."""

    def controls(self, world: World, seat: int, pad: Pad) -> HoopsInput:
        if self._slow_motion and self._slow_motion.playing and "jump" in pad.pressed:
            self._slow_motion = None
        return self._aiming.controls(world, seat, pad)

    def pose(self, world: World) -> Array:
        _, feet = world.grid(Player, Position)
        _, ball = world.per_match(Ball, Position)
        return np.concatenate([feet.xyz[0], ball.xyz])

    def project(self, canvas: Canvas, xyz: Array) -> tuple[Array, Array]:
        x, y = super().project(canvas, xyz)
        return x, screen_y(y, xyz[..., 2])

    def cues(self, world: World) -> list[Cue]:
        cues = read_cues(world)
        if world.resource(Scoreboard).phase[0] not in (PAUSE, OVER):
            self._unconfirmed = None
        self._unconfirmed = next((cue for cue in cues if cue.name in BASKETS), self._unconfirmed)
        return cues

    def react(self, cue: Cue, speaker: Speaker) -> None:
        self._venue.react(cue, speaker)
        self._tape.note(cue)
        if cue.name in BASKETS:
            self._unconfirmed = None
        elif cue.name == "win":
            self._slow_motion = SlowMotion(self._tape, speaker)

    def holds_result(self) -> bool:
        return self._slow_motion is not None

    def score(self, world: World) -> Array:
        """Return the score to show, which has no basket that could yet be taken back."""
        board = world.resource(Scoreboard)
        score: Array = board.score[0].astype(int)
        if self._unconfirmed and board.phase[0] in (PAUSE, OVER):
            score[TEAM[self._unconfirmed.who]] -= int(self._unconfirmed.amount)
        return score

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        world, now = frame.world, moment_of(frame.world, frame.pose)
        if self._arcade != (world.resource(Terms).style[0] == ARCADE):
            self._change_style()
        replay = self._slow_motion
        if replay and (replay.ended or world.resource(Scoreboard).phase[0] != OVER):
            replay = self._slow_motion = None
        if replay and replay.playing:
            replay.draw(canvas, frame.seconds, skippable=bool(frame.pads))
            return
        self._tape.record(now, frame.seconds)
        mine = {seat: player_at(world, seat) for seat in frame.pads}
        targets = [MATE[who] for seat, who in mine.items() if seat in self._aiming.locked]
        self._venue.draw(canvas, now, frame.seconds, [*mine.values()], targets)
        if frame.hud:
            self._draw_hud(canvas, frame, now, [*mine.values()])

    def _change_style(self) -> None:
        self._arcade = not self._arcade
        self._venue = Venue(zoom=int(self._arcade))
        self.actions = [a for a in HoopsView.actions if self._arcade or a.name not in ARCADE_ONLY]

    def _draw_hud(self, canvas: Canvas, frame: Frame, now: Moment, mine: Sequence[int]) -> None:
        world, holder = frame.world, shot.prospect(frame)
        if self._arcade:
            for who in mine:
                shot.draw_turbo(canvas, now, who, world.grid(Player)[0].turbo[0, who])
            if holder and holder.odds:
                shot.draw_meter(canvas, now, holder.who, holder.odds)
        self._tags.draw(canvas, frame, now, holder)
        canvas.show(*theme.PAGE)
        if self.keeps_score:
            draw_score(canvas, world, self.score(world), self.team_names)
        y = _shade_hints(canvas, frame)
        if holder and holder.odds:
            shot.draw_factors(canvas, y - 21, holder.odds, arcade=self._arcade)
        for pad in frame.pads.values():
            if pad.pointer:
                x, y = canvas.locate(*pad.pointer)
                canvas.disc(x, y, 11.5, fade(theme.INK, 0.7), stroke=5)
                canvas.disc(x, y, 10, theme.WHITE, stroke=2)
                canvas.disc(x, y, 2, theme.WHITE)

    def summary(self, world: World, names: Sequence[str]) -> Summary:
        terms, board = world.per_match(Terms, Scoreboard)
        left_out = ("made", *(() if terms.style[0] == ARCADE else ARCADE_ONLY))
        columns = [name for name in COUNTED if name not in left_out]
        rows = []
        for who, seat in enumerate(world.grid(Player)[0].seat[0]):
            line = box_score(world, who)
            cells = {**line, "shots": f"{line['made']}/{line['shots']}"}
            rows.append((TEAM_COLORS[TEAM[who]], [names[seat], *(str(cells[c]) for c in columns)]))
        score = board.score[0]
        headline = f"{self.team_names[int(score.argmax())]} win {score.max()}-{score.min()}"
        return Summary(headline, ["", *map(str.upper, columns)], rows)

    def seat_label(self, seat: int) -> str:
        return f"{TEAM_NAMES[TEAM[seat]]} {seat % 2 + 1}"

    def rematch_seat(self, world: World, seat: int) -> int:
        return player_at(world, seat)


def _shade_hints(canvas: Canvas, frame: Frame) -> float:
    """Darken the band of floor under the engine's hints, and return the band's top."""
    left, _, right, bottom = canvas.bounds
    tops = [each.top for each in frame.covered(canvas) if each.left < theme.MIDDLE < each.right]
    if tops:
        canvas.box(
            theme.MIDDLE, bottom, right - left, 2 * (bottom - min(tops)), fade(theme.INK, 0.8)
        )
    return min([theme.PAGE[3] - 10, *tops])


def box_score(world: World, who: int) -> dict[str, int]:
    """Return what a player has done since their present occupant took them over."""
    player, tally = world.grid(Player, Tally)
    own = np.array(counts(tally))[:, 0, who] - player.inherited[0, who]
    return dict(zip(COUNTED, own.tolist(), strict=True))
