"""Turns the GAME of a command line into a `Game`: an installed game's name, or a Python file.

In a standalone application, its own game is the only one that counts as installed.
"""

import linecache
import os
import re
import runpy
import sys
import traceback
from dataclasses import replace
from functools import partial
from importlib.metadata import entry_points
from importlib.util import decode_source
from pathlib import Path
from pkgutil import resolve_name

from ecs import EcsError, Game, Results, World
from ecs.internal import compiled_functions
from games.errors import UsageError
from net import Address, NetError
from net.protocol.text import CODE_LENGTH
from net.stored import APPLICATION

ENTRY_POINTS = "backcourt.games"
OWN_SOURCE = "BACKCOURT_APPLICATION_GAME"
"""The environment variable that names a standalone game: a game file, or `module:name`."""
OWN_SERVER = "BACKCOURT_APPLICATION_SERVER"
"""The environment variable that holds the address of a standalone game's own server."""
IMPORT_NAMES = ("ecs", "systems", "render", "net", "games")

game_files: set[str] = set()
"""The game files that this command has run, so that an error can be traced to one."""
_own_games: dict[str, Game] = {}
"""A standalone game by its source, once this process has loaded it."""


def check_application_name(game: Game) -> None:
    if not re.fullmatch(r"\w[\w -]*(?<! )", game.name):
        raise UsageError(
            f"{game.name!r} cannot name a program and its folders; keep a game's name to letters, "
            "digits, spaces, _ and -, and put anything else in its view's title"
        )


def stand_alone(name: str, source: str, game: Game | None = None, server: str = "") -> None:
    """Make this process, and the processes that it starts, the application of one game."""
    os.environ.update({APPLICATION: name, OWN_SOURCE: source, OWN_SERVER: server})
    if game:
        _own_games[source] = game


def own_game() -> Game | None:
    """Return the standalone application's game, or None in any other process."""
    if not (source := os.environ.get(OWN_SOURCE)):
        return None
    if source not in _own_games:
        _own_games[source] = _from_file(Path(source)) if is_file(source) else resolve_name(source)
    return _own_games[source]


def checked_server(server: object) -> str:
    """Return what a game gave as `run`'s server, as text, or say what is wrong with it."""
    if server is None:
        return ""
    if not isinstance(server, str | Address):
        raise UsageError(f"run()'s server is an address, not {server!r:.60}")
    try:
        return str(replace(Address.parse(str(server)), room=None))
    except NetError as error:
        raise UsageError(f"run()'s server: {error}") from None


def own_server() -> Address | None:
    """Return the server that the standalone application's author runs, if there is one."""
    text = os.environ.get(OWN_SOURCE) and os.environ.get(OWN_SERVER)
    return Address.parse(text) if text else None


def server_address(text: str) -> Address:
    """Read an address or an invite. A room's code alone is a room on the game's own server."""
    code = re.fullmatch(rf"\W*([a-zA-Z0-9]{{{CODE_LENGTH}}})\W*", text)
    if code and (server := own_server()):
        return replace(server, room=code[1].upper())
    return Address.parse(text)


def is_file(name: str) -> bool:
    return name.lower().endswith(".py")


def is_beside(module: str, file: Path, folder: Path) -> bool:
    """Tell whether a module is a game file's own, because it is imported from that file's folder.

    A virtual environment in that folder holds modules too, but not under their own names.
    """
    top = module.partition(".")[0]
    places = (folder / top, folder / f"{top}.py")
    return top not in IMPORT_NAMES and any(map(file.is_relative_to, places))


def module_files() -> dict[str, str]:
    """Return the file of each imported module, without waking one that loads on first use."""
    modules = sys.modules.copy().items()
    files = {name: getattr(each, "__dict__", {}).get("__file__") for name, each in modules}
    return {name: file for name, file in files.items() if file}


def installed() -> list[str]:
    """Return the names of the installed games, the flagship first."""
    if own := own_game():
        return [own.name]
    return sorted(entry_points(group=ENTRY_POINTS).names, key=lambda name: (name != "hoops", name))


def find_game(name: str) -> Game:
    """Load an installed game, or run a Python file and take the one `Game` that it defines."""
    if (own := own_game()) and name == own.name:
        return own
    if is_file(name):
        return _from_file(Path(name))
    if name not in installed():
        raise UsageError(
            f"there is no game {name!r}; name one of {', '.join(installed())}, or a .py file"
        )
    try:
        game = entry_points(group=ENTRY_POINTS)[name].load()
    except Exception as error:  # Another package's code can fail in any way.
        raise UsageError(f"the installed game {name!r} does not load: {error!r}") from error
    if not isinstance(game, Game):
        raise UsageError(f"the entry point {name!r} of {ENTRY_POINTS} is not an ecs.Game")
    if game.name != name:  # A replay and a hosted server find the game again by its own name.
        raise UsageError(f"the entry point {name!r} must have its game's name, {game.name!r}")
    return game


def working_games() -> list[Game]:
    """Load every installed game. One that is broken is reported, and stops no other."""
    games = []
    for name in installed():
        try:
            games.append(find_game(name))
        except UsageError as error:
            print(f"backcourt: {error}", file=sys.stderr)
    return games


def run_file(path: Path) -> dict[str, object]:
    """Run a user's Python file, and return its names."""
    if not path.is_file():
        raise UsageError(f"{path}: no such file")
    path = path.absolute()  # As Python makes a script's `__file__`, so that paths from it hold.
    read_source(path)
    folder = path.resolve().parent
    _warn_of_clashes(folder)
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    game_files.add(str(path))
    before = set(sys.modules)
    try:
        names = runpy.run_path(str(path), run_name=path.stem)
    except SyntaxError as error:
        if error.filename and Path(error.filename).is_file():
            read_source(Path(error.filename))
        raise
    for name, file in module_files().items():
        if name not in before and is_file(file) and is_beside(name, Path(file), folder):
            read_source(Path(file))
    return names


def read_source(path: Path) -> None:
    """Bring a Python file into `linecache` as it now stands, or refuse its encoding.

    Python runs a file whose stray bytes are in comments, but cannot show or analyse its lines.
    """
    data, line = path.read_bytes(), ""
    try:
        if "\0" not in decode_source(data):  # UTF-16, which Windows PowerShell's `>` writes.
            linecache.checkcache(str(path))
            linecache.getlines(str(path))
            return
    except UnicodeDecodeError as error:
        line = f" (see line {data.count(10, 0, error.start) + 1})"
    except SyntaxError:  # The bad bytes are in the first two lines, or the coding is unknown.
        pass
    raise UsageError(f"{path} is not in UTF-8, as Python must be{line}; save it so")


def _from_file(path: Path) -> Game:
    game = _defined_game(path, run_file(path))
    if "results" in compiled_functions(game):  # Wrapped, it would be hidden from a pack's build.
        return game
    return replace(game, results=partial(_checked_results, game))


def _defined_game(path: Path, names: dict[str, object]) -> Game:
    """Pick a file's one game. Among several, imported games and `_private` ones do not count."""
    games = {name: value for name, value in names.items() if isinstance(value, Game)}
    if len(set(map(id, games.values()))) > 1:
        modules = [getattr(module, "__dict__", {}) for module in sys.modules.copy().values()]
        imported = {id(value) for module in modules for value in list(module.values())}
        own = {name: game for name, game in games.items() if id(game) not in imported}
        games = {name: game for name, game in own.items() if name[0] != "_"} or own or games
    found = {id(game): game for game in games.values()}
    if not found:
        raise UsageError(f"{path} defines 0 games; it must define one ecs.Game")
    if len(found) > 1:
        raise UsageError(
            f"{path} defines {len(found)} games ({', '.join(games)}); it must define one ecs.Game, "
            "so start the names of the others with _"
        )
    return found.popitem()[1]


def _checked_results(game: Game, world: World) -> Results:
    """Name the mistake in a game that is being written, before numpy trips over it elsewhere."""
    results, count = game.results(world), len(world.matches)
    if not isinstance(results, Results):
        raise EcsError(f"{game.name}'s results must return an ecs.Results, not {results!r:.60}")
    if isinstance(results.over, bool):
        raise EcsError(f"{game.name}'s results give one match's; annotate them `match: OneMatch`")
    if len(results.over) != count:
        raise EcsError(f"{game.name}'s results cover {len(results.over)} of {count} matches")
    return results


def line_in_game_file(error: BaseException | None) -> str | None:
    """Name the last line of a user's game file that an error or its cause came through."""
    if error is None:
        return None
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    theirs = [f"{file}:{line}" for file, line in places if file in game_files]
    return theirs[-1] if theirs else line_in_game_file(error.__cause__)


def _warn_of_clashes(folder: Path) -> None:
    if folder == Path(__file__).resolve().parents[1]:
        return
    for name in IMPORT_NAMES:
        for clash in (folder / f"{name}.py", folder / name / "__init__.py"):
            if clash.exists():
                print(
                    f"backcourt: {clash} cannot be imported, because `import {name}` is "
                    "Backcourt's own package; rename it",
                    file=sys.stderr,
                )
