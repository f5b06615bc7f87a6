"""`backcourt pack`: a program that runs with no Python and no compiler."""

import linecache
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from cyclopts import Parameter
from msgspec import json

from ecs import EcsError, Game
from ecs.internal import build_libraries, rules_digest
from games.catalog import check_application_name, find_game, module_files
from games.cli.shipping.bundle import Recipe, executables
from games.cli.shipping.own_files import (
    CONTENTS,
    ENGINE_ROOT,
    OwnFiles,
    built_in_games,
    check_packed,
    check_sources,
    own_files,
)
from games.cli.shipping.own_server import named_server
from games.cli.terminal import progress
from games.errors import UsageError
from systems.assets import named_files

SPEC = "from games.cli.shipping.bundle import bundle\nbundle({recipe!a})\n"
BACKCOURT = "Backcourt"
TRIAL = ("--ticks", "10")
FILES_SHOWN = 30
ICON_SIDE = 256


def pack(
    game: str | None = None,
    /,
    *,
    output: Path = Path("dist"),
    exclude: Annotated[tuple[str, ...], Parameter(negative="")] = (),
) -> None:
    """Make a program of a game, for this kind of machine, which runs with no Python or compiler.

    Args:
        game: An installed game's name, or a Python file. By default, Backcourt with its own games.
        output: Where to put the program's folder, which has the game's name, and on Windows a zip.
        exclude: A name, path or pattern, such as '*.xcf', of files beside the game to leave out.
    """
    if not find_spec("PyInstaller"):
        raise UsageError("packing needs PyInstaller; install Backcourt's extra named pack")
    before = set(sys.modules)
    named_files.clear()
    games = [*map(find_game, [game] if game else built_in_games())]
    loaded = sorted(sys.modules.keys() - before)
    check_application_name(games[0])
    views = [*map(_view_of, games)]
    own = own_files(game, exclude) if game else OwnFiles(ENGINE_ROOT, "", [], loose=False)
    check_packed(own, named_files)
    check_sources(own)
    name = games[0].name if game else BACKCOURT
    folder, programs = output / name, [*executables(name)]
    if folder.exists() and any(folder.iterdir()) and not (folder / CONTENTS).is_dir():
        raise UsageError(f"{folder} exists, and is no packed program; choose another --output")

    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".packing-", dir=output) as temporary:
        work = Path(temporary).resolve()
        with progress(f"Packing {name}", None):
            recipe = _recipe(name, games, views[0], own, loaded, work)
            built = _build(recipe, work, output / "pack.log")
            for each in games:
                _try([str(built / programs[-1]), "sim", *[each.name] * (not game), *TRIAL], work)
            zipped = _zip(built) if sys.platform == "win32" else None
        files = json.decode((work / "packed.json").read_bytes())
        folder.mkdir(exist_ok=True)
        if (folder / CONTENTS).exists():  # Other files in the folder are kept.
            (folder / CONTENTS).rename(work / "earlier")
        for part in (CONTENTS, *programs):
            (built / part).replace(folder / part)
        zipped = zipped and zipped.replace(output / zipped.name)
    print(_report(folder, programs, files, zipped))


def _zip(folder: Path) -> Path:
    return Path(shutil.make_archive(str(folder), "zip", folder.parent, folder.name))


def _view_of(game: Game) -> Any:
    """Make the view, which names its assets. Packing needs no window, though a view may."""
    try:
        return game.view and game.view()
    except EcsError:
        raise
    except Exception as error:
        print(f"backcourt: the view's assets are not checked: {error!r:.200}", file=sys.stderr)
        return None


def _icon(view: Any, work: Path) -> str | None:
    if getattr(view, "icon", None) is None:
        return None
    from render.drawing.icon import icon_of

    icon_of(view.icon, ICON_SIDE).save(path := work / "icon.ico")
    return str(path)


def _recipe(
    name: str, games: list[Game], view: Any, own: OwnFiles, loaded: list[str], work: Path
) -> Recipe:
    (libraries := work / "libraries").mkdir()
    for game in games:
        build_libraries(game, libraries)
        rules_digest(game)  # The digest reads column systems' source, which must be packed too.
    files = module_files()
    return Recipe(
        name=name,
        root=str(own.root),
        source=own.source,
        server=named_server(own),
        files=own.files,
        loose=own.loose,
        libraries=str(libraries),
        loaded=[module for module in loaded if module in files],
        read=[module for module, file in files.items() if file in linecache.cache],
        icon=_icon(view, work),
    )


def _build(recipe: Recipe, work: Path, log: Path) -> Path:
    """Run PyInstaller, and return the folder that it made. Its log is kept only if it fails."""
    (recipe_file := work / "recipe.json").write_bytes(json.encode(recipe))
    (spec := work / "program.spec").write_text(SPEC.format(recipe=str(recipe_file)))
    folders = ["--distpath", str(work / "dist"), "--workpath", str(work / "build")]
    with (work / log.name).open("wb") as file:
        command = [sys.executable, "-P", "-m", "PyInstaller", *folders, str(spec)]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, check=False
        )
    if done.returncode:
        shutil.copyfile(work / log.name, log)
        raise UsageError(f"PyInstaller failed: {_last_line(log.read_bytes())} (see {log})")
    return work / "dist" / recipe.name


def _try(command: list[str], work: Path) -> None:
    """Run the packed program, so that a missing module or file shows now and not to a player."""
    environment = {name: value for name, value in os.environ.items() if "BACKCOURT_" not in name}
    done = subprocess.run(command, cwd=work, env=environment, capture_output=True, check=False)
    if done.returncode:
        raise UsageError(f"the packed program does not run: {_last_line(done.stderr)}")


def _last_line(log: bytes) -> str:
    lines = log.decode(errors="replace").strip().splitlines()
    # After a traceback, a packed program adds a line that only says that there was one.
    return next((line for line in reversed(lines) if not line.startswith("[PYI-")), "no message")


def _report(folder: Path, programs: list[str], files: list[str], zipped: Path | None) -> str:
    everything = (each for each in folder.rglob("*") if not each.is_dir())
    megabytes = sum(each.lstat().st_size for each in everything) / 1e6
    lines = [f"  {file}" for file in files[:FILES_SHOWN]]
    if len(files) > FILES_SHOWN:
        lines.append(f"  and {len(files) - FILES_SHOWN:,} more")
    serving = f"{folder / programs[-1]} serve"
    return "\n".join(
        [
            *(["The game's own files:", *lines] if files else []),
            f"Packed {folder}, {megabytes:.0f} MB. Hand over {zipped or 'the whole folder'}.",
            f"  {folder / programs[0]!s:{len(serving)}}    opens the menu",
            f"  {serving}    runs its dedicated server",
        ]
    )
