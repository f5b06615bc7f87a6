"""The replay of the winning shot. It is played from what was drawn, so it works online too."""

from collections import deque

import numpy as np

from games.hoops.view.camera import Margins
from games.hoops.view.moment import Moment
from games.hoops.view.teams import AMBER, Matchup
from games.hoops.view.venue import Venue
from render import Canvas, Cue, Speaker, theme

KEPT_SECONDS, KEPT_CUES = 5.0, 100
RUN_UP = {"shot": 0.55, "slam": 1.1}
"""Seconds before the ball leaves the hand at which the slow motion starts, by kind of shot."""
FOLLOW_THROUGH = 0.3
LONGEST_CLIP, LONGEST_REPLAY, SLOWEST = 3.0, 4.5, 0.4
WAIT = 1.1
"""Seconds for which the win is celebrated before the slow motion starts."""
ZOOM = 1.35
BAR = 62


class Tape:
    """The last few seconds that were drawn, and their cues."""

    def __init__(self) -> None:
        self.time = 0.0
        self.moments: deque[tuple[float, Moment]] = deque()
        self.cues: deque[tuple[float, Cue]] = deque(maxlen=KEPT_CUES)

    def record(self, now: Moment, seconds: float) -> None:
        if seconds:
            self.time += seconds
            self.moments.append((self.time, now))
            while self.moments[0][0] < self.time - KEPT_SECONDS:
                self.moments.popleft()

    def note(self, cue: Cue) -> None:
        self.cues.append((self.time, cue))

    def at(self, time: float) -> Moment:
        times = [each for each, _ in self.moments]
        place, share = divmod(np.interp(time, times, range(len(times))), 1)
        before, after = (self.moments[min(int(place) + n, len(times) - 1)][1] for n in (0, 1))
        return before._replace(
            feet=before.feet + (after.feet - before.feet) * share,
            ball_at=before.ball_at + (after.ball_at - before.ball_at) * share,
        )


class SlowMotion:
    """Made at the win, it waits, plays the tape from just before the last shot, and ends."""

    def __init__(self, tape: Tape, speaker: Speaker, matchup: Matchup) -> None:
        self._tape, self._speaker, self._venue = tape, speaker, Venue(matchup, ZOOM)
        starts = [time - RUN_UP[cue.name] for time, cue in tape.cues if cue.name in RUN_UP]
        self._end = tape.time + FOLLOW_THROUGH
        self._time = max([*starts[-1:], self._end - LONGEST_CLIP])
        self._speed = max(SLOWEST, (self._end - self._time) / LONGEST_REPLAY)
        self._begins = tape.time + WAIT

    @property
    def playing(self) -> bool:
        return self._tape.time > self._begins

    @property
    def ended(self) -> bool:
        return self._time >= self._end

    def draw(self, canvas: Canvas, seconds: float, margins: Margins, *, skippable: bool) -> None:
        before, self._time = self._time, self._time + seconds * self._speed
        for time, cue in self._tape.cues:
            if before <= time < self._time and cue.name != "win":
                self._venue.react(cue, self._speaker)
        self._venue.draw(canvas, self._tape.at(self._time), self._time - before, margins=margins)
        canvas.show(*theme.PAGE)
        left, top, right, bottom = canvas.bounds
        canvas.box(theme.MIDDLE, np.array([top, bottom]), right - left + 4, 2 * BAR, theme.INK)
        canvas.text("THE WINNING SHOT", theme.MIDDLE, top + BAR / 2 - 8 * skippable, 26, AMBER)
        if skippable:
            canvas.text("Jump to skip", theme.MIDDLE, top + BAR - 13, 14, theme.MUTED, bold=False)
