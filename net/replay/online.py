"""Records an online match from what a client shows of it.

A client may join late, skip ticks when it reconnects, and in a broadcast game never sees an input.
So such a replay is a track to watch, and cannot be checked.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from ecs import Game, MatchState, World
from net.replay.recorder import Recorder

TAIL_SECONDS = 3
"""How long a recording goes on after the result."""
MakeRecorder = Callable[[Game, World], Recorder]


class OnlineRecorder:
    """Gives each match a file. A tick is kept until it is confirmed, and recorded as last played.

    The recorder has a world of its own, which holds one confirmed tick at a time.
    """

    def __init__(
        self, game: Game, new_path: Callable[[], Path], recorder: MakeRecorder = Recorder
    ) -> None:
        self._game, self._new_path = game, new_path
        self._world = game.new_world()
        self._empty = self._world.snapshot()
        self._recorder = recorder(game, self._world)
        self._unconfirmed: dict[int, MatchState] = {}
        self._last: MatchState | None = None
        """The last tick that was recorded, while a file is open."""
        self._scored = False
        self._match = self._ticks_over = 0

    def note(self, world: World, tick: int) -> None:
        """Take a tick that has been played, in place of an earlier play of it."""
        self._unconfirmed[tick] = world.matches.export(int(world.matches.ids[0]))

    def confirm(self, tick: int, names: Sequence[str]) -> None:
        """Record the ticks up to this one."""
        for each in sorted(each for each in self._unconfirmed if each <= tick):
            self._record(self._unconfirmed.pop(each), names)

    def finish(self) -> None:
        """End the file, if one is open. The next tick that is confirmed starts another."""
        self._unconfirmed.clear()
        self._end_file()

    def _record(self, state: MatchState, names: Sequence[str]) -> None:
        self._show(state)
        results = self._game.results(self._world)
        over, scored = bool(results.over[0]), bool(results.score[0].any())
        restarted = not over and (self._ticks_over or (self._scored and self._waits and not scored))
        self._scored, self._ticks_over = scored, self._ticks_over + 1 if over else 0
        if self._last and (restarted or self._ticks_over > TAIL_SECONDS * self._game.tick_rate):
            self._end_file()
            self._show(state)
        if self._last is None:
            if over:
                return
            self._recorder.start(self._match, self._new_path(), names, online=True)
        self._recorder.rename(self._match, names)
        self._recorder.record(self._world.grid(self._game.input)[0])
        self._last = state

    @property
    def _waits(self) -> bool:
        """Whether the game starts again, with no result, when a seat changes hands."""
        return self._game.empty_seat == "wait"

    def _show(self, state: MatchState) -> None:
        self._world.restore(self._empty)
        old, self._match = self._match, self._world.matches.adopt(state)
        self._recorder.follow(old, self._match)

    def _end_file(self) -> None:
        if self._last:
            self._show(self._last)
            self._recorder.close()
            self._last = None
