"""Tells PyInstaller what it cannot see by itself. This runs inside PyInstaller, as its spec."""

import sys
from collections.abc import Iterator
from importlib.machinery import all_suffixes
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct, json

from games.catalog import is_beside, is_file
from games.cli.shipping.own_files import CONTENTS

GAME_FOLDER = "own-files"
"""The folder of the game's own files in a packed program. No module can have this name."""
IMPORTED_BY_NAME = ("ecs", "systems", "render", "net", "games.app", "games.cli", "pyglet", "isal")
"""Packages to pack whole, since their commands, or the modules that C imports, have no import."""
NOT_NEEDED = (
    "games.cli.shipping", "PyInstaller", "setuptools", "distutils", "ziglang",
    "readline",  # readline is under the GPL, which a game's author may not want.
    *(() if sys.platform == "darwin" else ("pyglet.libs.darwin",)),
)  # fmt: skip
SOURCE_KEPT = {"ecs": "pyz+py", "ecs.rules.compiler.library": "py", "systems": "py"}
"""A manifest's fingerprint covers the source of `ecs`. Checking a rule reads the other two."""
SYSTEM_LIBRARIES = ("libstdc++.so", "libgcc_s.so")
"""Libraries to leave out: the player's OpenGL driver loads them, and fails with older copies."""
LAUNCHER = """\
from pathlib import Path
from games.standalone import run_packed
run_packed({name!a}, Path(__file__).with_name({folder!a}), {source!a}, {server!a})
"""
BACKCOURT_LAUNCHER = """\
from games.standalone import run_packed_backcourt
run_packed_backcourt()
"""
BundledFile = tuple[str, str, str]
"""PyInstaller's record of one file: its name in the program, its path here, and its kind."""


class Recipe(Struct):
    name: str
    root: str
    source: str
    """The game's file, or `module:name`. It is empty for Backcourt itself, with all its games."""
    server: str
    """The address of the game's own server, if it names one."""
    files: list[str]
    loose: bool
    libraries: str
    """The folder of the compiled rules."""
    loaded: list[str]
    """The modules that loading the game imported."""
    read: list[str]
    """The modules whose source a rule or the digest comes from, which is read at each start."""
    icon: str | None
    """The executable's icon file. Only a Windows executable holds an icon."""


def executables(name: str) -> dict[str, bool]:
    """Return a program's executables, each with whether it has a console. The last always has.

    On Windows an executable either opens a console, or has none to print to.
    """
    if sys.platform == "win32":
        return {f"{name}.exe": False, f"{name}-console.exe": True}
    return {name: True}


def bundle(recipe_file: str) -> None:
    from PyInstaller.building.api import COLLECT, EXE, PYZ
    from PyInstaller.building.build_main import Analysis

    recipe = json.decode(Path(recipe_file).read_bytes(), type=Recipe)
    root, launcher = Path(recipe.root), Path(recipe_file).with_name("backcourt-launcher.py")
    code = LAUNCHER if recipe.source else BACKCOURT_LAUNCHER
    launcher.write_text(
        code.format(
            name=recipe.name, folder=GAME_FOLDER, source=recipe.source, server=recipe.server
        )
    )
    sys.path += [str(_folder_of("games").parent), recipe.root]
    scripts = [str(root / recipe.source)] if is_file(recipe.source) else []
    found = Analysis(
        [str(launcher), *scripts],
        hiddenimports=["_cffi_backend", *_modules_in(*IMPORTED_BY_NAME), *recipe.loaded],
        excludes=list(NOT_NEEDED),
        datas=[*_data(recipe)],
        module_collection_mode=SOURCE_KEPT | dict.fromkeys(recipe.read, "py"),
    )

    # The game's modules stay files among its others, so that each finds what is beside it.
    own = {*recipe.files, *(Path(each).name for each in scripts)}
    pure = [each for each in found.pure if not _claim(each, recipe, own)]
    data = [each for each in found.datas if not _claim(each, recipe, own) and _is_public(each)]
    data += [(f"{GAME_FOLDER}/{file}", str(root / file), "DATA") for file in sorted(own)]
    Path(recipe_file).with_name("packed.json").write_bytes(json.encode(sorted(own)))

    found.pure[:] = pure
    started = [each for each in found.scripts if each[1] not in scripts]
    archive = PYZ(found.pure)
    programs = [
        EXE(
            archive, started, exclude_binaries=True, name=name, console=console,
            contents_directory=CONTENTS, icon=recipe.icon if sys.platform == "win32" else None,
        )
        for name, console in executables(recipe.name).items()
    ]  # fmt: skip
    binaries = [each for each in found.binaries if not each[0].startswith(SYSTEM_LIBRARIES)]
    COLLECT(*programs, binaries, data, name=recipe.name)


def _claim(entry: BundledFile, recipe: Recipe, own: set[str]) -> bool:
    """Tell whether a module or file is the game's own, and if so add it to `own`."""
    name, path = entry[0], Path(entry[1])
    if not path.is_relative_to(recipe.root) or not is_file(path.name):
        return False
    relative = path.relative_to(recipe.root)
    if recipe.loose and is_beside(Path(name).parts[0], path, Path(recipe.root)):
        own.add(relative.as_posix())
    return relative.as_posix() in own


def _is_public(entry: BundledFile) -> bool:
    """Tell whether to pack a file. pip's note of a package's origin would show a private path."""
    return Path(entry[0]).name != "direct_url.json"


def _folder_of(package: str) -> Path:
    spec = find_spec(package)
    assert spec
    assert spec.origin
    return Path(spec.origin).parent


def _modules_in(*packages: str) -> Iterator[str]:
    """List a package's modules by its files: importing pyglet's would need every platform."""
    for package in packages:
        folder = _folder_of(package)
        for path in folder.rglob("*"):
            if path.name.endswith(tuple(all_suffixes())) and (path.parent / "__init__.py").exists():
                parts = [*path.relative_to(folder).parent.parts, path.name.partition(".")[0]]
                name = ".".join([package, *parts]).removesuffix(".__init__")
                if not name.startswith(NOT_NEEDED):
                    yield name


def _data(recipe: Recipe) -> Iterator[tuple[str, str]]:
    """Yield files, and the folders that they go in. Metadata has the version and the licences."""
    from PyInstaller.utils.hooks import collect_data_files, copy_metadata

    yield from copy_metadata("backcourt", recursive=True)
    yield from collect_data_files("ecs.rules", includes=["c/*.h", "c/library/*.h"])
    yield from ((str(each), "ecs/rules/prebuilt") for each in Path(recipe.libraries).iterdir())
    built_in = {
        each for each in recipe.loaded if each.startswith("games.") and each.count(".") == 1
    }
    for package in ("render", "net", *sorted(built_in)):
        yield from collect_data_files(package, excludes=["**/*.[ch]", "**/*.pyi", "**/*.o"])
