"""Hoops is one call into C, and the interpreter plays the very same matches."""

import json
import os
import subprocess
import sys

from ecs.internal import plan_of
from games.hoops import HOOPS
from net import Server

BACKCOURT = [sys.executable, "-c", "from games.cli import main; main()"]
SHORT_MATCHES = """
import sys
from games.hoops import HOOPS

print("(compiled)" in str(HOOPS.schedule).splitlines()[0])
world, bots = HOOPS.new_world(), HOOPS.new_bots("hard")
HOOPS.open(world, [1, 2], HOOPS.settings(winning_score=int(sys.argv[1])))
ended = set()
while len(ended) < 2:
    HOOPS.step_offline(world, bots)
    ended.update(HOOPS.results(world).over.nonzero()[0].tolist())
    print(world.checksum())
"""


def run(mode, *command):
    environment = os.environ | {"BACKCOURT_RULES": mode}
    return subprocess.check_output(command, env=environment, text=True, timeout=300)


def test_a_whole_tick_stays_in_c():
    assert plan_of(HOOPS.schedule).whole


def test_whole_matches_agree_tick_by_tick_compiled_and_interpreted():
    compiled, interpreted = (
        run(mode, sys.executable, "-c", SHORT_MATCHES, "3").split() for mode in ("c", "python")
    )
    assert (compiled[0], interpreted[0]) == ("True", "False")
    assert compiled[1:] == interpreted[1:]
    assert len(compiled) > 400


def test_an_interpreted_client_plays_on_a_compiled_server_with_no_desync():
    with Server([HOOPS], hosts=["127.0.0.1"], port=0).start() as server:
        options = ["--game", "hoops", "--players", "2", "--ticks", "200", "--lag", "40", "--json"]
        report = run("python", *BACKCOURT, "bot", str(server.local_address), *options)
    for player in json.loads(report)["players"]:
        assert player["confirmed_ticks"] >= 200
        assert player["desyncs"] == 0
