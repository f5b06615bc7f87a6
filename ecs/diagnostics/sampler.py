"""The sampler: at which Python lines compiled rules spend their time.

`ecs/rules/c/sampler.c` notes the C stack at each tick of a timer. Here `addr2line` turns those
addresses into functions and lines, by the tables of libraries that `BACKCOURT_RULES=lines` builds.
"""

import os
import platform
import re
import shutil
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from ecs.errors import EcsError
from ecs.extension import ffi, lib
from ecs.rules.faults import Site
from ecs.state import state_of
from ecs.world import World

T = TypeVar("T")
_INTERVAL = 200
"""Microseconds between samples."""
_WORDS = 2**20
"""Room for the samples of one call. One that lasts over some seconds loses its later samples."""
_LOCATION = re.compile(r"(.*):(\d+)(?: \(discriminator \d+\))?")
_Frames = list[Site | str]
"""Lines of Python, and names of the engine's C functions, the outermost first."""


class Stack(NamedTuple):
    """Where a thread was when it was sampled."""

    section: int
    place: int | None
    """The running system's place in the schedule; or None between systems."""
    lines: tuple[Site, ...]
    """The outermost first. Lines of the compiler's library are left out."""
    natives: tuple[str, ...]
    """The engine's C functions that the last of the lines was inside, the outermost first."""


class Sampler:
    """Samples the calls that go through `run`, inside a `with` block, on one thread."""

    def __init__(self) -> None:
        if platform.libc_ver()[0] != "glibc" or not shutil.which("addr2line"):
            raise EcsError("sampling lines needs Linux with glibc, and addr2line from binutils")
        self._words = ffi.new("uintptr_t[]", _WORDS)
        self._c = ffi.new("rule_sampler *", {"words": self._words, "capacity": _WORDS})
        self._counts: Counter[tuple[int, ...]] = Counter()

    def __enter__(self) -> Self:
        if not lib.rule_start_sampling(self._c, _INTERVAL):
            raise EcsError("this process already has a sampler; stop that one first")
        return self

    def __exit__(self, *_: object) -> None:
        lib.rule_stop_sampling()

    def run(self, section: int, world: World, work: Callable[..., T], /, *arguments: Any) -> T:
        """Return `work(*arguments)`, which works in `world`. Its samples carry the `section`."""
        c = self._c
        c.section, c.world = section, state_of(world).c
        try:
            return work(*arguments)
        finally:
            c.world = ffi.NULL
            if c.used:
                self._collect()

    def _collect(self) -> None:
        words, start = ffi.unpack(self._words, self._c.used), 0
        while start < len(words):
            end = start + lib.RULE_SAMPLE_HEADER + words[start]
            self._counts[tuple(words[start + 1 : end])] += 1
            start = end
        self._c.used = 0

    def stacks(self, sites: Mapping[tuple[str, int], Site]) -> Counter[Stack]:
        """Count the samples. `sites` has each line by the file and number that `#line` gives it."""
        frames = _frames_at({each for sample in self._counts for each in sample[2:]}, sites)
        stacks: Counter[Stack] = Counter()
        for (section, place, *addresses), count in self._counts.items():
            lines: list[Site] = []
            natives: list[str] = []
            for frame, _ in groupby(f for at in addresses[::-1] for f in frames.get(at, ())):
                if isinstance(frame, Site):
                    lines.append(frame)
                    natives.clear()
                else:
                    natives.append(frame)
            if len(lines) > 1 and lines[0].function == lines[1].function:
                del lines[0]  # The step that calls a rule stands at the rule's `def`.
            system = None if place == lib.ECS_BETWEEN_TICKS else place
            stacks[Stack(section, system, tuple(lines), tuple(natives))] += count
        return stacks


def _frames_at(
    addresses: Iterable[int], sites: Mapping[tuple[str, int], Site]
) -> dict[int, _Frames]:
    """Name the addresses that lie in libraries of rules, or in the engine's extensions."""
    offsets: defaultdict[Path, dict[int, int]] = defaultdict(dict)
    offset, frames = ffi.new("uintptr_t *"), {}
    for address in addresses:
        library = Path(os.fsdecode(ffi.string(lib.rule_library_at(address, offset))))
        offsets[library][address] = offset[0]
    for library, by_address in offsets.items():
        of_rules = re.fullmatch(r"[0-9a-f]{32}(-[0-9a-f]{32})?", library.stem)
        if of_rules or library.name.startswith("_native."):
            found = _inlined_calls(library, by_address.values())
            for address, calls in zip(by_address, found, strict=True):
                frames[address] = [*(_lines(calls, sites) if of_rules else _natives(calls))]
    return frames


def _inlined_calls(library: Path, offsets: Iterable[int]) -> list[list[tuple[str, str]]]:
    """Return for each offset the functions that it is inside, with their `file:line`."""
    done = subprocess.run(
        ["addr2line", "--addresses", "--functions", "--inlines", "--exe", library],
        input="\n".join(map(hex, offsets)).encode(),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        raise EcsError(f"addr2line cannot read {library}: {os.fsdecode(done.stderr).strip()}")
    answers = re.split(r"^0x[0-9a-f]+\n", os.fsdecode(done.stdout), flags=re.MULTILINE)[1:]
    rows = [each.splitlines() for each in answers]
    return [[*zip(each[::2], each[1::2], strict=True)][::-1] for each in rows]


def _lines(calls: list[tuple[str, str]], sites: Mapping[tuple[str, int], Site]) -> Iterator[Site]:
    """The C compiler has put its working folder before each file's name."""
    for _, location in calls:
        if found := _LOCATION.fullmatch(location):
            parts, line = found[1].split("/"), int(found[2])
            keys = (("/".join(parts[start:]), line) for start in range(len(parts)))
            site = next((sites[key] for key in keys if key in sites), None)
            if site and not site.hidden:
                yield site


def _natives(calls: list[tuple[str, str]]) -> Iterator[str]:
    """The way in from Python is the same for every system, and so is left out."""
    return (
        name for name, _ in calls if not name.startswith(("_cffi", "rule_play", "play_steps", "??"))
    )
