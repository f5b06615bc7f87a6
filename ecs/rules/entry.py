"""A function that the engine calls, with the settings that `using` has given it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Any, Literal, Self

from ecs.errors import EcsError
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
