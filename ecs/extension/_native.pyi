from typing import Any, TypeVar

from numpy.typing import NDArray

_T = TypeVar("_T")

ffi: Any
lib: Any

def array_like(like: NDArray[Any], data: bytes, /) -> NDArray[Any]:
    """Return bytes as a read-only array with the type and shape of `like`."""

def guard_functions() -> tuple[Any, ...]:
    """Return new guards' state, three functions that enter a guard, and two that leave one."""

def read_one(
    world: int, entity: Any, kind: type[_T], numbers: dict[Any, int], usage: bytearray, /
) -> _T | None:
    """Return a read-only copy of a component, if the entity has it and the world is not in use."""

def pack_all(components: tuple[Any, ...], starts: tuple[int, ...], /) -> bytes | None:
    """Return records end to end, if each field is a plain array of one value.

    `starts` has where each record starts, and then their total size.
    """

def viewed_records(
    arrays: dict[str, Any], packing: list[Any], dtype: Any, /
) -> NDArray[Any] | None:
    """Return the structured array whose whole columns the arrays are, if there is one."""
