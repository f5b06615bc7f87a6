"""The same entities in a Backcourt world and in an esper one, for the ECS benchmarks.

esper is used as its README shows: dataclass components, `get_components` in a loop.
"""

from dataclasses import dataclass

import esper
import numpy as np

from ecs import Component, Entity, Vec3, World

DT = 0.25
SPEED = (1.0, 2.0, 4.0)  # Sums of these times DT are exact in float32 and in float64 alike.


class Position(Component):
    xyz: Vec3


class Velocity(Component):
    xyz: Vec3


class Push(Component):
    xyz: Vec3


@dataclass(slots=True)
class PeerPosition:
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0


@dataclass(slots=True)
class PeerVelocity:
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0


@dataclass(slots=True)
class PeerPush:
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0


def starts(count):
    """Entity i starts at (i, 0, 0)."""
    xyz = np.zeros((count, 3), np.float32)
    xyz[:, 0] = np.arange(count)
    return xyz


def our_world(count, tables=1):
    world = World()
    tags = [[type(f"Tag{n}", (Component,), {})()] if tables > 1 else [] for n in range(tables)]
    ids = [
        world.spawn_batch(len(xyz), Position(xyz=xyz), Velocity(xyz=SPEED), *tag)
        for xyz, tag in zip(np.split(starts(count), tables), tags, strict=True)
    ]
    return world, np.concatenate(ids)


def peer_world(count, tables=1):
    esper.clear_database()
    tags = [[type(f"Tag{n}", (), {})()] if tables > 1 else [] for n in range(tables)]
    return [
        esper.create_entity(
            PeerPosition(float(i)), PeerVelocity(*SPEED), *tags[i * tables // count]
        )
        for i in range(count)
    ]


def move(world):
    for pos, vel in world.query(Position, Velocity):
        pos.xyz += vel.xyz * DT


def peer_move():
    for _, (pos, vel) in esper.get_components(PeerPosition, PeerVelocity):
        pos.x += vel.x * DT
        pos.y += vel.y * DT
        pos.z += vel.z * DT


def assert_equal(world, kind=Position, peer_kind=PeerPosition):
    """Both sides hold the same values of a component, in order of age."""
    ours = sorted(
        pair
        for entity, each in world.query(Entity, kind)
        for pair in zip(entity.id.tolist(), each.xyz.tolist(), strict=True)
    )
    theirs = sorted(esper.get_component(peer_kind), key=lambda pair: pair[0])
    assert [xyz for _, xyz in ours] == [[each.x, each.y, each.z] for _, each in theirs]
