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
from games.cli.shipping.bundle import Plan
from games.cli.shipping.own_files import CONTENTS, OwnFiles, check_packed, check_sources, own_files
from games.cli.terminal import progress
from games.errors import UsageError
from systems.assets import named_files

SPEC = "from games.cli.shipping.bundle import bundle\nbundle({plan!a})\n"
SUFFIX = ".exe" if sys.platform == "win32" else ""
TRIAL = ("sim", "--ticks", "10")
FILES_SHOWN = 30
ICON_SIDE = 256


def pack(
    game: str,
    /,
    *,
    output: Path = Path("dist"),
    exclude: Annotated[tuple[str, ...], Parameter(negative="")] = (),
) -> None:
    """Make a program of a game, for this kind of machine, which runs with no Python or compiler.

    Args:
        game: An installed game's name, or a Python file.
        output: Where to put the program's folder, which has the game's name.
        exclude: A name, path or pattern, such as '*.xcf', of files beside the game to leave out.
    """
    if not find_spec("PyInstaller"):
        raise UsageError("packing needs PyInstaller; install Backcourt's extra named pack")
    before = set(sys.modules)
    named_files.clear()
    chosen = find_game(game)
    loaded = sorted(sys.modules.keys() - before)
    check_application_name(chosen)
    view = _view_of(chosen)
    own, folder = own_files(game, exclude), output / chosen.name
    check_packed(own, named_files)
    check_sources(own)
    program = folder / f"{chosen.name}{SUFFIX}"
    if folder.exists() and any(folder.iterdir()) and not (folder / CONTENTS).is_dir():
        raise UsageError(f"{folder} exists, and is no packed program; choose another --output")

    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".packing-", dir=output) as temporary:
        work = Path(temporary).resolve()
        with progress(f"Packing {chosen.name}", None):
            built = _build(_plan(chosen, view, own, loaded, work), work, output / "pack.log")
            _try(built / program.name, work)
        files = json.decode((work / "packed.json").read_bytes())
        folder.mkdir(exist_ok=True)
        if (folder / CONTENTS).exists():  # Other files in the folder are kept.
            (folder / CONTENTS).rename(work / "earlier")
        for part in (CONTENTS, program.name):
            (built / part).replace(folder / part)
    print(_report(program, files))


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


def _plan(game: Game, view: Any, own: OwnFiles, loaded: list[str], work: Path) -> Plan:
    (libraries := work / "libraries").mkdir()
    build_libraries(game, libraries)
    rules_digest(game)  # The digest reads column systems' source, which must be packed too.
    files = module_files()
    return Plan(
        name=game.name,
        root=str(own.root),
        source=own.source,
        files=own.files,
        loose=own.loose,
        libraries=str(libraries),
        loaded=[name for name in loaded if name in files],
        read=[name for name, file in files.items() if file in linecache.cache],
        icon=_icon(view, work),
    )


def _build(plan: Plan, work: Path, log: Path) -> Path:
    """Run PyInstaller, and return the folder that it made. Its log is kept only if it fails."""
    (plan_file := work / "plan.json").write_bytes(json.encode(plan))
    (spec := work / "program.spec").write_text(SPEC.format(plan=str(plan_file)))
    folders = ["--distpath", str(work / "dist"), "--workpath", str(work / "build")]
    with (work / log.name).open("wb") as file:
        command = [sys.executable, "-P", "-m", "PyInstaller", *folders, str(spec)]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, check=False
        )
    if done.returncode:
        shutil.copyfile(work / log.name, log)
        raise UsageError(f"PyInstaller failed: {_last_line(log.read_bytes())} (see {log})")
    return work / "dist" / plan.name


def _try(program: Path, work: Path) -> None:
    """Run the packed program, so that a missing module or file shows now and not to a player."""
    environment = {name: value for name, value in os.environ.items() if "BACKCOURT_" not in name}
    done = subprocess.run(
        [program, *TRIAL], cwd=work, env=environment, capture_output=True, check=False
    )
    if done.returncode:
        raise UsageError(f"the packed program does not run: {_last_line(done.stderr)}")


def _last_line(log: bytes) -> str:
    lines = log.decode(errors="replace").strip().splitlines()
    # After a traceback, a packed program adds a line that only says that there was one.
    return next((line for line in reversed(lines) if not line.startswith("[PYI-")), "no message")


def _report(program: Path, files: list[str]) -> str:
    everything = (each for each in program.parent.rglob("*") if not each.is_dir())
    megabytes = sum(each.lstat().st_size for each in everything) / 1e6
    lines = [f"  {file}" for file in files[:FILES_SHOWN]]
    if len(files) > FILES_SHOWN:
        lines.append(f"  and {len(files) - FILES_SHOWN:,} more")
    return "\n".join(
        [
            *(["The game's own files:", *lines] if files else []),
            f"Packed {program.parent}, {megabytes:.0f} MB. Hand over the whole folder.",
            f"  {program}          opens the menu",
            f"  {program} serve    runs its dedicated server",
        ]
    )
