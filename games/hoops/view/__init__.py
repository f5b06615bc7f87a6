"""Hoops in a window: the `venue`, the `hud` over it, and the winning shot in `slow_motion`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ecs import PERSON, Array, World
from games.hoops.characters import CHARACTERS, NUMBERS, Pick
from games.hoops.controls import HoopsInput
from games.hoops.view.aiming import Aiming, player_at
from games.hoops.view.box_score import basket_mark, box_score, seats_by_team, summary
from games.hoops.view.camera import NO_MARGINS, WIDEST, Margins, screen_y
from games.hoops.view.cues import BASKETS, read_cues
from games.hoops.view.hud import shot
from games.hoops.view.hud.score import draw_score, panel_top
from games.hoops.view.hud.tags import Tags
from games.hoops.view.line_ups import choosing_panel
from games.hoops.view.moment import Moment, moment_of
from games.hoops.view.slow_motion import SlowMotion, Tape
from games.hoops.view.teams import USUAL, Matchup, matchup_against
from games.hoops.view.tension import LATE_SECONDS, is_match_point, seconds_to_shoot, tension
from games.hoops.view.venue import Venue, crowd_sounds, music
from games.progress import Progress, load_progress, save_progress
from render import (
    Action,
    Canvas,
    Cue,
    Frame,
    Highlight,
    Pad,
    Panel,
    Setup,
    Speaker,
    Summary,
    View,
    fade,
    theme,
)
from render.audio.sound import AnySound
from render.drawing.canvas import Bounds
from systems import Position
from systems.basketball.components import (
    ARCADE,
    LINE_UPS,
    MATE,
    OVER,
    PAUSE,
    TEAM,
    Ball,
    Player,
    Scoreboard,
    Terms,
)
from systems.basketball.events import Basket, Blocked

__all__: list[str] = []

ARCADE_ACTIONS = ("turbo", "fake")
ARCADE_HINTS = {"shoot": " (Turbo: shove)", "fake": " (Turbo: spin)"}
CAREER = ("points", "threes", "dunks", "rebounds", "steals", "blocks")
LOWEST = theme.PAGE[3] - 10
PANEL_HEIGHT, FACTORS_HEIGHT = 92, 42
"""The page's units that are kept for the score or a lesson, and for the factors of a shot."""


class Favourite(Progress):
    character: str = CHARACTERS[0].name
    """The character with whom the last match was finished."""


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
        Action(
            "turbo", "Turbo", ("LSHIFT",), ("leftshoulder",), shared=("LSHIFT", "M"), latches=True
        ),
        Action("fake", "Fake", ("E",), ("y",), shared=("E", "L")),
        Action("switch", "Switch team", ("T",), ("back",), shared=("T", "P")),
    )
    leap = 40
    draws_cursor = True
    keeps_score = True
    any_team_size = True
    """Whether the screen before a match offers one against one."""

    def __init__(self) -> None:
        self._aiming, self._tags, self._tape = Aiming(), Tags(USUAL), Tape()
        self._matchup, self._venue = USUAL, Venue(USUAL, zoom=1)
        self._arcade: bool | None = None
        self.highlights = {
            Basket: lambda basket: basket_mark(basket, self._matchup),
            Blocked: lambda _: Highlight("Block", theme.WHITE, minor=True),
        }
        self._margins = NO_MARGINS
        self._slow_motion: SlowMotion | None = None
        self._unconfirmed: Cue | None = None
        """A basket that the world has counted, but that a rollback may still take back."""

    def controls(self, world: World, seat: int, pad: Pad) -> HoopsInput:
        if self._slow_motion and self._slow_motion.playing and "jump" in pad.pressed:
            self._slow_motion = None
        return self._aiming.controls(world, seat, pad)

    @cached_property
    def _favourite(self) -> int:
        return NUMBERS.get(load_progress("hoops", Favourite).character, 0)

    def brings(self, seat: int) -> Pick | None:
        return Pick(character=self._favourite)

    def order_label(self, order: Pick) -> str:
        return CHARACTERS[int(order.character)].name

    def before_match(self, setup: Setup) -> Panel | None:
        return choosing_panel(setup, self._matchup, any_team_size=self.any_team_size)

    def on_result(self, world: World, seats: Sequence[int]) -> None:
        number = int(world.grid(Player)[0].character[0, player_at(world, seats[0])])
        if number != self._favourite:
            save_progress("hoops", Favourite(character=CHARACTERS[number].name))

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
            self._slow_motion = SlowMotion(self._tape, speaker, self._matchup)

    def soundtrack(self, world: World) -> AnySound:
        return music.match_point if is_match_point(world, self.score(world)) else music.groove

    def ambience(self, world: World) -> dict[AnySound, float]:
        left = seconds_to_shoot(world)
        urging = left is not None and (
            left < LATE_SECONDS or is_match_point(world, self.score(world))
        )
        level = tension(world)
        return {
            crowd_sounds.murmur: 1 - 0.5 * level,
            crowd_sounds.roar: level**1.5,
            crowd_sounds.clapping: urging,
        }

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
        (player,) = world.grid(Player)
        bots = [frame.names[seat] for seat in LINE_UPS[1] if player.occupant[0, seat] < PERSON]
        matchup, arcade = matchup_against(bots), bool(world.resource(Terms).style[0] == ARCADE)
        if (matchup, arcade) != (self._matchup, self._arcade):
            self._dress(matchup, arcade=arcade)
        replay = self._slow_motion
        if replay and (replay.ended or world.resource(Scoreboard).phase[0] != OVER):
            replay = self._slow_motion = None
        if replay and replay.playing:
            replay.draw(canvas, frame.seconds, self._margins, skippable=bool(frame.pads))
            return
        self._tape.record(now, frame.seconds)
        local = {seat: player_at(world, seat) for seat in frame.pads}
        targets = [MATE[who] for seat, who in local.items() if seat in self._aiming.locked]
        mine = [who for who in local.values() if now.playing[who]]
        people = {*mine, *np.flatnonzero((player.occupant[0] >= PERSON) & now.playing).tolist()}
        if frame.hud:  # Behind a menu the camera keeps its margins, and so its place.
            self._margins = _margins(canvas, frame)
        self._venue.draw(
            canvas,
            now,
            frame.seconds,
            people=[*people],
            mine=mine,
            targets=targets,
            margins=self._margins,
        )
        if frame.hud:
            self._draw_hud(canvas, frame, now, mine, people)

    def _dress(self, matchup: Matchup, *, arcade: bool) -> None:
        """Set the court and the colours for the teams, and the camera and hints for the style."""
        self._matchup, self._arcade = matchup, arcade
        self._venue, self._tags = Venue(matchup, zoom=1 if arcade else WIDEST), Tags(matchup)
        hints = ARCADE_HINTS if arcade else {}
        self.actions = [
            replace(action, label=action.label + hints.get(action.name, ""))
            for action in type(self).actions
            if arcade or action.name not in ARCADE_ACTIONS
        ]

    def _draw_hud(
        self, canvas: Canvas, frame: Frame, now: Moment, mine: Sequence[int], people: set[int]
    ) -> None:
        world, holder = frame.world, shot.prospect(frame)
        if self._arcade and holder and holder.odds:
            shot.draw_meter(canvas, now, holder.who, holder.odds)
        ceiling = self._venue.band[0] - 1
        self._tags.draw(canvas, frame, now, holder, people, self._venue.kept_clear, ceiling)
        canvas.show(*theme.PAGE)
        if self.keeps_score:
            draw_score(canvas, world, self.score(world), self._matchup)
        y = _shade_hints(canvas, frame) - FACTORS_HEIGHT / 2
        if holder and holder.odds:
            room = _room_at(y, frame.covered(canvas))
            shot.draw_factors(canvas, y, room, holder.odds, arcade=bool(self._arcade))
        elif len(mine) < len(frame.pads):
            words = "One on one: the bench takes a bot's place at the next dead ball."
            theme.panel(canvas, theme.MIDDLE, y, 620, 38, 0.85)
            canvas.text(words, theme.MIDDLE, y, 16, theme.WHITE, bold=False, fit=590)
        for pad in frame.pads.values():
            if pad.pointer:
                x, y = canvas.locate(*pad.pointer)
                canvas.disc(x, y, 11.5, fade(theme.INK, 0.7), stroke=5)
                canvas.disc(x, y, 10, theme.WHITE, stroke=2)
                canvas.disc(x, y, 2, theme.WHITE)

    def summary(self, world: World, names: Sequence[str]) -> Summary:
        return summary(world, names, self._matchup)

    def sides(self, world: World) -> list[list[int]]:
        return seats_by_team(world)

    def figures(self, world: World, seat: int) -> dict[str, int]:
        line = box_score(world, player_at(world, seat))
        return {name: line[name] for name in CAREER}

    def seat_label(self, seat: int) -> str:
        return f"{self._matchup.names[TEAM[seat]]} {seat % 2 + 1}"

    def rematch_seat(self, world: World, seat: int) -> int:
        return player_at(world, seat)


def _margins(canvas: Canvas, frame: Frame) -> Margins:
    """Return the room that the HUD and the engine's labels take."""
    (page, scale), (width, height) = Bounds(*theme.PAGE).widened_to(canvas.pixels), canvas.pixels
    score, floor = ((y - page.top) * scale for y in (panel_top(page) + PANEL_HEIGHT, LOWEST))
    top = max([score, *(each.bottom for each in frame.labels if each.bottom < height / 2)])
    hints = min([floor, *(each.top for each in frame.labels if each.left < width / 2 < each.right)])
    return Margins(top / height, 1 - (hints - FACTORS_HEIGHT * scale) / height)


def _room_at(y: float, labels: Sequence[Bounds]) -> float:
    """Return the width that is free about the page's middle, between any on-screen controls."""
    sides = [x for each in labels if each.top < y < each.bottom for x in (each.left, each.right)]
    return 2 * min(abs(x - theme.MIDDLE) for x in (0, *sides))


def _shade_hints(canvas: Canvas, frame: Frame) -> float:
    """Darken the band of floor under the engine's hints, and return the band's top."""
    left, _, right, bottom = canvas.bounds
    tops = [each.top for each in frame.covered(canvas) if each.left < theme.MIDDLE < each.right]
    if tops:
        canvas.box(
            theme.MIDDLE, bottom, right - left, 2 * (bottom - min(tops)), fade(theme.INK, 0.8)
        )
    return min([LOWEST, *tops])
