"""The tower defence of `examples/towers`, among 50 towers and a thousand creeps."""

import shutil
import time
from dataclasses import replace
from functools import partial
from timeit import timeit

import numpy as np
import pytest

from ecs import BOT, PERSON, Level, OneMatch
from net import Client, Impairment, Server
from net.protocol.controls import InputLayout
from net.protocol.orders import OutgoingOrders
from net.protocol.state import encode_state
from net.protocol.stats import Stats
from net.replay.recorder import Recorder
from net.rollback.deltas import TickInputs
from net.rollback.timeline import Timeline
from perf.test_render import time_frames
from systems import Position
from systems.collision import Collider
from tests.conftest import _own_user_folders, display, window  # noqa: F401
from tests.net.firewall import Firewall
from tests.net.loopback import play, poll_until
from tests.test_towers import FILE, Defence, load

TICKS, SECONDS = 48, 8
"""A cannon fires once in `TICKS`, so a run of that many has every tower's shot."""


@pytest.fixture(scope="module")
def towers():
    return load()


def besiege(towers, world, match, creeps=1000):
    """Stand 50 towers in five fences, and strew the ground with creeps that no shot kills."""
    tiles, dice = towers.map_of(OneMatch.of(world)), np.random.default_rng(0)
    fences = [(4 + 5 * n, y + 3 * (n % 2)) for n in range(5) for y in range(3, 13)]
    field = towers.ways_in(tiles, fences)
    ground = np.argwhere((field.distances > 15) & (field.distances < np.inf))[:, ::-1]
    built = towers.Tower(kind=1 + np.arange(50) % 3, rank=1, wait=np.arange(50) % 9)
    world.spawn_batch(50, built, Position(xyz=[*map(tiles.centre_of, fences)]), match=match)
    lanes = dice.uniform(-13, 13, (creeps, 3)) * (1, 1, 0)
    at = Position(xyz=np.add([*map(tiles.centre_of, dice.choice(ground, creeps))], lanes))
    swarm = towers.Creep(health=10**6, pace=dice.uniform(1, 1.8, creeps), lane=lanes)
    world.spawn_batch(creeps, swarm, at, match=match)


def under_siege(towers, creeps=1000, level=0, game=None):
    defence = Defence(towers, level, game)
    besiege(towers, defence.world, defence.id, creeps)
    assert "boom" in defence.play(ticks=TICKS)
    assert (defence.count(towers.Creep), defence.count(towers.Tower)) == (creeps, 50)
    return defence


def ticks_of(*defences):
    """Return the seconds that a tick of each takes. They take turns, each from one snapshot."""

    def run(defence, start):
        world, inputs = defence.world, defence.game.blank_inputs(defence.world, PERSON)
        world.restore(start)
        return timeit(partial(defence.game.step, world, inputs), number=TICKS) / TICKS

    starts = [(each, each.world.snapshot()) for each in defences]
    return np.min([[run(*each) for each in starts] for _ in range(40)], axis=0)


def test_ten_times_the_creeps_cost_at_most_twelve_times_as_much(ratio, towers):
    many, few = ticks_of(under_siege(towers, 10_000), under_siege(towers))
    ratio("A tick with 10,000 creeps", many, "1,000 creeps", few, at_least=1 / 12)


def with_levels(folder, count):
    """Load the game with copies of its first map, each with its own bushes, as walls of scenery."""
    shutil.copytree(FILE.parent, folder, ignore=shutil.ignore_patterns("*.tmx"))
    first = (FILE.parent / "assets" / "level1.tmx").read_text("utf-8")
    for number in range(count):
        hedge = ",".join("14" if number >> bit & 1 else "13" for bit in range(30))
        text = first.replace(",".join(["13"] * 30), hedge, 1).replace("Meadow", str(number))
        (folder / "assets" / f"level{number:02}.tmx").write_text(text, "utf-8")
    towers = load(folder / FILE.name)

    def scenery(world):
        for number, tiles in enumerate(towers.MAPS):
            tiles.add_walls(world, Collider(channel=1), Level(number=number))

    assert len(towers.MAPS) == count
    return under_siege(towers, level=count - 1, game=replace(towers.TOWERS, scenery=scenery))


def rollback_of(defence, depth=8):
    """Return a function that times the correction of a wrong prediction, `depth` ticks back."""
    game, layout, stats = defence.game, InputLayout(defence.game), Stats()
    timeline = Timeline(game, layout, stats, lambda *_: None, OutgoingOrders())
    state, records = defence.world.matches.export(defence.id), np.zeros((1, 2), layout.dtype)
    records["occupant"] = BOT
    guessed = records.tobytes()
    records["x"] = 1

    def run():
        timeline.load(state, TICKS, guessed)
        timeline.advance(TICKS + depth)
        timeline._newest = records.tobytes()
        timeline._known.append(TickInputs(timeline._newest, None))
        seconds = timeit(lambda: timeline.advance(TICKS + depth), number=1)
        assert stats.rollback_depth == depth
        return seconds

    return run


def test_a_hundred_levels_cost_no_more_than_one(ratio, tmp_path):
    both = with_levels(tmp_path / "many", 100), with_levels(tmp_path / "one", 1)
    many, one = ticks_of(*both)
    ratio("A tick with 100 levels", many, "1 level", one, at_least=0.95)
    sides = [*map(rollback_of, both)]
    many, one = np.min([[run() for run in sides] for _ in range(200)], axis=0)
    ratio("A rollback 8 deep with 100 levels", many, "1 level", one, at_least=0.95)


def test_a_rollback_of_8_beside_the_bare_steps(ratio, towers):
    defence = under_siege(towers)
    world, rollback, start = defence.world, rollback_of(defence), defence.world.snapshot()
    step = partial(defence.game.step, world, defence.game.blank_inputs(world, BOT))
    rounds = [
        (rollback(), timeit(step, lambda: world.restore(start), number=8)) for _ in range(200)
    ]
    ours, theirs = np.min(rounds, axis=0)
    ratio("A rollback 8 deep", ours, "the bare steps", theirs, at_least=0.6)


def besieged_game(towers):
    """Return the game, with a set-up that opens every match in mid-siege."""

    def set_up(world, matches):
        towers.TOWERS.setup(world, matches)
        for match in matches:
            besiege(towers, world, match)

    return replace(towers.TOWERS, setup=set_up)


def test_bytes_on_the_wire(figure, towers, tmp_path):
    game, slow = besieged_game(towers), Impairment(lag=0.15, jitter=0.02)
    with (
        Server([game], hosts=["127.0.0.1"], port=0, folder=tmp_path).start() as server,
        Firewall(server.local_address) as firewall,
        Client(game, firewall.address, impairment=slow, folder=tmp_path) as client,
    ):
        client.quick_match()
        play(client, ticks=30)
        before, started = firewall.udp_bytes.copy(), time.perf_counter()

        def frame():
            client.feed(game.input(x=client.tick % towers.COLUMNS))
            return time.perf_counter() > started + SECONDS

        poll_until(frame, client)
        counted, seconds = firewall.udp_bytes - before, time.perf_counter() - started
        assert (client.stats.desyncs, client.world.query(towers.Creep).count()) == (0, 1000)
    up, down = (counted[way] / seconds for way in ("up", "down"))
    figure("Bytes a second at 150 ms", f"{up:,.0f} up, {down:,.0f} down")
    state = client.world.matches.export(client.world.matches.ids[0])
    figure("The state that a joiner is sent", f"{len(encode_state(state)) / 1000:.0f} kB")


def test_bytes_in_a_replay(figure, towers, tmp_path):
    """A whole match of bots, since a replay packs a crowd worse when its members come and go."""
    game, counts, pauses = towers.TOWERS, [], []
    world, bots = game.new_world(), game.new_bots("hard")
    (match,) = game.open(world, 1).tolist()
    recorder = Recorder(game, world)
    file = recorder.start(match, tmp_path / "siege.replay")
    while not game.results(world).over[0]:
        pauses.append(timeit(partial(recorder.record, game.step_offline(world, bots)), number=1))
        counts.append(world.query(towers.Creep).count())
    recorder.close()
    assert max(counts) > 1000
    size, seconds = file.stat().st_size, len(counts) / game.tick_rate
    each = f"{size / sum(counts):.0f} bytes for each creep in each tick"
    figure("A whole match's replay", f"{size / 1e6:.1f} MB in {seconds:.0f} s: {each}")
    figure("The longest pause to write it", f"{max(pauses) * 1e3:.0f} ms")


def test_a_frame(figure, window, towers):  # noqa: F811
    from games.app.local.match import LocalMatch

    window.push(LocalMatch(window, besieged_game(towers), {0: None}, seed=1))
    figure("A frame", time_frames(window))
