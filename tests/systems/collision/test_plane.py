"""Circles and rectangles, against plain geometry in two dimensions."""

import numpy as np
import pytest

from systems.collision import BOX, SPHERE, Shape, Shapes, contacts, raycast, sweep

COUNT = 2000


def pair(first, second, at):
    shapes = Shapes([first.kind, second.kind], [first.size, second.size], [(0, 0, 0), at])
    return contacts(shapes)


@pytest.mark.parametrize(
    "other", [Shape.rectangle(16, 16), Shape.box((16, 16, 1)), Shape.circle(16)]
)
def test_what_half_overlaps_a_rectangle_leaves_it_in_the_plane(other):
    (contact,) = pair(Shape.rectangle(16, 16), other, (15, 0, 0))
    assert (contact["normal"].tolist(), contact["depth"]) == ([1, 0, 0], 17)
    assert contact["point"].tolist() == [7.5, 0, 0]


def test_out_of_its_plane_a_rectangle_is_a_plate():
    (contact,) = pair(Shape.rectangle(16, 16), Shape.sphere(1), (3, 0, 0.5))
    assert (contact["normal"].tolist(), contact["depth"]) == ([0, 0, 1], 0.5)
    assert not len(pair(Shape.rectangle(16, 16), Shape.rectangle(16, 16), (3, 0, 0.5)))


@pytest.mark.parametrize("kind", [BOX, SPHERE], ids=["rectangle", "circle"])
def test_contacts_are_the_shortest_way_out_in_the_plane(kind):
    luck = np.random.default_rng(kind)
    size, at = luck.uniform(0.2, 1, (2, 2, COUNT, 2)).astype(np.float32)
    at, angle = at * 3, luck.uniform(0, 7, (2, COUNT))
    axes = np.stack([np.stack([np.cos(a), np.sin(a)], -1) for a in (angle, angle + np.pi / 2)], 2)
    if kind == BOX:
        ways = np.concatenate(axes, axis=1)
        reach = np.einsum("snwk,snk->nw", abs(np.einsum("nwd,snkd->snwk", ways, axes)), size)
        depth = (reach - abs(np.einsum("nwd,nd->nw", ways, at[1] - at[0]))).min(axis=1)
    else:
        excess = abs(np.einsum("nkd,nd->nk", axes[0], at[1] - at[0])) - size[0]
        away = np.hypot(*np.maximum(excess, 0).T) + np.minimum(excess.max(axis=1), 0)
        depth = size[1, :, 0] - away
    zero, half = np.zeros(2 * COUNT), angle.ravel() / 2
    columns = np.repeat([BOX, kind], COUNT), np.c_[size.reshape(-1, 2), zero]
    places, turns = (
        np.c_[at.reshape(-1, 2), zero + 7],
        np.c_[zero, zero, np.sin(half), np.cos(half)],
    )
    group = np.tile(np.arange(COUNT), 2)
    found = contacts(Shapes(*columns, places, turns, group=group))
    assert found["a"].tolist() == np.flatnonzero(depth > 0).tolist()
    assert found["depth"] == pytest.approx(depth[depth > 0], abs=1e-5)
    assert not found["normal"][:, 2].any()
    assert (found["point"][:, 2] == 7).all()
    places[found["b"]] += found["normal"] * (found["depth"][:, None] + 1e-5)
    assert not len(contacts(Shapes(*columns, places, turns, group=group)))


def test_rays_and_sweeps_in_the_plane_hit_a_wall_of_rectangles_even_at_its_seams():
    wall = Shapes(BOX, (16, 16, 0), [(100, 32 * i, 0) for i in range(5)])
    origins = [(0, y, 0) for y in range(0, 129, 8)]
    for hits, distance in (
        (raycast(wall, origins, (1, 0, 0), 500), 84),
        (sweep(wall, origins, (1, 0, 0), 500, 4), 80),
    ):
        assert (hits["distance"] == distance).all()
        assert (hits["normal"] == (-1, 0, 0)).all()
    assert raycast(wall, (100, 3, 0), (0, 1, 0), 500)["distance"] == 0
    assert raycast(wall, (0, 3, 1), (1, 0, 0), 500)["shape"] == -1
