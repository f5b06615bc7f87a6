"""Builds the C: the extensions, and the built-in games' rules. All else is in pyproject.toml."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from setuptools import Command, setup
from setuptools.command.build import build
from setuptools.command.build_ext import build_ext

# Every machine must get the same bits, so no multiply may be fused with an add. For MSVC, a
# pragma in the prelude sees to that.
MSVC_FLAGS = ["/O2", "/fp:precise", "/std:c11"]
GCC_AND_CLANG_FLAGS = ["-O3", "-std=c11", "-ffp-contract=off", "-fno-fast-math", "-fno-math-errno"]
PRELUDE = "ecs/rules/c/prelude.h"

PRINT_LIBRARIES = """
import json, pkgutil, sys
from ecs.internal import libraries_of, manifests_of
games = [*map(pkgutil.resolve_name, sys.argv[1:])]
files = (find(game).items() for game in games for find in (libraries_of, manifests_of))
json.dump({name: text for each in files for name, text in each}, sys.stdout)
"""


def flags(compiler) -> list[str]:
    return MSVC_FLAGS if compiler.compiler_type == "msvc" else GCC_AND_CLANG_FLAGS


class BuildExact(build_ext):
    def build_extensions(self) -> None:
        if self.compiler.compiler_type == "msvc":
            more = [f"/FI{Path(PRELUDE).resolve()}"]
        else:
            more = ["-include", PRELUDE, "-fvisibility=hidden"]
        for extension in self.extensions:
            extension.extra_compile_args += flags(self.compiler) + more
            extension.depends.append(PRELUDE)
        super().build_extensions()


class BuildRules(Command):
    """Runs the newly built package to get its games' manifests and C, and compiles the C."""

    user_options = ()
    editable_mode = False

    def initialize_options(self) -> None: ...

    def finalize_options(self) -> None: ...

    def run(self) -> None:
        extensions = self.get_finalized_command("build_ext")
        root, compiler = (
            Path("." if self.editable_mode else extensions.build_lib),
            extensions.compiler,
        )
        project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
        games = project["entry-points"]["backcourt.games"].values()
        printed = subprocess.check_output(
            [sys.executable, "-B", "-c", PRINT_LIBRARIES, *games], cwd=root
        )
        folder = root / "ecs" / "rules" / "prebuilt"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        # Python's own flags ask for debug information, which here would describe a deleted file.
        options = flags(compiler) + ["-g0"] * (compiler.compiler_type != "msvc")
        for name, text in json.loads(printed).items():
            if name.endswith(".json"):
                (folder / name).write_text(text, encoding="ascii")
                continue
            source = Path(extensions.build_temp, name).with_suffix(".c")
            source.write_text(text, encoding="ascii")
            objects = compiler.compile(
                [str(source)], extensions.build_temp, include_dirs=["ecs/rules/c"],
                extra_postargs=options,
            )  # fmt: skip
            # Given a list of exports, MSVC leaves its import library out of the package.
            more = (
                {"export_symbols": []} if compiler.compiler_type == "msvc" else {"libraries": ["m"]}
            )
            compiler.link_shared_object(objects, name, str(folder), **more)


class Build(build):
    sub_commands = (*build.sub_commands, ("build_rules", None))


setup(
    cffi_modules=[
        "ecs/extension/binding.py:builder",
        "systems/extension/binding.py:builder",
        "net/native/c/binding.py:builder",
    ],
    cmdclass={"build": Build, "build_ext": BuildExact, "build_rules": BuildRules},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
