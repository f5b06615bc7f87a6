"""Argument types that several commands share, with their limits, and `--version`."""

from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Annotated, Any, Literal

from cyclopts import Parameter, validators

from ecs import Component, EcsError, Game
from games.errors import UsageError

Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]
Matches = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=1_000_000))]
Cores = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=256))]
Seed = Annotated[int, Parameter(validator=validators.Number(gte=0, lt=2**63))]
Flag = Annotated[bool, Parameter(negative="")]
Level = Literal["easy", "normal", "hard"]
Lineup = Annotated[tuple[str, ...], Parameter(negative="")]
Settings = Annotated[tuple[str, ...], Parameter(name="--set", negative="")]


def settings_of(game: Game, pairs: Sequence[str]) -> Component:
    """Return a game's usual settings, changed by what `--set NAME=VALUE` gave."""
    values: dict[str, Any] = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise UsageError(f"--set takes NAME=VALUE, not {pair!r}")
        name = name.removeprefix(f"{game.name}.")
        values[name] = {"true": True, "false": False}.get(text, text)
        with suppress(ValueError):
            values[name] = float(text)
            values[name] = int(text)
    try:
        return game.settings(**values)
    except EcsError as error:
        raise UsageError(f"--set: {error}") from None


def package_version() -> str:
    """Return Backcourt's version, for each `App`: cyclopts would look under the import name."""
    return version("backcourt")
