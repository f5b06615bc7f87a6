"""Cost grows in line with shapes plus contacts, whatever the scene.

The peer is the same scene at a tenth of the size, so 1 is linear, and 0.1 would be quadratic.
"""

import numpy as np
import pytest

from systems.collision import Shapes, contacts, raycast
from tests.systems.collision.scenes import SCENES, cloud


@pytest.mark.parametrize("scene", SCENES)
def test_contacts_grow_linearly(benchmark, versus, scene):
    small, large = (scene(np.random.default_rng(0), count) for count in (10_000, 100_000))
    many = benchmark.pedantic(lambda: contacts(Shapes(**large)), rounds=8)
    scale = (100_000 + len(many)) / (10_000 + len(contacts(Shapes(**small))))
    work = f"100,000 shapes / {scale:.1f}: {scene.__name__.replace('_', ' ')}"
    versus(work, "10,000 shapes", lambda: contacts(Shapes(**small)), at_least=0.5, scale=scale)


def test_rays_grow_linearly(benchmark, versus):
    def casting(count):
        rng = np.random.default_rng(0)
        scene = cloud(rng, count)
        origins, directions = cloud(rng, count)["position"], rng.normal(size=(count, 3))
        return lambda: raycast(Shapes(**scene), origins, directions, 1000)

    hits = benchmark.pedantic(casting(100_000), rounds=3)
    assert (hits["shape"] >= 0).mean() > 0.8
    versus(
        "100,000 rays and shapes / 10", "10,000 of each", casting(10_000), at_least=0.4, scale=10
    )
