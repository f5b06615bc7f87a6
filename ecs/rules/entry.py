"""A function that the engine calls, with the settings that `using` has given it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Any, Literal, NamedTuple, Self

from ecs.errors import EcsError
from ecs.rules.faults import Site
from ecs.rules.texts import keep_texts
from ecs.schema.component import Kind

Role = Literal["rule", "condition", "bot", "observation", "setup", "results", "reward", "unmirror"]
_NOUNS = {
    "observation": "an observation",
    "setup": "a set-up",
    "results": "a results function",
    "unmirror": "unmirror",
}


@dataclass(frozen=True, eq=False)
class Entry:
    function: FunctionType
    role: Role
    without: tuple[Kind, ...] = ()
    args: tuple[Any, ...] = ()
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    owner: Kind | None = None
    """The class that the function is a method of."""

    def __post_init__(self) -> None:
        if not isinstance(self.function, FunctionType):
            raise EcsError(f"{self.noun} is a plain function, not {self.function!r:.60}")
        keep_texts(self.function)

    @property
    def noun(self) -> str:
        return _NOUNS.get(self.role, f"a {self.role}")

    def using(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Self:
        return replace(self, args=self.args + args, kwargs={**self.kwargs, **kwargs})


class ResultsLayout(NamedTuple):
    """A match's results are words: `over`, `winner`, each side's score, and then the stats."""

    sides: int
    stats: Sequence[str]
    real: tuple[bool, ...]
    """For each word, whether it holds a double and not an integer. The scores are all alike."""


class EntryFacts(NamedTuple):
    """What the checker finds out about an entry and its helpers. A manifest keeps all of it."""

    reads: frozenset[Kind]
    writes: frozenset[Kind]
    watches: frozenset[Kind]
    creates: frozenset[Kind]
    """What it spawns, adds or emits."""
    kinds: tuple[Kind, ...]
    """The components that it is handed: an entity's, a bot's memory, or an action."""
    result: Kind | None
    """The component that it returns, if it returns one."""
    layout: ResultsLayout | None
    """How the `Results` that it returns lie in memory, if it returns those."""
    site: Site
    """Its `def`, where a fault is reported that no statement of its own has caused."""


def step_symbol(place: int, function_name: str) -> str:
    """Return the name of the C function that runs an entry, which `perf` and `gdb` show."""
    return f"step_{place}_" + re.sub(r"\W", "_", function_name, flags=re.ASCII)
