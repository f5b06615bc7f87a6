"""A full pass over a scene, `Shapes` construction included, beside scipy and mujoco."""

import mujoco
import numpy as np
import pytest
from scipy.spatial import cKDTree

from systems.collision import SPHERE, Shapes, contacts
from tests.systems.collision.scenes import cloud

ROOMS = {"sparse": 10, "usual": 1, "dense": 0.125}
"""Volume for each shape, relative to that at which there is a contact for every two shapes."""
RADIUS = 0.5


def full_pass(scene):
    return contacts(Shapes(**scene))


def label(what, count, found):
    return f"{count:,} {what}, {len(found) / count:.2f} contacts each"


def scipy_pass(position):
    """Spheres of one radius are the tree's best case: it needs no second test. It does not sort."""
    a, b = cKDTree(position).query_pairs(2 * RADIUS, output_type="ndarray").T
    gap = position.take(b, axis=0) - position.take(a, axis=0)
    apart = np.sqrt(np.einsum("ij,ij->i", gap, gap))
    return a, b, gap / apart[:, None], 2 * RADIUS - apart


@pytest.mark.parametrize(
    ("count", "room"),
    [(10_000, room) for room in ROOMS] + [(1_000, "usual"), (100_000, "usual")],
)
def test_spheres_beside_scipy(benchmark, versus, count, room):
    position = cloud(np.random.default_rng(0), count, 4.0 * ROOMS[room])["position"]
    scene = {
        "kind": np.full(count, SPHERE, np.int32),
        "size": np.tile(np.float32([RADIUS, 0, 0]), (count, 1)),
        "position": position,
        "rotation": np.tile(np.float32([0, 0, 0, 1]), (count, 1)),
    }
    found = benchmark.pedantic(full_pass, (scene,), rounds=20)

    a, b, normal, depth = scipy_pass(position)
    order = np.lexsort((b, a))
    assert np.array_equal(found["a"], a[order])
    assert np.array_equal(found["b"], b[order])
    assert np.allclose(found["normal"], normal[order], atol=1e-5)
    assert np.allclose(found["depth"], depth[order], atol=1e-5)
    floor = 5 if (count, room) == (10_000, "usual") else None
    work = label("spheres", count, found)
    versus(work, "scipy cKDTree", lambda: scipy_pass(position), at_least=floor)


def mujoco_scene(scene):
    """One free body for each shape. Building it and its kinematics are not timed."""
    spec = mujoco.MjSpec()
    spec.memory = 2**30
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_MULTICCD
    types = mujoco.mjtGeom.mjGEOM_SPHERE, mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_CAPSULE
    for kind, size, position, rotation in zip(*scene.values(), strict=True):
        body = spec.worldbody.add_body(pos=position, quat=np.roll(rotation, 1))
        body.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE)
        # Its capsules lie along Z, and ours along Y.
        turn = (1, 1, 0, 0) if types[kind] == mujoco.mjtGeom.mjGEOM_CAPSULE else (1, 0, 0, 0)
        body.add_geom(type=types[kind], size=size, quat=turn)
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    return model, data


@pytest.mark.parametrize(("count", "room"), [(10_000, room) for room in ROOMS] + [(1_000, "usual")])
def test_mixed_shapes_beside_mujoco(benchmark, versus, count, room):
    scene = cloud(np.random.default_rng(0), count, 3.7 * ROOMS[room])
    found = benchmark.pedantic(full_pass, (scene,), rounds=20)

    model, data = mujoco_scene(scene)
    mujoco.mj_collision(model, data)
    # mujoco gives several points for a pair, and its depths are not always the least way out.
    theirs = {tuple(pair) for pair in np.sort(data.contact.geom, axis=1).tolist()}
    ours = set(found[["a", "b"]].tolist())
    assert len(ours ^ theirs) <= len(ours) / 500
    floor = 3 if (count, room) == (10_000, "usual") else None
    work = label("mixed shapes", count, found)
    versus(work, "mujoco mj_collision", lambda: mujoco.mj_collision(model, data), at_least=floor)
