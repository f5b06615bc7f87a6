"""The games, and the command line that wires them to the engine."""

__all__: list[str] = []
