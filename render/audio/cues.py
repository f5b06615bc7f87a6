"""Decides which cues to play when ticks may be played more than once."""

from typing import NamedTuple

SAME_CUE_TICKS = 12
"""A cue that a rollback moves by no more than this many ticks is still the same cue."""
STALE_TICKS = 60
"""Cues that are older than this many ticks, as after a stall, are not played."""


class Cue(NamedTuple):
    """Something to sound or show once. Cues with the same name and `who` are the same thing."""

    name: str
    who: int = -1
    amount: float = 0
    certain: bool = False
    """If true, online, the cue waits until its tick is confirmed."""


class CueDeduplicator:
    """Lets each cue through once: at once, or for a `certain` cue when its tick is confirmed."""

    def __init__(self) -> None:
        self._by_tick: dict[int, list[Cue]] = {}
        self._played: list[tuple[int, Cue]] = []

    def note(self, tick: int, cues: list[Cue]) -> None:
        """Take a tick's cues, in place of any from before a rollback."""
        self._by_tick[tick] = cues

    def due(self, present: int, confirmed: int) -> list[Cue]:
        ready = [
            (tick, cue)
            for tick, cues in sorted(self._by_tick.items())
            for cue in cues
            if present - STALE_TICKS <= tick <= (confirmed if cue.certain else present)
        ]
        # Pair each played cue with a ready one, the nearest in time first. The rest are new.
        fresh, unclaimed = list(ready), self._played
        for distance in range(SAME_CUE_TICKS + 1):
            unclaimed = [each for each in unclaimed if not _claim(each, fresh, distance)]
        self._played = [(tick, cue) for tick, cue in ready if tick > confirmed]
        self._played += [
            (tick, cue) for tick, cue in unclaimed if tick + SAME_CUE_TICKS > confirmed
        ]
        self._by_tick = {t: cues for t, cues in self._by_tick.items() if confirmed < t <= present}
        return [cue for _, cue in fresh]


def _claim(played: tuple[int, Cue], fresh: list[tuple[int, Cue]], distance: int) -> bool:
    then, old = played
    for place, (tick, cue) in enumerate(fresh):
        if abs(tick - then) == distance and (cue.name, cue.who) == (old.name, old.who):
            del fresh[place]
            return True
    return False
