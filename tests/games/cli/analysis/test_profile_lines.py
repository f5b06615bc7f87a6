"""`backcourt profile --lines`, and what `gdb` and `perf` read: a library's names and lines."""

import json
import os
import platform
import signal

import pytest

from ecs import EcsError
from ecs.internal import Sampler, libraries_of, rules_digest
from games.catalog import find_game
from games.cli import main
from games.cli.analysis import profile_lines

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="sampling needs glibc")

GAME = """\
import math
import numpy as np
from ecs import *

class Count(Component):
    n: I64

class Moves(Input):
    go: I8 = held(0, 9)

def scrambled(n: int, turns: int) -> int:
    for _ in range(turns): n = (n * n + 7) % 1000003
    return n

@rule
def churn(of: Count) -> None:
    of.n = scrambled(of.n, 20000)
    of.n += sorted([of.n % 3] * 20000)[0] + sum([*range(20000)])  # \x1b[31m

@rule
def turn(of: Count) -> None:
    of.n += int(sum(math.sin(of.n + n) for n in range(4000)))

@system()
def on_columns(world):
    np.sort(np.arange(20000.0)[::-1] % 7)

@bot
def think(match: OneMatch, seat: int) -> Moves:
    return Moves(go=scrambled(match.tick, 20000) % 2)

GAME = Game(
    name="busy", rules_version=1, tick_rate=60, seats=1, input=Moves,
    setup=lambda world, matches: world.spawn_batch(len(matches), Count(), match=matches),
    schedule=Schedule(churn, turn, on_columns), bots=lambda level: think,
    results=lambda world: Results(np.zeros((1, 1)), np.zeros(1, bool), np.zeros(1, int)),
)
"""


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BACKCOURT_RULES", "c")
    monkeypatch.setattr(profile_lines, "SECONDS", 0.4)
    (tmp_path / "büsy game.py").write_text(GAME)
    words = "profile", "büsy game.py", "--ticks", "20"
    return lambda line: (main([*words, *line.split()]), *capsys.readouterr())


def test_time_goes_to_the_users_lines_and_helpers(run):
    status, out, _ = run("--lines --json")
    tick, bots = json.loads(out)["hotspots"]
    assert (status, tick["section"], bots["section"]) == (0, "tick", "bots")
    assert sum(each["share"] for each in tick["lines"]) == pytest.approx(1)
    # `sorted`, `sum` and `range` are Python in the compiler's library, and `sin` is the engine's C.
    assert {each.get("file") for each in tick["lines"]} == {"büsy game.py", None}
    hottest = {(each["name"], each.get("line")) for each in tick["lines"][:4]}
    assert hottest == {("scrambled", 12), ("churn", 18), ("turn", 22), ("on_columns", None)}
    assert (bots["lines"][0]["line"], bots["helpers"][0]["name"]) == (12, "think")
    helpers = {each["name"]: each for each in tick["helpers"]}
    churn, scrambled = helpers["churn"], helpers["scrambled"]
    assert churn["share"] == pytest.approx(churn["own_share"] + scrambled["share"])
    assert os.environ["BACKCOURT_RULES"] == "c"


def test_the_tables_and_the_flame_graph_show_the_lines(run, tmp_path):
    status, out, _ = run("--lines --flame flame.json")
    assert (status, "\x1b" in out) == (0, False)
    for words in ("median", "büsy game.py:12 in scrambled", "for _ in range(turns)", "own lines"):
        assert words in out
    graph = json.loads((tmp_path / "flame.json").read_text())
    names = [frame["name"].split()[0] for frame in graph["shared"]["frames"]]
    tick, bots = (
        {tuple(names[number] for number in stack) for stack in profile["samples"]}
        for profile in graph["profiles"]
    )
    assert ("churn", "churn:17", "scrambled:12") in tick
    assert ("turn", "turn:22", "rule_maths_sin") in {stack[:3] for stack in tick}
    assert ("think:30", "scrambled:12") in bots
    for profile in graph["profiles"]:
        assert len(profile["weights"]) == len(profile["samples"])
        assert sum(profile["weights"]) == pytest.approx(profile["endValue"])


def test_a_moved_line_moves_in_the_profile_but_changes_no_library_or_digest(run, tmp_path):
    def identity():
        game = find_game("büsy game.py")
        return [*libraries_of(game)], rules_digest(game)

    run("--lines")
    before = identity()
    (tmp_path / "büsy game.py").write_text(f"\n\n{GAME}")
    assert identity() == before
    assert json.loads(run("--lines --json")[1])["hotspots"][1]["lines"][0]["line"] == 14


@pytest.mark.parametrize("cause", ["addr2line", "a C compiler"])
@pytest.mark.filterwarnings("ignore:rules run in the interpreter")
def test_a_missing_tool_is_named(run, tmp_path, monkeypatch, cause):
    (tmp_path / "büsy game.py").write_text(GAME.replace("1000003", "1000033"))
    if cause == "addr2line":
        monkeypatch.setenv("PATH", "nowhere")
    else:
        monkeypatch.setattr("ecs.rules.compiler.build.compilers", list)
    status, out, error = run("--lines")
    assert (bool(status), out, cause in error) == (True, "", True)


def test_a_sampler_leaves_an_alarm_as_it_was():
    rang = []
    earlier = signal.signal(signal.SIGALRM, lambda *_: rang.append(True))
    try:
        signal.alarm(1000)
        with Sampler(), pytest.raises(EcsError, match="already has a sampler"), Sampler():
            pass
        assert (signal.alarm(0) > 900, rang) == (True, [])
        signal.raise_signal(signal.SIGALRM)
        assert rang
    finally:
        signal.signal(signal.SIGALRM, earlier)
