"""Compiles a program's C into a shared library, and keeps that in a cache.

A library is found by a hash of its C without the comments, the headers and the flags. Every helper
and constant that a rule uses is in its C, so no edit goes unnoticed, in whichever file it is made.
The hash is the same on every platform, so one machine can build the wheels of all.
"""

import ctypes
import os
import platform
import shlex
import shutil
import stat
import sys
import warnings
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
SHARED = ("-shared", "-s") if sys.platform == "win32" else ("-shared", "-fPIC", "-lm")
"""For a Windows target, clang refuses `-fPIC`, and there is no library `m`. Without `-s`, zig
would write debug information, which nothing reads there."""
MOST_CACHED = 1000


@cache
def _environment() -> bytes:
    library = sorted(f"library/{each.name}" for each in (HEADERS / "library").glob("*.h"))
    names = "prelude.h", "run.h", "arithmetic.h", "rule.h", *library
    headers = [(HEADERS / name).read_text("utf-8") for name in names]
    return repr((headers, FLAGS)).encode()


def _digest(*parts: bytes) -> str:
    return blake2b(b"".join(parts), digest_size=16).hexdigest()


def key_of(text: str) -> str:
    return _digest(_environment(), text.encode())


def prebuilt_path(key: str) -> Path:
    return PREBUILT / f"{key}{SUFFIX}"


def _chosen_compiler() -> list[str]:
    """Return the command in `CC`, which may be a path with spaces, in quotes or not."""
    text = os.environ.get("CC", "").strip()
    if shutil.which(text):
        return [text]
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":  # A backslash is part of a path.
        words.escape = ""
    try:
        return list(words)
    except ValueError:  # A quote is left open.
        return [text]


def compilers() -> list[list[str]]:
    """Return the commands to try in turn: `CC`, the system's compilers, and `ziglang`'s."""
    found = [_chosen_compiler(), *([name] for name in ("cc", "gcc", "clang") if shutil.which(name))]
    if find_spec("ziglang"):  # By default, zig would use instructions that a player's CPU may lack.
        found.append([sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline"])
    return [each for each in found if each]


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


def _cached_stem(key: str, library: Path) -> str:
    """Name a library for its bytes, since loading a damaged one can kill the process.

    The platform counts too: Pythons for two processors may share one user's cache.
    """
    from sysconfig import get_platform

    built_for = f"{get_platform()} {platform.machine()}"
    return f"{key}-{_digest(built_for.encode(), library.read_bytes())}"


def _cached(key: str, folder: Path) -> Path | None:
    for path in folder.glob(f"{key}-*{SUFFIX}"):
        with suppress(OSError):
            if _is_private(path) and path.stem == _cached_stem(key, path):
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
    """Return a new library in the cache, from the first compiler that works."""
    failures: dict[str, str] = {}
    for compiler in compilers():
        try:
            path = _compile_with(compiler, text, key, folder)
        except NoCompilerError as error:
            failures[" ".join(compiler)] = str(error)
            continue
        if (chosen := " ".join(_chosen_compiler())) in failures:
            used = " ".join(compiler)
            warnings.warn(
                f"CC is {chosen}, which failed, so rules are compiled with {used}", stacklevel=1
            )
        for old in _oldest(folder):
            with suppress(OSError):  # Another process has removed it, or on Windows is using it.
                old.unlink()
        return path
    if not failures:
        raise NoCompilerError("there is no C compiler")
    log = folder / "failed.log"
    log.write_text("".join(f"{name}:\n{said}\n" for name, said in failures.items()), "utf-8")
    raise NoCompilerError(f"{', '.join(failures)} failed; the output is in {log}")


def _oldest(folder: Path) -> list[Path]:
    """Return the libraries that the cache has no room for."""
    with suppress(OSError):  # Another process may be clearing out too.
        return sorted(folder.glob(f"*{SUFFIX}"), key=os.path.getmtime)[:-MOST_CACHED]
    return []


def _compile_with(compiler: list[str], text: str, key: str, folder: Path) -> Path:
    """Build in a folder apart and then rename, so that two processes can do this at once."""
    import subprocess
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as work:
        source, library = Path(work, "rules.c"), Path(work, f"rules{SUFFIX}")
        source.write_text(text, "ascii")
        options = [*FLAGS, "-w", f"-I{HEADERS}", "-o", str(library), *["-g"] * ("\n#line " in text)]
        try:
            command = [*compiler, *options, str(source), *SHARED]
            subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
            library.chmod(0o700)
        except subprocess.CalledProcessError as error:
            raise NoCompilerError((error.stdout + error.stderr).decode(errors="replace")) from None
        except OSError as error:
            raise NoCompilerError(str(error)) from None
        path = folder / f"{_cached_stem(key, library)}{SUFFIX}"
        with suppress(PermissionError):  # On Windows, another process has loaded the same bytes.
            library.replace(path)
    try:
        ctypes.CDLL(str(path))
    except OSError as error:  # The compiler is for another processor than this Python's.
        path.unlink(missing_ok=True)
        raise NoCompilerError(str(error)) from None
    return path
