"""The `backcourt` command. Each subcommand is imported only when it is run."""

import os
import sys

from cyclopts import App, CycloptsError

from ecs import EcsError
from games.cli.catalog import blame
from games.cli.errors import UsageError

__all__ = ["main"]

COMMANDS = {
    "play": "Play a game against bots.",
    "join": "Play online.",
    "replay": "Watch or check a recording.",
    "sim": "Play bot matches without a window, and print the results.",
    "serve": "Run a dedicated server.",
    "admin": "List, kick and ban the players of a server on this machine.",
    "loadtest": "Load your own server with light clients.",
    "bot": "Join a server with bots that play as real clients.",
    "synctest": "Check that a game survives rollback.",
    "profile": "Time each system of a game.",
}

app = App(name="backcourt", help="Backcourt's games. With no command, it opens the menu.")
for _name, _help in COMMANDS.items():
    app.command(f"games.cli.{_name}:{_name}", name=_name, help=_help)


@app.default
def _menu() -> None:
    from games.cli.play import menu

    menu()


def main(arguments: list[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    try:
        status = app(
            arguments, print_error=False, exit_on_error=False, result_action="return_value"
        )
    except Exception as error:
        place = blame(error)
        expected = isinstance(error, CycloptsError | UsageError | EcsError | OSError)
        if os.environ.get("BACKCOURT_TRACEBACK") or not (place or expected):
            raise
        cause = f"{place}: {type(error).__name__}: {error}" if place else str(error)
        print("backcourt:", " ".join(cause.split()), file=sys.stderr)
        return 2 if isinstance(error, CycloptsError) else getattr(error, "status", 1)
    except KeyboardInterrupt:
        return 130
    return int(status or 0)
