"""Makes a release's samples. It runs on that release, whose private names it uses.

    RELEASE/.venv/bin/python tests/release/make_samples.py RELEASE

RELEASE is a built clone. What the release stores goes to `samples/COMMIT/`, and stays for good.
What its manual shows replaces `samples/manual/` and `samples/examples/`. The key in `server.pem`
guards nothing.
"""

import json
import re
import runpy
import shutil
import subprocess
import sys
import textwrap
import wave
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from installs import Install, wait_for
from surface import surface

from ecs import save_world
from games.pong import PONG
from net import Client

SAMPLES = Path(__file__).resolve().parent / "samples"
SEED = 7
TICKS = {"hoops": 900, "pong": 1800, "breaker": 900, "coins": 300}
"""Enough for a score, and too few for a result."""
PLAYED_ON = 200
GAMES = ["coins.py", "particles.py", "topple.py", "arena/arena.py"]
BLOCK = re.compile(r"^( *)```python\n(.*?)^\1```$", re.DOTALL | re.MULTILINE)


def make_match(release, folder, name):
    """Record a bot match, save it at its last tick, and return what a test should find."""
    source = str(folder / "coins.py") if name == "coins" else name
    game = import_module("games.catalog").find_game(source)
    options = ["--seed", SEED, "--ticks", TICKS[name], "--record", name]
    (played,) = release.json("sim", source, *options)["matches"]
    shutil.copy(*(release.home / name).iterdir(), folder / f"{name}.replay")
    assert any(played["score"])
    assert played["winner"] is None
    world, bots = game.new_world(), game.new_bots()
    (match,) = game.open(world, SEED).tolist()
    for _ in range(TICKS[name]):
        game.step_offline(world, bots)
    save_world(world, folder / f"{name}.bcw")
    facts = {key: played[key] for key in ("seed", "ticks", "score", "checksum")}
    facts |= {"rules_version": game.rules_version, "entities": len(world)}
    facts["world_checksum"] = f"{world.checksum():016x}"
    bots = game.new_bots()
    for _ in range(PLAYED_ON):
        game.step_offline(world, bots)
    return facts | {"played_on": [PLAYED_ON, f"{world.matches.checksum(match):016x}"]}


def make_bodies(folder):
    """Save rigid bodies in mid-match, with the contacts that they carry between ticks."""
    game = import_module("games.catalog").find_game(str(SAMPLES / "examples" / "topple.py"))
    world, bots = game.new_world(), game.new_bots()
    game.open(world, SEED)
    for _ in range(120):
        game.step_offline(world, bots)
    save_world(world, folder / "topple.bcw")


def make_online_replay(folder):
    """Record as a player's own machine does."""
    recorder = import_module("net.replay.online").OnlineRecorder(
        PONG, lambda: folder / "online.replay"
    )
    world, bots = PONG.new_world(), PONG.new_bots()
    PONG.open(world, SEED)
    for tick in range(1, 61):
        PONG.step_offline(world, bots)
        recorder.note(world, tick)
    recorder.confirm(60, ["Zoë", "Ada"])
    recorder.finish()


def make_crash_and_profile(release, folder):
    data, game = release.home / "crashed", SAMPLES / "fragile.py"
    with (
        release.serve("--game", game, "--data", data) as served,
        Client(runpy.run_path(str(game))["FRAGILE"], served["address"], folder=data) as client,
    ):
        client.quick_match()
        while client.status != "closed":
            with suppress(ValueError):  # Its prediction fails before the server does.
                client.poll()
        (world,) = wait_for(lambda: list(data.glob("crashes/*/world.bcw")))
    shutil.copytree(world.parent, folder / "crash")
    trace = folder / "crash" / "traceback.txt"
    trace.write_text(re.sub(r'File ".*/', 'File "', trace.read_text()))
    release.backcourt("profile", "pong", "--ticks", 20, "--save", folder / "profile.json")


def make_server_files(release, folder):
    """Have a real server make its certificate and ban two networks, and a client pin it."""
    data = release.home / "served"
    with release.serve("--data", data) as served:
        for target in ("192.0.2.7", "2001:db8::/64"):
            release.backcourt("admin", "ban", target, "--data", data)
        with Client(PONG, served["address"], folder=data) as client:
            wait_for(lambda: client.poll() or client.status != "connecting")
    for name in ("server.pem", "bans.json", "known_servers.json"):
        shutil.copyfile(data / name, folder / name)
    config = (SAMPLES / "9386120" / "server.toml").read_text("utf-8")
    gained = (
        'trusted_proxies = ["192.0.2.0/24"]\norigins = ["https://play.example.org"]\n'
        "keep_bytes = 1000000000\nannounce = false\n\n[limits]\naddress_share = 0.9\n"
    )
    config = config.partition("\n")[2].replace("\n[limits]\n", gained) + 'style = "classic"\n'
    (folder / "server.toml").write_text(config, "utf-8")
    for name in ("tls/chain.pem", "tls/key.pem", "mine/coins.py", "server.toml"):
        (release.home / name).parent.mkdir(exist_ok=True)
        own = "server.pem" if name.startswith("tls") else Path(name).name
        shutil.copyfile(folder / own, release.home / name)
    release.backcourt("serve", "--check", "--config", "server.toml")


def make_player_files(folder):
    preferences, records = map(import_module, ["render.preferences", "games.app.records"])
    file = preferences.PreferenceFile(folder / "settings.json")
    file.values = preferences.Preferences(
        volume=40,
        music_volume=15,
        hints=False,
        bot_level="hard",
        full_screen=True,
        touch_controls=True,
        bindings={"hoops": {"jump": ["J", "MOUSE_MIDDLE"]}},
        games={"hoops": {"winning_score": 21}},
        name="Zoë",
        servers=["192.0.2.1:7777"],
    )
    file.save()
    kept = records.Records(
        records.VERSION,
        {"Snails": records.Meetings(won=2, lost=1, best_margin=7, fastest_seconds=75)},
        {"dunks": 3},
        [records.HighScore(4210, 3, "2026-12-29")],
    )
    records.write_stored(folder / "records.json", kept)


def copy_examples(release, clone):
    """Keep the examples, with sounds cut short, and note what each prints or plays."""
    folder = SAMPLES / "examples"
    shutil.rmtree(folder, ignore_errors=True)
    left_out = shutil.ignore_patterns("__pycache__", "make_assets.py", "learning")
    shutil.copytree(clone / "examples", folder, ignore=left_out)
    for path in folder.rglob("*.wav"):
        with wave.open(str(path)) as whole:
            form, start = whole.getparams(), whole.readframes(200)
        with wave.open(str(path), "w") as short:
            short.setparams(form)
            short.writeframes(start)
    scripts = sorted({path.name for path in folder.glob("*.py")} - {*GAMES})
    return {
        "prints": {name: release.python(folder / name) for name in scripts},
        "plays": {
            name: release.json("sim", folder / name, "--ticks", 90)["matches"] for name in GAMES
        },
    }


def copy_manual(clone, expected):
    """Keep each page's code, and the public names that some page shows."""
    (folder := SAMPLES / "manual").mkdir(exist_ok=True)
    paths = sorted([clone / "README.md", *clone.glob("docs/**/*.md")])
    pages = {path.stem: path.read_text("utf-8") for path in paths}
    code = {
        name: "\n".join(textwrap.dedent(block) for _, block in BLOCK.findall(text))
        for name, text in pages.items()
    }
    tables = [f"{name} = '''\n{text}'''\n" for name, text in code.items() if text]
    (folder / "pages.toml").write_text("\n".join(tables), "utf-8")
    (folder / "examples.json").write_text(json.dumps(expected, indent=1) + "\n")
    spans = re.findall(r"```.*?```|`[^`]+`", "\n".join(pages.values()), re.DOTALL)
    shown = set(re.findall(r"\w+", " ".join(spans)))
    lines = [
        f"{name}: {parameters}".removesuffix(": ")
        for name, parameters in surface().items()
        if (last := re.findall(r"\w+", name)[-1]) in shown or last.startswith("__")
    ]
    (folder / "surface.txt").write_text("\n".join(lines) + "\n")


def main(clone):
    commit = subprocess.check_output(["git", "-C", clone, "rev-parse", "--short=7", "HEAD"])
    (folder := SAMPLES / commit.decode().strip()).mkdir()
    with TemporaryDirectory() as home:
        release = Install(clone, Path(home))
        copy_manual(clone, copy_examples(release, clone))
        shutil.copy(clone / "examples" / "coins.py", folder)
        matches = {name: make_match(release, folder, name) for name in TICKS}
        (folder / "matches.json").write_text(json.dumps(matches, indent=2) + "\n")
        make_bodies(folder)
        make_online_replay(folder)
        make_crash_and_profile(release, folder)
        make_server_files(release, folder)
        make_player_files(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
