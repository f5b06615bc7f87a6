"""Query terms: what a query can ask for besides a component that its entities must have."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from ecs.schema.component import ComponentT, Kind, check_kinds

Yielded_co = TypeVar("Yielded_co", covariant=True)
Role = Literal["optional", "added", "changed"]


@dataclass(frozen=True)
class Term(Generic[Yielded_co]):
    """What `optional`, `added` and `changed` return: it stands in a query in place of a class."""

    role: Role
    kind: Kind

    def __post_init__(self) -> None:
        check_kinds([self.kind])


def optional(kind: type[ComponentT]) -> Term[ComponentT | None]:
    """Ask for a component's view in the tables that have it, and None in other tables."""
    return Term("optional", kind)


def added(kind: Kind) -> Term[NDArray[np.bool_]]:
    """Ask which rows have gained a watched component since the system last ran."""
    return Term("added", kind)


def changed(kind: Kind) -> Term[NDArray[np.bool_]]:
    """Ask in which rows a component is new, or differs from what the system last left there."""
    return Term("changed", kind)
