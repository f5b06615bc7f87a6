"""The cache of compiled rules, tried by whole processes as a user's machine would try it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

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
TUNING = "STEP = {}\ndef boosted(n: int) -> int:\n    return n * {}\n"


class Project:
    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache" / "backcourt" / "rules"
        self.environment = os.environ | {
            "XDG_CACHE_HOME": str(folder / "cache"),
            "PYTHONPATH": str(Path(__file__).parents[3]),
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

    def libraries(self):
        return sorted(self.cache.glob("*.so"))


@pytest.fixture
def project(tmp_path):
    if sys.platform != "linux":
        pytest.skip("XDG_CACHE_HOME moves the cache only on Linux")
    return Project(tmp_path)


def test_a_cached_library_needs_no_compiler_and_is_private(project):
    assert project.run() == "20 True"
    assert project.run(CC="no-such-compiler") == "20 True"
    assert not project.errors
    (library,) = project.libraries()
    assert [each.stat().st_mode & 0o077 for each in (library, project.cache)] == [0, 0]


def test_an_edited_constant_or_helper_in_another_file_is_noticed(project):
    assert project.run() == "20 True"
    project.tune(3, 10)
    assert project.run() == "30 True"
    project.tune(3, 11)
    assert project.run() == "33 True"


def test_processes_can_compile_at_once(project):
    processes = [project.start() for _ in range(3)]
    assert [each.communicate(timeout=120) for each in processes] == [("20 True\n", "")] * 3
    assert all(each.suffix == ".so" for each in project.cache.iterdir())


@pytest.mark.parametrize("kept", [0, 5000])
def test_a_truncated_library_is_built_again(project, kept):
    project.run()
    (library,) = project.libraries()
    os.truncate(library, kept)
    assert project.run() == "20 True"
    assert project.run(CC="no-such-compiler") == "20 True"


def test_a_cache_that_cannot_be_made_is_done_without(project):
    # Permissions do not stop root, but a file in the folder's place does.
    (project.folder / "cache").write_text("")
    assert project.run() == "20 True"
    assert not project.errors


@pytest.mark.parametrize("opened", ["library", "folder"])
def test_what_others_could_have_written_is_never_loaded(project, opened):
    project.run()
    (library,) = project.libraries()
    (library if opened == "library" else project.cache).chmod(0o777)
    assert project.run(CC="no-such-compiler") == "20 False"
    assert project.run() == "20 True"


@pytest.mark.parametrize(
    ("compiler", "cause"),
    [("no-such-compiler", "there is no C compiler"), ("false", "false failed")],
)
def test_without_a_compiler_rules_are_interpreted_with_one_warning(project, compiler, cause):
    with (project.folder / "game.py").open("a") as game:
        game.write("Schedule(rule(name='again')(count.run.__wrapped__), count).run(world)\n")
    assert project.run(CC=compiler) == "20 False"
    assert project.errors.count("rules run in the interpreter") == 1
    assert cause in project.errors
