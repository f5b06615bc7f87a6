"""The survey: what each system reads, which no system declares, and how many rows it touches."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ecs.diagnostics.observer import Observer
from ecs.schedule.plan import Step
from ecs.schedule.schedule import Schedule, describe
from ecs.schema.component import Kind
from ecs.storage.table import Table
from ecs.world import World


@dataclass
class _Usage:
    kinds: set[Kind] = field(default_factory=set)
    rows: int = 0
    runs: int = 0


class Survey(Observer):
    """Notes what each system asks the world for, from `start` to `stop`.

    It slows ticks, and voids views as a structural change does. It alters no result.
    """

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._usage: dict[str, _Usage] = {}

    def reads(self) -> dict[str, frozenset[Kind]]:
        """Return the components and events that each system has asked for."""
        return {name: frozenset(usage.kinds) for name, usage in self._usage.items()}

    def rows(self) -> dict[str, float]:
        """Return how many entities and events each system has touched in a tick, on average."""
        return {name: usage.rows / max(usage.runs, 1) for name, usage in self._usage.items()}

    def describe(self, schedule: Schedule) -> str:
        """Return `str(schedule)`, with what each system reads."""
        return describe(schedule, self.reads())

    def _wrap(self, step: Step) -> Callable[[World], None]:
        usage = self._usage.setdefault(step.name, _Usage())

        def surveyed(world: World) -> None:
            touched: Counter[Table | Kind] = Counter()

            def note(source: Table | Kind, kinds: Iterable[Kind], rows: int) -> None:
                usage.kinds.update(kinds)
                touched[source] = max(touched[source], rows)

            self._state.storage.void_views()  # Views are noted as they are made, not when reused.
            self._state.access.read_tracer = note
            try:
                step.run(world)
            finally:
                self._state.access.read_tracer = None
            usage.rows += touched.total()
            usage.runs += 1

        return surveyed
