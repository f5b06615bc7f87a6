"""How time and memory grow, from a thousand entities to ten million."""

import timeit
import tracemalloc

import numpy as np
import pytest

from ecs import World
from perf.ecs_sides import DT, SPEED, Position, Velocity, move

COUNTS = [1_000, 10_000, 100_000, 1_000_000, 10_000_000]


def filled(count):
    world = World()
    return world, world.spawn_batch(count, Position(), Velocity(xyz=SPEED))


@pytest.mark.parametrize("count", COUNTS)
def test_time_an_entity(benchmark, figure, count):
    """Bare numpy's move shows what the caches alone do to the cost of a row."""
    world, ids = filled(count)
    saved, shuffled = world.snapshot(), np.random.default_rng(0).permutation(ids)
    position, velocity = np.ones((2, count, 3), np.float32)
    rounds = max(3, min(200, 10_000_000 // count))
    benchmark.pedantic(move, (world,), rounds=rounds)
    works = {
        "bare numpy's move": lambda: np.add(position, velocity * DT, out=position),
        "spawn": lambda: filled(count),
        "get in random order": lambda: world.get(shuffled, Position),
        "snapshot and restore": lambda: world.restore(world.snapshot(saved)),
    }
    times = {"move": benchmark.stats["min"]}
    times |= {name: min(timeit.repeat(run, number=1, repeat=rounds)) for name, run in works.items()}
    each = {name: seconds / count * 1e9 for name, seconds in times.items()}
    figure(
        f"ns an entity, among {count:,}",
        ", ".join(f"{name} {ns:.1f}" for name, ns in each.items()),
        *(("entities", name, count, ns) for name, ns in each.items()),
    )


@pytest.mark.parametrize("count", COUNTS[::2])
def test_an_entity_costs_at_most_32_bytes_beyond_its_components(figure, count):
    """Counted by tracemalloc, after every id has been freed and its slot used again."""
    tracemalloc.start()
    world = World()
    world.despawn(world.spawn_batch(1, Position(), Velocity()))
    empty, _ = tracemalloc.get_traced_memory()
    world.despawn(world.spawn_batch(count, Position(), Velocity()))
    world.spawn_batch(count, Position(), Velocity())
    full, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    beyond = (full - empty) / count - Position.dtype.itemsize - Velocity.dtype.itemsize
    figure(f"An entity among {count:,}, beyond its components", f"{beyond:.1f} bytes")
    assert beyond <= 32
