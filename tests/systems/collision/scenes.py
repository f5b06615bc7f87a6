"""Scenes that defeat a grid, a sweep along one axis or a tree, as arguments for `Shapes`.

In each, the number of contacts grows in line with the number of shapes.
"""

import numpy as np

from systems.collision import BOX, SHARED, SPHERE


def _scene(rng, position):
    count = len(position)
    kind = rng.integers(0, 3, count).astype(np.int32)
    used = np.stack([np.ones(count, bool), kind != SPHERE, kind == BOX], axis=1)
    rotation = rng.normal(size=(count, 4))
    return {
        "kind": kind,
        "size": np.float32(rng.uniform(0.25, 0.5, (count, 3)) * used),
        "position": np.float32(position),
        "rotation": np.float32(rotation / np.linalg.norm(rotation, axis=1, keepdims=True)),
    }


def cloud(rng, count, room=3.7):
    """`room` is the volume for each shape. By default there is a contact for every two shapes."""
    return _scene(rng, rng.uniform(0, (count * room) ** (1 / 3), (count, 3)))


def plane(rng, count):
    return _scene(rng, rng.uniform(0, np.sqrt(count * 3), (count, 3)) * (0, 1, 1))


def line(rng, count):
    return _scene(rng, rng.uniform(0, count * 2, (count, 1)) * (0, 0, 1))


def slanted_line(rng, count):
    return _scene(rng, rng.uniform(0, count, (count, 1)) * (1, -1, 1))


def huge_floor(rng, count):
    scene = _scene(rng, rng.uniform(0, np.sqrt(count * 3), (count, 3)) * (1, 0, 1))
    for name, value in zip(scene, (BOX, (1e5, 50, 1e5), (0, -50, 0), (0, 0, 0, 1)), strict=True):
        scene[name][count // 2] = value
    return scene


def stacked_matches(rng, count):
    """Matches of ten shapes in one place, in no order, among a few shapes that they share."""
    group = rng.permutation(count) // 10
    group[:5] = SHARED
    return _scene(rng, rng.uniform(0, 4, (count, 3))) | {"group": group}


def far_clumps(rng, count):
    """Clumps whose distances from each other span five orders of magnitude."""
    scene = cloud(rng, count, room=0.5)
    scene["position"] += rng.choice(4.0 ** np.arange(10), (count, 1)) * (1, 0, -1)
    return scene


def strays(rng, count):
    """A cloud from which one shape in fifty has flown off, to any distance."""
    scene = cloud(rng, count)
    gone = scene["position"][::50]
    gone += rng.normal(size=gone.shape) * 10 ** rng.uniform(0, 14, (len(gone), 1))
    return scene


def lattice(rng, count):
    """Upright boxes in rows, each just into its neighbours, so that many coordinates are equal."""
    side = int(count ** (1 / 3)) + 1
    position = np.stack(np.unravel_index(rng.permutation(count), (side,) * 3), axis=1)
    return {"kind": np.full(count, BOX), "size": np.tile((0.51, 0.5, 0.5), (count, 1)),
            "position": position, "rotation": np.tile((0, 0, 0, 1), (count, 1))}  # fmt: skip


SCENES = [
    cloud,
    plane,
    line,
    slanted_line,
    huge_floor,
    stacked_matches,
    far_clumps,
    strays,
    lattice,
]
