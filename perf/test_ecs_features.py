"""What the optional features and the tools cost, each beside the plain way to do its work."""

import json
import subprocess
import sys
import timeit

import esper
import numpy as np
import pytest

from ecs import Prefab, Profiler, Schedule, World, changed, load_world, save_world, system
from games.cli.analysis.profile_lines import IN_PYTHON
from games.hoops import HOOPS
from perf import ecs_sides
from perf.ecs_sides import PeerPosition, our_world, peer_move, peer_world
from systems import Local, Position, Rotation, propagate
from systems.esper_bridge import bridge

COUNT = 100_000


def hoops_ticks():
    """Return a lone match, and a function that plays the same 50 ticks of it again."""
    world, bots = HOOPS.new_world(), HOOPS.new_bots()
    HOOPS.open(world, 0)
    start = world.snapshot()
    inputs = [HOOPS.step_offline(world, bots) for _ in range(50)]

    def replay():
        world.restore(start)
        for each in inputs:
            HOOPS.step(world, each)

    return world, replay


@pytest.mark.parametrize("state", ["stopped", "running"])
def test_profiler(benchmark, figure, state):
    """The sides take turns, since the difference is smaller than a machine's drift."""
    (world, profiled), (_, plain) = hoops_ticks(), hoops_ticks()
    profiler = Profiler(world)
    profiler.start()
    if state == "stopped":
        profiler.stop()
    times = []
    benchmark.pedantic(
        profiled, setup=lambda: times.append(timeit.timeit(plain, number=1)), rounds=100
    )
    assert bool(profiler.frame().ticks) == (state == "running")
    ratio = np.median(np.array(benchmark.stats["data"]) / times)
    figure(f"A lone Hoops tick, profiler {state}", f"{ratio:.2f} times one never profiled")


def test_how_much_of_a_tick_the_profile_accounts_for(benchmark, figure):
    """The rest is the call from Python, with the profiler's timers or the sampler's switch."""
    command = [sys.executable, "-c", "from games.cli import main; main()"]
    command += ["profile", "hoops", "--matches", "50", "--lines", "--json"]
    report = json.loads(benchmark.pedantic(subprocess.check_output, (command,), rounds=1))
    timed = 1 - report["rest"][-1]["median_us"] / report["tick"]["median_us"]
    sampled = sum(
        each["share"] for each in report["hotspots"][0]["lines"] if each["name"] != IN_PYTHON
    )
    figure("Of a tick of 50 Hoops matches, timed as systems, inputs or commands", f"{timed:.0%}")
    figure("Of a tick of 50 Hoops matches, sampled in a named line", f"{sampled:.0%}")
    assert min(timed, sampled) >= 0.85


def test_watching(benchmark, versus):
    (world, ids), counts = our_world(COUNT), []

    @system(watches=[ecs_sides.Position])
    def watch(world):
        counts.extend(mask.sum() for (mask,) in world.query(changed(ecs_sides.Position)))

    schedule = Schedule(watch)
    schedule.run(world)
    world.set(ids[::100], ecs_sides.Position(xyz=(-1, 0, 0)))
    benchmark.pedantic(schedule.run, (world,), rounds=30)
    assert counts[:3] == [COUNT, COUNT // 100, 0]

    peer_world(COUNT)
    last = {}

    def peer():
        different = 0
        for entity, at in esper.get_component(PeerPosition):
            now = (at.x, at.y, at.z)
            different += last.get(entity) != now
            last[entity] = now
        return different

    assert (peer(), peer()) == (COUNT, 0)
    versus("Find what changed among 100,000", "esper and a dict", peer)


@pytest.mark.parametrize("matches", [2, 1000])
def test_condition(benchmark, versus, matches):
    world = World()
    homes = world.matches.open(np.arange(matches)).repeat(5)
    world.spawn_batch(len(homes), ecs_sides.Position(), ecs_sides.Velocity(), match=homes)
    move, half = system(writes=[ecs_sides.Position])(ecs_sides.move), np.arange(matches) % 2 == 0
    masked, plain = Schedule(move.when(lambda world: half)), Schedule(move)
    benchmark.pedantic(masked.run, (world,), rounds=200)
    work = f"Move 5 bodies in half of {matches:,} matches"
    versus(work, "all, no condition", lambda: plain.run(world))


@pytest.mark.parametrize("roots", [1, 25_000])
def test_propagation(benchmark, versus, roots):
    world, link = World(), Prefab(Position(), Rotation(), Local(xyz=(1, 0, 0)))
    arm = link.but(children=[link.but(children=[link])])
    ids = Prefab(Position(), Rotation(), children=[arm]).spawn(world, roots)
    benchmark.pedantic(Schedule(propagate).run, (world,), rounds=20)

    # The same sums, for one node at a time. A node is [position, rotation, offset, turn, parent].
    nodes = []
    for _ in range(roots):
        for depth in range(4):
            parent = nodes[-1] if depth else None
            nodes.append([(0, 0, 0), (0, 0, 0, 1.0), (1.0, 0, 0), (0, 0, 0, 1.0), parent])

    def peer():
        for node in nodes:
            _, _, (a, b, c), (i, j, k, r), parent = node
            if parent:
                (px, py, pz), (x, y, z, w) = parent[0], parent[1]
                tx, ty, tz = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
                node[0] = (
                    px + a + w * tx + y * tz - z * ty,
                    py + b + w * ty + z * tx - x * tz,
                    pz + c + w * tz + x * ty - y * tx,
                )
                node[1] = (
                    w * i + r * x + y * k - z * j,
                    w * j + r * y + z * i - x * k,
                    w * k + r * z + x * j - y * i,
                    w * r - x * i - y * j - z * k,
                )

    versus(f"Propagate {3 * roots:,} children, 3 deep", "a Python loop", peer)
    hand = world.hierarchy.descendants(ids[-1])[-1]
    assert world.get(hand, Position).xyz.tolist() == list(nodes[-1][0]) == [3, 0, 0]


def test_bridge(benchmark, versus):
    class Move(esper.Processor):
        def process(self):
            for _, (at, velocity) in esper.get_components(*classes.values()):
                at.xyz = [a + v * ecs_sides.DT for a, v in zip(at.xyz, velocity.xyz, strict=True)]

    classes = {kind: type("Old", (), {}) for kind in (ecs_sides.Position, ecs_sides.Velocity)}
    world, _ = our_world(100)
    peer_world(100)
    schedule = Schedule(bridge(Move(), classes=classes, writes=[ecs_sides.Position]))
    schedule.run(world)
    peer_move()
    ecs_sides.assert_equal(world)
    benchmark.pedantic(schedule.run, (world,), rounds=30)
    versus("Move 100 through the bridge", "esper", peer_move)


def test_save_and_load(benchmark, versus, tmp_path):
    (world, ids), path = our_world(COUNT), tmp_path / "world"

    def ours():
        save_world(world, path)
        return load_world(path, ecs_sides.Position, ecs_sides.Velocity)

    assert benchmark.pedantic(ours, rounds=5).checksum() == world.checksum()
    ((at, velocity),) = world.query(ecs_sides.Position, ecs_sides.Velocity)

    def peer():
        with path.open("wb") as file:
            np.savez(file, ids=ids, at=at.xyz, velocity=velocity.xyz)
        with np.load(path) as loaded:
            return dict(loaded)

    versus("Save and load 100,000", "numpy's own .npz", peer)
