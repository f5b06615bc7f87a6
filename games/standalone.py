"""Runs one game as its own application, from its Python or as a packed program.

The application is the `backcourt` command with the game filled in. The processes that it starts,
such as a hosted server, load the game again from its *source*: a game file, or `module:name`.
"""

import ctypes
import inspect
import io
import multiprocessing
import runpy
import sys
from collections.abc import Callable, Sequence
from functools import partial, wraps
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NoReturn

from cyclopts import App

from ecs import Game
from games.catalog import check_application_name, checked_server, find_game, is_file, stand_alone
from games.cli import COMMANDS, app, dispatch, exit_status, function_of, open_menu
from games.cli.arguments import package_version
from games.errors import UsageError
from net import Address

__all__ = ["run"]

OWN_COMMANDS = ("play", "join", "replay", "sim", "serve", "admin", "loadtest", "bot")
WORKER = ["-P", "-m", "games.cli.serving.worker"]
"""The arguments with which `serve --workers` starts a worker, taking this program for Python."""
MOST_SHOWN = 1500
"""Characters of an error that a program with no console shows in a box."""
MB_ICONERROR = 0x10


def run(
    game: Game, arguments: Sequence[str] | None = None, *, server: str | Address | None = None
) -> NoReturn:
    """Run a game as its own application, and then exit. The arguments are by default `sys.argv`'s.

        if __name__ == "__main__":
            run(COINS)

    `server` is the address of the author's own, with its fingerprint. Players then host their rooms
    there, and friends join by a room's code alone.
    """

    def command() -> int | None:
        if not isinstance(game, Game):
            raise UsageError(f"run() takes an ecs.Game, not {game!r:.60}")
        check_application_name(game)
        stand_alone(game.name, _source_of(game), game, checked_server(server))
        return _run_command(game.name, [*(sys.argv[1:] if arguments is None else arguments)])

    sys.exit(exit_status(command))


def run_packed(name: str, folder: Path, source: str, server: str) -> NoReturn:
    """Run a packed program's game, whose files are in `folder`."""
    sys.path.append(str(folder))
    stand_alone(name, str(folder / source) if is_file(source) else source, server=server)
    _run_program(name, partial(_run_command, name))


def run_packed_backcourt() -> NoReturn:
    """Run a packed program of Backcourt itself, which has every command but those for authors."""
    kept = [name for name, (group, _) in COMMANDS.items() if group != "shipping"]
    for name in COMMANDS.keys() - kept:
        del app[name]
    _run_program("Backcourt", partial(dispatch, app, kept))


def _run_program(name: str, command: Callable[[list[str]], int | None]) -> NoReturn:
    said = None
    if sys.stderr is None:  # A program for Windows that has no console.
        sys.stdout = sys.stderr = said = _Tail()
    multiprocessing.freeze_support()
    if sys.argv[1:4] == WORKER:
        del sys.argv[1:4]
        runpy.run_module(WORKER[-1], run_name="__main__")
    status = exit_status(partial(command, sys.argv[1:]))
    if status and said:
        _show_error(name, said.text)
    sys.exit(status)


class _Tail(io.TextIOBase):
    """Keeps the end of what is printed."""

    text, encoding = "", "utf-8"

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-MOST_SHOWN:]
        return len(text)


def _show_error(title: str, text: str) -> None:
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, title, MB_ICONERROR)


def _source_of(game: Game) -> str:
    """Name a game's source. Prefer a module, from which the script may have imported the game."""
    holders = [
        (module, name)
        for module in sys.modules.copy().values()
        for name, value in list(getattr(module, "__dict__", {}).items())
        if value is game
    ]
    for module, name in holders:
        if module.__spec__ and module.__spec__.name != "__main__":
            return f"{module.__spec__.name}:{name}"
    for module, _ in holders:
        if is_file(file := getattr(module, "__file__", None) or ""):
            return str(Path(file).resolve())
    raise UsageError(
        f"run() needs {game.name} to be a global of a .py file, where the server that a player "
        "hosts can find it: write GAME = Game(...), and then run(GAME)"
    )


def _run_command(name: str, words: list[str]) -> int | None:
    game = find_game(name)
    own = App(
        name=name,
        version=lambda: f"{name}, rules {game.rules_version}, Backcourt {package_version()}",
        help="With no command, it opens the menu.",
    )
    own.default(open_menu)
    for command in OWN_COMMANDS:
        function: Any = function_of(command)
        if command in words[:2]:  # Import only the command that is being run.
            function = resolve_name(function)
            if isinstance(function, App):  # It has subcommands, its own help, and no `game`.
                own.command(function, name=command)
                continue
            function = _with_game(function, name)
        own.command(function, name=command, help=COMMANDS[command][1])
    return dispatch(own, OWN_COMMANDS, words)


def _with_game(command: Callable[..., Any], name: str) -> Callable[..., Any]:
    """Return a command without its `game` parameter, which is filled in with `name`."""
    signature = inspect.signature(command)
    game = signature.parameters["game"]

    @wraps(command)
    def filled_in(*args: object, **kwargs: object) -> Any:
        if game.kind is game.POSITIONAL_ONLY:
            return command(name, *args, **kwargs)
        return command(*args, **kwargs, game=None if game.default is None else name)

    others = [each for each in signature.parameters.values() if each is not game]
    filled_in.__signature__ = signature.replace(parameters=others)  # type: ignore[attr-defined]
    return filled_in
