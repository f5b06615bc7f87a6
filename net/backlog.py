"""Work that can wait, such as a join or a heal. It is done between ticks, so that none is late."""

from collections import deque
from collections.abc import Callable

Job = Callable[[float], object]
"""Takes the time at which it is done, and raises nothing."""


class Backlog:
    """Jobs in order of arrival. Whoever has the clock sets `has_time`."""

    def __init__(self) -> None:
        self.has_time: Callable[[], bool] = lambda: True
        self._jobs: deque[Job] = deque()

    def __len__(self) -> int:
        return len(self._jobs)

    def add(self, job: Job) -> None:
        self._jobs.append(job)

    def do(self, job: Job, now: float) -> None:
        """Do a job at once if there is time and no other waits, or else later."""
        if not self._jobs and self.has_time():
            job(now)
        else:
            self._jobs.append(job)

    def work(self, now: float, at_least: int = 0) -> None:
        """Do some jobs whatever the time, and more while there is time."""
        while self._jobs and (at_least > 0 or self.has_time()):
            at_least -= 1
            self._jobs.popleft()(now)
