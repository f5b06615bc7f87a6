"""`backcourt profile`."""

import json
from collections import Counter

import pytest

from ecs import Match
from games.cli import main
from games.cli.analysis import profile_run
from games.hoops import HOOPS
from tests.ecs import tiny

NAMES = [system.name for system in HOOPS.schedule.systems]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: (main(["profile", *line.split()]), *capsys.readouterr())


def test_json_accounts_for_the_whole_tick(run):
    status, out, _ = run("hoops --ticks 20 --matches 3 --json")
    report = json.loads(out)
    assert (status, [system["name"] for system in report["systems"]]) == (0, NAMES)
    parts = report["systems"] + report["rest"]
    assert sum(part["mean_us"] for part in parts) == pytest.approx(report["tick_us"])
    assert sum(part["share"] for part in parts) == pytest.approx(1)
    assert all(0 <= part["median_us"] <= part["p99_us"] > 0 for part in parts)
    move = report["systems"][NAMES.index("move")]
    assert (move["rows"], move["reads"]) == (15, ["Gravity"])
    assert {"snapshot", "restore", "checksum"} < {each["name"] for each in report["outside"]}
    assert all(0 <= table["bytes_used"] <= table["bytes_held"] for table in report["tables"])


def test_the_trace_has_an_event_for_each_system_in_each_tick(run, tmp_path):
    assert run("hoops --ticks 7 --trace trace.json")[0] == 0
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert Counter(e["name"] for e in events if e["cat"] == "system") == dict.fromkeys(NAMES, 7)


def test_the_tables_show_a_comparison_a_sweep_and_the_schedule(run, tmp_path):
    run("hoops --ticks 5 --save before.json")
    saved = json.loads((tmp_path / "before.json").read_text())
    saved["systems"][0]["name"] = "[red]retired"
    (tmp_path / "before.json").write_text(json.dumps(saved))
    status, out, _ = run("hoops --ticks 5 --matches 5 --compare before.json --sweep --schedule")
    assert status == 0
    for words in [*NAMES, "new", "'[red]retired'", "had --matches 1", "fixed", "reads   Gravity"]:
        assert words in out


def test_a_sweep_tells_fixed_cost_from_cost_per_match(monkeypatch):
    measure = profile_run.measure

    def linear(game, matches, ticks, seed):
        report, frame = measure(game, matches, ticks, seed)
        report.systems[0].mean_us = 100 + 2 * matches
        return report, frame

    monkeypatch.setattr(profile_run, "measure", linear)
    report, _ = linear(tiny.GAME, 20, 2, 0)
    profile_run.sweep_of(tiny.GAME, report, 0)
    assert [point.matches for point in report.sweep] == [1, 4, 16, 20]
    assert (report.systems[0].fixed_us, report.systems[0].per_match_us) == pytest.approx((100, 2))


def test_a_finished_match_is_replaced():
    run = profile_run.BotRun(tiny.GAME, 2, 0)
    run.world.grid(tiny.Runner)[0].points[0] = 1000
    run.replace_finished()
    assert run.world.per_match(Match)[0].seed.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("line", "text", "cause"),
    [
        ("--compare none.json", "", "none.json: no such file"),
        ("--compare run.json", "junk", "run.json: not a saved profile"),
        ("--compare run.json", '{"version": 1}', "run.json: not a saved profile"),
        ("--compare run.json", '{"version": 2}', "run.json: saved by a newer"),
        ("--trace none/trace.json", "", "folder that exists"),
        ("--flame none/flame.json", "", "folder that exists"),
        ("--ticks 0", "", "--ticks"),
        ("--matches 100001", "", "--matches"),
    ],
)
def test_a_mistake_gets_one_line(run, tmp_path, line, text, cause):
    (tmp_path / "run.json").write_text(text)
    status, out, error = run(f"hoops {line}")
    assert (bool(status), out, error.count("\n")) == (True, "", 1)
    assert cause in error
