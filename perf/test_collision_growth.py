"""Cost grows in line with shapes plus contacts, whatever the scene.

The peer is ten scenes of a tenth of the size, so 1 is linear, and 0.1 would be quadratic. Both
sides then run about as long, and a busy machine interrupts them alike.
"""

import numpy as np
import pytest

from systems.collision import Shapes, contacts, raycast
from tests.systems.collision.scenes import SCENES, cloud

PEER = "10 times 10,000"


@pytest.mark.parametrize("scene", SCENES)
def test_contacts_grow_linearly(benchmark, versus, scene):
    rng = np.random.default_rng(0)
    large, small = [scene(rng, 100_000)], [scene(rng, 10_000) for _ in range(10)]

    def passes(scenes):
        """Return the work done: shapes plus contacts."""
        return 100_000 + sum(len(contacts(Shapes(**each))) for each in scenes)

    scale = benchmark.pedantic(passes, (large,), rounds=8) / passes(small)
    work = f"100,000 shapes: {scene.__name__.replace('_', ' ')}"
    versus(work, PEER, lambda: passes(small), at_least=0.5, scale=scale)


def test_rays_grow_linearly(benchmark, versus):
    rng = np.random.default_rng(0)

    def casting(count):
        scene = cloud(rng, count)
        origins, directions = cloud(rng, count)["position"], rng.normal(size=(count, 3))
        return lambda: raycast(Shapes(**scene), origins, directions, 1000)

    hits = benchmark.pedantic(casting(100_000), rounds=3)
    assert (hits["shape"] >= 0).mean() > 0.8
    small = [casting(10_000) for _ in range(10)]
    versus("100,000 rays and shapes", PEER, lambda: [each() for each in small], at_least=0.4)
