"""Watching a replay: pause, speed, and seeking in both directions."""

from ecs import Game
from games.app import labels
from games.app.presenter import MatchPresenter
from games.app.replays.highlights import Highlights
from games.duration import format_duration
from net.replay import Replay, ReplayError
from net.replay.reader import Playback
from render import Canvas, fade, theme
from render.drawing.interpolation import LONGEST_FRAME, PoseInterpolator, TickClock
from render.input.layout import key_label
from render.menus.keys import ACCEPT, CANCEL
from render.window import Screen, Window

SPEEDS = (0.25, 0.5, 1, 2, 4, 8)
SKIP_SECONDS = 5
MOST_TICKS_SHOWN = 4
"""Of the ticks in one frame, only the last few are loaded, for their poses and cues."""
BAR_LEFT, BAR_WIDTH = 190, 900
LEAPS = {"PAGEUP": -1, "PAGEDOWN": 1}
PROMPTS = [("Space", "Pause"), ("Left Right", "Seek"), ("Up Down", "Speed")]


def names_in(playback: Playback) -> list[str]:
    return [name or f"Bot {seat + 1}" for seat, name in enumerate(playback.names)]


class PlaybackScreen(Screen):
    opaque = True

    def __init__(self, window: Window, game: Game, replay: Replay, playback: Playback) -> None:
        super().__init__(window)
        self._replay, self.playback = replay, playback
        self.presenter = MatchPresenter(window, game, playback.world, {})
        self.presenter.more_labels = (labels.seek_bar,)
        self.paused, self.speed, self.problem = False, 1.0, ""
        self._clock = TickClock(replay.tick_rate)
        self._seconds = 0.0
        self._scrubbing = self._stepped = False
        self.highlights = Highlights(replay, self.presenter.view)

    def update(self, seconds: float) -> None:
        playback, view = self.playback, self.presenter.view
        self._scrubbing &= "MOUSE_LEFT" in self.window.devices.keyboard.down
        ended = playback.tick == self._replay.ticks and not view.holds_result()
        running = not (self.paused or self._scrubbing or ended)
        self._seconds = min(seconds * self.speed, LONGEST_FRAME) * running
        last = min(playback.tick + self._clock.advance(self._seconds), self._replay.ticks)
        if self._stepped:
            self._seconds, self._stepped = 1 / self._replay.tick_rate, False
        for tick in range(max(playback.tick, last - MOST_TICKS_SHOWN) + 1, last + 1):
            if not self._load(tick):
                return
            self.presenter.poses.push(view.pose(playback.world))
            for cue in view.cues(playback.world):
                view.react(cue, self.window.speaker)

    def _load(self, tick: int) -> bool:
        try:
            self.playback.seek(tick)
        except ReplayError as error:
            self.problem, self.paused = str(error), True
        return not self.problem

    def seek(self, tick: int) -> None:
        before = self.playback.tick
        if not self._load(tick) or self.playback.tick == before:
            return
        self._stepped = abs(self.playback.tick - before) == 1
        if not self._stepped:
            self.presenter.cut_to(self.playback.world)
        else:
            view = self.presenter.view
            self.presenter.poses = PoseInterpolator(view.pose(self.playback.world), view.leap)

    def on_key(self, name: str) -> None:
        tick, skip = self.playback.tick, SKIP_SECONDS * self._replay.tick_rate
        goals = {"LEFT": tick - skip, "RIGHT": tick + skip, "HOME": 1, "END": self._replay.ticks}
        self.presenter.on_key(name)
        if name in CANCEL:
            self.window.pop()
        elif self.problem:
            return
        elif name in ACCEPT and tick == self._replay.ticks:
            self.paused = False
            self.seek(1)
        elif name in ACCEPT:
            self.paused = not self.paused
        elif name in goals:
            self.seek(goals[name])
        elif name in LEAPS:
            self.seek(self.highlights.run_up(tick, LEAPS[name]))
        elif name in ("COMMA", "PERIOD"):
            self.paused = True
            self.seek(tick + (1 if name == "PERIOD" else -1))
        elif name in ("UP", "DOWN"):
            place = SPEEDS.index(self.speed) + (1 if name == "UP" else -1)
            self.speed = SPEEDS[min(max(place, 0), len(SPEEDS) - 1)]
        elif name == "MOUSE_LEFT":
            self._scrubbing = abs(self._pointer()[1] - self._bar_y(self.window.canvas)) < 20
            self.on_pointer()

    def on_pointer(self) -> None:
        if self._scrubbing:
            self.seek(round((self._pointer()[0] - BAR_LEFT) / BAR_WIDTH * self._replay.ticks))

    def _pointer(self) -> tuple[float, float]:
        self.window.canvas.show(*theme.PAGE)
        return self.window.canvas.locate(*(self.window.devices.keyboard.pointer or (0, 0)))

    def _bar_y(self, canvas: Canvas) -> float:
        return canvas.bounds.bottom - 43

    def draw(self, canvas: Canvas) -> None:
        playback, replay = self.playback, self._replay
        if self.problem:
            canvas.show(*theme.PAGE)
            theme.paragraph(canvas, self.problem, 340, theme.BAD)
            return
        names = names_in(playback)
        fraction = self._clock.fraction if playback.tick < replay.ticks else 1
        step = (f"{key_label('COMMA')} {key_label('PERIOD')}", "Step")
        prompts = [*PROMPTS, step, *[("PgUp PgDn", "Highlights")] * bool(self.highlights.marks)]
        self.presenter.draw(
            canvas, playback.world, fraction, self._seconds, names, more_prompts=prompts
        )
        self.highlights.read_on()  # A view may learn its colours by drawing.
        y, done = self._bar_y(canvas), BAR_WIDTH * playback.tick / replay.ticks
        canvas.box(BAR_LEFT + BAR_WIDTH / 2, y, BAR_WIDTH, 6, fade(theme.WHITE, 0.3), corner=3)
        canvas.box(BAR_LEFT + done / 2, y, done, 6, theme.ACCENT, corner=3)
        self.highlights.draw(canvas, BAR_LEFT, y, BAR_WIDTH / replay.ticks)
        canvas.disc(BAR_LEFT + done, y, 7, theme.WHITE)
        times = " / ".join(
            format_duration(t / replay.tick_rate) for t in (playback.tick, replay.ticks)
        )
        canvas.text(times, BAR_LEFT - 18, y, 16, theme.WHITE, align="right")
        state = "Paused" if self.paused else f"{self.speed:g}x"
        x = BAR_LEFT + BAR_WIDTH + 18.0
        x += canvas.text(state, x, y, 16, theme.WHITE, align="left") + 10
        label = self.highlights.label_at(playback.tick)
        canvas.text(label, x, y, 16, theme.ACCENT, align="left", fit=theme.PAGE[2] - 8 - x)
