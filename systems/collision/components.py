"""Collision's components. An entity collides if it has Position, Collider, and Shape or Polygon."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ecs import I32, U32, Bool, Component, Vec3
from ecs.internal import check_layout
from systems.collision.shapes import BOX, CAPSULE, SPHERE
from systems.extension import ffi


class Shape(Component):
    """A sphere, a box or a capsule, which both collides and is drawn. `Shapes` explains `size`."""

    kind: I32
    size: Vec3

    @classmethod
    def sphere(cls, radius: ArrayLike) -> Self:
        return cls(kind=SPHERE, size=np.stack(np.broadcast_arrays(radius, 0, 0), axis=-1))

    @classmethod
    def box(cls, half_extents: ArrayLike) -> Self:
        return cls(kind=BOX, size=half_extents)

    @classmethod
    def capsule(cls, radius: ArrayLike, half_length: ArrayLike) -> Self:
        return cls(
            kind=CAPSULE,
            size=np.stack(np.broadcast_arrays(radius, half_length, 0), axis=-1),
        )

    @classmethod
    def circle(cls, radius: ArrayLike) -> Self:
        return cls.sphere(radius)

    @classmethod
    def rectangle(cls, half_width: ArrayLike, half_height: ArrayLike) -> Self:
        """A box with no depth. It meets what lies in its plane as it would in two dimensions."""
        size = np.stack(np.broadcast_arrays(half_width, half_height, 0), axis=-1)
        return cls(kind=BOX, size=size)


class Collider(Component):
    """A channel, and the channels that it overlaps and blocks; it ignores the rest.

    Name channels with an `enum.IntFlag`. A pair takes the stronger of its two answers.
    `offset` is from the entity's position, and turns with its rotation.
    """

    channel: U32
    overlap: U32
    block: U32
    offset: Vec3
    disabled: Bool


check_layout(ffi, "bc_shape_record", Shape)
check_layout(ffi, "bc_collider_record", Collider)
