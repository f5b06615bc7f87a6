"""The base of the tools that watch a world's ticks system by system. A world has one at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

from ecs.errors import EcsError
from ecs.schedule.plan import Step
from ecs.schedule.schedule import Schedule, plan_of, run_steps, take_inputs
from ecs.state import state_of, untimed
from ecs.world import World


class Observer(ABC):
    _fuses = False
    """Whether it can watch systems that run in one call into C. If not, each has a call."""

    def __init__(self, world: World) -> None:
        self._world, self._state = world, state_of(world)
        self._wrapped: dict[Schedule, list[Step]] = {}

    @property
    def running(self) -> bool:
        return self._state.observer == self._tick

    def start(self) -> None:
        if self._state.observer and not self.running:
            raise EcsError("this world already has a profiler or a survey; stop that one first")
        self._state.observer = self._tick

    def stop(self) -> None:
        if self.running:
            self._state.observer = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @abstractmethod
    def _wrap(self, step: Step) -> Callable[[World], None]:
        """Return what runs in the place of a system."""

    def _steps(self, schedule: Schedule) -> list[Step]:
        if schedule not in self._wrapped:
            steps = plan_of(schedule).fused if self._fuses else plan_of(schedule).steps
            self._wrapped[schedule] = [step._replace(run=self._wrap(step)) for step in steps]
        return self._wrapped[schedule]

    def _tick(self, schedule: Schedule, seats: Any, inputs: Any) -> bool:
        state = self._state
        timer = state.timer if seats else untimed
        with state.storage.holding:
            if taken := timer("inputs", take_inputs, state, seats, inputs):
                self._play(schedule)
        return taken

    def _play(self, schedule: Schedule) -> None:
        run_steps(self._world, self._steps(schedule))
        self._state.finish_tick()
