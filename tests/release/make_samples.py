"""How `samples/` was made. It runs only on the release, whose private names it uses.

    RELEASE/.venv/bin/python make_samples.py RELEASE

`surface.txt` is what `surface.py` prints there. The key in `server.pem` guards nothing.
"""

import json
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from ecs import save_world
from games.pong import PONG
from net import Client

SAMPLES = Path(__file__).parent / "samples"
SEED = 7
TICKS = {"hoops": 900, "pong": 1800, "breaker": 900, "coins": 300}
"""Enough for a score, and too few for a result."""
PLAYED_ON = 200


def backcourt(*arguments):
    return [Path(sys.executable).with_name("backcourt"), *map(str, arguments)]


def make_match(name, source):
    """Record a bot match, save it at its last tick, and return what a test should find."""
    game = import_module("games.cli.catalog").find_game(source)
    with TemporaryDirectory() as folder:
        options = ["--seed", SEED, "--ticks", TICKS[name], "--record", folder, "--json"]
        (played,) = json.loads(subprocess.check_output(backcourt("sim", source, *options)))[
            "matches"
        ]
        shutil.copy(*Path(folder).iterdir(), SAMPLES / f"{name}.replay")
    assert any(played["score"])
    assert played["winner"] is None
    world, bots = game.new_world(), game.new_bots()
    (match,) = game.open(world, SEED).tolist()
    for _ in range(TICKS[name]):
        game.step_offline(world, bots)
    save_world(world, SAMPLES / f"{name}.bcw")
    facts = {key: played[key] for key in ("seed", "ticks", "score", "checksum")}
    facts |= {"rules_version": game.rules_version, "entities": len(world)}
    facts["world_checksum"] = f"{world.checksum():016x}"
    bots = game.new_bots()
    for _ in range(PLAYED_ON):
        game.step_offline(world, bots)
    return facts | {"played_on": [PLAYED_ON, f"{world.matches.checksum(match):016x}"]}


def make_server_files():
    """Have a real server make its certificate and ban two networks, and a client pin it."""
    with TemporaryDirectory() as folder:
        data = Path(folder)
        command = backcourt("serve", "--host", "127.0.0.1", "--port", 0, "--data", data)
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = next(line for line in server.stdout if "#" in line).strip()
                for target in ("192.0.2.7", "2001:db8::/64"):
                    subprocess.run(backcourt("admin", "ban", target, "--data", data), check=True)
                with Client(PONG, address, folder=data) as client:
                    while client.status == "connecting":
                        client.poll()
            finally:
                server.kill()
        for name in ("server.pem", "bans.json", "known_servers.json"):
            shutil.copyfile(data / name, SAMPLES / name)


def make_settings():
    preferences = import_module("render.preferences")
    file = preferences.PreferenceFile(SAMPLES / "settings.json")
    file.values = preferences.Preferences(
        volume=40,
        hints=False,
        bot_level="hard",
        full_screen=True,
        touch_controls=True,
        bindings={"hoops": {"jump": ["J", "MOUSE_MIDDLE"]}},
        name="Zoë",
        servers=["192.0.2.1:7777"],
    )
    file.save()


if __name__ == "__main__":
    release = Path(sys.argv[1])
    sources = {name: name for name in TICKS} | {"coins": str(release / "examples" / "coins.py")}
    matches = {name: make_match(name, source) for name, source in sources.items()}
    (SAMPLES / "matches.json").write_text(json.dumps(matches, indent=2) + "\n")
    make_server_files()
    make_settings()
    shutil.copyfile(release / "tests/net/hosting/samples/server-1.toml", SAMPLES / "server.toml")
