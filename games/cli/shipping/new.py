"""`backcourt new`: a small project that already works."""

import keyword
import re
import shlex
import sys
from importlib.metadata import packages_distributions
from pathlib import Path
from tempfile import TemporaryDirectory

from games.catalog import IMPORT_NAMES, installed
from games.cli.arguments import package_version
from games.errors import UsageError

TEMPLATE = Path(__file__).with_name("project-template")
"""A working project of a game named `starter`."""
LONGEST_NAME = 32


def new(name: Path, /) -> None:
    """Start a project: a game in rules, a picture, a test and a pyproject.toml.

    Args:
        name: The folder to make, or an empty one. Its last part names the game and its file.
    """
    folder, game = name, name.resolve().name
    _check(game)
    if folder.exists() and (not folder.is_dir() or _in_use(folder)):
        raise UsageError(f"{folder} exists and is not an empty folder; choose another name")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".new-", dir=folder) as work:
        for source in TEMPLATE.rglob("*"):
            if source.is_file() and "__pycache__" not in source.parts:
                _copy(source, Path(work), game)
        for made in list(Path(work).iterdir()):
            if not (folder / made.name).exists():
                made.rename(folder / made.name)
    print(
        f"Made {folder}. To play it, and see each change as you save it:\n"
        f"  cd {shlex.quote(str(folder))}\n"
        f"  backcourt play {game}.py"
    )


def _in_use(folder: Path) -> bool:
    """Tell whether a folder holds files, other than a repository or a virtual environment."""
    return any(not each.name.startswith(".") for each in folder.iterdir())


def _check(game: str) -> None:
    if not re.fullmatch(r"[A-Za-z](\w*[A-Za-z0-9])?", game, re.ASCII) or len(game) > LONGEST_NAME:
        near = "_".join(re.findall(r"[A-Za-z][A-Za-z0-9]*", game))[:LONGEST_NAME].rstrip("_")
        raise UsageError(
            f"{game!r} cannot name a module and a package: use up to {LONGEST_NAME} of a to z, "
            f"digits and _, starting with a letter, such as {near or 'my_game'}"
        )
    modules = {*sys.stdlib_module_names, *IMPORT_NAMES, *packages_distributions(), "backcourt"}
    if keyword.iskeyword(game) or game in modules or game in installed():
        raise UsageError(f"{game!r} is already a word of Python, a module or a game; try my_{game}")


def _copy(source: Path, folder: Path, game: str) -> None:
    words = {
        "starter": game,
        "Starter": " ".join(word[:1].upper() + word[1:] for word in game.split("_") if word),
        "backcourt>=0.0.0": f"backcourt>={package_version()}",
    }

    def renamed(text: str) -> str:
        return re.sub("|".join(map(re.escape, words)), lambda found: words[found[0]], text)

    # Packaging tools leave out or obey a file that is really named .gitignore.
    target = folder / renamed(source.relative_to(TEMPLATE).as_posix().replace("dot-", "."))
    target.parent.mkdir(exist_ok=True)
    if source.suffix == ".png":
        target.write_bytes(source.read_bytes())
    else:
        target.write_text(renamed(source.read_text("utf-8")), "utf-8")
