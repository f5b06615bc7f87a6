"""The `backcourt` command. Each subcommand is imported only when it is run.

A subcommand is a function, whose signature gives its flags and whose docstring is its help. They
are grouped by use: `playing` opens a window, `serving` runs and loads servers, `analysis` plays
bot matches to check or time a game, and `shipping` starts a project and packs it.
"""

import os
import sys
from collections.abc import Callable, Collection

from cyclopts import App, CycloptsError

from ecs import EcsError, RuleError
from games.catalog import game_files, line_in_game_file
from games.cli.arguments import package_version
from games.errors import UsageError
from net import NetError
from net.stored import application_name

__all__: list[str] = []

COMMANDS = {
    "play": ("playing", "Play a game against bots."),
    "join": ("playing", "Play online."),
    "replay": ("playing", "Watch or check a recording."),
    "sim": ("analysis", "Play bot matches without a window, and print the results."),
    "serve": ("serving", "Run a dedicated server."),
    "admin": ("serving", "List, kick and ban the players of a server on this machine."),
    "loadtest": ("serving", "Load your own server with light clients."),
    "bot": ("serving", "Join a server with bots that play as real clients."),
    "synctest": ("analysis", "Check that a game survives rollback."),
    "profile": ("analysis", "Time each system of a game."),
    "rules": ("analysis", "Print the C that a game's rules become."),
    "new": ("shipping", "Start a project, with a small game that works."),
    "pack": ("shipping", "Make a program of a game, which runs with no Python."),
}


def function_of(command: str) -> str:
    return f"games.cli.{COMMANDS[command][0]}.{command}:{command}"


app = App(
    name="backcourt",
    version=package_version,
    help="Backcourt's games. With no command, it opens the menu.",
)
for _name, (_, _help) in COMMANDS.items():
    app.command(function_of(_name), name=_name, help=_help)


@app.default
def open_menu() -> None:
    from games.cli.playing.play import menu

    menu()


def main(arguments: list[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    words = sys.argv[1:] if arguments is None else arguments
    game_files.clear()
    return exit_status(lambda: dispatch(app, COMMANDS, words))


def dispatch(commands: App, names: Collection[str], words: list[str]) -> int | None:
    if words and not words[0].startswith("-") and words[0] not in names:
        raise UsageError(f"there is no command {words[0]!r}; there are: {', '.join(names)}")
    status: int | None = commands(
        words, print_error=False, exit_on_error=False, result_action="return_value"
    )
    return status


def exit_status(command: Callable[[], int | None]) -> int:
    """Call a command, and turn a user's mistake into one line and a status."""
    try:
        status = command()
    except Exception as error:
        cause = _explain(error)
        if cause is None or os.environ.get("BACKCOURT_TRACEBACK"):
            raise
        said = "\n".join([cause, *(f"({note})" for note in getattr(error, "__notes__", ()))])
        if not isinstance(error, RuleError):  # A rule's mistakes each come with a line of source.
            said = " ".join(said.split())
        print(f"{application_name()}:", said, file=sys.stderr)
        return 2 if isinstance(error, CycloptsError) else getattr(error, "status", 1)
    except KeyboardInterrupt:
        return 130
    return int(status or 0)


def _explain(error: Exception) -> str | None:
    """Describe a user's mistake in one line. Return None for a bug, which gets its traceback."""
    if place := line_in_game_file(error):
        return f"{place}: {type(error).__name__}: {error}"
    if isinstance(error, OSError) and error.filename:
        return f"cannot use {error.filename}: {error.strerror}"
    if isinstance(error, CycloptsError | UsageError | EcsError | NetError | OSError):
        return str(error)
    if game_files:
        where = ", ".join(sorted(game_files))
        return f"{where}: {type(error).__name__}: {error} (BACKCOURT_TRACEBACK=1 shows where)"
    return None
