"""The schema that the three formats share."""

from typing import Annotated

import numpy as np
import pytest

from ecs import F32, I16, U8, Bool, Component, EcsError, SaveError, Vec2, default
from ecs.internal import StoredField, records_from_columns, stored_fields


class Lamp(Component):
    lit: Bool
    steps: Annotated[I16, 2]
    watts: U8 = default(40)
    hue: F32


def test_a_column_is_its_values_in_little_endian_and_a_bool_is_any_byte_but_zero():
    lit, steps, *_ = stored_fields(Lamp)
    assert (lit, steps) == (("lit", "|b1", ()), ("steps", "<i2", (2,)))
    assert steps.encode(np.array([[1, -2]], ">i2")) == b"\x01\x00\xfe\xff"
    assert steps.decode(b"\x01\x00\xfe\xff", 1).tolist() == [[1, -2]]
    assert lit.decode(b"\x00\x01\x07", 3).tobytes() == b"\x00\x01\x01"


@pytest.mark.parametrize(("shape", "data"), [((), b""), ((), bytes(3)), ((0,), b"")])
def test_rows_need_their_bytes(shape, data):
    with pytest.raises(SaveError, match="'x' has the wrong size"):
        StoredField("x", "|u1", shape).decode(data, 2)


@pytest.mark.parametrize(
    ("columns", "field", "approximately"),
    [({"hue": np.array([0.1])}, "hue", np.float32(0.1)), ({"watts": np.ones((1, 2))}, "watts", 40)],
)
def test_a_column_that_no_longer_fits_is_an_error_unless_loss_is_allowed(
    columns, field, approximately
):
    with pytest.raises(SaveError, match=f"Lamp.{field} was saved"):
        records_from_columns(Lamp, 1, columns)
    assert records_from_columns(Lamp, 1, columns, lossless=False)[field] == approximately


def test_a_new_field_can_mean_one_thing_in_old_files_and_another_from_now_on():
    class Day(Component):
        sky: U8 = default("rain", names=("fog", "sun", "rain"), formerly="sun")

    assert (Day().sky, Day(sky="fog").sky) == (2, 0)
    assert records_from_columns(Day, 2, {})["sky"].tolist() == [1, 1]
    for wrong, message in (("snow", "is fog or sun or rain"), (3, "takes 0 to 2")):
        with pytest.raises(EcsError, match=message):
            Day(sky=wrong)


def test_what_was_saved_while_a_tuple_gave_no_shape_fills_the_array():
    class Board(Component):
        cells: Annotated[I16, (2, 2)]
        places: Annotated[Vec2, (2,)]

    columns = {"cells": np.array([5, 6], "i2"), "places": np.array([[1, 2], [3, 4]], "f4")}
    records = records_from_columns(Board, 2, columns)
    assert records["cells"].tolist() == [[[5, 5]] * 2, [[6, 6]] * 2]
    assert records["places"].tolist() == [[[1, 2]] * 2, [[3, 4]] * 2]
    with pytest.raises(SaveError, match="was saved with shape"):
        records_from_columns(Lamp, 2, {"steps": columns["cells"]})
