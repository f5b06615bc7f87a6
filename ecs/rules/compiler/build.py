"""Compiles a program's C into a shared library, and keeps that in a cache.

A library is found by a hash of its C without the comments, the headers and the flags. Every helper
and constant that a rule uses is in its C, so no edit goes unnoticed, in whichever file it is made.
"""

import ctypes
import os
import platform
import shlex
import shutil
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path

from ecs.errors import RuleError

HEADERS = Path(__file__).parent.parent / "c"
PREBUILT = Path(__file__).parent.parent / "prebuilt"
"""Where the package's build puts the libraries of the built-in games."""
SUFFIX = ".dll" if sys.platform == "win32" else ".so"
# Every machine must get the same bits, so no multiply may be fused with an add.
FLAGS = ("-std=c11", "-O3", "-ffp-contract=off", "-fno-fast-math", "-fno-math-errno")
MOST_CACHED = 1000


@cache
def _environment() -> bytes:
    library = sorted(f"library/{each.name}" for each in (HEADERS / "library").glob("*.h"))
    names = "prelude.h", "run.h", "arithmetic.h", "rule.h", *library
    headers = [(HEADERS / name).read_text("utf-8") for name in names]
    return repr((headers, FLAGS, sys.platform, platform.machine())).encode()


def _digest(*parts: bytes) -> str:
    return blake2b(b"".join(parts), digest_size=16).hexdigest()


def key_of(text: str) -> str:
    return _digest(_environment(), text.encode())


def prebuilt_path(key: str) -> Path:
    return PREBUILT / f"{key}{SUFFIX}"


def find_compiler() -> list[str] | None:
    """Return the command in `CC`; or else the system's compiler, or the `ziglang` package's."""
    if chosen := shlex.split(os.environ.get("CC", ""), posix=os.name == "posix"):
        return chosen if shutil.which(chosen[0]) else None
    found = next(filter(shutil.which, ("cc", "gcc", "clang")), None)
    return (
        [found]
        if found
        else [sys.executable, "-m", "ziglang", "cc"]
        if find_spec("ziglang")
        else None
    )


class NoCompilerError(RuleError):
    """There is no C compiler that works. Its message says what was tried."""


def load(texts: Mapping[str, str]) -> list[ctypes.CDLL]:
    """Return a library for each text: one that was built with the package, cached, or new.

    Each text is given under its code, which is what the library is found by.
    """
    keys = {key_of(code): text for code, text in texts.items()}
    paths = {key: path for key in keys if (path := prebuilt_path(key)).exists()}
    if len(paths) == len(keys):
        return [ctypes.CDLL(str(paths[key])) for key in keys]
    from concurrent.futures import ThreadPoolExecutor

    with _cache_folder() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:

        def find(key: str) -> Path:
            return paths.get(key) or _cached(key, folder) or _compile(keys[key], key, folder)

        try:
            return [ctypes.CDLL(str(path)) for path in pool.map(find, keys)]
        except OSError as error:
            raise NoCompilerError(f"a library could not be made or loaded: {error}") from None


def _cached(key: str, folder: Path) -> Path | None:
    """Loading a damaged library can kill the process, so its name holds a hash of its bytes."""
    for path in folder.glob(f"{key}-*{SUFFIX}"):
        with suppress(OSError):
            if _is_private(path) and path.stem == f"{key}-{_digest(path.read_bytes())}":
                path.touch()
                return path
    return None


def prebuild(name: str, text: str, folder: Path) -> None:
    """Put the library of some C in a folder that will be `PREBUILT` in a packed program."""
    if (PREBUILT / name).exists():
        shutil.copy(PREBUILT / name, folder)
    else:
        with _cache_folder() as cache_folder:
            shutil.copyfile(_compile(text, Path(name).stem, cache_folder), folder / name)


def _is_private(path: Path) -> bool:
    """Tell whether nobody but this user can write to a file or a folder."""
    if sys.platform == "win32":
        return True
    status = path.stat()
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


@contextmanager
def _cache_folder() -> Iterator[Path]:
    """Yield the user's cache; or if that is read-only or not private, a temporary folder."""
    from tempfile import TemporaryDirectory

    from platformdirs import user_cache_path

    folder, usable = user_cache_path("backcourt", appauthor=False) / "rules", False
    with suppress(OSError):
        for each in (folder.parent, folder):
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
        usable = _is_private(folder.parent) and _is_private(folder) and os.access(folder, os.W_OK)
    if usable:
        yield folder
        return
    with TemporaryDirectory(prefix="backcourt-", ignore_cleanup_errors=True) as temporary:
        yield Path(temporary)


def _compile(text: str, key: str, folder: Path) -> Path:
    """Build in a folder apart and then rename, so that two processes can do this at once."""
    import subprocess
    from tempfile import TemporaryDirectory

    compiler = find_compiler()
    if compiler is None:
        raise NoCompilerError("there is no C compiler")
    with TemporaryDirectory(dir=folder) as work:
        source, library = Path(work, "rules.c"), Path(work, f"rules{SUFFIX}")
        source.write_text(text, "ascii")
        options = [*FLAGS, "-w", "-shared", "-fPIC", f"-I{HEADERS}", "-o", str(library)]
        options += ["-g"] * ("\n#line " in text)
        command = [*compiler, *options, str(source), "-lm"]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if done.returncode:
            log = folder / "failed.log"
            log.write_bytes(done.stderr)
            raise NoCompilerError(f"{shlex.join(compiler)} failed; its output is in {log}")
        library.chmod(0o700)
        path = library.replace(folder / f"{key}-{_digest(library.read_bytes())}{SUFFIX}")
    with suppress(OSError):  # Another process may be clearing out too.
        for old in sorted(folder.glob(f"*{SUFFIX}"), key=os.path.getmtime)[:-MOST_CACHED]:
            old.unlink()
    return path
