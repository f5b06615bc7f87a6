"""`functools.cache`, typed so that mypy accepts a class as an argument."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


def memoised(function: FunctionT) -> FunctionT:
    return cast("FunctionT", cache(function))
