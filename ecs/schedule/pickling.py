"""Lets games, schedules and systems be pickled, though they hold compiled code and closures."""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import attrgetter
from pkgutil import resolve_name
from typing import Any, Self, TypeVar

T = TypeVar("T")
Recipe = tuple[Callable[..., Any], tuple[Any, ...]]
"""A function that makes an object again, and its arguments."""


class Declared:
    """Base of what never changes, and is pickled by name if it is a global of an imported module.

    Otherwise it is made again from its parts. That goes for `__main__` too, whose globals another
    process may not have, and whose classes and functions cloudpickle copies.
    """

    __slots__ = ("_derivation", "_home")
    _home: str
    """The module that was being imported when this was made."""
    _derivation: Recipe | None

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        frame, made = inspect.currentframe(), super().__new__(cls)
        while frame and frame.f_code.co_name != "<module>":
            frame = frame.f_back
        object.__setattr__(made, "_home", frame.f_globals.get("__name__") if frame else "__main__")
        object.__setattr__(made, "_derivation", None)
        return made

    def _recipe(self) -> Recipe:
        return partial(type(self), **vars(self)), ()

    def _derived(self, other: T, method: str, /, *args: Any, **kwargs: Any) -> T:
        """Return `other`, which has come of calling a method of this object."""
        object.__setattr__(other, "_derivation", (_call, (self, method, args, kwargs)))
        return other

    def __reduce__(self) -> Recipe:
        imported = self._home not in ("__main__", "__mp_main__") and sys.modules.get(self._home)
        for name, value in getattr(imported, "__dict__", {}).items():
            if value is self:
                return resolve_name, (f"{self._home}:{name}",)
        return self._derivation or self._recipe()

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _call(owner: object, method: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return getattr(owner, method)(*args, **kwargs)


def expose(function: Any, path: str) -> None:
    """Let pickle find a function whose name a decorator has given to an object that holds it."""
    holder = getattr(sys.modules.get(function.__module__), function.__qualname__, None)
    with suppress(AttributeError):
        if attrgetter(path)(holder) is function:
            function.__qualname__ += f".{path}"
