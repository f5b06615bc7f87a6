"""Children that move and turn with their parents."""

from ecs import ChildOf, Component, Entity, Vec3, Vec4, default
from ecs.internal import Native, QueryLink, address_of, check_layout, native_system
from systems.extension import ffi, lib
from systems.movement import Position, Rotation


class Local(Component):
    """A child's place and quaternion in its parent's frame."""

    _yields_its_name = True

    xyz: Vec3
    xyzw: Vec4 = default((0, 0, 0, 1))


@native_system(writes=[Position, Rotation])
def propagate() -> Native:
    """Set the `Position` and `Rotation` of each child that has `Local`, from the roots down.

    A transform passes through a child that has nowhere to store it. A root without `Position`
    stands at the origin, and one without `Rotation` is unrotated.
    """
    links = QueryLink((ChildOf, Local)), QueryLink((Entity,)), Position, Rotation
    return Native(address_of(ffi, lib, "systems_propagate"), links)


check_layout(ffi, "systems_local", Local)
