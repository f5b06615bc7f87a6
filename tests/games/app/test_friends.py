"""The records between friends, and the file that keeps them."""

import json
import shutil
from itertools import count
from pathlib import Path

import pytest

from games.hoops import HOOPS
from games.pong import PONG
from systems.basketball.components import OVER, Player, Scoreboard, Tally
from tests.games.app.test_modes import path  # noqa: F401

SAMPLES = Path(__file__).parent / "samples"
SEEDS = count()
pytestmark = pytest.mark.usefixtures("display", "path")


def finish(names, score, seats=(0, 1, 2, 3), windows=1, **terms):
    from games.app.friends import count_result

    world = HOOPS.new_world()
    HOOPS.open(world, next(SEEDS), HOOPS.settings(**terms))
    board, (player, tally) = world.resource(Scoreboard), world.grid(Player, Tally)
    board.score[0], board.phase[0], player.seat[0] = score, OVER, seats
    tally.points[0, ::2] = score
    for _ in range(windows):
        count_result(HOOPS, HOOPS.view(), world, names)


def people(game=HOOPS):
    from games.app.records import RecordBook

    return RecordBook().friends(game)


def test_results_add_up_to_careers_streaks_and_head_to_heads():
    from games.app.friends import room_lines

    finish(["Ada", "Bo", "Cy", ""], (4, 11))
    finish(["Ada", "", "Bo", "Cy"], (11, 9), windows=2)
    finish(["Cy", "", "Ada", ""], (2, 12))
    finish(["Ada", "", "", ""], (11, 0))
    finish(["Ada", "Bo", "Bo", ""], (11, 0))
    ada = people()["Ada"]
    assert (ada.played, ada.streak, ada.best_streak, ada.figures["points"]) == (3, 2, 2, 27)
    assert room_lines(people(), ["Bo", "Ada", "Stranger", "Cy"]) == [
        "Head to head: Ada 2-1 Cy, Bo 0-1 Ada, Bo 0-1 Cy",
        "Won and lost: Bo 0-2 (lost 2 in a row), Ada 2-1 (won 2 in a row), "
        "Cy 1-2 (lost 2 in a row)",
    ]
    assert (room_lines(people(), ["Stranger"]), people(PONG)) == ([], {})


def test_a_win_goes_to_the_team_that_a_person_ended_on_and_never_to_the_bench():
    finish(["Ada", "Bo", "", "Cy"], (3, 11), seats=(3, 1, 0, 2), team_size=1)
    assert {name: each.beat for name, each in people().items()} == {"Cy": {}, "Ada": {"Cy": 1}}


def test_those_met_longest_ago_make_way(monkeypatch):
    monkeypatch.setattr("games.app.friends.MOST_PEOPLE", 3)
    for rival in ("Bo", "Cy", "Bo", "Di"):
        finish(["Ada", "", rival, ""], (11, 0))
    assert ([*people()], people()["Ada"].beat) == (["Bo", "Ada", "Di"], {"Bo": 2, "Di": 1})


@pytest.mark.parametrize("version", [1, 2])
def test_each_version_of_the_file_opens_whole_and_is_added_to(path, version):  # noqa: F811
    shutil.copy(SAMPLES / f"records-{version}.json", path)
    before = json.loads(path.read_bytes())
    finish(["Bo", "", "Cy", ""], (11, 0))
    after = json.loads(path.read_bytes())
    known = before.pop("friends", {"hoops": {"people": {}}})["hoops"]["people"]
    assert after.pop("friends")["hoops"]["people"].items() > known.items()
    assert after == before | {"version": 2}
