"""The cache of compiled rules, tried by whole processes as a user's machine would try it."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from ecs.rules.compiler import build
from tests.platforms import cache_in, no_compilers, posix_only

GAME = """\
from ecs import I32, Component, Schedule, World, rule
import tuning

class Count(Component):
    n: I32

@rule
def count(of: Count) -> None:
    of.n = tuning.boosted(tuning.STEP)

world, schedule = World(), Schedule(count)
entity = world.spawn(Count())
schedule.run(world)
print(world.get(entity, Count).n, "compiled" in str(schedule))
"""
CACHE = "Cache" if sys.platform == "win32" else ""
TUNING = "STEP = {}\ndef boosted(n: int) -> int:\n    return n * {}\n"


class Project:
    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache" / "backcourt" / CACHE / "rules"
        self.environment = os.environ | {
            **cache_in(folder / "cache"),
            "PYTHONPATH": str(Path(__file__).parents[4]),
            "PYTHONDONTWRITEBYTECODE": "1",
            "BACKCOURT_RULES": "c",
        }
        (folder / "game.py").write_text(GAME)
        self.tune(2, 10)

    def tune(self, step, boost):
        (self.folder / "tuning.py").write_text(TUNING.format(step, boost))

    def start(self, **variables):
        return subprocess.Popen(
            [sys.executable, "game.py"], cwd=self.folder, env=self.environment | variables,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
        )  # fmt: skip

    def run(self, **variables):
        output, self.errors = self.start(**variables).communicate(timeout=120)
        return output.strip()

    def run_without_compilers(self, **variables):
        return self.run(**no_compilers(self.folder, self.environment) | variables)

    def libraries(self):
        return sorted(self.cache.glob(f"*{build.SUFFIX}"))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_a_cached_library_needs_no_compiler_and_is_private(project):
    assert project.run() == "20 True"
    assert project.run_without_compilers() == "20 True"
    assert not project.errors
    (library,) = project.libraries()
    assert os.name != "posix" or not any(
        each.stat().st_mode & 0o077 for each in (library, project.cache)
    )


def test_an_edited_constant_or_helper_in_another_file_is_noticed(project):
    assert project.run() == "20 True"
    project.tune(3, 10)
    assert project.run() == "30 True"
    project.tune(3, 11)
    assert project.run() == "33 True"


def test_processes_can_compile_at_once(project):
    processes = [project.start() for _ in range(3)]
    assert [each.communicate(timeout=120) for each in processes] == [("20 True\n", "")] * 3
    assert all(each.suffix == build.SUFFIX for each in project.cache.iterdir())


@pytest.mark.parametrize("kept", [0, 5000])
def test_a_truncated_library_is_built_again(project, kept):
    project.run()
    (library,) = project.libraries()
    os.truncate(library, kept)
    assert project.run() == "20 True"
    assert project.run_without_compilers() == "20 True"


def test_a_cache_that_cannot_be_made_is_done_without(project):
    # Permissions do not stop root, but a file in the folder's place does.
    (project.folder / "cache").write_text("")
    assert project.run() == "20 True"
    assert not project.errors


@posix_only("a mode says who may write to a file")
@pytest.mark.parametrize("opened", ["library", "folder"])
def test_what_others_could_have_written_is_never_loaded(project, opened):
    project.run()
    (library,) = project.libraries()
    (library if opened == "library" else project.cache).chmod(0o777)
    assert project.run_without_compilers() == "20 False"
    assert project.run() == "20 True"


def test_without_a_compiler_rules_are_interpreted_with_one_warning(project):
    with (project.folder / "game.py").open("a") as game:
        game.write("Schedule(rule(name='again')(count.run.__wrapped__), count).run(world)\n")
    assert project.run_without_compilers(CC="no-such-compiler") == "20 False"
    assert project.errors.count("rules run in the interpreter") == 1
    assert "no-such-compiler" in project.errors
    assert "ziglang is broken" in (project.cache / "failed.log").read_text()


@pytest.mark.parametrize(
    "script",
    [
        "raise SystemExit('unsupported option -fPIC')",
        "pass",
        "import sys; open(sys.argv[sys.argv.index('-o') + 1], 'w').write('for another CPU')",
    ],
    ids=["fails", "makes nothing", "makes what does not load"],
)
def test_after_a_compiler_that_does_not_work_the_next_is_used(project, script):
    (fake := project.folder / "fake cc.py").write_text(script)
    assert project.run(CC=f'"{sys.executable}" "{fake}"') == "20 True"
    assert project.errors.count("UserWarning: CC is") == 1
    assert len(project.libraries()) == 1


@pytest.mark.parametrize(("form", "more"), [("{}", []), ('"{}"', []), ('"{}" -O1', ["-O1"])])
def test_cc_may_have_a_space_in_its_path(tmp_path, monkeypatch, form, more):
    (program := tmp_path / "Program Files" / "clang.exe").parent.mkdir()
    program.touch(0o700)
    monkeypatch.setenv("CC", form.format(program))
    assert build.compilers()[0] == [str(program), *more]


def test_on_windows_a_backslash_in_cc_is_part_of_a_path(monkeypatch):
    monkeypatch.setenv("CC", r"C:\tools\zig.exe cc")
    monkeypatch.setattr(build, "sys", SimpleNamespace(platform="win32"))
    assert build._chosen_compiler() == [r"C:\tools\zig.exe", "cc"]


def test_another_processors_name_keeps_the_key_but_not_the_cache(project, monkeypatch):
    """An x86-64 Python on an Arm laptop is told that the machine is ARM64."""
    project.run()
    (library,) = project.libraries()
    cached, key = library.stem.partition("-")[0], build.key_of("code")
    assert build._cached(cached, project.cache) == library
    monkeypatch.setattr("platform.machine", lambda: "ARM64")
    build._environment.cache_clear()
    assert build.key_of("code") == key
    assert build._cached(cached, project.cache) is None
