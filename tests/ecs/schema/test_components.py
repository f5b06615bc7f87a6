"""Declaring components, and making values of them."""

import subprocess
import sys
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest

from ecs import (
    F32,
    I16,
    U8,
    U64,
    Bool,
    Component,
    FieldError,
    Input,
    Vec3,
    World,
    default,
    one_shot,
)
from ecs.internal import records_from_columns
from tests.ecs.tiny import Frozen, Health, Padded, Position, Settings


class Mixed(Component):
    flag: Bool = True
    lives: U8 = default(3, within=(1, 9))
    pair: Annotated[I16, 2]
    big: U64


def test_a_class_declares_an_aligned_structured_dtype():
    assert Position.dtype == np.dtype([("xyz", np.float32, 3)])
    assert Padded.dtype == np.dtype([("small", "u1"), ("large", "f4")], align=True)
    assert Frozen.dtype.itemsize == 0


def test_a_field_that_is_not_named_takes_its_default():
    world = World()
    stored = world.get(world.spawn(Mixed(pair=(1, 2))), Mixed)
    assert (stored.flag, stored.lives, stored.pair.tolist(), stored.big) == (True, 3, [1, 2], 0)
    assert Settings.blank(2).goal.tolist() == [40, 40]


def test_a_subclass_has_the_fields_of_its_base_and_is_another_component():
    class Shield(Health):
        charge: F32

    world = World()
    assert Shield.dtype.names == ("points", "charge")
    assert not world.has(world.spawn(Shield()), Health)


def test_a_value_does_not_follow_the_array_that_it_was_made_from():
    given = np.ones(2, np.float32)
    value = Health(points=given)
    given[:] = 5
    assert value.points.tolist() == [1, 1]


def test_large_and_small_integers_in_one_list_keep_every_bit():
    numbers = [1, 2**63 + 1, 2**64 - 1]
    assert Mixed(big=numbers).big.tolist() == numbers


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"lifes": 1}, "Mixed has no field 'lifes'; it has: flag, lives, pair, big"),
        ({"self": 1}, "no field 'self'"),
        ({"lives": 0}, "takes 1 to 9; got 0"),
        ({"lives": np.uint8([1, 10])}, "takes 1 to 9; got 10"),
        ({"lives": 1.5}, "whole numbers"),
        ({"lives": np.nan}, "whole numbers"),
        ({"big": np.inf}, "takes 0 to"),
        ({"big": [-1, 2**63]}, "takes 0 to"),
        ({"big": 2**64}, "takes uint64 numbers"),
        ({"flag": 2}, "takes 0 to 1"),
        ({"pair": (0, 40_000)}, "takes -32768 to 32767"),
        ({"pair": (1, 2, 3)}, r"takes shape \(2,\)"),
        ({"pair": [(1, 2), (3,)]}, "different lengths"),
        ({"lives": "3"}, "takes uint8 numbers"),
        ({"lives": None}, "takes uint8 numbers"),
    ],
)
def test_a_value_that_does_not_fit_its_field_is_refused(values, message):
    with pytest.raises(FieldError, match=message):
        Mixed(**values)


@pytest.mark.parametrize(
    ("base", "name", "hint", "value", "message"),
    [
        (Component, "speed", float, 0, "use a field type of ecs"),
        (Component, "dtype", F32, 0, "reserved name"),
        (Component, "_hidden", F32, 0, "reserved name"),
        (Input, "check", U8, one_shot(), "reserved name"),
        (Component, "speed", F32, (1, 2), "needs one default"),
        (Component, "grid", Annotated[I16, (2, 3)], (1, 2), "needs one default"),
        (Component, "grid", Annotated[I16, 2], default(40000), "takes -32768 to 32767"),
        (Component, "grid", Annotated[I16, 4, 8], 0, r"Annotated\[..., \(4, 8\)\].*write \(8, 4\)"),
        (Component, "grid", Annotated[I16, [4, 8]], 0, r"as \(4, 8\)"),
        (Component, "grid", Annotated[I16, 4.0], 0, "write one as 5"),
        (Component, "grid", Annotated[I16, True], 0, "write one as 5"),
        (Component, "grid", Annotated[I16, (4, 0)], 0, "1 or more"),
        (Component, "grid", Annotated[I16, ()], 0, "1 or more"),
        (Component, "lives", U8, default(1, within=(0, 300)), "takes 0 to 255"),
    ],
)
def test_a_bad_declaration_is_refused(base, name, hint, value, message):
    with pytest.raises(FieldError, match=message):
        type("Bad", (base,), {"__annotations__": {name: hint}, name: value})


@pytest.mark.parametrize(
    ("hint", "shape"),
    [
        (Annotated[I16, (4, 8)], (4, 8)),
        (Annotated[I16, np.int64(4), "a remark"], (4,)),
        (Annotated[Vec3, 4], (4, 3)),
        (Annotated[Vec3, (2, 4)], (2, 4, 3)),
        (Annotated[Annotated[I16, (4, 8)], 2], (2, 4, 8)),
    ],
)
def test_a_field_has_its_declared_shape_and_one_number_fills_it(hint, shape):
    body = {"__annotations__": {"cells": hint}, "cells": default(9999, formerly=7)}
    kind, world = type("Grid", (Component,), body), World()
    assert np.array_equal(world.get(world.spawn(kind()), kind).cells, np.full(shape, 9999))
    assert np.array_equal(records_from_columns(kind, 1, {})["cells"][0], np.full(shape, 7))


def test_one_row_or_one_name_fills_a_default():
    class Garden(Component):
        posts: Annotated[Vec3, 2] = default((1, 2, 3))
        beds: Annotated[U8, 2] = default("rose", names=("bare", "rose"))

    assert (Garden().posts.tolist(), Garden().beds.tolist()) == ([[1, 2, 3]] * 2, [1, 1])


USER_CODE = """\
from ecs import Component, Event, I32, Vec3, World, system

class Position(Component):
    xyz: Vec3

class Scored(Event):
    points: I32

@system(writes=[Position])
def move(world: World) -> None:
    for (pos,) in world.query(Position):
        pos.xyz += 1
        pos.xyz = (1, 2, 3)
        pos.xzy += 1  # wrong
        pos.xzy = 1  # wrong
    (each,) = world.grid(Position)
    print(each.xyz.shape, world.events(Scored).points.sum())
    print(each.x)  # wrong
    print(world.get(1, Position).zyx)  # wrong
    print(world.events(Scored).pionts)  # wrong
"""


def test_mypy_catches_each_misspelt_field_in_a_system_and_nothing_else(tmp_path):
    (tmp_path / "rules.py").write_text(USER_CODE)
    pytest.importorskip("mypy", reason="types are checked on Linux, so Wine has no mypy")
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent"]
    command += ["--cache-dir", tmp_path / "cache", tmp_path / "rules.py"]
    report = subprocess.run(
        command, cwd=Path(__file__).parents[3], capture_output=True, text=True, check=False
    ).stdout
    errors = [line.split("rules.py:")[-1] for line in report.splitlines() if "error:" in line]
    wrong = [n for n, line in enumerate(USER_CODE.splitlines(), 1) if line.endswith("# wrong")]
    assert [int(error.split(":")[0]) for error in errors] == wrong, report
    assert all("has no attribute" in error for error in errors)
