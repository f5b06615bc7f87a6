"""A component and the C type that mirrors it cannot drift apart in silence."""

import subprocess
import sys
from importlib.util import find_spec

import pytest

from ecs import F32, I32, U32, Component, Vec3
from ecs.internal import check_layout
from systems.extension import ffi


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (
            {"kind": I32, "size": Vec3, "skin": F32},
            "only Python has skin .1 of float32 at byte 16",
        ),
        ({"kind": I32}, "only C has size"),
        ({"kind": U32, "size": Vec3}, "only Python has kind .1 of uint32"),
        ({"size": Vec3, "kind": I32}, "only Python has size .* at byte 0"),
        ({"kind": I32, "extents": Vec3}, "only Python has extents"),
    ],
)
def test_any_difference_is_named(fields, cause):
    changed = type("Shape", (Component,), {"__annotations__": fields})
    with pytest.raises(ImportError, match=f"Shape differs from bc_shape_record in C: {cause}"):
        check_layout(ffi, "bc_shape_record", changed)


@pytest.mark.parametrize(
    ("module", "last_field"),
    [
        ("systems.bodies.components", "asleep: Bool"),
        ("systems.collision.components", "disabled: Bool"),
        ("systems.movement", "pull: F32"),
    ],
)
def test_a_new_field_fails_the_import_even_if_it_fits_in_the_padding(module, last_field):
    source = find_spec(module).loader.get_source(module)
    edited = source.replace(last_field, f"{last_field}\n    extra: {last_field.split()[1]}")
    done = subprocess.run(
        [sys.executable, "-c", edited], capture_output=True, text=True, check=False
    )
    assert "only Python has extra" in done.stderr
