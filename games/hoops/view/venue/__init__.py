"""The *venue*: the arena with all who are in it, its effects and its sounds. It has no HUD."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from games.hoops.constants import COURT
from games.hoops.view.camera import (
    NO_MARGINS,
    STRONGEST_SHAKE,
    CourtCamera,
    Margins,
    on_screen,
)
from games.hoops.view.layout import Box
from games.hoops.view.moment import Moment
from games.hoops.view.teams import AMBER, FLAME, TURBO, Matchup
from games.hoops.view.venue import arena, crowd_sounds, signs, sounds
from games.hoops.view.venue.athletes import Athletes
from games.hoops.view.venue.ball import BallSprite
from games.hoops.view.venue.baskets import RIMS, Baskets
from games.hoops.view.venue.crowd import Crowd
from games.hoops.view.venue.effects import Effects
from games.hoops.view.venue.poses import HEIGHT, TEAMS, ball_in_hands, dunk_of
from render import Canvas, Cue, Speaker, theme
from systems.basketball.components import NOBODY, TEAM

__all__: list[str] = []

RIM_BOXES = [Box(rim.real, rim.imag + 12, 16, 17) for rim in RIMS.tolist()]


class Venue:
    def __init__(self, matchup: Matchup, zoom: float) -> None:
        self._matchup, self._colors = matchup, matchup.colors
        self.camera, self._athletes, self._ball = CourtCamera(zoom), Athletes(matchup), BallSprite()
        self._baskets, self._crowd = Baskets(matchup.colors), Crowd(matchup.colors)
        self._effects, self._bounces = Effects(), cycle(sounds.BOUNCES)
        self._heads = np.zeros(len(TEAM), complex)
        self._mine: Sequence[int] = ()
        self._dunk_name = "Dunk"
        self._time = 0.0
        self.band = (0.0, 0.0)
        """The least and the greatest y between the margins, as last drawn."""
        self.kept_clear: list[Box] = []
        """What no tag may cover, as last drawn: the rims, words, the holder, and local players."""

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
                effects.say("PERFECT", self._under(who), 10, theme.GOOD)
            case "early" | "late" if who in self._mine:
                effects.say(cue.name.upper(), self._under(who), 8, theme.WHITE)
            case "lunge":
                speaker.play(sounds.lunge)
            case "push":
                speaker.play(sounds.whoosh)
                self._athletes.gesture("push", who)
            case "stood firm":
                speaker.play(sounds.bump)
                effects.ring(self._heads[who] + 16j, 14, theme.WHITE)
                effects.say("STOOD FIRM", self._under(who), 8, theme.WHITE)
            case "floored":
                self._floor(who, "SHOVED!", speaker)
            case "spin":
                speaker.play(sounds.spin)
            case "slip":
                self._crowd.cheer(TEAM[who], 0.8)
                self._floor(who, "SLIPPED IT!", speaker)
            case "failed dunk":
                speaker.play(sounds.clank)
                speaker.play(crowd_sounds.groan, ambient=True)
                self._athletes.gesture("reel", who)
                self._crowd.cheer(1 - TEAM[who], 0.8)
                self._baskets.bend(1 - TEAM[who])
                effects.say("OFF THE RIM!", _beside_rim(1 - TEAM[who]), 15, theme.BAD)
                self.camera.shake(STRONGEST_SHAKE * 0.6)
            case "slam":
                self._athletes.gesture("hang", who)
            case "rim" | "board":
                speaker.play(sounds.rim if cue.name == "rim" else sounds.board, cue.amount / 5)
                self._baskets.clang(who)
                effects.burst(RIMS[who], int(cue.amount), 50, AMBER, 0.35)
            case "miss" | "airball":
                speaker.play(crowd_sounds.groan, ambient=True)
                effects.say(cue.name.upper(), _beside_rim(who), 11, theme.WHITE)
            case "steal":
                speaker.play(sounds.steal)
                speaker.play(crowd_sounds.gasp, 0.6, ambient=True)
                self._crowd.cheer(TEAM[who], 0.6)
                effects.burst(self._heads[who] + 18j, 16, 70, theme.WHITE, 0.45)
                effects.say("STEAL!", self._under(who), 14, self._colors[TEAM[who]])
            case "block":
                speaker.play(sounds.block)
                speaker.play(crowd_sounds.gasp, ambient=True)
                self._block(who)
            case "hot":
                speaker.play(sounds.ignite)
                effects.burst(self._heads[who] + 16j, 40, 90, FLAME)
                effects.say("ON FIRE!", mid_air + 60j, 24, FLAME)
            case "cool":
                speaker.play(sounds.fizzle)
                effects.burst(self._heads[who] + 10j, 24, 45, theme.MUTED)
                effects.say("COOLED OFF", self._under(who), 8, TURBO)
            case "swish":
                speaker.play(sounds.swish)
                self._baskets.swish(who)
            case "basket":
                speaker.play(crowd_sounds.cheer, cue.amount / 3, ambient=True)
                self._celebrate(TEAM[who], "THREE!" if cue.amount == 3 else "+2", int(cue.amount))
            case "dunk" | "alley-oop":
                speaker.play(sounds.slam)
                speaker.play(crowd_sounds.cheer, ambient=True)
                name = self._dunk_name if cue.name == "dunk" else cue.name
                self._celebrate(TEAM[who], f"{name.upper()}!", 3)
                self._baskets.bend(1 - TEAM[who])
                effects.ring(RIMS[1 - TEAM[who]], 60, AMBER)
                self.camera.shake(STRONGEST_SHAKE)
            case "win":
                speaker.play(sounds.buzzer)
                self._crowd.cheer(who, 4)
                for x in np.linspace(-200, 200, 6):
                    effects.burst(mid_air + x - 50j, 60, 130, self._colors[who], 2.2)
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

    def _under(self, who: int) -> complex:
        """Return the place for words about a player: on the floor, since tags go over heads."""
        return complex(self._heads[who] + (HEIGHT + 34) * 1j)

    def _floor(self, who: int, words: str, speaker: Speaker) -> None:
        """Mark a fall, at a player: the one who was shoved, or the one who slipped the shove."""
        speaker.play(sounds.fall)
        speaker.play(crowd_sounds.gasp, ambient=True)
        self._effects.ring(self._heads[who] + 16j, 26, AMBER)
        self._effects.burst(self._heads[who] + 16j, 14, 80, theme.WHITE, 0.4)
        self._effects.say(words, self._under(who), 14, AMBER)
        self.camera.shake(STRONGEST_SHAKE * 0.5)

    def _block(self, who: int) -> None:
        at = self._ball.at
        self._athletes.gesture("swat", who)
        self._athletes.gesture("reel", self._athletes.last_with_ball)
        self._crowd.cheer(TEAM[who], 1)
        self._effects.ring(at, 30, theme.WHITE)
        self._effects.burst(at, 24, 120, theme.WHITE, 0.4)
        self._effects.say("BLOCKED!", at + COURT.inward(at.real) * 70, 16, self._colors[TEAM[who]])
        self.camera.shake(STRONGEST_SHAKE * 0.6)

    def _celebrate(self, team: int, words: str, size: int) -> None:
        rim = RIMS[1 - team]
        self._crowd.cheer(team, 1.3)
        self._athletes.gesture("cheer", team == TEAMS)
        self._effects.burst(rim, 14 * size, 110, self._colors[team])
        self._effects.burst(rim, 10 * size, 90, AMBER)
        self._effects.say(words, _beside_rim(1 - team), 18, AMBER)

    def draw(
        self,
        canvas: Canvas,
        now: Moment,
        seconds: float,
        *,
        people: Sequence[int] = (),
        mine: Sequence[int] = (),
        targets: Sequence[int] = (),
        margins: Margins = NO_MARGINS,
    ) -> None:
        """Draw the venue, with `people` in view. Local players, `mine`, would pass to `targets`."""
        feet, camera = on_screen(now.feet), self.camera
        self._heads, self._mine = feet - HEIGHT * 1j * now.size, mine
        self._time += seconds
        ball_at = self._ball.place(now, ball_in_hands(now), seconds)
        camera.watch(canvas, now, ball_at, people, margins, seconds)
        scale = camera.scale_at(canvas, camera.closest)
        canvas.backdrop(arena.painter(self._matchup), camera.range(canvas), scale)
        self._crowd.draw(canvas, now.tension, seconds)
        signs.mark_floor(canvas, now, mine, targets)
        self._ball.draw_shadow(canvas)
        # Words go under the players and the hoops, so they hide neither.
        _, top, _, bottom = canvas.bounds
        self.band = top + (bottom - top) * margins.top, bottom - (bottom - top) * margins.bottom
        words = self._effects.draw_words(canvas, *self.band, seconds)
        bodies = (
            Box(feet[who].real, feet[who].imag, 22, HEIGHT * now.size[who])
            for who in {*mine, now.holder} - {NOBODY}
        )
        self.kept_clear = [*RIM_BOXES, *words, *bodies]
        if now.holder != NOBODY:
            self._dunk_name = dunk_of(now, now.holder).name
        with canvas.by_depth():
            self._baskets.draw(canvas, seconds)
            self._athletes.draw(canvas, now, ball_at, seconds)
            signs.mark_players(canvas, now, self._athletes.heads, self._time)
            self._ball.draw(canvas)
        self._effects.draw(canvas, seconds)


def _beside_rim(hoop: int) -> complex:
    return complex(RIMS[hoop] + COURT.inward(RIMS[hoop].real) * 95 - 4j)
