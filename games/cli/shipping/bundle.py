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
"""Inside the contents. No module can have this name."""
IMPORTED_BY_NAME = ("ecs", "systems", "render", "net", "games.app", "games.cli", "pyglet", "isal")
"""Packages with modules that no import statement names: the commands, or those that C imports."""
NOT_NEEDED = (
    "games.cli.shipping", "PyInstaller", "setuptools", "distutils", "ziglang",
    "readline",  # It is under the GPL, which a game's author may not want.
    *(() if sys.platform == "darwin" else ("pyglet.libs.darwin",)),
)  # fmt: skip
SOURCE_KEPT = {"ecs": "pyz+py", "ecs.rules.compiler.library": "py", "systems": "py"}
"""A manifest's fingerprint covers the source of `ecs`. Checking a rule reads the other two."""
SYSTEM_LIBRARIES = ("libstdc++.so", "libgcc_s.so")
"""The player's OpenGL driver loads these too, and fails with copies older than its own."""
LAUNCHER = """\
from pathlib import Path
from games.standalone import run_packed
run_packed({name!a}, Path(__file__).with_name({folder!a}), {source!a})
"""
Entry = tuple[str, str, str]
"""PyInstaller's record of one file: its name in the program, its path here, and its kind."""


class Plan(Struct):
    name: str
    root: str
    source: str
    files: list[str]
    loose: bool
    libraries: str
    """The folder of the compiled rules."""
    loaded: list[str]
    """The modules that loading the game imported."""
    read: list[str]
    """The modules whose source a rule or the digest comes from, which is read at each start."""
    icon: str | None
    """Only on Windows does an executable hold one."""


def bundle(plan_file: str) -> None:
    from PyInstaller.building.api import COLLECT, EXE, PYZ
    from PyInstaller.building.build_main import Analysis

    plan = json.decode(Path(plan_file).read_bytes(), type=Plan)
    root, launcher = Path(plan.root), Path(plan_file).with_name("backcourt-launcher.py")
    launcher.write_text(LAUNCHER.format(name=plan.name, folder=GAME_FOLDER, source=plan.source))
    sys.path += [str(_folder_of("games").parent), plan.root]
    scripts = [str(root / plan.source)] if is_file(plan.source) else []
    found = Analysis(
        [str(launcher), *scripts],
        hiddenimports=["_cffi_backend", *_modules_in(*IMPORTED_BY_NAME), *plan.loaded],
        excludes=list(NOT_NEEDED),
        datas=[*_data(plan)],
        module_collection_mode=SOURCE_KEPT | dict.fromkeys(plan.read, "py"),
    )

    # The game's modules stay files among its others, so that each finds what is beside it.
    own = {*plan.files, *(Path(each).name for each in scripts)}
    pure = [each for each in found.pure if not _claim(each, plan, own)]
    data = [each for each in found.datas if not _claim(each, plan, own) and _is_public(each)]
    data += [(f"{GAME_FOLDER}/{file}", str(root / file), "DATA") for file in sorted(own)]
    Path(plan_file).with_name("packed.json").write_bytes(json.encode(sorted(own)))

    found.pure[:] = pure
    started = [each for each in found.scripts if each[1] not in scripts]
    windows = {"icon": plan.icon, "hide_console": "hide-early"} if sys.platform == "win32" else {}
    program = EXE(
        PYZ(found.pure), started, exclude_binaries=True, name=plan.name,
        contents_directory=CONTENTS, **windows,
    )  # fmt: skip
    binaries = [each for each in found.binaries if not each[0].startswith(SYSTEM_LIBRARIES)]
    COLLECT(program, binaries, data, name=plan.name)


def _claim(entry: Entry, plan: Plan, own: set[str]) -> bool:
    """Tell whether a module or file is the game's own, and if so add it to those."""
    name, path = entry[0], Path(entry[1])
    if not path.is_relative_to(plan.root) or not is_file(path.name):
        return False
    relative = path.relative_to(plan.root)
    if plan.loose and is_beside(Path(name).parts[0], path, Path(plan.root)):
        own.add(relative.as_posix())
    return relative.as_posix() in own


def _is_public(entry: Entry) -> bool:
    """pip's note of where a package came from would show a path of the author's machine."""
    return Path(entry[0]).name != "direct_url.json"


def _folder_of(package: str) -> Path:
    spec = find_spec(package)
    assert spec
    assert spec.origin
    return Path(spec.origin).parent


def _modules_in(*packages: str) -> Iterator[str]:
    """Go by the files: importing pyglet's modules would need every platform at once."""
    for package in packages:
        folder = _folder_of(package)
        for path in folder.rglob("*"):
            if path.name.endswith(tuple(all_suffixes())) and (path.parent / "__init__.py").exists():
                parts = [*path.relative_to(folder).parent.parts, path.name.partition(".")[0]]
                name = ".".join([package, *parts]).removesuffix(".__init__")
                if not name.startswith(NOT_NEEDED):
                    yield name


def _data(plan: Plan) -> Iterator[tuple[str, str]]:
    """Yield files, and the folders that they go in. Metadata has the version and the licences."""
    from PyInstaller.utils.hooks import collect_data_files, copy_metadata

    yield from copy_metadata("backcourt", recursive=True)
    yield from collect_data_files("ecs.rules", includes=["c/*.h", "c/library/*.h"])
    yield from ((str(each), "ecs/rules/prebuilt") for each in Path(plan.libraries).iterdir())
    built_in = {each for each in plan.loaded if each.startswith("games.") and each.count(".") == 1}
    for package in ("render", "net", *sorted(built_in)):
        yield from collect_data_files(package, excludes=["**/*.[ch]", "**/*.pyi", "**/*.o"])
