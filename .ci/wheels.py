"""Builds wheels for several platforms on one Linux machine, with zig as the C compiler.

    python .ci/wheels.py [--output FOLDER] [TARGET...]

Run it from the repository root, with the checkout installed, as `make wheels` does: the installed
package writes the C of the built-in games' rules. A target's Python headers come from conda-forge,
through micromamba, and its numpy headers from numpy's wheel. Any warning of the compiler's is an
error. The wheels use the stable ABI, so each serves every CPython from 3.11 on.
"""

import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from ecs.internal import libraries_of, manifests_of
from ecs.rules.compiler import build


class Target(NamedTuple):
    triple: str
    conda: str
    tag: str
    numpy_tag: str
    extension: str
    library: str


TARGETS = {
    "windows": Target("x86_64-windows-gnu", "win-64", "win_amd64", "win_amd64", ".pyd", ".dll"),
    **{
        f"linux-{cpu}": Target(
            f"{cpu}-linux-gnu.2.17", conda, f"manylinux_2_17_{cpu}", f"manylinux_2_28_{cpu}",
            ".abi3.so", ".so",
        )
        for cpu, conda in (("x86_64", "linux-64"), ("aarch64", "linux-aarch64"))
    },
    "macos-arm64": Target(
        "aarch64-macos.11.0", "osx-arm64", "macosx_11_0_arm64", "macosx_11_0_arm64",
        ".abi3.so", ".so",
    ),
}  # fmt: skip
DEFAULT_TARGETS = ["windows", "linux-x86_64", "linux-aarch64"]
"""The wheel for macOS is built only on request, since nothing on Linux can run it."""
OLDEST_PYTHON = "3.11"
TOOLS = Path("build/wheels").resolve()
"""Keeps zig and the headers from one run to the next."""
WARNINGS = ["-Werror", "-Wall", "-Wextra", "-Wno-unused-function"]
CFFI_WARNINGS = ["-Wno-unused-parameter", "-Wno-missing-field-initializers"]
"""The C that cffi writes needs these."""


def run(*command: object) -> None:
    environment = os.environ | {"PYTHONPATH": str(TOOLS / "site")}
    done = subprocess.run([*map(str, command)], env=environment, capture_output=True, check=False)
    if done.returncode:
        sys.exit((done.stdout + done.stderr).decode(errors="replace"))


def install(folder: Path, *arguments: str) -> None:
    pip = sys.executable, "-m", "pip", "install", "--constraint", "constraints.txt"
    if not folder.exists():
        run(*pip, "--target", folder, *arguments)


def platform_flags(target: Target) -> tuple[list[object], list[object]]:
    """Fetch a target's headers. Return the flags to compile an extension with, and to link it."""
    python, numpy = TOOLS / target.conda / "python", TOOLS / target.conda / "numpy"
    if not python.exists():
        run("micromamba", "create", "--yes", "--no-deps", "--channel", "conda-forge",
            "--platform", target.conda, "--prefix", python, f"python={OLDEST_PYTHON}")  # fmt: skip
    install(numpy, "--only-binary", ":all:", "--platform", target.numpy_tag,
            "--python-version", OLDEST_PYTHON, "numpy")  # fmt: skip
    headers = next(python.glob("include/**/Python.h")).parent
    linking = {
        "win-64": [python / "libs/python3.lib", "-lws2_32"],
        "osx-arm64": ["-undefined", "dynamic_lookup"],
    }
    includes = ["-isystem", headers, "-isystem", numpy / "numpy/_core/include"]
    return includes, linking.get(target.conda, [])


def stage_python(stage: Path) -> None:
    """Put all that is the same on every platform in a folder: the Python, its data and metadata."""
    stage.mkdir()
    run(sys.executable, "setup.py", "build_py", "--build-lib", stage)
    metadata = "import sys, setuptools.build_meta as backend; "
    metadata += "backend.prepare_metadata_for_build_wheel(sys.argv[1])"
    run(sys.executable, "-c", metadata, stage)
    for each in stage.glob("*.egg-info"):
        shutil.rmtree(each)


def write_rules(sources: Path, prebuilt: Path) -> None:
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
    for game in map(resolve_name, project["entry-points"]["backcourt.games"].values()):
        for name, text in libraries_of(game).items():
            (sources / name).with_suffix(".c").write_text(text, "ascii")
        for name, text in manifests_of(game).items():
            (prebuilt / name).write_text(text, "ascii")


def compile_into(stage: Path, target: Target, extensions: list, rules: Path) -> None:
    zig = [sys.executable, "-m", "ziglang", "cc", "-target", target.triple, "-mcpu=baseline"]
    zig += ["-shared", "-s", *build.FLAGS, *WARNINGS, f"-I{build.HEADERS}"]
    includes, linking = platform_flags(target)
    commands = {}
    for extension in extensions:
        own = [f"-I{each}" for each in extension.include_dirs if each != np.get_include()]
        commands[stage / (extension.name.replace(".", "/") + target.extension)] = [
            *zig, *CFFI_WARNINGS, "-include", "prelude.h", "-fvisibility=hidden", *own, *includes,
            *extension.sources, *linking,
        ]  # fmt: skip
    for source in sorted(rules.iterdir()):
        commands[stage / "ecs/rules/prebuilt" / (source.stem + target.library)] = [*zig, source]

    def make(library: Path) -> None:
        with TemporaryDirectory() as work:  # For Windows, zig also writes an import library.
            run(*commands[library], "-o", Path(work, library.name))
            shutil.move(Path(work, library.name), library)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(make, commands))


def pack(stage: Path, target: Target, output: Path) -> None:
    tag = f"cp{OLDEST_PYTHON.replace('.', '')}-abi3-{target.tag}"
    text = f"Wheel-Version: 1.0\nGenerator: backcourt\nRoot-Is-Purelib: false\nTag: {tag}\n"
    (next(stage.glob("*.dist-info")) / "WHEEL").write_text(text)
    run(sys.executable, "-m", "wheel", "pack", stage, "--dest-dir", output)
    print(*output.glob(f"*-{tag}.whl"))


def main() -> None:
    parser = ArgumentParser(description="Build wheels with zig.")
    parser.add_argument("--output", type=Path, default=Path("dist"))
    parser.add_argument("targets", nargs="*", default=DEFAULT_TARGETS, help=", ".join(TARGETS))
    chosen = parser.parse_args()
    if unknown := set(chosen.targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)}; there are: {', '.join(TARGETS)}")
    if not shutil.which("micromamba"):
        sys.exit("Building wheels needs micromamba, which fetches each platform's Python headers.")
    chosen.output.mkdir(parents=True, exist_ok=True)
    install(TOOLS / "site", "ziglang", "wheel")
    with TemporaryDirectory() as work:
        common, rules = Path(work, "common"), Path(work, "rules")
        stage_python(common)
        for folder in (rules, prebuilt := common / "ecs/rules/prebuilt"):
            folder.mkdir()
        write_rules(rules, prebuilt)
        extensions = [
            runpy.run_path(str(binding))["builder"].distutils_extension(work, verbose=False)
            for package in ("ecs", "systems", "net")
            for binding in Path(package).rglob("binding.py")
        ]
        for name in chosen.targets:
            stage = shutil.copytree(common, Path(work, name))
            compile_into(stage, TARGETS[name], extensions, rules)
            pack(stage, TARGETS[name], chosen.output)


if __name__ == "__main__":
    main()
