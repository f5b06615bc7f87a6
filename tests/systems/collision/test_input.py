"""What the array layer accepts, what it refuses, and channels."""

import hashlib
import itertools

import numpy as np
import pytest

from systems.collision import (
    BOX,
    SPHERE,
    CollisionError,
    Shapes,
    contacts,
    overlaps,
    raycast,
    raycast_all,
    sweep,
)
from tests.systems.collision.scenes import cloud

BALL = (1, 0, 0)
ONE = Shapes(SPHERE, BALL, (0, 0, 0))


def scene(count=5):
    return cloud(np.random.default_rng(0), count, room=1)


def rays():
    ones = np.ones(5)
    return {"origins": np.ones((5, 3)), "directions": -np.ones((5, 3)), "max_distance": ones * 9,
            "radius": ones}  # fmt: skip


def unaligned(array):
    copy = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


FORMS = {
    "list": np.ndarray.tolist,
    "float64": lambda array: array.astype(np.float64),
    "strided": lambda array: array.repeat(2, axis=0)[::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "fortran": np.asfortranarray,
    "read-only": lambda array: np.broadcast_to(array, array.shape),
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "unaligned": unaligned,
}
NOT_NUMBERS = [(np.nan, "is NaN"), (np.inf, "is infinite"), (-np.inf, "is infinite"),
               (1e30, "is beyond")]  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_array_gives_the_same_bytes(form):
    def answers(given):
        shapes = Shapes(**given)
        aim = given["position"], given["size"], 3
        results = contacts(shapes), raycast_all(shapes, *aim), sweep(shapes, *aim, 0.5)
        assert all(len(rows) for rows in results)
        return [rows.tobytes() for rows in results]

    clean = scene(50) | {"group": np.arange(50) % 2}
    assert answers({name: FORMS[form](array) for name, array in clean.items()}) == answers(clean)


def test_one_value_stands_for_all_rows_in_any_column():
    assert len(contacts(Shapes([SPHERE, BOX, SPHERE], (1, 1, 1), (0, 0, 0)))) == 3
    assert sweep(ONE, (5, 0, 0), (-1, 0, 0), 9, [0, 1, 2])["distance"].tolist() == [4, 3, 2]


def test_shapes_keep_a_copy():
    given = scene(50)
    shapes, before = Shapes(**given), contacts(Shapes(**given))
    given["position"][:] = np.nan
    assert contacts(shapes).tobytes() == before.tobytes()


@pytest.mark.parametrize(
    "none", [Shapes([], [], [], []), Shapes(BOX, BALL, np.empty((0, 3)), block=1)]
)
def test_empty_arrays_work(none):
    assert contacts(none).dtype.names == ("a", "b", "normal", "depth", "point")
    assert len(none) == len(contacts(none)) == len(overlaps(none, ONE)) == 0
    assert len(overlaps(ONE, none)) == len(raycast_all(none, BALL, BALL, 1)) == 0
    assert len(raycast(ONE, [], [], 1)) == len(sweep(ONE, [], BALL, [], 1, ignore=[])) == 0
    assert raycast(none, BALL, BALL, 1)["shape"].tolist() == [-1]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        *((name, *bad) for name in ("size", "position", "rotation") for bad in NOT_NUMBERS),
        *(("kind", value, "is unknown") for value in (-1, 4, 0.5, np.nan, np.inf, 2**32)),
        *(("group", value, "is neither") for value in (-2, 2**31, 0.5)),
        *((name, value, "is not a set") for name in ("channel", "block") for value in (-1, 2**32)),
        ("size", -1e-9, "is negative"),
        ("rotation", 0, "is a zero quaternion"),
        ("rotation", 1e-60, "is a zero quaternion"),
    ],
)
def test_a_bad_shape_is_refused_by_row_and_cause(name, value, cause, dtype):
    given = scene()
    given[name] = given.get(name, np.zeros(5)).astype(dtype)
    given[name][3] = value
    with pytest.raises(CollisionError, match=f"{name} of row 3 {cause}"):
        Shapes(**given)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        *((name, *bad) for name in rays() for bad in NOT_NUMBERS),
        ("directions", 0, "is zero"),
        ("max_distance", -1, "is negative"),
        ("radius", -1, "is negative"),
    ],
)
def test_a_bad_ray_is_refused_by_row_and_cause(name, value, cause):
    given = rays()
    given[name][4] = value
    with pytest.raises(CollisionError, match=f"{name[:-1]}.? of row 4 {cause}"):
        sweep(ONE, **given)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Shapes(**scene() | {"size": np.ones((4, 3))}), "size has 4 rows, but kind has 5"),
        (lambda: Shapes(**scene(), block=[1]), "block has 1 rows, but kind has 5"),
        (lambda: Shapes(BOX, BALL, np.ones((5, 2))), r"position must have shape \(n, 3\)"),
        (lambda: Shapes(BOX, 1, BALL), r"size must have shape \(n, 3\)"),
        (lambda: Shapes(BOX, BALL, [BALL, (1, 2)]), "position has rows of different lengths"),
        (lambda: Shapes("box", BALL, BALL), "kind must hold numbers"),
        (lambda: Shapes(BOX, BALL, (1j, 0, 0)), "position must hold numbers"),
        (lambda: Shapes(BOX, None, BALL), "size must hold numbers"),
        (lambda: Shapes(BOX, BALL, np.broadcast_to(BALL, (2**29, 3))), "the limit is 268,435,456"),
        (lambda: contacts(scene()), "expected Shapes"),
        (lambda: overlaps(ONE, BALL), "expected Shapes"),
        (lambda: contacts(ONE, limit=-1), "limit must be"),
        (lambda: contacts(ONE, limit=None), "limit must be"),
        (lambda: raycast(ONE, [BALL] * 2, [BALL] * 3, 1), "direction has 3 rows, but origin has 2"),
        (lambda: raycast(ONE, BALL, BALL, 1, ignore=[1]), "ignore of row 0 names no shape: 1"),
        (lambda: raycast(ONE, BALL, BALL, 1, ignore=[0.5]), "ignore must be a list of integers"),
        (lambda: raycast(ONE, BALL, BALL, 1, ignore=[[0], [0]]), "ignore has 2 rows, for 1"),
    ],
)
def test_malformed_input_is_refused(call, message):
    with pytest.raises(CollisionError, match=message):
        call()


def test_a_misspelt_response_is_refused():
    with pytest.raises(TypeError, match="blocks"):
        raycast(ONE, BALL, BALL, 1, blocks=1)


def test_the_limit_is_exact_and_adjustable():
    pile = Shapes(SPHERE, BALL, np.zeros((100, 3)))
    for rows, call in (
        (4950, lambda limit: contacts(pile, limit=limit)),
        (100, lambda limit: overlaps(pile, ONE, limit=limit)),
        (100, lambda limit: raycast_all(pile, (0, 0, 0), BALL, 1, limit=limit)),
    ):
        assert len(call(rows)) == rows
        with pytest.raises(CollisionError, match=f"more than {rows - 1:,} results.*limit="):
            call(rows - 1)


def test_a_pile_of_five_billion_pairs_stops_at_the_default_limit():
    with pytest.raises(CollisionError, match="more than 4,000,000 results"):
        contacts(Shapes(SPHERE, BALL, np.zeros((100_000, 3))))


@pytest.mark.parametrize("answers", list(itertools.product(["", "overlap", "block"], repeat=2)))
def test_two_meet_if_either_answers_the_other(answers):
    low, top = 1, 2**31
    first, second = (
        {"channel": own} | {kind: other * (kind == answer) for kind in ("overlap", "block")}
        for own, other, answer in zip((low, top), (top, low), answers, strict=True)
    )
    both = Shapes(SPHERE, BALL, BALL, **{name: [first[name], second[name]] for name in first})
    target = Shapes(SPHERE, BALL, BALL, **first)
    assert len(contacts(both)) == any(answers)
    assert len(overlaps(target, Shapes(SPHERE, BALL, BALL, **second))) == any(answers)
    assert len(raycast_all(target, BALL, BALL, 1, **second)) == any(answers)
    assert raycast(target, BALL, BALL, 1)["shape"] == 0


def test_channels_only_take_contacts_away():
    rng = np.random.default_rng(0)
    given = scene(2000) | {"group": rng.integers(-1, 2, 2000)}
    channel, overlap, block = 1 << rng.integers(0, 8, (3, 2000))
    every = contacts(Shapes(**given))
    a, b, answers = every["a"], every["b"], overlap | block
    expected = every[(answers[a] & channel[b] | answers[b] & channel[a]) != 0]
    found = contacts(Shapes(**given, channel=channel, overlap=overlap, block=block))
    assert 0 < len(found) < len(every)
    assert found.tobytes() == expected.tobytes()


def test_this_build_gives_the_pinned_bits():
    """Replays depend on these bits. A change that moves them changes every game's rules."""
    words = np.frombuffer(hashlib.shake_128(b"backcourt").digest(2000 * 28), "<u2").reshape(-1, 14)
    real = words / 65536
    shapes = Shapes(words[:, 0] % 3, real[:, 1:4], real[:, 4:7] * 12, real[:, 7:11] - 0.5)
    aim = real[:, 11:] * 12, real[:, 7:10] - 0.5, 5
    results = contacts(shapes), raycast_all(shapes, *aim), sweep(shapes, *aim, 0.125)
    digest = hashlib.sha256(b"".join(rows.tobytes() for rows in results))
    assert digest.hexdigest()[:16] == "8f0f4d0baceccd23"
