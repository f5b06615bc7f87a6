"""Argument types that several commands share, with their limits, and `--version`."""

from importlib.metadata import version
from typing import Annotated

from cyclopts import Parameter, validators

Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]
Matches = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=1_000_000))]
Cores = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=256))]
Seed = Annotated[int, Parameter(validator=validators.Number(gte=0, lt=2**63))]
Flag = Annotated[bool, Parameter(negative="")]


def package_version() -> str:
    """Give this to each `App`: cyclopts goes by the import name, which is not the package's."""
    return version("backcourt")
