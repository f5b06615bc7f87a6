"""Hoops in a window."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from ecs import Array, World
from games.hoops.constants import COURT
from games.hoops.controls import HoopsInput
from games.hoops.view import arena, hud, sounds
from games.hoops.view.aiming import Aiming, player_at
from games.hoops.view.athletes import HEIGHT, TEAMS, Athletes
from games.hoops.view.ball import BallSprite
from games.hoops.view.baskets import HOOPS_X, Baskets
from games.hoops.view.camera import SHOWN, TEAM_COLORS, TEAM_NAMES, TILT, screen_y
from games.hoops.view.crowd import Crowd
from games.hoops.view.cues import read_cues
from games.hoops.view.effects import Effects
from render import Action, Canvas, Cue, Frame, Pad, Speaker, Summary, View, fade, rgb, theme
from systems import Position
from systems.basketball.components import MATE, TEAM, Ball, Player, Scoreboard, Tally, counts

__all__: list[str] = []

RIMS = HOOPS_X + 1j * screen_y(0.0, COURT.hoop_height)
MID_AIR = complex(COURT.centre, -50)


class HoopsView(View):
    title = "Hoops"
    tagline = "Two on two. First to 11."
    actions = (
        Action("shoot", "Shoot or steal", ("MOUSE_LEFT",), ("x", "righttrigger")),
        Action("throw", "Pass or call", ("MOUSE_RIGHT",), ("b", "lefttrigger")),
        Action("jump", "Jump", ("SPACE",), ("a", "rightshoulder")),
        Action("turbo", "Turbo", ("LSHIFT",), ("leftshoulder",)),
        Action("fake", "Fake", ("E",), ("y",)),
        Action("switch", "Switch team", ("T",), ("back",)),
    )
    leap = 40
    draws_cursor = True

    def __init__(self) -> None:
        self._aiming, self._athletes, self._ball = Aiming(), Athletes(), BallSprite()
        self._baskets, self._crowd, self._effects = Baskets(), Crowd(), Effects()
        self._bounces = cycle(sounds.BOUNCES)
        self._heads = np.zeros(len(TEAM), complex)
        self._corner, self._pixel = 0j, 1.0

    def controls(self, world: World, seat: int, pad: Pad) -> HoopsInput:
        return self._aiming.controls(world, seat, pad, self._cursor(pad))

    def _cursor(self, pad: Pad) -> complex | None:
        return None if pad.pointer is None else self._corner + complex(*pad.pointer) * self._pixel

    def pose(self, world: World) -> Array:
        _, feet = world.grid(Player, Position)
        _, ball = world.per_match(Ball, Position)
        return np.concatenate([feet.xyz[0], ball.xyz])

    def project(self, canvas: Canvas, xyz: Array) -> tuple[Array, Array]:
        canvas.show(*SHOWN)
        return xyz[..., 0], screen_y(xyz[..., 1], xyz[..., 2])

    def cues(self, world: World) -> list[Cue]:
        return read_cues(world)

    def react(self, cue: Cue, speaker: Speaker) -> None:
        effects, who = self._effects, cue.who
        match cue.name:
            case "bounce":
                speaker.play(next(self._bounces), 0.25 + cue.amount / 6)
            case "jump":
                speaker.play(sounds.squeak)
            case "catch":
                speaker.play(sounds.catch)
            case "shot" | "pass" | "swipe":
                speaker.play(sounds.whoosh)
                self._athletes.gesture(cue.name, who)
            case "rim" | "board":
                speaker.play(sounds.rim if cue.name == "rim" else sounds.board, cue.amount / 5)
                self._baskets.clang(who)
                effects.burst(RIMS[who], int(cue.amount), 50, hud.AMBER, 0.35)
            case "miss" | "airball":
                speaker.play(sounds.groan)
                effects.say(cue.name.upper(), RIMS[who] - 30j, 11, theme.MUTED)
            case "steal":
                speaker.play(sounds.steal)
                self._crowd.cheer(TEAM[who], 0.6)
                effects.burst(self._heads[who] + 18j, 16, 70, theme.WHITE, 0.45)
                effects.say("STEAL!", self._heads[who] - 22j, 14, TEAM_COLORS[TEAM[who]])
            case "swish":
                speaker.play(sounds.swish)
                self._baskets.swish(who)
            case "basket":
                speaker.play(sounds.cheer, cue.amount / 3)
                self._celebrate(TEAM[who], int(cue.amount))
            case "win":
                speaker.play(sounds.buzzer)
                self._crowd.cheer(who, 4)
                for x in np.linspace(-200, 200, 6):
                    effects.burst(MID_AIR + x - 70j, 60, 130, TEAM_COLORS[who], 2.2)
            case "clock":
                speaker.play(sounds.buzzer)
                effects.say("SHOT CLOCK", MID_AIR, 22, theme.BAD)
            case "out":
                speaker.play(sounds.whistle)
                effects.say("OUT OF BOUNDS", MID_AIR, 16, theme.WHITE)

    def _celebrate(self, team: int, points: int) -> None:
        rim = RIMS[1 - team]
        self._crowd.cheer(team, 1.3)
        self._athletes.gesture("cheer", team == TEAMS)
        self._effects.burst(rim, 14 * points, 110, TEAM_COLORS[team])
        self._effects.burst(rim, 10 * points, 90, hud.AMBER)
        self._effects.say("THREE!" if points == 3 else "+2", rim - 34j, 22, hud.AMBER)

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        world, seconds, feet = frame.world, frame.seconds, frame.pose[:-1]
        self._heads = feet[:, 0] + 1j * (screen_y(feet[:, 1], feet[:, 2]) - HEIGHT)
        canvas.show(*SHOWN)
        self._corner, self._pixel = complex(*canvas.locate(0, 0)), 1 / canvas.scale
        canvas.backdrop(arena.paint)
        self._crowd.draw(canvas, seconds)
        ball_at = self._ball.place(world, frame.pose[-1], seconds)
        self._mark_floor(canvas, frame, feet)
        self._ball.draw_shadow(canvas)
        with canvas.by_depth():
            self._baskets.draw(canvas, seconds)
            self._athletes.draw(canvas, world, feet, ball_at, seconds)
            self._ball.draw(canvas)
        self._effects.draw(canvas, seconds)
        if not frame.hud:
            return
        shot = hud.shown_odds(frame)
        hud.draw_tags(canvas, frame, feet, shot)
        canvas.show(*theme.PAGE)
        hud.draw_score(canvas, world, world.resource(Scoreboard).score[0])
        if shot:
            hud.draw_factors(canvas, shot[1])
        for pad in frame.pads.values():
            if pad.pointer:
                x, y = canvas.locate(*pad.pointer)
                canvas.disc(x, y, 11.5, fade(theme.INK, 0.7), stroke=5)
                canvas.disc(x, y, 10, theme.WHITE, stroke=2)
                canvas.disc(x, y, 2, theme.WHITE)

    def _mark_floor(self, canvas: Canvas, frame: Frame, feet: Array) -> None:
        """Draw shadows, a ring under each player here, and one under the target of their pass."""
        x, y, z = feet.T
        y = y * TILT
        shade = fade(rgb("#1a0e04"), 0.42 - z / 160)
        canvas.disc(x, y, 7.5 - z / 16, shade, squash=0.42, blur=2)
        canvas.disc(HOOPS_X, 0, COURT.rim_radius, rgb("#000000", 0.25), squash=TILT, blur=2)
        for seat in frame.pads:
            who = player_at(frame.world, seat)
            canvas.disc(x[who], y[who], 11, theme.WHITE, squash=0.5, stroke=1.6)
            if seat in self._aiming.locked:
                canvas.disc(x[MATE[who]], y[MATE[who]], 12, theme.GOOD, squash=0.5, stroke=2.2)

    def summary(self, world: World, names: Sequence[str]) -> Summary:
        board = world.resource(Scoreboard)
        player, tally = world.grid(Player, Tally)
        score = board.score[0]
        rows = []
        for who, seat in enumerate(player.seat[0]):
            points, shots, made, *rest = (
                np.array(counts(tally))[:, 0, who] - player.inherited[0, who]
            )
            cells = [names[seat], str(points), f"{made}/{shots}", *map(str, rest)]
            rows.append((TEAM_COLORS[TEAM[who]], cells))
        columns = (
            "",
            "POINTS",
            "SHOTS",
            "THREES",
            "DUNKS",
            "REBOUNDS",
            "STEALS",
            "BLOCKS",
            "PASSES",
        )
        headline = f"{TEAM_NAMES[score.argmax()]} win {score.max()}-{score.min()}"
        return Summary(headline, columns, rows)

    def seat_label(self, seat: int) -> str:
        return f"{TEAM_NAMES[TEAM[seat]]} {seat % 2 + 1}"

    def rematch_seat(self, world: World, seat: int) -> int:
        return player_at(world, seat)
