"""The marks on a replay's bar. They are found in the recorded events, while the replay plays."""

from bisect import bisect_left, bisect_right
from itertools import islice

import numpy as np

from net.replay import Replay, ReplayError
from render import Canvas, Highlight, View

BLOCKS_A_FRAME = 4
MOST_MARKS = 1000
RUN_UP_SECONDS = 2
"""How long before a highlight a jump to it lands."""
SHOWN_SECONDS = 1.5
"""How long a highlight is still named after its tick."""


class Highlights:
    def __init__(self, replay: Replay, view: View) -> None:
        self._marking, self._rate = view.highlights, replay.tick_rate
        self._unread = replay.events(view.highlights) if view.highlights else iter(())
        self.ticks: list[int] = []
        self.marks: list[Highlight] = []
        """The highlights found so far, in the order of their `ticks`."""

    def read_on(self) -> None:
        """Read a few more blocks. Damage ends the search; playback reports it on getting there."""
        try:
            for events in islice(self._unread, BLOCKS_A_FRAME * (len(self.ticks) < MOST_MARKS)):
                events.sort(key=lambda each: each[0])
                for tick, event in events[: MOST_MARKS - len(self.ticks)]:
                    self.ticks.append(tick)
                    self.marks.append(self._marking[type(event)](event))
        except ReplayError:
            return

    def run_up(self, tick: int, way: int) -> int:
        """Return where the next highlight's run-up starts, or with -1 the last one's; or `tick`.

        Going back skips a run-up that began under a second ago, so that presses add up in play.
        """
        starts = [max(each - RUN_UP_SECONDS * self._rate, 1) for each in self.ticks]
        place = (
            bisect_right(starts, tick) if way > 0 else bisect_left(starts, tick - self._rate) - 1
        )
        return starts[place] if 0 <= place < len(starts) else tick

    def label_at(self, tick: int) -> str:
        """Name the highlight that has just happened, if any."""
        place = bisect_right(self.ticks, tick) - 1
        recent = place >= 0 and tick - self.ticks[place] <= SHOWN_SECONDS * self._rate
        return self.marks[place].label if recent else ""

    def draw(self, canvas: Canvas, left: float, y: float, units_a_tick: float) -> None:
        if self.marks:
            _, colors, minor = map(np.array, zip(*self.marks, strict=True))
            x, width = left + np.array(self.ticks) * units_a_tick, np.where(minor, 3, 8)
            canvas.box(x, y + np.where(minor, 7, -8), width, 8, colors, corner=width / 2)
